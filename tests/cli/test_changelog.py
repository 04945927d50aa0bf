"""Filters, repeated keys and <flow>: what turns a log of changes into a table."""

import random
from collections import Counter

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, Case, EachDatabase, feed, maps, target

STOCK = "CREATE TABLE item (sku INTEGER, qty INTEGER, row_checksum TEXT);"
STOCK_MAPS = maps("sku", "qty")
BY_OP = f"{ITEM_MATCH}<flow>$op$</flow>{STOCK_MAPS}"


class Filters(Case):
    def test_a_filtered_row_is_neither_converted_nor_a_rival(self):
        self.schema(STOCK)
        self.job('<filter>$op$ != "X"</filter>', '<unique keep="last"/>',
                 target(ITEM_MATCH + STOCK_MAPS))
        self.load("op,sku,qty\n,1,5\nX,1,6\nX,bad,bad\n", inserted=1, skipped=2)
        self.assert_rows("SELECT qty FROM item", 5)

    def test_a_filter_that_cannot_be_evaluated_rejects_the_row(self):
        self.schema(STOCK)
        self.job("<filter>$qty$ > 0</filter>", target(ITEM_MATCH + STOCK_MAPS))
        self.load("sku,qty\n1,5\n2,many\n3,\n", inserted=1, rejected=1, skipped=1)


class Unique(EachDatabase):
    def start(self, unique):
        self.schema(STOCK)
        self.job(unique, target(ITEM_MATCH + STOCK_MAPS))

    def test_keys_are_compared_as_the_target_compares_them(self):
        for keep, qty in (("first", 1), ("last", 3)):
            self.start(f'<unique keep="{keep}"/>')
            self.load("sku,qty\n7,1\n07,2\n7.0,3\n", inserted=1, superseded=2)
            self.assert_rows("SELECT qty FROM item", qty)

    def test_a_survivor_that_does_not_convert_lets_no_older_row_through(self):
        self.start('<unique keep="last"/>')
        self.load("sku,qty\n1,5\n1,many\n2,many\n2,6\n", superseded=2, rejected=1, inserted=1)
        self.assert_rows("SELECT sku, qty FROM item", (2, 6))

    def test_a_row_with_no_key_supersedes_none(self):
        self.start('<unique keep="last"/>')
        self.load("sku,qty\n,1\n,2\nx,3\nx,4\n", rejected=4)

    def test_a_key_of_its_own_serves_a_job_with_no_match(self):
        self.schema(STOCK)
        self.job('<unique keep="first"><key field="a"/><key field="b"/></unique>',
                 target(STOCK_MAPS, mode="append"))
        self.load("a,b,sku,qty\nx,yz,1,1\nxy,z,2,1\nx,yz,3,1\nx,,4,1\nx,,5,1\n,,6,1\n,,7,1\n",
                  inserted=5, superseded=2)
        self.assert_rows("SELECT sku FROM item ORDER BY 1", 1, 2, 4, 6, 7)


class UniqueAtSize(Case):
    def test_keys_that_outgrow_memory_give_the_same_survivors_from_a_pipe(self):
        rows = [(f"{n % 9000:0200}", n) for n in range(10000)]
        for keep, total in (("first", sum(range(9000))), ("last", sum(range(1000, 10000)))):
            self.schema(ITEM)
            self.job(f'<unique keep="{keep}"/>', target())
            summary = self.json("run", "job.xml", "--source", "-", "--memory", "1M",
                                input=feed(rows))
            self.assert_counts(summary, inserted=9000, superseded=1000)
            self.assert_rows("SELECT sum(name) FROM item", total)

    def test_a_columns_collation_decides_what_repeats(self):
        self.schema(ITEM.replace("sku TEXT", "sku TEXT COLLATE NOCASE"))
        self.job('<unique keep="last"/>', target())
        self.load("sku,name\nab,1\nAB,2\n", inserted=1, superseded=1)

    def test_check_warns_of_repeats_only_without_unique(self):
        self.schema(ITEM)
        self.write("feed.csv", "sku,name\na,1\nb,2\na,3\n")
        self.job(target())
        self.rowsmith("check", "job.xml")
        self.assert_said("repeats keys", "line 4", "<unique>")
        self.job('<unique keep="last"/>', target(ITEM_MATCH + ITEM_MAPS))
        self.rowsmith("check", "job.xml")
        self.assertNotIn("repeats", self.stdout + self.stderr)


