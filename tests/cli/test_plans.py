"""The tuned plan leaves what the plain one does: the same tables, outcomes and rejects."""

import os
import random
import subprocess

from harness import ITEM, OUTCOMES, EachDatabase, feed, maps, target

SEEDS = range(int(os.environ.get("ROWSMITH_TEST_SEEDS", 10)))
FIELDS = ("op", "sku", "part", "qty", "tag")

NUMBERS = ["1", "01", "1.0", "2", "2.50", "2.5", "-0", "0", "1e2", "100", "9007199254740993", "x"]
WORDS = ["a", "A", "a ", "b", "B", "é", "É", "1", "01", "1.0", " "]
# The key column's type, with keys from a feed and stored ones that it may take for the same.
SQLITE_KEYS = [
    *((f"TEXT {collation}", WORDS, ["'a'", "'B'", "1", "x'61'"])
      for collation in ("", "COLLATE NOCASE", "COLLATE RTRIM")),
    *((kind, NUMBERS, ["1", "2.5", "'x'", "9007199254740992"])
      for kind in ("INTEGER", "REAL", "NUMERIC", "DECIMAL TEXT")),
    ("", WORDS, ["1", "'1'", "1.5", "x'61'"]),
]
POSTGRES_KEYS = [
    *((kind, WORDS, ["'a'", "'B'", "'1'"]) for kind in ("text", "char(3)", "varchar(2)")),
    *((kind, NUMBERS, ["1", "2.0", "100"])
      for kind in ("bigint", "numeric", "numeric(20,2)", "real", "double precision")),
]
MARIADB_KEYS = [
    *((f"VARCHAR(3) {collation}", [*WORDS, "e", "ß", "s", "ss", "😀", "😁"], ["'a'", "'B'", "'1'"])
      for collation in ("COLLATE utf8mb4_general_ci", "CHARSET utf8mb4", "COLLATE utf8mb4_bin",
                        "COLLATE utf8mb4_unicode_ci", "CHARSET latin1")),
    *((kind, NUMBERS, ["1", "2.0", "100"])
      for kind in ("BIGINT UNSIGNED", "DECIMAL(20,2)", "FLOAT", "DOUBLE")),
]
MATCHES = ["'sku' = $sku$", "'sku' = $sku$ AND 'part' = $part$", "'part' = $part$ AND 'sku' = $sku$",
           "'sku' = $sku$ AND 'qty' = 1", "'sku' = $sku$ OR 'tag' = $tag$",
           "'sku' = $sku$ AND 'part' = $part$ AND 'part' != $NULL$"]
INDEXES = ["", "CREATE INDEX by_key ON item (sku, part);",
           "CREATE UNIQUE INDEX by_key ON item (sku, part);"]
EVICTION = "DELETE FROM item WHERE qty = 2 AND NEW.qty = 3;"


def random_rows(chance, keys):
    choices = [["upsert"] * 6 + ["insert", "update", "delete", "delete", "skip"], [*keys, None],
               ["p", "p", "q", None], ["1", "1", "1", "2", "3", "-1", "many", None],
               [None] * 4 + ["red", "Red", "blue"]]
    return [tuple(map(chance.choice, choices)) for _ in range(chance.randint(20, 80))]


