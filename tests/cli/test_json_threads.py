"""JSON Lines that are parsed on several threads give what --plain gives."""

import json
import os
import random

from harness import Case, maps, target

SEEDS = int(os.environ.get("ROWSMITH_TEST_SEEDS", 3))
SCHEMA = """DROP TABLE IF EXISTS item; DROP TABLE IF EXISTS tag;
    CREATE TABLE item (sku TEXT PRIMARY KEY, name TEXT, town TEXT, row_checksum TEXT);
    CREATE TABLE tag (sku TEXT, word TEXT)"""
MAPS = f"""<match>'sku' = $sku$</match>{maps("sku", "name")}<map from="at/town" to="town"/>
    <child table="tag" each="tags"><link parent="sku" to="sku"/><map from="." to="word"/></child>"""
NAMES = ["bolt", "", None, 'a "long" bolt', "Tromsø " * 9, 1.50, [], ["one"], [1, 2], {"a": 1}]


def line(rng, number):
    members = [("sku", f"A{number}"), ("name", rng.choice(NAMES)), ("at", {"town": "Accra"}),
               ("tags", ["x", "y"][:rng.choice([0, 2, 2, 2])])]
    if rng.random() < 0.02:
        members[rng.randrange(1, 4)] = (rng.choice(["NAME", "sku", f"new{number // 700}"]), "odd")
        rng.shuffle(members)
    comma, colon = rng.choice([(", ", ": "), (",", ":"), (" ,\t", " :  ")])
    text = "{" + comma.join(f'"{k}"{colon}{json.dumps(v, ensure_ascii=False)}' for k, v in members) + "}"
    if rng.random() < 0.02:
        at = rng.randrange(1, len(text))
        text = rng.choice([text[:at], text[:at] + rng.choice('"\\,\t') + text[at:], "[1]", ""])
    return text + rng.choice(["\n", "\r\n"])


class Threads(Case):
    def outcome(self, status, *flags):
        self.schema(SCHEMA)
        done = self.rowsmith("run", "job.xml", "--json", *flags, status=status)
        summary = json.loads(done.stdout)
        rejects = [path.read_text() for path in self.folder.glob("*rejects*")]
        for path in self.folder.glob("*rejects*"):
            path.unlink()
        return ([said for said in done.stderr.splitlines() if "warning" in said], summary.get("error"), rejects,
                self.db.rows("SELECT * FROM item"), self.db.rows("SELECT * FROM tag"))

    def assert_as_plain(self, lines, status):
        self.job(target(MAPS, mode="update"), '<commit size="500"/>',
                 source='<source type="json" path="feed.jsonl"/>')
        self.write("feed.jsonl", "".join(lines))
        outcome = self.outcome(status)
        self.assertEqual(outcome, self.outcome(status, "--plain"))
        return outcome

    def test_rows_rejects_and_warnings_are_the_same(self):
        for seed in range(SEEDS):
            rng = random.Random(seed)
            with self.subTest(seed=seed):
                warnings, _, rejects, items, _ = self.assert_as_plain(
                    [line(rng, number) for number in range(5000)], 3)
                self.assertIn("new", str(warnings))
                self.assertIn("malformed JSON", rejects[0])
                self.assertGreater(len(items), 2000)

    def test_a_limit_stops_the_run_at_its_line(self):
        good = [f'{{"sku": "A{n}", "name": "b", "at": {{}}, "tags": []}}\n' for n in range(3000)]
        for bad in ('{"a":' + "[" * 200 + "]" * 200 + "}", "{" + ",".join(['"":1'] * 2001) + "}"):
            with self.subTest(bad=bad[:9]):
                _, error, *_ = self.assert_as_plain([*good[:2700], bad + "\n", *good[2700:]], 1)
                self.assertRegex(str(error), "2701.*limit|limit.*2701")
