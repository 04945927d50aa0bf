"""JSON records inside a wrapper, and values that are taken whole."""

import json
import random

from harness import ITEM, ITEM_MATCH, Case, EachDatabase, PostgresCase, maps, target

NAMES = "SELECT name FROM item ORDER BY sku"


def read_with(case, settings="", name='from="name"'):
    case.job(target(ITEM_MATCH + maps("sku") + f'<map {name} to="name"/>'),
             source=f'<source type="json" path="feed.json" {settings}/>')


class Wrapped(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)

    def send(self, content, *arguments, **counts):
        self.load(content, *arguments, file="feed.json", **counts)

    def test_records_are_found_among_other_members_and_on_every_page(self):
        read_with(self, 'record="/result/items"')
        page = {"links": [{"sku": "no"}], "result": {"n": 1.5, "items": [{"sku": 1, "name": "a"}]}, "z": None}
        self.send(json.dumps(page, indent=1), inserted=1)
        self.send(json.dumps(page) + '\n{"result": {"items": {"sku": 2, "name": "b"}}}', unchanged=1, inserted=1)
        self.send('{"result": {"items": []}}')
        self.assert_rows(NAMES, "a", "b")

    def test_a_file_larger_than_one_read_loses_no_record(self):
        read_with(self, 'record="/data"')
        rng = random.Random(1)
        rows = [{"sku": n, "name": "é\\" * rng.randrange(200)} for n in range(2000)]
        self.send(json.dumps({"before": list(range(100000)), "data": rows}), inserted=2000)
        self.assert_rows("SELECT sum(length(name)) FROM item", sum(len(row["name"]) for row in rows))

    def test_a_wrong_path_is_refused_with_the_likely_one(self):
        self.write("feed.json", '{"result": {"items": [{"sku": 1}]}}')
        for record in ["/items", "/result/item", "/result"]:
            read_with(self, f'record="{record}"')
            self.refused('record="/result/items"')

    def test_a_wrapper_that_is_cut_short_stops_the_run(self):
        read_with(self, 'record="/data"')
        for rest in ["", "]", '], "n"', '], "n": 1', "],}", "]} x"]:
            self.stopped('{"data": [{"sku": 1}' + rest, "malformed", file="feed.json")

    def test_values_from_outside_reach_the_record_and_its_rejects(self):
        read_with(self, 'record="/orders/lines"', 'from="../who"')
        self.send('{"orders": [{"who": "a", "lines": [{"sku": 1}]}, {"lines": [{"sku": 2}]},'
                  '{"who": "c", "lines": [{}]}]}', "--rejects", "r.jsonl", inserted=2, rejected=1)
        self.write("mended.jsonl", self.read("r.jsonl").replace("{", '{"sku": 3, ', 1))
        self.send(None, "--source", "mended.jsonl", inserted=1)
        self.assert_rows(NAMES, "a", None, "c")
        self.stopped('{"orders": [{"lines": [{"sku": 1}], "who": "a"}]}', "comes after", file="feed.json")

    def draft(self, content):
        self.write("feed.json", content)
        self.rowsmith("new", "feed.json", "new.db", f"t{len(content)}", "--append", "--create",
                      "-o", f"{len(content)}.xml")
        return self.read(f"{len(content)}.xml")

    def test_new_tells_a_wrapper_from_a_record_with_parts(self):
        job = self.draft('{"id": 7, "items": [{"sku": 1}, {"sku": 2}]}')
        self.assertNotIn("record=", job)
        job = self.draft('{"a": 1, "data": [{"sku": 1}]}\n{"a": 2, "data": []}\n')
        self.assertNotIn("record=", job)
        job = self.draft('{"count": 1, "links": [{"a": 1}, {"a": 2}], "page": {"data": [{"sku": 1}]}}')
        self.assertIn('record="/page/data"', job)

    def test_a_comment_or_a_fence_is_named(self):
        read_with(self)
        self.stopped('// export\n[\n{"sku": 1}\n]', "a comment", file="feed.json")
        self.stopped('```json\n[{"sku": 1}]\n```', "Markdown", file="feed.json")
        self.send('# export\n{"sku": 1, "name": "a"}\n', inserted=1, rejected=1)


