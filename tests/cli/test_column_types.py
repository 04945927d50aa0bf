"""A value is stored as it is or its row is rejected, whatever the type, settings and version."""

import os
import subprocess
from unittest import mock

from harness import Case, EachDatabase, Postgres, PostgresCase, maps, target

MATCH = "<match>'sku' = $sku$</match>" + maps("sku")


def rows_of(values):
    quoted = (value.replace('"', '""') for value in values)
    return "sku,v\n" + "".join(f'{number:03},"{value}"\n' for number, value in enumerate(quoted))


class Column:
    def column(self, declared, settings="", **options):
        self.schema(f"CREATE TABLE item (sku TEXT PRIMARY KEY, v {declared}, row_checksum TEXT)")
        self.job(target(MATCH + f'<map from="v" to="v" {settings}/>', **options))

    def assert_amounts(self, *amounts):
        self.assert_rows("SELECT v::numeric FROM item ORDER BY sku", *amounts)


class Limits(Column, PostgresCase):
    def test_what_a_column_would_round_or_cut_is_rejected(self):
        for declared, kept, altered in [
            ("money", ["1.25", "-3", "$1,234.50", "($.50)", "1.500"], ["1.005", "$1.005", "1,5", "$"]),
            ("name", ["x" * 63], ["x" * 64, "é" * 32]),
            ('"char"', ["x"], ["xy", "é"]),
            ("interval(1)", ["1 day 00:00:01.50", "1.25 days"], ["00:00:01.55"]),
            ("timetz", ["09:30:00.123456+02"], ["09:30:00.1234567+02"]),
            ("numeric(5,2)[]", ["{}", '{1.25, NULL, "2.5",NaN}', "[0:1]={1,2}"],
             ["{1.25,2.675}", '{{1,2},{3," 4.001"}}', r"{1.00\1}"]),
            ("real[]", ["{0.1,16777216}"], ["{16777217}"]),
            ("money[]", ['{1.25,"$1,000.00"}'], ["{1.005}"]),
            ("name[]", ['{"' + ",}" * 31 + '\\""}'], ['{a,"' + ",}" * 32 + '"}']),
            ("date[]", ["{2024-01-31,infinity}"], ["{2024-01-31 09:30}"]),
            ("timestamp(0)[]", ['{"2024-01-31 09:30:00"}'], ['{"2024-01-31 09:30:00.5"}']),
        ]:
            with self.subTest(declared):
                self.column(declared)
                self.load(rows_of(kept + altered), inserted=len(kept), rejected=len(altered))
                self.assert_rows("SELECT max(sku) FROM item", f"{len(kept) - 1:03}")

    def test_money_is_compared_by_its_amount(self):
        self.column("money", compare="fields")
        self.load(rows_of(["1234.5", "-2", "3"]), inserted=3)
        self.load(rows_of(["$1,234.50", "(2.00)", "-3"]), unchanged=2, updated=1)
        self.assert_amounts(1234.5, -2, -3)

    def test_infinity_is_no_date_but_passes_as_text(self):
        for declared in ("date", "timestamptz"):
            self.column(declared)
            self.load(rows_of(["infinity", "-Infinity"]), rejected=2)
            self.rowsmith("run", "job.xml", status=3)
            self.assert_said("not a finite date")
            self.column(declared, 'type="text"')
            self.load(rows_of(["infinity", "-infinity"]), inserted=2)
            self.assert_rows("SELECT v FROM item ORDER BY sku", "infinity", "-infinity")


class Settings(Column, PostgresCase):
    def test_a_query_reads_dates_in_the_databases_order_and_ours_are_read_alike(self):
        self.column("date")
        self.job(target(MATCH + maps("v")), source="""<source type="sql">
            SELECT 'A' AS sku, '03/04/05'::date AS v UNION SELECT 'B', '0001-02-03'</source>""")
        for order, day in [("DMY", "2005-04-03"), ("MDY", "2005-03-04"), ("YMD", "2003-04-05")]:
            self.rowsmith("run", "job.xml", env={"PGOPTIONS": f"-c DateStyle=SQL,{order}"})
            self.assert_rows("SELECT v FROM item ORDER BY sku", day, "0001-02-03")

    def test_a_number_is_the_same_money_where_a_comma_marks_the_fraction(self):
        self.folder.chmod(0o755)
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-15", self.folder / "de_DE"],
                       capture_output=True)
        if not (self.folder / "de_DE/LC_MONETARY").exists():
            self.skipTest("localedef cannot make de_DE")
        with mock.patch.dict(os.environ, LOCPATH=str(self.folder)):
            self.db = Postgres(self.private_cluster().url() + "&options=-clc_monetary%3Dde_DE")
        self.addCleanup(self.db.close)
        self.column("money", 'type="decimal"')
        self.load(rows_of(["12.50", "1.200", "-0.05", "1.005"]), inserted=3, rejected=1)
        self.assert_amounts(12.5, 1.2, -0.05)
        self.rowsmith("verify", "job.xml")
        self.column("money")
        self.load(rows_of(["12.50"] * 40), inserted=40)  # Enough for a COPY.
        self.assert_rows("SELECT DISTINCT v::numeric FROM item", 12.5)
        self.column("money")
        self.load(rows_of(["1.234,50", "-2,5", "1.200", "1,005"]), inserted=2, rejected=2)
        self.assert_amounts(1234.5, -2.5)
        self.column("money[]")
        self.load(rows_of(['{"12,50",3}', "{12.50}"]), inserted=1, rejected=1)


