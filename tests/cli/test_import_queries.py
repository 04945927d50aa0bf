"""`rowsmith import`: queries with parameters, emptied tables, dimensions and connections."""

from harness import EachDatabase
from harness.importing import TABLE, Importing
from harness.pipelines import csv_input, field, output, pipeline, step, upsert

VISITS = TABLE + """
    CREATE TABLE visit (id TEXT, a TEXT, b TEXT, changed TIMESTAMP);
    INSERT INTO visit VALUES ('1', 'p', 'x', '2025-01-05 10:00:00'),
        ('2', 'q', 'y', '2025-02-05 10:00:00'), ('3', 'r', 'z', '2025-03-05 10:00:00');
    CREATE TABLE period (feed TEXT, since TIMESTAMP, until TIMESTAMP);
    INSERT INTO period VALUES ('visit', '2025-02-01 00:00:00', '2025-03-01 00:00:00');"""
WINDOW = "? <= changed AND changed < ?"


def query(sql, name="TableInput", **settings):
    return step("TableInput", name=name, connection="shop", sql=sql, **settings)


def visits(where=WINDOW, **settings):
    return query(f"SELECT id, a, b -- which?\nFROM visit WHERE {where} ORDER BY id;",
                 lookup="Feed", **settings)


def bulk_loader(*mappings, **settings):
    return step("PGBulkLoader", connection="shop", table="item", **settings,
                mapping=[{"stream_name": column, "field_name": name, "date_mask": mask}
                         for column, name, mask in mappings])


class OnEachDatabase(EachDatabase):
    def convert(self, *chain, **sections):
        self.write("old.ktr", pipeline(*chain, **sections))
        self.rowsmith("import", "old.ktr", "-o", "job.xml", "--database", self.db.url)

    def test_a_query_fills_the_marks_of_another(self):
        for columns, where in [("since, until", WINDOW),
                               ("since, until, since, until", f"({WINDOW}) OR ({WINDOW})"),
                               ("coalesce(since, until), p.until", WINDOW),
                               ("*", f"? = 'visit' AND {WINDOW}")]:
            with self.subTest(columns):
                self.schema(VISITS)
                self.convert(query(f"-- The window\nSELECT {columns} FROM period p "
                                   "WHERE feed = '${feed}'; -- one row\n", "Feed",
                                   variables_active=True), visits(where), upsert())
                self.load(None, "-D", "feed=visit", inserted=1)
                self.assert_rows("SELECT * FROM item", ("2", "q", "y"))

    def test_several_windows_or_none_stop_the_run(self):
        for change, said in [("INSERT INTO period SELECT * FROM period", "several rows"),
                             ("DELETE FROM period", "no value")]:
            self.schema(VISITS + change)
            self.convert(query("SELECT since, until FROM period", "Feed", limit="${N}"),
                         visits(execute_each_row=True), upsert())
            self.assert_said("several rows")
            self.assertNotEqual(self.rowsmith("run", "job.xml", status=None).returncode, 0)
            self.assert_said(said)
            self.assert_rows("SELECT * FROM item")

    def test_variables_fill_the_marks(self):
        for mask, start, end in [("yyyy-MM-dd", "2025-02-01", "2025-03-01"),
                                 ("dd.MM.yyyy", "01.02.2025", "01.03.2025"),
                                 ("yyyyMMddHHmm", "202502050959", "202502051001"),
                                 ("", "2025/02/01 00:00:00.000", "2025/03/01 00:00:00.000")]:
            with self.subTest(mask):
                self.schema(VISITS)
                dates = [field(name, "Date", variable=f"${{{name}}}", format=mask) for name in "SE"]
                self.convert(step("GetVariable", *dates, name="Feed"), visits(), upsert())
                self.load(None, "-D", f"S={start}", "-D", f"E={end}", inserted=1)
                self.assert_rows("SELECT id FROM item", "2")

    def test_a_window_may_replace_the_table(self):
        self.schema(VISITS + "INSERT INTO item VALUES ('old', NULL, NULL)")
        self.convert(query("SELECT until, since FROM period", "Window"),
                     step("SelectValues", {"name": "since"}, {"name": "until"}, name="Feed"),
                     visits(), output(truncate=True, commit=1))
        self.load(inserted=1)
        self.assert_rows("SELECT id FROM item", "2")

    def test_a_repeated_column_gets_a_number(self):
        self.schema(VISITS)
        self.convert(query("SELECT v.id, v.a, w.a FROM visit v, visit w "
                           "WHERE v.id = '1' AND w.id = '2'"),
                     upsert(values=[{"name": "a", "rename": "a"}, {"name": "b", "rename": "a_1"}]))
        self.load(inserted=1)
        self.assert_rows("SELECT a, b FROM item", ("p", "q"))

    def test_a_dimension_keeps_numbered_versions(self):
        self.schema(f"CREATE TABLE item (tk {self.db.serial_key}, id TEXT, a TEXT, "
                    "version INTEGER, since TIMESTAMP, until TIMESTAMP)")
        self.convert(csv_input(field("id"), field("a"), field("b", "Date", format="dd.MM.yyyy")),
                     dimension())
        self.load("id,a,b\n1,p,01.02.2025\n2,q,01.02.2025\n", inserted=2)
        self.load("id,a,b\n1,r,01.03.2025\n2,q,01.03.2025\n", updated=1, unchanged=1)
        self.assert_rows("SELECT id, a, version, substr(CAST(since AS TEXT), 1, 10), "
                         "substr(CAST(until AS TEXT), 1, 10) FROM item ORDER BY id, version",
                         ("1", "p", 1, "1900-01-01", "2025-03-01"),
                         ("1", "r", 2, "2025-03-01", "2199-12-31"),
                         ("2", "q", 1, "1900-01-01", "2199-12-31"))


