"""CSV files as people save them, the paths that name them, and their rejects."""

import gzip
import os

from harness import ITEM, ITEM_MATCH, Case, feed, maps, target

NAMES = "SELECT name FROM item ORDER BY sku"


class CsvCase(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.job(target())

    def read_with(self, settings, *elements, path="feed.csv"):
        self.job(*(elements or [target()]), source=f'<source type="csv" path="{path}" {settings}/>')


class Spellings(CsvCase):
    def test_no_usual_way_to_save_a_table_changes_it(self):
        self.load("sku,name\nA,écrou\nB,\n", inserted=2)
        for text in [
            "\ufeffsku,name\r\nA,écrou\r\nB,\r\n\x1a",
            "sku|name\rA|écrou\rB|",
            'Parts "list\n\nsep=;\nNAME ; Sku ;;\n"écrou" ; A;;\n;;;\n"";"B";;\n',
            "note\tsku\tname\tnote\nx\t A \técrou\t\n\tB\t\ty\n \t \n",
        ]:
            with self.subTest(text):
                self.load(text, unchanged=2)

    def test_quotes_keep_what_they_hold(self):
        self.load('sku,name\nA," a, ""b"" "\nB,"x\r\ny"\nC,3" nail\nD,NULL\n', inserted=4)
        self.assert_rows(NAMES, ' a, "b" ', "x\r\ny", '3" nail', "NULL")

    def test_settings_overrule_what_would_be_found(self):
        self.read_with('header="2" separator="§" quote="none" trim="no" null="-|n/a" ignore="#%"')
        self.load('sku§name\nname§sku\n "a" §A\n# one,"odd\nn/a§B\n', inserted=2)
        self.assert_rows(NAMES, ' "a" ', None)

    def test_with_no_header_fields_are_numbers(self):
        self.read_with('header="no"', target(
            """<match>'sku' = $1$</match><map from="1" to="sku"/><map from="3" to="name"/>"""))
        self.load("A;x;bolt\nB;y\n", inserted=1, rejected=1)
        self.load("")
        self.write("feed.csv", "A,x\n")
        self.refused('no field "3"')

    def test_a_blank_line_is_no_row_even_with_one_column(self):
        self.job(target(maps("sku"), mode="append"))
        self.load("sku\nA\n\nB\n\n", inserted=2)

    def test_an_exact_name_beats_one_in_another_case(self):
        self.job(target(ITEM_MATCH + maps("sku") + '<map from="état" to="name"/>'))
        self.load("sku,ÉTAT\nA,new\n", inserted=1)
        self.load("sku,ÉTAT,état\nA,old,new\n", unchanged=1)
        self.write("feed.csv", "sku,ÉTAT,État\n")
        self.refused("feed.csv:1", "ambiguous")

    def test_a_child_takes_its_fields_from_the_same_row(self):
        self.db.execute("CREATE TABLE note (sku TEXT, text TEXT)")
        child = f'<child table="note"><link parent="sku" to="sku"/>{maps("text")}</child>'
        self.job(target(ITEM_MATCH + maps("sku") + child, mode="delsert"))
        self.load("text,sku\nfragile,A\nB\n", inserted=1, rejected=1)
        self.assert_rows("SELECT * FROM note", ("A", "fragile"))


class Trouble(CsvCase):
    def test_a_bad_row_is_rejected_at_the_line_where_it_starts(self):
        self.load('sku,name\r\nA,"1\r\n2\r3"\r\nB\r\nC,x,y\r\nD,"x"y\r\nE,x\0\r\n', inserted=1, rejected=4)
        self.assert_said("feed.csv:5: too few", "feed.csv:6: too many", "feed.csv:7: text after",
                         "feed.csv:8:", "NUL")

    def test_a_quote_that_is_not_closed_stops_the_run(self):
        for rest in ["C,c\n", 'C,"c"\nD,d\n']:
            self.stopped('sku,name\nA,a\nB,"b\n' + rest, "feed.csv:3", "never closed")
        self.assert_rows(NAMES)

    def test_a_missing_field_is_named_with_the_nearest(self):
        self.write("feed.csv", "Stock list\nsku;naem\n")
        self.refused("feed.csv:2", '"name"', 'did you mean "naem"')

    def test_the_header_is_looked_for_in_fifty_lines(self):
        self.load("note\n" * 49 + "sku,name\nA,a\n", inserted=1)
        self.write("feed.csv", "note\n" * 50 + "sku,name\nA,a\n")
        self.refused('no field "sku"')

    def test_another_kind_of_file_is_named(self):
        text = "sku,name\nA,a\n"
        for content, phrase in [
            (text.encode("utf-16"), "UTF-16"), (text.encode("utf-16-le"), "UTF-16LE"),
            (gzip.compress(text.encode()), "gzip"), (b"PK\3\4rest", "workbook"),
            ('<?xml version="1.0"?><a/>', "XML"), ("\n \n", "no header"),
        ]:
            self.write("feed.csv", content)
            self.refused("feed.csv", phrase)

    def test_an_encoding_is_never_guessed(self):
        text = "sku,name\nA,a\nB,écrou\n"
        self.stopped(text.encode("latin-1"), "feed.csv:3", "encoding")
        self.stopped(text.encode()[:-6], "feed.csv:3", "UTF-8")
        self.read_with('encoding="UTF-16"')
        self.load(text.encode("utf-16"), inserted=2)
        self.stopped(text.encode("utf-16")[:-1], "feed.csv:3", "not valid UTF-16")
        self.read_with('encoding="ISO-8859-1"')
        self.load(text.encode("latin-1"), unchanged=2)
        self.write("feed.csv", text.encode("utf-8-sig"))
        self.refused("marked as UTF-8")


class Paths(CsvCase):
    def test_a_pattern_is_one_source_in_name_order(self):
        self.write("in[1]/b.csv.gz", gzip.compress(b"name;sku\n") + gzip.compress(b"late;A\n"))
        self.write("in[1]/a.csv", "sku,name\nA,early\nB,b\n")
        self.write("in[1]/job.rejects-1.csv", "rowsmith_line,rowsmith_reason,sku,name\n2,x,Z,z\n")
        self.read_with("", path="in[1]/*.csv*")
        self.load(inserted=2, updated=1)
        self.assert_rows(NAMES, "late", "b")
        self.read_with('files="last"', path="in[1]/*.csv*")
        self.load(unchanged=1)

    def test_every_file_is_checked_before_any_is_loaded(self):
        self.read_with("", target(), '<commit size="1"/>', path="day?.csv")
        self.refused("no file matches")
        self.write("day1.csv", "sku,name\nA,a\n")
        self.write("day2.csv", "sku\nB\n")
        self.refused("day2.csv", '"name"')
        self.load("sku,name\nC,c\n", file="day?.csv", inserted=1)

    def test_a_damaged_gzip_file_is_not_a_shorter_one(self):
        self.read_with("", path="feed.gz")
        whole = gzip.compress(feed((n, "x") for n in range(300)).encode())
        for content in [whole[:-1], whole[:300], whole[:-8] + bytes(8), whole + b"rest"]:
            self.stopped(content, "feed.gz", "damaged", file="feed.gz")
        self.assert_rows(NAMES)

    def test_a_pipe_can_be_read_twice(self):
        self.job('<unique keep="last"/>', target())
        summary = self.json("run", "job.xml", "--source", "-", input="sku,name\nA,1\nA,2\n")
        self.assert_counts(summary, inserted=1, superseded=1)

    def test_a_fifo_is_waited_for(self):
        os.mkfifo(self.folder / "feed.csv")
        run = self.spawn("run", "job.xml")
        self.write("feed.csv", "sku,name\nA,a\n")
        self.assertEqual(run.wait(), 0)
        self.assert_rows(NAMES, "a")


class Rejects(CsvCase):
    def test_a_malformed_row_is_rejected_until_it_is_mended(self):
        self.load('sku,name\nA\nB,x,y\nC,"x"y\n', "--rejects", "1.csv", rejected=3)
        self.load(None, "--source", "1.csv", "--rejects", "2.csv", rejected=3)
        self.assertEqual(self.read("2.csv").splitlines()[0], "rowsmith_line,rowsmith_reason,sku,name")
        self.write("2.csv", self.read("2.csv").replace(",A\n", ",A,a\n").replace(",x,y", ",xy"))
        self.load(None, "--source", "2.csv", inserted=2, rejected=1)

    def test_files_with_different_columns_share_one_file(self):
        self.schema("CREATE TABLE item (sku TEXT, name INTEGER, row_checksum TEXT)")
        self.write("day1.csv", "sku,name\nA,a\n")
        self.write("day2.csv", "NAME;bin;sku\nb;7;B\n")
        self.read_with("", path="day*.csv")
        self.load(None, "--rejects", "out.csv", rejected=2)
        self.assertEqual([(row["sku"], row["name"], row["bin"]) for row in self.read_csv("out.csv")],
                         [("A", "a", ""), ("B", "b", "7")])

    def test_values_from_a_query_come_back_exactly(self):
        values = ["", None, " a ", "-5", "'", "'=1", "x'00'", "#N/A", "\t=1", "'tis"]
        self.schema("""CREATE TABLE old (sku INTEGER, name TEXT, photo BLOB);
            CREATE TABLE item (sku INTEGER CHECK (sku < 0), name TEXT, photo BLOB)""")
        for sku, value in enumerate(values):
            text = "NULL" if value is None else "'" + value.replace("'", "''") + "'"
            self.db.execute(f"INSERT INTO old VALUES ({sku}, {text}, x'00ff')")
        self.job(target(maps("sku", "name", "photo"), mode="append"),
                 source='<source type="sql" table="old"/>')
        self.load(None, "--rejects", "out.csv", rejected=len(values))
        self.schema("CREATE TABLE item (sku INTEGER, name TEXT, photo BLOB)")
        self.load(None, "--source", "out.csv", inserted=len(values))
        self.assert_rows("SELECT name, photo FROM item ORDER BY sku", *((v, b"\0\xff") for v in values))
