"""An interrupted run goes on exactly once, and only one run of a job is at work on a source."""

import subprocess
import time

from harness import ITEM_MAPS, ITEM_MATCH, Case, EachDatabase, feed, maps, target

TABLE = """CREATE TABLE item (sku TEXT, name TEXT CHECK (name <> 'stop'), qty INTEGER, at TEXT,
                              row_checksum TEXT);
           CREATE INDEX by_sku ON item (sku);"""
APPEND = target(ITEM_MAPS, mode="append")
# Without fallback, the row named "stop" ends the run.
IN_THREES = '<commit size="3" fallback="no" threads="1"/>'


def numbered(count, stop=None):
    return [(f"k{n}", "stop" if n == stop else f"item {n}") for n in range(1, count + 1)]


class Interrupted(Case):
    def interrupt(self, *elements, rows=None, fields=("sku", "name")):
        """Commit the first six of ten rows."""
        self.schema(TABLE)
        self.job(*elements, IN_THREES)
        summary = self.stopped(feed(rows or numbered(10, stop=8), fields), "feed.csv:9")
        self.assertEqual((summary["read"], summary["executions"]), (6, 2))


class Resuming(Interrupted, EachDatabase):
    def test_committed_rows_are_skipped_and_the_records_then_removed(self):
        self.interrupt(APPEND)
        self.assert_rows("""SELECT job, shard, writers, first_position, last_position
                            FROM rowsmith_resume ORDER BY 4""",
                         ("job", 1, 1, 1, 3), ("job", 1, 1, 4, 6))
        summary = self.load(feed(numbered(10)), resumed=6, inserted=4)
        self.assertEqual(summary["executions"], 2)
        self.assertGreater(summary["average_response_ms"], 0)
        self.assert_rows("SELECT count(*), count(DISTINCT sku) FROM item", (10, 10))
        self.assert_rows("SELECT * FROM rowsmith_resume")

    def test_a_run_can_be_interrupted_again_under_another_batch_size(self):
        self.interrupt(APPEND)
        self.job(APPEND, '<commit size="2" fallback="no" threads="1"/>')
        self.stopped(feed(numbered(12, stop=11)))
        self.job(APPEND, '<rejects limit="5"/>')
        self.load(feed(numbered(12)), resumed=10, inserted=2)
        self.assert_rows("SELECT count(*), count(DISTINCT sku) FROM item", (12, 12))

    def test_a_record_covers_the_batches_before_it_that_wrote_nothing(self):
        self.schema(TABLE)
        self.job(target(), IN_THREES)
        self.load(feed(numbered(5)), inserted=5)
        self.stopped(feed(numbered(10, stop=8)))
        self.assert_rows("SELECT first_position, last_position FROM rowsmith_resume", (1, 6))

    def test_the_first_runs_timestamp_is_kept(self):
        self.interrupt(target(ITEM_MAPS + '<map formula="$TIMESTAMP$" to="at"/>', mode="append"))
        [(first,)] = self.db.rows("SELECT DISTINCT at FROM item")
        self.wait_for(lambda: time.strftime("%F %T", time.gmtime(time.time() - 0.1)) > first)
        self.load(feed(numbered(10)), resumed=6, inserted=4)
        self.assert_rows("SELECT DISTINCT at FROM item", first)

    def test_earlier_rejects_stay_in_the_file_and_in_the_exit_code(self):
        fields = ("sku", "name", "qty")

        def rows(bad, stop=None):
            return [(*row, "x" if n in bad else n) for n, row in enumerate(numbered(10, stop), 1)]

        for later, lines in (((7,), ["3", "8"]), ((), ["3"])):
            self.interrupt(target(maps(*fields), mode="append"), '<rejects path="bad.csv"/>',
                           rows=rows((2, 7), stop=8), fields=fields)
            self.load(feed(rows((2, *later)), fields), status=3, resumed=6, rejected=len(later),
                      inserted=4 - len(later))
            self.assertEqual([row["rowsmith_line"] for row in self.read_csv("bad.csv")], lines)

    def test_restart_loads_every_row_again(self):
        self.interrupt(APPEND)
        self.load(feed(numbered(10)), "--restart", inserted=10)
        self.assert_rows("SELECT count(*) FROM item", 16)
        self.assert_rows("SELECT * FROM rowsmith_resume")

    def test_a_job_that_is_safe_to_repeat_starts_over_on_a_changed_source(self):
        self.interrupt(target())
        self.load(feed([("k1", "other"), *numbered(10)[1:]]), updated=1, unchanged=5, inserted=4)
        self.assert_said("the source has changed", "starting over")


