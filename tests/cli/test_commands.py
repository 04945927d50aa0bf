"""What run, preview and check print, and how they end."""

import json
import os
import resource
import signal
import subprocess
from contextlib import closing

from harness import ITEM, ITEM_MATCH, OUTCOMES, Case, EachDatabase, Sqlite, feed, maps, target

STOCK = "CREATE TABLE item (sku TEXT UNIQUE, qty INTEGER CHECK (qty >= 0), row_checksum TEXT);"
STOCK_TARGET = target(ITEM_MATCH + maps("sku", "qty"))


class Summary(EachDatabase):
    def setUp(self):
        super().setUp()
        self.schema(STOCK)
        self.job(STOCK_TARGET, '<commit size="2" fallback="no" threads="1"/>')

    def test_json_has_the_counts_batches_and_tables(self):
        summary = self.load("sku,qty\na,1\nb,2\na,3\nb,2\nc,x\nd,4\n",
                            inserted=3, updated=1, unchanged=1, rejected=1)
        self.assertEqual(summary["executions"], 3)
        self.assertEqual(summary["tables"], {"item": 4})
        self.assertEqual(summary["writes"], {"item": {"inserted": 3, "updated": 1, "deleted": 0}})
        self.assertIsInstance(summary["average_response_ms"], float)
        self.assertIsInstance(summary["seconds"], float)
        self.assertTrue((self.folder / summary["rejects_file"]).exists())
        self.assertNotIn("error", summary)

    def test_a_stopped_run_counts_and_tells_only_what_it_committed(self):
        self.write("feed.csv", "sku,qty\na,1\nb,2\nc,3\nd,-4\n")
        for command in ("preview", "run"):
            summary = self.json(command, "job.xml", status=1)
            self.assert_counts(summary, inserted=2)
            self.assertIn("feed.csv:5", summary["error"])
            self.assert_said("committed 2 rows, through line 3")
        self.assert_rows("SELECT sku FROM item ORDER BY sku", "a", "b")

    def test_a_wrong_job_still_prints_one_object(self):
        summary = self.json("run", "job.xml", status=2)
        self.assert_counts(summary)
        self.assertIn("feed.csv", summary["error"])

    def test_changes_has_a_line_for_each_row_but_the_unchanged(self):
        self.load("sku,qty\na,1\nb,2\n", inserted=2)
        self.write("feed.csv", "sku,qty\na,1\nb,\nc,x\nd,4\n")
        for command in ("preview", "run"):
            self.rowsmith(command, "job.xml", "--changes", "changes.jsonl", status=3)
            updated, rejected, inserted = lines = self.read_json_lines("changes.jsonl")
            self.assertEqual([(line["line"], line["outcome"]) for line in lines],
                             [(3, "updated"), (4, "rejected"), (5, "inserted")])
            self.assertEqual(updated["key"], {"sku": "b"})
            self.assertEqual(updated["changes"], {"qty": [2, None]})
            self.assertIn("qty", rejected["reason"])
            self.assertEqual(inserted["changes"]["sku"], [None, "d"])

    def test_check_gives_the_plan_and_warns_of_a_match_with_no_index(self):
        self.write("feed.csv", "sku,qty\na,1\n")
        verdict = self.json("check", "job.xml")
        self.assertEqual((verdict["valid"], verdict["warnings"]), (True, []))
        self.assertTrue(verdict["plan"])
        self.schema(STOCK.replace("UNIQUE", ""))
        before = self.db.snapshot()
        self.rowsmith("check", "job.xml")
        self.assertRegex(self.stderr, "warning: .*index")
        self.assertEqual(self.db.snapshot(), before)

    def test_check_warns_of_a_key_that_inserts_would_leave_empty(self):
        self.write("feed.csv", "sku,qty\na,1\n")
        for mode, warnings in (("update", 1), ("update-only", 0)):
            self.job(target(ITEM_MATCH + maps("qty"), mode=mode))
            self.assertEqual(len(self.json("check", "job.xml")["warnings"]), warnings)

    def test_check_warns_of_a_checksum_or_a_mark_that_would_not_be_kept_up(self):
        self.write("feed.csv", "sku,qty\na,1\n")
        body = ITEM_MATCH + maps("sku") + '<missing action="mark" column="qty" value="0"/>'
        unseen = '<map from="qty" to="qty" checksum="no"/>'
        for more, settings, said in [
            (unseen, {}, None), ("", {}, "keeps its mark"), ("", {"mode": "delsert"}, None),
            (unseen, {"compare": "fields"}, "keeps its mark"),
            (maps("qty"), {"mode": "insert-only"}, "keeps its mark"),
            (maps("qty"), {"compare": "fields", "checksum_column": "sum"}, "no checksum is stored"),
        ]:
            self.job(target(body + more, **settings))
            warnings = self.json("check", "job.xml")["warnings"]
            self.assertEqual([said in warning for warning in warnings], [True] if said else [])

    def test_check_refuses_a_source_that_lacks_a_field(self):
        self.write("feed.csv", "sku,amount\na,1\n")
        self.assertFalse(self.json("check", "job.xml", status=2)["valid"])
        self.assert_said("qty")


