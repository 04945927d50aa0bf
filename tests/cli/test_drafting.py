"""`new` drafts a job that loses nothing, and `prepare` creates what a job lacks."""

import random
import xml.etree.ElementTree as ET

from harness import Case, EachDatabase


class Drafts:
    def new(self, content, *arguments, file="feed.csv", table="item", status=0):
        self.write(file, content)
        self.rowsmith("new", file, self.db.url, table, *arguments, "-o", "job.xml", status=status)
        self.assertEqual((self.folder / "job.xml").exists(), status == 0)

    def drafted(self, path):
        return ET.parse(self.folder / "job.xml").find(path)

    def settings(self, column):
        """What the map to a column says besides its two names."""
        settings = self.drafted(f".//map[@to='{column}']").attrib
        return {name: value for name, value in settings.items() if name not in ("from", "to")}

    def fields(self):
        return {map.get("to"): map.get("from") for map in self.drafted("target").findall("map")}

    def column(self, *values, key="k"):
        """Draft a new table for a field with these values, and give its map's settings."""
        rows = "".join(f'r{number},"{value}"\n' for number, value in enumerate(values))
        self.new("k,v\n" + rows, "--key", key)
        return self.settings("v")


class NewTable(Drafts, EachDatabase):
    def test_two_commands_load_a_file_and_a_rerun_changes_nothing(self):
        self.new("Part No,In Stock,Checked\n007,5,25/12/2023\n7,6,01/02/2024\n",
                 "--key", "part no", "--create")
        self.load(inserted=2)
        self.load(unchanged=2)
        self.assert_rows("SELECT part_no, in_stock, CAST(checked AS text) FROM item ORDER BY id",
                         ("007", 5, "2023-12-25"), ("7", 6, "2024-02-01"))
        self.assertEqual(self.settings("part_no"), {"checksum": "no"})

    def test_the_database_is_only_read_without_create(self):
        before = self.db.snapshot()
        self.new("k,v\n1,a\n", "--key", "k")
        self.assert_said("table item", "rowsmith prepare job.xml")
        self.assertEqual(self.db.snapshot(), before)

    def test_a_fraction_far_down_the_file_widens_the_column(self):
        rows = "".join(f"{number},{number}\n" for number in range(3000))
        self.new(f"k,v\n{rows}3000,0.5\n", "--key", "k", "--create")
        self.assertEqual(self.settings("v"), {"type": self.pick(sqlite="real", postgres="decimal")})
        self.load(inserted=3001)

    def test_awkward_names_each_get_a_column(self):
        long = "x" * 70
        self.new(f"DATE,id,a b,a-b,row_checksum,xmin,it's $5,${{v}},Größe,{long}1,{long}2\n"
                 "1,2,3,4,5,6,7,8,9,10,11\n", "--key", "DATE", "--key", "it's $5", "--create")
        self.load(inserted=1)
        self.load(unchanged=1)
        self.assert_rows("SELECT id, a_b, a_b_2, row_checksum_2, größe FROM item", (2, 3, 4, 5, 9))
        self.assert_rows("SELECT count(row_id) FROM item", 1)

    def test_a_repeated_key_of_two_fields_lets_the_last_row_win(self):
        self.new("a,b,v\n1,1,x\n1,2,y\n2,1,z\n", "--key", "a", "--key", "b")
        self.assertIsNone(self.drafted("unique"))
        self.new("a,b,v\n1,1,x\n1,2,y\n1,1,z\n", "--key", "a", "--key", "b", "--create")
        self.load(inserted=2, superseded=1)

    def test_append_needs_no_key(self):
        self.new("a,b\n1,x\n1,x\n", "--append", "--create")
        self.load(inserted=2)
        self.load(inserted=2)

    def test_whatever_is_drafted_loads_every_row_and_keeps_keys_apart(self):
        kinds = [["1", "-5", "9223372036854775807"], ["007", "7", "+7"], ["1.10", "1.1", "2"],
                 ["1,5", "1.234,5"], ["0.1234567890123456789012"], ["25/12/2023", "1/2/2024"],
                 ["2024-01-31", "2024-01-31 09:30:00"], ["yes", "no"], ["N/A"], ["1e400", "1E3"],
                 ['" 12 "', '" 2024-01-31"'], ['" "', "1.5e-300"]]
        chance = random.Random(7)
        for _ in range(6):
            pools = [sum(chance.sample(kinds, chance.choice((1, 1, 2))), []) for _ in range(12)]
            keys = list(dict.fromkeys(chance.choice(kinds[:3]) + chance.choice(kinds[:3])))
            rows = [[key, *map(chance.choice, pools)] for key in keys]
            lines = [[f"f{number}" for number in range(13)], *rows]
            self.schema("SELECT 1")
            self.new("".join("\t".join(line) + "\n" for line in lines), "--key", "f0", "--create")
            self.load(inserted=len(keys))


