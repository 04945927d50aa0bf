"""Amounts, guarded codes and look-alikes: what a map's settings read, and what `new` makes of them."""

import random
import xml.etree.ElementTree as ET

from harness import ITEM, ITEM_MATCH, Case, EachDatabase, feed, maps, target


class Settings(EachDatabase):
    def reads(self, settings, stored, refused=(), column="DOUBLE PRECISION"):
        self.schema(f"CREATE TABLE item (sku INTEGER, cell {column}, row_checksum TEXT)")
        self.job(target(ITEM_MATCH + maps("sku") + f'<map from="cell" to="cell" {settings}/>'))
        self.load(feed(enumerate([*stored, *refused]), ["sku", "cell"]),
                  inserted=len(stored), rejected=len(refused))
        self.assert_rows("SELECT cell FROM item ORDER BY sku", *stored.values())

    def test_without_settings_only_a_leading_minus_is_read(self):
        self.reads("", {"\u22125.25": -5.25}, ["(5)", "5-", "$5", "\u2212-5", '="5"'])
        self.assert_said('negative="brackets"', 'negative="trailing"')

    def test_a_currency_stands_once_at_either_end(self):
        self.reads('currency="$" grouping=","',
                   {"$1,200.50": 1200.5, "-$3": -3, "$-4": -4, "5\u00a0$": 5, "6": 6, "-$0": 0},
                   ["€5", "$5$", "$", "-$-5", "1$2"])

    def test_a_number_has_one_sign(self):
        self.reads('negative="brackets" currency="$"', {"(1)": -1, "($2)": -2, "$(3)": -3, "-4": -4},
                   ["(-5)", "-(5)", "(5", "()", "5-", "(+5)"])
        self.reads('negative="trailing" decimal="," grouping="." currency="EUR"',
                   {"1.234,5-": -1234.5, "2- EUR": -2}, ["-5-", "5--", "(5)", "-"])

    def test_a_guard_comes_off_but_a_formula_stays(self):
        self.reads('guarded="yes"', {'="007"': "007", '=""': None, "8": "8", '="a"&"b"': '="a"&"b"'},
                   column="TEXT")

    def test_sept_is_september(self):
        self.reads('type="date"', {"3 Sept 2024": "2024-09-03", "4-SEPT-2024": "2024-09-04"},
                   ["3 Septe 2024", "3 Octt 2024"], "TEXT")
        self.reads('type="datetime" format="%Y %d%bT%H"', {"2024 03SepT09": "2024-09-03 09:00:00"},
                   column="TEXT")

    def test_a_setting_that_cannot_work_is_refused(self):
        self.schema(ITEM)
        self.write("feed.csv", "sku,name\nA,1\n")
        for settings, words in [('currency="$"', "currency means nothing"),
                                ('negative="trailing"', "negative means nothing"),
                                ('type="real" currency="1"', "cannot be the currency")]:
            self.job(target(ITEM_MATCH + maps("sku") + f'<map from="name" to="name" {settings}/>'))
            self.rowsmith("check", "job.xml", status=2)
            self.assert_said(words)


class Drafts(Case):
    def new(self, content, *arguments):
        self.write("feed.csv", content)
        self.rowsmith("new", "feed.csv", self.db.url, "item", *arguments, "--create", "-o", "job.xml")
        found = ET.parse(self.folder / "job.xml").find(".//map[@to='v']").attrib
        return {name: found[name] for name in found if name not in ("from", "to", "checksum")}

    def column(self, values, key="k", schema="SELECT 1"):
        self.schema(schema)
        return self.new("k\tv\n" + "".join(f"r{n}\t{v}\n" for n, v in enumerate(values)), "--key", key)

    def test_amounts_get_their_settings_and_a_note(self):
        self.assertEqual(self.column(["$1,200.50", "($3.25)"]),
                         {"type": "real", "grouping": ",", "currency": "$", "negative": "brackets"})
        self.assert_said("$ is dropped", "in brackets is negative")
        self.load(inserted=2)
        self.assert_rows("SELECT v FROM item ORDER BY k", 1200.5, -3.25)
        self.assertEqual(self.column(["7,50-", "1,25 €"]),
                         {"type": "real", "decimal": ",", "currency": "€", "negative": "trailing"})

    def test_what_a_type_would_merge_or_change_stays_text(self):
        for values in (["Y", "1", "T", "N"], ["T", "N"], ["$5", "€5"], ["(0.05)", "1.5"],
                       ["1990-", "1985"], ["3.9", "3.10"], ["1.1", "1.10"], ["EUR100", "EUR200"],
                       ["192.168.100.200"], ["2024-01-31 09:30+02:00", "2024-01-31 07:30"]):
            with self.subTest(values):
                self.assertEqual(self.column(values), {})
        self.assertEqual(self.column(["3.1", "3.10", "2.05"]), {"type": "real"})

    def test_a_move_to_utc_is_told(self):
        self.assertEqual(self.column(["2024-01-31T09:30+02:00"]), {"type": "datetime"})
        self.assert_said("stored in UTC")

    def test_distinct_keys_stay_distinct(self):
        kinds = [["Y", "y", "yes", "N"], ["true", "T", "F"], ["$5", "5", "5$"], ["(5)", "-5", "5"],
                 ["5-", "-5"], ["1.0", "1", "1.00"], ["7", "07", "+7"], ["1E2", "100"], ["0", "-0"],
                 ["\u22125", "-5"], ["1,000,000", "1000000"]]
        chance = random.Random(3)
        for keys in kinds + [sorted({*chance.choice(kinds), *chance.choice(kinds)}) for _ in range(4)]:
            with self.subTest(keys):
                self.column(keys, key="v")
                self.load(inserted=len(keys))

    def test_guarded_codes_are_text_and_match_again(self):
        self.assertEqual(self.column(['="007"', '="42"'], key="v"), {"guarded": "yes"})
        self.load(inserted=2)
        self.load(unchanged=2)
        self.assert_rows("SELECT v FROM item ORDER BY k", "007", "42")

    def test_whole_numbers_take_the_marks_of_their_file(self):
        for content, marks in [("k;p;v\na;1,50;350\n", {"decimal": ",", "grouping": "."}),
                               ("k;v\na;350\n", {"decimal": ","}),
                               ("k;p;v\na;1.50;350\n", {})]:
            self.schema("SELECT 1")
            self.assertEqual(self.new(content, "--key", "k"), {"type": "integer", **marks})

    def test_a_repeated_key_is_found_with_little_memory(self):
        self.new("k,v\n" + "".join(f"key{n % 40000},x\n" for n in range(40001)),
                 "--key", "k", "--memory", "1M")
        self.assertIsNotNone(ET.parse(self.folder / "job.xml").find("unique"))


class Slips(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.write("feed.csv", "sku,name\nA,\n")

    def test_a_misspelt_variable_is_told_the_nearest(self):
        self.job('<variable name="DEPOT" default="north"/>',
                 target(ITEM_MATCH + maps("sku") + '<map from="name" to="name" default="${DEPOT}"/>'))
        self.rowsmith("check", "job.xml", "-D", "DEPTO=south")
        self.assert_said("DEPTO has no effect", "did you mean DEPOT?")

    def test_a_keyword_in_a_plain_setting_is_pointed_out(self):
        self.job(target(ITEM_MATCH + maps("sku") + '<map from="name" to="name" default="$USER$"/>'),
                 '<rejects path="bad-$DATE$.csv"/>')
        self.rowsmith("check", "job.xml")
        self.assert_said("$USER$ in default", "$DATE$ in path")
