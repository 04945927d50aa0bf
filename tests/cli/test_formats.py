"""JSON, XML and XLSX sources, and their rejects."""

import gzip
import zipfile
from xml.etree import ElementTree

from harness import ITEM, ITEM_MATCH, Case, maps, needs, target
from harness.workbooks import Cell, workbook

NAMES = "SELECT name FROM item ORDER BY sku"
STRICT = "CREATE TABLE item (sku TEXT CHECK (sku = ''), name TEXT, row_checksum TEXT)"


class FormatCase(Case):
    settings = ""

    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.read_with(self.settings)

    def read_with(self, settings, name="name", path="feed"):
        self.job(target(ITEM_MATCH + maps("sku") + f'<map from="{name}" to="name"/>'),
                 source=f'<source type="{self.type}" path="{path}" {settings}/>')

    def send(self, content, *arguments, **counts):
        self.load(content, *arguments, file="feed", **counts)

    def stops(self, content, *phrases):
        self.stopped(content, *phrases, file="feed")
        self.assert_rows(NAMES)


class Json(FormatCase):
    type = "json"

    def test_check_warns_of_a_path_that_no_record_has(self):
        self.write("feed", '{"sku": 1, "name": "a"}\n{"sku": 2}\n')
        self.assertEqual(self.json("check", "job.xml")["warnings"], [])
        self.read_with("", name="nmae")
        self.rowsmith("check", "job.xml")
        self.assert_said('no record has a value at "nmae"')

    def test_lines_an_array_and_indented_objects_are_alike(self):
        self.send('{"sku": 1, "name": "é😀"}\n{"sku": 2}\n', inserted=2)
        for text in [
            '\ufeff[{"name":"\\u00E9\\ud83d\\ude00","SKU":"1"},\r\n{"sku":2,"name":null}]\r\n',
            '{\n "sku": 1,\n "name": ["é😀"],\n "parts": [\n  {"sku": 9}\n ]\n}\n{"sku": 2, "name": []}',
        ]:
            self.send(text, unchanged=2)
        self.send("[]")

    def test_values_keep_their_spelling(self):
        self.read_with("", "size/km/h")
        values = ['""', "0.10000000000000000001", "1E3", "false", '" a\\t\\"b"']
        self.send("".join(f'{{"sku": {n}, "size": {{"km/h": {value}}}}}\n'
                          for n, value in enumerate(values)), inserted=5)
        self.assert_rows(NAMES, "", "0.10000000000000000001", "1E3", "false", ' a\t"b')

    def test_another_encoding_can_be_named(self):
        content = '{"sku": 1, "name": "é"}'.encode("utf-16")
        self.write("feed", content)
        self.refused('encoding="UTF-16"')
        self.read_with('encoding="UTF-16"')
        self.send(content, inserted=1)

    def test_a_bad_line_costs_only_itself(self):
        bad = ['{"sku": 1', "7", '{"sku": 1,}', '{"sku": NaN}', '{"sku": 1} x', '{"sku": [1, 2]}',
               '{"sku": 1, "name": {"a": 1}}', '{"sku": "\\u0000"}', '{"sku": "\\ud800"}']
        self.send("\n".join([*bad, '{"sku": 1}']), inserted=1, rejected=len(bad))
        self.assert_said("feed:1: malformed JSON", "feed:2: not a JSON object", "NaN", "several values")

    def test_a_malformed_array_stops_the_run(self):
        for rest in ["", ",", ',{"sku": 2', ",]", '{"sku": 2}]', "] x"]:
            self.stops('[{"sku": 1}\n' + rest, "feed:2", "malformed")

    def test_records_inside_a_wrapper_are_pointed_out(self):
        self.write("feed", '{"count": 1, "data": [{"sku": 1}]}')
        self.refused('inside "data"')

    def test_rejects_are_json_lines_that_can_be_given_back(self):
        self.schema(STRICT)
        self.send('[{"sku": "A",\n"name": ""},\n"text"]', "--rejects", "1.jsonl", rejected=2)
        self.send(None, "--source", "1.jsonl", "--rejects", "2.jsonl", rejected=2)
        self.assertEqual(self.read("2.jsonl").count("rowsmith_line"), 2)
        self.assertEqual([each["rowsmith_line"] for each in self.read_json_lines("1.jsonl")], [1, 3])
        self.schema(ITEM)
        self.write("2.jsonl", self.read("2.jsonl").replace(r'\"text\"', r'{\"sku\": \"B\"}'))
        self.send(None, "--source", "2.jsonl", inserted=2)
        self.assert_rows(NAMES, "", None)


