"""Random feeds leave what handling their rows one at a time would, however they are batched."""

import random
from collections import Counter
from dataclasses import dataclass, field

from harness import ITEM_MATCH, EachDatabase, checksum, feed, maps, target

SEEDS = range(12)
FIELDS = ("sku", "qty", "tag")


@dataclass
class Model:
    """The table item, and the rules for one row."""

    mode: str
    compare: str
    multi_match: str
    unique_tags: bool
    rows: list = field(default_factory=list)

    def schema(self, serial_key):
        return f"""CREATE TABLE item (id {serial_key}, sku TEXT, qty INTEGER CHECK (qty >= 0),
                       tag TEXT {"UNIQUE" if self.unique_tags else ""}, row_checksum TEXT);
                   CREATE INDEX by_sku ON item (sku);"""

    def allows(self, new, replaced):
        others = [row["tag"] for row in self.rows if not any(row is old for old in replaced)]
        tags = others + [new["tag"]] * max(len(replaced), 1)
        clash = self.unique_tags and new["tag"] is not None and tags.count(new["tag"]) > 1
        return not clash and (new["qty"] or 0) >= 0

    def differs(self, row, new):
        compared = {"checksum": ["row_checksum"], "fields": FIELDS}.get(self.compare)
        return not compared or any(row[name] != new[name] for name in compared)

    def insert(self, new):
        if self.mode == "update-only":
            return "skipped"
        if not self.allows(new, []):
            return "rejected"
        self.rows.append(new)
        return "inserted"

    def update(self, matches, new):
        if len(matches) > 1 and self.multi_match in ("error", "skip"):
            return "rejected" if self.multi_match == "error" else "skipped"
        if self.mode == "insert-only":
            return "skipped"
        chosen = matches if self.multi_match == "all" else matches[:1]
        stale = [row for row in chosen if self.differs(row, new)]
        if stale and not self.allows(new, stale):
            return "rejected"
        for row in stale:
            row.update(new)
        return "updated" if stale else "unchanged"

    def apply(self, sku, qty, tag):
        if sku is None or qty == "many":
            return "rejected"
        new = {"sku": sku, "qty": qty and int(float(qty)), "tag": tag}
        new["row_checksum"] = checksum(**new)
        matches = [row for row in self.rows if row["sku"] == sku]
        return self.update(matches, new) if matches else self.insert(new)

    def table(self):
        return Counter(tuple(row.values()) for row in self.rows)


def random_feed(chance):
    keys = [f"k{number}" for number in range(chance.choice([4, 30]))] + [None]
    quantities = ["1", "1", "1", "01", "1.0", "2", "-1", "many", None]
    tags = [None] * 6 + ["red", "green", "blue"]
    return [(chance.choice(keys), chance.choice(quantities), chance.choice(tags))
            for _ in range(chance.randint(1, 70))]


class OneRowAtATime(EachDatabase):
    def start(self, chance):
        mode = chance.choice(["update", "update", "update", "insert-only", "update-only"])
        model = Model(mode, chance.choice(["checksum", "checksum", "fields", "none"]),
                      chance.choice(["error", "skip", "first", "all"]), chance.random() < 0.4)
        stored = ["k0", "k1"] if mode == "insert-only" else ["k0", "k1", "k1", "k2"]
        model.rows = [{"sku": sku, "qty": 1, "tag": None, "row_checksum": None} for sku in stored]
        self.schema(model.schema(self.db.serial_key) + "".join(
            f"INSERT INTO item (sku, qty) VALUES ('{sku}', 1);" for sku in stored))
        return model

    def load_a_day(self, model, chance):
        rows = random_feed(chance)
        outcomes = [model.apply(*row) for row in rows]
        size = chance.choice(["", 'size="1"', 'size="2"', 'size="7"', 'size="50"'])
        self.job(target(ITEM_MATCH + maps(*FIELDS), mode=model.mode, compare=model.compare,
                        multi_match=model.multi_match),
                 f'<commit {size} threads="{chance.randint(1, 3)}"/>')
        options = chance.choice([[], [], ["--plain"], ["--changes", "changes.jsonl"]])
        self.load(feed([(*row, "x") for row in rows], [*FIELDS, "unused"]), "--rejects", "bad.csv",
                  *options, **Counter(outcomes))

        stored = self.db.rows("SELECT sku, qty, tag, row_checksum FROM item")
        self.assertEqual(Counter(stored), model.table())
        lines = list(enumerate(outcomes, 2))
        if "rejected" in outcomes:
            self.assertEqual([int(row["rowsmith_line"]) for row in self.read_csv("bad.csv")],
                             [line for line, outcome in lines if outcome == "rejected"])
        if "--changes" in options:
            told = [(row["line"], row["outcome"]) for row in self.read_json_lines("changes.jsonl")]
            self.assertEqual(told, [pair for pair in lines if pair[1] != "unchanged"])

    def test_three_days_of_feeds_give_the_models_outcomes_and_table(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                chance = random.Random(seed)
                model = self.start(chance)
                for _ in range(3):
                    self.load_a_day(model, chance)
