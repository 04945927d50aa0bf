"""From a file, or from nothing, to a saved job."""

import os
import re
import shutil
import xml.etree.ElementTree as ET

from harness import ITEM, ROOT, feed, needs, target
from terminal import Screen


class FirstRun(Screen):
    def test_five_keys_make_a_job_that_replays_with_the_previews_counts(self):
        self.yesterday_is_loaded()
        before = self.db.snapshot()
        self.open("people.csv", "shop.db", see=["> person", "202 rows"])
        self.press("Enter", "emp_no* Employee No ? text key", "date DD/MM/YYYY")
        self.press("p", "135 differ only in exported_at")
        self.press("x", "44 insert", "15 update", "135 unchanged", "2 superseded", "6 rejected",
                   "All 202 rows")
        self.press("s", "people.xml")
        self.press("Enter", "rowsmith run people.xml")
        self.assertEqual(self.keys_pressed, 5)
        self.press("q", "ended 0", "rowsmith run people.xml")
        self.assertEqual(self.db.snapshot(), before)
        self.load(job="people.xml", inserted=44, updated=15, unchanged=135, superseded=2,
                  rejected=6)


class FirstRunOnAWideScreen(FirstRun):
    size = (120, 40)

    def test_the_detail_pane_is_at_the_right(self):
        self.open_items()
        self.see(re.compile("Column .* │ sku <- sku"))


