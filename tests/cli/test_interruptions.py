"""However a run is interrupted, it ends as it would have without the interruption."""

import os
import random
import signal

from harness import ITEM, Case, EachDatabase, feed, maps, target

SEEDS = range(int(os.environ.get("ROWSMITH_TEST_SEEDS", 12)))
FIELDS = ("op", "sku", "state", "tag")
BY_XREF = """'id' = XREFLOOKUPLOCK_BKEY("L", $sku$)"""
OPEN_ONLY = """'sku' = $sku$ AND 'state' != "closed" """
MATCHES = ["'sku' = $sku$", OPEN_ONLY, """'sku' = $sku$ AND 'state' = "open" """, BY_XREF,
           "'sku' = $sku$ OR 'tag' = $tag$", "'sku' LIKE $sku$", "'tag' = $sku$",
           """'sku' = DBLOOKUP($tag$, "", "item", "tag", "sku")"""]
VANISH = '<missing action="delete" limit="100%"/>'
# A quote that is never closed stops a run when it gets there.
DAMAGE = '"'


def table(db, key=True):
    return f"""CREATE TABLE item (id {db.serial_key if key else "INTEGER"}, sku TEXT, state TEXT,
                   tag TEXT CHECK (tag <> 'bad'), row_checksum TEXT);"""


def random_rows(chance):
    keys = "abcdefghijklmnop"
    choices = [["upsert"] * 8 + ["insert", "update", "delete", "skip"], [*keys, None],
               ["open", "open", "closed"], [*keys, "bad", None]]
    return [tuple(map(chance.choice, choices)) for _ in range(chance.randint(8, 20))]


def random_job(chance, match):
    action = chance.choice(['action="delete"', 'action="mark" column="state" value="gone"'])
    if "'state'" in match:
        action = 'action="delete"'
    scope = chance.choice(["", "", """'state' = "open" """])
    missing = f'<missing {action} limit="{chance.choice(["100%", "100%", "40%"])}">{scope}</missing>'
    inside = [f"<match>{match}</match>", chance.choice(["", "<flow>$op$</flow>"]),
              maps("sku", "state", "tag"), chance.choice([missing] * 5 + [""]),
              '<xref label="L" from="sku" side="a"/>' if match == BY_XREF else ""]
    return [chance.choice(["", '<filter>$tag$ != "c"</filter>']),
            chance.choice(["", "", '<unique keep="first"/>']),
            target("".join(inside), mode=chance.choice(["update"] * 4 + ["insert-only", "update-only"]),
                   multi_match=chance.choice(["error", "skip", "first", "all"])),
            f'<commit size="{chance.choice([1, 2, 3, 5])}" threads="{chance.choice([1, 3])}"/>']


class Interruptions(EachDatabase):
    def ending(self, schema, rows, stops):
        self.schema(schema)
        for stop in stops:
            self.stopped(feed(rows[:stop], FIELDS) + DAMAGE, "quote")
        self.write("feed.csv", feed(rows, FIELDS))
        summary = self.json("run", "job.xml", status=None)
        stored = self.db.rows("SELECT sku, state, tag, row_checksum FROM item")
        pairs = []
        if "xref" in self.read("job.xml"):
            pairs = self.db.rows("""SELECT a_key, sku, state FROM rowsmith_xref_two_way
                                    LEFT JOIN item ON CAST(id AS TEXT) = b_key""")
        return (summary.get("error"), summary["vanished"], sorted(map(repr, stored)),
                sorted(map(repr, pairs)))

    def test_random_jobs_interrupted_at_random_rows(self):
        for seed in SEEDS:
            chance = random.Random(seed)
            match = MATCHES[seed % len(MATCHES)]
            stored = ", ".join(f"('{sku}', '{state}', '{tag or 'z'}')"
                               for _, sku, state, tag in random_rows(chance) if sku and tag != "bad")
            schema = (table(self.db, key=match == BY_XREF or chance.random() < 0.7)
                      + f"INSERT INTO item (sku, state, tag) VALUES {stored};")
            job, rows = random_job(chance, match), random_rows(chance)
            stops = sorted(chance.sample(range(1, len(rows) + 1), chance.choice([1, 2])))
            with self.subTest(seed=seed, job=job, stops=stops):
                self.job(*job)
                self.assertEqual(self.ending(schema, rows, stops), self.ending(schema, rows, []))

    def interrupt(self, match, missing=VANISH):
        """Close a, insert a closed c, and stop. No row names b."""
        self.schema(table(self.db) + "INSERT INTO item (sku, state) VALUES ('a', 'open'), ('b', 'open')")
        self.job(target(f"<match>{match}</match>" + maps("sku", "state") + missing), '<commit size="1"/>')
        self.stopped("sku,state\na,closed\nc,closed\n" + DAMAGE)
        self.write("feed.csv", "sku,state\na,closed\nc,closed\n")

    def test_rows_that_the_run_made_unmatchable_stay(self):
        self.interrupt(OPEN_ONLY)
        self.load(resumed=2, vanished=1)
        self.assert_rows("SELECT sku FROM item ORDER BY 1", "a", "c")
        self.assert_rows("SELECT * FROM rowsmith_resume_missing")

    def test_with_no_record_of_what_was_matched_nothing_vanishes(self):
        for loss in ("DROP TABLE rowsmith_resume_missing",
                     "DELETE FROM rowsmith_resume_missing WHERE last_position = 2"):
            self.interrupt(OPEN_ONLY)
            self.db.execute(loss)
            self.load(resumed=2)
            self.assert_said("no missing rows were deleted")

    def test_the_limit_is_a_share_of_the_rows_that_the_first_run_found(self):
        self.interrupt("'sku' = $sku$", '<missing action="delete" limit="40%"/>')
        self.stopped(None, "1 of 2 rows")

    def test_a_batch_of_only_skipped_rows_with_a_locking_lookup(self):
        self.schema(table(self.db))
        self.job('<filter>$state$ != "x"</filter><commit size="1"/>', target(
            f'<match>{BY_XREF}</match><xref label="L" from="sku" side="a"/>' + maps("state") + VANISH))
        self.load("sku,state\na,y\nb,x\nc,y\n", inserted=2, skipped=1)


class WhileSkipping(Case):
    def test_a_signal_reports_all_that_is_committed(self):
        self.schema(ITEM)
        self.job(target(), '<commit size="10000"/>')
        self.stopped(feed((n, "x") for n in range(20000)) + DAMAGE)
        # It cannot skip more rows than it has room to name.
        run = self.spawn("run", "job.xml", "--debug")
        self.wait_for(lambda: "resumed" in run.stderr.readline())
        run.send_signal(signal.SIGINT)
        self.assertIn("committed 20000 rows, through line 20001", run.stderr.read())
