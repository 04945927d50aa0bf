"""`rowsmith import`: each step's job gives the rows that the step would."""

import random
import zipfile
from xml.etree import ElementTree

from harness import needs
from harness.importing import TABLE, Importing
from harness.pipelines import (clause, csv_input, field, filter_rows, key, on_text, output,
                               pipeline, step, upsert)


class Inputs(Importing):
    def test_csv_fields_go_by_position_and_keep_their_spaces(self):
        self.write("feed.csv", "No\tb\ta\n1\t x \t y \n".encode("utf-16"))
        self.convert(csv_input(field("id"), field("a"), field("b", trim_type="both"),
                               separator="$[09]", encoding="UTF-16"), upsert())
        self.load(inserted=1)
        self.assert_rows("SELECT * FROM item", ("1", " x ", "y"))

    def test_a_csv_file_may_have_no_header(self):
        self.convert(csv_input(header=False, enclosure=""), upsert())
        self.load('1,"x,y\n', inserted=1)
        self.assert_rows("SELECT * FROM item", ("1", '"x', "y"))

    def test_names_that_could_not_be_checked_are_noted_in_both_places(self):
        self.convert(csv_input(), upsert())
        self.assert_said("by position")
        self.assertIn("by position", self.read("job.xml"))

    def test_a_field_may_be_named_like_a_keyword(self):
        self.convert(csv_input(field("DATE"), field("$a"), field("b")),
                     step("StringOperations", *({"in_stream_name": old, "out_stream_name": new,
                                                 "lower_upper": "upper"}
                                                for old, new in [("DATE", "id"), ("$a", "a")])),
                     upsert())
        self.load("DATE,$a,b\nx,y,z\n", inserted=1)
        self.assert_rows("SELECT * FROM item", ("X", "Y", "z"))

    def test_masks_become_formats(self):
        for a, cell, stored in [
            (field("a", "Date", format="dd.MM.yyyy"), "03.04.2025", "2025-04-03"),
            (field("a", "Date", format="yyyy-MM-dd'T'hh:mm:ss.SSS"), "2025-04-03T18:05:00.250",
             "2025-04-03 18:05:00.25"),
            (field("a", "Date", format="d MMM yy h:mm a"), "3 Apr 25 6:05 PM",
             "2025-04-03 18:05:00"),
            (field("a", "BigNumber", format="#,##0.00", decimal=",", group="."), "1.234,50",
             "1234.5"),
            (field("a", "BigNumber", format="¤#,##0.00", currency="$"), "$1,234.50", "1234.5"),
            (field("a", "Integer", format="#", decimal=",", group="."), "007", "7"),
            (field("a", "Boolean"), "Y", "1"),
        ]:
            with self.subTest(cell):
                self.gives([], [cell], [stored], a=a)

    def test_what_cannot_be_read_matters_only_if_it_is_used(self):
        odd = field("week", "Date", format="YYYY-ww")
        self.convert(csv_input(field("id"), field("a"), field("b"), odd, rownum_field="n"),
                     upsert())
        self.cannot(csv_input(field("id"), odd), output(), says=["CsvInput", "YYYY-ww"])
        self.cannot(csv_input(rownum_field="n"), output(), says=["CsvInput", "rownum_field"])

    def test_text_files_by_mask_with_titles_and_null_texts(self):
        for day in (1, 2):
            self.write(f"in/day{day}.txt", f"Stock\nid;a;b\n{day};-;\n")
        self.convert(step("TextFileInput2", field("id"), field("a", nullif="-"),
                          field("b", ifnull="?"),
                          separator=";", header=True, nr_headerlines=2,
                          file={"name": "in", "filemask": r"^day\d.*\.txt$", "type": "CSV"}),
                     upsert(), hop_format=True)
        self.load(inserted=2)
        self.assert_rows("SELECT * FROM item", ("1", None, "?"), ("2", None, "?"))

    @needs("XLSX")
    def test_a_sheet_from_its_starting_cell(self):
        def row(number, *texts):
            cells = "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)
            return f'<row r="{number}">{cells}</row>'

        def relation(kind, part):
            return (f'<Relationships><Relationship Id="r1" Type="http://schemas.openxmlformats.org/'
                    f'officeDocument/2006/relationships/{kind}" Target="{part}"/></Relationships>')

        with zipfile.ZipFile(self.folder / "book.xlsx", "w") as book:
            book.writestr("_rels/.rels", relation("officeDocument", "xl/workbook.xml"))
            book.writestr("xl/_rels/workbook.xml.rels", relation("worksheet", "one.xml"))
            book.writestr("xl/workbook.xml",
                          '<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/'
                          '2006/relationships"><sheets><sheet name="Stock" r:id="r1"/></sheets>'
                          '</workbook>')
            book.writestr("xl/one.xml", "<worksheet><sheetData>" + row(1, "Title")
                          + row(2, "Note", "No", "A", "B") + row(3, "-", "1", "x", "y")
                          + "</sheetData></worksheet>")
        self.convert(step("ExcelInput", *map(field, ("id", "a", "b")), header=True,
                          file={"name": "book.xlsx"},
                          sheets={"sheet": {"name": "Stock", "startrow": 1, "startcol": 1}}),
                     upsert())
        self.load(inserted=1)
        self.assert_rows("SELECT * FROM item", ("1", "x", "y"))

    def test_a_query_keeps_its_variables_and_its_limit(self):
        self.db.execute("CREATE TABLE old_7 (n, t);"
                        "INSERT INTO old_7 VALUES (1,'p'), (2,'q'), (3,'q');")
        self.convert(step("TableInput", connection="shop", variables_active=True, limit=1,
                          sql="SELECT n id, t a, '?' b FROM old_%%N%% WHERE t='${T}' ORDER BY n;"),
                     upsert(),
                     info={"parameters": {"parameter": {"name": "N", "default_value": 7}}})
        self.assert_said("-D T=")
        self.load(None, "-D", "T=q", inserted=1)
        self.assert_rows("SELECT * FROM item", ("2", "q", "?"))

    def test_a_query_that_spells_out_its_fields_needs_no_list_of_them_later(self):
        self.db.execute("CREATE TABLE old (id, a, \"b\", c); INSERT INTO old VALUES (1, 'p', 'q', 'r')")
        for sql in ["SELECT id, a, b FROM old", "-- all\nSELECT id /* , c AS */, a, [b] FROM old; -- end",
                    'select distinct\n  o.ID\n, main.o."a"\n, `b`\nfrom old o',
                    "SELECT (SELECT min(id) FROM old) AS id, trim(a, ', from ') as \"a\", 'q' AS b FROM old"]:
            self.db.execute("DELETE FROM item")
            self.convert(step("TableInput", connection="shop", sql=sql), output())
            self.load(inserted=1)
            self.assert_rows("SELECT * FROM item", ("1", "p", "q"))
        for listed in ["*", "id, o.*", "id, a || b", "id, c b", "id, 1", "id, CAST(a AS text)", "id, 1.e",
                       "id, a[b]"]:
            self.cannot(step("TableInput", connection="shop", sql=f"SELECT {listed} FROM old o"),
                        output(), says=["only the database knows"])

    def test_a_grid_is_kept_in_the_job(self):
        lines = [{"item": [1, "${x} <&>", ""]}, {"item": [2]}]
        self.convert(step("DataGrid", field("id", "Integer"), field("a"),
                          field("b", set_empty_string=True), data={"line": lines}), output())
        self.load(inserted=2)
        self.assert_rows("SELECT * FROM item", ("1", "${x} <&>", ""), ("2", None, ""))