class Words(Case):
    def setUp(self):
        super().setUp()
        self.schema(STOCK)
        self.job(STOCK_TARGET)

    def test_the_summary_goes_to_stdout_and_rejects_to_stderr(self):
        self.write("feed.csv", "sku,qty\na,1\nb,x\n")
        self.rowsmith("run", "job.xml", status=3)
        self.assertIn("2 rows read: 1 inserted, 1 rejected\n", self.stdout)
        self.assertRegex(self.stderr, r"\Afeed.csv:3: .*qty.*\n\Z")

    def test_dry_run_is_a_preview(self):
        self.write("feed.csv", "sku,qty\na,1\n")
        self.rowsmith("run", "job.xml", "--dry-run")
        self.assert_said("1 inserted", "nothing was written")
        self.assert_rows("SELECT * FROM item")

    def test_quiet_is_silent_only_on_exit_0(self):
        self.schema(STOCK.replace("UNIQUE", ""))
        self.write("feed.csv", "sku,qty\na,1\n")
        for command in ("check", "preview", "run"):
            self.rowsmith(command, "job.xml", "--quiet")
            self.assertEqual(self.stdout + self.stderr, "")
        self.assert_counts(self.json("run", "job.xml", "--quiet"), unchanged=1)
        self.write("feed.csv", "sku,qty\na,x\n")
        self.rowsmith("run", "job.xml", "--quiet", status=3)
        self.assert_said("feed.csv:2", "1 rejected")

    def test_debug_names_each_skipped_and_resumed_row(self):
        self.job('<filter>$sku$ != "b"</filter>', STOCK_TARGET, '<commit size="2" fallback="no"/>')
        self.stopped("sku,qty\na,1\nb,2\nc,-3\n", "feed.csv:3: skipped", arguments=["--debug"])
        self.load("sku,qty\na,1\nb,2\nc,3\n", "--debug", resumed=2, inserted=1)
        self.assert_said("feed.csv:2: resumed", "feed.csv:3: resumed")

    def test_twenty_rejects_are_shown_and_all_are_counted_by_cause(self):
        rows = [(f"n{n}", f"x{n}") for n in range(18)] + [("", n) for n in range(7)]
        self.load(feed(rows, ["sku", "qty"]), rejected=25)
        lines = self.stderr.splitlines()
        self.assertEqual([line.split(":")[1] for line in lines[:20]], list(map(str, range(2, 22))))
        self.assertRegex("\n".join(lines[20:]), r"5 more.*\n +18  qty: .*line 2\)\n +7  .*20\)\Z")

    def test_data_cannot_drive_the_terminal_or_break_the_json(self):
        self.write("feed.csv", 'sku,qty\na,"\x1b[2J\r\x07\x9b\u202e%n%s"\n')
        self.rowsmith("preview", "job.xml", status=3)
        self.assertRegex(self.stderr, r"\A[ -~]*%n%s[ -~]*\n\Z")
        name = os.fsdecode(b'\x1b"\\\xff.xml')
        self.assertIn('\x1b"\\\ufffd.xml', self.json("run", name, status=2)["error"])
        self.assertIn("\\x1b", self.stderr)

    def test_text_stays_readable_in_the_c_locale(self):
        self.write("feed.csv", "sku,qty\na,zwölf\n")
        self.rowsmith("preview", "job.xml", status=3, env={"LC_ALL": "C"})
        self.assert_said("zwölf")

    def test_source_and_database_start_at_the_current_folder(self):
        here = self.write("elsewhere/today.csv", "sku,qty\nz,9\n").parent
        other = Sqlite(here / "other.db")
        other.execute(STOCK)
        for database in ("other.db", "sqlite:other.db"):
            self.rowsmith("run", "../job.xml", "--source", "today.csv", "--database", database,
                          "--changes", "changes.jsonl", cwd=here)
        self.assertEqual(other.rows("SELECT sku FROM item"), [("z",)])
        self.assertTrue((here / "changes.jsonl").exists())
        self.assert_rows("SELECT * FROM item")

    def test_an_output_file_never_replaces_an_input(self):
        self.write("feed.csv", "sku,qty\na,1\nb,x\n")
        for option in ("--changes", "--rejects"):
            for name in ("feed.csv", "job.xml", "shop.db"):
                with self.subTest(option=option, name=name):
                    before = (self.folder / name).read_bytes()
                    self.rowsmith("preview", "job.xml", option, f"./{name}", status=None)
                    after = (self.folder / name).read_bytes()
                    self.write(name, before)
                    self.assertEqual(after, before)


