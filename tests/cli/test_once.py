"""once="yes" and archive: each file is loaded exactly once."""

import os
import tempfile
import zipfile
from pathlib import Path

from harness import ITEM, ITEM_MAPS, Case, EachDatabase, needs, target

LOG = "CREATE TABLE item (sku TEXT, name TEXT CHECK (name <> 'bad'), row_checksum TEXT)"
APPEND = target(ITEM_MAPS, mode="append")
STRICT = '<commit size="2" fallback="no"/>'
SKUS = "SELECT sku FROM item ORDER BY sku"


def drop(extra="", path="in/*.csv"):
    return f'<source type="csv" path="{path}" once="yes" {extra}/>'


def rows(*skus):
    """A sku that ends in ! gets a name that the table refuses."""
    return "sku,name\n" + "".join(f"{sku.rstrip('!')},{'bad' if '!' in sku else 'ok'}\n"
                                  for sku in skus)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


class Appending(EachDatabase):
    def setUp(self):
        super().setUp()
        self.schema(LOG)

    def test_content_is_loaded_once_under_any_name(self):
        self.job(APPEND, source=drop())
        self.load()
        self.write("in/b.csv", rows("1", "2"))
        summary = self.load(rows("1", "2"), file="in/a.csv", inserted=2)
        self.assertEqual(summary["files"], [{"path": "in/a.csv", "rows": 2, "loaded": True},
                                            {"path": "in/b.csv", "rows": 0, "loaded": False}])
        self.load(rows("3"), file="in/a.csv", inserted=1)
        self.load(rows("1", "2"), file="in/a.csv")
        self.rowsmith("check", "job.xml")
        self.assert_said("nothing new")

    def test_a_missing_folder_warns_and_an_empty_one_does_not(self):
        self.write("in/notes.txt", "")
        for path, warns in [("in/*.csv", False), ("in/a.csv", False), ("i*/*.csv", False), ("*.csv", False),
                            ("inn/*.csv", True), ("inn/a.csv", True), ("in/deeper/*.csv", True)]:
            with self.subTest(path):
                self.job(APPEND, source=drop(path=path))
                self.rowsmith("run", "job.xml")
                self.assertEqual("cannot read the folder" in self.stderr, warns, self.stderr)

    def test_a_job_folder_named_like_a_pattern_is_not_reported_missing(self):
        for folder in ["a[1]", "a*", "a?", "a\\b"]:
            with self.subTest(folder):
                self.write(f"{folder}/in/notes.txt", "")
                self.job(APPEND, source=drop())
                self.write(f"{folder}/job.xml", self.read("job.xml"))
                self.rowsmith("run", f"{folder}/job.xml", "--database", self.db.url)
                self.assert_said("there is no file")

    def test_a_file_that_extends_another_is_refused_unless_that_had_no_rows(self):
        self.job(APPEND, source=drop())
        self.write("in/a.csv", rows())
        self.load(rows("1"), file="in/b.csv", inserted=1)
        self.load(rows("2"), file="in/c.csv", inserted=1)
        self.write("in/b.csv", rows("1", "3"))
        self.refused("in/b.csv", "extends", "which is loaded")
        self.write("in/b.csv", rows("4", "5"))
        self.write("in/d.csv", rows("4"))
        self.refused("in/b.csv", "extends", "in/d.csv")

    def test_undo_forgets_the_files_and_moves_nothing_back(self):
        self.job(APPEND, "<journal/>", source=drop('archive="old/done"'))
        self.load(rows("1"), file="in/a.csv", inserted=1)
        self.load(rows("2"), file="in/a.csv", inserted=1)
        self.rowsmith("undo", "job.xml")
        self.assertEqual(names(self.folder / "old/done"), ["a.2.csv", "a.csv"])
        self.load()
        self.load(None, "--source", "old/done/*.csv", inserted=1)
        self.assertEqual(names(self.folder / "old/done"), ["a.2.csv", "a.csv"])
        self.assert_rows(SKUS, "1", "2")

    def test_resume_counts_within_the_file_whatever_has_come_or_gone(self):
        for first in (("1", "2"), ("1", "2", "3")):
            with self.subTest(first):
                self.schema(LOG)
                self.job(APPEND, STRICT, "<journal/>", source=drop(path=f"{len(first)}/*.csv"))
                early = self.write(f"{len(first)}/b.csv", rows(*first))
                late = self.write(f"{len(first)}/c.csv", rows("4", "5", "6!", "7"))
                summary = self.stopped(None, "refused")
                self.assertEqual([file["loaded"] for file in summary["files"]], [True, False])
                early.unlink()
                late.write_text(rows("4", "5", "6", "7"))
                self.write(f"{len(first)}/a.csv", rows("0"))
                self.load(resumed=4 - len(first), inserted=1 + len(first))
                self.assert_rows(SKUS, "0", *first, "4", "5", "6", "7")
                self.assert_rows("SELECT * FROM rowsmith_resume_file")
                self.rowsmith("undo", "job.xml")
                self.assert_rows(SKUS)
                self.assert_rows("SELECT * FROM rowsmith_file")

    def test_a_half_loaded_file_that_has_gone_is_a_warning(self):
        self.job(APPEND, STRICT, source=drop())
        self.stopped(rows("a", "b", "c!"), file="in/1.csv")
        (self.folder / "in/1.csv").unlink()
        self.load()
        self.assert_said("warning: an interrupted run had not finished", "in/1.csv")
        self.load(rows("a", "b", "c"), file="in/1.csv", resumed=2, inserted=1)
        self.assertNotIn("warning", self.stderr)

    def test_a_file_is_recorded_by_the_batch_that_ends_with_it(self):
        self.job(APPEND, STRICT, source=drop('archive="done"'))
        self.write("in/a.csv", rows("1", "2"))
        self.stopped(rows("3!"), "refused", file="in/b.csv")
        self.assert_rows("SELECT row_count FROM rowsmith_file", 2)
        self.load(rows("3"), file="in/b.csv", inserted=1)
        self.assertEqual(names(self.folder / "done"), ["a.csv", "b.csv"])

    @needs("XLSX")
    def test_a_zip_file_is_recorded_with_its_last_member_wherever_the_run_stops(self):
        skus = [f"{n:02}" for n in range(18)]
        (self.folder / "in").mkdir()
        for file in range(2):
            with zipfile.ZipFile(self.folder / f"in/{file}.zip", "w") as archive:
                for at in range(9 * file, 9 * file + 9, 3):
                    archive.writestr(f"{at:02}.csv", rows(*skus[at:at + 3]))
        self.job(APPEND, STRICT, source=drop('member="*.csv"', path="in/*.zip"))
        for refused in skus[2::3]:
            with self.subTest(refused):
                self.schema(f"""CREATE TABLE allowed (sku TEXT PRIMARY KEY);
                                CREATE TABLE item (sku TEXT REFERENCES allowed (sku), name TEXT);
                                INSERT INTO allowed VALUES ('{"'), ('".join(skus)}');
                                DELETE FROM allowed WHERE sku = '{refused}'""")
                self.stopped(None)
                self.db.execute(f"INSERT INTO allowed VALUES ('{refused}')")
                self.rowsmith("run", "job.xml")
                self.assert_rows(SKUS, *skus)

    def test_unique_holds_across_the_files_of_a_resumed_run(self):
        self.job('<unique keep="first"><key field="sku"/></unique>', APPEND, STRICT, source=drop())
        self.write("in/b.csv", rows("1", "2", "3"))
        self.stopped(rows("4", "5!", "1"), "refused", file="in/c.csv")
        self.write("in/a.csv", rows("0"))
        self.load(rows("4", "5", "1"), file="in/c.csv", resumed=4, inserted=2, superseded=1)

    def test_rejects_are_fed_back_unrecorded_and_stay_where_they_are(self):
        self.job(APPEND, '<rejects path="bad.csv"/>', source=drop('archive="done"'))
        self.load(rows("1", "2!"), file="in/a.csv", inserted=1, rejected=1)
        self.load()
        self.load(self.read("bad.csv").replace(",bad", ",ok"), "--source", "bad.csv",
                  file="bad.csv", inserted=1)
        self.assert_rows("SELECT count(*) FROM rowsmith_file", 1)
        self.assertEqual(names(self.folder / "done"), ["a.csv"])

    def test_rejects_in_the_drop_folder_are_not_appended_by_every_run(self):
        self.job(APPEND, '<rejects path="bad.csv"/>', source=drop('archive="done"'))
        self.load(rows("1", "2!"), file="in/a.csv", inserted=1, rejected=1)
        self.write("in/bad.csv", self.read("bad.csv").replace(",bad", ",ok"))
        self.refused("in/bad.csv", "load it with --source")

    def test_a_name_that_is_not_utf_8(self):
        self.job(APPEND, source=drop())
        self.load(rows("1"), file=os.fsdecode(b"in/m\xe4rz.csv"), inserted=1)
        self.load()


