"""`rowsmith import`: files' names and layouts, patterns, calculations and formulas."""

import os
import random
from xml.etree import ElementTree

from harness.importing import Importing
from harness.pipelines import (clause, csv_input, field, filter_rows, on_text, output, pipeline,
                               step, upsert)


def text_input(*fields, file, **settings):
    return step("TextFileInput", *fields, separator=",", header=True, file=file, **settings)


class Files(Importing):
    def test_a_date_is_taken_from_the_files_path(self):
        for name in ("day_20250403.txt", "day_20250404.txt", "day_20250405.txt", "day_1x.txt"):
            self.write(f"in/{name}", f"id\n{name[11:12]}0\n")
        self.convert(text_input(field("id"), include=True, include_field="path",
                                shortFileFieldName="b",
                                file={"name": "in", "filemask": r"day_\d+\.(txt|TXT)",
                                      "exclude_filemask": r".*05\.txt"}),
                     step("RegexEval", field("word"), field("a", "Date", format="yyyyMMdd"),
                          matcher="path", script=r".*/(\w+)_(\d{8})\.txt", allowcapturegroups=True),
                     upsert())
        self.load(inserted=2, skipped=2)
        self.assert_rows("SELECT * FROM item", ("30", "2025-04-03", "day_20250403.txt"),
                         ("40", "2025-04-04", "day_20250404.txt"))

    def test_fixed_widths(self):
        self.write("feed.txt", "Title\n007bolt 20250403\n")
        self.convert(text_input(field("id", "Integer", position=0, length=3),
                                field("a", position=3, length=5),
                                field("b", "Date", format="yyyyMMdd", position=8, length=8),
                                file={"name": "feed.txt", "type": "Fixed"}), output())
        self.load(inserted=1)
        self.assert_rows("SELECT * FROM item", ("7", "bolt", "2025-04-03"))

    def test_xml_by_plain_paths(self):
        def xml_input(loop="/all/one", a="./name/text()"):
            return step("getXMLData", field("id", xpath="no", element_type="attribut"),
                        field("a", xpath=a), field("b", xpath="../@day"),
                        file={"name": "feed.xml"}, loopxpath=loop)

        self.write("feed.xml", '<all day="d"><one no="1"><name>p</name></one><one no="2"/></all>')
        self.convert(xml_input(), output())
        self.load(inserted=2)
        self.assert_rows("SELECT * FROM item", ("1", "p", "d"), ("2", None, "d"))
        self.cannot(xml_input(loop="//one"), output(), says=["//one"])
        self.cannot(xml_input(a="name[2]"), output(), says=["plain path"])


class Patterns(Importing):
    def test_regex_eval_must_match_the_whole_value(self):
        self.gives([step("RegexEval", field("n", "Integer", ifnull="-1"), field("unit"),
                         matcher="a", script=r"(\d+)(k|kg)?", allowcapturegroups=True,
                         caseinsensitive=True, resultfieldname="fits"),
                    step("SelectValues", {"name": "id"}, {"name": "n", "rename": "a"},
                         {"name": "fits", "rename": "b"})],
                   ["07KG", "7", "7 kg", ""], [("7", "1"), ("7", "1"), ("-1", "0"), ("-1", "0")],
                   column="a, b")

    def test_a_replaced_field_keeps_a_value_that_does_not_match(self):
        self.gives([step("RegexEval", field("a"), matcher="a", script="<(.*)>",
                         allowcapturegroups=True, replacefields=True)], ["<p>", "q"], "pq")

    def test_replacements(self):
        for settings, cell, stored in [
            ({"use_regex": "yes", "replace_string": r"(\w)-(\w)", "replace_by_string": r"$2\$$1"},
             "p-q é-é", "q$p é-é"),
            ({"use_regex": "yes", "replace_string": r"^\s+$"}, "  ", None),
            ({"replace_string": "a.", "replace_by_string": "x", "case_sensitive": "no"},
             "A. ab", "x ab"),
            ({"replace_string": "in", "replace_by_string": "x", "whole_word": "yes"},
             "in tin", "x tin"),
        ]:
            with self.subTest(settings):
                self.gives([on_text("ReplaceString", **settings)], [cell], [stored])

    def test_a_filter_by_pattern(self):
        self.gives([filter_rows(clause("a", "REGEXP", "p+"))], ["pp", "pq", ""], ["pp"])


