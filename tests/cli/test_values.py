"""Conversions and formulas, from the source's text to what the database gives back."""

import datetime
import hashlib
from xml.sax.saxutils import quoteattr

from harness import ITEM_MATCH, Case, EachDatabase, PostgresCase, feed, maps, target


class Converting:
    def converts(self, column, stored, refused=(), settings="", inside=""):
        """Each key of `stored` arrives as its value, twice alike; each of `refused` is rejected."""
        self.schema(f"CREATE TABLE item (sku INTEGER, cell {column}, row_checksum TEXT)")
        mapping = ITEM_MATCH + maps("sku") + f'<map from="cell" to="cell" {settings}>{inside}</map>'
        self.job(target(mapping))
        self.load(feed(enumerate([*stored, *refused]), ["sku", "cell"]),
                  inserted=len(stored), rejected=len(refused))
        self.assert_rows("SELECT cell FROM item ORDER BY sku", *stored.values())
        self.assert_said(*refused, *["cell"] * bool(refused))
        self.job(target(mapping, compare="fields"))
        self.load(unchanged=len(stored), rejected=len(refused))


class Types(Converting, EachDatabase):
    def test_text_is_kept_as_it_is(self):
        self.converts("TEXT", {text: text for text in ("0042", "1e3", "NULL", "a\\tb\n\\.", "名")})

    def test_integers_are_whole_and_fit_64_bits(self):
        self.converts("BIGINT", {"+8": 8, "30.0": 30, "2E2": 200, str(-2**63): -2**63},
                      ["0.5", "1,000", "7 kg", "0x1f", str(2**63)])
        self.converts("BIGINT", {"0": 0, str(2**32 - 1): 2**32 - 1}, ["-3", str(2**32)],
                      'type="ulong"')

    def test_reals_are_finite_and_correctly_rounded(self):
        texts = ["0.1", "-73.9856644", "1.7976931348623157e308", "5e-324", "9007199254740993"]
        self.converts("DOUBLE PRECISION", {text: float(text) for text in texts},
                      ["1e999", "nan", "Infinity"])

    def test_marks_are_never_guessed(self):
        self.converts("DOUBLE PRECISION", {"1,250": 1.25}, ["1.25"], 'decimal=","')
        self.converts("BIGINT", {"1'250'000": 1250000, "12": 12}, ["12'50"], 'grouping="\'"')

    def test_decimals_are_exact_to_64_digits(self):
        self.converts("TEXT", {"9" * 64: "9" * 64, "-00.500": "-0.5", "25e-3": "0.025"},
                      ["9" * 65], 'type="decimal"')

    def test_dates_need_a_format_where_they_are_ambiguous(self):
        leap_day = dict.fromkeys(["2028-02-29", "2028/02/29", "29 Feb 2028"], "2028-02-29")
        self.converts("DATE", leap_day, ["2027-02-29", "03/04/2028", "today"])
        self.converts("DATE", {"03/04/2028": "2028-03-04"}, ["13/04/2028"], 'format="%m/%d/%Y"')

    def test_the_clock_may_stand_in_for_a_date_that_has_a_format(self):
        self.schema("CREATE TABLE item (due DATE)")
        self.job(target('<map formula="COALESCE($due$, $DATE$)" to="due" format="%d/%m/%Y"/>',
                        mode="append"))
        self.load("sku,due\na,31/01/2004\nb,\n", inserted=2)
        self.assert_rows("SELECT count(*) FROM item WHERE due > '2004-01-31'", 1)

    def test_an_offset_becomes_utc_and_none_is_left_alone(self):
        self.converts("TIMESTAMP", {"2025-01-01T00:30:00+02:00": "2024-12-31 22:30:00",
                                    "2025-03-30 01:30:00.120": "2025-03-30 01:30:00.12"},
                      ["2025-01-01 12:60:00"])

    def test_booleans_take_the_usual_words(self):
        self.converts("BOOLEAN", dict.fromkeys(["TRUE", "yes", "Y", "t", "1"], 1)
                      | dict.fromkeys(["False", "NO", "n", "F", "0"], 0), ["2", "perhaps"])

    def test_an_enum_takes_labels_values_and_booleans(self):
        self.converts("INTEGER", {"LATER": 9, "9": 9, "true": 1, "false": 2}, ["Never", "3"],
                      'type="enum"', '<option label="Yes" value="1"/><option label="No" value="2"/>'
                      '<option label="Later" value="9"/>')

    def test_attachments_come_from_text_or_from_files_beside_the_source(self):
        self.converts(self.db.blob, {"AP8=": b"\0\xff"}, ["A*"], 'format="base64"')
        self.converts(self.db.blob, {"00Ff": b"\0\xff"}, ["abc"], 'format="hex"')
        self.write("scans/1.bin", b"\0\xff")
        self.converts(self.db.blob, {"scans/1.bin": b"\0\xff"},
                      ["scans/2.bin", "../outside", "/etc/hostname"], 'format="file"')

    def test_an_attachment_is_found_beside_the_file_that_its_row_came_from(self):
        self.schema(f"CREATE TABLE scan (data {self.db.blob})")

        def job(path):
            self.job('<target table="scan" mode="append"><map from="name" to="data" format="file"/></target>',
                     '<rejects path="bad.csv"/>', source=f'<source type="csv" path="{path}"/>')

        for folder in ("in/a", "in/b", "."):
            self.write(f"{folder}/feed.csv", "name\n1.bin\nlate.bin\n")
            self.write(f"{folder}/1.bin", folder)
        job("in/*/feed.csv")
        self.load(inserted=2, rejected=2)
        job("in/a/feed.csv")
        self.load(None, "--source", "feed.csv", inserted=1, rejected=1)
        self.write("late.bin", "a stranger")
        self.write("in/a/late.bin", "late")
        self.load(None, "--source", "bad.csv", inserted=1)
        self.assert_rows("SELECT data FROM scan ORDER BY 1", b".", b"in/a", b"in/b", b"late")

    def test_a_default_stands_in_before_conversion(self):
        self.converts("DATE", {"": "2030-12-31"}, [], 'default="31.12.2030" format="%d.%m.%Y"')

    def test_locale_and_time_zone_change_nothing(self):
        self.converts("TIMESTAMP", {"2025-07-01 12:00:00": "2025-07-01 12:00:00"})
        abroad = {"TZ": "NZST-12NZDT", "PGTZ": "Asia/Tokyo", "PGDATESTYLE": "German",
                  "LC_ALL": "de_DE.UTF-8"}
        self.assert_counts(self.json("run", "job.xml", env=abroad), unchanged=1)


