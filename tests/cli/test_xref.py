"""Lookups, and the pairs that tie a source's keys to a table's."""

import json
import random

from harness import Case, EachDatabase, PostgresCase, Sqlite, feed, maps, target

FIELDS = ("ID", "name")
BY_NAME = "<match>'name' = $name$</match>"
ONE_WAY = '<xref label="C" from="ID"/>'
NULL_IF_ABSENT = 'not-found="null"'
PAIRS = "SELECT source_key, target_key FROM rowsmith_xref ORDER BY 1"
TWO_WAY_PAIRS = "SELECT a_key, b_key FROM rowsmith_xref_two_way ORDER BY 1"


def customers(case, *tables):
    case.schema("".join(f"""CREATE TABLE {table} (id {case.db.serial_key}, name TEXT, ref INTEGER,
                                                  row_checksum TEXT);"""
                        for table in tables or ["customer"]))


def in_step(side="a", table="customer", lock="LOCK", more=""):
    wanted = "BKEY" if side == "a" else "AKEY"
    return target(f"""<match>'id' = XREFLOOKUP{lock}_{wanted}("C", $ID$)</match>{more}
                      <xref label="C" from="ID" side="{side}"/>{maps("name")}""", table)


def referring(formula, settings="", more=""):
    return target(f"""{BY_NAME}{maps("name")}<map to="ref" formula='{formula}' {settings}/>{more}""",
                  "customer")


class Lookups(EachDatabase):
    REGIONS = """CREATE TABLE region (id INTEGER PRIMARY KEY, code TEXT);
                 INSERT INTO region VALUES (3, 'S'), (2, 'S'), (1, 'N');"""
    ROWS = "name,code\na,N\nb,S\nc,W\nd,\n"

    def start(self, function, settings="", connection=""):
        customers(self)
        self.db.execute(self.REGIONS)
        self.job('<connection name="far" url="sqlite:far.db"/>',
                 referring(f'{function}($code$, "{connection}", "region", "code", "id")', settings))

    def test_dblookup_takes_the_first_row_and_rejects_what_it_does_not_find(self):
        self.start("DBLOOKUP")
        self.load(self.ROWS, inserted=3, rejected=1)
        self.assert_rows("SELECT name, ref FROM customer ORDER BY 1",
                         ("a", 1), ("b", 2), ("d", None))

    def test_xreflookup_rejects_several_even_where_none_is_allowed(self):
        self.start("XREFLOOKUP", NULL_IF_ABSENT)
        self.load(self.ROWS, inserted=3, rejected=1)
        self.assert_said("feed.csv:3", "several")

    def test_a_named_connection_is_searched_instead_of_the_target(self):
        self.start("DBLOOKUP", connection="far")
        Sqlite(self.folder / "far.db").execute(self.REGIONS.replace("(1,", "(9,"))
        self.load("name,code\na,N\n", inserted=1)
        self.assert_rows("SELECT ref FROM customer", 9)

    def test_a_lookup_sees_the_earlier_rows_though_it_missed_them_before(self):
        for formula in ('DBLOOKUP($boss$, "", "customer", "name", "id")',
                        'XREFLOOKUPINTERNAL("C", $boss$)'):
            customers(self)
            self.job(referring(formula, NULL_IF_ABSENT, '<xref label="C" from="name"/>'))
            self.load("name,boss\nann,zoe\nzoe,\nbob,zoe\n", inserted=3)
            self.assert_rows("""SELECT c.name, b.name FROM customer c
                                JOIN customer b ON b.id = c.ref""", ("bob", "zoe"))

    def test_a_lookup_forgets_a_row_that_the_run_deleted(self):
        for formula in ('DBLOOKUP($boss$, "", "customer", "name", "id")',
                        'XREFLOOKUPINTERNAL("C", $boss$)'):
            customers(self)
            self.job(referring(formula, NULL_IF_ABSENT,
                               '<flow>$op$</flow><xref label="C" from="name"/>'))
            self.load("op,name,boss\nupsert,zoe,\nupsert,ann,zoe\ndelete,zoe,\nupsert,bob,zoe\n",
                      inserted=3, deleted=1)
            self.assert_rows("SELECT name FROM customer WHERE ref IS NOT NULL", "ann")

    def test_a_filter_sees_the_row_before_it(self):
        customers(self)
        self.job('<filter>DBLOOKUP($name$, "", "customer", "name", "id") = $NULL$</filter>',
                 target(maps("name"), "customer", mode="append"))
        self.load("name\na\na\nb\na\n", inserted=2, skipped=2)

    def test_a_misspelt_table_is_refused(self):
        customers(self)
        self.job(referring('DBLOOKUP($name$, "", "custmer", "name", "id")'))
        self.write("feed.csv", "name\na\n")
        self.refused("custmer", "customer")


