"""The Rejects screen: fix, drop and load rejected rows, in every format."""

import os
import re
import shutil
import signal

from harness import ITEM_MATCH, ROOT, PostgresCase, feed, maps, needs, target
from harness.workbooks import workbook
from terminal import Screen

NUMBERS = "CREATE TABLE item (sku TEXT UNIQUE, name INTEGER, row_checksum);"
TARGET = target(ITEM_MATCH + maps("sku") + '<map from="name" to="name" type="integer"/>')


class Rejects(Screen):
    def night(self, *rows, status=3):
        self.write("feed.csv", feed(rows))
        self.rowsmith("run", "job.xml", status=status)

    def prepare(self, *elements, **options):
        self.schema(NUMBERS)
        self.job(TARGET, *elements, **options)

    def show(self, *wanted):
        self.open("job.xml", see=["[2 Fields]"])
        self.press("r", *wanted)

    def fix(self, text, *wanted):
        self.press("Enter C-u", "Not saved until Enter")
        self.type(text + "\n", "? Help", *wanted)

    def load(self, *confirmed):
        self.press("R", "Load these rows into", *confirmed)
        self.press("y", "Loaded: ")


class Fixing(Rejects):
    def test_six_rejects_are_fixed_and_loaded_without_leaving(self):
        shutil.copytree(ROOT / "samples/people", self.folder, dirs_exist_ok=True)
        self.schema((self.folder / "schema.sql").read_text())
        self.rowsmith("run", "job.xml", "--database", "shop.db", status=3)
        job, rejects = self.read("job.xml"), self.read("rejects.csv")
        self.open("job.xml", "--database", "shop.db", see=["[2 Fields]"])
        self.press("r", "6 rejected rows: 6 to fix", "31/02/2021 no such date")
        self.press("Enter C-u", "Hire Date, line")
        self.type("28/02/2021", "Stored as 2021-02-28")
        self.press("Enter", re.compile("^>.*Retired", re.M))
        self.fix("Terminated", re.compile("^>.*not a number", re.M))
        self.fix("52000", re.compile("^>.*no key", re.M))
        self.fix("09999", re.compile("^>.*must be unique", re.M))
        self.fix("new@example.org", re.compile("^>.*too many cells", re.M))
        self.press("Left x", "0 to fix, 6 ready")
        self.load("6 inserted")
        self.see("No rejected rows are waiting")
        self.assertLessEqual(self.keys_pressed, 16)
        self.assert_rows("SELECT count(*) FROM person", 200)
        self.assert_rows("SELECT count(*) FROM person WHERE hired_on = '2021-02-28'"
                         " OR emp_no = '09999' OR email = 'new@example.org'", 3)
        self.assertEqual((self.read("job.xml"), self.read("rejects.csv")), (job, rejects))
        self.press("Escape", "[2 Fields]")
        self.press("r", "No rejected rows are waiting")

    def test_a_finished_run_offers_its_rejects_for_fixing(self):
        self.prepare()
        self.write("feed.csv", feed([("A1", "x")]))
        self.open("job.xml", see=["[2 Fields]"])
        self.run_job()
        self.see("r Fix them")
        self.press("r", "1 rejected row: 1 to fix")

    def test_all_runs_are_listed_from_jobs_and_a_repeated_row_once(self):
        self.prepare("<log/>", '<rejects path="bad.csv" limit="60%"/>')
        self.night(("A", "x"), ("B", "y"), ("Y", "1"), ("Z", "1"))
        self.night(("B", "y"), ("C", "y"), ("Y", "1"), ("Z", "1"))
        self.open(see=["r Rejects"])
        self.press("r", "3 rejected rows")
        self.press("Down")
        self.fix("7", "same change in 1 more row")
        self.press("A", "1 to fix, 2 ready")
        self.load("2 inserted", "1 still rejected")
        self.assert_rows("SELECT sku FROM item WHERE name = 7 ORDER BY 1", "B", "C")
        self.press("d", "1 dropped", "d Keep")
        self.press("Escape", "+ New job")
        self.press("r", "No rejected rows are waiting")

    def test_an_edit_survives_a_kill_and_a_record_cut_short(self):
        self.prepare()
        self.night(("A", "x"), ("B", "y"))
        self.show("2 to fix")
        self.fix("5", "1 to fix")
        os.kill(self.pid(), signal.SIGKILL)
        self.see("ended 137")
        with open(self.folder / "job.rejects-edits", "a") as edits:
            edits.write("e 0123456789abcdef 40\n3,cut")
        self.shell("stty sane")
        self.show("name 5 corrected")
        self.press("n")
        self.fix("6", "0 to fix")
        self.press("r", "name 5 corrected", "name 6 corrected")

    def test_a_key_that_a_later_run_wrote_is_warned_of(self):
        self.prepare("<journal/>")
        self.night(("A", "x"), ("B", "y"))
        self.night(("A", "2"), status=0)
        self.show("2 to fix")
        self.fix("1", "1 to fix")
        self.fix("1", "0 to fix")
        self.press("R", "A later run has written the key of 1 row (line 2)")
        self.press("Escape", "a later run wrote its key")
        self.press("g d", "1 dropped")
        self.load("1 inserted")
        self.assert_rows("SELECT name FROM item ORDER BY sku", 2, 1)

    def test_fixing_the_job_lets_rows_in_and_another_file_is_never_saved(self):
        self.prepare()
        self.night(("A", "n/a"))
        self.write("other.csv", feed([("Z", "9"), ("Y", "8")]))
        self.show("1 to fix")
        self.press("f", ">Means NULL")
        self.type("\nn/a\n", "Means NULL n/a")
        self.press("Escape", "ready to try again")
        self.load("saved first")
        self.assert_rows("SELECT sku FROM item WHERE name IS NULL", "A")
        self.press("o", "another file")
        self.type("other.csv\n", "other.csv ->", "2 insert")
        self.assertEqual(self.saved().find("source").get("path"), "feed.csv")


