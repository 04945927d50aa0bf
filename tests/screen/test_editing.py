"""Each editor: what its keys do to the saved job."""

import re
import shutil

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, ROOT, feed, maps, needs, target
from terminal import Screen


class Fields(Screen):
    def test_one_key_toggles_the_checksum_or_the_match(self):
        self.open_items("<!-- why -->", target())
        self.press("Down x", "name name text - Anvil")
        self.assertEqual(self.saved().find(".//map[@to='name']").get("checksum"), "no")
        self.assertIn("<!-- why -->", self.read("job.xml"))
        self.press("m", "name name text key")
        self.assertEqual(self.saved().findtext(".//match"), "'sku' = $sku$ AND 'name' = $name$")

    def test_edits_are_undone_and_redone_across_a_save(self):
        self.open_items()
        self.press("Down d", "name (left alone)", "job.xml *")
        self.assertIsNone(self.saved().find(".//map[@to='name']"))
        self.press("u", "name name", "job.xml *")
        self.press("U", "name (left alone)")
        self.press("q", "ended 0")

    def test_an_unmapped_column_is_guessed_or_chosen(self):
        self.open_items(target(ITEM_MATCH + maps("sku")))
        self.press("Down x", "Nothing fills this")
        self.press("a", "name name")
        self.press("d Enter", "Fill name from")
        self.press("s k Enter", "name <- sku")

    def test_a_formula_shows_its_values_as_it_is_typed_and_escape_restores(self):
        self.open_items()
        self.press("Down Enter Down Enter", "Formula", "Esc Cancel")
        self.type("UPPER($na", "$name$", "^")
        self.press("Tab )", "Valid.", "Anvil -> ANVIL")
        self.press("Escape", "Source field name", "Anvil -> Anvil")
        self.assertNotIn("job.xml *", self.screen())
        self.press("Enter")
        self.type("LOWER($name$)\n", "Anvil -> anvil", "Source field (not set)")
        self.assertEqual(self.saved().find(".//map[@to='name']").attrib,
                         {"formula": "LOWER($name$)", "to": "name"})

    def test_a_reject_leads_to_the_labels_where_an_alias_mends_it(self):
        self.open_items(target(ITEM_MATCH + maps("sku") + '<map from="name" to="name" type="enum">'
                               '<option label="Anvil" value="7"/></map>'))
        self.press("p", "1 rejected", "All 2 rows")
        self.press("n", "unknown label", "^^^^")
        self.press("f", ">! Bolt rejected in 1 row; first on line 3")
        self.press("g + Enter", 'Store "Bolt" as')
        self.press("Escape", "Esc Back")
        self.press("n Enter", 'Store "Bolt" as')
        self.press("Down Enter", "Label Bolt -> 7")
        self.press("p", "2 insert", "0 rejected")

    def test_the_editor_has_the_settings_that_suit_the_columns_type(self):
        self.schema("CREATE TABLE item (sku TEXT UNIQUE, name REAL, row_checksum);")
        self.open_items(target(ITEM_MATCH + maps("sku") + '<map from="name" to="name"/>'))
        self.assertNotIn("Decimal mark", self.press("Enter", "Text (from the column's type)"))
        self.press("Escape", "m Match")
        self.assertNotIn("Format", self.press("Down Enter", "Real (from the", "Decimal mark ."))

    def test_a_key_that_repeats_or_is_missing_is_pointed_out(self):
        self.open_items(rows=[("A1", "Anvil"), ("A1", "Axe")])
        self.see("The source repeats 1 key")
        self.press("Down m", "All 2 fields are used")
        self.press("m Up m", "There is no key")

    def test_a_change_log_is_not_blamed_for_what_its_rules_take_care_of(self):
        shutil.copytree(ROOT / "samples/change-log", self.folder, dirs_exist_ok=True)
        self.schema((self.folder / "schema.sql").read_text())
        self.open("job.xml", "--database", "shop.db", see=["All 6 fields are used", "row_checksum"])
        self.press("Down Down", "> ordered_on", "6 convert, none fail")

    def test_a_request_id_is_marked_and_is_never_in_the_checksum(self):
        self.schema("CREATE TABLE item (sku TEXT PRIMARY KEY, name TEXT, row_checksum);")
        self.job(target('<match by="request-id"/>' + ITEM_MAPS))
        self.write("feed.csv", feed([("A1", "Anvil")]))
        self.open("job.xml", see=["sku text ID - A1"])
        self.assertNotIn("job.xml *", self.press("x", "never in the checksum"))

    def test_fields_that_are_left_out_are_named(self):
        self.schema(ITEM)
        self.write("item.csv", "sku,colour,name,size\nA1,red,Anvil,9\n")
        self.open("item.csv", "shop.db", see=["> item"])
        self.press("Enter", "Unused: colour and 1 more")
        self.press("v", "colour: It is left out", "size: It is left out")

    def test_another_table_is_chosen_and_that_can_be_undone(self):
        self.schema(ITEM + "CREATE TABLE part (sku TEXT UNIQUE, title TEXT);")
        self.open_items()
        self.press("T", "Load into")
        self.type("part\n", "shop.db:part", "title (left alone)")
        self.press("u", "shop.db:item", "name name")

    def test_a_formula_column_is_added_to_a_new_table(self):
        self.open_items()
        self.type("Tfresh\n", "shop.db:fresh")
        self.press("+", "Fill a new column from")
        self.type('formula\nshout\nUPPER($name$)\n', "Anvil -> ANVIL")
        self.run_job("create table fresh")
        self.assert_rows("SELECT shout FROM fresh", "ANVIL", "BOLT")

    def test_a_required_column_with_no_source_stands_out(self):
        self.schema("CREATE TABLE item (sku TEXT, name TEXT, bin TEXT NOT NULL, row_checksum);")
        self.open_items()
        self.press("n", ">! bin* (needs a source)")

    def test_quitting_asks_only_about_unsaved_edits(self):
        self.open_items()
        self.press("Down x q", "unsaved changes")
        self.press("Escape", "job.xml *", "q Quit")
        self.press("q", "Discard")
        self.press("d", "ended 0")
        self.assertNotIn("checksum", self.read("job.xml"))

    def test_what_the_command_line_gives_is_used_but_never_saved(self):
        self.schema(ITEM)
        self.job('<variable name="N"/>', target(), '<commit size="${N}"/>')
        self.write("other.csv", feed([("Z9", "Zip")]))
        self.open("job.xml", "--source", "other.csv", "-D", "N=5", see=["Zip"])
        self.press("Down x s", "-D N=5 --source other.csv")
        self.assertNotIn("other.csv", self.read("job.xml"))
        self.assertIn("${N}", self.read("job.xml"))

    def test_the_job_is_edited_as_text_and_that_can_be_undone(self):
        self.open_items(target(mode="insert-only"), EDITOR="sed -i s/insert-only/update-only/")
        self.press("E", "Update Only", "job.xml *")
        self.press("u", "Insert Only")
        self.assertEqual([path.name for path in self.folder.glob("job*")], ["job.xml"])

    def test_help_and_commands_come_from_the_screens_actions(self):
        self.open_items()
        self.press("Down F1", "x :toggle-checksum")
        self.press("q :", "Command")
        self.type("unmop\n", "No choice matches that text")
        self.type("\x15unmap\n", "name (left alone)")