class SeveralColumns(EachDatabase):
    RATE = '{}($code$, "", "rate", "code", "id", $size$, "size", $day$, "day")'
    ROWS = """name,code,size,day
a,N,1,2024-01-01
b,N,02,2024-01-01
c,S,1,2024-01-01
d,S,2,2024-01-01
e,N,,2024-01-01
f,N,big,2024-01-01
g,N,1,2024-01-02
"""

    def start(self, formula, settings=""):
        customers(self)
        self.db.execute("""
            CREATE TABLE rate (id INTEGER PRIMARY KEY, code VARCHAR(9), size INTEGER, day DATE);
            INSERT INTO rate VALUES (1, 'N', 1, '2024-01-01'), (2, 'N', 2, '2024-01-01'),
                (4, 'S', 1, '2024-01-01'), (3, 'S', 1, '2024-01-01'), (5, 'N', NULL, '2024-01-01'),
                (6, 'N', 1, '2024-01-02');""")
        self.job(referring(formula, settings))
        self.write("feed.csv", self.ROWS)

    def test_a_row_is_found_by_all_its_values_and_none_by_a_null(self):
        for options in ([], ["--plain"]):
            self.start(self.RATE.format("DBLOOKUP"))
            self.load(None, *options, inserted=5, rejected=2)
            self.assert_said("feed.csv:5", "S, 2, 2024-01-01", '"code", "size", "day"')
            self.assert_rows("SELECT name, ref FROM customer ORDER BY 1",
                             ("a", 1), ("b", 2), ("c", 3), ("e", None), ("g", 6))

    def test_xreflookup_rejects_several(self):
        self.start(self.RATE.format("XREFLOOKUP"), NULL_IF_ABSENT)
        self.load(inserted=6, rejected=1)
        self.assert_said("feed.csv:4", "several", "S, 1, 2024-01-01")

    def test_calls_that_differ_in_their_further_columns_keep_their_own_answers(self):
        by = 'DBLOOKUP($code$, "", "rate", "code", "id"{})'.format
        self.start(" + ".join([by(""), "10 * " + by(', $n$, "size"'), "100 * " + by(', $n$, "id"')]),
                   NULL_IF_ABSENT)
        self.load("name,code,n\na,N,2\nb,N,5\n", inserted=2)
        self.assert_rows("SELECT ref FROM customer ORDER BY name", 221, None)

    def test_it_follows_the_runs_inserts_updates_and_deletes(self):
        formula = 'DBLOOKUP($boss$, "", "staff", "name", "badge", $at$, "site")'
        rows = [("ann", 1, "zoe", 1), ("zoe", 1, None, None), ("bob", 1, "zoe", 1),
                ("cat", 1, "zoe", 2), ("zoe", 2, None, None), ("dan", 1, "zoe", 1),
                ("eve", 1, "zoe", 2), ("zoe", None, None, None), ("fay", 1, "zoe", 2)]
        for options in ([], ["--plain"], ["--read-only"]):
            self.schema("""CREATE TABLE staff (name VARCHAR(9) PRIMARY KEY, site INTEGER,
                                               badge INTEGER, ref INTEGER, row_checksum TEXT)""")
            self.job(target(f"""{BY_NAME}<flow>IF($site$ = $NULL$, "delete", "upsert")</flow>
                                {maps("name", "site")}<map to="badge" formula="7"/>
                                <map to="ref" formula='{formula}'/>""", "staff", mode="update"))
            self.write("feed.csv", feed(rows, ("name", "site", "boss", "at")))
            command = "preview" if "--read-only" in options else "run"
            self.rowsmith(command, "job.xml", "--changes", "changes.jsonl", *options, status=3)
            self.assertEqual([change["line"] for change in self.read_json_lines("changes.jsonl")
                              if change["outcome"] == "rejected"], [2, 5, 7, 10])

    def test_it_serves_a_match_and_is_explained(self):
        self.start("1")
        self.db.execute("INSERT INTO customer (name, ref) VALUES ('old', 2)")
        self.job(target(f"<match>'ref' = {self.RATE.format('DBLOOKUP')}</match>{maps('name')}",
                        "customer", mode="update-only"))
        self.rowsmith("explain", "job.xml", "--line", "3")
        self.assert_said("update")
        self.load(updated=1, skipped=6)
        self.assert_rows("SELECT name FROM customer", "b")

    def test_check_warns_until_there_is_an_index(self):
        self.start(self.RATE.format("DBLOOKUP"))
        self.rowsmith("check", "job.xml", status=None)
        self.assert_said('no index serves the lookup of "code", "size", "day" in "rate"')
        self.db.execute("CREATE INDEX by_size ON rate (size, code)")
        self.rowsmith("check", "job.xml", status=None)
        self.assertNotIn("serves the lookup", self.stdout + self.stderr)

    def test_mistakes_are_refused(self):
        for further, words in {"$size$": ["a column after each further value", "write DBLOOKUP("],
                               '"size", $size$': ["a name in double quotes"],
                               '$size$, "sise"': ["sise", "size"],
                               '$size$, "code"': ['"code" of "rate" twice']}.items():
            self.start(f'DBLOOKUP($code$, "", "rate", "code", "id", {further})')
            self.refused(*words)


