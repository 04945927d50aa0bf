"""Keys, partitions, privileges and search paths, as databases in service have them."""

from harness import Case, PostgresCase, feed, maps, target

BY_ID = "<match>'id' = $id$</match>" + maps("id", "v")
BY_CODE = "<match>'code' = $code$</match>" + maps("code", "v")
BY_PAIR = """<match>'n' = XREFLOOKUPINTERNAL("C", $id$)</match><xref label="C" from="id"/>""" + maps("v")
FLOW = "<flow>$do$</flow>"
MISSING = '<missing action="delete" limit="100%"/>'


class SharedKeys:
    """For a table whose rows A and B have keys that `=` finds equal."""

    def rows_are(self, *rows):
        self.assert_rows("SELECT code, v FROM item ORDER BY 1", *rows)

    def test_each_write_and_its_undo_reach_one_row(self):
        for arguments in ((), ("--plain",)):
            self.schema(self.TABLES)
            self.job(target(FLOW + BY_CODE), "<journal/>")
            self.load("do,code,v\nupsert,A,new\n", *arguments, updated=1)
            self.rows_are(("A", "new"), ("B", "b"))
            self.load("do,code,v\ndelete,A,\n", *arguments, deleted=1)
            self.rows_are(("B", "b"))
            self.rowsmith("undo", "job.xml")
            self.rowsmith("undo", "job.xml")
            self.rows_are(("A", "a"), ("B", "b"))

    def test_missing_tells_the_rows_apart(self):
        for arguments in ((), ("--plain",)):
            self.schema(self.TABLES)
            self.job(target(BY_CODE + MISSING))
            self.load("code,v\nA,new\n", *arguments, updated=1, vanished=1)
            self.rows_are(("A", "new"))


class KeyWithAnotherCollation(SharedKeys, Case):
    TABLES = """CREATE TABLE item (id TEXT COLLATE NOCASE, part INT, code TEXT, v TEXT,
            row_checksum TEXT, PRIMARY KEY (part, id COLLATE BINARY)) WITHOUT ROWID;
        INSERT INTO item VALUES ('x', 1, 'A', 'a', NULL), ('X', 1, 'B', 'b', NULL)"""


class Heirs(SharedKeys, PostgresCase):
    PARENT = """CREATE TABLE item (id int PRIMARY KEY, code text, v text, row_checksum text);
        INSERT INTO item VALUES (1, 'A', 'a');"""
    HEIR = "CREATE TABLE heir () INHERITS (item); INSERT INTO heir VALUES (1, 'B', 'b')"
    TABLES = PARENT + HEIR

    def test_a_journal_that_knows_rows_by_the_key_is_undone_unless_the_key_is_shared(self):
        self.schema(self.PARENT)
        self.job(target(BY_CODE), "<journal/>")
        self.load("code,v\nA,new\n", updated=1)
        self.db.execute(self.HEIR)
        self.rowsmith("undo", "job.xml", status=1)
        self.assert_said("shares its key")
        self.rows_are(("A", "new"), ("B", "b"))
        self.db.execute("UPDATE heir SET id = 2")
        self.rowsmith("undo", "job.xml")
        self.rows_are(("A", "a"), ("B", "b"))


class NullsInARequiredDomain(SharedKeys, PostgresCase):
    TABLES = """CREATE DOMAIN needed AS int NOT NULL;
        CREATE TABLE item (id needed UNIQUE, code text, v text, row_checksum text);
        INSERT INTO item SELECT (SELECT id FROM item), code, lower(code) FROM unnest('{A,B}'::text[]) code"""

    def test_each_write_and_its_undo_reach_one_row(self):
        """The domain would refuse a deleted row's return, so only an update is undone."""
        self.schema(self.TABLES)
        self.job(target(BY_CODE), "<journal/>")
        self.load("code,v\nA,new\n", updated=1)
        self.rows_are(("A", "new"), ("B", "b"))
        self.rowsmith("undo", "job.xml")
        self.rows_are(("A", "a"), ("B", "b"))


