"""The progress line, which only a terminal gets."""

import os
import pty
import select
import signal
from contextlib import closing

from harness import ITEM, Case, feed, target


class Progress(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.job(target(), '<commit size="100"/>')
        self.write("feed.csv", feed((n, "bolt") for n in range(300)))
        self.screen, self.terminal = pty.openpty()
        self.addCleanup(os.close, self.screen)
        self.addCleanup(os.close, self.terminal)
        self.shown = ""

    def shows(self, phrase):
        while select.select([self.screen], [], [], 0)[0]:
            self.shown += os.read(self.screen, 4096).decode()
        return phrase in self.shown

    def test_a_wait_for_a_lock_is_shown_and_then_erased(self):
        with closing(self.db.connect()) as writer:
            writer.execute("BEGIN IMMEDIATE")
            process = self.spawn("run", "job.xml", stderr=self.terminal)
            self.wait_for(lambda: self.shows("lock\r"), lambda: self.shown)
        self.assertIn("300 inserted", process.communicate()[0])
        self.assertTrue(self.shows("\r"))
        self.assertRegex(self.shown, r"\r +\r\Z")

    def test_rows_and_rate_are_shown_while_input_is_awaited(self):
        reader, writer = os.pipe()
        process = self.spawn("run", "job.xml", "--source", "-", stdin=reader, stderr=self.terminal)
        os.close(reader)
        with open(writer, "wb", buffering=0) as pipe:
            pipe.write((self.folder / "feed.csv").read_bytes())
            self.wait_for(lambda: self.shows("\r300 rows  "), lambda: self.shown)
        self.assertEqual(process.wait(), 0)

    def test_a_signal_ends_a_wait_for_a_lock(self):
        with closing(self.db.connect()) as writer:
            writer.execute("BEGIN IMMEDIATE")
            process = self.spawn("run", "job.xml", stderr=self.terminal)
            self.wait_for(lambda: self.shows("lock\r"), lambda: self.shown)
            process.terminate()
            self.assertEqual(process.wait(20), -signal.SIGTERM)
        self.assertTrue(self.shows("Nothing was committed"), self.shown)

    def test_a_log_is_told_of_the_wait_in_a_plain_line(self):
        log = self.write("log", "")
        with closing(self.db.connect()) as writer, open(log, "w") as stream:
            writer.execute("BEGIN IMMEDIATE")
            process = self.spawn("run", "job.xml", stderr=stream)
            self.wait_for(lambda: "lock" in self.read("log"), seconds=25)
        self.assertEqual(process.wait(), 0)
        self.assertNotIn("\r", self.read("log"))