class Respelling(Column, PostgresCase):
    def drifted(self, *arguments, status=3):
        return {row["key"]: row["reason"]
                for row in self.json("verify", "job.xml", *arguments, status=status)["rows"]}

    def test_verify_tells_an_edit_from_a_value_that_was_only_respelt(self):
        for declared, settings, given, edited in [
            ("jsonb", "", '{"b":1,"a":"\\u00e9"}', '{"b": 1}'),
            ("uuid", "", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", "0" * 32),
            ("time", "", "9:30 PM", "09:30"), ("char(4)", "", "ab ", "AB"),
            ("integer[]", "", "{1, 2}", "{2,1}"), ("interval", "", "24 hours", "1 day"),
            ("point", "", "(1, 2)", "(1,3)"), ("money", 'type="decimal"', "12.5", "125"),
        ]:
            with self.subTest(declared):
                self.column(declared, settings)
                self.load(rows_of([given] * 3), inserted=3)
                self.assertEqual(self.drifted(status=0), {})
                self.db.execute(f"""UPDATE item SET v = '{edited}' WHERE sku = '000';
                                    UPDATE item SET sku = 'X' WHERE sku = '001'""")
                self.assertEqual(self.drifted("--repair"),
                                 dict.fromkeys(["sku = 000", "sku = X"], "no longer fits its checksum"))
                self.load(inserted=1, updated=1, unchanged=1)

    def test_a_row_that_the_source_cannot_vouch_for_is_listed_as_doubtful(self):
        self.column("jsonb")
        self.load(rows_of(["[1, 2]", "[1,2]", "[3,4]"]), inserted=3)
        self.write("feed.csv", rows_of(["0", "[1,2]"]))
        self.assertEqual(list(self.drifted()), ["sku = 002"])
        self.assert_said("or only reformatted")
        (self.folder / "feed.csv").unlink()
        self.assertEqual(list(self.drifted()), ["sku = 001", "sku = 002"])
        self.assert_said("the source is needed", "feed.csv")
        os.mkfifo(self.folder / "feed.csv")
        self.assertEqual(list(self.drifted()), ["sku = 001", "sku = 002"])

    def test_a_looked_up_value_is_part_of_the_row_that_verify_reads_again(self):
        self.schema("""CREATE TABLE item (sku text, v jsonb, name text, row_checksum text);
                       CREATE TABLE names AS SELECT '000' AS sku, 'bolt' AS name""")
        self.job(target(MATCH + maps("v") +
                        '<map to="name" formula=\'DBLOOKUP($sku$, "", "names", "sku", "name")\'/>'))
        self.load(rows_of(["[1,2]"]), inserted=1)
        self.assertEqual(self.drifted(status=0), {})


class Refusals(Column, EachDatabase):
    def test_on_delete_restrict_breaks_a_foreign_key(self):
        self.column("TEXT")
        self.db.execute("""CREATE TABLE note (sku TEXT REFERENCES item ON DELETE RESTRICT);
                           INSERT INTO item (sku) VALUES ('A'); INSERT INTO note VALUES ('A')""")
        self.job(target("<flow>$do$</flow>" + MATCH))
        self.write("feed.csv", "do,sku\ndelete,A\n")
        self.rowsmith("run", "job.xml", status=3)
        self.assert_said("breaks a foreign key")


class Sqlite(Column, Case):
    def test_each_row_is_stored_once_when_a_function_fails(self):
        for guard in ("CHECK (json_type(v) = 'array'));", "); CREATE INDEX i ON item (json_type(v));"):
            self.schema(f"CREATE TABLE item (sku TEXT, v TEXT {guard}")
            self.job(target(maps("sku", "v"), mode="append"))
            self.load(rows_of(["[]"] * 10 + ["oops"] + ["[]"] * 89), inserted=99, rejected=1)
            self.assert_rows("SELECT count(*), count(DISTINCT sku) FROM item", (99, 99))

    def test_a_real_is_the_same_text_in_every_version(self):
        self.schema("CREATE TABLE item (v TEXT, row_checksum TEXT)")
        self.job(target("""<match>'v' = $v$</match><map from="v" to="v" type="real"/>"""))
        self.load("v\n1e15\n", inserted=1)
        self.load(unchanged=1)
        self.assert_rows("SELECT v FROM item", "1.0e+15")