class KeyWithAnotherEquality(PostgresCase):
    def test_a_write_that_reaches_several_rows_stops_the_run(self):
        self.schema("""CREATE EXTENSION citext;
            CREATE TABLE item (id citext NOT NULL, code text, v text, row_checksum text);
            CREATE UNIQUE INDEX ON item (id text_ops);
            INSERT INTO item VALUES ('x', 'A', 'a'), ('X', 'B', 'b')""")
        self.job(target(BY_CODE))
        self.stopped("code,v\nA,new\n", "reached 2 rows", arguments=["--plain"])
        self.assert_rows("SELECT v FROM item ORDER BY 1", "a", "b")


class ReusedRowids(Case):
    def setUp(self):
        super().setUp()
        self.schema("CREATE TABLE item (n INTEGER PRIMARY KEY, v TEXT, row_checksum TEXT)")
        self.job(target(FLOW + BY_PAIR))
        self.load("do,id,v\nupsert,A,a\n", inserted=1)
        self.db.execute("DELETE FROM item")

    def test_a_strangers_row_is_neither_updated_nor_deleted(self):
        self.db.execute("INSERT INTO item (v) VALUES ('stranger')")
        self.load("do,id,v\nupsert,A,a\ndelete,A,\n", rejected=2)
        self.assert_said("reused")
        self.db.execute("DELETE FROM rowsmith_xref")
        self.load("do,id,v\nupsert,A,a\n", inserted=1)
        self.assert_rows("SELECT v FROM item ORDER BY n", "stranger", "a")

    def test_a_row_that_the_job_inserts_takes_no_old_pair(self):
        self.load("do,id,v\nupsert,B,b\nupsert,A,a\n", inserted=2)
        self.load(unchanged=2)
        self.assert_rows("SELECT v FROM item ORDER BY n", "b", "a")


class Partitions(PostgresCase):
    TABLES = """CREATE TABLE whole (id int PRIMARY KEY, boss int, v text, row_checksum text)
            PARTITION BY RANGE (id);
        CREATE TABLE part PARTITION OF whole FOR VALUES FROM (0) TO (100);"""
    # The table that something is declared on, and the job's target.
    LEVELS = [(declared, loaded) for declared in ("whole", "part") for loaded in ("whole", "part")]

    def start_with_bosses(self, declared):
        self.schema(f"""{self.TABLES}
            ALTER TABLE {declared} ADD FOREIGN KEY (boss) REFERENCES {declared} ON DELETE CASCADE;
            INSERT INTO whole VALUES (1, NULL), (2, 1)""")

    def test_a_row_that_a_cascade_removed_is_inserted_again(self):
        for declared, loaded in self.LEVELS:
            self.start_with_bosses(declared)
            self.job(target(FLOW + BY_ID, loaded))
            self.load("do,id,v\ndelete,1,\nupsert,2,b\n", deleted=1, inserted=1)

    def test_missing_does_not_cascade_to_a_row_of_the_source(self):
        for declared, loaded in self.LEVELS:
            self.start_with_bosses(declared)
            self.job(target(BY_ID + MISSING, loaded))
            self.write("feed.csv", "id,v\n2,b\n")
            self.rowsmith("run", "job.xml", status=None)
            self.assert_rows("SELECT id FROM whole ORDER BY 1", 1, 2)

    def test_neither_a_journalled_delete_nor_an_undo_cascades(self):
        for declared, loaded in self.LEVELS:
            self.schema(f"{self.TABLES} CREATE TABLE note (id int REFERENCES {declared} ON DELETE CASCADE)")
            self.job(target(BY_ID, loaded), "<journal/>")
            self.load("do,id,v\ndelete,1,a\n", inserted=1)
            self.db.execute("INSERT INTO note VALUES (1)")
            self.rowsmith("undo", "job.xml", status=1)
            self.assert_said("cascade")
            self.job(target(FLOW + BY_ID, loaded), "<journal/>")
            self.refused("cascade")

    def test_a_row_that_a_trigger_removed_is_inserted_again(self):
        for declared, loaded in self.LEVELS:
            self.schema(f"""{self.TABLES} INSERT INTO whole VALUES (2);
                CREATE FUNCTION oust() RETURNS trigger LANGUAGE plpgsql
                    AS 'BEGIN DELETE FROM whole WHERE id = NEW.id + 1; RETURN NEW; END';
                CREATE TRIGGER oust AFTER INSERT ON {declared} FOR EACH ROW EXECUTE FUNCTION oust()""")
            self.job(target(BY_ID, loaded))
            self.load("id,v\n1,a\n2,b\n", inserted=2)

    def test_a_lookup_sees_rows_written_at_another_level(self):
        for searched, loaded in self.LEVELS:
            self.schema(self.TABLES)
            boss = f"""<map to="boss" not-found="null"
                            formula='DBLOOKUP($boss$, "", "{searched}", "v", "id")'/>"""
            self.job(target(BY_ID + boss, loaded))
            self.load("id,v,boss\n1,a,b\n2,b,\n3,c,b\n", inserted=3)
            self.assert_rows("SELECT boss FROM whole WHERE id = 3", 2)


