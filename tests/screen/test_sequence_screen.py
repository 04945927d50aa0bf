"""A sequence in the workbench: its preview, its rows and its run."""

import re

from harness import ITEM, feed, target
from terminal import Screen


class Sequence(Screen):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        for name, rows in (("first", [("A1", "Anvil")]), ("second", [("A1", "Axe"), ("", "Lost")])):
            self.write(f"{name}.csv", feed(rows))
            self.job(target(), "<log/>", source=f'<source type="csv" path="{name}.csv"/>', name=name)
        self.write("all.xml", '<sequence><job path="first.xml"/><job path="second.xml"/></sequence>')

    def test_it_is_previewed_and_run_from_the_jobs_screen(self):
        self.open(see=["3 jobs", re.compile(r"> ?all ")])
        self.assertNotIn("H History", self.press("H", "choose one of its jobs"))
        self.press("p", "2 jobs as one transaction", "3 rows, 1 inserted, 1 updated, 1 rejected",
                   "second item 0 1 0 0 0 1")
        self.press("Down", "2 rows from second.csv", "no key", "name Anvil -> Axe")
        self.press("Enter", "Esc Close", "name Anvil -> Axe")
        self.press("Escape", "Enter Rows")
        self.press("R", "Run 2 jobs as one transaction?")
        self.assert_rows("SELECT count(*) FROM item", 0)
        self.press("y", "Finished: 3 rows", "rejected rows are in second.rejects")
        self.assert_rows("SELECT name FROM item", "Axe")
        self.press("Escape", "2 with rejects")
        self.press("q", "Finished: 3 rows", "ended 0")

    def test_no_key_acts_on_a_job_that_is_open_but_out_of_view(self):
        self.open("first.xml", see=["text key"])
        self.press("J", "3 jobs")
        self.press("g H", "choose one of its jobs")
        self.assertNotIn("s Save", self.press("Enter", "2 jobs as one transaction"))
        self.press("r", "Open a job first", "2 jobs as one transaction")

    def test_a_job_that_stops_is_named_and_no_run_is_offered(self):
        self.write("second.csv", 'sku,name\nB2,"cut')
        self.open("all.xml", see=["p previews the jobs"])
        screen = self.press("R", "second.csv:2", "Stopped in job second. Nothing was committed.")
        self.assertNotIn("Cancel", screen)
        self.write("second.xml", "<transformation")
        self.press("p", "second.xml:1")
