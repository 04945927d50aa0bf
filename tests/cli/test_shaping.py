"""Derived fields and rules."""

import random

from harness import ITEM, Case, EachDatabase, target

POSITIVE = '<require name="positive">$name$ > 0</require>'


def derive(name, expression):
    return f'<derive name="{name}">{expression}</derive>'


class Shaping(EachDatabase):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)

    def test_derived_fields_come_in_any_order_hide_fields_and_spare_skipped_rows(self):
        self.job(derive("name", "$Half$ + 1"), derive("half", "$n$ / 2"), derive("sku", "UPPER($sku$)"),
                 '<filter>$sku$ != "X"</filter>', '<unique><key field="sku"/></unique>', target())
        self.load("sku,n\né,2\nÉ,4\nx,none\n", inserted=1, superseded=1, skipped=1)
        self.assert_rows("SELECT sku, name FROM item", ("É", "3"))
        self.load(unchanged=1, superseded=1, skipped=1)

    def test_a_derived_key_that_is_null_is_no_key(self):
        self.job(derive("sku", 'NULLIF($sku$, "n/a")'), target())
        self.load("sku,name\nn/a,bolt\nA,nut\n", inserted=1, rejected=1)

    def test_a_derived_field_is_worked_out_once_for_a_row(self):
        self.job(derive("sku", "UUID()"), derive("name", "$sku$"), '<filter>$n$ != $sku$</filter>',
                 target('<map from="sku" to="sku"/><map from="name" to="name"/>', mode="append"))
        self.load("n\n1\n2\n", inserted=2)
        self.assert_rows("SELECT count(DISTINCT sku) FROM item WHERE sku = name", 2)

    def test_the_checksum_default_is_that_of_the_expression(self):
        self.job(derive("name", "$place$"), derive("place", 'CONCAT(FILENAME(), ":", LINE())'), target())
        self.load("sku\nA\nB\n", inserted=2)
        self.load("sku\nB\nA\n", unchanged=2)
        self.assert_rows("SELECT name FROM item ORDER BY sku", "feed.csv:2", "feed.csv:3")

    def test_a_derived_lookup_must_find_where_it_is_mapped(self):
        self.schema(ITEM + "CREATE TABLE known (code TEXT, name TEXT); INSERT INTO known VALUES ('A', 'bolt');")
        self.job(derive("name", 'DBLOOKUP($sku$, "", "known", "code", "name")'),
                 '<require name="known" else="warn">$name$ != $NULL$</require>', target())
        self.assertEqual(self.load("sku\nA\nB\n", inserted=1, rejected=1)["broken_rules"], {"known": 1})

    def test_a_reject_names_every_broken_rule_and_holds_no_derived_field(self):
        self.job(derive("size", "LENGTH($sku$)"), POSITIVE, '<require name="short">$size$ = 1</require>',
                 '<require name="small" else="warn">$name$ &lt; 100</require>', target(), '<rejects path="r.csv"/>')
        summary = self.load("sku,name\n1,5\n22,-1\n3,500\n4,many\n", inserted=2, rejected=2)
        self.assertEqual(summary["broken_rules"], {"positive": 2, "short": 1, "small": 2})
        header, both, unknown = self.read("r.csv").splitlines()
        self.assertNotIn("size", header)
        self.assertRegex(both, "breaks the rule.*positive.*also breaks.*short")
        self.assertRegex(unknown, "positive.*cannot be checked: not a number")

    def test_a_rule_that_gives_null_is_broken_and_a_warning_keeps_exit_0(self):
        self.job('<require name="odd" else="warn">$name$ % 2</require>', target())
        self.assertEqual(self.load("sku,name\nA,1\nB,\n", inserted=2)["broken_rules"], {"odd": 1})
        self.assert_said("feed.csv:3", '"odd"')

    def test_a_rule_stops_the_run_and_rolls_its_batch_back(self):
        self.job('<require name="positive" else="stop">$name$ > 0</require>', target(), '<commit size="2"/>')
        self.stopped("sku,name\nA,1\nB,1\nC,1\nD,0\n", "feed.csv:5", '"positive"')
        self.assert_rows("SELECT sku FROM item ORDER BY sku", "A", "B")
        self.load("sku,name\nA,1\nB,1\nC,1\nD,1\n", resumed=2, inserted=2)

    def test_the_fast_plan_counts_what_the_plain_one_does(self):
        chance = random.Random(15)
        rows = [(f"K{chance.randrange(300)}", chance.randint(-3, 9)) for _ in range(600)]
        last = dict(row for row in rows if row[1] != 9)
        broken = sum(value <= 0 for value in last.values())
        skipped = sum(value == 9 for _, value in rows)
        self.job(derive("name", "$n$ * 2"), "<filter>$name$ != 18</filter>", POSITIVE, "<unique/>", target())
        for flags, outcome in ([], "inserted"), (["--plain"], "unchanged"):
            summary = self.load("sku,n\n" + "".join("%s,%d\n" % row for row in rows), *flags, rejected=broken,
                                skipped=skipped, superseded=len(rows) - skipped - len(last),
                                **{outcome: len(last) - broken})
            self.assertEqual(summary["broken_rules"], {"positive": broken})


