"""<before> and <after>: the job's own SQL stands or falls with its rows, and runs once."""

from harness import ITEM_MAPS, EachDatabase, target

SCHEMA = """CREATE TABLE item (sku TEXT UNIQUE, name TEXT CHECK (name <> 'bad'), row_checksum TEXT);
            CREATE TABLE trace (what TEXT, n INTEGER CHECK (n < 5));"""
TRACE = "SELECT what, n FROM trace ORDER BY what DESC, n"
BEFORE, AFTER = (f"<{name}>INSERT INTO trace SELECT '{name}', count(*) FROM item</{name}>"
                 for name in ("before", "after"))


class Scripts(EachDatabase):
    def setUp(self):
        super().setUp()
        self.schema(SCHEMA)

    def test_they_run_once_across_a_resume_and_again_on_restart(self):
        self.job(BEFORE, target(), AFTER, '<commit size="1" fallback="no"/>')
        self.stopped("sku,name\nA,bolt\nB,bad\n")
        self.stopped(None)
        self.assert_rows(TRACE, ("before", 0))
        self.stopped(None, arguments=["--restart"])
        self.load("sku,name\nA,bolt\nB,nut\n", resumed=1, inserted=1)
        self.assert_rows(TRACE, ("before", 0), ("before", 1), ("after", 2))

    def test_a_failure_takes_the_transaction_with_it(self):
        self.job(BEFORE, target(), AFTER, "<journal/>")
        self.stopped("sku,name\n" + "".join(f"{n},x\n" for n in range(5)), "job.xml:6", "constraint")
        self.job(BEFORE, target(), "<after>SELECT * FROM nowhere</after>")
        self.stopped(None, "job.xml:6", "nowhere")
        self.assert_rows("SELECT sku FROM item UNION SELECT what FROM trace")

    def test_variables_stay_values_in_several_statements(self):
        self.job(target(), """<after>INSERT INTO trace VALUES (${V}, 1); -- COMMIT;
                              SELECT 1; INSERT INTO trace VALUES ('; end; ${V}', 2);</after>""")
        self.load("sku,name\n", "-D", "V=it's'); COMMIT; \\")
        self.assert_rows("SELECT what FROM trace ORDER BY n", "it's'); COMMIT; \\",
                         "; end; it's'); COMMIT; \\")

    def test_a_query_sees_what_before_did_and_shares_its_fate(self):
        fill = "<before>INSERT INTO trace VALUES (${V}, 1)</before>"
        self.job(fill, target(), '<commit fallback="no"/>', "<journal/>",
                 source='<source type="sql">SELECT what AS sku, what AS name FROM trace</source>')
        self.stopped(None, arguments=["-D", "V=bad"])
        self.assert_rows(TRACE)
        self.load(None, "-D", "V=good", inserted=1)
        self.rowsmith("undo", "job.xml", "-D", "V=good")
        self.assert_said("<before>", "not undone")
        self.assert_rows(TRACE, ("good", 1))

    def test_a_query_sees_it_when_an_interrupted_run_is_not_resumed(self):
        self.write("feed.csv", "sku,name\nZ,first\n")
        self.job(target(), name="first")
        self.write("night.xml", '<sequence><job path="first.xml"/><job path="job.xml"/></sequence>')
        for job, others in [("job.xml", []), ("night.xml", ["Z"])]:
            with self.subTest(job):
                self.schema(SCHEMA)
                self.job("<before>DELETE FROM trace; INSERT INTO trace VALUES (${A}, 1), (${B}, 2)</before>",
                         target(), '<commit size="1" fallback="no"/>', source="""<source type="sql">
                         SELECT what AS sku, what AS name FROM trace ORDER BY n</source>""")
                self.stopped(None, arguments=["-D", "A=a", "-D", "B=bad"])
                self.load(None, "-D", "A=b", "-D", "B=c", job=job, inserted=2 + len(others))
                self.assert_rows("SELECT sku FROM item ORDER BY lower(sku)", "a", "b", "c", *others)

    def test_a_query_sees_it_when_only_another_querys_run_is_interrupted(self):
        self.job("<before>INSERT INTO trace VALUES ('a', ${N}), (${LAST}, ${N})</before>",
                 target(ITEM_MAPS, mode="append"), '<commit size="1" fallback="no"/>',
                 source="""<source type="sql">SELECT CASE WHEN n = 1 THEN what ELSE upper(what) END AS sku,
                           what AS name FROM trace WHERE n = ${N} ORDER BY what</source>""")
        self.stopped(None, arguments=["-D", "N=1", "-D", "LAST=bad"])
        self.load(None, "-D", "N=2", "-D", "LAST=b", inserted=2)

    def test_what_they_set_does_not_change_how_rows_are_written(self):
        settings = self.pick(
            sqlite="SELECT 1", mariadb="SET time_zone = '+09:00'; SET NAMES latin1; SET sql_mode = ''",
            postgres="""SET TimeZone = 'Asia/Tokyo'; SET client_encoding = LATIN1;
                        SET DateStyle = German; SET search_path = nowhere""")
        kind = "TIMESTAMPTZ" if self.on_postgres else "TIMESTAMP NULL"
        self.schema(f"CREATE TABLE item (sku TEXT UNIQUE, name {kind})")
        self.job(f"<before>{settings}</before>", target(compare="fields"), "<journal/>")
        self.load("sku,name\né,2024-01-02 10:00:00\n", inserted=1)
        self.load(unchanged=1)
        self.assert_rows("SELECT sku FROM item WHERE name = '2024-01-02 10:00:00'", "é")
        self.rowsmith("undo", "job.xml")

    def test_a_rejects_file_is_loaded_without_them(self):
        self.job(BEFORE, target(ITEM_MAPS, mode="append"), AFTER, '<rejects path="bad.csv"/>')
        self.load("sku,name\nA,bad\n", rejected=1)
        self.load(self.read("bad.csv").replace("A,bad", "A,bolt"), "--source", "mended.csv",
                  file="mended.csv", inserted=1)
        self.assert_rows(TRACE, ("before", 0), ("after", 0))

    def test_a_statement_that_would_end_the_transaction_is_refused(self):
        self.write("feed.csv", "sku,name\nA,bolt\n")
        for sql in ("COMMIT", "select 1;end", "/* ; */ Rollback", "SELECT ';'; BEGIN",
                    "SELECT 1; -- '\nCOMMIT"):
            with self.subTest(sql):
                self.job(BEFORE, target(), f"<after>{sql}</after>")
                self.refused("job.xml:6", "not allowed in <after>")
        self.job(BEFORE, target())
        self.refused("--shard", arguments=("--shard", "1/2"))

    def test_a_body_may_hold_begin_and_end(self):
        body = self.pick(
            sqlite="""CREATE TRIGGER note AFTER INSERT ON item BEGIN
                      INSERT INTO trace VALUES ('body', CASE WHEN 1 THEN 1 END); END""",
            postgres="DO $x$ BEGIN INSERT INTO trace VALUES ('body', 1); END; $x$")
        self.job(f"<before>{body}; COMMIT</before>", target())
        self.refused("COMMIT")
        self.job(f"<before>{body}</before>", target())
        self.load("sku,name\nA,bolt\n", inserted=1)
        self.assert_rows(TRACE, ("body", 1))

    def test_a_file_is_not_recorded_as_loaded_until_after_has_run(self):
        self.job(BEFORE, target(), AFTER, '<commit size="5"/>',
                 source='<source type="csv" path="feed.csv" once="yes"/>')
        self.stopped("sku,name\n" + "".join(f"{n},x\n" for n in range(5)), "constraint")
        self.db.execute("DELETE FROM item WHERE sku = '0'")
        self.load(resumed=5)
        self.load()
        self.assert_rows(TRACE, ("before", 0), ("after", 4))

    def test_a_variable_sees_what_before_did(self):
        self.job("<variable name='N'>SELECT count(*) FROM trace</variable>", BEFORE, target(),
                 "<after>INSERT INTO trace VALUES ('after', ${N})</after>")
        self.load("sku,name\nA,bolt\n", inserted=1)
        self.assert_rows(TRACE, ("before", 0), ("after", 1))
