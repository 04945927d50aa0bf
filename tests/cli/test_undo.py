"""<journal>, history and undo."""

import json
import random
import subprocess

from harness import ITEM, Case, EachDatabase, feed, maps, target

MATCH = "<match>'sku' = $sku$</match>"
BODY = MATCH + maps("sku", "name")
DELETE = '<missing action="delete" limit="100%"/>'
FLOW = '<flow>IF($name$ = "0", "delete", "upsert")</flow>'
JOURNAL = "<journal/>"
JSON_SOURCE = '<source type="json" path="feed.json"/>'
PARTS = """<child table="part" each="parts"><link parent="id" to="item_id"/>
    <match>'n' = $n$</match><map from="n" to="n"/><map from="size" to="size"/></child>"""


class Journalled(Case):
    def state(self):
        """Each row of the user's tables and each cross reference, with SQLite's rowids and types."""
        tables = {}
        for table in self.db.tables():
            if table.startswith("rowsmith_") and "xref" not in table:
                continue
            columns = self.pick(sqlite="rowid, *", postgres="t::text")
            if rows := self.db.rows(f"SELECT {columns} FROM {table} t ORDER BY 1"):
                tables[table] = repr(rows)
        return tables

    def assert_undone_to(self, state):
        self.rowsmith("undo", "job.xml")
        self.assertEqual(self.state(), state)

    def assert_undo_refused(self, *phrases):
        before = self.db.snapshot()
        for arguments in (["--dry-run"], []):
            self.rowsmith("undo", "job.xml", *arguments, status=1)
            self.assert_said(*phrases)
        self.assertTrue(self.db.snapshot() == before, "a refused undo wrote to the database")

    def history(self):
        return self.json("history", "job.xml")["runs"]