class Queries(PostgresCase):
    """The server counts how often each table is searched."""

    def searches(self, table):
        self.wait_for(lambda: self.db.rows("""SELECT 1 FROM pg_stat_activity WHERE datname =
            current_database() AND pid <> pg_backend_pid()""") == [])
        # PostgreSQL 14 publishes a session's counts some time after it has ended.
        self.wait_for(lambda: self.db.rows("SELECT FROM pg_stat_user_tables WHERE n_tup_ins >= 100"))
        return self.db.rows(f"""SELECT seq_scan + idx_scan FROM pg_stat_user_tables
                                WHERE relname = '{table}'""")[0][0]

    def test_a_repeated_value_is_asked_for_once(self):
        customers(self)
        self.db.execute(Lookups.REGIONS)
        self.job(referring('DBLOOKUP($code$, "", "region", "code", "id")', NULL_IF_ABSENT))
        self.write("feed.csv", feed([(n, "NW"[n % 2]) for n in range(100)], ("name", "code")))
        self.assert_counts(self.json("run", "job.xml"), inserted=100)
        self.assertLess(self.searches("region"), 10)

    def test_storing_a_pair_voids_only_the_answer_for_its_own_key(self):
        searches = []
        for boss in (None, "0"):
            customers(self)
            self.job(referring('XREFLOOKUPINTERNAL("C", $boss$)',
                               more='<xref label="C" from="name"/>'))
            rows = [(n, boss if n else None) for n in range(100)]
            self.write("feed.csv", feed(rows, ("name", "boss")))
            self.assert_counts(self.json("run", "job.xml"), inserted=100)
            searches.append(self.searches("rowsmith_xref"))
        self.assertLess(searches[1] - searches[0], 10)


