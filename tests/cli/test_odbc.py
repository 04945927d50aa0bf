"""ODBC as a source, for lookups and for variables, through each of Debian's drivers."""

import os
from urllib.parse import parse_qs, urlsplit

from harness import (ITEM, ITEM_MATCH, Case, MariaDb, MariaDbCase, Postgres, PostgresCase, Sqlite,
                     maps, needs, target)

SECRET = "s3;c}r{et"
LONG = "é😀x" * 9000


@needs("ODBC")
class Odbc(Case):
    """The target is SQLite, and `far` is the database that is reached through ODBC."""

    def open_database(self):
        return Sqlite(self.folder / "shop.db")

    def open_far(self):
        return Sqlite(self.folder / "far.db"), f"odbc:Driver=SQLite3;Database={self.folder}/far.db"

    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.far, self.url = self.open_far()
        self.addCleanup(self.far.close)
        self.far.clear()
        self.far.execute("""CREATE TABLE part (sku INTEGER PRIMARY KEY, name VARCHAR(40));
            INSERT INTO part VALUES (3, 'it''s \\ Ł😀'), (1, 'bolt'), (2, NULL)""")

    def far_job(self, *elements, query=None, **options):
        if query:
            options["source"] = f'<source type="sql" connection="far">{query}</source>'
        self.job(f'<connection name="far" url="{self.url}"/>', *elements, **options)

    def test_a_table_is_read_in_the_order_of_its_key(self):
        self.far_job(target(), source='<source type="sql" connection="far" table="PART"/>')
        self.load(inserted=3)
        self.assert_rows("SELECT name FROM item ORDER BY rowid", "bolt", None, "it's \\ Ł😀")
        self.load(unchanged=3)

    def test_new_drafts_from_a_table(self):
        self.rowsmith("new", self.url, self.db.url, "copy", "--from", "part", "--key", "sku",
                      "--create", "-o", "job.xml")
        self.load(inserted=3)
        self.assert_rows("SELECT sku, name FROM copy WHERE sku < 3", (1, "bolt"), (2, None))

    def test_values_arrive_whole(self):
        long_text = "MEDIUMTEXT" if isinstance(self.far, MariaDb) else "TEXT"
        data = bytes(range(256)) * 100
        blob = f"'\\x{data.hex()}'" if isinstance(self.far, Postgres) else f"x'{data.hex()}'"
        amount = "TEXT" if isinstance(self.far, Sqlite) else "DECIMAL(30, 2)"
        self.far.execute(f"""CREATE TABLE wide (sku BIGINT, "größe" {long_text}, amount {amount},
                ratio DOUBLE PRECISION, day DATE, data {self.far.blob});
            INSERT INTO wide VALUES
                (9007199254740993, '{LONG}', '1234567890123456.78', 0.1, '2024-02-29', {blob})""")
        self.schema("""CREATE TABLE item (sku INTEGER, "größe" TEXT, amount TEXT, ratio REAL,
                                          day DATE, data BLOB)""")
        self.far_job(target(maps("sku", "größe", "amount", "ratio", "day", "data"), mode="append"),
                     query="SELECT * FROM wide")
        self.load(inserted=1)
        self.assertTrue(self.db.rows("SELECT * FROM item") ==
                        [(9007199254740993, LONG, "1234567890123456.78", 0.1, "2024-02-29", data)])

    def test_text_of_any_length_near_a_piece_arrives_whole(self):
        texts = [("x" * length + "😀" * 2) for length in (0, *range(4090, 4099), *range(8187, 8194))]
        self.far.execute("CREATE TABLE note (sku INTEGER, name TEXT); INSERT INTO note VALUES " +
                         ", ".join(f"({len(text)}, '{text}')" for text in texts))
        self.far_job(target(), query="SELECT * FROM note ORDER BY sku")
        self.load(inserted=len(texts))
        self.assertTrue(self.db.rows("SELECT name FROM item ORDER BY rowid") ==
                        [(text,) for text in texts])

    def test_floats_and_bits_keep_their_values(self):
        real, bit = self.pick(sqlite=("REAL", "BOOLEAN"), postgres=("real", "boolean"),
                              mariadb=("FLOAT", "BIT(1)"))
        self.far.execute(f"""CREATE TABLE odd (sku {real}, name {bit});
            INSERT INTO odd VALUES (-0.1, FALSE), (1.2345678, TRUE), (16777216, NULL)""")
        self.far_job(target(), query="SELECT * FROM odd ORDER BY sku")
        self.load(inserted=3)
        self.assert_rows("SELECT sku, name FROM item", ("-0.1", "0"), ("1.2345678", "1"),
                         ("16777216", None))

    def test_variables_are_values(self):
        self.far_job(target(), query="""SELECT * FROM part -- ${N} isn't here
            WHERE name = ${NAME} OR name LIKE '${START}%' OR sku = ${N}""")
        for name, start, number, skus in [("it's \\ Ł😀", "z", "0", ["3"]), ("z", "bo", "2", ["1", "2"]),
                                          ("z' OR 'a' = 'a", "z\\' OR 1 = 1 -- ?", "-1", [])]:
            with self.subTest(name):
                self.schema(ITEM)
                self.load(None, f"-DNAME={name}", f"-DSTART={start}", f"-DN={number}",
                          inserted=len(skus))
                self.assert_rows("SELECT sku FROM item ORDER BY 1", *skus)

    def test_a_variable_comes_from_a_query(self):
        self.far_job('<variable name="LOW" connection="far">SELECT min(sku) FROM part</variable>',
                     target(), query="SELECT * FROM part WHERE sku > ${LOW}")
        self.load(inserted=2)

    def test_a_lookup_shares_the_connection_with_the_source(self):
        lookup = """<map to="name" not-found="null" formula='DBLOOKUP($other$, "far", "part", "sku", "name")'/>"""
        self.far_job(target(ITEM_MATCH + maps("sku") + lookup),
                     query="SELECT sku, sku + 2 AS other FROM part")
        self.load(inserted=3)
        self.assertNotIn("no index", self.stdout + self.stderr)
        self.assert_rows("SELECT name FROM item ORDER BY sku", "it's \\ Ł😀", None, None)

    def test_a_lookup_searches_several_columns(self):
        formula = 'DBLOOKUP($name$, "far", "part", "name", "name", $sku$, "sku")'
        self.far_job(target(ITEM_MATCH + maps("sku")
                            + f"<map to='name' not-found='null' formula='{formula}'/>"))
        self.load("sku,name\n1,bolt\n2,\n3,bolt\n", inserted=3)
        self.assert_rows("SELECT name FROM item ORDER BY sku", "bolt", None, None)

    def test_a_query_only_reads(self):
        for query in ("DELETE FROM part", "SELECT 1; DELETE FROM part", "/* SELECT */ DROP TABLE part",
                      "WITH t AS (SELECT 1) DELETE FROM part"):
            with self.subTest(query):
                self.far_job(target(), query=query)
                self.refused()
                self.assertEqual(self.far.rows("SELECT count(*) FROM part"), [(3,)])

    def test_mistakes_are_named(self):
        self.far_job(target(), query="SELECT * FROM absent")
        self.refused("job.xml:3", "absent")
        self.far_job(target(), source='<source type="sql" connection="far" table="prt"/>')
        self.refused('did you mean "part"')