class Files(Screen):
    def test_saving_under_another_name_replaces_only_a_job_and_asks_first(self):
        self.open_items()
        self.write("other.xml", self.read("job.xml"))
        self.type("jx:save-as\n", "Save the job as")
        self.type("\x15feed.csv\n", "is not a job")
        self.type("\x15other.xml\n", "Replace the file?")
        self.press("y", "rowsmith run other.xml")
        self.assertIn('checksum="no"', self.read("other.xml"))
        self.assertNotIn("checksum", self.read("job.xml"))

    def test_a_new_job_starts_from_nothing_once_the_edits_are_settled(self):
        self.open_items()
        self.type("jx:new\n", "unsaved changes")
        self.press("s", "Source file", "job.xml a job")
        self.assertIn('checksum="no"', self.read("job.xml"))
        self.type("feed.csv\n", "> shop.db")
        self.press("Enter", "> item")
        self.press("Enter", "not saved *", "name name text x")

    def test_a_job_changed_elsewhere_is_replaced_only_after_asking(self):
        self.open_items()
        self.job("<!-- theirs -->", target())
        self.press("Down x R", "Cancel")
        self.press("y", "changed elsewhere")
        self.press("q", "unsaved changes")
        self.press("s", "changed elsewhere", "q Quit")
        self.press("s", "Replace the file?")
        self.assertIn("theirs", self.read("job.xml"))
        self.press("y", "Saved")
        self.assertNotIn("theirs", self.read("job.xml"))
        self.press("2 x", "job.xml *")
        self.assertIsNone(self.saved().find(".//map[@checksum]"))