class BothPlans(EachDatabase):
    def random_schema(self, chance, kind, stored):
        trigger = self.pick(
            sqlite=f"CREATE TRIGGER evict AFTER INSERT ON item BEGIN {EVICTION} END;",
            postgres=f"""CREATE FUNCTION evict() RETURNS trigger LANGUAGE plpgsql
                             AS $$ BEGIN {EVICTION} RETURN NULL; END $$;
                         CREATE TRIGGER evict AFTER INSERT ON item
                             FOR EACH ROW EXECUTE FUNCTION evict();""",
            mariadb="CREATE TRIGGER up BEFORE INSERT ON item FOR EACH ROW SET NEW.qty = NEW.qty + 1;")
        rows = ", ".join(f"({key}, 'p', 1)" for key in stored)
        skip = "ON DUPLICATE KEY UPDATE qty = 1" if self.on_mariadb else "ON CONFLICT DO NOTHING"
        return f"""CREATE TABLE item (id {self.db.serial_key}, sku {kind}, part VARCHAR(9),
                       qty INTEGER CHECK (qty >= 0), tag TEXT {chance.choice(["", "", "UNIQUE"])},
                       row_checksum TEXT);
                   {chance.choice(INDEXES)} {chance.choice(["", "", "", "", trigger])}
                   INSERT INTO item (sku, part, qty) VALUES {rows} {skip};"""

    def random_job(self, chance):
        empty_key = chance.choice(["", "", ' empty-key="match"'])
        match = f"<match{empty_key}>{chance.choices(MATCHES, [4, 4, 2, 1, 1, 2])[0]}</match>"
        quantity = chance.choice(["", "", 'empty="keep"', 'checksum="no"', 'update="no"'])
        inside = (match + chance.choice(["", "<flow>$op$</flow>"]) + maps("sku", "part", "tag")
                  + f'<map from="qty" to="qty" {quantity}/>')
        return [target(inside, mode=chance.choice(["update"] * 4 + ["insert-only", "update-only"]),
                       compare=chance.choice(["checksum", "checksum", "fields", "fields", "none"]),
                       multi_match=chance.choice(["error", "skip", "first", "all"])),
                chance.choice(["", "", "", '<unique keep="first"/>', '<unique keep="last"/>'])]

    def outcome(self, *options):
        summary = self.json("run", "job.xml", "--rejects", "bad.csv", *options, status=None)
        self.assertNotIn("error", summary)
        rejects = self.read_csv("bad.csv") if summary["rejected"] else []
        stored = self.db.rows("SELECT sku, part, qty, tag, row_checksum FROM item")
        return ({name: summary[name] for name in (*OUTCOMES, "tables")},
                [(row["rowsmith_line"], row["rowsmith_reason"]) for row in rejects],
                sorted(map(repr, stored)))

    def outcomes(self, schema, days, *options):
        self.schema(schema)
        for rows in days:
            self.write("feed.csv", feed(rows, FIELDS))
            yield self.outcome(*options)

    def test_random_jobs_on_random_tables(self):
        for seed in SEEDS:
            chance = random.Random(seed)
            kinds = self.pick(sqlite=SQLITE_KEYS, postgres=POSTGRES_KEYS, mariadb=MARIADB_KEYS)
            kind, keys, stored = kinds[seed % len(kinds)]
            schema, job = self.random_schema(chance, kind, stored), self.random_job(chance)
            days = [random_rows(chance, keys), random_rows(chance, keys)]
            with self.subTest(seed=seed, schema=schema, job=job):
                source = '<source type="csv" path="feed.csv" trim="no"/>'
                self.job(*job, source=source)
                plain = list(self.outcomes(schema, days, "--plain"))
                size = chance.choice(["", 'size="3"', 'size="25"'])
                self.job(*job, f'<commit {size} threads="3" queue="{chance.choice([5, 6000])}"/>',
                         source=source)
                self.assertEqual(list(self.outcomes(schema, days)), plain)

    def test_a_checksum_that_differs_in_any_way_is_a_change(self):
        digit = "substr({0}, 1, {1}) || CASE substr({0}, {1} + 1, 1) WHEN '0' THEN '1' ELSE '0' END"
        spoilers = ["upper({0})", "{0} || ' '", "substr({0}, 2)", "'x' || substr({0}, 2)", "NULL"]
        spoilers += [digit.replace("{1}", str(n)) + f" || substr({{0}}, {n + 2})" for n in range(64)]
        self.job(target())
        self.write("feed.csv", feed((n, "name") for n in range(100)))
        for options in ([], ["--plain"]):
            self.schema(ITEM)
            self.json("run", "job.xml")
            self.db.execute(";".join(
                f"UPDATE item SET row_checksum = {spoiler.format('row_checksum')} WHERE sku = '{n}'"
                for n, spoiler in enumerate(spoilers)))
            self.assert_counts(self.json("run", "job.xml", *options), updated=69, unchanged=31)

    def test_keys_that_outgrow_memory(self):
        def rows(first, last, name):
            return feed((f"{n:0300}", name if n % 50 else n) for n in range(first, last))

        for schema in (ITEM, ITEM.replace("UNIQUE", "")):
            self.schema(schema)
            self.job(target())
            self.write("feed.csv", rows(0, 3000, "old"))
            self.assert_counts(self.json("run", "job.xml", "--memory", "1M"), inserted=3000)
            self.write("feed.csv", rows(2000, 3500, "new"))
            self.assert_counts(self.json("run", "job.xml", "--memory", "1M"),
                               updated=980, unchanged=20, inserted=500)

    def test_repeated_keys_on_both_sides_of_the_memory_limit(self):
        chance = random.Random(1)
        keys = [f"{n:0300}" for n in range(4000)]
        stored = [(key, "old") for key in keys[:3000] + chance.sample(keys[:3000], 300)]
        rows = [(chance.choice(keys), chance.choice(["old", "new"])) for _ in range(3000)]
        results = []
        for options in (["--memory", "1M"], ["--plain"]):
            self.schema(ITEM.replace("UNIQUE", "") + "CREATE INDEX by_sku ON item (sku);")
            self.job(target(maps("sku", "name"), mode="append"))
            self.write("feed.csv", feed(stored))
            self.json("run", "job.xml")
            self.job(target(**{"multi-match": "skip"}))
            self.write("feed.csv", feed(rows))
            summary = self.json("run", "job.xml", *options)
            results.append(([summary[n] for n in ("inserted", "updated", "unchanged", "skipped")],
                            self.db.rows("SELECT sku, name FROM item ORDER BY 1, 2")))
        self.assertEqual(*results)
        self.assertNotIn(0, results[0][0])

    def test_another_writer_between_batches(self):
        for options in ([], ["--plain"]):
            self.schema(ITEM.replace("UNIQUE", ""))
            self.job(target(), '<commit size="100"/>')
            run = self.spawn("run", "job.xml", "--source", "-", *options, stdin=subprocess.PIPE)
            print(feed([("gone", 1), ("moved", 1), ("edited", 1)]), file=run.stdin, flush=True)
            self.wait_for(lambda: self.db.rows("SELECT count(*) FROM item") == [(3,)])
            self.db.execute("""DELETE FROM item WHERE sku = 'gone';
                               UPDATE item SET sku = 'new' WHERE sku = 'moved';
                               UPDATE item SET name = '0', row_checksum = '' WHERE sku = 'edited'""")
            summary, remarks = run.communicate("gone,1\nmoved,2\nedited,1\nnew,3\n")
            self.assertIn("7 rows read: 5 inserted, 2 updated", summary, remarks)
            self.assert_rows("SELECT sku, name FROM item ORDER BY 1",
                             ("edited", "1"), ("gone", "1"), ("moved", "2"), ("new", "3"))
