"""Variables from a query, for loads of only what is new."""

from harness import EachDatabase, maps, target

TABLES = """CREATE TABLE item (sku INTEGER UNIQUE, name TEXT CHECK (name <> 'bad'), row_checksum TEXT);
            CREATE TABLE shop (sku INTEGER, name TEXT);"""
SINCE = '<variable name="SINCE" env="SINCE" default="0">SELECT max(sku) FROM item</variable>'
NEWER = '<source type="sql">SELECT * FROM shop WHERE sku > ${SINCE} ORDER BY sku DESC</source>'
STRICT = '<commit size="1" fallback="no"/>'


class QueryVariables(EachDatabase):
    def setUp(self):
        super().setUp()
        self.schema(TABLES)

    def stock(self, *rows):
        self.db.execute("DELETE FROM shop; INSERT INTO shop VALUES " + ", ".join(map(repr, rows)))

    def interrupt(self):
        self.job(SINCE, target(), STRICT, "<journal/>", '<rejects path="bad.csv"/>', source=NEWER)
        self.stock((1, "a"), (2, "bad"), (3, "c"))
        self.stopped(None, "refused")
        self.stock((1, "a"), (2, "b"), (3, "c"))

    def test_the_command_line_and_the_environment_come_first(self):
        self.job(SINCE, target(), source=NEWER)
        self.stock((1, "a"), (2, "b"))
        self.load(inserted=2)
        self.load()
        self.load(None, "-D", "SINCE=1", unchanged=1)
        self.assert_counts(self.json("run", "job.xml", env={"SINCE": "0"}), unchanged=2)

    def test_the_value_is_kept_until_a_run_finishes(self):
        self.interrupt()
        self.load(resumed=1, inserted=2)
        self.assert_said("kept from a run that did not finish")
        self.load()

    def test_a_restart_keeps_it_too(self):
        self.interrupt()
        self.load(None, "--restart", unchanged=1, inserted=2)
        self.assert_rows("SELECT * FROM rowsmith_variable")

    def test_feeding_rejects_back_keeps_it_too(self):
        self.interrupt()
        self.load("rowsmith_line,rowsmith_reason,sku,name\n2,x,2,b\n", "--source", "mended.csv",
                  file="mended.csv", inserted=1)
        self.load(resumed=1, unchanged=1, inserted=1)

    def test_a_value_kept_for_one_region_is_not_used_for_another(self):
        self.job('<variable name="SINCE">SELECT max(sku) FROM item WHERE name = ${REGION}</variable>',
                 target(), STRICT, '<require name="go" else="stop">$sku$ != 13</require>',
                 source=NEWER.replace("ORDER", "AND name = ${REGION} ORDER"))
        self.db.execute("INSERT INTO item (sku, name) VALUES (10, 'north'), (1, 'south')")
        self.stock((14, "north"), (13, "north"), (11, "north"), (2, "south"))
        self.stopped(None, "go", arguments=["-D", "REGION=north"])
        self.refused("${SINCE}", "other values", arguments=["-D", "REGION=south"])
        self.db.execute("DELETE FROM shop WHERE sku = 13")
        self.load(None, "-D", "REGION=north", resumed=1, inserted=1)
        self.load(None, "-D", "REGION=south", inserted=1)

    def test_giving_a_value_in_place_of_a_kept_one_is_a_warning(self):
        self.interrupt()
        self.load(None, "-D", "SINCE=3")
        self.assert_said("warning: ${SINCE} is given, but a run that did not finish had 0")

    def test_an_edited_query_does_not_append_an_interrupted_runs_rows_unsaid(self):
        def interrupt_and_edit(variable):
            self.schema(TABLES.replace("UNIQUE", ""))
            self.stock((1, "a"), (2, "bad"), (3, "c"))
            self.job(variable, target(maps("sku", "name"), mode="append"), STRICT, source=NEWER)
            self.stopped(None, "refused")
            self.write("job.xml", self.read("job.xml").replace("ORDER", "AND sku != 2 ORDER"))

        interrupt_and_edit(SINCE)
        self.refused("the query has changed", "--restart")
        self.load(None, "--restart", inserted=2)
        interrupt_and_edit('<variable name="SINCE" default="0"/>')
        self.load(inserted=2)
        self.assert_said("warning: a run of the job with another query has not finished")

    def test_undo_forgets_it(self):
        self.interrupt()
        self.rowsmith("undo", "job.xml")
        self.assert_rows("SELECT * FROM rowsmith_variable")

    def test_undoing_what_finished_another_run_brings_it_back(self):
        self.write("night.xml", '<sequence version="1"><job path="job.xml"/></sequence>')
        for file, *flags in (["night.xml"], ["job.xml", "--restart"]):
            with self.subTest(file):
                self.schema(TABLES)
                self.interrupt()
                self.rowsmith("run", file, *flags)
                self.rowsmith("undo", file)
                self.assert_rows("SELECT sku FROM item", 3)
                self.rowsmith("run", file)
                self.assert_rows("SELECT sku FROM item ORDER BY 1", 1, 2, 3)
                self.assert_rows("SELECT * FROM rowsmith_variable")

    def test_a_default_suits_the_type_of_its_query(self):
        self.stock((1, "a"))
        for column in ("name", "sku"):
            for query in (f"SELECT max({column}) FROM item", f"SELECT {column} FROM item"):
                with self.subTest(query):
                    self.db.execute("DELETE FROM item")
                    self.job(f'<variable name="V" default="0">{query}</variable>', target(),
                             source=f'<source type="sql">SELECT * FROM shop WHERE {column} > ${{V}}</source>')
                    self.rowsmith("check", "job.xml")
                    self.load(inserted=1)

    def test_a_value_keeps_its_type_and_every_digit(self):
        exact = self.pick(sqlite="9007199254740993", postgres="12345678901234567890.000000001")
        for query, test in ((exact, f"{exact} AND ${{V}} > 9"), ("'007'", "'007'"),
                            ("'10'", "'10' AND ${V} &lt; '9'"), ("'it''s'", "'it''s'"),
                            ("-0.1", "-0.1 AND 1-${V} > 1")):
            with self.subTest(query):
                self.schema(TABLES)
                self.job(f'<variable name="V">SELECT {query}</variable>', target(),
                         source=f"<source type=\"sql\">SELECT 1 AS sku, 'a' AS name "
                                f"WHERE ${{V}} = {test}</source>")
                self.load(inserted=1)

    def test_it_stands_in_expressions_and_in_later_queries(self):
        self.job(SINCE, '<variable name="NEXT">SELECT ${SINCE} + 2</variable>',
                 "<filter>$sku$ = ${NEXT}</filter>", target())
        self.load("sku,name\n2,a\n4,b\n", inserted=1, skipped=1)
        self.load(inserted=1, skipped=1)
        self.assert_rows("SELECT sku FROM item ORDER BY 1", 2, 4)

    def test_a_window_in_a_control_table_moves_when_the_run_finishes(self):
        self.db.execute("CREATE TABLE mark (upto INTEGER); INSERT INTO mark VALUES (0)")
        self.job('<variable name="FROM">SELECT upto FROM mark</variable>',
                 '<variable name="TO" default="${FROM}">SELECT max(sku) FROM shop</variable>',
                 target(), "<after>UPDATE mark SET upto = ${TO}</after>", STRICT,
                 source="""<source type="sql">SELECT * FROM shop
                     WHERE sku > ${FROM} AND ${TO} >= sku ORDER BY sku</source>""")
        self.load()
        self.stock((1, "a"), (2, "bad"))
        self.stopped(None, "refused")
        self.stock((1, "a"), (2, "b"), (3, "c"))
        self.load(resumed=1, inserted=1)
        self.assert_rows("SELECT upto FROM mark", 2)
        self.load(inserted=1)

    def test_its_query_sees_what_before_did(self):
        self.job('<variable name="N">SELECT max(sku) FROM shop</variable>',
                 "<filter>$sku$ = ${N}</filter>",
                 "<before>INSERT INTO shop VALUES (4, 'd')</before>", target())
        self.load("sku,name\n2,a\n4,b\n", inserted=1, skipped=1)

    def test_a_query_must_give_one_value(self):
        self.stock((1, "a"), (2, "b"))
        for query, phrase in (("SELECT sku FROM shop", "several rows"), ("SELECT 1, 2", "2 columns"),
                              ("SELECT NULL", "default"), ("SELECT ${SINCE}", "before its own"),
                              ("DELETE FROM shop", "may only read")):
            self.job(f'<variable name="SINCE">{query}</variable>', target(), source=NEWER)
            self.refused(phrase)

    def test_what_would_lose_rows_is_refused(self):
        mapped = "<match>'sku' = $sku$</match>" + maps("sku", "name")
        self.job(SINCE, target(maps("sku"), mode="replace"), source=NEWER)
        self.refused('mode="replace"')
        self.job(SINCE, target(mapped + '<missing action="delete"/>'), source=NEWER)
        self.refused("scope of <missing>")
        self.job(SINCE, target(mapped + """<missing action="delete">'sku' > ${SINCE}</missing>"""),
                 source=NEWER)
        self.refused("shards", arguments=("--shard", "1/2"))
        self.stock((1, "a"))
        self.load(inserted=1)
        self.stock((2, "b"))
        self.load(inserted=1)

    def test_it_cannot_name_a_file_or_stand_in_before(self):
        self.job(SINCE, target(), source='<source type="csv" path="${SINCE}.csv"/>')
        self.refused("only in queries")
        self.job(SINCE, "<before>SELECT ${SINCE}</before>", target(), source=NEWER)
        self.refused("only in queries")

    def test_check_warns_an_appending_job_of_the_boundary(self):
        self.job(SINCE, target(maps("sku"), mode="append"), source=NEWER)
        self.rowsmith("check", "job.xml")
        self.assert_said(">= doubles", "> loses")
