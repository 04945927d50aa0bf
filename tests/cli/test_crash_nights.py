"""Jobs that replace a table, keep versions or run their own SQL, killed and run again."""

import random
import signal

from harness import ITEM_MAPS, ITEM_MATCH, feed, target
from harness.faults import build_disk_faults
from test_crash import KILLS, Crashes, OnTheWire

TRACE = [f"<{name}>INSERT INTO trace SELECT '{name}', count(*) FROM item</{name}>"
         for name in ("before", "after")]
VERSIONS = '<versions start-column="since" end-column="until"/><missing action="close" limit="100%"/>'
# Each has its elements, and whether it commits in batches.
JOBS = {
    "replace": ([target(ITEM_MAPS, mode="replace"), '<rejects path="bad.csv" limit="100%"/>'], False),
    "versions": ([target(ITEM_MATCH + ITEM_MAPS + VERSIONS), '<rejects path="bad.csv"/>'], True),
    "scripts": ([*TRACE, target(ITEM_MAPS, mode="append"), '<rejects path="bad.csv"/>'], True),
}


class Nights:
    """The table starts with rows, some of which the feed changes and some of which it lacks."""

    def reset(self):
        (self.folder / "bad.csv").unlink(missing_ok=True)
        old = ", ".join(f"('{n}', 'old', '2020-01-01')" for n in range(0, 40, 2))
        self.schema(f"""CREATE TABLE item (id {self.db.serial_key}, sku TEXT, since TIMESTAMP,
                            until TIMESTAMP, name TEXT CHECK (name <> 'bad'), row_checksum TEXT);
                        CREATE TABLE trace (what TEXT, n INTEGER);
                        INSERT INTO item (sku, name, since) VALUES {old}""")

    def result(self):
        return super().result() | {
            "open": self.db.rows("SELECT sku, name FROM item WHERE until IS NULL ORDER BY 1, 2"),
            "trace": self.db.rows("SELECT * FROM trace ORDER BY 1")}

    def kill_at_random(self, is_killed_at, kills_each):
        for name, (elements, in_batches) in JOBS.items():
            self.write("feed.csv", feed((n, "bad" if n % 7 == 3 else n) for n in range(30)))
            self.job(*elements, '<commit size="8"/>' if in_batches else "")
            self.reset()
            self.status = 3
            self.rowsmith("run", "job.xml", status=self.status)
            self.expected = self.result()
            chance, kills, steps = random.Random(name), 0, 256
            while kills < kills_each:
                at = chance.randint(1, steps)
                if not is_killed_at(at):
                    steps = at
                    continue
                kills += 1
                with self.subTest(name, at=at):
                    self.assert_recovers_from_a_kill()


class OnDisk(Nights, Crashes):
    def test_killed_at_random_writes(self):
        fault = build_disk_faults(self.folder)

        def is_killed_at(write):
            self.reset()
            done = self.rowsmith("run", "job.xml", status=None, env=fault("kill", write))
            return done.returncode == -signal.SIGKILL

        self.kill_at_random(is_killed_at, KILLS / len(JOBS))


class KilledClient(Nights, OnTheWire):
    def is_killed_at(self, pattern, at):
        killed = self.run_into(pattern, at, self.kill_after)
        self.wait_until_alone()
        return killed

    def test_at_random_messages(self):
        self.kill_at_random(lambda at: self.is_killed_at(b"", at), KILLS / len(JOBS) / 2)

    def test_after_is_not_run_again_when_only_its_records_are_left(self):
        self.write("feed.csv", feed([("A", "bolt")]))
        self.job(*JOBS["scripts"][0])
        self.assertTrue(self.is_killed_at(rb"COMMIT\b", 1))
        self.load(resumed=1)
        self.assert_rows("SELECT * FROM trace ORDER BY 1", ("after", 21), ("before", 20))