class Types(Drafts, Case):
    def test_each_field_gets_the_narrowest_type_that_loses_nothing(self):
        for values, settings in [
            (["1", "-20", "0"], {"type": "integer"}),
            (["0", "1"], {"type": "integer"}),
            (["1.0", "2.0"], {"type": "real"}),
            (["0.30000000000000004", "1.5e-7"], {"type": "real"}),
            (["1234567890123456.78"], {"type": "decimal"}),
            (["12345678901234567890"], {"type": "decimal"}),
            (["1,234,567", "12"], {"type": "integer", "grouping": ","}),
            (["1,5", "1,234"], {"type": "real", "decimal": ","}),
            (["1.234,5"], {"type": "real", "decimal": ",", "grouping": "."}),
            (["1.234"], {"type": "real"}),
            (["Yes", "no"], {"type": "boolean"}),
            (["2024-01-31"], {"type": "date"}),
            (["2024-01-31", "2024-01-31T09:30:00Z"], {"type": "datetime"}),
            (["01/02/2024", "12/25/2023"], {"type": "date", "format": "%m/%d/%Y"}),
            (["25.12.2023 09:30"], {"type": "datetime", "format": "%d.%m.%Y %H:%M"}),
            (["Jan 5, 2024"], {"type": "date", "format": "%b %d, %Y"}),
        ]:
            with self.subTest(values):
                self.assertEqual(self.column(*values), settings)

    def test_what_a_conversion_could_spoil_stays_text(self):
        for values in (["007", "8"], ["+4420"], ["12E4"], ["123 456"], ["NO"], ["F"], ["25/12/23"],
                       ["1", "2", "3", "4", "N/A"], ["25/12/2023", "12/25/2023"], [""],
                       ["01020304"], ["2024-01-31 09:30:00.1234567"]):
            with self.subTest(values):
                self.assertEqual(self.column(*values), {})

    def test_a_field_that_reads_two_ways_stays_text_and_says_so(self):
        self.assertEqual(self.column("01/02/2024", "03/04/2024"), {})
        self.assert_said("DD/MM/YYYY", "MM/DD/YYYY", "kept as text")
        self.assertEqual(self.column("1,234"), {})
        self.assert_said("kept as text")

    def test_a_decimal_comma_or_semicolons_cast_doubt_on_a_point_before_three_digits(self):
        for content in ("k|price|v\na|1,5|1.234\n", "k;v\na;77.000\nb;950\n"):
            self.new(content, "--key", "k")
            self.assertEqual(self.settings("v"), {})
            self.assert_said("kept as text")
        self.new("k;v\na;77.000\nb;9.5\n", "--key", "k")
        self.assertEqual(self.settings("v"), {"type": "real"})

    def test_a_key_that_is_below_a_title_as_wide_as_the_table_points_to_header(self):
        self.write("feed.csv", "Stock, March\nsku,qty\na,1\n")
        arguments = "new", "feed.csv", "shop.db", "item", "--key", "sku", "-o", "job.xml"
        self.rowsmith(*arguments, status=2)
        self.assert_said("line 1", "--header")
        self.rowsmith(*arguments, "--header", 2)

    def test_a_key_with_fractions_stays_text(self):
        self.assertEqual(self.column("1.1", "1.10", key="v"), {"checksum": "no"})


