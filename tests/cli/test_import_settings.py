"""`rowsmith import`: settings that are easy to overlook, and the servers of real pipelines."""

import os

from harness import EachDatabase, MariaDb, MariaDbCase, Sqlite, needs
from harness.importing import TABLE, Importing
from harness.pipelines import csv_input, field, key, on_text, output, pipeline, step, upsert


def query(sql, name="TableInput", connection="shop", **settings):
    return step("TableInput", name=name, connection=connection, sql=sql, **settings)


def retype(*fields):
    return step("SelectValues", fields={"meta": list(fields)})


class QueryFields(EachDatabase):
    def converts(self, *chain, to):
        self.schema(TABLE + """CREATE TABLE visit (changed TIMESTAMP, said TEXT);
            INSERT INTO visit VALUES ('2025-04-03 18:05:00', '05.06.2025 or later')""")
        self.write("old.ktr", pipeline(*chain))
        self.rowsmith("import", "old.ktr", "-o", "job.xml", "--database", self.db.url)
        self.load(inserted=1)
        self.assert_rows("SELECT a, b FROM item", to)

    def test_a_date_is_written_with_a_mask(self):
        self.converts(query("SELECT changed AS a, changed AS b FROM visit"),
                      retype(field("a", conversion_mask="dd.MM.yy"),
                             field("b", conversion_mask="yyyy/MM/dd'T'HH:mm:ss.SSS")),
                      output(), to=("03.04.25", "2025/04/03T18:05:00.000"))

    def test_a_mask_reads_text_and_leaves_a_date(self):
        self.converts(query("SELECT v.changed a, substr(said, 1, 10) b FROM visit v"),
                      retype(*(field(name, "Date", conversion_mask="dd.MM.yyyy") for name in "ab")),
                      output(), to=("2025-04-03 18:05:00", "2025-06-05"))

    def test_the_bulk_loaders_date_mask_leaves_text(self):
        mappings = [{"stream_name": name, "field_name": name, "date_mask": "DATE"} for name in "ab"]
        self.converts(query("SELECT changed a, CASE WHEN 1 = 1 THEN said END b FROM visit"),
                      step("PGBulkLoader", connection="shop", table="item", mapping=mappings),
                      to=("2025-04-03", "05.06.2025 or later"))


class Settings(Importing):
    def test_the_text_for_null_matches_in_any_case(self):
        self.gives([], ["n/a", "N/A ", "n/ab"], [None, None, "n/ab"], a=field("a", nullif="N/a"))

    def test_a_digit_is_no_grouping_mark(self):
        self.gives([], ["1213"], ["1213"], a=field("a", "Integer", group="1"))

    def test_a_backslash_in_a_replacement_protects_the_next_character(self):
        self.gives([on_text("ReplaceString", replace_string=".", replace_by_string=r"\\\$")],
                   ["1.2"], [r"1\$2"])

    def test_system_values(self):
        info = step("SystemInfo", field("n", "transformation name"), field("day", "yesterday 00:00:00"))
        self.convert(csv_input(), info, upsert(values=[{"name": "a", "rename": "n"},
                                                      {"name": "b", "rename": "day"}]))
        self.load("id,a,b\n1,,\n", inserted=1)
        self.assert_rows("SELECT a, b < date('now') FROM item", ("test", 1))

    def test_unnamed_parameters_pass_through_a_log(self):
        self.convert(query("SELECT 1 + 1"), step("WriteToLog"),
                     query("SELECT ? AS id", "Rows", lookup="WriteToLog"), output())
        self.load(inserted=1)
        self.assert_rows("SELECT id FROM item", "2")

    def test_fields_of_one_name_are_different_columns(self):
        self.convert(csv_input(field("a"), field("a")),
                     upsert(key("a"), values=[{"name": "a"}, {"name": "b", "rename": "a_1"}]))
        self.load("a,a\np,q\n", inserted=1)
        self.assert_rows("SELECT a, b FROM item", ("p", "q"))

    def test_steps_that_change_nothing_do_not_block(self):
        self.convert(csv_input(), step("BlockingStep", pass_all_rows=True), upsert(),
                     aside=[output(), step("ExecSQL", GUI={"draw": False})])
        self.load("id,a,b\n1,,\n", inserted=1)
        self.cannot(csv_input(), upsert(), aside=[output(truncate=True)], says=["(TableOutput)"])
        self.cannot(csv_input(), step("BlockingStep"), upsert(), says=["the last row"])

    def test_a_transactional_pipeline_commits_once(self):
        self.convert(csv_input(field("id", "Integer")), output(commit=1),
                     info={"unique_connections": True})
        self.stopped("id\n1\n2\nx\n")
        self.assert_rows("SELECT * FROM item")

    def test_differences_are_said(self):
        self.convert(query("SELECT now() AS id FROM ${S}.t", variables_active=True, distribute=False),
                     output(copies=4),
                     info={"log": {"trans-log-table": {"connection": "shop", "table": "runs"}}})
        for said in "in UTC", "letter case", "each of its copies", "log table runs":
            self.assert_said(said)
            self.assertIn(said, self.read("job.xml"))

    @needs("ODBC")
    def test_a_window_is_read_through_odbc(self):
        far = Sqlite(self.folder / "far.db")
        self.addCleanup(far.close)
        far.execute("CREATE TABLE visit (id, day); "
                    "INSERT INTO visit VALUES ('1', '2025-01-05'), ('2', '2025-02-05')")
        self.convert(query("SELECT '2025-02-01', '2025-03-01'", "Window"),
                     query("SELECT id FROM visit WHERE ? <= day -- isn't it?\nAND day < ?",
                           connection="old", lookup="Window"), output(),
                     connection={"name": "old", "type": "MSSQL", "server": "localhost",
                                 "database": str(self.folder / "far.db")})
        self.load(None, "-D", "OLD_DRIVER=SQLite3", inserted=1)
        self.assert_rows("SELECT id FROM item", "2")


@needs("MariaDB and MySQL")
class MySql(MariaDbCase):
    def convert(self, sql, status=0):
        server = MariaDb(os.environ["ROWSMITH_TEST_MARIADB"])
        self.write("old.ktr", pipeline(
            query("SELECT 1", "Feed"), query(sql, lookup="Feed"), output(truncate=True),
            connection={"name": "shop", "type": "MYSQL", "server": "localhost", "port": -1,
                        "username": "root", "database": server.name}))
        self.rowsmith("import", "old.ktr", "-o", "job.xml", status=status)
        return server

    def test_strings_and_comments_keep_their_meaning(self):
        self.schema(TABLE)
        server = self.convert(r"""SELECT ? AS `id`, # isn't it?
            'it\'s?\t\\' AS a, "a ""b"" 'c'\r\n" AS "b" """)
        self.write("job.xml", self.read("job.xml").replace(
            f'/{server.name}"', f'/{server.name}?socket={server.socket}"'))
        self.load(inserted=1)
        self.assert_rows("SELECT * FROM item", ("1", "it's?\t\\", "a \"b\" 'c'\r\n"))

    def test_an_escape_in_a_pattern_is_refused(self):
        self.convert(r"SELECT ? AS id FROM t WHERE a LIKE 'x\_%'", status=2)
        self.assert_said("the escape \\_")
