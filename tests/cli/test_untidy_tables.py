"""`new` finds the table that a person sees in a CSV file or a workbook; a saved job never guesses."""

import csv
import gzip
import io
import random
import xml.etree.ElementTree as ET
import zipfile

from harness import ITEM, Case, needs, target
from harness.workbooks import Cell, workbook

STOCK = [["A", 10], ["B", 20], ["C", 35]]


def edited(book, part, old, new):
    """The workbook with one replacement made in one of its parts."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as before, zipfile.ZipFile(out, "w") as after:
        for name in before.namelist():
            text = before.read(name).decode()
            after.writestr(name, text.replace(old, new) if name == part else text)
    return out.getvalue()


class Drafting:
    def draft(self, content, *options):
        """Draft a job for a new table, and give what was noted."""
        self.db.execute("DROP TABLE IF EXISTS t")
        self.write(self.file, self.saved(content) if isinstance(content, list) else content)
        notes = self.json("new", self.file, self.db.url, "t", "--append", "--create", *options,
                          "-o", "job.xml")["notes"]
        return " ".join(note["text"] for note in notes if note["kind"] != "reason")

    def assert_loads(self, rows, status=0):
        self.rowsmith("run", "job.xml", status=status)
        columns = ", ".join(f'"{map.get("to")}"' for map in self.drafted("target/map"))
        self.assertEqual([list(row) for row in self.db.rows(f"SELECT {columns} FROM t ORDER BY rowid")], rows)

    def drafted(self, path):
        return ET.parse(self.folder / "job.xml").findall(path)

    def fields(self):
        return [map.get("from") for map in self.drafted("target/map")]


class Tables(Drafting):
    """What holds for both formats."""

    def test_a_first_row_like_the_others_is_data(self):
        for rows in ([[1.5, 20], [2.5, 30], [3.5, 40]],
                     [["Ann", 31], ["Bo", 45]],
                     [[1, 2, 3], [4, 5, 6]],
                     [["img_1.jpg", "cat"], ["img_22.jpg", "dog"], ["img_333.jpg", "owl"]],
                     [["AL", "Alabama"], ["AK", "Alaska"], ["CA", "California"]],
                     [["Ann", "a@x.org"], ["Bo", "b@x.org"]],
                     [["cat", "small"], ["cow", "large"], ["hen", "small"]]):
            with self.subTest(rows=rows):
                self.assertIn("no header", self.draft(rows))
                self.assert_loads(rows)

    def test_headings_may_be_numbers(self):
        for header in (["region", 2022, 2023], [0, 1, 2], ["region", "area", 2023]):
            with self.subTest(header=header):
                rows = [[7 if header[0] == 0 else "North", 11, 15], [9 if header[0] == 0 else "South", 21, 28]]
                self.assertEqual(self.draft([header, *rows]), "")
                self.assert_loads(rows)

    def test_a_header_that_might_be_data_is_said_to_be(self):
        self.assertIn("may be data", self.draft([["Ann", "Leeds"], ["Bo", "York"], ["Cyril", "Hull"]]))
        self.assertEqual(self.draft([["Name", "Town"], ["Bo", "York"], ["Cyril", "Hull"]]), "")

    def test_a_header_with_a_blank_corner_is_no_title(self):
        for header, *rows in ([[None, "en", "fr"], ["name", "Name", "Nom"], ["title", "Title", "Titre"]],
                              [[None, 0, 1], [0, 5.5, 2.5], [1, 6.5, 7.5]]):
            self.draft([header, *rows])
            self.assert_loads(rows)

    def test_a_second_line_of_headings_is_pointed_out(self):
        self.assertIn("line 2 looks like one too", self.draft([["part", "mass"], ["-", "kg"], *STOCK]))

    def test_columns_with_no_heading_or_the_same_one_are_loaded(self):
        rows = [["K1", "Ann", None, "red", "tall", None], ["K2", "Bo", None, "blue", "short", "moved"]]
        self.draft([[None, "name", None, "note", "note", None], *rows])
        self.assertEqual(self.fields(), ["column 1", "name", "note (1)", "note (2)", "column 6"])
        self.assert_loads([row[:2] + row[3:] for row in rows])

    def test_rejects_from_such_columns_can_be_given_back(self):
        header = [None, "qty", "qty"]
        self.draft([header, ["a", 1, 2], ["b", 3, 4]])
        self.write(self.file, self.saved([header, ["c", 5, "six"]]))
        self.rowsmith("run", "job.xml", "--rejects", "r.csv", status=3)
        self.write("mended.csv", (self.folder / "r.csv").read_text().replace("six", "6"))
        self.rowsmith("run", "job.xml", "--source", "mended.csv")
        self.assert_rows("SELECT column_1, qty__1_, qty__2_ FROM t", ("c", 5, 6))

    def test_a_row_below_the_footer_is_rejected(self):
        self.draft([["sku", "qty"], *STOCK, ["Total", 65]])
        self.write(self.file, self.saved([["sku", "qty"], *STOCK, ["Total", 65], ["D", 1]]))
        self.assert_loads(STOCK, status=3)
        self.assert_said("below the footer")

    def test_a_total_that_is_one_of_several_is_a_row(self):
        rows = [["A", 1], ["Total", 1], ["B", 2], ["Total", 2]]
        self.assertIn("read as a row", self.draft([["sku", "qty"], *rows]))
        self.assert_loads(rows)

    def test_a_total_in_any_place_is_left_out_or_pointed_out(self):
        self.draft([["sku", "qty"], *STOCK, ["Total (3 items)", 65]])
        self.assert_loads(STOCK)
        for rows in ([*STOCK, [None, 65]], [["Total", 65], *STOCK],
                     [*STOCK, ["Total", 65], ["Most", 35]]):
            with self.subTest(rows):
                self.assertIn("looks like a total", self.draft([["sku", "qty"], *rows]))
                self.assert_loads(rows)
        self.assertEqual(self.draft([["sku", "qty"], [None, 1], *STOCK, [None, 2]]), "")

    def test_a_saved_job_warns_of_a_closing_total(self):
        self.draft([["sku", "qty"], *STOCK])
        for rows, warns in (([*STOCK * 99, ["Total", 65]], True), ([["Total", 65], *STOCK], False)):
            self.write(self.file, self.saved([["sku", "qty"], *rows]))
            self.rowsmith("run", "job.xml")
            self.assertEqual("looks like a total" in self.stderr, warns)

    def test_rows_under_a_header_in_another_order_are_rejected(self):
        header, ann = ["name", "town", "job"], ["Ann", "Leeds", "cook"]
        self.draft([header, ann])
        moved = [["name", "job", "town"], *[["Bo", "vet", "Hull"]] * 99]
        self.write(self.file, self.saved([header, ann, *moved, header, ann]))
        self.assert_loads([ann, ann], status=3)
        self.assert_said("line 3 repeats the header in another order")

    def test_a_last_row_with_one_value_is_no_note(self):
        rows = [*STOCK, ["Big Bolt", None]]
        self.draft([["sku", "qty"], *rows])
        self.assert_loads(rows)

    def test_a_saved_job_rejects_a_repeated_header(self):
        self.draft([["name", "town"], ["Ann", "Leeds"]])
        self.write(self.file, self.saved([["name", "town"], ["Ann", "Leeds"], ["name", "town"]]))
        self.assert_loads([["Ann", "Leeds"]], status=3)
        self.assert_said("the header is repeated")

    def test_no_mixture_of_titles_repeats_and_footers_changes_the_table(self):
        titles = [[], [["Stock"]], [["Stock report", "March"]], [["Stock"], [], ["Depot:", "Leeds"], []]]
        footers = [[], [["Total", 1]], [[], ["Counted on 3 May"]], [["TOTAL:", 1], ["* estimated"]]]
        for seed in range(12):
            chance = random.Random(seed)
            header = ["sku", "qty", "bin", "spare"][:chance.randint(2, 4)]
            rows = [[f"part {n}", *(chance.randint(5, 900) for _ in header[1:])] for n in range(8)]
            lines = [*chance.choice(titles), header, *rows[:5], *chance.choice([[], [header]]), *rows[5:],
                     *chance.choice(footers)]
            with self.subTest(lines=lines):
                self.draft(lines)
                self.assertEqual(self.fields(), header)
                self.assert_loads(rows)


class InCsv(Tables, Case):
    file = "in.csv"

    def saved(self, rows):
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        return text.getvalue().encode()

    def test_rows_that_are_often_short_are_padded_and_one_is_not(self):
        self.draft("sku,qty,note\nA,10\nB,20\nC,30,late\n")
        self.assert_loads([["A", 10, None], ["B", 20, None], ["C", 30, "late"]])
        self.draft("sku,qty,note\nA,10,x\nB,20\n")
        self.assert_loads([["A", 10, "x"]], status=3)

    def test_a_stray_separator_does_not_widen_the_table(self):
        self.draft("sku,qty\nA,10\nB,b,20\nC,35\n")
        self.assert_loads([["A", 10], ["C", 35]], status=3)

    def test_decimal_commas_do_not_part_a_file_with_no_header(self):
        self.draft("1,5;2,5\n3,5;4,5\n")
        self.assert_loads([[1.5, 2.5], [3.5, 4.5]])
        self.draft("1,5;2,5\n3,5;4,5\n", "--header", "no")
        self.assert_loads([[1.5, 2.5], [3.5, 4.5]])

    def test_spaces_part_numbers_and_not_words(self):
        self.draft("x y\n1 2\n3 4\n")
        self.assert_loads([[1, 2], [3, 4]])
        self.draft("full name\nAnn Lee\nBo Yu\n")
        self.assert_loads([["Ann Lee"], ["Bo Yu"]])

    def test_comments_may_run_past_fifty_lines(self):
        self.draft("# about this file\n" * 60 + "sku;qty\nA;10\nB;20\nC;35\n")
        self.assert_loads(STOCK)

    def test_long_comments_may_stand_over_a_table_with_no_header(self):
        for lines in (30, 60):
            for options in ((), ("--header", "no")):
                with self.subTest(lines=lines, options=options):
                    self.draft("# about, this\n" * lines + "A\t10\nB\t20\nC\t35\n", *options)
                    self.assert_loads(STOCK)

    def test_rows_that_stray_quotes_join_get_a_warning(self):
        for rows, warns in (('1,"Weird Al,5\n2,b,6\n3,The 12",7\n', True),
                            ('1,",5\r\n2,",6\r\n', True),
                            ('1,"two\nlines",5\n', False),
                            ('1,a,"Mill Lane\nLeeds, Yorks, UK"\n', False)):
            with self.subTest(rows):
                self.draft("n,title,note\n0,a,4\n" + rows)
                self.rowsmith("run", "job.xml")
                self.assertEqual("quotes join them" in self.stderr, warns)

    def test_long_numbers_that_a_spreadsheet_shortened_get_a_warning(self):
        for values, warns in (("4.00638E+12 96385074", True), ("4,00638E+12 5E+11", True),
                              ("4.00638E+12 1.5E+03", False), ("4.006381333931E+12 7", False)):
            with self.subTest(values):
                said = self.draft("sku;ean\n" + "".join(f"A;{each}\n" for each in values.split()))
                self.assertEqual("last digits" in said, warns)

    def test_utf16_is_known_by_its_mark(self):
        self.draft("sku\tqty\nZoë\t1\n".encode("utf-16"))
        self.assert_loads([["Zoë", 1]])

    def test_a_sep_line_names_the_separator(self):
        for line in ("sep=~", '"sep=~"', "\ufeffSEP=~"):
            self.draft(f"{line}\r\nsku~qty\r\na,b~1\r\n")
            self.assert_loads([["a,b", 1]])


class Endings(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.job(target())

    def test_zeros_after_gzip_are_padding_and_other_bytes_are_damage(self):
        packed = gzip.compress(b"sku,name\nA1,bolt\n") + bytes(70000)
        self.write("in.csv.gz", packed)
        self.rowsmith("run", "job.xml", "--source", "in.csv.gz")
        self.assert_rows("SELECT name FROM item", "bolt")
        self.write("in.csv.gz", packed + b"more")
        self.rowsmith("run", "job.xml", "--source", "in.csv.gz", status=1)

    def test_only_a_last_cell_that_could_be_cut_short_is_warned_of(self):
        for last, warned in [("bo", True), ('"bolt"', False), ("bolt\r", False), ("bolt\n ", False)]:
            self.write("cut.csv", f"sku,name\nA1,{last}")
            said = self.rowsmith("run", "job.xml", "--source", "cut.csv").stderr
            self.assertEqual("line 2, the last, has no line end" in said, warned, last)


@needs("XLSX")
class InWorkbooks(Tables, Case):
    file = "in.xlsx"

    def saved(self, rows):
        return workbook(Stock=rows)

    def test_hidden_sheets_and_cover_sheets_are_passed_over(self):
        book = workbook(Old=[["sku", "qty"], ["X", 1]], Cover=[["Stock"]], Stock=[["sku", "qty"], *STOCK])
        self.draft(edited(book, "xl/workbook.xml", 'name="Old"', 'name="Old" state="veryHidden"'))
        self.assertEqual(self.drafted("source")[0].get("sheet"), "Stock")
        self.assert_loads(STOCK)
        self.draft(book, "--sheet", "old")
        self.assert_loads([["X", 1]])

    def test_content_that_is_there_twice_is_read_once(self):
        cell = '<c t="inlineStr"><v>Ann</v><is><t>Ann</t></is></c>'
        both = f"<AlternateContent><Choice>{cell}</Choice><Fallback>{cell}</Fallback></AlternateContent>"
        self.draft([["name", "qty"], [Cell(both), 1], [Cell(cell), 2]])
        self.assert_loads([["Ann", 1], ["Ann", 2]])

    def test_zero_is_no_result_where_no_formula_was_calculated(self):
        for first, rows, status in [(0, [], 3), (4, [["A", 4], ["B", 0]], 0)]:
            self.draft([["sku", "qty"], *STOCK])
            book = workbook(Stock=[["sku", "qty"], *([sku, Cell(f"<c><f>Z1</f><v>{result}</v></c>")]
                                                     for sku, result in [("A", first), ("B", 0)])])
            self.write(self.file, edited(book, "xl/workbook.xml", "</sheets>",
                                         '</sheets><calcPr fullCalcOnLoad="1"/>'))
            self.assert_loads(rows, status)

    def test_a_unit_without_quotes_makes_no_date_of_a_number(self):
        for code, value in (("#,##0.00 USD", 45000), ("0.0 days", 45000), ("USD 0.00", 45000),
                            ("0 kms", 45000), ("yyyy-mm-dd hh:mm:ss.000", "2023-03-15"),
                            ("yyyy-mm-dd 00:00:00.000", "2023-03-15"),
                            ("&quot;#&quot;d.m.yy", "2023-03-15")):
            with self.subTest(code):
                rows = [["sku", "qty"], ["A", Cell('<c s="1"><v>45000</v></c>')]]
                self.draft(workbook(formats=[code], Sheet=rows))
                self.assert_loads([["A", value]])

    def test_zeros_that_are_only_shown_get_a_warning(self):
        for code, warns in (("00000", True), ("00000\\-0000", True), ("0", False), ("00.0", False)):
            with self.subTest(code):
                rows = [["town", "zip"], ["Holtsville", Cell('<c s="1"><v>501</v></c>')]]
                said = self.draft(workbook(formats=[code], Sheet=rows))
                self.assertEqual("Column 2 is formatted to show leading zeros" in said, warns)
                self.assert_loads([["Holtsville", 501]])

    def test_days_at_the_start_of_the_calendar(self):
        self.draft([["sku", "day"], ["A", "text"]])
        cells = [(1, 0), (1, -1), (1, 59), (1, 61), (2, 0), (2, -0.25), (1, 60)]
        rows = [["A", Cell(f'<c s="{style}"><v>{serial}</v></c>')] for style, serial in cells]
        self.write(self.file, workbook(formats=[14, "h:mm"], Stock=[["sku", "day"], *rows]))
        days = [None, "1899-12-29", "1900-02-28", "1900-03-01", "00:00:00", "-06:00:00"]
        self.assert_loads([["A", day] for day in days], status=3)
        self.assert_said("29 February 1900")