class ExistingTable(Drafts, EachDatabase):
    def test_fields_find_their_columns_and_the_key_its_index(self):
        self.schema(f"""CREATE TABLE state (code integer PRIMARY KEY, title text);
            INSERT INTO state VALUES (0, 'In Use'), (5, 'Lost');
            CREATE TABLE item (id {self.db.serial_key}, asset_no text NOT NULL UNIQUE,
                full_name text, email text, state integer REFERENCES state, bought_on date,
                shelf text)""")
        self.new("Asset Number,Name,E-mail,State,Bought Date,Colour\n"
                 "01,Drill,a@example.org,lost,25/12/2023,red\n", "--create")
        self.assert_said("Colour", "left out", "Created column row_checksum")
        self.assertEqual(self.drafted("target/match").text, "'asset_no' = $Asset Number$")
        self.load(inserted=1)
        self.assert_rows("SELECT full_name, email, state, CAST(bought_on AS text), shelf FROM item",
                         ("Drill", "a@example.org", 5, "2023-12-25", None))

    def test_a_field_that_suits_two_columns_goes_to_neither(self):
        self.schema("CREATE TABLE item (k text PRIMARY KEY, first_name text, last_name text)")
        self.new("k,Name\n1,Ada\n")
        self.assertEqual(self.fields(), {"k": "k"})

    def test_values_pair_a_field_with_a_column_of_another_name(self):
        self.schema("""CREATE TABLE item (k text PRIMARY KEY, town text);
            INSERT INTO item VALUES ('1', 'Oslo'), ('2', 'Lima'), ('3', 'Cairo')""")
        self.new("k,Ort\n1,Oslo\n2,Lima\n3,Cairo\n")
        self.assertEqual(self.fields(), {"k": "k", "town": "Ort"})

    def test_dates_in_either_order_are_not_guessed_for_a_date_column(self):
        self.schema("CREATE TABLE item (k text PRIMARY KEY, due date)")
        self.new("k,due\n1,01/02/2024\n", status=2)
        self.assert_said("due", "DD/MM/YYYY", "MM/DD/YYYY")

    def test_the_column_decides_how_digits_are_read(self):
        self.schema("CREATE TABLE item (k integer PRIMARY KEY, due date, sold boolean)")
        self.new("k,due,sold\n007,20240131,1\n")
        self.assertEqual(self.settings("due"), {"format": "%Y%m%d"})
        self.assertEqual(self.settings("sold"), {})
        self.assert_said("warning: k -> k: As a number, 007 would lose")

    def test_a_text_column_keeps_the_spelling_of_the_dates_in_it(self):
        self.schema("""CREATE TABLE item (k text PRIMARY KEY, due text);
            INSERT INTO item VALUES ('1', '25/12/2023')""")
        self.new("k,due\n1,25/12/2023\n")
        self.assertEqual(self.settings("due"), {})

    def test_there_is_a_journal_unless_deletes_cascade(self):
        self.schema("CREATE TABLE item (k text PRIMARY KEY)")
        self.new("k\n1\n")
        self.assertIsNotNone(self.drafted("journal"))
        self.db.execute("CREATE TABLE part (k text REFERENCES item ON DELETE CASCADE)")
        self.new("k\n1\n")
        self.assertIsNone(self.drafted("journal"))

    def test_a_view_is_refused(self):
        self.schema("CREATE VIEW item AS SELECT 1 AS k")
        self.new("k\n1\n", "--key", "k", status=2)
        self.assert_said("view")


class Arguments(Drafts, Case):
    def test_a_key_is_never_guessed_from_the_data(self):
        self.new("code,v\n1,a\n2,a\n", "--create", status=2)
        self.assert_said("--key", "--append", '"code" differs in every row')

    def test_a_misspelt_key_gets_the_nearest_field(self):
        self.new("Serial,v\n1,a\n", "--key", "Seriel", status=2)
        self.assert_said("Seriel", 'did you mean "Serial"')

    def test_key_and_append_exclude_each_other(self):
        self.new("k\n1\n", "--key", "k", "--append", status=2)

    def test_header_and_encoding_go_to_the_source_and_nothing_else_does(self):
        self.new("1;Zoë\n".encode("latin-1"), "--key", "1", "--header", "no",
                 "--encoding", "latin1", "--create")
        self.assertEqual(self.drafted("source").attrib,
                         {"type": "csv", "path": "feed.csv", "header": "no", "encoding": "latin1"})
        self.load(inserted=1)
        self.assert_rows('SELECT "2" FROM item', "Zoë")

    def test_standard_input_is_read_once(self):
        self.rowsmith("new", "-", "shop.db", "item", "--key", "a", "--key", "b", "--create",
                      "-o", "job.xml", input="a,b\n1,2\n")
        self.assert_counts(self.json("run", "job.xml", input="a,b\n1,2\n"), inserted=1)

    def test_a_damaged_source_drafts_nothing(self):
        self.new('k,v\n1,a\n2,"b\n', "--key", "k", status=1)
        self.assert_said("feed.csv:3")

    def test_the_job_cannot_replace_its_source_or_database(self):
        self.write("feed.csv", "k\n1\n")
        for output in ("./feed.csv", "shop.db"):
            self.rowsmith("new", "feed.csv", "shop.db", "item", "--append", "-o", output, status=2)
        for scheme in ("sqlite:", "sqlite+rows:"):
            self.rowsmith("new", "feed.csv", scheme + "shop.db", "item", "--append", "-o",
                          "shop.db", status=2)
            self.assert_said("would replace shop.db")
        self.assertEqual(self.read("feed.csv"), "k\n1\n")

    def test_paths_hold_from_the_folder_of_the_job(self):
        self.write("in/feed.csv", "k\n1\n")
        self.write("jobs/job.xml", "an older file")
        result = self.json("new", "in/feed.csv", "new.db", "item", "--key", "k", "--create",
                           "-o", "jobs/job.xml")
        self.assertEqual([made["what"] for made in result["created"]],
                         ["database new.db", "table item", "unique index on item (k)"])
        self.assert_counts(self.json("run", "jobs/job.xml"), inserted=1)

    def test_a_document_gives_its_paths_and_names_what_repeats(self):
        self.new('<shop><order id="1"><to><town>Oslo</town></to><line>a</line><line>b</line>'
                 '</order><order id="2"/></shop>', "--key", "@id", "--create", file="feed.xml")
        self.assert_said("line repeats")
        self.assertEqual(self.drafted("source").get("record"), "/shop/order")
        self.load(inserted=2)
        self.assert_rows("SELECT _id, to_town FROM item ORDER BY 1", (1, "Oslo"), (2, None))


