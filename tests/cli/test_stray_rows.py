"""`new` on files with lines that are no rows, or with records that it does not choose."""

from harness import Case, needs
from harness.workbooks import workbook


class Drafting(Case):
    def draft(self, name, content):
        """Draft a job for a new table, and give its warnings."""
        self.db.clear()
        self.write(name, content)
        self.rowsmith("new", name, self.db.url, "t", "--append", "--create", "-o", "job.xml")
        said = (self.stdout + self.stderr).splitlines()
        self.rowsmith("run", "job.xml")
        return "\n".join(line for line in said if line.startswith("warning"))


class Tables(Drafting):
    def test_a_rule_or_units_under_the_header_is_not_loaded(self):
        for line in ("----,---,---", ",m,°C", ",[%],(m3/s)", "Units,kg,%", "===,===,==="):
            for end in ("\n", "\r\n"):
                with self.subTest(line=line, end=end):
                    lines = ["site,depth,heat", line, "A,1,20.5", "B,2,21.5", ""]
                    self.assertEqual(self.draft("feed.csv", end.join(lines)), "")
                    self.assert_rows("SELECT site, depth, heat FROM t", ("A", 1, 20.5), ("B", 2, 21.5))

    def test_an_odd_first_row_is_kept(self):
        for line in ("-,-,-", "Z,m,g", "Z,unknown,unknown", ",3,kg", ",closed,closed"):
            with self.subTest(line):
                self.draft("feed.csv", f"site,depth,heat\n{line}\nA,1,20.5\nB,2,21.5\n")
                self.assert_rows("SELECT count(*) FROM t", 3)

    @needs("XLSX")
    def test_units_in_a_workbook_get_a_warning(self):
        book = workbook(Sheet=[["site", "depth"], [None, "m"], ["A", 1], ["B", 2]])
        self.assertIn("of units, but is read as a row", self.draft("feed.xlsx", book))

    def test_apostrophes_may_be_the_quote(self):
        self.assertEqual(self.draft("feed.csv", "'id','name'\n'1','a, b'\n'2','c'\n"), "")
        self.assert_rows("SELECT id, name FROM t", (1, "a, b"), (2, "c"))

    def test_a_trailer_or_a_comment_is_not_loaded(self):
        for rows in ("1,a\n2,b\nTRAILER,2", "1,a\n2,b\nTRL,0004", "1,a\n2,b\nRecord count:,2",
                     "1,a\n2,b\nEOF", "1,a\n2,b\nTRAILER|2", "1,a\n# checked\n2,b",
                     "1,a\n#x\n# one, two, three\n2,b\nTRAILER,2"):
            with self.subTest(rows):
                self.assertEqual(self.draft("feed.csv", f"id,name\n{rows}\n"), "")
                self.assert_rows("SELECT id, name FROM t", (1, "a"), (2, "b"))

    def test_a_doubtful_trailer_or_comment_is_loaded_with_a_warning(self):
        for content, words in (("name,qty\ncar,9\nvan,8\ntrailer,70\n", "closing trailer"),
                               ("id,qty\n1,9\n2,8\nZZ,2\n", "closing trailer"),
                               ("name,qty\ncar,9\n# well, then\nvan,8\n", "a comment")):
            with self.subTest(content):
                self.assertIn(words, self.draft("feed.csv", content))
                self.assert_rows("SELECT count(*) FROM t", 3)
        self.assertEqual(self.draft("feed.csv", "colour,qty\nred,1\n#fff,2\nblue,3\n"), "")
        self.assert_rows("SELECT count(*) FROM t", 3)

    def test_what_is_loaded_but_may_be_no_row_gets_a_warning(self):
        for content, words in (("id,name\n1,a\n2,b\n\nsku,qty\nx,3\n", "Line 5 looks like the header"),
                               ("name,qty\na,1\nb,2\nSubtotal,3\nc,4\n", "Line 4 looks like a subtotal"),
                               ("Ann,Berlin\n", "may be data"),
                               ('"id,name"\n"1,a"\n"2,b"\n', "one cell with commas")):
            with self.subTest(content):
                self.assertIn(words, self.draft("feed.csv", content))
        self.assertEqual(self.draft("feed.csv", "id,name\n\n1,a\n\n2,b\n\n3,c\n"), "")


class Documents(Drafting):
    def test_an_xml_records_own_text_is_a_field(self):
        for inside in ("", "<x/><x/>"):
            self.draft("feed.xml", f'<t><r c="a">one{inside}</r><r c="b">two</r></t>')
            self.assert_rows("SELECT value FROM t", "one", "two")

    def test_records_that_are_not_chosen_are_named(self):
        book, dvd = "<book><id>1</id></book>", "<dvd><id>2</id></dvd>"
        for name, content, words in (
                ("feed.xml", f"<t>{book * 2}{dvd}</t>", "/t/dvd are not loaded"),
                ("feed.xml", f"<t><a>{book * 3}</a><b>{dvd * 2}</b></t>", "/t/b/dvd are not loaded"),
                ("feed.json", '{"users": [{"n": 1}, {"n": 2}], "staff": [{"n": 3}]}', "/staff are not"),
                ("feed.json", '{"a": {"n": 1}, "b": {"n": 2}}', "read as one row")):
            with self.subTest(content):
                self.assertIn(words, self.draft(name, content))
        self.assertEqual(self.draft("feed.xml", f"<t><head><day>1</day></head>{book * 2}</t>"), "")

    def test_a_member_with_an_empty_name_gets_a_warning(self):
        for name, content in (("feed.jsonl", '{"n": 1}\n{"n": 2, "": 5}\n'),
                              ("feed.json", '{"data": [{"n": 1, "a": {"": 5, "b": 1}}, {"n": 2}]}')):
            with self.subTest(content):
                self.assertIn("empty name", self.draft(name, content))
        self.assertEqual(self.draft("feed.json", '[{"n": 1, "a": ""}, {"n": 2, "a": "x"}]'), "")

    def test_a_count_or_a_status_does_not_make_a_wrapper_a_record(self):
        self.draft("feed.json", '{"status": "ok", "count": 2, "page": 1, "users": [{"n": 1}, {"n": 2}]}')
        self.assert_rows("SELECT n FROM t", 1, 2)
        self.draft("feed.json", '{"order_no": 7, "lines": [{"n": 1}, {"n": 2}]}')
        self.assert_rows("SELECT order_no FROM t", 7)

    def test_records_of_only_lists_are_refused_for_that(self):
        for name, content in (("feed.json", '{"id": [1, 2], "name": ["a", "b"]}'),
                              ("feed.xml", "<t><r><id>1</id><id>2</id></r><r><id>3</id></r></t>")):
            self.write(name, content)
            self.rowsmith("new", name, self.db.url, "t", "--append", "-o", "job.xml", status=2)
            self.assert_said('"id" repeats')
