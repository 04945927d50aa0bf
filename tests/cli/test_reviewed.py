"""run --reviewed commits only what a preview's changes file holds."""

import json
import random

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, Case, EachDatabase, feed, maps, target

REVIEWED = ("--reviewed", "changes.jsonl")


class Reviews(Case):
    def review(self, content=None, file="feed.csv", job="job.xml", status=0):
        if content is not None:
            self.write(file, content)
        self.rowsmith("preview", job, "--changes", "changes.jsonl", status=status)

    def differs(self, content, *phrases, **options):
        before = self.db.snapshot()
        self.assert_counts(self.stopped(content, *phrases, arguments=REVIEWED, **options))
        self.assertTrue(self.db.snapshot() == before, "a run that differed wrote to the database")

    def passes(self, content=None, file="feed.csv", job="job.xml", **counts):
        if content is not None:
            self.write(file, content)
        self.assert_counts(self.json("run", job, *REVIEWED), **counts)


class Differences(Reviews, EachDatabase):
    def test_each_kind_is_named_and_commits_nothing(self):
        self.schema(ITEM)
        self.job(target(), '<commit size="1"/>')
        self.load("sku,name\nA1,bolt\n", inserted=1)
        self.review("sku,name\nB2,nut\nA1,screw\n")
        self.differs("sku,name\nB2,nut\nA1,nail\n", "feed.csv:3", '"nail"', '"screw"', "line 2 of")
        self.differs("sku,name\nB2,nut\nA1,screw\nC3,pin\n", "feed.csv:4", "C3", "not in changes")
        self.differs("sku,name\nB2,nut\n", "changes.jsonl:2", "A1", "the run does not")
        self.db.execute("UPDATE item SET name = 'edited'")
        self.differs("sku,name\nB2,nut\nA1,screw\n", '"edited"', '"bolt"')
        self.db.execute("DELETE FROM item")
        self.differs(None, "inserts", "updates it")
        self.load("sku,name\nA1,bolt\n", inserted=1)
        self.passes("name,sku\n\nscrew,A1\nnut,B2\nnut,B2\n", inserted=1, updated=1, unchanged=1)
        self.differs(None, "2 reviewed writes are not made")

    def test_children_count_and_generated_values_do_not(self):
        self.schema(f"""CREATE TABLE item (id {self.db.serial_key}, sku TEXT, token TEXT,
                                           row_checksum TEXT);
                        CREATE TABLE part (id {self.db.serial_key}, item_id INTEGER, name TEXT)""")
        self.job(target(ITEM_MATCH + maps("sku") + """<map formula="UUID()" to="token"/>
            <child table="part" each="parts"><link parent="id" to="item_id"/>
            <map from="name" to="name"/></child>""", mode="delsert"),
                 source='<source type="json" path="feed.csv"/>')

        def document(*parts):
            return json.dumps({"sku": "A1", "parts": [{"name": name} for name in parts]})

        self.review(document("head", "shank"))
        self.assertEqual(self.read_json_lines("changes.jsonl")[0]["children"][0],
                         {"table": "part", "outcome": "inserted", "key": {},
                          "changes": {"name": [None, "head"]}})
        self.differs(document("head", "thread"), "part", "thread", "shank")
        self.differs(document("head", "head", "shank"), "head")
        self.passes(document("shank", "head"), inserted=1)
        self.review(document("head"))
        self.db.execute("UPDATE part SET name = 'edited' WHERE name = 'shank'")
        self.differs(None, "deletes", "edited")

    def test_the_children_of_a_vanished_row_count(self):
        parts = ITEM_MAPS + """<child table="part" each="parts"><link parent="sku" to="sku"/>
                               <map from="name" to="name"/></child>"""
        first, second = (json.dumps({"sku": sku, "name": "bolt", "parts": [{"name": "head"}]})
                         for sku in ("A1", "B2"))
        for element, counts in (
                (target(ITEM_MATCH + parts + '<missing action="delete" limit="100%"/>',
                        mode="delsert"), {"unchanged": 1, "vanished": 1}),
                (target(parts, mode="replace"), {"inserted": 1, "vanished": 2})):
            with self.subTest(element):
                self.schema(ITEM + "CREATE TABLE part (sku TEXT, name TEXT)")
                self.job(element, source='<source type="json" path="feed.csv"/>')
                self.load(f"{first}\n{second}", inserted=2)
                self.review(first)
                self.db.execute("INSERT INTO part VALUES ('B2', 'unseen')")
                self.differs(None, "deletes the row of part", "unseen")
                self.review()
                self.passes(**counts)

    def test_every_match_and_every_byte_counts(self):
        self.schema(f"""CREATE TABLE item (id INTEGER PRIMARY KEY, sku TEXT, name {self.db.blob});
                        INSERT INTO item (id, sku) VALUES (1, 'A1'), (2, 'A1')""")
        self.job(target(ITEM_MATCH + maps("sku") + '<map from="name" to="name" type="attach" format="file"/>',
                        multi_match="all", compare="fields"))
        self.write("picture", b"x" * 500 + b"1")
        self.review("sku,name\nA1,picture\n")
        self.write("picture", b"x" * 500 + b"2")
        self.differs(None, "SHA-256")
        self.write("picture", b"x" * 500 + b"1")
        self.db.execute("INSERT INTO item (id, sku) VALUES (3, 'A1')")
        self.differs(None, "another match")

    def test_a_sequence_whose_later_job_looks_up_generated_keys(self):
        self.schema(f"""CREATE TABLE item (id {self.db.serial_key}, sku TEXT, name TEXT);
                        CREATE TABLE sale (ref TEXT, item_id INTEGER);
                        INSERT INTO item (sku) VALUES ('old'), ('older')""")
        self.job(target(compare="fields"), name="items")
        self.job(target(maps("ref") + """<map to="item_id"
            formula='DBLOOKUP($sku$, "", "item", "sku", "id")'/>""", table="sale", mode="append"),
                 source='<source type="csv" path="sales.csv"/>', name="sales")
        self.write("job.xml", '<sequence><job path="items.xml"/><job path="sales.xml"/></sequence>')
        self.write("feed.csv", "sku,name\nA1,bolt\n")
        self.review("ref,sku\n1,A1\n2,old\n", file="sales.csv")
        self.differs("ref,sku\n1,A1\n2,older\n", "item_id", file="sales.csv")
        self.differs("ref,sku\n1,A1\n2,A1\n", "a new key", file="sales.csv")
        self.rowsmith("run", "items.xml", *REVIEWED, status=2)
        self.passes("ref,sku\n1,A1\n2,old\n", file="sales.csv", inserted=3)

    def test_versions_marks_and_a_replaced_table(self):
        versions = '<versions start-column="since" end-column="until"/><missing action="close" limit="100%"/>'
        mark = '<missing action="mark" column="until" formula="$TIMESTAMP$" limit="100%"/>'
        for element, counts in [
                (target(ITEM_MATCH + ITEM_MAPS + versions), {"updated": 1, "vanished": 1}),
                (target(ITEM_MATCH + ITEM_MAPS + mark),
                 {"updated": 1, "vanished": 1}),
                (target(ITEM_MAPS, mode="replace"), {"inserted": 1, "vanished": 2})]:
            with self.subTest(element):
                self.schema("""CREATE TABLE item (sku TEXT, name TEXT, since TIMESTAMP,
                                                  until TIMESTAMP, row_checksum TEXT)""")
                self.job(element)
                self.load("sku,name\nA1,bolt\nB2,nut\n", inserted=2)
                self.review("sku,name\nA1,screw\n")
                self.write("changes.jsonl", self.read("changes.jsonl").replace('"20', '"19'))
                self.differs("sku,name\nA1,screw\nB2,nut\n", "B2")
                self.passes("sku,name\nA1,screw\n", **counts)

    def test_a_file_that_differs_is_neither_recorded_nor_archived(self):
        self.schema(ITEM)
        self.job(target(), source='<source type="csv" path="in/*.csv" once="yes" archive="done"/>')
        self.review("sku,name\nA1,bolt\n", file="in/a.csv")
        self.differs("sku,name\nB2,nut\n", "in/b.csv:2", file="in/b.csv")
        (self.folder / "in/b.csv").unlink()
        self.passes(inserted=1)
        self.assertTrue((self.folder / "done/a.csv").exists())
        self.differs(None, "not made")