class Values(Importing):
    def test_select_values_renames_removes_and_converts(self):
        swap = step("SelectValues", {"name": "a", "rename": "b"}, {"name": "b", "rename": "a"},
                    {"name": "id"})
        self.gives([swap, step("Dummy")], ["p"], [("x", "p")], column="a, b")
        for a, meta, cell, stored in [
            (field("a"), field("a", "Date", conversion_mask="MM/dd/yyyy"), "04/03/2025",
             "2025-04-03"),
            (field("a", "Number"), field("a", "Integer"), "2.6", "3"),
            (field("a", "Date", format="yyyy-MM-dd"), field("a", conversion_mask="dd.MM.yy"),
             "2025-04-03", "03.04.25"),
        ]:
            self.gives([step("SelectValues", fields={"meta": meta})], [cell], [stored], a=a)
        self.cannot(csv_input(), step("SelectValues", fields={"remove": {"name": "a"}}), upsert(),
                    says=['no field called "a"'])

    def test_constants_variables_and_dates_are_added(self):
        keep = step("SelectValues", {"name": "id"}, {"name": "b"})
        self.gives([keep, step("Constant", field("a", nullif='say "${hi}"'))], [""],
                   ['say "${hi}"'])
        self.gives([keep, step("GetVariable", field("a", variable="%%SITE%%-1"))], [""],
                   ["north-1"])
        self.gives([keep, step("SystemInfo", field("a", "system date (fixed)"))], [""], [1],
                   column="a BETWEEN datetime('now', '-1 hour') AND datetime('now')")
        self.assertIn('checksum="yes"', self.read("job.xml"))

    def test_nulls_are_replaced_and_made(self):
        for settings in [
            {"selectFields": True, "fields": {"field": {"name": "a", "value": "none"}}},
            {"selectValuesType": True,
             "valuetypes": {"valuetype": {"name": "String", "value": "none"}}},
            {"replaceAllByValue": "none"},
        ]:
            self.gives([step("IfNull", **settings)], ["", "p"], ["none", "p"])
        self.gives([step("NullIf", {"name": "a", "value": "0"})], ["0,0", "1,5"], [None, "1.5"],
                   a=field("a", "BigNumber", decimal=","))

    def test_a_mappers_default_spares_null(self):
        entry = {"source_value": "m", "target_value": "male"}
        cells = ["m", "z", ""]
        self.gives([step("ValueMapper", entry, field_to_use="a")], cells, ["male", "z", None])
        self.gives([step("ValueMapper", entry, field_to_use="a", non_match_default="?")], cells,
                   ["male", "?", None])
        self.gives([step("SelectValues", {"name": "id"}, {"name": "a"}),
                    step("ValueMapper", entry, {"target_value": "blank"}, field_to_use="a",
                         target_field="b")],
                   cells, ["male", None, "blank"], column="b")

    def test_string_operations(self):
        for settings, cells, stored in [
            ({"trim_type": "both", "lower_upper": "upper"}, [" é ", " "], ["É", None]),
            ({"trim_type": "left"}, [" x ", ""], ["x ", None]),
            ({"trim_type": "right", "lower_upper": "lower"}, [" X ", ""], [" x", None]),
            ({"padding_type": "left", "pad_char": 0, "pad_len": 3}, ["7", "1234", ""],
             ["007", "1234", None]),
            ({"padding_type": "right", "pad_char": "_", "pad_len": 3}, ["7"], ["7__"]),
            ({"digits": "remove", "remove_special_characters": "crlf"}, ["a1\r\nb"], ["ab"]),
        ]:
            with self.subTest(settings):
                self.gives([on_text("StringOperations", **settings)], cells, stored)

    def test_texts_are_replaced_cut_and_joined(self):
        self.gives([on_text("ReplaceString", replace_string=".", replace_by_string="",
                            case_sensitive="no")],
                   ["1.2.3", "."], ["123", None])
        self.gives([on_text("ReplaceString", replace_string="N", replace_field_by_string="b",
                            case_sensitive="yes")], ["nN"], ["nx"])
        self.gives([on_text("StringCut", cut_from=1, cut_to=3)], ["abcd", "ab", "a"],
                   ["bc", "b", None])
        self.gives([on_text("StringCut", cut_from=0, cut_to=-2)], ["abcd", "a"], ["cd", "a"])
        self.gives([step("ConcatFields", field("a", "Integer"), field("b"), separator="-",
                         ConcatFields={"targetFieldName": "a", "removeSelectedFields": True}),
                    step("Constant", field("b"))], ["07", ""], ["7-x", "-x"],
                   a=field("a", "Integer"))

    def test_a_lookup_takes_its_default_or_eats_the_row(self):
        for settings, value, rows in [
            ({}, {}, ["one", None, None]),
            ({}, {"default": "?"}, ["one", None, "?"]),
            ({"eat_row_on_failure": True}, {}, ["one", None]),
        ]:
            self.schema(TABLE + "CREATE TABLE code (k TEXT, t TEXT);"
                        "INSERT INTO code VALUES ('1', 'one'), ('2', NULL);")
            lookup = {"table": "code", "key": key("id", column="k"),
                      "value": {"name": "t", "rename": "b", **value}, **settings}
            self.convert(csv_input(field("id"), field("a")),
                         step("DBLookup", connection="shop", lookup=lookup), upsert())
            self.load("id,a\n1,\n2,\n3,\n", inserted=len(rows), skipped=3 - len(rows))
            self.assert_rows("SELECT b FROM item ORDER BY id", *rows)

    def test_a_lookup_that_caches_every_row_is_noted_for_its_null_keys(self):
        lookup = {"table": "code", "key": key("id", column="k"), "value": {"name": "t", "rename": "b"}}
        for everything in (True, False):
            self.convert(csv_input(field("id"), field("a")),
                         step("DBLookup", connection="shop", lookup=lookup, cache=True,
                              cache_load_all=everything), upsert())
            self.assertEqual("NULL key finds nothing" in self.stdout + self.stderr, everything)

    def test_a_lookup_on_several_keys_needs_them_all(self):
        for settings, value, rows in [
            ({}, {}, ["one", "two", None, None, None]),
            ({}, {"default": "?"}, ["one", "two", None, "?", "?"]),
            ({"eat_row_on_failure": True, "fail_on_multiple": True}, {}, ["one", "two", None]),
        ]:
            self.schema(TABLE + """CREATE TABLE code (k TEXT, n INTEGER, site TEXT, t TEXT);
                INSERT INTO code VALUES ('x', 1000, 'S', 'far'), ('x', 1000, 'N', 'one'),
                    ('x', 2, 'N', 'two'), ('y', 2, 'N', NULL), ('x', NULL, 'N', 'none');""")
            lookup = {"table": "code", "key": [key("a", column="k"), key("n"), key("site")],
                      "value": {"name": "t", "rename": "b", **value}, **settings}
            number = field("n", "Integer", format="#,##0", decimal=".", group=",")
            self.convert(csv_input(field("id"), field("a"), number, field("site")),
                         step("DBLookup", connection="shop", lookup=lookup), upsert())
            self.load('id,a,n,site\n1,x,"1,000",N\n2,x,2,N\n3,y,2,N\n4,y,"1,000",N\n5,x,,N\n',
                      inserted=len(rows), skipped=5 - len(rows))
            self.assert_rows("SELECT b FROM item ORDER BY id", *rows)


