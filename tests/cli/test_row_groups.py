"""Rows that go to a server in groups: few round trips, and the result that --plain gives, even
where the rows of a group depend on each other."""

import json
import os
import random
from contextlib import closing

from harness import OUTCOMES, PostgresCase, maps, target
from harness.distant import SHAPES, SOURCE, WaitCounter, parts

SEEDS = range(int(os.environ.get("ROWSMITH_TEST_SEEDS", 7)))


def lines_of(records):
    return "".join(json.dumps(record) + "\n" for record in records)


class RoundTrips(PostgresCase):
    def test_no_shape_of_job_waits_for_each_row(self):
        rows = 600
        self.write("feed.jsonl", parts(rows))
        for title, shape in SHAPES.items():
            with self.subTest(title), closing(WaitCounter(self.db.url, self.folder)) as counter:
                self.schema(shape.schema(rows))
                self.job(*shape.elements(), source=SOURCE)
                status = 3 if "refused" in title else 0
                for command in shape.commands[:-1]:
                    self.rowsmith(command, "job.xml")
                self.rowsmith(shape.commands[-1], "job.xml", "--database", counter.url,
                              status=status)
                self.assertIn(counter.waits, range(5, 120))
                left = {"undo": 0, "2% refused": rows - rows // 50}.get(title, rows)
                self.assert_rows("SELECT count(*) FROM part", (left,))

    def test_lookups_on_several_columns_go_together_though_the_rows_share_one_value(self):
        self.schema("""CREATE TABLE item (site int, code int, boss int, row_checksum text,
                                          PRIMARY KEY (site, code));
                       INSERT INTO item SELECT 1, -n FROM generate_series(1, 600) n""")
        boss = """<map to="boss" formula='DBLOOKUP($site$, "", "item", "site", "code", -$code$, "code")'/>"""
        self.job(target(f"<match>'site' = $site$ AND {BY_CODE}</match>{maps('site', 'code')}{boss}"),
                 source=SOURCE)
        self.write("feed.jsonl", lines_of({"site": 1, "code": n + 1} for n in range(600)))
        with closing(WaitCounter(self.db.url, self.folder)) as counter:
            self.assert_counts(self.json("run", "job.xml", "--database", counter.url), inserted=600)
            self.assertLess(counter.waits, 120)
        self.assert_rows("SELECT count(*) FROM item WHERE boss = -code", (600,))

    def test_updates_that_a_later_row_overwrites_are_counted_but_not_sent(self):
        self.schema("CREATE TABLE item (code int PRIMARY KEY, qty int, row_checksum text)")
        self.job(target(f"<match>{BY_CODE}</match>" + maps("code", "qty"), mode="update"),
                 source=SOURCE)
        self.write("feed.jsonl", lines_of({"code": n % 3, "qty": n} for n in range(900)))
        with closing(WaitCounter(self.db.url, self.folder)) as counter:
            self.assert_counts(self.json("run", "job.xml", "--database", counter.url),
                               inserted=3, updated=897)
            self.assertLess(counter.waits, 60)
        self.assert_rows("SELECT code, qty FROM item ORDER BY 1", (0, 897), (1, 898), (2, 899))

    def test_a_source_of_more_blocks_than_are_read_ahead(self):
        self.write("feed.jsonl", parts(40))
        for options in ([], ["--plain"]):
            self.schema(SHAPES["insert"].schema(0))
            self.job(*SHAPES["insert"].elements(), '<commit queue="8"/>', source=SOURCE)
            self.assert_counts(self.json("run", "job.xml", *options), inserted=40)


def trigger(when, body):
    return f"""CREATE FUNCTION act() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} END $$;
               CREATE TRIGGER act {when} ON item FOR EACH ROW EXECUTE FUNCTION act();"""


TRIGGERS = [
    trigger("BEFORE INSERT OR UPDATE", "NEW.note = upper(NEW.note); RETURN NEW;"),
    trigger("BEFORE INSERT", "IF NEW.qty = 2 THEN RETURN NULL; END IF; RETURN NEW;"),
    trigger("AFTER INSERT", "DELETE FROM item WHERE code = NEW.boss AND qty = 2; RETURN NULL;"),
    trigger("AFTER INSERT", "UPDATE item SET extra = NEW.code WHERE code = NEW.boss; RETURN NULL;"),
    trigger("AFTER INSERT OR UPDATE", "UPDATE rate SET qty = qty + 1 WHERE code = NEW.boss;"
            "RETURN NULL;"),
    trigger("BEFORE INSERT", "NEW.code = NEW.code + NEW.qty / 3; RETURN NEW;"),
]
BY_CODE = "'code' = $code$"
MATCHES = [BY_CODE, BY_CODE, f"{BY_CODE} OR 'tag' = $tag$", f"{BY_CODE} AND 'qty' &lt; 3",
           "'code' = $boss$", f"{BY_CODE} OR ('tag' = $tag$ AND 'qty' = $qty$)",
           """'code' = DBLOOKUP($code$, "", "rate", "code", "qty")"""]
NOTES = ["$tag$", 'DBLOOKUP($boss$, "", "rate", "code", "qty")',
         'DBLOOKUP($boss$, "", "item", "code", "qty")', 'DBLOOKUP($tag$, "", "item", "tag", "code")',
         'DBLOOKUP($boss$, "", "stocked", "code", "qty")',
         'DBLOOKUP(DBLOOKUP($boss$, "", "rate", "code", "qty"), "", "item", "code", "tag")']
WIDE_LOOKUPS = ['DBLOOKUP($qty$, "", "item", "qty", "tag", $boss$, "code")',
                'DBLOOKUP($boss$, "", "item", "code", "boss", $qty$, "qty")',
                'XREFLOOKUP($qty$, "", "item", "qty", "code", $tag$, "tag")',
                'DBLOOKUP($code$, "", "item", "code", "qty", $boss$, "boss", $tag$, "tag")',
                'DBLOOKUP($qty$, "", "item", "qty", "code", $boss$, "extra")',
                'DBLOOKUP($boss$ % 8, "", "rate", "code", "code", $qty$, "qty")',
                'DBLOOKUP($boss$, "", "stocked", "code", "qty", $qty$, "qty")',
                'DBLOOKUP($qty$, "", "item", "qty", "tag", '
                'DBLOOKUP($qty$ * 2, "", "rate", "code", "code", $qty$, "qty"), "code")']
# Refused rows use up sequence values, so rows are compared by what their numbers stand for.
CONTENTS = ["SELECT code, tag, boss, qty, note, extra, row_checksum FROM item",
            "SELECT * FROM rate",
            "SELECT code, no, line.qty, serial FROM line LEFT JOIN item ON item.id = item",
            """SELECT code, no, name FROM mark LEFT JOIN line ON line.id = line
               LEFT JOIN item ON item.id = item"""]
PAIRS = {"": "SELECT source_key, code FROM rowsmith_xref LEFT JOIN item ON id::text = target_key",
         ' side="a"': """SELECT a_key, code FROM rowsmith_xref_two_way
                         LEFT JOIN item ON id::text = b_key"""}


def random_schema(chance, more=""):
    unique = lambda: chance.choice(["", "UNIQUE"])
    deferred = chance.choice(["", "", "DEFERRABLE INITIALLY DEFERRED", "ON DELETE CASCADE"])
    return f"""
        CREATE TABLE item (id serial PRIMARY KEY, code int {unique()}, tag text {unique()}, boss int,
            qty int CHECK (qty >= 0), note text, extra int, row_checksum text);
        CREATE TABLE line (id serial PRIMARY KEY, item int REFERENCES item {deferred}, no int,
            qty int CHECK (qty >= 0), serial int {chance.choice(["", "", "UNIQUE"])});
        CREATE TABLE mark (id serial PRIMARY KEY, line int REFERENCES line, name text);
        CREATE TABLE rate AS SELECT n AS code, n / 2 AS qty FROM generate_series(0, 30) n;
        CREATE VIEW stocked AS SELECT code, qty FROM item WHERE qty > 1;
        INSERT INTO item (code, tag, qty) SELECT 3 * n, 't' || n, 1 FROM generate_series(0, 9) n;
        {more}"""


def random_record(chance, keys):
    def quantity():
        return chance.choices([1, 2, 3, -1], [20, 6, 6, 1])[0]

    def line(number):
        return {"no": chance.choices([number, 0], [9, 1])[0], "qty": quantity(),
                "serial": chance.choices([None, chance.randrange(40)], [3, 1])[0],
                "marks": [{"name": chance.choice("ab")} for _ in range(chance.randrange(3))]}

    return {"op": chance.choices(["upsert", "insert", "update", "delete"], [12, 1, 1, 2])[0],
            "code": chance.randrange(keys), "boss": chance.randrange(keys), "qty": quantity(),
            "tag": chance.choice([None, f"t{chance.randrange(keys)}"]),
            "lines": [line(number) for number in range(chance.randrange(4))]}


def random_days(chance):
    keys = chance.choice([12, 40, 150])
    first = [random_record(chance, keys) for _ in range(chance.randint(20, 50))]
    second = [chance.choice([record, random_record(chance, keys)]) for record in first]
    return [first, second]


def random_job(chance, match, note, more="", modes=("update", "update", "update", "insert-only"),
               settings=""):
    inside = (f"<match>{match}</match>" + chance.choice(["", "", "<flow>$op$</flow>"])
              + maps("code", "boss", "qty")
              + chance.choice([maps("tag"), maps("tag"), '<map from="tag" to="tag" empty="keep"/>'])
              + f"<map to='note' formula='{note}' {settings}/>" + more)
    return [target(inside, mode=chance.choice(modes), compare=chance.choice(["checksum", "fields"]),
                   multi_match=chance.choice(["error", "skip", "first", "all"])),
            chance.choice(["", "", '<commit size="17"/>'])]


def random_children(chance):
    marks = ('<child table="mark" each="marks"><link parent="id" to="line"/>'
             + chance.choice(["", "<match>'name' = $name$</match>"]) + maps("name") + "</child>")
    return ('<child table="line" each="lines"><link parent="id" to="item"/>'
            + chance.choice(["", "<match>'no' = $no$</match>", "<match>'no' = $no$</match>"])
            + maps("no", "qty", "serial") + chance.choice(["", marks]) + "</child>")


class DependentRows(PostgresCase):
    def contents(self, queries):
        return [sorted(map(repr, self.db.rows(query))) for query in queries]

    def results(self, schema, days, queries, *options):
        self.schema(schema)
        for records in days:
            self.write("feed.jsonl", lines_of(records))
            summary = self.json("run", "job.xml", "--changes", "changes.jsonl", *options, status=None)
            self.assertNotIn("error", summary)
            yield {name: summary[name] for name in (*OUTCOMES, "tables")}
            yield [(change.get("line"), change["outcome"])
                   for change in self.read_json_lines("changes.jsonl")]
            yield self.contents(queries)
        if "<journal/>" in self.read("job.xml"):
            yield self.rowsmith("undo", "job.xml", status=None).returncode
            yield self.contents(CONTENTS)

    def compare_plans(self, draw):
        for seed in SEEDS:
            chance = random.Random(f"{self.id()} {seed}")
            schema, job, *queries = draw(chance, seed)
            days = random_days(chance)
            if "CASCADE" not in schema:
                job.append(chance.choice(["", "<journal/>"]))
            with self.subTest(seed=seed, job=job, schema=schema):
                self.job(*job, source=SOURCE)
                plain = list(self.results(schema, days, CONTENTS + queries, "--plain"))
                self.assertEqual(list(self.results(schema, days, CONTENTS + queries)), plain)

    def test_matches_and_lookups(self):
        self.compare_plans(lambda chance, seed: (
            random_schema(chance),
            random_job(chance, MATCHES[seed % len(MATCHES)], chance.choice(NOTES))))

    def test_triggers(self):
        self.compare_plans(lambda chance, seed: (
            random_schema(chance, TRIGGERS[seed % len(TRIGGERS)]),
            random_job(chance, chance.choice(MATCHES), chance.choice(NOTES[:3]))))

    def test_lookups_on_several_columns(self):
        wide_match = """'code' = DBLOOKUP($boss$, "", "item", "code", "code", $qty$, "qty")"""
        self.compare_plans(lambda chance, seed: (
            random_schema(chance, chance.choice(TRIGGERS) if seed % 3 == 2 else ""),
            random_job(chance, chance.choice([*MATCHES[:3], wide_match]),
                       WIDE_LOOKUPS[seed % len(WIDE_LOOKUPS)], settings='not-found="null"')))

    def test_children(self):
        self.compare_plans(lambda chance, _: (
            random_schema(chance),
            random_job(chance, chance.choice(MATCHES[:3]), chance.choice(NOTES[:3]),
                       random_children(chance), modes=("update", "delsert"))))

    def test_cross_references(self):
        def draw(chance, _):
            side = chance.choice(list(PAIRS))
            paired = ('XREFLOOKUPNOLOCK_BKEY("erp", ${}$)' if side else 'XREFLOOKUPINTERNAL("erp", ${}$)').format
            match = chance.choice([*MATCHES[:3], *[f"'id' = {paired('code')}"] * 3])
            note = chance.choice(["$tag$", f'DBLOOKUP({paired("boss")}, "", "item", "id", "code")',
                                  f'IF({paired("boss")} = $NULL$, "none", "known")'])
            key = chance.choice(["code", "code", "boss"])
            return (random_schema(chance),
                    random_job(chance, match, note, f'<xref label="erp" from="{key}"{side}/>'),
                    PAIRS[side])

        self.compare_plans(draw)

    def test_vanished_rows(self):
        actions = ['action="delete"', 'action="mark" column="extra" value="9"']
        self.compare_plans(lambda chance, seed: (
            random_schema(chance, chance.choice(["", """
                ALTER TABLE item ADD spare int REFERENCES item;
                UPDATE item SET spare = id + 1 WHERE id < 4; UPDATE item SET code = -id"""])),
            random_job(chance, BY_CODE, "$tag$", f'<missing {actions[seed % 2]} limit="100%"/>')))

    def test_tables_that_share_a_sequence(self):
        shared = "ALTER TABLE line ALTER id SET DEFAULT nextval('item_id_seq'); TRUNCATE item CASCADE"
        self.schema(random_schema(random.Random(0), shared))
        lines = '<child table="line" each="lines"><link parent="id" to="item"/>' + maps("no")
        self.job(target(f"<match>{BY_CODE}</match>{maps('code')}{lines}</child>", mode="update"),
                 source=SOURCE)
        self.write("feed.jsonl", lines_of({"code": n, "lines": [{"no": n}]} for n in range(20)))
        self.rowsmith("run", "job.xml")
        self.assert_rows("SELECT DISTINCT id - item FROM line", (1,))

    def test_numbers_are_given_in_source_order(self):
        self.schema(random_schema(random.Random(0)) + "TRUNCATE item CASCADE")
        boss = """<map to="boss" formula='DBLOOKUP($boss$, "", "item", "code", "id")'/>"""
        lines = '<child table="line" each="lines"><link parent="id" to="item"/>' + maps("no")
        self.job(target(f"<match>{BY_CODE}</match>{maps('code')}{boss}{lines}</child>",
                        mode="update"),
                 source=SOURCE)
        self.write("feed.jsonl", "".join(
            json.dumps({"code": n, "boss": n // 2 or None,
                        "lines": [{"no": 2 * n}, {"no": 2 * n + 1}]})
            + "\n" for n in range(1, 100)))
        self.rowsmith("run", "job.xml")
        self.assert_rows("SELECT id - code, boss - code / 2, count(*) FROM item GROUP BY 1, 2 ORDER BY 3",
                         (10, None, 1), (10, 10, 98))
        self.assert_rows("SELECT DISTINCT no - id, item - no / 2 FROM line", (1, 10))


# Each gives the database a way to see or refuse a value that a later row overwrites.
OBSERVERS = [
    "",
    "ALTER TABLE item ALTER note SET NOT NULL; CREATE INDEX ON item (note)",
    "ALTER TABLE item ADD CHECK (qty > 0)",
    "CREATE DOMAIN positive AS int CHECK (VALUE > 0); ALTER TABLE item ALTER qty TYPE positive",
    "CREATE UNIQUE INDEX ON item (qty)",
    "CREATE INDEX ON item ((6 / qty))",
    "CREATE INDEX ON item (code) WHERE 6 / qty > 1",
    "ALTER TABLE item ADD share int GENERATED ALWAYS AS (6 / qty) STORED",
    "ALTER TABLE item ADD FOREIGN KEY (qty) REFERENCES item",
    "ALTER TABLE item ALTER note TYPE json USING note::json",
    trigger("BEFORE UPDATE", "NEW.extra = OLD.extra + OLD.qty; RETURN NEW;"),
]


class RepeatedKeys(PostgresCase):
    def result(self, observer, *options):
        self.schema(f"""CREATE TABLE item (code int PRIMARY KEY, qty int, note text, day date,
            cost numeric, extra int DEFAULT 0, row_checksum text); {observer}""")
        summary = self.json("run", "job.xml", *options, status=None)
        self.assertNotIn("error", summary)
        return ({name: summary[name] for name in (*OUTCOMES, "tables")},
                self.db.rows("SELECT item::text FROM item ORDER BY code"))

    def test_the_result_is_that_of_sending_every_update(self):
        for seed in range(max(len(SEEDS), len(OBSERVERS))):
            chance = random.Random(seed)
            observer = OBSERVERS[seed % len(OBSERVERS)]

            def mostly(usual, *rare):
                return chance.choice(usual if chance.random() < 0.9 else rare)

            self.write("feed.jsonl", lines_of(
                {"op": mostly(["upsert"], "update", "delete", "insert"),
                 "code": chance.randrange(1, 4), "qty": mostly([0, 1, 2], None, 2**31),
                 "note": mostly(["1", "2"], None, "a", "a\0", chance.randbytes(2000).hex()),
                 "day": mostly(["2024-02-29"], None, "0000-01-01", "9999-12-31"),
                 "cost": mostly(["1.5"], None, "1e200000", "1e-20000")} for _ in range(200)))
            note = chance.choice(["", ' empty="keep"', ' checksum="no"'])
            job = [target(f"<match>{BY_CODE}</match><flow>$op$</flow>"
                          + maps("code", "qty", "day", "cost") + f'<map from="note" to="note"{note}/>',
                          mode="update", compare=chance.choice(["checksum", "fields", "none"])),
                   chance.choice(["", '<commit size="37"/>'])]
            with self.subTest(seed=seed, observer=observer, job=job):
                self.job(*job, source=SOURCE)
                self.assertEqual(self.result(observer), self.result(observer, "--plain"))