class Files(Reviews):
    def setUp(self):
        super().setUp()
        self.schema(ITEM.replace("UNIQUE", ""))
        self.job(target(ITEM_MAPS, mode="append"))

    def test_one_that_another_program_has_saved(self):
        self.review('sku,name\nA1,"Zoë ""/"""\n')
        line, = self.read_json_lines("changes.jsonl")
        self.write("changes.jsonl", "\ufeff" + json.dumps(line, sort_keys=True) + "\r\n\r\n")
        self.passes(inserted=1)

    def test_one_that_is_no_changes_file_and_scripts_are_refused(self):
        self.review("sku,name\nA1,bolt\n")
        whole = self.read("changes.jsonl")
        self.rowsmith("run", "job.xml", *REVIEWED, "--changes", "changes.jsonl", status=2)
        for content in (whole + whole[:30], whole + "sku,name\n", whole + "[1]\n"):
            self.write("changes.jsonl", content)
            self.rowsmith("run", "job.xml", *REVIEWED, status=2)
            self.assert_said("changes.jsonl:2")
        self.job(target(), "<after>DELETE FROM item</after>")
        self.rowsmith("run", "job.xml", *REVIEWED, status=2)
        self.assert_said("<after> cannot be reviewed")

    def test_more_writes_than_memory_holds_in_any_order_and_each_as_often(self):
        chance = random.Random(1)
        rows = [(chance.randrange(5000), "same") for _ in range(8000)]
        self.review(feed(rows))
        chance.shuffle(rows)
        self.write("feed.csv", feed(rows[:-1] + rows[:1]))
        self.rowsmith("run", "job.xml", *REVIEWED, "--memory", "512K", status=1)
        self.write("feed.csv", feed(rows))
        self.assert_counts(self.json("run", "job.xml", *REVIEWED, "--memory", "512K"), inserted=8000)
