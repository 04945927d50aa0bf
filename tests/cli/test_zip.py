"""Members of zip files as sources."""

import io
import zipfile

from harness import ITEM, ITEM_MATCH, Case, maps, needs, target
from harness.workbooks import workbook


def packed(members, compression=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


@needs("XLSX")
class Zip(Case):
    def source(self, content, settings="", kind="csv", *elements):
        self.schema(ITEM)
        self.write("feed.zip", content)
        self.job(*elements or [target()],
                 source=f'<source type="{kind}" path="feed.zip" {settings}/>')

    def test_members_are_read_in_name_order(self):
        self.source(packed({"x/b.csv": "name,sku\nlast,1\n", "notes.txt": "No rows.", "x/": "",
                            "__MACOSX/x/._a.csv": "\0", "x/a.csv": "sku,name\n1,first\n"}),
                    'member="*.csv"')
        self.load(inserted=1, updated=1)
        self.assert_rows("SELECT name FROM item", "last")

    def test_a_sole_member_of_any_format_needs_no_name(self):
        for kind, content in (("csv", "sku,name\n1,a\n"), ("json", '{"sku":"1","name":"a"}'),
                              ("xlsx", workbook(Sheet1=[["sku", "name"], ["1", "a"]]))):
            with self.subTest(kind):
                self.source(packed({"data": content}), kind=kind)
                self.load(inserted=1)

    def test_a_wrong_choice_lists_the_members(self):
        for settings in ("", 'member="c.csv"'):
            self.source(packed({"a.csv": "sku,name\n", "b.csv": "sku,name\n"}), settings)
            self.refused("a.csv, b.csv")

    def test_damage_in_any_member_stops_the_run_before_any_write(self):
        whole = packed({"a.csv": "sku,name\n1,a\n", "b.csv": "sku,name\n2,bolt\n"},
                       zipfile.ZIP_STORED)
        bomb = packed({"a.csv": "sku,name\n" + "\n" * 4_000_000}, zipfile.ZIP_BZIP2)
        for content, cause in ((whole[:-30], "damaged"), (whole.replace(b"bolt", b"boat"), "CRC"),
                               (bomb, "1,000 times")):
            with self.subTest(cause):
                self.source(content, 'member="*"')
                self.stopped(None, cause)
                self.assert_rows("SELECT count(*) FROM item", 0)

    def test_a_reject_that_is_fed_back_keeps_its_member(self):
        self.source(packed({"in/a.csv": "sku,name\n1,a\n", "in/b.csv": "sku,name\n,b\n"}),
                    'member="*.csv"', "csv",
                    target(ITEM_MATCH + maps("sku") + '<map formula="FILENAME()" to="name"/>'),
                    '<rejects path="bad.csv"/>')
        self.load(inserted=1, rejected=1)
        self.write("mended.csv", self.read("bad.csv").replace(",,b", ",2,b"))
        self.load(None, "--source", "mended.csv", inserted=1)
        self.assert_rows("SELECT name FROM item ORDER BY sku", "a.csv", "b.csv")

    def test_once_takes_a_zip_file_as_one_file(self):
        self.schema(ITEM)
        self.job(target(), source='<source type="csv" path="*.zip" member="*" once="yes"/>')
        for day in "12":
            self.write(f"{day}.zip", packed({name: f"sku,name\n{day}{name},x\n" for name in "abc"}))
        summary = self.load(inserted=6)
        self.assertEqual([file["rows"] for file in summary["files"]], [3, 3])
        self.load()

    def test_a_stopped_run_is_resumed_from_a_new_copy_of_the_file(self):
        def members(last):
            return packed({"a.csv": "sku,name\n1,a\n2,b\n", "b.csv": f"sku,name\n3,c\n4,d\n{last}\n"})

        self.source(members("1,again"), 'member="*"', "csv",
                    target(maps("sku", "name"), mode="append"), '<commit size="2" fallback="no"/>')
        self.stopped(None, "feed.zip/b.csv:4")
        self.load(members("5,e"), file="feed.zip", resumed=4, inserted=1)

    def test_new_picks_the_members_that_hold_rows(self):
        self.write("feed.zip", packed({"README.txt": "Hello", "part-1.jsonl": '{"id":1}',
                                       "part-2.jsonl": '{"id":2}'}))
        self.rowsmith("new", "feed.zip", "new.db", "t", "--key", "id", "--output", "new.xml")
        self.assertRegex(self.read("new.xml"), r'type="json".*member="part-\*.jsonl"')