class Rows(Importing):
    def test_conditions_fold_from_left_to_right(self):
        self.gives([filter_rows(clause("a", "=", "p"), clause("a", "=", "q", operator="OR"),
                                clause("id", "=", "0", operator="AND NOT"))], "pqrp", "qp")

    def test_each_function_of_a_filter(self):
        cells = ["9", "10", "1%", ""]
        for test, kept in [
            (clause("a", "<>", "9"), ["10", "1%", None]),
            (clause("a", ">", "5"), ["9"]),
            (clause("a", "IS NULL"), [None]),
            (clause("a", "IS NOT NULL", negated=True), [None]),
            (clause("a", "IN LIST", "9;10"), ["9", "10"]),
            (clause("a", "CONTAINS", "%"), ["1%"]),
            (clause("a", "STARTS WITH", "1"), ["10", "1%"]),
            (clause("a", "ENDS WITH", "0"), ["10"]),
            (clause("a", "LIKE", "?"), ["9"]),
        ]:
            with self.subTest(test):
                self.gives([filter_rows(test)], cells, kept)

    def test_a_filter_compares_by_type(self):
        self.gives([filter_rows(clause("a", ">", "9", "Integer"))], ["9", "10", ""], ["10"],
                   a=field("a", "Integer"))
        self.gives([filter_rows(clause("a", ">=", "2025/01/02 00:00:00.000", "Date"))],
                   ["2025-01-01", "2025-01-02"], ["2025-01-02"],
                   a=field("a", "Date", format="yyyy-MM-dd"))
        self.gives([filter_rows(clause("a", "=", "N", "Boolean"))], ["yes", "no", ""], ["0"],
                   a=field("a", "Boolean"))

    def test_the_chain_may_take_a_filters_false_branch(self):
        self.convert(csv_input(), filter_rows(clause("a", "=", "p"), send_true_to="Dummy",
                                              send_false_to="InsertUpdate"),
                     upsert(), aside=[step("Dummy")], hops=[("FilterRows", "Dummy")])
        self.load("id,a,b\n1,p,\n2,q,\n", inserted=1, skipped=1)
        self.assert_rows("SELECT a FROM item", "q")

    def test_unique_keeps_the_first_row(self):
        a = {"name": "a"}
        for steps in ([step("SortRows", a), step("Unique", a)], [step("UniqueRowsByHashSet", a)],
                      [step("SortRows", a, unique_rows=True)]):
            self.gives(steps, "qpq", ["0", "1"], column="id")

    def test_unique_may_use_the_tables_computed_keys(self):
        self.convert(csv_input(), on_text("StringOperations", "id", lower_upper="upper"),
                     step("Unique", {"name": "id"}), upsert())
        self.load("id,a,b\nk,first,\nK,second,\n", inserted=1, superseded=1)
        self.assert_rows("SELECT a FROM item", "first")

    def test_a_filter_after_unique_sees_only_the_survivors(self):
        self.gives([step("UniqueRowsByHashSet", {"name": "a"}),
                    filter_rows(clause("id", "<>", "0"))],
                   "ppq", "q")

    def test_a_sort_is_dropped_unless_it_chooses_the_survivor(self):
        self.convert(csv_input(), step("SortRows", {"name": "a"}), upsert())
        self.assert_said("source order", "may now win")
        self.cannot(csv_input(), step("SortRows", {"name": "id"}, {"name": "a"}),
                    step("Unique", {"name": "id"}), upsert(), says=["(SortRows)", "decides"])


