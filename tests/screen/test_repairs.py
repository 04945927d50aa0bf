"""Fixing a job in the workbench: each key does what the screen says, and edits stay consistent."""

import json
import re
import socket

from harness import ITEM, ITEM_MATCH, maps, needs, target
from terminal import Screen

NUMBERS = "CREATE TABLE item (sku TEXT UNIQUE, name INTEGER, row_checksum);"
NUMBER_MAPS = ITEM_MATCH + maps("sku") + '<map from="name" to="name"/>'


def at(label):
    return re.compile(rf"^> *{label}", re.M)


class Mappings(Screen):
    def test_typing_narrows_the_fields_and_a_key_follows_its_new_field(self):
        self.open_items()
        self.press("Enter Enter", "Narrow:")
        self.type("nam\n", "sku <- name", "The qualification is now")
        self.assertEqual(self.saved().findtext(".//match"), "'sku' = $name$")
        self.press("Down Enter", "Esc Cancel")
        self.type("UPPER($sku$)\n", "'sku' = UPPER($sku$)")

    def test_a_qualification_written_by_hand_is_kept_with_a_warning(self):
        self.open_items(target("<match>'sku' = UPPER($sku$)</match>" + maps("sku", "name")))
        self.type("\n\nnam\n", "the qualification is still")
        self.assertEqual(self.saved().findtext(".//match"), "'sku' = UPPER($sku$)")

    def test_a_lookup_replaces_the_labels_and_is_not_marked_as_failing(self):
        self.schema("CREATE TABLE kind (id INTEGER, word TEXT);"
                    "INSERT INTO kind VALUES (7, 'Anvil'), (8, 'Bolt');")
        self.open_items(target(ITEM_MATCH + maps("sku") + '<map from="name" to="name" type="enum">'
                               '<option label="Anvil" value="7"/></map>'))
        self.press("Down Enter Down Enter", "Esc Cancel")
        self.type('DBLOOKUP($name$, "", "kind", "word", "id")\n', "replaces the labels")
        self.assertNotIn(">!", self.press("Escape", "m Match", "uses a lookup"))
        self.press("p", "2 insert", "0 rejected")

    def test_a_formula_with_an_unknown_field_is_not_called_valid(self):
        self.open_items()
        self.press("Down Enter Down Enter", "Esc Cancel")
        self.type('"$a$" + $NAME$ + $USER$', "Valid.")
        self.assertNotIn("Valid.", self.type(" + $nmae$", "has no field $nmae$"))

    def test_labels_that_are_missing_are_pointed_out(self):
        self.open_items(target(ITEM_MATCH + maps("sku") + '<map from="name" to="name" type="enum"/>'))
        self.assertNotIn("none fail", self.press("Down", "There are no labels", "-> Anvil"))