class Calculations(Importing):
    RESULT = step("SelectValues", {"name": "id"}, {"name": "r", "rename": "a"}, {"name": "b"})

    def test_the_calculator_works_in_the_first_fields_type(self):
        day = field("a", "Date", format="dd.MM.yyyy")
        for kind, a, cell, result, stored in [
            ("DIVIDE", field("a", "Integer"), "7", "Number", "3.0"),
            ("DIVIDE", field("a", "BigNumber", decimal=","), "7,5", "BigNumber", "3.75"),
            ("MULTIPLY", field("a", "BigNumber"), "1.25", "Integer", "3"),
            ("ADD", field("a", "Integer"), "", "Integer", None),
            ("ADD", field("a"), "7", "String", "72"),
            ("NVL", field("a", "Integer"), "", "Integer", "2"),
            ("ADD_DAYS", day, "30.04.2025", "Date", "2025-05-02"),
            ("DAY_OF_WEEK", day, "06.04.2025", "Integer", "1"),
            ("QUARTER_OF_DATE", day, "06.04.2025", "Integer", "2"),
            ("GET_ONLY_DIGITS", field("a"), "a1-2", "String", "12"),
        ]:
            two = {"field_name": "two", "calc_type": "CONSTANT", "field_a": 2,
                   "value_type": "Integer", "remove": True}
            wanted = {"field_name": "r", "calc_type": kind, "field_a": "a", "field_b": "two",
                      "value_type": result}
            with self.subTest(kind=kind, cell=cell):
                self.gives([step("Calculator", calculation=[two, wanted]), self.RESULT], [cell],
                           [stored], a=a)
                self.assertIn('<derive name="r">', self.read("job.xml"))

    def test_formulas(self):
        def formula(text, kind="String"):
            return step("Formula", formula={"field_name": "r", "formula_string": text,
                                            "value_type": kind})

        for text, kind, stored in [
            ("=1 + [a] * -(2 - 4)", "Integer", "21"),
            ('IF(AND([a] > 9; NOT(ISBLANK([b]))); "say ""hi"""; "no")', "String", 'say "hi"'),
            ('UPPER([b]) & "-" & [a] + 1', "String", "X-11"),
            ("MAX([a]; 9) + MOD(-1; 3)", "BigNumber", "12"),
        ]:
            with self.subTest(text):
                self.gives([formula(text, kind), self.RESULT], ["10"], [stored],
                           a=field("a", "Integer"))
        for text in ("VLOOKUP([a]; 1)", "[a] ^ 2", "(" * 999, '"open', "IF([a]"):
            self.cannot(csv_input(), formula(text), upsert(), says=["(Formula)"])

    def test_a_formula_may_replace_a_field_that_another_still_needs(self):
        self.gives([step("SelectValues", {"name": "id"}, {"name": "a"},
                         {"name": "a", "rename": "b"}),
                    step("Formula", formula={"formula_string": "UPPER([a])", "replace_field": "a"})],
                   "p", [("P", "p")], column="a, b")

    def test_a_counter_numbers_the_rows_and_a_log_is_left_out(self):
        counter = step("Sequence", valuename="r", start_at=10, increment_by=5, max_value=16)
        self.gives([counter, step("WriteToLog"), self.RESULT], "pqr", ["10", "15", "10"])
        self.cannot(csv_input(), filter_rows(clause("a", "=", "p")), counter, output(),
                    says=["(Sequence)", "before any filter"])
        self.cannot(csv_input(), {**counter, "use_database": True}, output(), says=["default"])


class Damage(Importing):
    def test_any_damage_gives_a_job_or_a_refusal(self):
        steps = [step("RegexEval", field("g"), matcher="a", script="(.)", allowcapturegroups=True),
                 step("Calculator", calculation={"field_name": "c", "calc_type": "NVL",
                                                 "field_a": "a", "field_b": "b"}),
                 step("Formula", formula={"field_name": "f", "formula_string": "[a] & 1"}),
                 step("Sequence", valuename="n", start_at=1, max_value=9), output(truncate=True)]
        files = [text_input(*map(field, "ab"), include_field="p",
                            file={"name": "in", "filemask": "a.*", "exclude_filemask": "b"})]
        queries = [step("GetVariable", field("d", "Date", variable="${D}", format="dd.MM.yyyy")),
                   step("TableInput", connection="shop", lookup="GetVariable", limit=1,
                        variables_active=True, sql="SELECT a, b FROM t WHERE ? < b")]
        odd = ["", "\\", "(", "[", "a{2", "${", "${V}", "SELECT [a]", "SELECT ,", "?/*", "'", "%",
               "\\Q", "é+", "IF(", "-1", "Y"]
        chance = random.Random(4)
        for _ in range(int(os.environ.get("ROWSMITH_TEST_SEEDS", 100))):
            root = ElementTree.fromstring(pipeline(*chance.choice([files, queries]), *steps))
            leaves = [leaf for each in root.findall("step") for leaf in each.iter() if not len(leaf)]
            chance.choice(leaves).text = chance.choice(odd)
            self.write("old.ktr", ElementTree.tostring(root))
            done = self.rowsmith("import", "old.ktr", "-o", "job.xml", status=None)
            self.assertIn(done.returncode, (0, 2), self.stderr)
