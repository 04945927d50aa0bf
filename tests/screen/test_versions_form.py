"""Versions, replace and the job's own SQL, from the Rules screen to the run's confirmation."""

from harness import ITEM, ITEM_MAPS, feed, target
from terminal import Screen


class Forms(Screen):
    def test_versions_are_switched_on_and_previewed(self):
        self.schema("""CREATE TABLE item (sku TEXT, name TEXT, since DATE, until DATE);
                       INSERT INTO item VALUES ('A1', 'Axe', '2020-01-01', NULL);""")
        self.write("feed.csv", feed([("A1", "Anvil")]))
        self.job(target())
        self.open("job.xml", see=["[2 Fields]", "Anvil"])
        self.press("3", "Mode")
        self.go_to("Versions")
        self.press("Space", '"Start column" is needed')
        self.press("Down Enter")
        self.type("since\n", "Start column since")
        self.press("Down Enter")
        self.type("until\n", "End column until")
        self.press("p", "1 update")
        self.assertEqual(self.saved().find(".//versions").attrib,
                         {"start-column": "since", "end-column": "until"})

    def test_the_confirmation_says_that_replace_deletes_every_row(self):
        self.schema(ITEM + "INSERT INTO item (sku) VALUES ('old');")
        self.write("feed.csv", feed([("A1", "Anvil"), ("B2", "Bolt")]))
        self.job(target(ITEM_MAPS, mode="replace"))
        self.open("job.xml", see=["[2 Fields]", "Anvil"])
        self.run_job("Delete 1 all that the table holds")
        self.assert_rows("SELECT sku FROM item ORDER BY 1", "A1", "B2")
