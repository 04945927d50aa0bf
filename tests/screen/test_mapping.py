"""Fields on wide tables and changed feeds: marks, the picker, proposals, lookups, derived fields."""

import re
import shutil

from harness import ITEM, ITEM_MATCH, ROOT, feed, maps, target
from terminal import Screen

WIDE = "CREATE TABLE item (sku TEXT UNIQUE, c1 TEXT, c2 TEXT, c3 TEXT, row_checksum TEXT);"
KINDS = """CREATE TABLE item (sku TEXT UNIQUE, kind INTEGER, row_checksum TEXT);
           CREATE TABLE sort (word TEXT, id INTEGER PRIMARY KEY);
           INSERT INTO sort VALUES ('Anvil', 7), ('Bolt', 8);"""


def order_of(names, screen):
    return sorted(names, key=lambda name: re.search(rf"^.[> ] +{re.escape(name)} ", screen, re.M).start())


class Goals(Screen):
    """Each is a whole job of an operator's, done within a number of keys."""

    def test_a_messy_file_goes_into_a_filled_table_through_a_lookup_in_15_keys(self):
        sample = ROOT / "samples/people"
        self.db.execute((sample / "schema.sql").read_text().replace("REFERENCES status_code", ""))
        self.rowsmith("run", sample / "job.xml", "--database", "shop.db",
                      "--source", sample / "day1.csv", "--rejects", "day1.rejects")
        self.db.execute("ALTER TABLE person DROP COLUMN row_checksum")
        shutil.copy(sample / "day2.csv", self.folder / "people.csv")
        self.open("people.csv", "shop.db", see=["> person"])
        self.press("Enter", "! status*", "A proposes")
        self.press("A", "[x] status <- lookup of Status", "status_code.label holds its words")
        self.press("Enter", "Made 1 change")
        self.press("p", "All 202 rows", "Press x")
        self.press("x", "15 update", "135 unchanged", "6 rejected", "All 202 rows")
        self.run_job()
        self.assertLessEqual(self.keys_pressed, 15)
        self.assert_rows("SELECT count(*) FROM person", 194)
        self.assert_rows("SELECT status, hired_on FROM person WHERE emp_no = '00002'", (2, "2014-06-22"))
        self.assert_rows("SELECT status FROM person WHERE emp_no = '00030'", 1)

    def test_60_columns_whose_names_differ_are_mapped_in_120_keys(self):
        columns = [f"audit_{n}" if n % 6 == 5 else f"col_{n}" for n in range(60)]
        fields = [f"ZZ{chr(65 + n // 26)}{chr(65 + n % 26)}" for n in range(60)]
        rows = [[f"r{row}v{n}" for n in range(60)] for row in range(3)]
        self.schema(f"CREATE TABLE wide (id INTEGER PRIMARY KEY, {' TEXT, '.join(columns)} TEXT);")
        self.write("wide.csv", feed(rows, fields))
        self.open("wide.csv", "shop.db", see=["no likely match"])
        self.press("w i d Enter", "Which column identifies")
        self.press("Escape", "A Propose", "ZZAA: It is left out")
        self.press("A", "60 of 60 proposals ticked")
        self.assertNotIn("left out", self.press("Enter", "Made 60 changes"))
        self.press("Down m", "ZZAA ? text key")
        self.press("* a u d", "10 columns: audit_5, audit_11")
        self.press("Enter", "10 columns marked", "#audit_5")
        self.press("x", "10 columns left out of the checksum")
        self.run_job()
        self.assertLessEqual(self.keys_pressed, 120)
        self.assert_rows(f"SELECT {', '.join(columns)} FROM wide", *map(tuple, rows))
        ignored = [each.get("to") for each in self.saved("wide.xml").iterfind(".//map[@checksum]")]
        self.assertEqual(ignored, ["col_0", *columns[5::6]])

    def test_a_job_whose_feed_has_changed_is_repaired_in_5_keys(self):
        self.schema("CREATE TABLE item (sku TEXT UNIQUE, name TEXT, due DATE, row_checksum TEXT);")
        self.job(target(ITEM_MATCH + maps("sku", "name") + '<map from="due" to="due" format="%d/%m/%Y"/>'))
        self.load("sku,name,due\nA1,Anvil,31/01/2025\nB2,Bolt,14/02/2025\n", inserted=2)
        self.write("feed.csv", "article,name,due,Unit Price\n"
                               "A1,Anvil,2025-01-31,9.5\nB2,Bolt,2025-03-14,0.25\n")
        self.open("job.xml", see=["1 renamed, 1 new or unused, 1 date format changed. A accepts",
                                  "sku is now article"])
        self.tmux("resize-window", "-x", 120, "-y", 24)
        self.see("A Repair")
        self.press("A", "Made 2 changes", "+ adds a column")
        self.press("+", "The table gains the column", "> Unit Price")
        self.press("Enter", "adds the column unit_price")
        self.run_job("create column unit_price in item")
        self.assertLessEqual(self.keys_pressed, 5)
        self.assert_rows("SELECT sku, due, unit_price FROM item ORDER BY sku",
                         ("A1", "2025-01-31", 9.5), ("B2", "2025-03-14", 0.25))


