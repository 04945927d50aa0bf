"""The morning after: the Jobs screen, History, and what past runs changed."""

import re
import subprocess

from harness import ITEM, feed, target
from terminal import Screen

LOGGED = (target(), "<journal/>", "<log/>")


class Morning(Screen):
    def add_job(self, name, *nights, elements=LOGGED):
        """A job that has run once for each night's rows. On a night of None its file is absent."""
        self.db.execute(ITEM.replace("TABLE", "TABLE IF NOT EXISTS"))
        self.job(*elements, source=f'<source type="csv" path="{name}.csv"/>', name=name)
        for rows in nights:
            path = self.write(f"{name}.csv", feed(rows or []))
            if rows is None:
                path.unlink()
            self.rowsmith("run", f"{name}.xml", status=None)


class Jobs(Morning):
    def test_the_failed_job_of_twelve_and_its_reason_need_no_key_and_no_database(self):
        for number in range(10):
            self.add_job(f"feed{number}", [(f"K{number}", "fine")])
        self.add_job("stock", [("S1", "fine"), ("", "no key")])
        self.add_job("prices", [("P1", "fine")], None)
        (self.folder / "shop.db").rename(self.folder / "away.db")
        self.open(see=["12 jobs: 1 failed, 1 with rejects"])
        screen = self.see("exit 2", "prices.csv")
        self.assertRegex(screen, r"> ?prices .*FAILED .*▇x\n +stock .*rejects +2 +1 +0 +1 ")
        self.assertEqual(self.keys_pressed, 0)
        self.press("H", re.compile(r"FAILED.*\n.* ok +1 "), "prices.csv")
        self.assertFalse((self.folder / "shop.db").exists())

    def test_a_run_elsewhere_is_followed_with_no_key(self):
        self.add_job("items")
        self.open(see=["1 never run"], LC_ALL="C")
        run = self.spawn("run", "items.xml", "--source", "-", stdin=subprocess.PIPE)
        self.see("1 running")
        run.communicate(feed([("A1", "Anvil")]))
        self.assertTrue(self.see(re.compile(r" ok +1 +1 +0 +0 +#")).isascii())

    def test_jobs_are_opened_run_and_left_without_losing_edits(self):
        self.add_job("first", [("A1", "Anvil")])
        self.add_job("second", [("B2", "Bolt")])
        self.write("second.csv", feed([("B2", "Brace")]))
        self.open(str(self.folder), see=["2 jobs"])
        self.press("+", "Source file", "Esc Jobs")
        self.press("Escape", "2 jobs")
        self.press("Enter", "first.csv ->", "text key")
        self.press("Down x", "first.xml *")
        self.press("J", "2 jobs")
        self.press("Down R", "unsaved changes")
        self.press("d", "second.csv ->", "y Run")
        self.press("y", "FINISHED")
        self.assert_rows("SELECT name FROM item ORDER BY sku", "Anvil", "Brace")
        self.press("J", re.compile(r"> ?second .* ok +1 +0 +1 "))

    def test_a_load_of_rejects_is_not_charted_as_a_short_feed(self):
        self.add_job("items", [("A1", "Anvil"), ("B2", "Bolt"), ("", "Cog")])
        self.open(see=["1 with rejects"])
        self.press("r", "1 to fix")
        self.press("Enter C 3 Enter", "1 ready")
        self.press("R", "y Load")
        self.press("y", "Loaded: 1 inserted")
        self.press("Escape", re.compile(r" ok +1 +1 +0 +0 +▇$", re.M))

    def test_a_broken_job_is_listed_and_its_name_stays_text(self):
        self.write("bad\x1b[2J.xml", '<transformation version="1"><tagret/></transformation>')
        self.open(see=["1 failed", "tagret", "[2J", "Enter Open + New job"])
        self.press("Enter", "This job cannot be opened")
        self.press("Escape", "+ New job")


class History(Morning):
    def setUp(self):
        super().setUp()
        self.add_job("customers", [("C0041", "Ames"), ("C0042", "Bell")], None,
                     [("C0042", "Bell Ltd"), ("C0043", "Cole")], [("C0042", "Bell plc")])
        self.open(see=["1 job"])

    def test_what_changed_for_one_customer_takes_three_keys_and_the_number(self):
        before = self.db.snapshot()
        self.press("H /", "Find a key in every run")
        self.type("C0042")
        self.press("Enter", re.compile(r"Bell Ltd -> Bell plc.*\n.*Bell -> Bell Ltd.*\n.*inserted"))
        self.assertEqual(self.keys_pressed, 3)
        self.assertEqual(self.db.snapshot(), before)
        self.press("/ Z 9 Enter", 'no change to a row with the key "Z9"')
        self.press("Escape", "1 of 4")
        self.press("Escape", "1 job")

    def test_enter_shows_a_runs_changes_by_outcome(self):
        self.press("H", "Enter Changes")
        self.press("Down Enter", "[1 updated] 1 inserted", "C0042 name Bell -> Bell Ltd")
        self.press("Tab", "[1 inserted]", "Cole")
        self.press("Escape", "2 of 4")
        self.assertNotIn("Enter Changes", self.press("Down Enter", "wrote nothing"))

    def test_keys_typed_ahead_wait_for_the_runs(self):
        self.press("H Down Enter", "[1 updated] 1 inserted")

    def test_z_undoes_only_the_run_under_the_cursor(self):
        self.press("H", "z Undo run")
        self.assertNotIn("z Undo run", self.press("Down z", "Undo the later runs first"))
        self.press("Up z", "1 reverted")
        self.press("y", "Undone", re.compile(r"undone +0 +1 "))
        self.assert_rows("SELECT name FROM item WHERE sku = 'C0042'", "Bell Ltd")

    def test_z_undoes_a_finished_run_once(self):
        self.write("customers.csv", feed([("C0044", "Dunn")]))
        self.run_job()
        self.press("z", "1 row removed")
        self.assertNotIn("z Undo run", self.press("y", "Undone"))
        self.assert_rows("SELECT count(*) FROM item", 3)


class Drafting(Screen):
    def test_a_drafted_job_has_a_log_whose_settings_are_in_rules(self):
        self.schema(ITEM)
        self.write("feed.csv", feed([("A1", "Anvil")]))
        self.open("feed.csv", "shop.db", see=["> item"])
        self.press("Enter", "text key")
        self.press("3", "[3 Rules]")
        self.go_to("Late after")
        self.press("Enter 2 6 Enter", "such as 26h")
        self.press("h Enter", re.compile("Late after +26h"))
        self.run_job()
        self.assertIn('<log late-after="26h"/>', self.read("feed.xml"))
        self.press("J", re.compile(r"> feed .* ok +1 +1 "))
