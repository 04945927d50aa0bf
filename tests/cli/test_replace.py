"""mode="replace": the table is emptied and loaded again, in one transaction."""

from harness import ITEM, ITEM_MAPS, EachDatabase, target

REPLACE = target(ITEM_MAPS, mode="replace")
OLD = "sku,name\nA,bolt\nB,nut\n"


class Replace(EachDatabase):
    def start(self, *beside, schema=ITEM):
        self.schema(schema)
        self.job(REPLACE, *beside)
        self.load(OLD, inserted=2)

    def test_the_old_rows_count_as_vanished(self):
        self.start()
        summary = self.load("sku,name\nB,pin\n", inserted=1, vanished=2)
        self.assertEqual(summary["tables"], {"item": 3})
        self.assert_rows("SELECT sku, name FROM item", ("B", "pin"))
        self.rowsmith("preview", "job.xml", "--changes", "changes.jsonl")
        self.assertEqual([(line["outcome"], line["changes"]["name"])
                          for line in self.read_json_lines("changes.jsonl")],
                         [("vanished", ["pin", None]), ("inserted", [None, "pin"])])
        self.rowsmith("explain", "job.xml", "--line", 2)
        self.assert_said("inserted")

    def test_a_run_that_stops_leaves_the_old_rows(self):
        self.start('<filter>$sku$ != "X"</filter>')
        for content, phrase in (("sku,name\n", "no row to insert"),
                                ("sku,name\nX,left out\n", "no row to insert"),
                                ("sku,name\nC,pin\nC,peg\n", "limit of 0")):
            with self.subTest(content):
                self.assert_counts(self.stopped(content, phrase))
                self.assert_rows("SELECT sku FROM item ORDER BY 1", "A", "B")

    def test_mended_rejects_are_appended(self):
        self.start('<rejects path="bad.csv" limit="1"/>')
        self.load("sku,name\nC,pin\nC,peg\n", inserted=1, rejected=1, vanished=2)
        self.load(self.read("bad.csv").replace("C,peg", "D,peg"), "--source", "mended.csv",
                  file="mended.csv", inserted=1)
        self.assert_rows("SELECT sku FROM item ORDER BY 1", "C", "D")

    def test_undo_puts_back_rows_that_point_at_each_other(self):
        self.start("<journal/>", schema="""CREATE TABLE item (sku TEXT PRIMARY KEY, name TEXT,
                                           part_of TEXT REFERENCES item (sku))""")
        self.db.execute("UPDATE item SET part_of = 'A' WHERE sku = 'B'")
        self.load("sku,name\nA,pin\n", inserted=1, vanished=2)
        self.rowsmith("undo", "job.xml")
        self.assert_rows("SELECT * FROM item ORDER BY 1", ("A", "bolt", None), ("B", "nut", "A"))

    def test_rows_that_others_point_at_stop_it(self):
        self.start(schema=ITEM + "CREATE TABLE sale (sku TEXT REFERENCES item (sku))")
        self.db.execute("INSERT INTO sale VALUES ('A')")
        self.stopped(OLD, "cannot be emptied")

    def test_what_could_lose_rows_is_refused(self):
        self.start()
        self.refused("--shard", arguments=("--shard", "1/2"))
        self.job(REPLACE, '<commit size="5"/>')
        self.refused("commit size")
        self.job(target(ITEM_MAPS, mode="replace", alternate_table="other"))
        self.refused("alternate-table")
        self.job(REPLACE)
        self.db.execute("CREATE TABLE sale (sku TEXT UNIQUE REFERENCES item (sku) ON DELETE CASCADE)")
        self.refused('cascade to "sale"')
