"""Several writers and several processes leave the table that one would."""

import json
import random
import subprocess
from collections import Counter

from harness import (ITEM, ITEM_MAPS, ITEM_MATCH, OUTCOMES, EachDatabase, Postgres, PostgresCase,
                     feed, maps, target)

CHECKED = ITEM.replace("name TEXT", "name TEXT CHECK (name <> 'bad')")
TABLE = "SELECT sku, name, row_checksum FROM item ORDER BY 1, 2"
OURS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


def busy_feed():
    chance = random.Random(7)
    return feed((chance.randrange(60), chance.choice(["a", "b", "c", "bad"])) for _ in range(200))


def outcomes(*summaries):
    return sum((Counter({name: one[name] for name in OUTCOMES}) for one in summaries), Counter())


def run_shards(case, count):
    runs = [case.spawn("run", "job.xml", "--json", "--shard", f"{shard}/{count}")
            for shard in range(1, count + 1)]
    summaries = [json.loads(run.communicate()[0]) for run in runs]
    case.assertEqual([one["error"] for one in summaries if "error" in one], [])
    case.assertTrue(all(one["read"] for one in summaries))
    return outcomes(*summaries)


def one_process(case, schema, *elements):
    """The outcomes and table of a plain run. The table is then emptied."""
    case.schema(schema)
    case.job(*elements)
    case.write("feed.csv", busy_feed())
    expected = outcomes(case.json("run", "job.xml", "--plain", status=None)), case.db.rows(TABLE)
    case.db.execute("DELETE FROM item")
    return expected


class Threads(PostgresCase):
    def connection(self, settings):
        job = self.read("job.xml")
        self.write("job.xml", job.replace("<connection", f"<connection {settings}"))

    def plan(self, schema=ITEM, job=target(), commit='size="10"'):
        self.schema(schema)
        self.job(job, f'<commit threads="4" {commit}/>')
        self.write("feed.csv", "sku,name\n")
        self.rowsmith("check", "job.xml")
        return self.stdout + self.stderr

    def test_repeated_keys_and_refused_rows_come_out_as_with_one(self):
        expected = one_process(self, CHECKED, target())
        for commit in ('size="30"', 'size="30" two-phase="yes"', 'two-phase="yes"'):
            self.job(target(), f'<commit threads="4" {commit}/>')
            summary = self.json("run", "job.xml", status=3)
            self.assertEqual((outcomes(summary), self.db.rows(TABLE)), expected)
            self.db.execute("DELETE FROM item")
        self.assert_rows("SELECT * FROM rowsmith_decision")

    def test_check_says_why_there_is_only_one(self):
        self.assertIn("uses 4 writers", self.plan())
        lookup = """<map to="name" formula='DBLOOKUP($name$, "", "item", "sku", "name")'/>"""
        by_id = target('<match by="request-id"/>' + ITEM_MAPS)
        for reason, settings in {
            "neither a commit size": {"commit": ""},
            "second unique index": {"schema": ITEM.replace("name TEXT", "name TEXT UNIQUE")},
            "self-reference": {"schema": ITEM.replace("name TEXT", "name TEXT REFERENCES item (sku)")},
            "triggers": {"schema": ITEM + """CREATE TRIGGER t BEFORE UPDATE ON item FOR EACH ROW
                                             EXECUTE FUNCTION suppress_redundant_updates_trigger()"""},
            "not ANDed": {"job": target("<match>'sku' LIKE $sku$</match>" + ITEM_MAPS)},
            "lookups": {"job": target(ITEM_MATCH + maps("sku") + lookup)},
            "next number": {"schema": ITEM.replace("TEXT UNIQUE", "serial PRIMARY KEY"), "job": by_id},
        }.items():
            self.assertRegex(self.plan(**settings), f"uses one writer: .*{reason}")

    def test_the_pool_bounds_the_connections_at_work_and_at_rest(self):
        for settings, active, idle in (('max-active="3"', 3, 2), ('max-idle="0"', 4, 1),
                                       ('max-idle="4"', 4, 4)):
            self.schema(ITEM + "ALTER TABLE item ADD pid integer DEFAULT pg_backend_pid()")
            self.job(target(), '<commit threads="4" size="1000"/>')
            self.connection(settings)
            run = self.spawn("run", "job.xml", "--source", "-", stdin=subprocess.PIPE)
            print(feed((n, "a") for n in range(60)), file=run.stdin, flush=True)
            self.wait_for(lambda: self.db.rows("SELECT count(*) FROM item") == [(60,)])
            self.assert_rows("SELECT count(DISTINCT pid) FROM item", active)
            self.wait_for(lambda: self.db.rows(f"SELECT count(*) {OURS}") == [(idle,)])
            summary, remarks = run.communicate("".join(f"{n},b\n" for n in range(30, 90)))
            self.assertIn("90 inserted, 30 updated", summary, remarks)

    def test_the_next_run_may_use_another_number(self):
        rows = [(n, "bad" if n in (25, 55) else "a") for n in range(80)]
        self.schema(CHECKED.replace("UNIQUE", ""))
        for threads, mended in ((3, 25), (2, 55)):
            self.job(target(ITEM_MAPS, mode="append"),
                     f'<commit threads="{threads}" size="10" fallback="no"/>')
            self.stopped(feed(rows), f"feed.csv:{mended + 2}")
            rows[mended] = (mended, "a")
        self.job(target(ITEM_MAPS, mode="append"))
        self.load(feed(rows), resumed=50, inserted=30)
        self.assert_rows("SELECT count(*), count(DISTINCT sku) FROM item", (80, 80))

    def test_with_two_phase_and_no_size_a_stopped_run_writes_nothing(self):
        self.schema(CHECKED)
        self.job(target(), '<commit threads="3" two-phase="yes" fallback="no"/>')
        self.stopped(feed([*((n, "a") for n in range(40)), (40, "bad")]), "nothing was committed")
        self.assert_rows(TABLE)