def draw(rng, depth=0):
    def text():
        return "".join(rng.choice('ab"\\/\n\x01\x7fé\uff5e😀') for _ in range(rng.randrange(4)))

    kind = rng.randrange(6 if depth < 3 else 4)
    if kind == 4:
        return [draw(rng, depth + 1) for _ in range(rng.randrange(3))]
    if kind == 5:
        return {text(): draw(rng, depth + 1) for _ in range(rng.randrange(4))}
    return [None, True, rng.randrange(-9, 9), text()][kind]


class Whole(EachDatabase):
    def test_any_value_is_stored_as_its_canonical_text(self):
        self.schema(ITEM)
        read_with(self, name='from="v" type="json"')
        rng = random.Random(2)
        values = [draw(rng) for _ in range(300)]
        feed = [{"sku": f"{n:03}", "v": value} for n, value in enumerate(values)]
        self.load(json.dumps(feed, indent=1), file="feed.json", inserted=300)
        self.assert_rows(NAMES, *(None if value is None else json.dumps(
            value, sort_keys=True, separators=(",", ":"), ensure_ascii=False) for value in values))

    def test_arrays_and_objects_pass_through_formulas_and_derived_fields(self):
        values = ([1], {"b": 1, "a": ["x"]}, [], None, 7, '{"c": 2}')
        self.write("feed.json", json.dumps([{"sku": n, "v": v} for n, v in enumerate(values)]))
        either = 'COALESCE($v$, "{}")'
        for value in ('from="either"', f"formula='{either}'"):
            self.schema(ITEM)
            self.job(f'<derive name="either">{either}</derive>',
                     target(f'{ITEM_MATCH}{maps("sku")}<map {value} to="name" type="json"/>'),
                     source='<source type="json" path="feed.json"/>')
            self.load(inserted=6)
            self.assertEqual(self.stderr, "")
            self.assert_rows(NAMES, "[1]", '{"a":["x"],"b":1}', "[]", "{}", "7", '{"c":2}')

    def test_text_must_parse_and_repeat_no_member(self):
        self.schema(ITEM)
        self.job(target(ITEM_MATCH + maps("sku") + '<map from="name" to="name" type="json"/>'))
        self.load('sku,name\n1,"[1.50, 1E2]"\n2,[1\n3,"{""a"":1,""\\u0061"":2}"\n', inserted=1, rejected=2)
        self.assert_rows(NAMES, "[1.50,1E2]")


class JsonColumn(PostgresCase):
    FEED = "".join(f'{{"sku": {n}, "name": {value}}}\n'
                   for n, value in enumerate(['"{\\"a\\": 1}"', "7", "[1]", '"123"', "{}"]))

    def setUp(self):
        super().setUp()
        self.schema("CREATE TABLE item (sku text PRIMARY KEY, name jsonb, row_checksum text)")

    def test_a_mapping_with_no_type_rejects_what_the_column_would_misread(self):
        read_with(self)
        self.load(self.FEED, file="feed.json", inserted=2, rejected=3)
        self.assert_rows("SELECT jsonb_typeof(name) FROM item ORDER BY sku", "object", "number")

    def test_new_takes_a_nested_value_whole(self):
        self.write("feed.json", self.FEED)
        self.rowsmith("new", "feed.json", self.db.url, "item", "--key", "sku", "-o", "job.xml")
        self.load(None, inserted=5)
        self.assert_rows("SELECT jsonb_typeof(name) FROM item ORDER BY sku",
                         "string", "number", "array", "string", "object")


class JsonDomain(JsonColumn):
    def setUp(self):
        super().setUp()
        self.schema("CREATE DOMAIN document AS jsonb;"
                    "CREATE TABLE item (sku text PRIMARY KEY, name document, row_checksum text)")
