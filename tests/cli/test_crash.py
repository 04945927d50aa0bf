"""However a run is cut short, running it again ends as if it never had been."""

import itertools
import os
import random
import signal
import threading
from contextlib import closing

from harness import (ITEM_MAPS, Case, MariaDb, MariaDbServer, Postgres, PostgresCase, feed, maps,
                     target)
from harness.faults import Proxy, build_disk_faults

KILLS = int(os.environ.get("ROWSMITH_TEST_KILLS", 8))
THOROUGH = "ROWSMITH_TEST_KILLS" in os.environ

APPEND = target(ITEM_MAPS, mode="append")
JOBS = {
    "append": [APPEND],
    "upsert": [target()],
    "unique": ['<unique keep="last"/>', target()],
    "xref": [target("""<match>'id' = XREFLOOKUPLOCK_BKEY("I", $sku$)</match>
                       <xref label="I" from="sku" side="a"/>""" + maps("sku", "name"))],
}
ENDINGS = rb"COMMIT\b|PREPARE TRANSACTION|XA PREPARE"
# Among those of a two-phase run, whose first commits Rowsmith's own tables.
BOTH_PREPARED, DECIDED = 3, 4


class Crashes(Case):
    def reset(self):
        (self.folder / "bad.csv").unlink(missing_ok=True)
        self.schema(f"""CREATE TABLE item (id {self.db.serial_key}, sku TEXT,
                                           name TEXT CHECK (name <> 'bad'), row_checksum TEXT)""")

    def rows_of(self, table, query):
        return self.db.rows(query) if table in self.db.tables() else []

    def result(self):
        pairs = self.rows_of("rowsmith_xref_two_way", """SELECT a_key, sku
            FROM rowsmith_xref_two_way LEFT JOIN item ON CAST(id AS TEXT) = b_key ORDER BY 1""")
        rejects = self.read_csv("bad.csv") if (self.folder / "bad.csv").exists() else []
        return {"table": self.db.rows("SELECT sku, name, row_checksum FROM item ORDER BY 1, 2"),
                "pairs": pairs, "rejects": [(row["rowsmith_line"], row["sku"]) for row in rejects],
                "records": self.rows_of("rowsmith_resume", "SELECT * FROM rowsmith_resume"),
                "prepared": self.prepared()}

    def prepared(self):
        return self.db.rows("""SELECT gid FROM pg_prepared_xacts
                               WHERE database = current_database()""") if self.on_postgres else []

    def rehearse(self, elements, commit, count):
        """Set the job up, and note what it leaves when nothing goes wrong."""
        chance = random.Random(count)
        self.write("feed.csv", feed((chance.randrange(count // 2), "bad" if n % 7 == 3 else n)
                                    for n in range(count)))
        self.job(*elements, f"<commit {commit}/>", '<rejects path="bad.csv"/>')
        self.reset()
        self.status = self.rowsmith("run", "job.xml", status=None).returncode
        self.assertIn(self.status, (0, 3), self.stderr)
        self.expected = self.result()
        self.reset()

    def assert_a_rerun_completes(self):
        self.rowsmith("run", "job.xml", status=self.status)
        self.assertEqual(self.result(), self.expected)

    def assert_recovers_from_a_kill(self):
        """A run that died after its very last commit had finished."""
        if self.result() != self.expected:
            self.assert_a_rerun_completes()


class OnDisk(Crashes):
    def setUp(self):
        super().setUp()
        self.fault = build_disk_faults(self.folder)

    def is_killed_at(self, write):
        done = self.rowsmith("run", "job.xml", status=None, env=self.fault("kill", write))
        return done.returncode == -signal.SIGKILL

    def test_killed_at_random_writes_and_again_while_resuming(self):
        for name, elements in JOBS.items():
            self.rehearse(elements, 'size="5"', 60)
            chance, kills, writes = random.Random(name), 0, 256
            while kills < KILLS / len(JOBS):
                self.reset()
                first, second = chance.randint(1, writes), chance.randint(1, 40)
                if not self.is_killed_at(first):
                    writes = first
                    continue
                kills += 1
                with self.subTest(name, first=first, second=second):
                    if self.is_killed_at(second):
                        self.assert_recovers_from_a_kill()
                    self.assertEqual(self.result(), self.expected)

    def fail_each_write(self, fault):
        self.rehearse([APPEND], 'size="5"', 8)
        for write in itertools.count(1, 1 if THOROUGH else 3):
            self.reset()
            summary = self.json("run", "job.xml", status=None, env=self.fault(fault, write))
            if "error" not in summary:
                self.assertEqual(self.result(), self.expected)
                self.assertGreater(write, 20)
                return
            with self.subTest(write=write):
                self.assertRegex(self.stderr, r"(?s)(?i:disk|space|input/output).*committed")
                self.assert_rows("SELECT count(*) FROM item", summary["inserted"])
                self.assert_a_rerun_completes()

    def test_a_disk_that_fills_at_each_write_in_turn(self):
        self.fail_each_write("full")

    def test_an_error_at_each_write_in_turn(self):
        self.fail_each_write("io")


class OnTheWire(Crashes, PostgresCase):
    def run_into(self, pattern, at, spring):
        """Run through a trap. False if the run had too few such messages to reach it."""
        self.reset()
        started = threading.Event()
        with closing(Proxy(self.db.url, self.folder, pattern, at,
                           lambda deliver: started.wait() and spring(deliver))) as proxy:
            self.process = self.spawn("run", "job.xml", "--database", proxy.url, "--json")
            started.set()
            self.stdout, self.stderr = self.process.communicate()
            return proxy.seen >= at and proxy.sprung.wait()

    def at_each_ending(self, spring):
        for step in itertools.count(1):
            if not self.run_into(ENDINGS, step, spring):
                return
            yield step

    def kill_after(self, deliver):
        deliver()
        self.process.kill()

    def wait_until_alone(self):
        self.wait_for(lambda: not self.db.rows("""SELECT 1 FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid()"""))

    def assert_recovers_from_a_stop(self):
        """Only a run that says that it stopped is run again."""
        if self.process.returncode == 1:
            self.assertIn("committed", self.stderr)
            self.assert_a_rerun_completes()
        self.assertEqual(self.result() | {"records": []}, self.expected)


class KilledClient(OnTheWire):
    def test_at_random_messages(self):
        for name, elements in JOBS.items():
            self.rehearse(elements, 'size="8"', 30)
            chance, kills, messages = random.Random(name), 0, 256
            while kills < KILLS / len(JOBS) / 2:
                at = chance.randint(1, messages)
                if not self.run_into(b"", at, self.kill_after):
                    messages = at
                    continue
                kills += 1
                with self.subTest(name, at=at):
                    self.wait_until_alone()
                    self.assert_recovers_from_a_kill()

    def test_at_each_step_of_two_phase_commit(self):
        self.rehearse([APPEND], 'two-phase="yes"', 10)
        left_prepared = False
        for step in self.at_each_ending(self.kill_after):
            with self.subTest(step=step):
                self.wait_until_alone()
                left_prepared |= bool(self.result()["prepared"])
                self.assert_recovers_from_a_kill()
        self.assertTrue(left_prepared)

    def is_waiting(self, watcher):
        return watcher.rows("""SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
            AND pid <> pg_backend_pid() AND query LIKE '%pg_try_advisory_lock%'""")

    def test_a_rerun_waits_for_a_commit_that_is_still_on_its_way(self):
        def hold(deliver):
            self.process.kill()
            self.process.wait()
            self.rerun = self.spawn("run", "job.xml")
            self.wait_for(lambda: self.rerun.poll() is not None or self.is_waiting(watcher))
            deliver()

        self.rehearse([APPEND], 'size="6"', 10)
        # The two writers' commits, in either order.
        for step in (2, 3):
            with closing(self.db.connect()) as watcher:
                self.assertTrue(self.run_into(ENDINGS, step, hold))
            self.assertEqual(self.rerun.wait(), self.status)
            self.assertEqual(self.result(), self.expected)


class LostConnection(OnTheWire):
    def lose_each(self, commit):
        self.rehearse([APPEND], commit, 10)
        for delivered in (True, False) if THOROUGH else (True,):
            for step in self.at_each_ending(lambda deliver: delivered and deliver()):
                with self.subTest(step=step, delivered=delivered):
                    self.assert_recovers_from_a_stop()

    def test_the_answer_to_the_only_commit(self):
        self.lose_each("")
        self.run_into(ENDINGS, 1, lambda deliver: deliver())
        self.assert_said("the server may have made")

    def test_the_answer_to_each_commit_of_two_writers(self):
        self.lose_each('size="6"')

    def test_the_answer_to_each_step_of_two_phase_commit(self):
        self.lose_each('two-phase="yes"')


class StalledOwner(OnTheWire):
    def prepared_after_a_rival(self, step, timeout):
        """Stall the run at a step, with both writers prepared, and run its job on another file."""
        def stall(deliver):
            if step == BOTH_PREPARED:
                deliver()
            self.wait_for(lambda: len(self.result()["prepared"]) == 2)
            self.rowsmith("run", "job.xml", "--source", "empty.csv", "--rejects", "none.csv")
            left.extend(self.result()["prepared"])

        left = []
        self.write("empty.csv", feed([]))
        self.rehearse([APPEND], f'two-phase="yes" timeout="{timeout}"', 10)
        self.assertTrue(self.run_into(ENDINGS, step, stall))
        self.assert_recovers_from_a_stop()
        return len(left)

    def test_its_transactions_are_rolled_back_only_after_the_timeout(self):
        self.assertEqual(self.prepared_after_a_rival(BOTH_PREPARED, timeout=10), 2)
        self.assertEqual(self.prepared_after_a_rival(BOTH_PREPARED, timeout=0), 0)

    def test_they_are_left_alone_while_it_is_deciding(self):
        self.assertEqual(self.prepared_after_a_rival(DECIDED, timeout=0), 2)


class KilledServer(OnTheWire):
    def open_database(self):
        super().open_database().close()
        self.cluster = self.private_cluster()
        return Postgres(self.cluster.url())

    def test_at_each_step_of_two_phase_commit(self):
        self.rehearse([APPEND], 'two-phase="yes"', 10)
        for step in range(1, 9) if THOROUGH else (BOTH_PREPARED, DECIDED):
            with self.subTest(step=step):
                self.assertTrue(self.run_into(ENDINGS, step,
                                              lambda deliver: (deliver(), self.cluster.crash())))
                self.db.close()
                self.cluster.start()
                self.assert_recovers_from_a_stop()


class OnMariaDb:
    """On a server of its own, since prepared transactions and counters are the whole server's."""

    on_postgres, on_mariadb = False, True

    def open_database(self):
        Case.open_database(self).close()
        self.cluster = MariaDbServer("--innodb-flush-log-at-trx-commit=1")
        self.addCleanup(self.cluster.close)
        return MariaDb(self.cluster.create_database("shop"))

    def prepared(self):
        return self.db.rows("XA RECOVER")

    def wait_until_alone(self):
        self.wait_for(lambda: not self.db.others())

    def is_waiting(self, watcher):
        """Only a run that is trying for a lock goes on sending selects."""
        def selects():
            return int(watcher.rows("SHOW GLOBAL STATUS LIKE 'Com_select'")[0][1])

        vars(watcher).setdefault("first", selects())
        return selects() > watcher.first + 40


class KilledClientOnMariaDb(OnMariaDb, KilledClient):
    pass


class LostConnectionOnMariaDb(OnMariaDb, LostConnection):
    pass


class StalledOwnerOnMariaDb(OnMariaDb, StalledOwner):
    pass


class KilledServerOnMariaDb(OnMariaDb, KilledServer):
    pass