class Xml(FormatCase):
    type = "xml"
    settings = 'record="/stock/part"'

    def test_prefixes_encodings_and_markup_change_nothing(self):
        self.send("<stock><part><sku>A</sku><name>é &amp; b</name></part></stock>", inserted=1)
        text = """<?xml version="1.0" encoding="%s"?><s:stock xmlns:s="urn:s"><head><part/></head>
            <s:part><x:SKU> A </x:SKU><name>\n&#233; <![CDATA[&]]><!-- --> <i>b</i></name></s:part></s:stock>"""
        for encoding in ["UTF-8", "UTF-16", "ISO-8859-1"]:
            self.send((text % encoding).encode(encoding), unchanged=1)

    def test_an_attribute_is_a_field(self):
        self.read_with(self.settings, "size/@u:unit")
        self.send("""<stock><part><sku>A</sku><size unit="a&amp;&lt;b">1</size></part>
            <part><sku>B</sku><size/></part><part\n><sku>C</sku><sku>D</sku></part></stock>""",
                  inserted=2, rejected=1)
        self.assert_said("feed:2:", "several values")
        self.assert_rows(NAMES, "a&<b", None)

    def test_a_file_cut_anywhere_loads_nothing(self):
        text = "<stock><part><sku>A</sku></part><part><sku>B</sku></part></stock>"
        for length in [0, 4, 32, 36, 44, len(text) - 8, len(text) - 1]:
            self.stops(text[:length], "feed:1", "XML")

    def test_what_cannot_be_trusted_stops_the_run(self):
        self.stops('<!DOCTYPE stock [<!ENTITY e "x">]><stock/>', "DOCTYPE")
        self.stops(b"<stock><part><sku>\xe9crou</sku></part></stock>", "encoding")
        self.stops(b'<?xml version="1.0" encoding="windows-1252"?><stock><part><sku>A</sku></part>'
                   + b" " * 500 + b"\x81</stock>", "feed")
        self.stops("<stock><part><sku>A</sku></part></stock><stock/>", "malformed")

    def test_no_records_is_not_a_wrong_path(self):
        self.send("<stock><head><day>1</day></head></stock>")
        for text, path in [
            ("<stock><parts><sku/></parts></stock>", "/stock/parts"),
            ("<all><stock><part><sku/></part></stock></all>", "/all/stock/part"),
            ("<stock><item><sku/></item><item><sku/></item></stock>", "/stock/item"),
        ]:
            self.write("feed", text)
            self.refused(f'record="{path}"')

    def test_a_path_that_can_find_nothing_is_refused(self):
        self.write("feed", "<stock/>")
        for path in ["../../name", "..", "../part/name", "/stock/part/name", "name[1]"]:
            self.read_with(self.settings, path)
            self.refused(path)

    def test_a_path_reaches_what_came_before_the_record_in_the_elements_around_it(self):
        text = """<stock xmlns:s="urn:s" s:day="1" other="x"><head><site>N<!-- -->1</site></head>
            <bin><s:code>a</s:code><note><code>x</code></note><part sku="A">p</part><part sku="B"/></bin>
            <bin><part sku="C">r</part></bin><bin><code>b</code><code>c</code><part sku="D"/></bin></stock>"""
        self.job(target("""<match>'sku' = $@sku$</match><map from="@sku" to="sku"/><map to="name"
            formula='CONCAT($.$, "/", $../Code$, "/", $../../@day$, "/", $../../head/site$)'/>"""),
                 source='<source type="xml" path="feed" record="/stock/bin/part"/>')
        self.send(text, inserted=3, rejected=1)
        self.assert_said("several values")
        self.assert_rows(NAMES, "p/a/1/N1", "/a/1/N1", "r//1/N1")

        self.schema(STRICT)
        self.send(None, "--rejects", "1.xml", rejected=4)
        self.send(None, "--source", "1.xml", "--rejects", "2.xml", rejected=4)
        ElementTree.parse(self.folder / "2.xml")
        self.schema(ITEM)
        self.send(None, "--source", "2.xml", inserted=3, rejected=1)
        self.assert_rows(NAMES, "p/a/1/N1", "/a/1/N1", "r//1/N1")

    def test_what_a_path_wants_from_after_its_record_stops_the_run(self):
        self.read_with(self.settings, "../name")
        self.stops("<stock><part><sku>A</sku></part>\n<name>n</name></stock>", "feed:2", "../name")

    def test_rejects_are_xml_that_can_be_given_back(self):
        part = '<p:part xmlns:p="urn:p" n="&quot;"><sku>%s</sku><name>&lt;a&#13;b</name></p:part>'
        self.write("in/1", part % "A")
        self.write("in/2", part % "B")
        self.write("feed", f'<stock xmlns:p="urn:outer">{part % "A"}{part % "B"}</stock>')
        for record, path in [("/stock/part", "feed"), ("/part", "in/*")]:
            self.schema(STRICT)
            self.read_with(f'record="{record}"', path=path)
            self.send(None, "--rejects", "1.xml", rejected=2)
            self.send(None, "--source", "1.xml", "--rejects", "2.xml", rejected=2)
            root = ElementTree.parse(self.folder / "2.xml").getroot()
            self.assertEqual([(each.tag, each.get("rowsmith_line"), each.get("n")) for each in root],
                             [("{urn:p}part", "3", '"'), ("{urn:p}part", "4", '"')])
            self.schema(ITEM)
            self.send(None, "--source", "2.xml", inserted=2)
            self.assert_rows(NAMES, "<a\rb", "<a\rb")


