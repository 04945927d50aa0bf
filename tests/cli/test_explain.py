"""explain: one source row's story."""

from harness import ITEM, EachDatabase, checksum, maps, target

MATCH = "<match>'sku' = $sku$</match>"
STOCK = "CREATE TABLE item (sku TEXT, name TEXT, qty INTEGER, row_checksum TEXT);"


class Explain(EachDatabase):
    def story(self, line):
        before = self.db.snapshot()
        (story,) = self.json("explain", "job.xml", "--line", line)["rows"]
        self.assertTrue(self.db.snapshot() == before, "explain wrote to the database")
        return story

    def test_an_update_shows_values_qualification_checksums_and_what_differs(self):
        self.schema(STOCK)
        self.job(target(MATCH + maps("sku", "qty") + '<map from="name" to="name" checksum="no"/>'))
        self.load("sku,name,qty\nA,bolt,1\n", inserted=1)
        self.write("feed.csv", "sku,name,qty\nA,screw,2.0\n")
        story = self.story(2)
        self.assertEqual((story["outcome"], story["qualification"]), ("updated", "'sku' = \"A\""))
        self.assertEqual(story["fields"], {"sku": "A", "name": "screw", "qty": "2.0"})
        self.assertEqual([(c["column"], c["converted"], c["stored"], c["differs"], c["compared"])
                          for c in story["columns"]],
                         [("sku", "A", "A", False, True), ("qty", "2", "1", True, True),
                          ("name", "screw", "bolt", True, False)])
        self.assertEqual(story["checksum"], checksum(sku="A", qty=2))
        self.assertEqual([match["checksum"] for match in story["matches"]],
                         [checksum(sku="A", qty=1)])

    def test_each_line_has_the_outcome_that_a_run_gives_it(self):
        self.schema(STOCK + "INSERT INTO item (sku) VALUES ('M'), ('M'), ('M');")
        self.job(target('<flow>IF($qty$ = "0", "delete", "upsert")</flow>' + MATCH
                        + maps("sku", "name", "qty")),
                 '<filter>$name$ != "test"</filter><unique keep="last" per="name"/><commit size="2"/>')
        self.write("feed.csv",
                   "sku,name,qty\nA,a,1\nA,a,2\nA,b,3\nA,c,0\nB,test,1\nC,c,many\nM,m,1\nD\n")
        expected = [("superseded", 0), ("inserted", 0), ("updated", 1), ("deleted", 1),
                    ("skipped", 0),
                    ("rejected", 0), ("rejected", 3), ("rejected", 0)]
        stories = [self.story(line) for line in range(2, 10)]
        self.assertEqual([(story["outcome"], len(story["matches"])) for story in stories], expected)
        self.assertTrue(all(story["reason"] for story in stories))
        self.assertEqual(stories[2]["columns"][2]["stored"], "2")
        self.assertEqual([bool(column["problem"]) for column in stories[5]["columns"]],
                         [False, False, True])

    def test_an_edit_that_the_checksum_hides_is_pointed_out(self):
        self.schema(ITEM)
        self.job(target())
        self.load("sku,name\nA,bolt\n", inserted=1)
        self.db.execute("UPDATE item SET name = 'mine'")
        self.rowsmith("explain", "job.xml", "--line", 2)
        self.assert_said("unchanged", "mine", "bolt", "verify")

    def test_a_line_that_starts_no_row_is_refused(self):
        self.schema(ITEM)
        self.job(target())
        self.write("feed.csv", 'sku,name\nA,"two\nlines"\nB,b\n')
        for line, phrase in ((1, "line 2"), (3, "line 2"), (9, "line 4")):
            self.rowsmith("explain", "job.xml", "--line", line, status=2)
            self.assert_said("no row", phrase)

    def test_trouble_after_the_line_does_not_matter(self):
        self.schema(ITEM)
        self.job(target('<missing action="delete"/>' + MATCH + maps("sku", "name")),
                 '<rejects limit="0"/>')
        self.write("feed.csv", 'sku,name\nA,a\n,keyless\nB,"unclosed\n')
        self.assertEqual([self.story(line)["outcome"] for line in (2, 3)], ["inserted", "rejected"])

    def test_every_row_on_the_line_is_told(self):
        self.schema(ITEM)
        self.job(target(), source='<source type="csv" path="part-*.csv"/>')
        self.write("part-1.csv", "sku,name\nA,a\nB,b\n")
        self.write("part-2.csv", "sku,name\nA,z\n")
        stories = self.json("explain", "job.xml", "--line", 2)["rows"]
        self.assertEqual([(story["file"], story["outcome"]) for story in stories],
                         [("part-1.csv", "inserted"), ("part-2.csv", "updated")])