class Previews(Screen):
    def test_one_of_several_records_on_a_line_is_explained(self):
        self.schema(NUMBERS)
        rows = [{"sku": f"S{n}", "name": {2: "two", 5: "five"}.get(n, n)} for n in range(8)]
        self.write("feed.json", json.dumps(rows))
        self.write("job.xml", '<transformation><connection url="sqlite:shop.db"/>'
                   f'<source type="json" path="feed.json"/>{target(NUMBER_MAPS)}</transformation>')
        self.open("job.xml", see=["row_checksum"])
        self.press("p", "6 insert", "All 8 rows")
        self.press("Down Down Down", "key S4")
        self.assertEqual(self.press("w", "Explain", '"S4"').count("Looks for"), 1)
        self.press("q n Enter", "1 of 2")
        self.press("Down", "2 of 2")
        self.assertNotIn("S2", self.press("w", "Explain", '"S5"'))

    def test_ignoring_a_field_works_on_a_table_without_checksums(self):
        self.schema(ITEM + ";INSERT INTO item (sku, name) VALUES ('A1', 'a'), ('B2', 'b');")
        self.open_items()
        self.press("p", "Press x")
        self.press("x", "0 update", "2 unchanged", "compared field by field")

    def test_the_change_that_counts_is_listed_before_ignored_ones(self):
        self.schema("CREATE TABLE item (sku TEXT UNIQUE, noise TEXT, name TEXT, row_checksum);"
                    "INSERT INTO item VALUES ('A1', 'x', 'a', 'x');")
        self.open_items(target(ITEM_MATCH + maps("sku") + '<map from="sku" to="noise" checksum="no"/>'
                               + maps("name")))
        self.press("p", re.compile(r"~ name .*\n *~ noise .*not compared"))

    def test_fix_goes_to_the_setting_for_each_cause(self):
        self.schema(NUMBERS.replace("INTEGER", "INTEGER UNIQUE"))
        self.open_items(target(NUMBER_MAPS), rows=[("A", "n/a"), ("", "2"), ("C", "3"), ("D", "3")])
        self.press("p", "3 rejected", "All 4 rows")
        self.press("n", '"n/a"')
        self.press("f", at("Means NULL"))
        self.press("4 n", re.compile("^>.*no key", re.M))
        self.press("f", re.compile("^>.*Reject the row", re.M))
        self.press("4 n", re.compile("^>.*must be unique", re.M))
        self.press("f", at("Qualification"))

    def test_a_null_word_that_is_added_later_applies_to_the_rejects_file(self):
        self.schema(NUMBERS)
        self.open_items(target(NUMBER_MAPS), '<rejects path="bad.csv"/>', rows=[("A", "n/a")])
        self.run_job()
        self.press("1 Tab", "Source > Settings")
        self.go_to("Means NULL")
        self.type("\nn/a\n", "Means NULL n/a")
        self.saved()
        self.rowsmith("run", "job.xml", "--source", "bad.csv", "--rejects", "still-bad.csv")
        self.assert_rows("SELECT sku FROM item WHERE name IS NULL", "A")


class Keys(Screen):
    def test_undo_is_not_offered_for_edits_on_the_screens_about_runs(self):
        self.open_items()
        self.press("Down x", "job.xml *")
        self.run_job()
        self.assertNotIn("u Undo", self.press("u", "H lists runs to undo"))
        self.assertNotIn("job.xml *", self.press("H u", "z in History undoes a run"))
        self.press("2 u", "Undid the last edit")

    def test_the_bar_leaves_out_a_key_that_would_be_refused(self):
        self.open_items()
        self.see("m Match", "x Checksum", "d Unmap")
        bar = self.press("G", "> row_checksum").splitlines()[-1]
        self.assertNotRegex(bar, "Match|Checksum|Unmap")

    def test_a_screen_that_belongs_to_no_tab_marks_none(self):
        self.open_items()
        for key, title in ("H", "History"), ("r", "Rejects"), ("C", "Connections"):
            self.assertNotIn("[2 Fields]", self.press(key, f"5 Run [{title}]"))
        self.press("Escape", "[2 Fields]")

    def test_enter_opens_the_only_file_that_the_text_completes_to(self):
        self.open_items()
        self.press("q", "ended 0")
        self.open(see=["1 job"])
        self.press("+", "Source file")
        self.type("job\n", "[2 Fields]")

    def test_a_missing_field_is_named_in_a_job_that_has_no_file(self):
        self.write("feed.csv", "sku,name\nA1,Anvil\n")
        self.schema(ITEM)
        self.open("feed.csv", "shop.db", see=["> item"])
        self.press("Enter", "[2 Fields]")
        self.write("feed.csv", "sku,title\nA1,Anvil\n")
        self.press("p", "which the job uses")

    @needs("PostgreSQL")
    def test_escape_stops_waiting_for_a_server_that_does_not_answer(self):
        self.job(target())
        self.write("feed.csv", "sku,name\nA1,Anvil\n")
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"postgresql://127.0.0.1:{silent.getsockname()[1]}/shop"
            self.open("job.xml", url, see=["[2 Fields]"], PGCONNECT_TIMEOUT=0)
            self.press("R", "Checking the database")
            self.press("Escape", "Stopped.")
            self.press("2", "[2 Fields]")
