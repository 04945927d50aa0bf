"""A feed that has lost or gained fields."""

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, EachDatabase, target


class ChangedFeed(EachDatabase):
    def test_every_missing_field_is_named_once(self):
        self.schema(ITEM)
        self.job("<filter>$plant$ != $NAME$</filter>", target())
        self.write("feed.csv", "article,title\nA1,Anvil\n")
        said = self.rowsmith("run", "job.xml", status=2).stderr.lower()
        self.assertEqual([said.count(f'"{name}"') for name in ("sku", "name", "plant")], [1, 1, 1])

    def test_a_column_is_added_only_for_a_mapping_that_asks_for_it(self):
        self.schema(ITEM)
        self.write("feed.csv", "sku,name,size\nA1,Anvil,09\n")
        size = '<map from="size" to="size" type="integer"{}/>'
        self.job(target(ITEM_MATCH + ITEM_MAPS + size.format("")))
        self.assertNotIn("size", self.rowsmith("prepare", "job.xml", "--print").stdout)
        self.job(target(ITEM_MATCH + ITEM_MAPS + size.format(' create="yes"')))
        self.assertIn("Created column size in item", self.rowsmith("prepare", "job.xml").stdout)
        self.assertIn("Nothing is missing", self.rowsmith("prepare", "job.xml").stdout)
        self.rowsmith("run", "job.xml")
        self.assert_rows("SELECT size + 1 FROM item", 10)