class SqlitePreview(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.job(target())
        self.write("feed.csv", "sku,name\na,bolt\n")

    def test_it_needs_no_write_lock(self):
        with closing(self.db.connect()) as writer:
            writer.execute("BEGIN IMMEDIATE")
            self.assert_counts(self.json("preview", "job.xml"), inserted=1)

    def test_it_works_on_a_read_only_file_and_leaves_nothing_behind(self):
        self.db.path.chmod(0o444)
        temporary = self.folder / "tmp"
        temporary.mkdir()
        before = set(self.folder.rglob("*"))
        self.assert_counts(self.json("preview", "job.xml", env={"TMPDIR": str(temporary)}),
                           inserted=1)
        self.assertEqual(set(self.folder.rglob("*")), before)

    def test_in_place_rolls_back_every_batch(self):
        self.job(target(), '<commit size="1"/>')
        self.write("feed.csv", "sku,name\na,bolt\na,nut\n")
        self.assert_counts(self.json("preview", "job.xml", "--in-place"), inserted=1, updated=1)
        self.assertEqual(self.db.tables(), ["item"])
        self.assert_rows("SELECT * FROM item")


class Signals(EachDatabase):
    def start_with_two_rows_committed(self, **options):
        self.schema(ITEM)
        self.job(target(), '<commit size="2" threads="1"/>')
        process = self.spawn("run", "job.xml", "--source", "-", "--json", stdin=subprocess.PIPE,
                             **options)
        process.stdin.write("sku,name\na,bolt\nb,nut\n")
        process.stdin.flush()
        self.wait_for(lambda: len(self.db.rows("SELECT * FROM item")) == 2)
        return process

    def test_a_signal_reports_what_was_committed_and_is_raised_again(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number.name):
                process = self.start_with_two_rows_committed(
                    preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
                process.send_signal(number)
                self.assertEqual(process.wait(60), -number)
                summary = json.load(process.stdout)
                self.assertEqual([summary[name] for name in OUTCOMES if summary[name]], [2])
                self.assertIn("error", summary)
                self.assertIn("committed 2 rows", process.stderr.read())

    def test_under_nohup_a_hangup_is_ignored(self):
        process = self.start_with_two_rows_committed(
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        process.send_signal(signal.SIGHUP)
        self.assertEqual(json.loads(process.communicate("c,washer\n")[0])["inserted"], 3)
        self.assertEqual(process.returncode, 0)


class BrokenOutput(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.job(target())
        self.write("feed.csv", feed((n, "x" * 100) for n in range(2000)))

    def test_a_lost_report_is_a_failure_that_says_the_work_was_done(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open("/dev/full", "w") as full, open(writer, "w") as closed_pipe:
            for stream in (full, closed_pipe):
                self.rowsmith("run", "job.xml", "--json", stdout=stream, status=1)
                self.assert_said("standard output", "is done")
        self.assert_rows("SELECT count(*) FROM item", 2000)

    def test_a_closed_stream_is_not_replaced_by_one_of_the_runs_files(self):
        def close_streams():
            os.closerange(0, 3)

        self.job(target(), '<commit size="1"/>')
        self.write("feed.csv", "sku,name\n,bolt\na,nut\n,pin\n")
        self.rowsmith("run", "job.xml", "--rejects", "bad.csv", "--changes", "changes.jsonl",
                      preexec_fn=close_streams, status=1)
        self.assertEqual(len(self.read_csv("bad.csv")), 2)
        self.assertEqual(len(self.read_json_lines("changes.jsonl")), 3)

    def test_a_full_disk_stops_the_run_and_rejects_no_row(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536))

        self.assert_counts(self.json("run", "job.xml", preexec_fn=limit, status=1))
        self.assert_said("nothing was committed")
        self.assert_rows("SELECT count(*) FROM item", 0)

    def test_a_changes_file_that_cannot_be_written_stops_the_run(self):
        self.stopped(None, "/dev/full", arguments=["--changes", "/dev/full"])
        self.assert_rows("SELECT count(*) FROM item", 0)
