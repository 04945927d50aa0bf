"""The ruler, the names of members and sheets, and a server's secrets."""

import zipfile

from harness import ITEM, needs, target
from harness.workbooks import workbook
from terminal import Screen


class SourceFiles(Screen):
    def open_source(self, source, *elements):
        self.schema(ITEM)
        self.job(target(), *elements, source=source)
        self.open("job.xml", see=["1 Source"])

    def test_columns_are_split_moved_named_and_joined_on_the_ruler(self):
        self.write("feed.txt", "é1Anvil 12\nB2Bolt   7\n")
        self.open_source('<source type="fixed" path="feed.txt">'
                         '<field name="sku" start="1" width="10"/></source>')
        self.press("1 |", "é1Anvil 12", "in sku (1 to 10)")
        self.press("Right Right Right Space", "in from_4 (4 to 10)")
        self.press("< Enter C-u", "Field name")
        self.type("name\n", "in name (3 to 10)")
        self.press("Right Space", "in from_4 (4 to 10)")
        self.press("Space", "in name (3 to 10)")
        self.press("Escape", "2 fields", "é1 Anvil 12")
        self.assertEqual([field.attrib for field in self.saved().iter("field")],
                         [{"name": "sku", "start": "1", "width": "2"},
                          {"name": "name", "start": "3", "width": "8"}])

    def test_the_ruler_offers_only_what_its_keys_would_do(self):
        self.write("feed.txt", "AAnvil\n")
        self.open_source('<source type="fixed" path="feed.txt"><field name="sku" start="1" width="1"/>'
                         '<field name="name" start="2" width="8"/></source>')
        self.press("1 |", "Space Remove Enter Name Esc")
        self.press("Right", "Space Join Enter Name > Later Esc")
        self.press("End", "Character 6", "Space Split")
        self.press(">", "< Earlier > Later")

    def test_the_settings_show_the_fields_that_they_give(self):
        self.open_items()
        self.press("1 Tab", "Source > Settings", "name Anvil, Bolt")

    @needs("XLSX")
    def test_a_new_job_names_the_member_that_it_reads(self):
        with zipfile.ZipFile(self.folder / "feed.zip", "w") as archive:
            for day in 1, 2:
                archive.writestr(f"day{day}.csv", f"sku,name\nA{day},Anvil\n")
        self.open("feed.zip", see=["2 rows", "zip member day*.csv"])

    def test_a_field_renamed_on_the_ruler_is_renamed_wherever_it_is_used(self):
        self.write("feed.txt", "A1Anvil\n")
        self.open_source('<source type="fixed" path="feed.txt"><field name="sku" start="1" width="2"/>'
                         '<field name="name" start="3" width="8"/></source>')
        self.press("1 |", "in sku (1 to 2)")
        self.press("Enter C-u", "Field name")
        self.type("name\n", "Another field has that name")
        self.press("C-u")
        self.type("Stock no\n", "in Stock no (1 to 2)")
        self.press("p", "1 insert")
        self.assertEqual(self.saved().find(".//map[@to='sku']").get("from"), "Stock no")
        self.press("3", "'sku' = $Stock no$")

    @needs("XLSX")
    def test_members_and_then_sheets_are_offered(self):
        with zipfile.ZipFile(self.folder / "feed.zip", "w") as archive:
            archive.writestr("notes.txt", "No rows.")
            archive.writestr("stock.xlsx", workbook(North=[["sku", "name"], ["A1", "Anvil"]],
                                                    South=[["sku", "name"], ["B2", "Bolt"]]))
        self.open_source('<source type="xlsx" path="feed.zip"/>')
        self.press("1 Tab", "Settings")
        for label, typed, offered in (("Zip member", "sto", "stock.xlsx"), ("Sheet", "Sou", "South")):
            self.go_to(label)
            self.press("Enter")
            self.type(typed, offered)
            self.press("Tab Enter", f"{label} {offered}")
        self.press("Escape", "B2 Bolt")

    def test_a_job_that_holds_a_token_is_not_saved(self):
        self.write("feed.csv", "sku,name\n")
        self.open_source('<source type="csv" path="feed.csv"><remote token="${T}"/></source>',
                         '<variable name="T" default="s3cret"/>')
        self.press("s", "never saved")
        self.assertNotIn("s3cret", self.screen())