class Snapshots(EachDatabase):
    A, B = "sku,name\n1,a\n", "sku,name\n1,b\n"

    def setUp(self):
        super().setUp()
        self.schema(ITEM)

    def test_a_snapshot_is_followed_and_its_copy_never_loaded(self):
        self.job(target(), source=drop())
        self.load(self.A, file="in/now.csv", inserted=1)
        self.load(self.A, file="in/saved.csv")
        self.load(self.B, file="in/now.csv", updated=1)
        self.load()
        self.load(self.A, file="in/now.csv", updated=1)

    def test_with_the_last_file_only_the_last_load_counts(self):
        missing = "<match>'sku' = $sku$</match>" + ITEM_MAPS + '<missing action="delete"/>'
        self.job(target(missing), source=drop('files="last"'))
        self.load(self.A, file="in/1.csv", inserted=1)
        self.load(self.B, file="in/2.csv", updated=1)
        self.load(self.A, file="in/3.csv", updated=1)
        self.load(self.A, file="in/4.csv")
        self.job(target(missing), source=drop('files="all"'))
        self.refused("<missing>", 'files="last"')

    def test_an_older_file_does_not_take_the_place_of_the_archived_one(self):
        self.job(target(), source=drop('files="last" archive="done"'))
        self.write("in/1.csv", self.A)
        self.load(self.B, file="in/2.csv", inserted=1)
        self.load()
        self.assert_said("in/1.csv was never loaded")
        self.assertEqual(names(self.folder / "in"), ["1.csv"])


