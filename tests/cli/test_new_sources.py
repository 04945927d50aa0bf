"""`new` on files whose name misleads, with the options that replace its guesses, and on databases."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

from harness import ITEM, Case, Sqlite, needs, target

JSON = '{"data": [{"n": 1, "name": "Zoë"}, {"n": 2, "name": "Bo"}]}'
XML = "<t><r><n>1</n><name>Zoë</name></r><r><n>2</n><name>Bo</name></r></t>"
CSV = "n,name\n1,Zoë\n2,Bo\n"


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return out.getvalue()


def tarred(content):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        entry = tarfile.TarInfo("feed.csv")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return out.getvalue()


class Sources(Case):
    def new(self, name, content, *options, status=0):
        self.db.clear()
        self.write(name, content)
        self.rowsmith("new", name, self.db.url, "t", "--append", "--create", "-o", "job.xml",
                      *options, status=status)

    def assert_loads(self):
        self.rowsmith("run", "job.xml")
        self.assert_rows("SELECT n, name FROM t", (1, "Zoë"), (2, "Bo"))

    def test_utf_32_is_refused_by_name_unless_the_job_says_so(self):
        self.schema(ITEM)
        for settings, content, words in (
                ('type="csv"', CSV.encode("utf-32"), '"UTF-32"'),
                ('type="csv" encoding="UTF-16"', ("\ufeff" + CSV).encode("utf-32-be"), '"UTF-32"'),
                ('type="json"', JSON.encode("utf-32-le"), '"UTF-32LE"'),
                ('type="xml" record="/t/r"', XML.encode("utf-32"), "as UTF-8")):
            with self.subTest(settings):
                self.job(target(), source=f'<source path="feed" {settings}/>')
                self.write("feed", content)
                self.rowsmith("run", "job.xml", status=2)
                self.assert_said("is UTF-32 text", words)

    def test_a_run_warns_once_of_integers_that_a_spreadsheet_has_shortened(self):
        rows = "4E+12,1.5E+12\n4006381333931,1\n" + "4.00638E+12,1\n" * 3000
        for kind, content, warnings in (("csv", "n,x\n" + rows, ['line 4 has 4.00638E+12 in "n"']),
                                        ("json", '{"n": 4.00638E+12, "x": 1}', [])):
            self.schema("CREATE TABLE item (n INTEGER, x REAL)")
            self.job(target('<map from="n" to="n"/><map from="x" to="x"/>', mode="append"),
                     source=f'<source type="{kind}" path="feed"/>')
            self.write("feed", content)
            self.rowsmith("run", "job.xml")
            self.assertEqual(len(self.stderr.splitlines()), len(warnings))
            self.assert_said(*warnings)

    def test_the_records_are_found_in_the_type_and_encoding_that_are_given(self):
        for name, content, *options in (
                ("feed.json", JSON.encode("cp1252"), "--encoding", "cp1252"),
                ("feed.json", JSON.encode("utf-16"), "--encoding", "UTF-16"),
                ("feed.geojson", JSON),
                ("feed.csv", CSV.encode("utf-32")),
                ("feed.txt", JSON, "--type", "json"),
                ("feed", XML, "--type", "xml"),
                ("feed.xml", JSON, "--type", "json"),
                ("feed.json", CSV, "--type", "csv"),
                ("feed.xls", CSV, "--type", "csv"),
                ("feed.csv", "n name\n1 Zoë\n2 Bo\n", "--type", "fixed"),
                ("feed.csv", CSV.replace(",", ":"), "--separator", ":"),
                ("feed.json", JSON.replace("data", "few")[:-1] + ', "data": [{"x": 1}]}',
                 "--record", "/few")):
            with self.subTest(name=name, options=options):
                self.new(name, content, *options)
                self.assert_loads()

    def test_an_option_that_cannot_help_hides_no_fault(self):
        for name, content, option, value, status, words in (
                ("feed.csv", CSV, "--record", "/a", 2, "applies only to json and xml"),
                ("feed.csv", CSV, "--type", "yaml", 2, "such as json"),
                ("feed.csv", CSV, "--type", "sql", 2, "such as json"),
                ("feed.csv", CSV, "--type", "xml", 1, "XML"),
                ("feed.json", JSON[:-9], "--encoding", "cp1252", 1, "JSON")):
            with self.subTest(option=option, value=value):
                self.new(name, content, option, value, status=status)
                self.assert_said(words)

    def test_json_under_another_name_is_pointed_out(self):
        for content in (JSON, '{"n": 1}\n{"n": 2}\n', '[\n  {\n    "n": 1\n  }\n]\n'):
            with self.subTest(content):
                self.new("feed.txt", content)
                self.assert_said("--type json")

    def test_an_array_of_arrays_is_refused_for_that(self):
        self.new("feed.json", '[["n"], [1]]', status=2)
        self.assert_said("well-formed JSON object")

    def test_a_rare_separator_is_found(self):
        for separator in "~^¦":
            with self.subTest(separator):
                self.new("feed.txt", CSV.replace(",", separator))
                self.assert_loads()
        self.new("feed.txt", "range\n1~2\n3~4\n")
        self.assertNotIn("separator", self.read("job.xml"))

    def test_of_two_long_lists_one_is_taken_and_the_other_named(self):
        self.new("feed.xml", "<t>" + '<now n="1"/>' * 5 + '<old n="2"/>' * 4 + "</t>")
        self.assert_said("taken from /t/now", "/t/old are not loaded")

    @needs("XLSX")
    def test_the_members_that_are_left_out_are_named_and_can_be_chosen(self):
        self.new("feed.zip", zipped(a_csv=CSV, b_csv="x\n1\n"))
        self.assert_said('"b.csv" is not')
        self.assert_loads()
        self.new("feed.zip", zipped(a_json='{"rows": [{"x": 1}]}', b_json=JSON), "--member", "b*")
        self.assert_loads()

    def test_a_file_of_another_kind_is_named_and_never_read_as_rows(self):
        rows = b"A1,bolt\n" * 3
        self.schema(ITEM)
        self.job(target(), source='<source type="fixed" path="feed.csv">'
                 '<field name="sku" start="1" width="2"/><field name="name" start="3" width="90"/>'
                 '</source>')
        for name, content, words in (("a", bz2.compress(rows), "bzip2"),
                                     ("b", lzma.compress(rows), "xz"),
                                     ("c", tarred(rows), "tar archive"),
                                     ("d.gz", gzip.compress(tarred(rows)), "tar archive"),
                                     ("e", "<!DOCTYPE html>\n<p>Sign in</p>\n", "web page"),
                                     ("f", "<html>\n<p>Not found</p>\n", "web page")):
            with self.subTest(words):
                self.write(name, content)
                self.rowsmith("run", "job.xml", "--source", name, status=2)
                self.assert_said(words)


class Databases(Case):
    def setUp(self):
        super().setUp()
        far = Sqlite(self.folder / "far.db")
        self.addCleanup(far.close)
        far.execute("CREATE TABLE part (n INTEGER, name TEXT);"
                    "INSERT INTO part VALUES (1, 'Zoë'), (2, 'Bo')")

    def new(self, source, *options, **expected):
        self.rowsmith("new", source, self.db.url, "t", "--key", "n", "--create", "-o", "job.xml",
                      *options, **expected)

    def test_a_table_is_copied_by_a_job_in_any_folder(self):
        (self.folder / "jobs").mkdir()
        self.new("far.db", "--from", "part", "-o", "jobs/job.xml")
        self.rowsmith("run", "jobs/job.xml")
        self.assert_rows("SELECT n, name FROM t", (1, "Zoë"), (2, "Bo"))

    def test_the_variables_of_a_query_come_from_the_environment(self):
        self.new("sqlite:far.db", "--query", "SELECT * FROM part WHERE name IN (${WHO}, ${WHO})",
                 env={"WHO": "Zoë"})
        self.rowsmith("run", "job.xml", env={"WHO": "Bo"})
        self.assert_rows("SELECT n, name FROM t", (2, "Bo"))

    @needs("ODBC")
    def test_a_password_is_taken_from_the_environment_and_never_saved_or_shown(self):
        url = f"odbc:Driver=SQLite3;Database={self.folder}/far.db;PWD="
        self.new(url + "hunter2", "--from", "part", status=2)
        self.assert_said("password")
        self.assertNotIn("hunter2", self.stdout + self.stderr)
        self.new(url + "${FAR}", "--from", "part", env={"FAR": "hunter2"})
        self.assertNotIn("hunter2", self.read("job.xml"))
        self.rowsmith("run", "job.xml", env={"FAR": "hunter2"})

    def test_mistakes_are_named(self):
        for *arguments, words in (("sqlite:far.db", "--from TABLE"),
                                  ("far.db", "--from", "parts", "parts"),
                                  ("none.db", "--from", "part", "none.db"),
                                  ("far.db", "--from", "part", "--query", "SELECT 1", "no --from"),
                                  ("far.db", "--from", "part", "--type", "csv", "only to files"),
                                  ("far.db", "--from", "part", "--sheet", "A", "only to xlsx"),
                                  ("sqlite:far.db", "--from", "part", "-o", "far.db", "replace")):
            with self.subTest(arguments):
                self.new(*arguments, status=2)
                self.assert_said(words)