class Formats(Rejects):
    def fix_both(self, source, name=None, text=None):
        """The first row has a bad number, and the second has no key."""
        self.prepare(source=source)
        if name:
            self.write(name, text)
        self.rowsmith("run", "job.xml", status=3)
        self.show("2 to fix")
        self.fix("4", "1 to fix")
        self.fix('=<"é,&', "0 to fix", 'sku =<"é,&')
        self.load("2 inserted")
        self.assert_rows("SELECT sku || name FROM item ORDER BY name", "A4", '=<"é,&5')

    def test_json(self):
        self.fix_both('<source type="json" path="in.json" record="/items"/>', "in.json",
                       '{"items": [{"sku": "A", "name": "x", "more": [1, {"a": {}}]}, {"name": 5}]}')

    def test_xml(self):
        self.fix_both('<source type="xml" path="in.xml" record="/all/one"/>', "in.xml",
                       '<all xmlns:n="u"><one n:a="&lt;"><sku>A</sku>\n<n:name>x</n:name><e/></one>'
                       "<one><name>5</name></one></all>")

    @needs("XLSX")
    def test_workbook(self):
        (self.folder / "in.xlsx").write_bytes(workbook(One=[["sku", "name"], ["A", "x"], [None, 5]]))
        self.fix_both('<source type="xlsx" path="in.xlsx"/>')

    def test_fixed_width(self):
        self.fix_both('<source type="fixed" path="in.fwf"><field name="sku" start="1" width="2"/>'
                       '<field name="name" start="3" width="1"/></source>', "in.fwf", "A x\n  5\n")

    def test_sql(self):
        self.fix_both("<source type=\"sql\">SELECT 'A' AS sku, 'x' AS name"
                       " UNION ALL SELECT NULL, 5</source>")

    def test_short_rows_in_another_dialect(self):
        self.fix_both('<source type="csv" path="in.csv" separator=";"/>', "in.csv",
                       "sku;name\nA\n;5\n")

    def test_a_drop_folder_whose_file_is_archived(self):
        self.fix_both('<source type="csv" path="in*.csv" once="yes" archive="done"/>', "in1.csv",
                       "sku,name\nA,x\n,5\n")
        self.assertEqual([path.name for path in (self.folder / "done").iterdir()], ["in1.csv"])


class OnPostgres(Rejects, PostgresCase):
    def test_a_row_that_only_the_database_refuses_stays_with_its_reason(self):
        self.schema("CREATE TABLE item (sku TEXT UNIQUE, name INTEGER CHECK (name > 0),"
                    " row_checksum TEXT);")
        self.job(TARGET, "<journal/>")
        self.night(("A", "x"), ("B", "0"))
        self.show("1 to fix, 1 ready")
        self.fix("4", "0 to fix")
        self.load()
        self.see("1 inserted. Still rejected: 1.", "1 rejected row: 1 to fix")
        self.assert_rows("SELECT sku FROM item", "A")
