"""Fixed-width sources."""

import random
import re

from harness import ITEM, Case, target

FIELDS = '<field name="name" start="6" width="8"/><field name="sku" start="1" width="4"/>'


class FixedWidth(Case):
    def source(self, settings="", fields=FIELDS, *elements):
        self.schema(ITEM)
        self.job(target(), *elements,
                 source=f'<source type="fixed" path="feed.csv" {settings}>{fields}</source>')

    def test_random_values_survive_padding_in_any_encoding_and_line_end(self):
        pick = random.Random(7)
        for encoding, end in (("UTF-8", "\n"), ("UTF-16", "\r\n"), ("windows-1252", "\r")):
            rows = [(f"é{i:03}", "".join(pick.choices('aé€ ,"', k=pick.randrange(9))).strip())
                    for i in range(200)]
            text = "".join(f"{sku}|{name:{pick.choice('<>^')}8}more{end}" for sku, name in rows)
            self.source(f'encoding="{encoding}"')
            self.load(text.encode(encoding), inserted=200)
            self.assert_rows("SELECT sku, name FROM item ORDER BY sku",
                             *((sku, name or None) for sku, name in rows))

    def test_lines_that_are_not_rows(self):
        self.source('skip-lines="2" ignore="END _" null="n/a"')
        self.load("Title\n\n0001 n/a\n   \n0002\n0003 Co\nEND 3   ", inserted=3)
        self.assert_rows("SELECT name FROM item ORDER BY sku", None, None, "Co")

    def test_a_cut_line_is_rejected_until_it_is_mended(self):
        self.source("", FIELDS, '<rejects path="bad.csv"/>')
        self.load("0001 Axe\n00\n", inserted=1, rejected=1)
        self.assertIn("ends inside sku", self.read("bad.csv"))
        rejects = self.read("bad.csv")
        self.write("again.csv", rejects)
        self.load(None, "--source", "again.csv", rejected=1)
        self.write("again.csv", rejects.replace(",00\n", ",0002,Bolt\n"))
        self.load(None, "--source", "again.csv", inserted=1)

    def test_bad_fields_are_refused_with_their_place(self):
        self.write("feed.csv", "0001 Axe\n")
        for more, cause in (('name="x" start="4" width="1"', 'overlaps "sku" (1 to 4)'),
                            ('name="sku" start="20" width="1"', "two fields"),
                            ('name="x" start="20"', "width"),
                            ('name="x" start="0" width="1"', "start")):
            with self.subTest(cause):
                self.source("", f"{FIELDS}\n<field {more}/>")
                self.rowsmith("check", "job.xml", status=2)
                self.assert_said("job.xml:4", cause)

    def draft(self, text, *options):
        self.write("feed.txt", text)
        (self.folder / "new.xml").unlink(missing_ok=True)
        self.rowsmith("new", "feed.txt", "new.db", "t", "--append", "--output", "new.xml",
                      *options)
        return self.read("new.xml")

    def test_new_finds_the_columns_under_a_title(self):
        job = self.draft("STOCK AT THE END OF MARCH\n\nCode  Item name       Count\n"
                         "----- ------------ --------\nA-1   Zoë's axe          12\n"
                         "B-22  Bolt, long        340\nC-3   Cog wheel           5\n")
        self.assertIn('skip-lines="4"', job)
        self.assertEqual(re.findall(r'<field name="(.*?)" start="(\d+)"', job),
                         [("Code", "1"), ("Item name", "7"), ("Count", "20")])

    def loaded(self, text):
        """Draft and run a job for a new table, and give what drafting said."""
        self.db.clear()
        self.write("feed.txt", text)
        self.rowsmith("new", "feed.txt", self.db.url, "t", "--append", "--create", "-o", "job.xml")
        said = self.stderr
        self.rowsmith("run", "job.xml")
        return said

    def test_new_leaves_out_a_closing_note_however_short_the_file(self):
        for count in (3, 30):
            for note in (f"({count} rows affected)", f"{count} rows selected.", "END OF THE LIST"):
                with self.subTest(count=count, note=note):
                    rows = [(i, "Ada Byron", 10 * i) for i in range(1, count + 1)]
                    body = "".join(f"{n:>11} {name:<20} {qty:>6}\n" for n, name, qty in rows)
                    head = f"{'n':<11} {'name':<20} qty\n{'-' * 11} {'-' * 20} {'-' * 6}\n"
                    self.assertNotIn("warning", self.loaded(f"{head}{body}\n{note}\n"))
                    self.assert_rows("SELECT n, name, qty FROM t", *rows)

    def test_new_tries_its_fields_on_every_line(self):
        start = "Code  Count  Note\n" + "".join(f"{i:<6}{i % 90:>5}  ok\n" for i in range(600))
        self.assertNotIn("warning", self.loaded(f"{start}600       5  {'x' * 300}\n"))
        self.assert_rows("SELECT max(length(note)) FROM t", 300)
        for line, words in (("600   1234567890  ok", "cut in two"),
                            ("\fCode  Count Note 2", "a heading"),
                            ("----- -----  ----", "a rule"),
                            ("Total  1234  ok", "a total")):
            with self.subTest(line):
                said = self.loaded(f"{start}{line}\n601       5  ok\n")
                self.assertRegex(said, f"warning: Line 602 .*{words}")

    @staticmethod
    def report(pages, start="\f"):
        rule = "----- ---------- ------\n"
        return "".join(
            f"{start if page else ''}STOCK OF THE NORTH YARD    Page {page + 9}\n\nCode  Item        Count\n{rule}"
            + "".join(f"A{page}-{i}  {'Bolt, long':<10} {i + 5:>6}\n" for i in range(8))
            + f"{rule}Total {'':<10} {68:>6}\n" for page in range(pages))

    def test_new_leaves_out_the_titles_and_totals_of_every_page(self):
        for start in ("\f", ""):
            with self.subTest(start=start):
                self.assertNotIn("warning", self.loaded(self.report(3, start) + f"Total {204:>17}\n"))
                self.assert_rows("SELECT count(*), sum(count) FROM t", (24, 204))

    def test_a_run_loses_no_row_to_a_title_or_a_footer(self):
        text = "Code Name\n0001 Axe\nSum  1\n0002 Bolt\n\fCode  Name\n0003 Code\n"
        self.source('skip-lines="1" footer="Sum"')
        self.load(text, inserted=2, rejected=2)
        self.source('skip-lines="1" footer="Sum  %" repeated-header="skip"')
        self.load(text, inserted=2, rejected=1)
        self.source()
        self.write("feed.csv", "0001 1\n0002 2\nSum  3\n")
        self.rowsmith("run", "job.xml")
        self.assert_said("line 3, the last, looks like a total")

    def test_new_loses_no_first_row_without_a_warning(self):
        self.assertIn("may be data", self.loaded("Smith   Hull\nJones   Leeds\nBrown   York\n"))
        self.loaded("GB   EUR\nFR   EUR\nUS   USD\nDE   EUR\n")
        self.assert_rows("SELECT count(*) FROM t", 4)

    def test_new_leaves_other_text_delimited(self):
        for text in ("id,  name\n1,   Axe\n2,   Cog\n", "name\nAda Byron\nBob Stone\n"):
            self.assertIn('type="csv"', self.draft(text))

    def test_new_obeys_its_options(self):
        text = "Größe  Stück\nweiß      12\nblau       7\n"
        for content, options in ((text.encode("cp1252"), ["--encoding", "cp1252"]),
                                 (text.encode("utf-16"), [])):
            self.assertIn('<field name="Stück" start="7"', self.draft(content, *options))
        self.assertIn('type="csv"', self.draft(text, "--header", "1"))