class Shards(EachDatabase):
    def test_together_they_do_what_one_process_does(self):
        for schema, *job in ((CHECKED, target()), (CHECKED, '<unique keep="last"/>', target()),
                             (CHECKED.replace("UNIQUE", ""), target(ITEM_MAPS, mode="append"))):
            expected = one_process(self, schema, *job)
            self.job(*job, '<commit size="20"/>')
            self.assertEqual((run_shards(self, 3), self.db.rows(TABLE)), expected)

    def test_each_resumes_by_itself(self):
        self.schema(CHECKED.replace("UNIQUE", ""))
        self.job(target(ITEM_MAPS, mode="append"), '<commit size="2" fallback="no"/>')
        rows = [(n, "a") for n in range(12)]
        self.stopped(feed([*rows[:10], (10, "bad"), rows[11]]), arguments=["--shard", "1/2"])
        self.load(feed(rows), "--shard", "2/2", inserted=6)
        self.load(None, "--shard", "1/2", resumed=4, inserted=2)
        self.assert_rows("SELECT count(*), count(DISTINCT sku) FROM item", (12, 12))

    def test_vanished_rows_cannot_be_told_from_one(self):
        self.schema(ITEM)
        self.job(target(ITEM_MATCH + ITEM_MAPS + '<missing action="delete"/>'))
        self.write("feed.csv", busy_feed())
        self.refused("<missing>", arguments=["--shard", "1/2"])


class ScalingOut(PostgresCase):
    def test_three_shards_fill_partitions_on_two_other_servers(self):
        expected = one_process(self, CHECKED, target())
        self.schema("""CREATE EXTENSION postgres_fdw;
            CREATE TABLE item (sku text, name text, row_checksum text) PARTITION BY HASH (sku)""")
        servers = []
        for number in range(2):
            cluster = self.private_cluster()
            servers.append(Postgres(cluster.url()))
            self.addCleanup(servers[-1].close)
            servers[-1].execute(CHECKED)
            self.db.execute(f"""
                CREATE SERVER far{number} FOREIGN DATA WRAPPER postgres_fdw
                    OPTIONS (host '{cluster.home}', dbname 'postgres',
                             options '-c lock_timeout=30s');
                CREATE USER MAPPING FOR tester SERVER far{number} OPTIONS (user 'tester');
                CREATE FOREIGN TABLE item{number} PARTITION OF item
                    FOR VALUES WITH (MODULUS 2, REMAINDER {number})
                    SERVER far{number} OPTIONS (table_name 'item')""")
        self.job(target(), '<commit size="20"/>')
        self.assertEqual((run_shards(self, 3), self.db.rows(TABLE)), expected)
        self.assertTrue(all(server.rows(TABLE) for server in servers))

        # Of two rows at the same place on their servers, only the one with the key may be locked.
        held = dict(servers[0].rows("SELECT ctid::text, sku FROM item"))
        twins = [sku for place, sku in servers[1].rows("SELECT ctid::text, sku FROM item")
                 if place in held]
        servers[0].execute("BEGIN; SELECT FROM item FOR UPDATE")
        self.load(f"sku,name\n{twins[0]},one\n", updated=1)
        self.load(f"sku,name\n{twins[1]},two\n", "--plain", updated=1)
