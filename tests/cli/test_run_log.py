"""<log> and `rowsmith status`."""

import signal
import sqlite3
import subprocess
from contextlib import closing

from harness import ITEM, Case, EachDatabase, needs, target

ONE = "sku,name\nA1,bolt\n"
BAD = "sku,name\nA1,bolt\n,nameless\n"


class Logged:
    def logged(self, *elements, log="<log/>", **options):
        self.schema(ITEM)
        self.job(target(), *elements, log, **options)

    def state(self, *arguments):
        """The one job's status. The exit code must fit its state."""
        done = self.rowsmith("status", *arguments, status=None)
        [job] = self.json("status", *arguments, status=done.returncode)["jobs"]
        self.assertEqual(done.returncode, 0 if job["state"] in ("ok", "running", "unlogged") else 3)
        self.assertIn(job["state"], done.stdout)
        return job

    def log_sql(self, sql, name="rowsmith-runs.db"):
        with closing(sqlite3.connect(self.folder / name)) as log, log:
            return log.execute(sql).fetchall()


class Results(Logged, EachDatabase):
    def test_each_run_is_logged_with_its_exit_code_and_no_preview_is(self):
        self.logged("<journal/>")
        self.assertEqual(self.state()["state"], "never")
        for content, code, state in ((None, 2, "failed"), (ONE, 0, "ok"), (BAD, 3, "rejects"),
                                     ('sku,name\nB2,"cut', 1, "failed")):
            if content:
                self.write("feed.csv", content)
            self.rowsmith("preview", "job.xml", status=code)
            summary = self.json("run", "job.xml", status=code)
            job = self.state()
            self.assertEqual((job["state"], job["last"]["exit_code"]), (state, code))
            self.assertEqual(bool(job["last"]["error"]), state == "failed")
            self.assertEqual(bool(job["last"]["rejects_file"]), state == "rejects")
            for count in ("read", "inserted", "unchanged", "rejected"):
                self.assertEqual(job["last"][count], summary[count])
        self.assertEqual(job["last"]["files"],
                         [{"path": str(self.folder / "feed.csv"), "rows": 0, "loaded": False}])
        self.assertEqual(self.log_sql("SELECT count(*) FROM run"), [(4,)])
        self.assertNotIn(b"nameless", (self.folder / "rowsmith-runs.db").read_bytes())


class States(Logged, Case):
    def test_a_live_run_is_running_and_a_killed_one_interrupted(self):
        self.logged()
        for number in (signal.SIGKILL, signal.SIGTERM):
            run = self.spawn("run", "job.xml", "--source", "-", stdin=subprocess.PIPE)
            self.wait_for(lambda: self.json("status", status=None)["jobs"][0]["state"] == "running")
            run.send_signal(number)
            run.wait()
            job = self.state()
            self.assertEqual((job["state"], job["last"]["exit_code"]), ("interrupted", None))

    def test_mended_rejects_neither_reset_late_nor_hide_a_failure(self):
        self.logged('<rejects path="bad.csv"/>', log='<log late-after="26h"/>')
        self.load(BAD, inserted=1, rejected=1)
        self.write("mended.csv", self.read("bad.csv").replace(",nameless", "B2,nameless"))
        self.rowsmith("run", "job.xml", "--source", "mended.csv")
        self.log_sql("UPDATE run SET started = started - 25 * 3600 WHERE id = 1")
        self.assertEqual(self.state()["state"], "ok")
        self.log_sql("UPDATE run SET started = started - 2 * 3600 WHERE id = 1")
        self.assertEqual(self.state()["state"], "late")
        self.stopped('sku,name\nB2,"cut')
        self.rowsmith("run", "job.xml", "--source", "mended.csv")
        self.assertEqual(self.state()["state"], "failed")
        self.load(ONE, unchanged=1)
        self.assertEqual(self.state()["state"], "ok")

    def test_one_failed_shard_fails_the_job(self):
        self.logged()
        self.rowsmith("run", "job.xml", "--shard", "1/2", status=2)
        self.write("feed.csv", ONE)
        self.rowsmith("run", "job.xml", "--shard", "2/2")
        self.assertEqual(self.state()["state"], "failed")
        self.rowsmith("run", "job.xml", "--shard", "1/2")
        self.assertEqual(self.state()["state"], "ok")

    def test_new_and_gone_fields_are_told_until_a_run_finishes(self):
        self.logged()
        self.load("sku,name,size\nA1,bolt,4\n", inserted=1)
        self.assertEqual(self.stderr, "")
        self.stopped('sku,name,colour\nA1,bolt,"cut', 'new since the last run: "colour"')
        self.load("sku,name,colour\nA1,bolt,red\n", unchanged=1)
        self.assert_said('new since the last run: "colour"', 'gone since the last run: "size"')
        last = self.state()["last"]
        self.assertEqual((last["new_fields"], last["gone_fields"]), (["colour"], ["size"]))
        self.load("colour,sku,name\nred,A1,bolt\n", unchanged=1)
        self.assertEqual(self.stderr, "")

    def test_mapping_another_member_of_a_document_is_no_new_field(self):
        source = '<source type="json" path="feed.jsonl"/>'
        self.schema(ITEM)
        self.write("feed.jsonl", '{"sku": "A1", "name": "bolt", "label": "bolt"}\n')
        for job in (target(), target().replace('from="name"', 'from="label"')):
            self.job(job, "<log/>", source=source)
            self.rowsmith("run", "job.xml")
            self.assertEqual(self.stderr, "")

    def test_new_and_gone_paths_of_json_and_xml(self):
        for source, nights in (
                ('type="json"', ('{"sku": "A", "name": "a", "old": 1}',
                                 '{"sku": "A", "name": "a"}\n{"sku": "B", "size": {"w": 1}}')),
                ('type="xml" record="/r/i"',
                 ("<r><i><sku>A</sku><name>a</name><old/></i></r>",
                  "<r><i><sku>A</sku><name>a</name><size><w>1</w></size></i></r>"))):
            with self.subTest(source):
                self.logged(source=f'<source {source} path="feed"/>', log='<log keep="2"/>')
                for content in nights:
                    self.write("feed", content)
                    self.rowsmith("run", "job.xml")
                self.assert_said('new since the last run: "size", "size/w"', '"old"')
                last = self.state()["last"]
                self.assertEqual((last["new_fields"], last["gone_fields"]),
                                 (["size", "size/w"], ["old"]))
                self.rowsmith("run", "job.xml")
                self.assertEqual(self.stderr, "")

    @needs("PostgreSQL")
    def test_a_failure_to_connect_is_logged_without_the_password(self):
        self.logged()
        url = f"postgresql://ann:hunter2@/shop?host={self.folder}"
        self.rowsmith("run", "job.xml", "--database", url, status=1)
        self.assertEqual(self.state()["state"], "failed")
        self.assertNotIn(b"hunter2", (self.folder / "rowsmith-runs.db").read_bytes())