class Outputs(Importing):
    def stored(self, rows):
        self.schema(TABLE + f"INSERT INTO item VALUES {rows};")

    def test_insert_update_changes_every_match_and_spares_insert_only_columns(self):
        self.stored("('1', 'old', 'old'), ('1', 'old', 'old')")
        self.convert(csv_input(), upsert(values=[{"name": "a", "rename": "b", "update": True},
                                                 {"name": "b", "rename": "a", "update": False}]))
        self.load("id,a,b\n1,p,q\n2,r,s\n", updated=1, inserted=1)
        self.assert_rows("SELECT * FROM item", ("1", "q", "old"), ("1", "q", "old"),
                         (None, "s", "r"))

    def test_bypassed_updates_are_insert_only(self):
        self.stored("('1', 'old', NULL)")
        self.convert(csv_input(), upsert(update_bypassed=True))
        self.load("id,a,b\n1,p,\n2,r,\n", skipped=1, inserted=1)

    def test_each_comparator(self):
        for test, cell, hits in [
            (key("id"), "", []), (key("id", "= ~NULL"), "", [None]), (key("id", "<>"), "2", "13"),
            (key("id", "<>"), "", []), (key("id", "<"), "2", "1"), (key("id", ">="), "2", "23"),
            (key("id", "LIKE"), "_", "123"), (key("id", "BETWEEN", name2="b"), "1", "12"),
            (key("", "IS NULL", "id"), "9", [None]), (key("", "IS NOT NULL", "id"), "9", "123"),
        ]:
            with self.subTest(test):
                self.stored("('1', '', ''), ('2', '', ''), ('3', '', ''), (NULL, '', '')")
                self.convert(csv_input(),
                             upsert(test, kind="Update", values={"name": "a", "rename": "a"}))
                self.load(f"id,a,b\n{cell},hit,2\n", **{"updated" if hits else "skipped": 1})
                self.assert_rows("SELECT id FROM item WHERE a = 'hit' ORDER BY id", *hits)

    def test_a_null_key_is_inserted_every_time(self):
        self.convert(csv_input(), upsert())
        self.load("id,a,b\n,p,\n,p,\n", inserted=2)

    def test_update_reads_a_key_with_its_mask(self):
        self.stored("('2025-04-03', 'old', NULL)")
        self.convert(csv_input(field("id", "Date", format="dd.MM.yyyy"), field("a")),
                     upsert(kind="Update", values={"name": "a", "rename": "a"}))
        self.load("id,a\n03.04.2025,new\n", updated=1)

    def test_table_output_appends_in_batches(self):
        self.convert(csv_input(), output(commit=2, specify_fields=True,
                                         fields={"field": {"column_name": "b",
                                                           "stream_name": "a"}}))
        summary = self.load("id,a,b\n1,p,\n1,p,\n1,q,\n", inserted=3)
        self.assertEqual(summary["executions"], 2)
        self.assert_rows("SELECT b FROM item", *"ppq")

    def test_a_bad_row_stops_the_run_unless_there_was_an_error_hop(self):
        chain = csv_input(field("id", "Integer"), field("a"), field("b")), upsert()
        self.convert(*chain)
        self.stopped("id,a,b\n1,,\nx,,\n", "limit")
        self.convert(*chain, errors=[("InsertUpdate", "TextFileOutput", {"max_errors": 1})],
                     aside=[step("TextFileOutput", file={"name": "bad", "extention": "csv"})])
        self.load(inserted=1, rejected=1)
        self.assertEqual(self.read_csv("bad.csv")[0]["id"], "x")