class Prepare(EachDatabase):
    def setUp(self):
        super().setUp()
        self.schema("CREATE TABLE other (n integer)")

    def target(self, match="'k' = $k$", settings=""):
        self.job(f'<target table="item" {settings}><match>{match}</match>'
                 '<map from="k" to="k"/><map from="v" to="v"/></target>')

    def created(self):
        return [made["what"] for made in self.json("prepare", "job.xml")["created"]]

    def test_print_changes_nothing_and_its_sql_does_the_work(self):
        self.target()
        before = self.db.snapshot()
        script = self.rowsmith("prepare", "job.xml", "--print").stdout
        self.assertEqual(self.db.snapshot(), before)
        self.db.execute(script)
        self.assertEqual(self.created(), [])
        self.load("k,v\n1,a\n", inserted=1)

    def test_a_table_with_rows_gains_a_checksum_and_an_index_that_allows_repeats(self):
        self.schema("""CREATE TABLE item (k text, v text);
            INSERT INTO item VALUES ('1', 'a'), ('1', 'b')""")
        self.target()
        self.assertEqual(self.created(), ["column row_checksum in item", "index on item (k)"])
        self.assertEqual(self.created(), [])

    def test_only_what_the_job_needs_is_made(self):
        self.schema("CREATE TABLE item (k text UNIQUE, v text)")
        for settings in ('compare="fields"', 'mode="insert-only"'):
            self.target(settings=settings)
            self.assertEqual(self.created(), [])

    def test_each_side_of_an_or_gets_an_index(self):
        self.target("'k' = $k$ OR 'v' = $v$")
        self.assertEqual(self.created(), ["table item", "index on item (k)", "index on item (v)"])

    def test_a_match_on_no_column_makes_nothing(self):
        self.target("'gone' = $k$")
        before = self.db.snapshot()
        self.rowsmith("prepare", "job.xml", status=2)
        self.assert_said("gone")
        self.assertEqual(self.db.snapshot(), before)

    def test_children_are_linked_to_the_generated_key(self):
        self.job('<target table="item" mode="delsert"><match>\'k\' = $k$</match>'
                 '<map from="k" to="k"/><child table="tag" each="tags">'
                 '<link parent="id" to="item_id"/><map from="." to="name"/></child></target>',
                 source='<source type="json" path="feed.json"/>')
        self.assertIn("index on tag (item_id)", self.created())
        self.load('{"k": "a", "tags": ["x", "y"]}\n', file="feed.json", inserted=1)
        self.assert_rows("SELECT k, name FROM tag JOIN item ON item.id = item_id ORDER BY name",
                         ("a", "x"), ("a", "y"))

    def test_a_request_id_is_the_primary_key(self):
        self.job('<target table="item"><match by="request-id"/>'
                 '<map from="k" to="k"/><map from="v" to="v"/></target>')
        self.assertEqual(self.created(), ["table item"])
        self.load("k,v\n,a\n", inserted=1)
        self.assert_rows("SELECT k FROM item", "000000000000001")
