"""The qualification builder, rules with their counts, and what the run dialog offers."""

import re
import socket

from harness import ITEM, ITEM_MAPS, feed, needs, target
from terminal import Screen


class Qualification(Screen):
    def test_conditions_are_added_changed_joined_and_deleted(self):
        self.open_items()
        self.press("3 Down Enter", "Match a stored row when", "sku = [$sku$]", "none for 2")
        self.type("+name\n", ": $name$")
        self.press("Enter", "> AND name = [$name$]", "'sku' = $sku$ AND 'name' = $name$")
        self.press("Left Enter", "differs from")
        self.type("!=\n", "name [!=]")
        self.press("Right Enter C-u")
        self.type('"a OR', "^")
        self.type(' b"\n', '["a OR b"]')
        self.press("o", "> OR name")
        self.assertEqual(self.saved().findtext(".//match"), "'sku' = $sku$ OR 'name' != \"a OR b\"")
        self.press("g d d", "There is no condition")
        self.press("u u Escape", ">Qualification 'sku' = $sku$ OR")

    def test_what_rows_cannot_show_opens_as_text(self):
        self.open_items(target("<match>'sku' = $sku$ AND ('name' = \"a\" OR 'name' = \"b\")</match>"
                               + ITEM_MAPS))
        self.assertNotIn("Match a stored row", self.press("3 Down Enter", "Valid.", "Esc Cancel"))


class Rules(Screen):
    def test_a_rule_counts_the_rows_that_break_it_as_it_is_typed(self):
        self.open_items()
        self.press("3", "[+] Rules, derived fields (nothing set)")
        self.type("/must meet\x15Rule\n", "> Rule (add one)")
        self.type("\n\nlong name\njj\n", "Condition", "Esc Cancel")
        self.type("LENGTH($name$) > 4", "1 row breaks it; the first is on line 3")
        self.type("0", "2 rows break it")
        self.press("Enter Escape", re.compile("^> +Rule +long name: .* 2 rows break it", re.M))
        self.assertEqual(self.saved().findtext("require"), "LENGTH($name$) > 40")

    def test_sections_with_something_set_come_first(self):
        self.open_items(target(), '<guard min-rows="1"/>')
        self.press("3", re.compile(r"Guards +Minimum rows: 1\n.*Matching +\(nothing set"))

    def test_a_folded_section_sums_up_items_that_have_no_name(self):
        self.open_items("<before>SELECT 1</before>", target(), "<after>SELECT 2</after>")
        self.press("3", "SQL before: SELECT 1; SQL after: SELECT 2")

    def test_a_section_that_opens_is_scrolled_into_view_with_a_long_value_in_full(self):
        self.open_items(target(), f"<after>SELECT {'1 + ' * 20}99</after>")
        self.press("3 G Up Enter", "Journal [ ]", "State [ ]")
        self.go_to("SQL after")
        self.see("+ 99", "d Remove")

    def test_a_setting_under_a_switch_that_is_off_is_found(self):
        self.open_items()
        self.type("3/Late after", 'Turn on "Run log" first')
        self.press("Enter", "> Run log [ ]")

    def test_messages_use_the_labels_of_the_form(self):
        self.schema(ITEM)
        self.write("feed.csv", feed([("A1", "Anvil")]))
        self.job(target(ITEM_MAPS + '<missing action="delete"/>', mode="append"))
        self.open("job.xml", see=["Anvil"])
        self.assertNotRegex(self.press("3", ">Mode", '"Vanished rows"', 'Mode "Append"'), "<missing>|mode=")


class RunDialog(Screen):
    def test_a_large_source_is_offered_batches(self):
        self.open_items(rows=[(f"S{n}", "x") for n in range(50001)])
        self.press("R", "b commits every 50,000")
        self.press("b", "FINISHED", "(batch 2)")
        self.assertIn('<commit size="50000"/>', self.read("job.xml"))

    def test_archiving_is_mentioned(self):
        self.schema(ITEM)
        self.write("feed.csv", feed([("A1", "Anvil")]))
        self.job(target(), source='<source type="csv" path="feed*.csv" once="yes" archive="done"/>')
        self.open("job.xml", see=["Anvil"])
        self.run_job("then moved to done")
        self.press("2", "Nothing new: no file is waiting")


class Preview(Screen):
    def test_a_superseded_row_names_the_line_that_supersedes_it(self):
        for keep, reason in ("last", "later row has the same key: line 4"), (
                "first", "earlier row has the same key: line 2"):
            self.open_items(f'<unique keep="{keep}"/>', target(),
                            rows=[("A", "1"), ("B", "2"), ("A", "3")])
            self.press("p", "All 3 rows")
            self.press("BTab BTab", reason)
            self.press("q", "ended 0")

    def test_vanished_rows_are_listed_though_their_limit_stops_the_run(self):
        self.schema(ITEM + "INSERT INTO item (sku) VALUES ('gone1'), ('gone2');")
        self.open_items(target("<match>'sku' = $sku$</match>" + ITEM_MAPS
                               + '<missing action="delete"/>'))
        self.press("p", "over the limit", "2+ vanished")
        self.press("BTab", "gone1", "gone2")


class SilentServer(Screen):
    """The server is a socket of the test's own, which listens and never answers."""

    def stop_waiting(self, scheme):
        server = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(server.close)
        self.job(target(), "<journal/>")
        self.write("feed.csv", feed([("A1", "Anvil")]))
        url = f"{scheme}://me@127.0.0.1:{server.getsockname()[1]}/shop?connect_timeout=600"
        self.open("job.xml", "--database", url, see=["[2 Fields]"])
        self.press("p", "Esc Stop")
        self.press("Escape", re.compile("stopped", re.I))
        for key in "R", "r":
            self.press(key, "connecting to the database", "Esc Stop")
            self.press("Escape", "Stopped.")
        self.press("q", "ended 0")

    @needs("HTTPS and SFTP")
    def test_escape_does_not_wait_for_a_new_jobs_source(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.open(f"https://127.0.0.1:{server.getsockname()[1]}/feed.json", "shop.db",
                      see=["Finding the source's layout"])
            self.press("Escape", "Stopped.", "/feed.json", "Database shop.db")
            self.write("feed.csv", feed([("A1", "Anvil")]))
            self.press("C-u")
            self.type("feed.csv\n", "1 row, 2 fields")
            self.press("C-c", "ended 0")

    @needs("PostgreSQL")
    def test_escape_and_quitting_do_not_wait_for_postgresql(self):
        self.stop_waiting("postgresql")

    @needs("MariaDB and MySQL")
    def test_escape_and_quitting_do_not_wait_for_mariadb(self):
        self.stop_waiting("mariadb")
