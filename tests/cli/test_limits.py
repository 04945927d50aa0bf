"""Each limit on input, just under and far over."""

import gzip
import json
import struct

from harness import ITEM, Case, feed, needs, target
from harness.workbooks import workbook

MIB = 1 << 20
SOURCES = {"csv": "", "json": "", "xlsx": "", "xml": 'record="/part"'}


class Limits(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)

    def attempt(self, type, content, path="feed"):
        self.job(target(), source=f'<source type="{type}" path="{path}" {SOURCES[type]}/>')
        self.write(path, content)
        return self.rowsmith("run", "job.xml", status=None).returncode

    def accepts(self, *source):
        self.schema(ITEM)
        self.assertEqual(self.attempt(*source), 0, self.stderr)
        self.assert_rows("SELECT sku FROM item", "A")

    def refuses(self, limit, *source):
        self.schema(ITEM)
        self.assertIn(self.attempt(*source), (1, 2), self.stderr)
        self.assert_said("limit", limit)
        self.assert_rows("SELECT sku FROM item")

    def test_a_record_of_64_mib(self):
        megabyte = gzip.compress(b"x" * MIB, 1)
        for type, start, end in [("csv", 'sku,name,rest\nA,a,"', '"\n'),
                                 ("json", '{"sku": "A", "rest": "', '"}\n'),
                                 ("xml", "<part><sku>A</sku><rest>", "</rest></part>")]:
            with self.subTest(type):
                start, end = gzip.compress(start.encode()), gzip.compress(end.encode())
                self.accepts(type, start + megabyte * 63 + end, "feed.gz")
                self.refuses("64 MiB", type, start + megabyte * 1000 + end, "feed.gz")

    def test_2000_fields(self):
        def sources(count):
            names = ["sku", "name", *(f"f{n}" for n in range(count - 2))]
            yield "csv", feed([["A"] * count], names)
            yield "json", json.dumps(dict.fromkeys(names, "A"))
            yield "xml", "<part " + " ".join(f'{n}=""' for n in names) + "><sku>A</sku></part>"

        for source in sources(2000):
            self.accepts(*source)
        for source in sources(6000):
            self.refuses("2,000", *source)
        self.refuses("2,000", "csv", "sku,name\nA" + ",x" * 100000)

    def test_documents_nested_200_deep(self):
        def sources(depth):
            yield "json", '{"sku": "A", "rest": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
            yield "xml", "<part><sku>A</sku>" + "<a>" * (depth - 1) + "</a>" * (depth - 1) + "</part>"

        for source in sources(200):
            self.accepts(*source)
        for source in [*sources(201), *sources(100000)]:
            self.refuses("200", *source)

    def test_expressions_nested_200_deep(self):
        self.write("feed.csv", "sku,name\nA,a\n")
        self.job(target(), "<filter>" + "(" * 190 + "1 = 1" + ")" * 190 + "</filter>")
        self.load(inserted=1)
        self.job(target(), "<filter>" + "(" * 100000 + "1 = 1" + ")" * 100000 + "</filter>")
        self.refused("200")

    def test_a_job_file_of_4_mib(self):
        self.write("feed.csv", "sku,name\nA,a\n")
        self.job(target(), "<!--" + "x" * (4 * MIB - 1000) + "-->")
        self.load(inserted=1)
        self.job(target(), "<!--" + "x" * (20 * MIB) + "-->")
        self.refused("4 MiB")

    @needs("XLSX")
    def test_a_workbook_part_that_inflates_1000_fold(self):
        def padded(length):
            return workbook(Parts=[["sku", "name", "rest"], ["A", "a", "x" * length]])

        self.accepts("xlsx", padded(MIB))
        self.refuses("1,000-fold", "xlsx", padded(30 * MIB))

    @needs("XLSX")
    def test_a_workbook_part_that_understates_its_size(self):
        content = bytearray(workbook(Parts=[["sku", "name"], ["A", "x" * MIB]]))
        struct.pack_into("<I", content, content.rindex(b"PK\1\2") + 24, 500)
        self.assertEqual(self.attempt("xlsx", bytes(content)), 1)
        self.assert_said("damaged")

    @needs("XLSX")
    def test_a_workbook_part_of_4_gib(self):
        content = bytearray(workbook(Parts=[["sku", "name"], ["A", "a"]]))
        entry, end = content.rindex(b"PK\1\2"), content.rindex(b"PK\5\6")
        zip64_size = struct.pack("<HHQ", 1, 8, 5 << 30)
        struct.pack_into("<I", content, entry + 24, 0xFFFFFFFF)
        struct.pack_into("<H", content, entry + 30, len(zip64_size))
        struct.pack_into("<I", content, end + 12, end - content.index(b"PK\1\2") + len(zip64_size))
        self.refuses("4 GiB", "xlsx", bytes(content[:end] + zip64_size + content[end:]))