class Files(Logged, Case):
    def test_the_log_is_beside_the_job_and_keeps_each_jobs_newest_runs(self):
        self.logged(log='<log keep="2"/>')
        self.job(target(), "<log/>", name="other")
        self.write("feed.csv", ONE)
        (self.folder / "elsewhere").mkdir()
        for job in ("other", "job", "job", "job"):
            self.rowsmith("run", f"../{job}.xml", cwd=self.folder / "elsewhere")
        self.assertEqual(self.log_sql("SELECT id, job FROM run ORDER BY id"),
                         [(1, "other.xml"), (3, "job.xml"), (4, "job.xml")])

    def test_a_log_that_cannot_be_written_is_a_warning_and_harms_nothing(self):
        self.write("notes.txt", "not a database, and long enough to show it\n" * 9)
        for path in ("no/folder.db", "shop.db", "notes.txt"):
            self.logged(log=f'<log path="{path}"/>')
            self.load(ONE, inserted=1)
            self.assert_said("warning: cannot write the run log", path)
            self.assertNotEqual(self.state()["state"], "ok")
        self.assert_rows("SELECT count(*) FROM sqlite_master WHERE name = 'run'", 0)
        self.assertTrue(self.read("notes.txt").startswith("not a database"))

    def test_a_folder_lists_its_jobs_and_no_other_xml(self):
        self.job(target(), name="plain")
        self.write("broken.xml", '<?xml version="1.0"?><!-- <a> -->\n<transformation version="1">')
        self.write("data.xml", "<rows><transformation/></rows>")
        jobs = self.json("status", status=3)["jobs"]
        self.assertEqual([(job["name"], job["state"], bool(job["error"])) for job in jobs],
                         [("broken", "failed", True), ("plain", "unlogged", False)])
        self.assertFalse((self.folder / "rowsmith-runs.db").exists())

    def test_status_refuses_a_place_with_no_jobs(self):
        self.rowsmith("status", status=2)
        self.assert_said("no jobs")
        self.rowsmith("status", "absent.xml", status=2)
        self.assert_said("absent.xml")

    def test_a_wrong_duration_is_refused(self):
        for duration in ("26", "h", "1.5h", "26hours", "-1d", "99999999999d"):
            self.logged(log=f'<log late-after="{duration}"/>')
            self.refused("late-after", "26h")

    def test_new_drafts_a_log(self):
        self.write("feed.csv", ONE)
        self.rowsmith("new", "feed.csv", "shop.db", "item", "--key", "sku", "--create", "-o", "job.xml")
        self.assertEqual(self.state()["state"], "never")
