"""A job is interrupted when run alone, and a sequence or a reviewed run finishes it."""

import shutil

from harness import ITEM_MAPS, ITEM_MATCH, Case, EachDatabase, feed, target
from test_crash import ENDINGS, OnTheWire
from test_resume import APPEND, IN_THREES, TABLE, numbered

ONCE = '<source type="csv" path="in/*.csv" once="yes" archive="done"/>'
NIGHT = '<sequence><job path="job.xml"/></sequence>'
SKUS = "SELECT sku FROM item ORDER BY 1"


class Unfinished(Case):
    def interrupt(self, *elements, file="feed.csv", keep=10, **source):
        """Commit the first six rows of the file's nine, and correct the row that stopped the run."""
        self.schema(TABLE + "INSERT INTO item (sku) VALUES ('old');")
        self.job(*elements, IN_THREES, f'<journal keep="{keep}"/>', **source)
        self.write("night.xml", NIGHT)
        self.stopped(feed(numbered(9, stop=8)), file=file)
        self.write(file, feed(numbered(9)))

    def assert_loaded(self, count, *others):
        self.assert_rows(SKUS, *sorted([*others, *(sku for sku, _ in numbered(count))]))


class Undoing(Unfinished, EachDatabase):
    def test_undo_leaves_the_run_interrupted_again(self):
        for finish, undo in [(["night.xml"], "night.xml"), (["night.xml"], "job.xml"),
                             (["job.xml", "--reviewed", "changes.jsonl"], "job.xml")]:
            with self.subTest(finish=finish, undo=undo):
                self.interrupt(APPEND)
                self.rowsmith("preview", "job.xml", "--changes", "changes.jsonl")
                self.assert_counts(self.json("run", *finish), resumed=6, inserted=3)
                self.assertEqual(self.json("undo", undo)["removed"], 3)
                self.assert_loaded(6, "old")
                self.load(resumed=6, inserted=3)
                self.assert_loaded(9, "old")
                self.assertEqual(self.json("undo", "job.xml")["removed"], 9)

    def test_a_sequence_that_stops_too_leaves_the_run_as_it_was(self):
        self.interrupt(APPEND)
        self.stopped(feed(numbered(9, stop=9)), "Nothing was committed", job="night.xml")
        self.load(feed(numbered(9)), resumed=6, inserted=3)

    def test_undoing_both_parts_leaves_nothing_to_resume(self):
        self.interrupt(APPEND)
        self.rowsmith("run", "night.xml")
        self.rowsmith("undo", "night.xml")
        self.rowsmith("undo", "job.xml")
        self.load(inserted=9)

    def test_what_missing_and_the_guard_had_counted_comes_back(self):
        self.schema(TABLE + "INSERT INTO item (sku) VALUES ('old'), ('k1'), ('k2'), ('k9');")
        self.job(target(ITEM_MATCH + ITEM_MAPS + '<missing action="delete" limit="100%"/>'),
                 '<guard max-updated="3"/>', IN_THREES, "<journal/>")
        self.write("night.xml", NIGHT)
        self.stopped(feed(numbered(9, stop=8)))
        tables = [table for table in self.db.tables() if table.startswith("rowsmith_resume")]

        def records():
            return [sorted(self.db.rows(f"SELECT * FROM {table}"), key=repr) for table in tables]

        before = records()
        self.assertEqual([bool(rows) for rows in before], [True] * 3)
        counts = {"resumed": 6, "inserted": 2, "updated": 1, "vanished": 1}
        self.load(feed(numbered(9)), job="night.xml", **counts)
        self.rowsmith("undo", "night.xml")
        self.assertEqual(records(), before)
        self.load(**counts)

    def test_a_file_that_is_loaded_once_goes_on_where_it_was(self):
        self.write("in/a.csv", feed([("a1", "x"), ("a2", "x"), ("a3", "x")]))
        self.interrupt(APPEND, file="in/b.csv", source=ONCE)
        self.refused("an interrupted run", arguments=["--source", "in/b.csv"])
        self.load(job="night.xml", resumed=6, inserted=3)
        self.rowsmith("undo", "night.xml")
        self.refused("an interrupted run", "in/*.csv", arguments=["--source", "done/b.csv"])
        shutil.move(self.folder / "done/b.csv", self.folder / "in")
        self.load(resumed=6, inserted=3)
        self.assert_loaded(9, "old", "a1", "a2", "a3")

    def test_a_second_turn_of_the_job_does_not_resume(self):
        self.interrupt(APPEND)
        self.write("night.xml", '<sequence><job path="job.xml"/><job path="job.xml"/></sequence>')
        self.assert_counts(self.json("preview", "night.xml", "--read-only"), resumed=6, inserted=12)
        self.load(job="night.xml", resumed=6, inserted=12)
        self.rowsmith("undo", "night.xml")
        self.load(resumed=6, inserted=3)

    def test_the_journal_keeps_an_interrupted_run_whatever_runs_after_it(self):
        self.interrupt(APPEND, keep=1)
        self.rowsmith("run", "night.xml")
        self.rowsmith("undo", "night.xml")
        self.load(feed([("z", "other")]), "--source", "other.csv", file="other.csv", inserted=1)
        self.rowsmith("run", "job.xml")
        self.assertEqual(self.json("undo", "job.xml")["removed"], 9)

    def test_a_sequence_is_not_undone_from_beneath_an_interrupted_run(self):
        self.schema(TABLE)
        self.job(target(), IN_THREES, "<journal/>")
        self.write("night.xml", NIGHT)
        self.load(feed(numbered(2)), job="night.xml", inserted=2)
        self.stopped(feed(numbered(9, stop=8)))
        self.rowsmith("undo", "night.xml", status=1)
        self.assert_said("a later run of this job was interrupted", "undo the job by itself")
        self.rowsmith("undo", "job.xml")
        self.rowsmith("undo", "night.xml")
        self.load(feed(numbered(9)), inserted=9)


class LostAnswer(Unfinished, OnTheWire):
    def reset(self):
        self.interrupt(APPEND)
        self.write("feed.csv", feed(numbered(self.rows)))
        self.write("alone.xml", self.read("job.xml"))
        self.write("job.xml", '<sequence><job path="alone.xml"/></sequence>')

    def test_neither_part_is_loaded_again(self):
        for self.rows in (6, 9):
            with self.subTest(rows=self.rows):
                self.assertTrue(self.run_into(ENDINGS, 1, lambda deliver: deliver()))
                self.assert_said("the server may have made")
                self.wait_until_alone()
                self.assert_counts(self.json("run", "job.xml"), resumed=self.rows)
                self.assert_loaded(self.rows, "old")
                self.assert_rows("SELECT count(*) FROM rowsmith_resume", 0)