@needs("PostgreSQL")
class OdbcToPostgres(Odbc, PostgresCase):
    def open_far(self):
        url = urlsplit(os.environ["ROWSMITH_TEST_POSTGRES"])
        return Postgres(os.environ["ROWSMITH_TEST_POSTGRES"]), (
            f"odbc:Driver={{PostgreSQL Unicode}};Server={parse_qs(url.query)['host'][0]};"
            f"Database={url.path[1:]};UID={url.username}")


@needs("MariaDB and MySQL")
class OdbcToMariaDb(Odbc, MariaDbCase):
    def open_far(self):
        far = MariaDb(os.environ["ROWSMITH_TEST_MARIADB"])
        return far, (f"odbc:Driver={{MariaDB Unicode}};Server=localhost;Socket={far.socket};"
                     f"Database={far.name};UID=root")


@needs("ODBC")
class ConnectionStrings(Case):
    def far_job(self, string, query="SELECT 1 AS sku, 2 AS name"):
        self.schema(ITEM)
        self.job(f'<connection name="far" url="odbc:{string}"/>', target(),
                 source=f'<source type="sql" connection="far">{query}</source>')

    def test_it_is_no_target(self):
        self.far_job("Driver=SQLite3;Database=shop.db")
        self.write("feed.csv", "sku,name\n1,bolt\n")
        url = "odbc:Driver=SQLite3;Database=shop.db"
        for command in (["check", "job.xml", "--database", url], ["run", "job.xml", "--database", url],
                        ["preview", "job.xml", "--read-only", "--database", url],
                        ["prepare", "job.xml", "--database", url],
                        ["new", "feed.csv", url, "item", "--output", "new.xml"]):
            with self.subTest(command[0]):
                self.rowsmith(*command, status=2)
                self.assert_said("an ODBC connection cannot be a target")

    def test_no_password_is_shown(self):
        for written in ("PWD=${P}", "password={${P}}", "Pwd = {s3;c}}r{et}", "AccessToken=${P}"):
            for string, status in ((f"Driver=SQLite3;{written};Database=absent.db", 1),
                                   (f"Driver=Absent;{written}", 2)):
                with self.subTest(string):
                    self.far_job(string)
                    # When the SQLite driver fails to connect, it leaks libodbcinst's cache.
                    self.rowsmith("run", "job.xml", "--json", f"-DP={SECRET}", status=status,
                                  env={"LSAN_OPTIONS": "detect_leaks=0"})
                    self.assertNotRegex(self.stdout + self.stderr, r"s3|r\{et")
        self.assertFalse((self.folder / "absent.db").exists())

    def test_a_string_without_its_prefix_shows_no_password(self):
        self.write("feed.csv", "sku,name\n1,bolt\n")
        for string in ("DSN=erp;PWD=hunter2", "ODBC:DSN=erp;Password=hunter2;UID=ada"):
            self.job(target())
            self.job(f'<connection name="far" url="{string}"/>', target(), name="far")
            for command in (["check", "job.xml", "--database", string], ["check", "far.xml"],
                            ["prepare", "job.xml", "--database", string],
                            ["new", "feed.csv", string, "item", "--output", "new.xml"]):
                with self.subTest(command):
                    self.rowsmith(*command, status=2)
                    self.assertNotIn("hunter2", self.stdout + self.stderr)

    def test_a_variable_is_no_name(self):
        self.far_job("Driver=SQLite3;Database=shop.db", 'SELECT * FROM "${T}"')
        self.refused("cannot be part of a name", arguments=["-DT=item"])

    def test_a_query_that_fails_after_some_rows_stops_the_run(self):
        Sqlite(self.folder / "far.db").execute("""CREATE TABLE t (n INTEGER);
            INSERT INTO t VALUES (1), (2), (-9223372036854775808), (4)""")
        self.far_job("Driver=SQLite3;Database=far.db", "SELECT abs(n) AS sku, n AS name FROM t")
        self.stopped(None, "overflow")
        self.assert_rows("SELECT count(*) FROM item", 0)

    def test_declared_sizes_and_types_cut_nothing(self):
        Sqlite(self.folder / "far.db").execute("""CREATE TABLE t (sku INTEGER, name VARCHAR(2));
            INSERT INTO t VALUES (9007199254740993, 'longer than two'), ('none', 'text')""")
        self.far_job("Driver=SQLite3;Database=far.db", "SELECT * FROM t")
        self.load(inserted=2)
        self.assert_rows("SELECT sku, name FROM item", ("9007199254740993", "longer than two"),
                         ("none", "text"))