class Wide(Screen):
    def open_wide(self, inside):
        self.schema(WIDE)
        self.job(target(ITEM_MATCH + inside))
        self.write("feed.csv", "early,sku,north,south,west\ne,A1,n,s,w\n")
        self.open("job.xml", see=["row_checksum", "text key"])

    def test_match_checksum_and_unmap_act_on_the_marked_columns(self):
        self.open_wide(maps("sku") + '<map from="north" to="c1"/><map from="south" to="c2"/>'
                       '<map from="west" to="c3"/>')
        self.press("Down Space Space", "#c1", "#c2", "2 columns marked")
        self.assertNotIn("#", self.press("m", "2 columns put in the key"))
        self.assertEqual(self.saved().findtext(".//match"),
                         "'sku' = $sku$ AND 'c1' = $north$ AND 'c2' = $south$")
        self.type("*c[13]\nd", "2 columns unmapped", "c1 (left alone)", "c3 (left alone)")
        self.press("u Space", "1 column marked")
        self.press("Escape", "* required")
        self.assertEqual(len(self.saved().findall(".//map")), 4)

    def test_the_picker_starts_after_the_previous_field_and_moves_on(self):
        self.open_wide(maps("sku"))
        screen = self.press("Down Enter", "Fill c1 from", "sku (fills sku)")
        names = ["north", "south", "west", "early", "sku", "(a formula)", "(a lookup)"]
        self.assertEqual(order_of(names, screen), names)
        self.press("Enter Enter Enter Enter Enter", "c1 north", "c2 south", "c3 west")

    def test_proposals_are_offered_only_while_there_are_some(self):
        self.open_wide(maps("sku"))
        self.tmux("resize-window", "-x", 160, "-y", 50)
        self.see("A Propose", "D Derive", "First rows")
        self.press("A Enter", "Made 3 changes")
        self.see_no("A Propose")

    def test_a_struck_proposal_is_not_made(self):
        self.open_wide(maps("sku"))
        self.press("A", "3 of 3 proposals", "The field has n", "Space Untick")
        self.press("Down Space Up", ">[ ] c2 <- south", "Space Tick")
        self.press("Enter", "c1 north", "c2 (left alone)", "c3 west")
        self.press("u", "c1 (left alone)", "c3 (left alone)")


class Lookups(Screen):
    def setUp(self):
        super().setUp()
        self.schema(KINDS)
        self.open_items(target(ITEM_MATCH + maps("sku") + '<map from="name" to="kind"/>'),
                        rows=[("A1", "Anvil"), ("B2", "Bolt"), ("C3", "Cog")])

    def test_the_form_is_offered_first_and_shows_its_matches(self):
        self.press("Down f", "> (a lookup) sort.word holds the words of name")
        self.press("Enter", ">[ Use this lookup ]", "finds 2 of 3 values", "Cog -> not found", "Bolt -> 8")
        self.press("Up Up Enter", "id finds 0 of 3 values")
        self.press("Enter", ">[ Use this lookup ]")
        self.press("Enter", "DBLOOKUP(")
        self.run_job()
        self.assert_rows("SELECT sku, kind FROM item", ("A1", 7), ("B2", 8))

    def test_completion_has_signatures_and_the_names_inside_a_lookup(self):
        self.press("Down Enter Down Enter", "Esc Cancel")
        self.type("LEF", "LEFT(text, n)")
        self.type("\x15DBLOOKUP($name$, ", "the target's database", 'DBLOOKUP(value, "connection"')
        self.type('\t, "so\t, ', '"word" column, TEXT')
        self.type('"w\t, "i\t)', "Valid.")
        self.press("Enter", "? Help")
        self.assertEqual(self.saved().find(".//map[@to='kind']").get("formula"),
                         'DBLOOKUP($name$, "", "sort", "word", "id")')

    def test_completion_offers_a_field_and_then_a_column_for_each_further_key(self):
        self.press("Down Enter Down Enter", "Esc Cancel")
        self.type('DBLOOKUP($name$, "", "sort", "word", "id", $sk', "$sku$")
        self.type("\t, ", '"word" column, TEXT')
        self.type('"i\t)', "Valid.")
        self.press("Enter", "? Help")
        self.assertEqual(self.saved().find(".//map[@to='kind']").get("formula"),
                         'DBLOOKUP($name$, "", "sort", "word", "id", $sku$, "id")')


class Derived(Screen):
    def test_one_is_added_edited_used_and_removed_with_live_values(self):
        self.open_items()
        self.type("Dloud\nUPPER($name$)", "Valid.", "Anvil -> ANVIL", "loud = UPPER($name$) 2 convert")
        self.press("Enter", "> Derived loud = UPPER($name$) ANVIL")
        self.type('\n\x01CONCAT(\x05, "!")', "Anvil -> ANVIL!")
        self.press("Enter g Down f", "loud = CONCAT")
        self.type("lou\n", "name <- loud")
        self.run_job()
        self.assert_rows("SELECT name FROM item", "ANVIL!", "BOLT!")
        self.press("2 G d", "loud is now name")

    def test_escape_leaves_no_unfinished_one(self):
        self.open_items()
        self.type("Dloud\nUPP", "Formula", "once it has a formula")
        self.assertNotIn("job.xml *", self.press("Escape", "Enter Edit"))


class Checksums(Screen):
    def test_rows_that_only_gain_a_checksum_are_counted_apart(self):
        self.schema(ITEM + "INSERT INTO item (sku, name) VALUES ('A1', 'a'), ('B2', 'Bolt'), ('C3', 'Cog');")
        self.open_items(rows=[("A1", "Anvil"), ("B2", "Bolt"), ("C3", "Cog")])
        self.press("p", "3 update", "2 only gain a checksum")
        self.run_job("Update 1", "Checksum 2 updated only to gain a checksum")