class Connections(Importing):
    def url_of(self, **settings):
        self.convert(csv_input(), upsert(), database=(), connection={"name": "shop", **settings},
                     info={"parameters": {"parameter": {"name": "KEY",
                                                        "default_value": "hunter2"}}})
        self.assertNotIn("hunter2", self.read("job.xml") + self.stdout + self.stderr)
        return self.read("job.xml")

    def test_postgresql_keeps_its_schema_and_loses_its_password(self):
        server = {"type": "POSTGRESQL", "server": "db.invalid", "port": "${PORT}",
                  "database": "d b",
                  "username": "me"}
        job = self.url_of(**server, password="hunter2")
        self.assertIn('url="postgresql://me@db.invalid:${PORT}/d%20b"', job)
        self.assertIn('table="public.item"', job)
        self.assertIn("me:${KEY}@", self.url_of(**server, password="${KEY}"))

    def test_a_connection_gives_its_schema_and_says_which_settings_it_loses(self):
        settings = {"PREFERRED_SCHEMA_NAME": "sales", "SQL_CONNECT": "SET ROLE clerk",
                    "EXTRA_OPTION_POSTGRESQL.sslpassword": "hunter2", "EXTRA_OPTION_MYSQL.fetch": 5}
        listed = [{"code": code, "attribute": value} for code, value in settings.items()]
        self.convert(csv_input(), output(), database=(),
                     connection={"name": "shop", "type": "POSTGRESQL", "database": "shop",
                                 "attributes": {"attribute": listed}})
        self.assert_said("ran on connecting", "option sslpassword")
        self.assertIn('table="sales.item"', self.read("job.xml"))
        self.assertNotRegex(self.read("job.xml") + self.stderr, "hunter2|fetch")

    def test_a_given_url_loses_its_password(self):
        self.convert(csv_input(), upsert(),
                     database=("--database", "postgresql://me:hunter2@db.invalid/d"))
        self.assertNotIn("hunter2", self.read("job.xml") + self.stdout + self.stderr)

    def test_another_database_becomes_a_variable(self):
        self.assertIn('url="${SHOP_URL}"', self.url_of(type="ORACLE", password="hunter2"))
        self.assert_said("ORACLE", "-D SHOP_URL=")

    def test_paths_still_lead_to_their_files_from_the_jobs_folder(self):
        self.write("old/feed.csv", "id,a,b\n1,p,q\n")
        self.write("old/load.ktr", pipeline(csv_input(), upsert(), connection={
            "name": "shop", "type": "SQLITE", "database": "../shop.db"}))
        (self.folder / "new").mkdir()
        for database in ((), ("--database", "shop.db")):
            self.schema(TABLE)
            self.rowsmith("import", "old/load.ktr", "-o", "new/job.xml", *database)
            self.load(job="new/job.xml", inserted=1)


