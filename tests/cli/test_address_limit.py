"""Runs under `ulimit -v`."""

import resource
from pathlib import Path

from harness import ITEM, Case, feed, target
from harness.case import ROWSMITH


def within(mebibytes):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20,) * 2)}


class AddressLimit(Case):
    def setUp(self):
        super().setUp()
        if any(name in Path(ROWSMITH).read_bytes() for name in (b"__asan_init", b"__tsan_init")):
            self.skipTest("a sanitizer reserves more addresses than any limit allows")
        self.schema(ITEM)
        self.job(target())

    def test_threads_do_not_use_up_the_limit(self):
        self.write("feed.csv", feed((n, "x" * 100) for n in range(50000)))
        self.assert_counts(self.json("run", "job.xml", **within(170)), inserted=50000)

    def test_running_out_of_memory_is_an_error_with_its_json(self):
        self.write("feed.csv", feed([(1, "x" * (60 << 20))]))
        self.assertIn("out of memory", self.json("run", "job.xml", status=1, **within(150))["error"])
        self.assert_said("hint:")
        self.assert_rows("SELECT * FROM item")