class Undo(EachDatabase, Journalled):
    def test_history_lists_the_runs_that_wrote_newest_first(self):
        self.schema(ITEM)
        self.job(target(BODY + DELETE), '<journal keep="2"/>')
        self.assertEqual(self.history(), [])
        self.load("sku,name\nA,1\n", inserted=1)
        self.load("sku,name\nA,2\nB,1\n", updated=1, inserted=1)
        self.load(unchanged=2)
        self.load("sku,name\nB,1\n", unchanged=1, vanished=1)
        self.rowsmith("undo", "job.xml")
        self.assertEqual([(run["inserted"], run["updated"], run["deleted"], run["undone"])
                          for run in self.history()], [(0, 0, 1, True), (1, 1, 0, False)])
        self.rowsmith("undo", "job.xml")
        self.assert_undo_refused("nothing to undo")
        self.assert_rows("SELECT name FROM item", "1")

    def test_a_job_with_no_journal_says_how_to_get_one(self):
        self.schema(ITEM)
        self.job(target())
        self.load("sku,name\nA,1\n", inserted=1)
        self.rowsmith("undo", "job.xml", status=2)
        self.assert_said("<journal/>")
        self.assertEqual(self.db.tables(), ["item"])

    def test_a_dry_run_lists_the_rows_and_changes_nothing(self):
        self.schema(ITEM)
        self.job(target(BODY + DELETE), JOURNAL)
        self.load("sku,name\nA,1\nB,1\n", inserted=2)
        self.load("sku,name\nA,2\nC,1\n", updated=1, inserted=1, vanished=1)
        before = self.db.snapshot()
        rows = self.json("undo", "job.xml", "--dry-run")["rows"]
        self.assertCountEqual([(row["kind"], row["key"]) for row in rows],
                              [("revert", "sku = A"), ("restore", "sku = B"),
                               ("remove", "sku = C")])
        self.assertTrue(self.db.snapshot() == before)

    def test_each_row_changed_since_is_named_once(self):
        for key in ("UNIQUE", "PRIMARY KEY", ""):
            self.schema(f"CREATE TABLE item (sku TEXT {key}, name TEXT, note TEXT, row_checksum TEXT);")
            self.job(target(BODY + DELETE), JOURNAL)
            self.load("sku,name\nA,1\nB,1\nE,1\n", inserted=3)
            self.load("sku,name\nA,2\nA,3\nC,1\nD,1\nE,2\n", updated=3, inserted=2, vanished=1)
            self.db.execute("""UPDATE item SET note = 'mine' WHERE sku = 'A';
                INSERT INTO item (sku) VALUES ('B'); DELETE FROM item WHERE sku = 'C'""")
            self.assert_undo_refused("3 rows", "sku = A", "sku = B", "sku = C",
                                     "nothing was changed")
            rows = self.json("undo", "job.xml", status=1)["rows"]
            self.assertCountEqual([row["key"] for row in rows], ["sku = A", "sku = B", "sku = C"])

    def test_rows_that_shared_a_key_before_the_run_share_it_again(self):
        for rule in ("all", "first"):
            self.schema("""CREATE TABLE item (sku TEXT, name TEXT, row_checksum TEXT);
                INSERT INTO item (sku) VALUES ('A'), ('A'), ('B'), ('B'), (NULL), (NULL)""")
            self.job(target(FLOW + BODY + DELETE, multi_match=rule), JOURNAL)
            before = self.state()
            self.load("sku,name\nC,1\nA,0\nC,0\nC,2\n", inserted=2, deleted=2, vanished=4)
            self.assert_undone_to(before)

    def test_a_row_that_others_now_point_at_is_not_removed(self):
        for rule in ("ON DELETE CASCADE", "ON DELETE SET NULL", "",
                     "DEFERRABLE INITIALLY DEFERRED"):
            self.schema(f"{ITEM} CREATE TABLE sale (sku TEXT REFERENCES item (sku) {rule});")
            self.job(target(), JOURNAL)
            self.load("sku,name\nA,1\nB,1\n", inserted=2)
            self.db.execute("INSERT INTO sale VALUES ('B')")
            self.assert_undo_refused("sku = B", "1 row")
            self.db.execute("DELETE FROM sale")
            self.assert_undone_to({})

    def test_a_job_whose_deletes_cascade_elsewhere_is_refused(self):
        self.schema(f"{ITEM} CREATE TABLE sale (sku TEXT REFERENCES item (sku) ON DELETE CASCADE);")
        self.write("feed.csv", "sku,name\nA,1\n")
        for body in (BODY + DELETE, FLOW + BODY):
            self.job(target(body), JOURNAL)
            self.refused("cascade", "sale")

    def test_values_of_every_kind_come_back_exactly(self):
        extra = self.pick(
            sqlite="a, b REAL, c BLOB, d NUMERIC, e AS (length(name))",
            postgres="""a jsonb, b float4, c bytea, d numeric, e int GENERATED ALWAYS AS (length(name)) STORED,
                f int GENERATED ALWAYS AS IDENTITY, g timestamptz DEFAULT now(), h int[] DEFAULT '{1,NULL}',
                i char(4) DEFAULT 'x', j json DEFAULT '{ "a":1 }', k boolean DEFAULT true""")
        self.schema(f"CREATE TABLE item (sku TEXT, name TEXT, row_checksum TEXT, {extra});")
        self.db.execute("INSERT INTO item (sku, a, b, c, d) VALUES " + self.pick(
            sqlite="('A', 1.0, 0.1, x'00ff', '1e400'), ('B', '1', 2, x'', CAST(x'ff0041' AS TEXT))",
            postgres=r"""('A', '{"a": 1.0}', 0.1, '\x00ff', 1.50), ('B', 'null', 'NaN', '', 'NaN')"""))
        query = self.pick(sqlite="SELECT rowid, quote(a), b, c, typeof(d), hex(d) FROM item",
                          postgres="SELECT item::text FROM item ORDER BY 1")
        before = self.db.rows(query)
        self.job(target(BODY + DELETE), JOURNAL)
        self.load("sku,name\nA,x\nB,y\n", updated=2)
        self.load("sku,name\nC,z\n", inserted=1, vanished=2)
        self.rowsmith("undo", "job.xml")
        self.rowsmith("undo", "job.xml")
        self.assert_rows(query, *before)

    def test_an_insert_is_recognised_whatever_its_columns_made_of_the_values(self):
        columns = ["name TEXT", "name INTEGER", "name REAL", "name NUMERIC", "name CHAR(4)",
                   "name BOOLEAN",
                   "name TEXT, other TEXT", "name TEXT, other INTEGER DEFAULT 5",
                   "name TEXT, other TEXT GENERATED ALWAYS AS (name || '!') STORED",
                   f"name {self.db.serial_key}"]
        for column in columns:
            for kind in ("text", "integer"):
                with self.subTest(column=column, kind=kind):
                    self.schema(f"CREATE TABLE item (sku TEXT, {column});")
                    self.job(target(maps("sku") + f'<map from="name" to="name" type="{kind}"/>',
                                    mode="append"), JOURNAL)
                    self.write("feed.csv", "sku,name\nA,1\nB,\n")
                    self.assertTrue(self.json("run", "job.xml", status=None)["inserted"])
                    self.assert_undone_to({})

    def test_rows_are_found_after_the_database_has_moved_them(self):
        self.schema("""CREATE TABLE item (sku TEXT, name TEXT);
                       INSERT INTO item VALUES ('X', '1'), ('Y', '1'), ('A', '1');""")
        self.job(target(maps("sku", "name"), mode="append"), JOURNAL)
        self.load("sku,name\nA,1\nA,1\nB,1\n", inserted=3)
        self.db.execute("DELETE FROM item WHERE sku > 'W'")
        self.db.execute(self.pick(sqlite="VACUUM", postgres="VACUUM FULL item"))
        self.db.execute("ALTER TABLE item ADD COLUMN note TEXT")
        self.rowsmith("undo", "job.xml")
        self.assert_rows("SELECT sku, name FROM item", ("A", "1"))

    def test_a_trigger_that_stamps_rows_does_not_block_the_next_undo(self):
        self.schema("CREATE TABLE item (sku TEXT UNIQUE, name TEXT, edits INT DEFAULT 0, row_checksum TEXT);"
                    + self.pick(sqlite="""CREATE TRIGGER stamp AFTER UPDATE OF name ON item BEGIN
                            UPDATE item SET edits = OLD.edits + 1 WHERE sku = NEW.sku; END;""",
                                postgres="""CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS
                            'BEGIN NEW.edits = OLD.edits + 1; RETURN NEW; END';
                        CREATE TRIGGER stamp BEFORE UPDATE ON item FOR EACH ROW EXECUTE FUNCTION stamp();"""))
        self.job(target(), JOURNAL)
        self.load("sku,name\nA,1\n", inserted=1)
        self.load("sku,name\nA,2\nA,3\n", updated=2)
        self.load("sku,name\nA,4\n", updated=1)
        for names in (["3"], ["1"], []):
            self.rowsmith("undo", "job.xml")
            self.assert_rows("SELECT name FROM item", *names)

    def test_an_interrupted_run_is_undone_alone_or_with_its_resumption(self):
        self.schema(ITEM)
        self.job(target(), JOURNAL, '<commit size="2"/>')
        broken = 'sku,name\nA,1\nB,1\nC,"1\n'
        self.stopped(broken)
        self.assertFalse(self.history()[0]["finished"])
        self.assert_undone_to({})
        self.assertEqual(self.stopped(broken)["inserted"], 2)
        self.load("sku,name\nA,1\nB,1\nC,1\nA,2\n", resumed=2, inserted=1, updated=1)
        self.assertEqual([run["finished"] for run in self.history()], [True, False])
        self.assert_undone_to({})

    def test_a_run_that_is_still_going_is_not_undone(self):
        self.schema(ITEM)
        self.job(target(), JOURNAL, '<commit size="1"/>')
        run = self.spawn("run", "job.xml", "--source", "-", stdin=subprocess.PIPE)
        run.stdin.write("sku,name\nA,1\n")
        run.stdin.flush()
        self.wait_for(lambda: self.db.rows("SELECT 1 FROM item"))
        self.rowsmith("undo", "job.xml", status=1)
        self.assert_said("still going")
        run.communicate("B,1\n")
        self.assert_undone_to({})

    def test_a_killed_undo_changes_all_or_nothing(self):
        self.schema(ITEM)
        self.job(target(), JOURNAL)
        self.load(feed((f"K{n:05}", n) for n in range(3000)), inserted=3000)
        self.db.execute("UPDATE item SET name = name WHERE sku = 'K00000'")
        before = self.state()
        # The first row is undone last, so holding it stops the undo with the others removed.
        # In SQLite, a reader stops it at its commit.
        holder = self.db.connect()
        self.addCleanup(holder.close)
        holder.execute("BEGIN")
        holder.execute("SELECT * FROM item WHERE sku = 'K00000'"
                       + self.pick(sqlite="", postgres=" FOR UPDATE"))
        undo = self.spawn("undo", "job.xml")
        self.assertIn("waiting", undo.stderr.readline())
        undo.kill()
        undo.wait()
        holder.close()
        self.assertEqual(self.state(), before)
        self.assertFalse(self.history()[0]["undone"])
        self.assert_undone_to({})