class Settings(Case):
    def setUp(self):
        super().setUp()
        self.schema(LOG)
        self.write("in/a.csv", rows("1"))

    def test_what_is_refused(self):
        self.job(APPEND, source=drop())
        self.refused("pipe", arguments=("--source", "-"))
        os.mkfifo(self.folder / "fifo")
        self.refused("pipe", arguments=("--source", "fifo"))
        self.refused("shards", arguments=("--shard", "1/2"))
        self.job(APPEND, source='<source type="csv" path="in/*.csv" archive="done"/>')
        self.refused('once="yes"')
        self.job(APPEND, source=drop('archive="in"'))
        self.refused("in the archive")
        self.job(APPEND, source=drop('archive="job.xml"'))
        self.refused("is a file")

    def test_a_move_that_fails_is_made_by_the_next_run(self):
        self.job(APPEND, source=drop('archive="blocked/done"'))
        blocker = self.write("blocked", "")
        self.assertEqual(self.stopped(None, "cannot be moved")["inserted"], 1)
        blocker.unlink()
        self.load()
        self.assertEqual(names(self.folder / "blocked/done"), ["a.csv"])

    def test_an_archive_on_another_file_system(self):
        others = [place for place in ("/dev/shm", "/var/tmp") if os.access(place, os.W_OK)
                  and os.stat(place).st_dev != self.folder.stat().st_dev]
        if not others:
            self.skipTest("there is no second file system")
        with tempfile.TemporaryDirectory(dir=others[0]) as archive:
            self.job(APPEND, source=drop(f'archive="{archive}"'))
            self.load(inserted=1)
            self.load(rows("2"), file="in/a.csv", inserted=1)
            self.assertEqual({path.name: path.read_text() for path in Path(archive).iterdir()},
                             {"a.csv": rows("1"), "a.2.csv": rows("2")})
        self.assertEqual(names(self.folder / "in"), [])

    def test_the_run_log_lists_the_files_that_were_read(self):
        self.job(APPEND, "<log/>", source=drop())
        self.load(inserted=1)
        self.load(rows("2"), file="in/b.csv", inserted=1)
        self.assertEqual(self.json("status")["jobs"][0]["last"]["files"],
                         [{"path": str(self.folder / "in/b.csv"), "rows": 1, "loaded": True}])
        self.load()
        self.assertEqual(self.json("status")["jobs"][0]["state"], "ok")

    def test_the_reject_limit_names_the_glob_and_not_its_first_file(self):
        self.job(APPEND, '<rejects limit="0"/>', source=drop())
        self.stopped("sku,name\n2,too,long\n", "in/*.csv: 1 rejected row is over", file="in/b.csv")

    def test_a_read_only_preview_passes_over_the_same_files(self):
        self.job(APPEND, source=drop())
        self.load(inserted=1)
        self.write("in/b.csv", rows("2", "3"))
        self.assert_counts(self.json("preview", "job.xml", "--read-only"), inserted=2)

    def test_with_nothing_new_nothing_else_is_done(self):
        self.job(APPEND, "<after>INSERT INTO item (sku) VALUES ('after')</after>", source=drop())
        self.rowsmith("run", "job.xml", "--changes", "changes.jsonl")
        before = self.db.snapshot()
        self.load(None, "--changes", "changes.jsonl")
        self.assertTrue(self.db.snapshot() == before)
        self.assertEqual(self.read("changes.jsonl"), "")