class Sequences(PostgresCase):
    def test_a_preview_numbers_rows_past_a_given_id_without_moving_the_sequence(self):
        self.schema("CREATE TABLE item (id serial PRIMARY KEY, v text, row_checksum text)")
        self.job(target('<match by="request-id"/>' + maps("id", "v")))
        self.write("feed.csv", feed([(1, "a"), (None, "b"), (9000, "c"), (None, "d")], ("id", "v")))
        for arguments in ((), ("--plain",)):
            self.assert_counts(self.json("preview", "job.xml", *arguments), inserted=4)
            self.assert_rows("SELECT last_value FROM item_id_seq", 1)
        self.load(inserted=4)
        self.assertGreater(self.db.rows("SELECT nextval('item_id_seq')")[0][0], 9000)


class Privileges(PostgresCase):
    TABLES = """CREATE TABLE item (n serial PRIMARY KEY, id int UNIQUE, v text, row_checksum text);
        INSERT INTO item (id) VALUES (1), (3);"""
    GRANTS = {"INSERT (v) ON item": 'INSERT on column "v"',
              "UPDATE (row_checksum) ON item": 'UPDATE on column "row_checksum"',
              "DELETE ON item": 'DELETE on "item"',
              "USAGE ON item_n_seq": "USAGE on sequence item_n_seq",
              "CREATE ON SCHEMA public": "privilege to create"}

    def start(self, grants):
        self.schema(f"""{self.TABLES} DO 'BEGIN CREATE ROLE loader LOGIN;
                                          EXCEPTION WHEN duplicate_object THEN END';
            GRANT USAGE ON SCHEMA public TO loader;
            GRANT SELECT, INSERT (id, row_checksum), UPDATE (id, v) ON item TO loader;
            {"".join(f"GRANT {grant} TO loader;" for grant in grants)}""")
        self.write("feed.csv", "id,v\n1,a\n2,b\n")
        return "--database", self.db.url.replace("tester@", "loader@")

    def test_check_names_each_privilege_that_the_run_needs_and_asks_for_no_other(self):
        self.job(target(BY_ID + MISSING), "<journal/>")
        for withheld, words in self.GRANTS.items():
            with self.subTest(withheld):
                loader = self.start(self.GRANTS.keys() - {withheld})
                self.rowsmith("check", "job.xml", *loader, status=2)
                self.assert_said(words)
                self.assertNotEqual(self.rowsmith("run", "job.xml", *loader, status=None).returncode, 0)
        loader = self.start(self.GRANTS)
        self.rowsmith("check", "job.xml", *loader)
        self.load(None, *loader, inserted=1, updated=1, vanished=1)

    def test_check_knows_that_another_user_owns_rowsmiths_tables(self):
        self.job(target(BY_ID), "<journal/>")
        loader = self.start(self.GRANTS)
        self.load(inserted=1, updated=1)
        self.db.execute("GRANT ALL ON rowsmith_format TO loader")
        self.rowsmith("check", "job.xml", *loader, status=2)
        self.assert_said("privilege", "rowsmith_journal")

    def test_check_asks_for_the_privilege_that_undo_needs_on_the_loaded_files(self):
        self.job(target(BY_ID), "<journal/>", source='<source type="csv" path="feed.csv" once="yes"/>')
        loader = self.start(self.GRANTS)
        self.load(inserted=1, updated=1)
        self.db.execute("""GRANT ALL ON ALL TABLES IN SCHEMA public TO loader;
                           REVOKE UPDATE ON rowsmith_file FROM loader""")
        self.write("feed.csv", "id,v\n4,d\n")
        self.rowsmith("check", "job.xml", *loader, status=2)
        self.assert_said("privilege", "rowsmith_file")
        self.db.execute("GRANT UPDATE ON rowsmith_file TO loader")
        self.rowsmith("check", "job.xml", *loader)
        self.rowsmith("undo", "job.xml", *loader)

    def test_row_security_is_blamed_for_the_update_that_it_stops(self):
        self.job(target(BY_ID))
        loader = self.start(self.GRANTS)
        self.db.execute("""ALTER TABLE item ENABLE ROW LEVEL SECURITY;
                           CREATE POLICY see ON item FOR SELECT USING (true)""")
        self.load("id,v\n1,a\n", *loader, rejected=1)
        self.assert_said("row security")