class RandomRuns(EachDatabase, Journalled):
    def shapes(self):
        return [f"id {self.db.serial_key}, sku TEXT UNIQUE", "sku TEXT PRIMARY KEY", "sku TEXT"]

    def targets(self, has_id):
        mark = '<missing action="mark" column="status" value="gone" limit="100%"/>'
        xrefs = '<xref label="ONE" from="sku"/><xref label="TWO" from="sku" side="a"/>'
        return [target(BODY + DELETE, multi_match="all"), target(BODY + mark, multi_match="first"),
                target(FLOW + BODY, compare="fields"), target(BODY, mode="insert-only"),
                target(BODY, mode="update-only", compare="none"),
                target(maps("sku", "name"), mode="append"),
                *([target(FLOW + BODY + xrefs + DELETE)] * 2 if has_id else [])]

    def run_then_undo(self, runs):
        """Each item of `runs` writes a job and a feed."""
        states = []
        for _ in runs:
            before, known = self.state(), len(self.history())
            self.assertIn(self.rowsmith("run", "job.xml", status=None).returncode, (0, 3),
                          self.stderr)
            if len(self.history()) > known:
                states.append(before)
            else:
                self.assertEqual(self.state(), before)
        self.assertGreater(len(states), 3)
        for state in reversed(states):
            self.assert_undone_to(state)

    def flat_runs(self, rng, shape):
        targets = self.targets(shape.startswith("id"))
        for job in targets[5:6] + rng.sample(targets, len(targets)):
            commit = rng.choice(["", '<commit size="3"/>', '<commit size="4" threads="3"/>'])
            self.job(job, '<journal keep="99"/>', commit)
            names = ["0", "1", "2", "3", "-1", "bad", None]
            self.write("feed.csv",
                       feed((rng.choice("ABCDEFGH"), rng.choice(names)) for _ in range(12)))
            yield

    def test_runs_of_every_mode_are_undone_in_turn(self):
        for seed, shape in enumerate(self.shapes()):
            with self.subTest(shape=shape):
                self.schema(f"""CREATE TABLE item ({shape}, name INTEGER CHECK (name >= 0),
                                                   status TEXT DEFAULT 'new', row_checksum TEXT);""")
                self.run_then_undo(self.flat_runs(random.Random(seed), shape))

    def document_runs(self, rng):
        for mode in ["delsert", "update"] * 3:
            self.job(target(FLOW + BODY + PARTS + rng.choice(["", DELETE]), mode=mode),
                     '<journal keep="99"/>', rng.choice(["", '<commit size="2"/>']),
                     source=JSON_SOURCE)
            documents = [{"sku": rng.choice("ABCD"), "name": str(rng.randrange(5)),
                          "parts": [{"n": n, "size": rng.randrange(-1, 9)}
                                    for n in rng.sample(range(4), rng.randrange(4))]}
                         for _ in range(6)]
            self.write("feed.json", "\n".join(map(json.dumps, documents)))
            yield

    def test_documents_are_undone_with_their_children(self):
        for seed, rule in enumerate(["ON DELETE CASCADE", "DEFERRABLE INITIALLY DEFERRED"]):
            with self.subTest(rule=rule):
                self.schema(f"""
                    CREATE TABLE item (id {self.db.serial_key}, sku TEXT UNIQUE, name TEXT, row_checksum TEXT);
                    CREATE TABLE part (item_id INTEGER REFERENCES item (id) {rule}, n INTEGER,
                                       size INTEGER CHECK (size >= 0), UNIQUE (item_id, n));""")
                self.run_then_undo(self.document_runs(random.Random(seed)))
