"""However a run is cut short, each file and each new row is loaded exactly once."""

import itertools
import os
import random
import shutil
import signal
import threading
from contextlib import closing

from harness import ITEM_MAPS, Case, PostgresCase, feed, target
from harness.faults import Proxy, build_disk_faults

KILLS = int(os.environ.get("ROWSMITH_TEST_KILLS", 8))
APPEND = target(ITEM_MAPS, mode="append")
SIZES = (3, 0, 5, 7, 1, 4)


class Nights(Case):
    """Each `set_up_` starts afresh, and gives a function that checks a finished load."""

    def skus(self):
        return sorted(int(sku) for sku, in self.db.rows("SELECT sku FROM item"))

    def set_up_drop_folder(self):
        self.schema("CREATE TABLE item (sku INTEGER, name TEXT, row_checksum TEXT)")
        for folder in ("in", "done"):
            shutil.rmtree(self.folder / folder, ignore_errors=True)
        numbers = itertools.count()
        for file, size in enumerate(SIZES):
            self.write(f"in/{file}.csv", feed((next(numbers), "x") for _ in range(size)))
        self.job(APPEND, '<commit size="4"/>', "<journal/>",
                 source='<source type="csv" path="in/*.csv" once="yes" archive="done"/>')

        def check():
            self.write("in/0-late.csv", feed([(sum(SIZES), "x")]))
            self.rowsmith("run", "job.xml")
            self.assertEqual(self.skus(), list(range(sum(SIZES) + 1)))
            self.assertEqual(os.listdir(self.folder / "in"), [])
            self.assertEqual(len(os.listdir(self.folder / "done")), len(SIZES) + 1)
            self.assert_rows("SELECT count(*) FROM rowsmith_file", len(SIZES) + 1)
        return check

    def set_up_watermark(self):
        """The highest row comes first, so a value that was not kept would skip the rest."""
        self.schema("CREATE TABLE item (sku INTEGER, name TEXT, row_checksum TEXT);"
                    "CREATE TABLE shop (sku INTEGER, name TEXT); INSERT INTO shop VALUES "
                    + ", ".join(f"({n}, 'x')" for n in range(14)))
        self.job('<variable name="SINCE" default="-1">SELECT max(sku) FROM item</variable>',
                 APPEND, '<commit size="4"/>', source="""<source type="sql">
                     SELECT * FROM shop WHERE sku > ${SINCE} ORDER BY sku DESC</source>""")

        def check():
            self.rowsmith("run", "job.xml")
            self.assertEqual(self.skus(), list(range(14)))
            self.assert_rows("SELECT * FROM rowsmith_variable")
        return check


class OnDisk(Nights):
    def test_killed_at_random_writes_and_again_while_resuming(self):
        fault = build_disk_faults(self.folder)

        def is_killed_at(write):
            done = self.rowsmith("run", "job.xml", status=None, env=fault("kill", write))
            self.assertIn(done.returncode, (0, -signal.SIGKILL), self.stderr)
            return done.returncode != 0

        for set_up in (self.set_up_drop_folder, self.set_up_watermark):
            chance, kills, writes = random.Random(set_up.__name__), 0, 256
            while kills < KILLS / 2:
                check = set_up()
                first, second = chance.randint(1, writes), chance.randint(1, 40)
                if not is_killed_at(first):
                    writes = first
                    continue
                kills += 1
                with self.subTest(set_up.__name__, first=first, second=second):
                    is_killed_at(second)
                    check()


class OnTheWire(Nights, PostgresCase):
    def is_killed_at(self, commit, delivered):
        started = threading.Event()

        def spring(deliver):
            started.wait()
            if delivered:
                deliver()
            process.kill()

        with closing(Proxy(self.db.url, self.folder, rb"COMMIT\b", commit, spring)) as proxy:
            process = self.spawn("run", "job.xml", "--database", proxy.url)
            started.set()
            process.communicate()
            return proxy.seen >= commit and proxy.sprung.wait()

    def test_killed_before_and_after_each_commit(self):
        for set_up in (self.set_up_drop_folder, self.set_up_watermark):
            for commit in itertools.count(1):
                for delivered in (True, False) if "ROWSMITH_TEST_KILLS" in os.environ else (True,):
                    check = set_up()
                    killed = self.is_killed_at(commit, delivered)
                    with self.subTest(set_up.__name__, commit=commit, delivered=delivered):
                        check()
                if not killed:
                    self.assertGreater(commit, 4)
                    break