class Rules(Screen):
    def setUp(self):
        super().setUp()
        self.open_items()
        self.press("3", ">Mode")

    def test_the_qualification_is_completed_checked_and_tried(self):
        self.press("Down Enter t", "Uses the index", "none for 2")
        self.press("C-u ' n a Tab", "'name'")
        self.type(" = ", "^")
        self.press("Enter", "^", "Esc Cancel")
        self.type("$name$", "Valid.", "No index covers it")
        self.press("Enter", "? Help")
        self.assertEqual(self.saved().findtext(".//match"), "'name' = $name$")

    def test_a_section_folds_to_a_summary_of_what_is_set(self):
        self.go_to("Detect changes")
        self.press("Space Up", ">[-] Changes", "Enter Fold")
        screen = self.press("Enter", ">[+] Changes Detect changes: ", "Enter Open")
        self.assertNotRegex(screen, "(?m)^ Checksum column")
        self.press("Enter Down", "> Detect changes")

    def test_a_setting_is_found_by_name_and_one_that_is_needed_is_pointed_to(self):
        self.type("/vanish\n ", "> Vanished rows [x]", '"Action" is needed')
        self.press("g n Space", "> Action Delete")
        self.assertEqual(self.saved().find(".//missing").get("action"), "delete")

    def test_passing_over_a_mode_loses_no_setting(self):
        self.go_to("Detect changes")
        self.press("g Space", "Mode Insert Only", re.compile(r"Detect changes +\("))
        self.press("Space Space", "Mode Append")
        self.press("Space Space", "Mode Replace")
        self.press("Space", "Mode Update Record", "'sku' = $sku$")

    def test_a_wrong_value_is_refused_where_it_is_typed(self):
        self.go_to("Commit every")
        self.type("\nlots\n", "must be a whole number")
        self.press("C-w 5 0 0 Enter", "Commit every 500")
        self.assertEqual(self.saved().find("commit").get("size"), "500")
        self.press("d")
        self.assertIsNone(self.saved().find("commit"))

    def test_filter_flow_and_repeated_keys_reach_the_preview(self):
        self.go_to("Filter")
        self.type('\n$sku$ != "A1"\n', 'Filter $sku$ != "A1"')
        self.go_to("Flow")
        self.type('\n"insert"\n', 'Flow "insert"')
        self.go_to("Repeated keys")
        self.press("Space Down Space", "Key repeats in source First")
        self.press("p", "1 insert", "1 skip", "All 2 rows")
        job = self.saved()
        self.assertEqual((job.findtext(".//flow"), job.find("unique").get("keep")),
                         ('"insert"', "first"))

    def test_a_repeated_element_is_added_in_its_own_form(self):
        self.go_to("Cross reference")
        self.press("Enter", "Rules > Cross reference", "(needed)")
        self.type("\nITEM\nj\nsk\t\n", "Source key sku")
        self.press("Escape", "ITEM, from sku")
        self.press("Down Enter", "Label (needed)")
        self.press("Escape", "> Cross reference (add one)")
        self.assertEqual([xref.attrib for xref in self.saved().iter("xref")],
                         [{"label": "ITEM", "from": "sku"}])


class Source(Screen):
    def test_rows_are_profiled_filtered_and_searched_for_problems(self):
        self.schema(ITEM)
        self.job(target())
        rows = [(f"S{n}", "odd" if n % 2 else "even") for n in range(3000)]
        self.write("feed.csv", feed(rows) + "x,y,z\n")
        self.open("job.xml", see=["[2 Fields]"])
        self.press("1 Right", "3,001 rows", "name: 2 distinct values", "odd 1,500")
        self.press("n", ">! 3002 x,y,z")
        self.type("/s2999\n", "1 row with", "> 3001 S2999")
        self.press("Enter", "line 3001", "name odd")

    def test_a_changed_file_is_read_again(self):
        self.open_items()
        self.write("feed.csv", feed([("C3", "Cog")]))
        self.press("1", "Cog", "1 row")


class Connections(Screen):
    def test_one_is_added_tested_and_browsed(self):
        self.open_items(target(ITEM_MATCH + ITEM_MAPS))
        self.db.execute("INSERT INTO item VALUES ('Q7', 'Quoin', NULL); VACUUM INTO "
                        f"'{self.folder}/crm.db'")
        self.press("C", "Connected: 1 table", "item 1 row")
        self.press("+", "Add a connection")
        self.type("crm.db\ncrm\n", ">crm crm.db", "Connected: 1 table")
        self.press("b Enter", "name TEXT Quoin")
        self.press("q")
        self.assertEqual(self.saved().find("connection[@name='crm']").get("url"), "sqlite:crm.db")

    @needs("ODBC")
    def test_an_odbc_string_is_taken_only_without_its_password(self):
        self.open_items(target(ITEM_MATCH + ITEM_MAPS))
        url = f"odbc:Driver=SQLite3;Database={self.folder}/shop.db"
        self.press("C", "Connected: 1 table")
        self.press("+", "Add a connection")
        self.type(f"{url};PWD=hunter2\nerp\n", "a password is never saved")
        self.press("Escape")
        self.see_no("hunter2")
        self.press("+", "Add a connection")
        self.type(f"{url}\nerp\n", ">erp odbc:", "Connected: 1 table")
        self.press("b Enter", "name text")
        self.press("q")
        self.assertEqual([connection.get("url") for connection in self.saved().findall("connection")],
                         ["sqlite:shop.db", url])
