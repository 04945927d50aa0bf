"""What release 1.0.0 stored opens whole: job files, checksums, journals and interrupted runs."""

import json
import re
import shutil
import unittest

from harness import ROOT, EachDatabase

RELEASE = ROOT / "tests/releases/1.0.0"
PURCHASES = """SELECT number, paid, sku, quantity FROM purchase
               LEFT JOIN purchase_line ON purchase = id ORDER BY 1"""
PAYMENTS = "SELECT reference, purchase FROM payment ORDER BY 1"
MONDAY = [("A1", 1, "bolt", 2), ("A2", 0, "nut", 1), ("A3", 0, "pin", 9)]


class FirstRelease(EachDatabase):
    def setUp(self):
        super().setUp()
        shutil.copytree(RELEASE, self.folder, dirs_exist_ok=True)
        dump = self.read(self.pick(sqlite="sqlite.sql", postgres="postgres.sql"))
        self.schema(dump.replace("@FOLDER@", str(self.folder)))
        self.database = ("--database", self.db.url)

    def undo(self, job):
        self.rowsmith("undo", job, *self.database)

    def resume(self):
        mended = self.read("payments.csv").replace("-49", "49")
        self.load(mended, *self.database, job="payments.xml", file="payments.csv",
                  resumed=4, inserted=2)

    def test_its_checksums_still_match(self):
        self.load(None, *self.database, job="purchases.xml", unchanged=3)

    def test_its_interrupted_run_resumes_and_is_undone_as_one(self):
        self.resume()
        self.assert_rows(PAYMENTS, ("P1", 1), ("P2", 1), ("P3", 2), ("P4", 4), ("P5", 4), ("P6", 4))
        self.assert_rows("SELECT * FROM rowsmith_resume")
        self.undo("payments.xml")
        self.assert_rows(PAYMENTS)

    def test_its_interrupted_run_is_undone_as_far_as_it_got(self):
        self.undo("payments.xml")
        self.assert_rows(PAYMENTS)
        self.assert_rows("SELECT * FROM rowsmith_resume")

    def test_its_runs_are_undone_in_turn(self):
        self.undo("purchases.xml")
        self.assert_rows(PURCHASES, *MONDAY)
        self.assert_rows("SELECT source_key FROM rowsmith_xref ORDER BY 1", "A1", "A2", "A3")
        self.undo("purchases.xml")
        self.assert_rows(PURCHASES)
        self.assert_rows("SELECT * FROM rowsmith_xref")

    def test_it_gains_the_tables_for_files_variables_and_guards(self):
        self.resume()
        self.write("payments.xml", self.read("payments.xml").replace(
            '<source type="csv" path="payments.csv"/>',
            '<variable name="LAST">SELECT max(reference) FROM payment</variable>'
            '<source type="csv" path="in/*.csv" once="yes"/>'
            '<filter>$Reference$ > ${LAST}</filter><guard max-updated="0"/>'))
        self.load("Reference,Order,Amount\nP6,A1,1\nP7,A1,1\nP8,A2,1\n", *self.database,
                  job="payments.xml", file="in/late.csv", skipped=1, inserted=2)
        self.load(None, *self.database, job="payments.xml")
        self.assert_rows("SELECT DISTINCT version FROM rowsmith_format", 1)
        self.undo("payments.xml")
        self.assert_rows("SELECT * FROM rowsmith_file")
        self.undo("payments.xml")
        self.assert_rows(PAYMENTS)

    def test_its_journal_takes_a_new_run_and_gives_both_back(self):
        self.load(None, *self.database, "--source", "monday.jsonl", job="purchases.xml",
                  unchanged=1, updated=1, inserted=1, vanished=1)
        self.undo("purchases.xml")
        self.undo("purchases.xml")
        self.assert_rows(PURCHASES, *MONDAY)


def public_structs(headers: str) -> dict[str, list[str]]:
    """Each struct's member declarations, in order and without comments."""
    code = re.sub(r"/\*.*?\*/", "", headers, flags=re.DOTALL)
    return {name: [" ".join(member.split()) for member in body.split(";")[:-1]]
            for body, name in re.findall(r"typedef struct \w* ?\{(.*?)\} (\w+);", code, re.DOTALL)}


class Library(unittest.TestCase):
    def test_every_released_function_is_still_declared(self):
        headers = "".join(file.read_text() for file in (ROOT / "include").rglob("*.h"))
        declared = set(re.findall(r"^RS_API [^(]*?(\w+)\(", headers, re.MULTILINE))
        self.assertEqual(set((RELEASE / "functions.txt").read_text().split()) - declared, set())

    def test_released_structs_keep_their_members(self):
        """A program that allocates a struct, or indexes an array of it, has its size built in and
        may leave its padding unset. So only those that the library hands out singly may grow."""
        may_grow = {"rs_summary", "rs_trial", "rs_explanation", "rs_past_run"}
        today = public_structs("".join(f.read_text() for f in (ROOT / "include").rglob("*.h")))
        for name, members in json.loads((RELEASE / "structs.json").read_text()).items():
            kept = today[name][:len(members)] if name in may_grow else today[name]
            self.assertEqual(kept, members, name)