class Pairs(EachDatabase):
    def start(self, more="", **settings):
        customers(self)
        self.db.execute("INSERT INTO customer (name) VALUES ('ann'), ('bob')")
        self.job(target(BY_NAME + maps("name") + ONE_WAY + more, "customer", **settings))

    def test_a_matched_row_gets_its_pair_though_it_is_not_written(self):
        for settings, outcome in (({"compare": "fields"}, "unchanged"),
                                  ({"mode": "insert-only"}, "skipped")):
            self.start(**settings)
            self.load("ID,name\nx,bob\n,ann\n", **{outcome: 2})
            self.assert_rows(PAIRS, ("x", "2"))

    def test_a_live_pair_is_never_repointed_but_a_dead_one_is(self):
        self.start(compare="fields")
        self.load("ID,name\nx,ann\nx,bob\nx,new\n", unchanged=1, rejected=2)
        self.assert_said("already cross-referenced")
        self.assert_rows("SELECT count(*) FROM customer", 2)
        self.db.execute("DELETE FROM customer WHERE name = 'ann'")
        self.load("ID,name\nx,bob\n", unchanged=1)
        self.assert_rows(PAIRS, ("x", "2"))

    def test_any_job_that_deletes_a_row_removes_its_pairs(self):
        self.start(compare="fields")
        self.load("ID,name\nx,ann\ny,ann\nz,bob\n", unchanged=3)
        self.job(target(f'{BY_NAME}<flow>"delete"</flow>{maps("name")}', "customer"))
        self.load("name\nann\n", deleted=1)
        self.assert_rows(PAIRS, ("z", "2"))

    def test_a_key_paired_in_two_tables_is_ambiguous(self):
        customers(self, "customer", "prospect")
        for table in ("customer", "prospect"):
            self.job(target(BY_NAME + maps("name") + ONE_WAY, table))
            self.load("ID,name\nx,ann\n", inserted=1)
        self.job(referring('XREFLOOKUPINTERNAL("C", $ID$)'))
        self.load("ID,name\nx,bob\n", rejected=1)
        self.assert_said("several")

    def test_the_two_way_table_is_unique_in_both_directions(self):
        customers(self)
        self.job(target(BY_NAME + maps("name") + '<xref label="C" from="ID" side="a"/>',
                        "customer"))
        self.load("ID,name\nx,ann\ny,ann\nx,bob\n", inserted=1, rejected=2)
        self.assert_rows("SELECT a_key FROM rowsmith_xref_two_way", "x")

    def test_two_tables_keep_in_step_through_one_set_of_pairs(self):
        for lock in ("LOCK", "NOLOCK"):
            customers(self, "crm", "erp")
            self.db.execute("INSERT INTO crm (id, name) VALUES (70, 'ann')")
            self.job(in_step("a", "erp", lock), name="there",
                     source='<source type="sql" table="crm"/>')
            self.job(in_step("b", "crm", lock), name="back",
                     source='<source type="sql" table="erp"/>')
            self.load(job="there.xml", inserted=1)
            self.db.execute("""UPDATE erp SET name = 'anne';
                               INSERT INTO erp (id, name) VALUES (50, 'bob')""")
            self.load(job="back.xml", updated=1, inserted=1)
            self.load(job="there.xml", updated=2)
            self.load(job="back.xml", unchanged=2)
            self.assert_rows("""SELECT crm.name, erp.name FROM rowsmith_xref_two_way
                                JOIN crm ON CAST(crm.id AS TEXT) = a_key
                                JOIN erp ON CAST(erp.id AS TEXT) = b_key ORDER BY 1""",
                             ("anne", "anne"), ("bob", "bob"))

    def test_a_key_is_inserted_updated_deleted_and_inserted_in_one_run(self):
        customers(self)
        self.job(in_step(more="<flow>$op$</flow>"))
        self.load("op,ID,name\nupsert,x,1\nupsert,x,2\ndelete,x,\ndelete,x,\nupsert,x,3\n",
                  inserted=2, updated=1, deleted=1, skipped=1)
        [(key,)] = self.db.rows("SELECT id FROM customer WHERE name = '3'")
        self.assert_rows(TWO_WAY_PAIRS, ("x", str(key)))


class Processes(EachDatabase):
    def race(self, commit, orders):
        customers(self)
        self.job(in_step(), commit)
        for number, keys in enumerate(orders):
            self.write(f"{number}.csv", feed([(key, key) for key in keys], FIELDS))
        runs = [self.spawn("run", "job.xml", "--source", f"{number}.csv", "--json")
                for number in range(len(orders))]
        results = [(*run.communicate(), run.returncode) for run in runs]
        self.assertEqual([errors for _, errors, status in results if status], [])
        self.assertEqual(sum(json.loads(out)["inserted"] for out, _, _ in results), 30)
        self.assert_rows("SELECT count(*), count(DISTINCT name) FROM customer", (30, 30))
        self.assert_rows("SELECT count(*) FROM rowsmith_xref_two_way", 30)

    def test_eight_that_load_the_same_keys_insert_each_once(self):
        self.race('<commit size="4"/>', [range(30)] * 8)

    def test_so_do_eight_that_lock_them_in_different_orders(self):
        if self.on_postgres:
            self.db.url += "&options=-cdeadlock_timeout%3D50"
        chance = random.Random(1)
        self.race("<commit/>", [chance.sample(range(30), 30) for _ in range(8)])


class Warnings(Case):
    def check(self, key, job):
        self.schema(f"CREATE TABLE customer (id {key}, name TEXT, ref INT, row_checksum TEXT)")
        self.job(job)
        self.write("feed.csv", "ID,name\nx,ann\n")
        done = self.rowsmith("check", "job.xml", status=None)
        return done.stdout + done.stderr

    def test_a_key_that_may_be_reused(self):
        self.assertIn("AUTOINCREMENT", self.check("INTEGER PRIMARY KEY", in_step()))
        self.assertNotIn("AUTOINCREMENT", self.check(self.db.serial_key, in_step()))

    def test_a_lookup_with_no_index(self):
        job = referring('DBLOOKUP($name$, "", "customer", "name", "id")')
        self.assertIn("no index serves the lookup", self.check(self.db.serial_key, job))

    def test_pairs_need_a_primary_key(self):
        self.check("INTEGER", in_step())
        self.refused("primary key")
