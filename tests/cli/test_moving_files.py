"""A source that changes under a run, and the rejects that an earlier run left."""

import gzip
import json
import os

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, Case, feed, maps, needs, target
from harness.workbooks import workbook

ROWS = [(f"{n:05}", "x" * 100) for n in range(3000)]


def as_json(rows):
    return "".join(json.dumps({"sku": sku, "name": name}) + "\n" for sku, name in rows).encode()


def as_xml(rows):
    return ("<all>" + "".join(f"<r><sku>{sku}</sku><name>{name}</name></r>" for sku, name in rows)
            + "</all>").encode()


def as_csv(rows):
    return feed(rows).encode()


class Rewritten(Case):
    def run_while(self, change, source):
        """Make the change while the run, which has opened its source, waits for the database."""
        self.schema(ITEM)
        self.job(target(ITEM_MATCH + ITEM_MAPS + '<missing action="delete" limit="50%"/>'),
                 source=f"<source {source}/>")
        self.rowsmith("run", "job.xml")
        other = self.db.connect()
        self.addCleanup(other.close)
        other.execute("BEGIN IMMEDIATE")
        run = self.spawn("run", "job.xml")
        self.wait_for(lambda: "wait" in run.stderr.readline())
        change()
        other.execute("ROLLBACK")
        said = run.stderr.read()
        self.assert_rows("SELECT count(*) FROM item", len(ROWS))
        return run.wait(), said

    def test_a_file_rewritten_in_place_stops_the_run(self):
        for name, spell, source in (
                ("in.csv", as_csv, 'type="csv" path="in.csv"'),
                ("in.csv.gz", lambda rows: gzip.compress(as_csv(rows)), 'type="csv" path="in.csv.gz"'),
                ("in.jsonl", as_json, 'type="json" path="in.jsonl"'),
                ("in.xml", as_xml, 'type="xml" path="in.xml" record="/all/r"'),
                ("part1.csv", as_csv, 'type="csv" path="part*.csv" files="all"'),
                ("part2.csv", as_csv, 'type="csv" path="part*.csv" files="all"')):
            with self.subTest(name):
                self.write(name, spell(ROWS))
                status, said = self.run_while(
                    lambda: self.write(name, spell(ROWS[100:] + ROWS[:100])), source)
                self.assertEqual(status, 1)
                self.assertIn(f"{name}: the file changed", said)

    def test_even_if_its_size_and_modification_time_are_kept(self):
        path = self.write("in.csv", as_csv(ROWS))
        was = path.stat()

        def rewrite():
            self.write("in.csv", as_csv(ROWS[::-1]))
            os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))

        status, said = self.run_while(rewrite, 'type="csv" path="in.csv"')
        self.assertEqual(status, 1)
        self.assertIn("in.csv: the file changed", said)

    def test_a_new_mode_link_or_name_is_no_change(self):
        path = self.write("in.csv", as_csv(ROWS))
        for change in (lambda: path.chmod(0o400), lambda: os.link(path, self.folder / "kept"),
                       lambda: path.rename(self.folder / "moved")):
            status, said = self.run_while(change, 'type="csv" path="in.csv"')
            self.assertEqual(status, 0, said)

    @needs("XLSX")
    def test_so_does_a_workbook(self):
        def save(rows):
            self.write("in.xlsx", workbook(Parts=[["sku", "name"], *map(list, rows)]))

        save(ROWS)
        status, said = self.run_while(lambda: save(ROWS[::-1]), 'type="xlsx" path="in.xlsx"')
        self.assertEqual(status, 1)
        self.assertIn("in.xlsx: the file changed", said)

    def test_a_file_replaced_by_another_is_read_as_it_was(self):
        path = self.write("in.csv", as_csv(ROWS))
        status, said = self.run_while(lambda: os.rename(self.write("new", as_csv(ROWS[:9])), path),
                                      'type="csv" path="in.csv"')
        self.assertEqual(status, 0, said)


class EarlierRejects(Case):
    BAD = "sku,qty\na,1\nb,x\n"

    def setUp(self):
        super().setUp()
        self.schema("CREATE TABLE item (sku TEXT UNIQUE, qty INTEGER, row_checksum TEXT);")
        self.job(target(ITEM_MATCH + maps("sku", "qty")), '<rejects path="bad.csv"/>')

    def kept(self):
        return [self.read(path.name) for path in self.folder.glob("bad.rejects-2*Z.*")]

    def test_they_are_kept_while_one_is_neither_back_nor_loaded(self):
        self.load(self.BAD + "c,x\n", inserted=1, rejected=2)
        earlier = self.read("bad.csv")
        self.load("sku,qty\nb,2\nd,x\n", inserted=1, rejected=1)
        self.assert_said("kept in bad.rejects-2")
        self.assertEqual(self.kept(), [earlier])
        self.assertEqual([row["sku"] for row in self.read_csv("bad.csv")], ["d"])

    def test_the_same_rejects_do_not_pile_up_even_with_no_key(self):
        for source, name, content in (
                ('type="csv"', "in.csv", self.BAD + ",3\nc,1,ragged\n,=x\n"),
                ('type="json"', "in.jsonl", '{"sku": "b", "qty": "x"}\n{"sku": null, "qty": 1}\n'),
                ('type="xml" record="/all/r"', "in.xml",
                 "<all><r><sku>b</sku><qty>x</qty></r><r><sku/><qty>1</qty></r></all>")):
            with self.subTest(name):
                self.job(target(ITEM_MATCH + maps("sku", "qty")), f'<rejects path="bad.{name[3:]}"/>',
                         source=f'<source {source} path="{name}"/>')
                self.write(name, content)
                for _ in range(2):
                    self.rowsmith("run", "job.xml", status=3)
                self.assertEqual(self.kept(), [])

    def test_a_load_that_is_rolled_back_does_not_count(self):
        self.load(self.BAD, inserted=1, rejected=1)
        earlier = self.read("bad.csv")
        self.stopped('sku,qty\nb,2\nc,x\n"')
        self.assertEqual(self.kept(), [earlier])

    def test_a_file_that_is_not_rejects_is_kept(self):
        self.write("bad.csv", "notes")
        self.load("sku,qty\na,1\n", inserted=1)
        self.assertEqual(self.kept(), ["notes"])