class OnOneDatabase(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.write("feed.csv", "sku,name\nA,-1\n")

    def test_mistakes_are_refused_with_their_place(self):
        doubling = [derive(f"d{n}", f"$d{n + 1}$ + $d{n + 1}$") for n in range(60)]
        lookup = derive("k", 'DBLOOKUP($sku$, "", "item", "sku", "name")')
        for elements, phrases in [
            ([derive("a", "$b$"), derive("b", "$c$ + 1"), derive("c", "$B$")],
             ["job.xml:5", "$b$ uses $c$ uses $b$"]),
            ([derive("a", "1"), derive("A", "2")], ["job.xml:5", "two derived fields"]),
            ([POSITIVE, POSITIVE], ["job.xml:5", "two rules"]),
            ([derive("a", "$nome$")], ["job.xml:4", "nome"]),
            (doubling, ["job.xml:", "limit"]),
            ([lookup, '<unique><key field="k"/></unique>'], ["job.xml:5", "lookup"]),
        ]:
            with self.subTest(phrases):
                self.job(*elements, target())
                self.refused(*phrases)

    def test_explain_gives_each_value_and_verdict(self):
        self.job(derive("twice", "$name$ * 2"), derive("bad", "$sku$ + 1"), POSITIVE,
                 '<require name="named" else="warn">$sku$ != $NULL$</require>', target())
        (row,) = self.json("explain", "job.xml", "--line", 2)["rows"]
        self.assertEqual([(d["name"], d["value"]) for d in row["derived"]], [("twice", "-2"), ("bad", None)])
        self.assertIn("not a number", row["derived"][1]["problem"])
        self.assertEqual([(r["name"], r["holds"], r["else"]) for r in row["rules"]],
                         [("positive", False, "reject"), ("named", True, "warn")])

    def test_a_child_sees_the_derived_fields_of_its_record(self):
        self.schema(ITEM + "CREATE TABLE part (sku TEXT, code TEXT, owner TEXT)")
        child = """<child table="part" each="parts"><link parent="sku" to="sku"/><match>'owner' = $loud$
            AND 'code' = $code$</match><map from="code" to="code"/><map from="loud" to="owner"/></child>"""
        self.job(derive("loud", "UPPER($name$)"),
                 target("""<match>'sku' = $sku$</match><map from="sku" to="sku"/>""" + child, mode="update"),
                 source='<source type="json" path="feed.json"/>')
        self.load('{"sku": "A", "name": "bolt", "parts": [{"code": "x"}]}', file="feed.json", inserted=1)
        self.assert_rows("SELECT code, owner FROM part", ("x", "BOLT"))

    def test_a_reject_that_is_fed_back_keeps_its_file_and_line(self):
        for kind, record, rejects, content in [
            ("csv", "", "r.csv", "sku,name\nA,-1\n"),
            ("json", "", "r.jsonl", '\n{"sku": "A", "name": -1}'),
            ("xml", ' record="/all/r"', "r.xml", "<all>\n<r><sku>A</sku><name>-1</name></r></all>"),
        ]:
            with self.subTest(kind):
                self.db.execute("DELETE FROM item")
                self.job('<variable name="LEAST" default="0"/><require name="high">$name$ > ${LEAST}</require>',
                         derive("place", 'CONCAT(FILENAME(), ":", LINE())'),
                         target("""<match>'sku' = $sku$</match><map from="sku" to="sku"/><map from="place" to="name"/>"""),
                         source=f'<source type="{kind}" path="in/é.{kind}"{record}/>')
                self.write(f"in/é.{kind}", content)
                self.rowsmith("run", "job.xml", "--rejects", "first-" + rejects, status=3)
                self.rowsmith("run", "job.xml", "--source", "first-" + rejects, "--rejects", rejects, status=3)
                self.assertEqual(self.read(rejects), self.read("first-" + rejects))
                self.load(None, "--source", rejects, "-D", "LEAST=-5", inserted=1)
                self.assert_rows("SELECT name FROM item", f"é.{kind}:2")

    def test_a_zone_does_not_move_a_parsed_time_that_had_an_offset(self):
        self.job(derive("at", "PARSEDATE($name$)"), target("""<match>'sku' = $sku$</match><map from="sku" to="sku"/>
            <map from="at" to="name" type="datetime" zone="Europe/Berlin"/>"""))
        self.load("sku,name\nA,2024-07-01 12:00\nB,2024-07-01 12:00+01:00\n", inserted=2)
        self.assert_rows("SELECT name FROM item ORDER BY sku", "2024-07-01 10:00:00", "2024-07-01 11:00:00")