class Flow(EachDatabase):
    def start(self, **settings):
        self.schema(STOCK + "INSERT INTO item (sku, qty) VALUES (1, 0), (2, 0), (2, 0);")
        self.job(target(BY_OP, **settings))

    def test_each_word_does_what_it_says(self):
        self.start()
        self.load("op,sku,qty\nupdate,1,5\nupdate,3,5\nupsert,4,5\ninsert,4,6\nskip,x,x\n"
                  "delete,9,\nmerge,1,7\n,1,8\n", updated=1, skipped=3, inserted=2, rejected=2)
        self.assert_rows("SELECT sku, qty FROM item WHERE qty > 0 ORDER BY 1, 2",
                         (1, 5), (4, 5), (4, 6))

    def test_only_upsert_follows_the_mode(self):
        self.start(mode="insert-only")
        self.load("op,sku,qty\nupsert,1,5\nupdate,1,6\n", skipped=1, updated=1)
        self.load("op,sku,qty\nupdate,1,6\n", unchanged=1)
        self.start(mode="update-only")
        self.load("op,sku,qty\nupsert,3,5\ninsert,3,6\n", skipped=1, inserted=1)

    def test_a_delete_converts_only_its_key(self):
        self.start()
        self.load("op,sku,qty\ndelete,1,many\ndelete,x,1\ndelete,,1\n", deleted=1, rejected=2)

    def test_a_delete_obeys_multi_match(self):
        for setting, outcome, left in (("error", "rejected", 2), ("skip", "skipped", 2),
                                       ("first", "deleted", 1), ("all", "deleted", 0)):
            self.start(multi_match=setting)
            self.load("op,sku,qty\ndelete,2,\n", **{outcome: 1})
            self.assert_rows("SELECT count(*) FROM item WHERE sku = 2", left)

    def test_a_row_that_others_point_at_is_not_deleted(self):
        self.schema(STOCK.replace("sku INTEGER", "sku INTEGER PRIMARY KEY") + """
            CREATE TABLE sale (sku INTEGER REFERENCES item (sku));
            INSERT INTO item (sku) VALUES (1), (2); INSERT INTO sale VALUES (1);""")
        self.job(target(BY_OP))
        self.load("op,sku,qty\ndelete,1,\ndelete,2,\n", rejected=1, deleted=1)
        self.assert_said("foreign key")

    def test_a_staging_table_is_not_deleted_from(self):
        self.schema(STOCK + STOCK.replace("item", "live"))
        self.job(target(BY_OP.replace("$op$", 'IF($op$ = "D", "delete", "upsert")'),
                        alternate_table="live"))
        self.write("feed.csv", "op,sku,qty\nD,1,1\n")
        self.refused("delet")


def reduce_log(log, keep):
    """The outcomes and the table, from the first or last image of each key in each request."""
    images = [(n, row) for n, row in enumerate(log) if row[1] != "X"]
    chosen = {(row[0], row[2]): n for n, row in (images if keep == "last" else images[::-1])}
    counts = Counter(skipped=len(log) - len(images), superseded=len(images) - len(chosen))
    table = {}
    for _, mode, sku, qty in (log[n] for n in sorted(chosen.values())):
        if mode in ("D", "R"):
            counts["deleted" if table.pop(sku, None) else "skipped"] += 1
        elif mode == "A":
            counts["rejected"] += 1
        else:
            counts[{None: "inserted", qty: "unchanged"}.get(table.get(sku), "updated")] += 1
            table[sku] = qty
    return counts, sorted(table.items())


class RecordModes(EachDatabase):
    def test_a_random_log_leaves_the_chosen_image_of_each_key(self):
        flow = """<flow>IF($mode$ IN ("D", "R"), "delete",
                           IF($mode$ IN ($NULL$, "N"), "upsert", $mode$))</flow>"""
        for seed in range(6):
            with self.subTest(seed=seed):
                chance = random.Random(seed)
                log = [(n // 15, chance.choice([None, None, *"NNXDRA"]), chance.randrange(8),
                        chance.randint(1, 2)) for n in range(90)]
                keep = chance.choice(["first", "last"])
                counts, table = reduce_log(log, keep)
                self.schema(STOCK)
                self.job('<filter>$mode$ != "X"</filter>', f'<unique keep="{keep}" per="request"/>',
                         target(ITEM_MATCH + flow + STOCK_MAPS),
                         f'<commit size="{chance.choice([4, 500])}"/>')
                self.load(feed(log, ("request", "mode", "sku", "qty")), **counts)
                self.assert_rows("SELECT sku, qty FROM item ORDER BY 1", *table)