class SearchPaths(PostgresCase):
    COLUMNS = "(n serial PRIMARY KEY, v text, row_checksum text)"
    CAUSE = "another search path"

    def setUp(self):
        super().setUp()
        self.schema(f"CREATE SCHEMA hr; CREATE TABLE hr.item {self.COLUMNS}")
        self.write("feed.csv", "id,v\nA,a\n")

    def path(self, schemas):
        return "--database", f"{self.db.url}&options=-csearch_path%3D{schemas}"

    def test_records_are_found_or_missed_aloud_under_any_path(self):
        paths = ("public", "hr", "public,hr")
        for first in paths:
            self.setUp()
            self.job(target(BY_PAIR, "hr.item"), "<journal/>")
            self.load(None, *self.path(first), inserted=1)
            for later in set(paths) - {first}:
                with self.subTest(first=first, later=later):
                    if (first, later) == ("hr", "public,hr"):
                        self.load(None, *self.path(later), unchanged=1)
                        continue
                    self.refused(self.CAUSE, arguments=self.path(later))
                    self.rowsmith("undo", "job.xml", *self.path(later), status=2)
                    self.assert_said(self.CAUSE)
            self.load(None, *self.path(first), unchanged=1)
            self.rowsmith("undo", "job.xml", *self.path(first))
            self.assert_rows("SELECT v FROM hr.item")

    def test_an_interrupted_append_is_not_begun_again(self):
        self.job(target(maps("v"), "hr.item", mode="append"), '<commit size="1"/>')
        self.db.execute("""CREATE FUNCTION halt() RETURNS boolean LANGUAGE sql
                               AS 'SELECT pg_terminate_backend(pg_backend_pid())';
            ALTER TABLE hr.item ADD CONSTRAINT halts CHECK (CASE v WHEN 'b' THEN halt() END)""")
        self.stopped("id,v\nA,a\nB,b\n")
        self.db.execute("ALTER TABLE hr.item DROP CONSTRAINT halts")
        self.refused(self.CAUSE, arguments=self.path("hr"))
        self.load(resumed=1, inserted=1)

    def test_each_schema_may_have_its_own_tables(self):
        self.db.execute(f"CREATE TABLE item {self.COLUMNS}")
        self.job(target(BY_PAIR))
        for outcome in ("inserted", "unchanged"):
            for schemas in ("public", "hr"):
                self.load(None, *self.path(schemas), **{outcome: 1})

    def test_a_namesake_takes_neither_pairs_nor_journal(self):
        self.db.execute(f"CREATE TABLE item {self.COLUMNS}")
        self.job(target(BY_PAIR), "<journal/>")
        self.load(inserted=1)
        self.refused(self.CAUSE, arguments=self.path("hr,public"))
        self.job(target(BY_PAIR.replace('"C"', '"HR"')), "<journal/>")
        self.load(None, *self.path("hr,public"), inserted=1)
        self.load(None, *self.path("hr,public"), unchanged=1)
        self.rowsmith("undo", "job.xml")
        self.assert_rows("SELECT (SELECT count(*) FROM item), count(*) FROM hr.item", (0, 1))


class LongNames(PostgresCase):
    def test_prepare_makes_only_names_that_are_kept_whole(self):
        self.write("feed.csv", "id,v\n1,a\n")
        kept, cut = "é" * 31 + "x", "é" * 32
        for table, column in ((cut, kept), (kept, cut), (kept, kept)):
            self.job(target(f'{BY_ID}<map from="v" to="{column}"/>', table))
            if cut in (table, column):
                self.rowsmith("prepare", "job.xml", status=2)
                self.assert_said("63 bytes")
                self.assertEqual(self.db.tables(), [])
        self.rowsmith("prepare", "job.xml")
        self.load(inserted=1)