class Starting(Screen):
    def test_keys_typed_before_the_first_look_are_kept_in_order(self):
        self.schema(ITEM)
        self.write("item.csv", feed([("A1", "Anvil")]))
        self.open("item.csv", "shop.db", see=["Load into"])
        self.see("> item")
        self.press("Enter Down x s Enter q", "ended 0")
        self.assertEqual(ET.parse(self.folder / "item.xml").find(".//map[@to='name']").attrib
                         .get("checksum"), "no")

    def test_a_lone_file_gets_its_database_only_when_the_run_is_confirmed(self):
        self.write("parts.csv", feed([("A1", "Anvil"), ("B2", "Bolt")]))
        self.open("parts.csv", see=["parts (new table)"])
        self.press("Enter", "[2 Fields]")
        self.press("R", "create database", "create table parts", "Cancel")
        self.press("Enter", "R says what")
        self.assertEqual(list(self.folder.glob("parts.[dx]*")), [])
        self.run_job()
        self.press("q", "Finished: 2 rows, 2 inserted", "ended 0")
        self.assert_counts(self.json("run", "parts.xml"), unchanged=2)

    def test_a_file_with_no_header_is_said_to_have_none_and_keeps_its_first_row(self):
        self.write("parts.csv", "A1,10\nB2,20\nC3,30\n")
        self.open("parts.csv", see=["parts (new table)", "3 rows", "Line 1 looks like data"])

    def test_paths_are_completed_and_tables_narrowed(self):
        self.schema(ITEM + "CREATE TABLE other (x);")
        self.write("in/nightly.csv", feed([("A1", "Anvil")]))
        self.open(see=["in/", "(a sample)"])
        self.press("i Tab n Tab", "in/nightly.csv")
        self.press("Enter", "1 row, 2 fields", "> shop.db")
        self.press("Enter", "> item", "other")
        self.type("oth", "> other", "oth (new table)")

    def test_a_job_in_the_folder_is_offered(self):
        self.schema(ITEM)
        self.job(target())
        self.open(see=["1 job"])
        self.press("+", "> job.xml a job")
        self.press("Enter", "[2 Fields]", "feed.csv")

    def test_the_sample_runs(self):
        self.open(see=["(a sample)"])
        self.press("Down Enter", "plants (new table)")
        self.press("Enter p", "8 insert", "All 8 rows")

    def test_dates_that_fit_both_orders_force_a_question(self):
        self.write("d.csv", "id,day\n1,01/02/2024\n2,03/04/2024\n")
        self.open("d.csv", see=["new table"])
        self.press("Enter", "How is day written?", "It has: 01/02/2024, 03/04/2024")
        self.type("MM/DD")
        self.press("Enter", "2024-01-02")

    def test_the_answer_about_an_amount_keeps_its_currency(self):
        self.write("d.csv", "id\tprice\n1\t$1,200\n2\t$3,400\n")
        self.open("d.csv", see=["new table"])
        self.press("Enter", "How is price written?")
        self.type("integer")
        self.press("Enter", "1200")
        self.press("p", "2 insert")

    def test_a_source_with_no_key_forces_a_question(self):
        self.write("d.csv", "a,b\nx,1\nx,1\nx,1\n")
        self.open("d.csv", see=["new table"])
        self.press("Enter", "Which column")
        self.type("no key")
        self.press("Enter p", "Append", "3 insert")

    def test_another_encoding_is_set_before_drafting(self):
        self.write("d.csv", "id,name\n1,Zoë\n".encode("latin-1"))
        self.open("d.csv", see=["encoding", "Ctrl-O"])
        self.press("C-o", "Delimiter")
        self.go_to("Encoding")
        self.press("Enter w i n Tab Enter", "windows-1252")
        self.press("Escape", "new table")
        self.press("Enter", "Zoë")

    def test_a_table_can_be_the_source(self):
        self.schema(ITEM + "CREATE TABLE inbox (sku, name); INSERT INTO inbox VALUES ('A1', 'Ax');")
        self.open(see=["> (a table or query)"])
        self.press("Enter", "> shop.db")
        self.press("Enter", ">Table")
        self.press("Enter i n b Tab Enter", "1 row, 2 fields")
        self.press("Escape", "item")
        self.type("item", "> item")
        self.press("Enter p", "1 insert")

    def test_a_job_that_reads_standard_input_never_reads_the_keyboard(self):
        self.schema(ITEM)
        self.job(target(), source='<source type="csv" path="-"/>')
        self.open("job.xml", see=["row_checksum", "--source"])
        self.press("p R 4", "[4 Preview]", "reads standard input")
        self.press("q", "ended 0")

    def test_a_pipe_is_never_opened(self):
        self.schema(ITEM)
        for name in ("feed.csv", "feed.xml"):
            os.mkfifo(self.folder / name)
            self.open(name, see=["Source file", "a pipe or a device"])
            self.press("C-c", "ended 0")
        self.job(target())
        self.open("job.xml", see=["row_checksum", "a pipe or a device"])
        self.press("p R 4", "[4 Preview]", "a pipe or a device")
        self.press("q", "ended 0")

    def test_a_lone_database_waits_for_its_source(self):
        self.schema(ITEM)
        self.write("item.csv", feed([("A1", "Anvil")]))
        self.open("shop.db", see=["1 table", "> item.csv"])
        self.press("Enter Enter", "> item 0 rows")

    @needs("XLSX")
    def test_a_workbook_is_drafted_and_loaded(self):
        shutil.copy(ROOT / "samples/workbook/stock.xlsx", self.folder)
        self.open("stock.xlsx", see=['sheet "Count"', "stock (new table)"])
        self.press("Enter", "sku SKU", "key - 007")
        self.press("1", "2024-03-04")
        self.run_job("Insert 2", "Reject 1")
        self.press("q", "ended 0")
        self.load(job="stock.xml", unchanged=2, rejected=1)

    def test_a_missing_file_is_a_message(self):
        self.open("absent.csv", see=["absent.csv", "Source file"])
        self.press("C-c", "ended 0")

    def test_a_broken_job_can_be_mended_in_the_editor(self):
        self.schema(ITEM)
        self.job(target(mode="updat"))
        self.open("job.xml", see=["job.xml:4", "Edit it"], EDITOR="sed -i s/updat/update/")
        self.press("E", "[2 Fields]", "Update Record")

    def test_a_pipeline_opens_as_an_unsaved_job(self):
        self.schema(ITEM)
        self.write("feed.csv", feed([("A1", "Anvil")]))
        self.write("old.ktr", """<transformation><info><name>old</name></info>
            <connection><name>db</name><type>SQLITE</type><database>shop.db</database></connection>
            <order><hop><from>in</from><to>out</to><enabled>Y</enabled></hop></order>
            <step><name>in</name><type>CsvInput</type><filename>feed.csv</filename>
              <separator>,</separator><enclosure>"</enclosure><header>Y</header><fields>
              <field><name>sku</name><type>String</type></field>
              <field><name>name</name><type>String</type></field></fields></step>
            <step><name>out</name><type>TableOutput</type><connection>db</connection>
              <table>item</table><specify_fields>N</specify_fields></step></transformation>""")
        self.open("old.ktr", see=["Converted old.ktr", "not saved *"])
        self.press("Escape")
        self.press("p", "1 insert")

    def test_a_hop_pipeline_is_converted_or_its_odd_step_is_named(self):
        self.schema(ITEM)
        pipeline = """<pipeline><info><name>old</name></info>
            <order><hop><from>in</from><to>out</to><enabled>Y</enabled></hop></order>
            <transform><name>in</name><type>{}</type>
              <fields><field><name>sku</name><type>String</type></field></fields>
              <data><line><item>A1</item></line></data></transform>
            <transform><name>out</name><type>TableOutput</type><connection>db</connection>
              <table>item</table><specify_fields>N</specify_fields></transform></pipeline>"""
        self.write("odd.hpl", pipeline.format("Mail"))
        self.open("odd.hpl", see=["cannot be converted", "Mail"])
        self.press("q C-c", "ended 0")
        self.write("old.hpl", pipeline.format("DataGrid"))
        self.open("old.hpl", "-D", "DB_URL=sqlite:shop.db", see=["How the job differs", "DB_URL"])
        self.press("q p", "1 insert", "All 1 row")