class SqliteColumns(Converting, Case):
    def test_the_declared_type_decides(self):
        self.converts("", {"007": "007"})
        self.converts("VARCHAR(2)", {"1.50": "1.50"})
        self.converts("BOOL", {"yes": 1})
        self.converts("FLOAT", {"3": 3.0}, ["three"])

    def test_a_value_that_the_column_would_change_is_rejected(self):
        self.converts("NUMERIC", {"4.25": 4.25}, ["1234567890123456789.1"])
        self.converts("INTEGER", {"7": 7}, ["007"], 'type="text"')
        self.converts("REAL", {"3": 3}, ["9007199254740993"], 'type="integer"')


class PostgresColumns(Converting, PostgresCase):
    def test_a_value_that_the_column_would_change_is_rejected(self):
        self.converts("numeric(6, 2)", {"4.20": 4.2}, ["4.205", "10000"])
        self.converts("smallint", {"32767": 32767}, ["32768"])
        self.converts("varchar(3)", {"åäö": "åäö"}, ["abcd"])
        self.converts("timestamp(0)", {}, ["2025-01-01 00:00:00.5"])

    def test_padding_is_not_a_change(self):
        self.converts("char(4)", {"ab": "ab  "})


class Formulas(Case):
    def evaluate(self, *formulas, **counts):
        columns = [f"c{number}" for number in range(len(formulas))]
        self.schema(f"CREATE TABLE item ({' TEXT, '.join(columns)} TEXT)")
        self.job(target("".join(f'<map formula={quoteattr(formula)} to="{column}"/>'
                                for formula, column in zip(formulas, columns)), mode="append"))
        self.load('Date,n,none,padded\nStraße é,7,," x "\n', **(counts or {"inserted": 1}))
        return self.db.rows("SELECT * FROM item")

    def test_each_gives_its_value(self):
        share = int.from_bytes(hashlib.sha256(b"7").digest()[:4], "big") % 1000
        expected = {
            "1 + $n$ * 2 - -3": "18", "(1 + $n$) % 5": "3", "$n$ / 2": "3.5",
            "0.1 + 0.2": "0.3", "1 / 3": "0.333333333333333", "1E20 * 1.5": "15" + "0" * 19,
            "9007199254740993 + $n$ - 7": "9007199254740993", "$none$ + 1": None,
            "ROUND(2.5)": "3", "ROUND(-2.5)": "-3", "round(1.005, 2)": "1.01", "ABS(-$n$)": "7",
            '"say ""hi"""': 'say "hi"', "$Date$": "Straße é", "LENGTH($date$)": "8",
            "SUBSTR($Date$, 5, 2)": "ße", 'UPPER("é")': "É", 'Lower("ÀΩ")': "àω",
            "TRIM($padded$)": "x", 'REPLACE("a-b-c", "-", $n$)': "a7b7c",
            'CONCAT($n$, $none$, "x")': "7x", "COALESCE($none$, $NULL$, $n$)": "7",
            "IF($none$ = $NULL$, 1, 1 / 0)": "1", "IF($none$ < 1 OR $none$ >= 1, 1, 0)": "0",
            "IF($n$ < 10, 1, 0)": "1", 'IF($n$ < "10", 1, 0)': "0",
            'IF(NOT $n$ IN (1, 2) and $Date$ LIKE "S%_", 1, 0)': "1",
            "PARTITION($n$, 1000)": str(share),
        }
        self.assertEqual(dict(zip(expected, self.evaluate(*expected)[0])), expected)

    def test_what_cannot_be_computed_rejects_the_row(self):
        for formula in ("$n$ / 0", "$n$ % 0", "9223372036854775807 + $n$", "$Date$ * 2",
                        "IF($Date$ > 1, 1, 0)"):
            with self.subTest(formula):
                self.evaluate(formula, rejected=1)

    def test_the_keywords_give_the_start_of_the_run_in_utc(self):
        before = datetime.datetime.now(datetime.timezone.utc).strftime("%F %T")
        ((moment, date, user, uuid, _),) = self.evaluate("$TIMESTAMP$", "$DATE$", "$USER$",
                                                         "UUID()", "$n$")
        self.assertGreaterEqual(moment, before)
        self.assertEqual(date, moment[:10])
        self.assertTrue(user)
        self.assertRegex(uuid, r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
