"""A sequence that is killed has written all or nothing, and running it again completes it."""

import random
import shutil
import signal

from harness import ITEM_MAPS, ITEM_MATCH, feed, target
from harness.faults import build_disk_faults
from test_crash import ENDINGS, KILLS, Crashes, OnTheWire

TABLES = ("item", "sale", "dropped", "fresh", "trace")


class Sequence:
    """Versions, an append with <after>, a drop folder, and a replace from a query."""

    def reset(self):
        shutil.rmtree(self.folder / "done", ignore_errors=True)
        for name in "ab":
            self.write(f"in/{name}.csv", feed((f"{name}{n}", n) for n in range(3)))
        plain = "".join(f"CREATE TABLE {table} (sku TEXT, name TEXT);" for table in TABLES[1:])
        self.schema(plain + """
            CREATE TABLE item (sku TEXT, name TEXT, since TIMESTAMP, until TIMESTAMP);
            INSERT INTO item (sku, name, since) VALUES ('1', 'old', '2020-01-01');
            INSERT INTO fresh VALUES ('stale', 'row')""")

    def tables(self):
        return [self.db.rows(f"SELECT sku, name FROM {table} ORDER BY 1, 2") for table in TABLES]

    def result(self):
        return {"tables": self.tables(),
                "files": sorted(str(path.relative_to(self.folder)) for path in self.folder.glob("*/*.csv")),
                "records": self.rows_of("rowsmith_resume", "SELECT * FROM rowsmith_resume")}

    def prepare(self):
        versions = '<versions start-column="since" end-column="until"/>'
        self.write("feed.csv", feed((n, n) for n in range(10)))
        self.job(target(ITEM_MATCH + ITEM_MAPS + versions), '<commit size="3"/>', "<journal/>",
                 name="item")
        self.job(target(ITEM_MAPS, "sale", mode="append"), "<journal/>",
                 "<after>INSERT INTO trace VALUES ('after', 'ran')</after>", name="sale")
        self.job(target(ITEM_MAPS, "dropped", mode="append"), "<journal/>", name="dropped",
                 source='<source type="csv" path="in/*.csv" once="yes" archive="done"/>')
        self.job(target(ITEM_MAPS, "fresh", mode="replace"), "<journal/>", name="fresh",
                 source='<source type="sql">SELECT sku, name FROM dropped ORDER BY sku</source>')
        jobs = "".join(f'<job path="{name}.xml"/>' for name in TABLES[:4])
        self.write("job.xml", f"<sequence>{jobs}</sequence>")
        self.reset()
        self.start = self.result()
        self.status = 0
        self.rowsmith("run", "job.xml")
        self.expected = self.result()

    def assert_all_or_nothing(self):
        if self.tables() != self.expected["tables"]:
            self.assertEqual(self.result(), self.start)
            self.assert_a_rerun_completes()
        elif self.result()["records"]:
            self.assert_a_rerun_completes()
        else:
            # The run is complete, so another would append again. Only its archiving may be left.
            self.rowsmith("run", "dropped.xml")
            self.assertEqual(self.result(), self.expected)

    def kill_at_random(self, is_killed_at, wanted):
        self.prepare()
        chance, kills, steps = random.Random(0), 0, 256
        while kills < wanted:
            at = chance.randint(1, steps)
            if not is_killed_at(at):
                steps = at
                continue
            kills += 1
            with self.subTest(at=at):
                self.assert_all_or_nothing()


class OnDisk(Sequence, Crashes):
    def test_killed_at_random_writes(self):
        fault = build_disk_faults(self.folder)

        def is_killed_at(write):
            self.reset()
            done = self.rowsmith("run", "job.xml", status=None, env=fault("kill", write))
            return done.returncode == -signal.SIGKILL

        self.kill_at_random(is_killed_at, KILLS)


class KilledClient(Sequence, OnTheWire):
    def is_killed_at(self, at):
        killed = self.run_into(b"", at, self.kill_after)
        self.wait_until_alone()
        return killed

    def test_at_random_messages(self):
        self.kill_at_random(self.is_killed_at, KILLS / 2)

    def test_a_commit_whose_answer_is_lost_is_not_repeated(self):
        self.prepare()
        self.assertTrue(self.run_into(ENDINGS, 1, lambda deliver: deliver()))
        self.assert_said("the server may have made")
        self.wait_until_alone()
        self.assertEqual(self.tables(), self.expected["tables"])
        self.assert_a_rerun_completes()