def dimension(update="Insert", key="autoinc"):
    return step("DimensionLookup", connection="shop", table="item", update=True, fields={
        "key": {"name": "id", "lookup": "id"}, "date": {"name": "b", "from": "since", "to": "until"},
        "field": {"name": "a", "lookup": "a", "update": update},
        "return": {"name": "tk", "creation_method": key, "version": "version"}})


class Queries(Importing):
    def test_marks_that_one_row_cannot_fill_are_refused(self):
        self.cannot(query("SELECT since FROM period", "Feed"), visits(), upsert(),
                    says=["2 ? marks"])
        self.cannot(csv_input(field("id"), field("a"), name="Feed"), visits(), upsert(),
                    says=["(TableInput)", "neither"])
        self.cannot(query("SELECT 1", "Feed"), visits("1 = 1"), upsert(), says=["no ? marks"])

    def test_a_generated_row_fills_marks_or_a_table(self):
        self.schema(VISITS)
        row = step("RowGenerator", field("id", nullif="it's"), limit=1, name="Feed")
        self.convert(row, visits("a <> ?"), output())
        self.load(inserted=3)
        self.convert(row, output())
        self.load(inserted=1)
        self.assert_rows("SELECT id FROM item ORDER BY id", *"123", "it's")

    def test_a_variable_limit_may_mean_all_rows(self):
        self.convert(query("SELECT id, a, b FROM visit ORDER BY id", limit="${N}"), output())
        for options, ids in [((), "123"), (("-D", "N=2"), "12"), (("-D", "N=all"), "123")]:
            self.schema(VISITS)
            self.load(None, *options, inserted=len(ids), skipped=3 - len(ids))
            self.assert_rows("SELECT id FROM item", *ids)

    def test_a_dimension_that_is_not_plain_is_refused(self):
        self.cannot(csv_input(), dimension(update="Punch through"), says=["Punch through"])
        self.cannot(csv_input(), dimension(key="tablemax"), says=["technical key"])


class Emptying(Importing):
    def setUp(self):
        super().setUp()
        self.db.execute("INSERT INTO item VALUES ('old', NULL, NULL)")

    def test_truncate_replaces_the_rows(self):
        self.convert(csv_input(), output(truncate=True, commit=1))
        self.assert_said("reads no rows")
        self.load("id,a,b\n1,p,\n2,q,\n", inserted=2, vanished=1)
        self.assert_rows("SELECT id FROM item", *"12")

    def test_an_error_hop_with_no_limit_takes_every_bad_row(self):
        self.convert(csv_input(field("id", "Integer")), output(truncate=True),
                     aside=[step("Dummy")], errors=[("TableOutput", "Dummy", {"max_errors": -1})])
        self.load("id\n1\nx\ny\n", inserted=1, rejected=2, vanished=1)

    def test_the_bulk_loader_maps_fields_and_drops_times(self):
        times = csv_input(field("n"), field("at", "Date", format="dd.MM.yyyy HH:mm"))
        mappings = ("id", "n", ""), ("a", "at", "DATE"), ("b", "at", "DATETIME")
        self.convert(times, bulk_loader(*mappings, load_action="TRUNCATE"))
        self.load("n,at\n1,03.04.2025 18:05\n", inserted=1, vanished=1)
        self.convert(times, bulk_loader(*mappings, load_action="INSERT"))
        self.load(inserted=1)
        self.assert_rows("SELECT * FROM item", *[("1", "2025-04-03", "2025-04-03 18:05:00")] * 2)

    def test_the_bulk_loaders_action_may_be_a_variable(self):
        self.convert(csv_input(), bulk_loader(("id", "id", ""), load_action="${HOW}"))
        self.load("id,a,b\n1,,\n", "-D", "HOW=INSERT", inserted=1)
        self.assert_rows("SELECT id FROM item", "old", "1")
        self.load("id,a,b\n2,,\n", "-D", "HOW=TRUNCATE", inserted=1)
        self.assert_rows("SELECT id FROM item", "2")


class Connections(Importing):
    def test_other_servers_keep_their_address_and_lose_their_password(self):
        for kind, url in [
            ("MYSQL", "mysql://me@db.invalid:99/sales"),
            ("MSSQL", "odbc:Driver=${OLD_DRIVER};Server=db.invalid,99;Database=sales;UID=me;"
                      "PWD=${OLD_PASSWORD}"),
            ("ORACLE", "odbc:Driver=${OLD_DRIVER};DBQ=db.invalid:99/sales;UID=me;"
                       "PWD=${OLD_PASSWORD}"),
        ]:
            self.convert(step("TableInput", connection="old", sql="SELECT id FROM t"), output(),
                         connection={"name": "old", "type": kind, "server": "db.invalid",
                                     "port": 99, "database": "sales", "username": "me",
                                     "password": "hunter2"})
            self.assertIn(f'url="{url}"', self.read("job.xml"))
            self.assertNotIn("hunter2", self.read("job.xml") + self.stderr)
