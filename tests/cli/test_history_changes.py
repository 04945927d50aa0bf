"""`rowsmith history --run` and `--key`: what journalled runs changed."""

import random

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, EachDatabase, feed, target

TABLES = (ITEM, ITEM.replace("UNIQUE", "PRIMARY KEY"), ITEM.replace(" UNIQUE", ""))
MISSING = '<missing action="delete" limit="100%"/>'


class Changes(EachDatabase):
    def start(self, table=ITEM):
        self.schema(table)
        self.job(target(ITEM_MATCH + ITEM_MAPS + MISSING), "<journal/>")

    def night(self, **names):
        self.write("feed.csv", feed(names.items()))
        self.rowsmith("run", "job.xml")

    def of_key(self, key):
        rows = self.json("history", "job.xml", "--key", key)["rows"]
        return [(row["run"], row["outcome"], row["changes"].get("name"), row["reason"]) for row in rows]

    def test_each_run_gives_back_what_it_changed(self):
        for seed, table in enumerate(TABLES):
            chance, nights = random.Random(seed), [{}]
            self.start(table)
            for number in range(5):
                nights.append({f"K{key}": chance.choice("abc") for key in range(12)
                               if chance.random() < 0.8} | {"last": str(number)})
                self.night(**nights[-1])
            for run in range(1, 6):
                old, new = nights[-run - 1], nights[-run]
                self.rowsmith("history", "job.xml", "--run", run, "--changes", "out.jsonl")
                lines = self.read_json_lines("out.jsonl")
                self.assertEqual(sorted((line["key"]["sku"], line["changes"]["name"]) for line in lines),
                                 [(key, [old.get(key), new.get(key)]) for key in sorted(old | new)
                                  if old.get(key) != new.get(key)])
                self.assertEqual({(line["run"], line["table"], line.get("reason")) for line in lines},
                                 {(run, "item", None)})

    def test_a_key_is_followed_across_runs_and_a_new_column(self):
        self.start()
        self.night(A1="axe", A10="other")
        self.db.execute("ALTER TABLE item ADD COLUMN note TEXT")
        self.night(A1="adze", A10="another")
        self.night(A10="another")
        self.assertEqual(self.of_key("a1"), [(1, "deleted", ["adze", None], None),
                                             (2, "updated", ["axe", "adze"], None),
                                             (3, "inserted", [None, "axe"], None)])
        self.rowsmith("history", "job.xml", "--key", "A1")
        self.assert_said("name axe -> adze")
        self.rowsmith("history", "job.xml", "--key", "Z9")
        self.assert_said("no change")

    def test_an_edit_a_delete_and_an_undo_in_between_are_told(self):
        self.start(TABLES[1])
        self.night(A1="axe", B2="bolt", C3="cog")
        self.night(A1="axe", B2="bolt", C3="clip")
        self.rowsmith("undo", "job.xml")
        self.db.execute("UPDATE item SET name = 'bent' WHERE sku = 'A1'; DELETE FROM item WHERE sku = 'B2'")
        for key, name, reason in (("A1", [None, "bent"], "edited"), ("B2", None, "deleted"),
                                  ("C3", None, "undone")):
            self.assertEqual(self.of_key(key)[0][2], name)
            self.assertIn(reason, self.of_key(key)[0][3])
        self.assertEqual(self.of_key("C3")[1], (2, "inserted", [None, "cog"], None))

    def test_a_wrong_run_or_file_is_refused_and_overwrites_nothing(self):
        self.start()
        self.night(A1="axe")
        self.rowsmith("history", "job.xml", "--run", 2, status=2)
        self.assert_said("no run 2", "has 1 run")
        for name in ("job.xml", "feed.csv"):
            before = self.read(name)
            self.rowsmith("history", "job.xml", "--run", 1, "--changes", name, status=2)
            self.assertEqual(self.read(name), before)