def sheet(*names):
    return [["sku", "name"], *([n, name] for n, name in enumerate(names))]


@needs("XLSX")
class Xlsx(FormatCase):
    type = "xlsx"

    def test_each_kind_of_cell_has_its_value(self):
        strings = ["<t>a_x000D__x005F_x0041_</t>", "<r><t>ri</t></r><r><t>ch</t></r><rPh><t>x</t></rPh>"]
        cells = {
            Cell('<c t="s"><v>0</v></c>'): "a\r_x0041_",
            Cell('<c t="s"><v>1</v></c>'): "rich",
            Cell("<c><v>1.1000000000000001</v></c>"): "1.1",
            Cell("<c><f>A1</f><v>1E3</v></c>"): "1000",
            Cell('<c t="str"><f>A1</f><v></v></c>'): None,
            Cell('<c t="b"><v>0</v></c>'): "FALSE",
            " 007 ": " 007 ",
        }
        self.send(workbook(strings, Parts=sheet(*cells)), inserted=len(cells))
        self.assert_rows(NAMES, *cells.values())

    def test_a_format_makes_a_number_a_date_in_either_epoch(self):
        formats = [14, "d mmm yy hh:mm", "[h]:mm", 21, '[Red]0.0 "days"']
        for from_1904, day in [(False, 45322), (True, 43860)]:
            numbers = [day, day + 0.395833333333, 1.5, 0.25, 2]
            cells = [Cell(f'<c s="{n + 1}"><v>{v}</v></c>') for n, v in enumerate(numbers)]
            self.schema(ITEM)
            self.send(workbook((), formats, from_1904, Parts=sheet(*cells)), inserted=5)
            self.assert_rows(NAMES, "2024-01-31", "2024-01-31T09:30:00", "36:00:00", "06:00:00", "2")

    def test_date_cells_load_beside_dates_that_were_typed_as_text(self):
        self.schema("CREATE TABLE item (due DATE, seen DATETIME, row_checksum TEXT)")
        self.job(target("""<match>'due' = $due$</match><map from="due" to="due" format="%d/%m/%Y"/>
                           <map from="seen" to="seen" format="%d/%m/%Y %H:%M"/>"""),
                 source='<source type="xlsx" path="feed"/>')
        day, noon = (Cell(f'<c s="1"><v>{serial}</v></c>') for serial in (45322, 45322.5))
        rows = [["due", "seen"], [day, noon], ["31/01/2024", "31/01/2024 12:00"],
                ["01/02/2024", day], ["2 Feb 2024", None]]
        self.send(workbook(formats=[22], Parts=rows), inserted=2, unchanged=1, rejected=1)
        self.assert_rows("SELECT due, seen FROM item", ("2024-01-31", "2024-01-31 12:00:00"),
                         ("2024-02-01", "2024-01-31 00:00:00"))

    def test_an_unreadable_cell_rejects_only_a_row_that_uses_it(self):
        error = Cell('<c t="e"><v>#N/A</v></c>')
        rows = [["Stock"], [], ["note", "name", "sku"], [error, "a", "A"], [None, error, "B"],
                [None, Cell("<c><f>A1</f></c>"), "C"], [None, "d", "D", "stray"],
                [Cell('<c r="C8"><v>5</v></c>')]]
        self.send(workbook(Parts=rows), "--rejects", "out.csv", inserted=2, rejected=3)
        self.assert_said("feed:5:", "#N/A", "feed:6:", "no saved result", "feed:7: too many")
        self.send(None, "--source", "out.csv", rejected=3)
        self.read_with('null="#N/A"')
        self.send(None, inserted=1, unchanged=2, rejected=2)

    def test_a_sheet_is_found_by_name(self):
        self.write("feed", workbook(Cover=[["Hello"]], Parts=sheet("a")))
        self.refused('"Cover" was read', "2 sheets")
        self.read_with('sheet="Prats"')
        self.refused('"Cover", "Parts"')
        self.read_with('sheet="parts"')
        self.send(None, inserted=1)

    def test_a_workbook_may_be_gzipped(self):
        self.write("feed.gz", gzip.compress(workbook(Parts=sheet("a"))))
        self.send(None, "--source", "feed.gz", inserted=1)

    def test_another_kind_of_file_is_named(self):
        container = b"\xd0\xcf\x11\xe0" + bytes(500)
        for content, phrase in [(container, "old .xls"), ("sku,name\n", "not an .xlsx"),
                                (container + "EncryptedPackage".encode("utf-16-le"), "is encrypted")]:
            self.write("feed", content)
            self.refused(phrase)

    def test_a_damaged_workbook_loads_nothing(self):
        whole = workbook(compression=zipfile.ZIP_STORED, Parts=sheet("bolt"))
        self.stops(whole[:-30], "damaged")
        self.stops(whole.replace(b"bolt", b"colt"), "damaged")
        self.stops(workbook(Parts=sheet(Cell('<c t="s"><v>9</v></c>'))), "damaged")