class Refusals(Importing):
    def test_every_such_step_is_named_with_its_type(self):
        self.cannot(step("TableInput", name="Read", connection="shop", sql="SELECT ?"),
                    step("Calculator", name="Add up", calculation={"calc_type": "SOUNDEX"}),
                    on_text("ReplaceString", use_regex="yes", replace_string="("),
                    upsert(),
                    says=['"Read" (TableInput)', '"Add up" (Calculator)', "(ReplaceString)",
                          "3 steps"])

    def test_a_long_list_of_steps_is_given_whole(self):
        steps = [step("ScriptValueMod", name=f"Script {n}.") for n in range(60)]
        self.cannot(csv_input(), *steps, upsert(), says=[each["name"] for each in steps])

    def test_a_setting_that_changes_data_is_never_dropped(self):
        for between in [
            on_text("StringOperations", init_cap="yes"),
            on_text("StringOperations", digits="only"),
            on_text("ReplaceString", replace_string="[a-z&&[^x]]", use_regex="yes"),
            on_text("StringCut", cut_from=-1, cut_to=-3),
            filter_rows(clause("a", "REGEXP", r"\p{javaLowerCase}")),
            step("Unique", {"name": "a", "case_insensitive": True}),
            step("Unique", {"name": "a"}, count_rows=True),
            step("SystemInfo", field("host", "Hostname")),
            step("DBLookup", connection="shop", lookup={"table": "t", "key": [key("a"), key("b", "<")]}),
            step("DBLookup", connection="shop",
                 lookup={"table": "t", "key": [key("a"), key("b", column="A")]}),
            step("DBLookup", connection="shop", lookup={"table": "t"}),
        ]:
            with self.subTest(between):
                self.cannot(csv_input(), between, upsert(),
                            says=[f"({between['type']})", "1 step "])
        self.cannot(csv_input(), output(tablename_in_field=True), says=["from a field"])
        self.cannot(csv_input(separator="||"), output(), says=["(CsvInput)"])
        self.cannot(step("TextFileInput", footer=True, file={"name": "a"}), output(),
                    says=["footer"])

    def test_only_one_chain_is_converted(self):
        chain = csv_input(), upsert()
        self.cannot(*chain, aside=[output()], hops=[("CsvInput", "TableOutput")],
                    says=["one chain"])
        self.cannot(*chain, aside=[step("Dummy")], hops=[("CsvInput", "Dummy")], says=["a share"])
        self.cannot(*chain, aside=[step("DataGrid")], hops=[("DataGrid", "InsertUpdate")],
                    says=["several steps"])
        self.cannot(*chain, aside=[step("ExecSQL")], says=["(ExecSQL)"])
        self.cannot(csv_input(), step("Dummy"), says=["(Dummy)", "end here"])
        self.cannot(csv_input(), step("Dummy"), upsert(), hops=[("InsertUpdate", "CsvInput")],
                    says=["(CsvInput)"])

    def test_a_step_behind_a_disabled_hop_is_left_out(self):
        self.convert(csv_input(), upsert(), aside=[step("Mail")],
                     hops=[("CsvInput", "Mail", False)])
        self.assert_said('"Mail": left out')

    def test_a_failed_import_spares_the_old_job_and_the_pipeline(self):
        self.write("job.xml", "old")
        self.convert(csv_input(), step("Mail"), status=2)
        self.assertEqual(self.read("job.xml"), "old")
        self.convert(csv_input(), upsert())
        self.rowsmith("import", "old.ktr", "-o", "./old.ktr", status=2)
        self.rowsmith("import", "job.xml", "-o", "other.xml", status=2)
        self.assert_said("no chain of steps")

    def test_any_damage_gives_a_job_or_a_refusal(self):
        whole = pipeline(
            csv_input(field("id", "Integer", format="#,##0"), field("a", trim_type="left"),
                      field("b", "Date", format="yyyy-MM-dd")),
            filter_rows(clause("id", ">", "1"), clause("a", "LIKE", "x%", operator="OR")),
            step("ValueMapper", {"source_value": "p", "target_value": "q"}, field_to_use="a"),
            step("ConcatFields", field("b", "Date", format="dd/MM"),
                 ConcatFields={"targetFieldName": "c"}),
            on_text("StringCut", cut_from=0, cut_to=3), step("Unique", {"name": "id"}), upsert())
        odd = ["", "Y", "-1", "9" * 20, "${", "${V}", "%%", "$[00]", "'\"", "$", "[", "Unique", "a"]
        chance = random.Random(9)
        for _ in range(150):
            root = ElementTree.fromstring(whole)
            chance.choice([leaf for leaf in root.iter() if not len(leaf)]).text = chance.choice(odd)
            self.write("old.ktr", ElementTree.tostring(root))
            done = self.rowsmith("import", "old.ktr", "-o", "job.xml", status=None)
            self.assertIn(done.returncode, (0, 2), self.stderr)
            if done.returncode == 0:
                self.assertIsNotNone(ElementTree.parse(self.folder / "job.xml").find("target"))

    def test_json_gives_the_job_and_the_notes(self):
        self.write("old.hpl", pipeline(csv_input(), upsert(), hop_format=True))
        result = self.json("import", "old.hpl", "-o", "job.xml")
        self.assertEqual(result["job"], "job.xml")
        self.assertTrue(any("SHOP_URL" in note for note in result["notes"]))
