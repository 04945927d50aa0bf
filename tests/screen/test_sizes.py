"""What the screens do with a large terminal, and with the smallest."""

import re

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, feed, maps, target
from terminal import Screen

FIELDS = ["sku", "name", *(f"extra_{n}" for n in range(20))]


class Sized(Screen):
    def open_after_two_runs(self):
        """The second run rejects a row for its last cell."""
        self.schema(ITEM.replace("name TEXT", "name TEXT, stock INTEGER"))
        self.job(target(ITEM_MATCH + ITEM_MAPS + maps("stock")), "<log/>")
        for stock in "4", "many":
            self.write("feed.csv", feed([[*FIELDS, stock]], [*FIELDS, "stock"]))
            self.rowsmith("run", "job.xml", status=None)
        self.open(see=["1 with rejects"])


class Large(Sized):
    size = (160, 50)

    def test_jobs_and_history_describe_runs_beside_the_list(self):
        self.open_after_two_runs()
        self.see("rejects 1 read, 0 written", "ok 1 read, 1 written")
        self.press("H Down", "[History]", "│ Result ok", "feed.csv, 1 row")
        self.tmux("resize-window", "-x", 80, "-y", 24)
        self.see_no("Took")
        self.press("v", "Took")

    def test_a_rejects_cells_keep_their_order_where_they_fit(self):
        self.open_after_two_runs()
        self.press("r", re.compile(r"│ +sku +sku\n.*│ +name .*\* stock +many", re.S))
        self.tmux("resize-window", "-x", 80, "-y", 24)
        self.see("v shows all", "* stock many")

    def test_a_prompt_covers_the_list_and_shows_every_choice_that_fits(self):
        self.open_after_two_runs()
        self.press("Enter", "text key")
        screen = self.press("f", "Fill sku from", "extra_19", "(a lookup)", "┐│ sku <- sku")
        self.assertNotIn("more", screen)

    def test_a_question_leaves_the_detail_pane_whole(self):
        self.open_after_two_runs()
        self.press("r", "1 to fix")
        self.press("Enter C-u 5 Enter", "1 ready")
        self.press("R", re.compile(r"Load these rows.*│ Was: stock"))


class Smallest(Sized):
    size = (60, 15)

    def test_the_title_the_tabs_and_the_columns_are_left_out_rather_than_cut(self):
        self.open_after_two_runs()
        self.assertNotIn("…", self.press("H", "[History]", "1 of 2", "Updated"))


class Dialogs(Screen):
    def test_only_keys_that_work_in_a_prompt_are_mentioned(self):
        self.open_items()
        self.press("3", "/ finds a setting")
        screen = self.press("/", "Enter Choose")
        self.assertNotRegex(screen, "/ finds a setting|Ctrl-U")
        self.assertNotIn("Enter Choose", self.type("zzz", "No choice matches", "Ctrl-U Clear"))