class Fingerprints(Interrupted):
    def test_any_change_to_the_committed_rows_is_noticed(self):
        rows = numbered(10)
        self.interrupt(APPEND)
        for changed in ([("k1", "other"), *rows[1:]], [("k1", None), *rows[1:]], rows[1:],
                        [("k", "1item 1"), *rows[1:]], [rows[1], rows[0], *rows[2:]], rows[:5], []):
            self.write("feed.csv", feed(changed))
            self.refused("the source has changed", "--restart")

    def test_saving_the_file_another_way_is_no_change(self):
        self.interrupt(APPEND)
        lines = "".join(f'"{name}";{sku}\r\n' for sku, name in [("sku", "name"), *numbered(10)])
        self.load(lines, resumed=6, inserted=4)

    def test_a_changed_job_is_noticed(self):
        self.interrupt(APPEND)
        self.job(target(ITEM_MAPS + '<map formula="1" to="qty"/>', mode="append"), IN_THREES)
        self.refused("the job has changed", "--restart")

    def test_a_variable_counts_by_its_value(self):
        self.interrupt('<variable name="QTY" default="1"/>',
                       target(ITEM_MAPS + '<map formula="${QTY}" to="qty"/>', mode="append"))
        self.refused("the job has changed", arguments=["-DQTY=2"])
        self.load(feed(numbered(10)), "-DQTY=1", resumed=6, inserted=4)

    def test_a_later_row_that_supersedes_a_committed_one_is_a_change(self):
        self.interrupt('<unique keep="last"/>', target())
        self.load(feed([*numbered(10), ("k2", "newer")]), superseded=1, unchanged=5, inserted=4,
                  updated=1)

    def test_resumed_rows_still_supersede_later_ones(self):
        self.interrupt('<unique keep="first"/>', target())
        self.load(feed([*numbered(10), ("k2", "newer")]), resumed=6, inserted=4, superseded=1)

    def test_a_flow_that_may_insert_without_looking_does_not_start_over(self):
        self.interrupt(target(f'{ITEM_MATCH}<flow>IF($sku$ = "k1", "insert", "upsert")</flow>'
                              + ITEM_MAPS))
        self.write("feed.csv", feed(numbered(10)[1:]))
        self.refused("--restart")

    def test_records_belong_to_one_source_however_its_path_is_spelt(self):
        self.interrupt(APPEND)
        self.load(feed(numbered(2)), "--source", "other.csv", file="other.csv", inserted=2)
        self.write("sub/empty", "")
        self.load(feed(numbered(10)), "--source", "sub/../feed.csv", resumed=6, inserted=4)


class Reports(Interrupted):
    def test_debug_names_each_resumed_row(self):
        self.interrupt(APPEND)
        self.write("feed.csv", feed(numbered(10)))
        self.rowsmith("run", "job.xml", "--debug")
        for line in range(2, 8):
            self.assertRegex(self.stderr, rf"feed.csv:{line}:.*resumed")
        self.assertNotRegex(self.stderr, r"feed.csv:8:.*resumed")

    def test_check_tells_of_the_interrupted_run(self):
        self.interrupt(APPEND)
        self.rowsmith("check", "job.xml")
        self.assert_said("an interrupted run committed 6 rows")

    def test_a_resumed_run_has_one_default_rejects_file(self):
        fields = ("sku", "name", "qty")
        rows = [(*row, "x" if n in (2, 7) else n) for n, row in enumerate(numbered(10, 8), 1)]
        self.interrupt(target(maps(*fields), mode="append"), rows=rows, fields=fields)
        self.write("feed.csv", feed(rows, fields).replace("stop", "go"))
        self.rowsmith("run", "job.xml", status=3)
        [file] = self.folder.glob("job.rejects-*")
        self.assertEqual([row["rowsmith_line"] for row in self.read_csv(file)], ["3", "8"])

    def test_runs_that_start_together_do_not_share_a_default_rejects_file(self):
        self.schema(TABLE)
        self.job(target(), '<commit size="1"/>')
        runs = [self.spawn("run", "job.xml", "--source", "-", stdin=subprocess.PIPE) for _ in "abc"]
        for key, run in zip("abc", runs):
            print(f"sku,name\n{key},fine", file=run.stdin, flush=True)
        self.wait_for(lambda: self.db.rows("SELECT count(*) FROM item") == [(3,)])
        for key, run in zip("abc", runs):
            run.communicate(f",{key}\n")
        filed = [row for file in self.folder.glob("job.rejects-*") for row in self.read_csv(file)]
        self.assertEqual(sorted(row["name"] for row in filed), ["a", "b", "c"])


class StandardInput(EachDatabase):
    def test_each_burst_is_committed_and_leaves_no_record(self):
        self.schema(TABLE)
        self.job(APPEND, '<commit size="1000"/>')
        run = self.spawn("run", "job.xml", "--source", "-", stdin=subprocess.PIPE)
        # The first burst ends in the middle of a row.
        for burst, stored in (("sku,name\na,one\nb,tw", 1), ("o\nc,three\n", 3)):
            run.stdin.write(burst)
            run.stdin.flush()
            self.wait_for(lambda: self.db.rows("SELECT count(*) FROM item") == [(stored,)])
        self.assertEqual(self.db.tables(), ["item"])
        run.communicate()
        self.assertEqual(run.returncode, 0)
        self.assert_rows("SELECT name FROM item ORDER BY sku", "one", "two", "three")


class SecondRun(EachDatabase):
    def test_it_is_refused_while_the_first_lives_and_not_afterwards(self):
        self.schema(TABLE)
        self.job(APPEND, IN_THREES)
        self.write("feed.csv", feed(numbered(4)))
        holder = self.db.connect()
        self.addCleanup(holder.close)
        holder.execute(self.pick(sqlite="BEGIN IMMEDIATE",
                                 postgres="BEGIN; LOCK item IN SHARE MODE"))
        first = self.spawn("run", "job.xml")
        self.assertIn("waiting", first.stderr.readline())
        self.stopped(None, "already running")
        first.kill()
        first.wait()
        holder.execute("ROLLBACK")
        self.load(inserted=4)
