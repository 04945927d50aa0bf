"""The target: modes, ways to compare, and the checksum."""

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, Case, EachDatabase, checksum, maps, target

BARE = "CREATE TABLE item (sku TEXT, name TEXT);"
WIDE = "CREATE TABLE item (sku TEXT UNIQUE, name TEXT, bin TEXT DEFAULT 'dock', row_checksum TEXT);"
NAMES = "SELECT name FROM item ORDER BY sku, name"


class Modes(EachDatabase):
    def test_update_inserts_updates_and_leaves_alone(self):
        self.schema(ITEM)
        self.job(target())
        self.load("sku,name\na,bolt\nb,nut\n", inserted=2)
        self.load("sku,name\na,bolt\nb,wing nut\nc,pin\n", unchanged=1, updated=1, inserted=1)
        self.assert_rows(NAMES, "bolt", "wing nut", "pin")

    def test_a_rerun_writes_nothing_and_makes_no_table(self):
        self.schema(ITEM)
        self.job(target())
        self.load("sku,name\na,bolt\n", inserted=1)
        before = self.db.snapshot()
        self.load(unchanged=1)
        self.assertTrue(self.db.snapshot() == before)
        self.assertEqual(self.db.tables(), ["item"])

    def test_insert_only_leaves_a_changed_row_alone(self):
        self.schema(BARE)
        self.job(target(mode="insert-only"))
        self.load("sku,name\na,bolt\na,bolt\na,screw\n", inserted=1, skipped=2)
        self.assert_rows(NAMES, "bolt")

    def test_update_only_skips_an_unknown_row(self):
        self.schema(ITEM + "INSERT INTO item VALUES ('a', 'bolt', NULL);")
        self.job(target(mode="update-only"))
        self.load("sku,name\na,screw\nb,nut\na,screw\n", updated=1, skipped=1, unchanged=1)
        self.assert_rows(NAMES, "screw")

    def test_append_inserts_every_row_and_takes_no_match(self):
        self.schema(BARE)
        self.job(target(ITEM_MAPS, mode="append"))
        self.load("sku,name\na,bolt\na,bolt\n", inserted=2)
        self.load(inserted=2)
        self.job(target(mode="append"))
        self.refused("match")

    def test_an_update_keeps_the_key_other_columns_and_children(self):
        self.schema(f"""
            CREATE TABLE item (id {self.db.serial_key}, sku TEXT, name TEXT, bin TEXT NOT NULL,
                               row_checksum TEXT);
            CREATE TABLE photo (item INTEGER REFERENCES item ON DELETE CASCADE);
            INSERT INTO item VALUES (40, 'a', 'bolt', 'B7', NULL);
            INSERT INTO photo VALUES (40);""")
        self.job(target())
        self.load("sku,name\na,screw\n", updated=1)
        self.assert_rows("SELECT id, name, bin FROM item JOIN photo ON item = id",
                         (40, "screw", "B7"))

    def test_flow_chooses_for_each_row(self):
        self.schema("""CREATE TABLE item (sku TEXT, qty INTEGER, row_checksum TEXT);
                       INSERT INTO item VALUES ('a', 1, NULL), ('b', 1, NULL);""")
        self.job(target("<flow>$do$</flow>" + ITEM_MATCH + maps("sku", "qty")))
        self.load("do,sku,qty\nupsert,c,3\nupdate,c,4\nupdate,z,9\ninsert,a,2\ndelete,b,junk\n"
                  "delete,b,\nskip,y,junk\nmerge,c,5\n,c,6\n",
                  inserted=2, updated=1, deleted=1, skipped=3, rejected=2)
        self.assert_rows("SELECT sku, qty FROM item ORDER BY 1, 2", ("a", 1), ("a", 2), ("c", 4))

    def test_a_view_is_refused(self):
        self.schema(ITEM + "CREATE VIEW stocked AS SELECT * FROM item;")
        self.job(target(table="stocked"))
        self.write("feed.csv", "sku,name\na,bolt\n")
        self.refused("view")

    def test_names_that_need_quoting_are_quoted(self):
        self.schema('CREATE TABLE "order" ("group" TEXT, "a ""b"" ;--" TEXT, row_checksum TEXT);')
        self.job(target("""<match>'group' = $sku$</match><map from="sku" to="group"/>
                           <map from="name" to='a "b" ;--'/>""", table="order"))
        self.load("sku,name\na,bolt\na,nut\n", inserted=1, updated=1)
        self.assert_rows('SELECT "a ""b"" ;--" FROM "order"', "nut")


class Comparing(EachDatabase):
    def test_the_checksum_is_trusted_and_a_missing_one_means_changed(self):
        self.schema(ITEM)
        self.job(target())
        self.load("sku,name\na,bolt\nb,nut\n", inserted=2)
        self.db.execute("""UPDATE item SET name = 'edited' WHERE sku = 'a';
                           UPDATE item SET row_checksum = NULL WHERE sku = 'b'""")
        self.load(unchanged=1, updated=1)
        self.assert_rows(NAMES, "edited", "nut")

    def test_fields_are_compared_exactly_with_no_checksum_column(self):
        self.schema("CREATE TABLE item (sku TEXT, name TEXT %s, bin TEXT);"
                    % self.pick(sqlite="COLLATE NOCASE", postgres=""))
        self.job(target(ITEM_MATCH + ITEM_MAPS + '<map from="bin" to="bin" checksum="no"/>',
                        compare="fields"))
        self.load("sku,name,bin\na,bolt,1\nb,,1\nc,pin,1\n", inserted=3)
        self.load("sku,name,bin\na,Bolt,2\nb,,2\nc,,2\n", updated=2, unchanged=1)
        self.assert_rows("SELECT bin FROM item ORDER BY sku", "2", "1", "2")

    def test_none_updates_every_match(self):
        self.schema(BARE)
        self.job(target(compare="none"))
        self.load("sku,name\na,bolt\na,bolt\n", inserted=1, updated=1)

    def test_a_run_does_not_add_the_checksum_column(self):
        self.schema(BARE)
        self.job(target())
        self.write("feed.csv", "sku,name\na,bolt\n")
        self.refused("row_checksum", "prepare")

    def test_every_write_sets_the_checksum_unless_told_not_to(self):
        digest = checksum(sku="a", name="bolt")
        for job, stored in [
            (target(ITEM_MAPS, mode="append"), digest),
            (target(mode="insert-only"), digest),
            (target(compare="fields"), digest),
            (target(compare="fields", checksum_column="none"), None),
        ]:
            with self.subTest(job):
                self.schema(ITEM)
                self.job(job)
                self.load("sku,name\na,bolt\n", inserted=1)
                self.assert_rows("SELECT row_checksum FROM item", stored)

    def test_the_checksum_column_is_found_or_named(self):
        digest = checksum(sku="a", name="bolt")
        for columns, settings in [
            ("C304412001 TEXT, other TEXT", {}),
            ("row_checksum TEXT, C304412001 TEXT", {}),
            ("digest TEXT, row_checksum TEXT", {"checksum_column": "digest"}),
        ]:
            with self.subTest(columns):
                self.schema(f"CREATE TABLE item (sku TEXT, name TEXT, {columns});")
                self.job(target(**settings))
                self.load("sku,name\na,bolt\n", inserted=1)
                self.assert_rows("SELECT * FROM item", ("a", "bolt", digest, None))

    def test_mapping_to_the_checksum_column_is_refused(self):
        self.schema(ITEM)
        self.job(target(ITEM_MATCH + '<map from="name" to="row_checksum"/>'))
        self.write("feed.csv", "sku,name\na,bolt\n")
        self.refused("row_checksum")


class Checksum(EachDatabase):
    def test_it_hashes_canonical_values_under_lower_case_names(self):
        self.schema(f"""CREATE TABLE item (sku TEXT, "Qty" BIGINT, mass DOUBLE PRECISION,
            due DATE, price NUMERIC, seen TIMESTAMP, sold BOOLEAN, photo {self.db.blob},
            row_checksum TEXT)""")
        self.job(target(ITEM_MATCH + maps("sku", "Qty", "mass", "due", "price", "seen", "sold")
                        + '<map from="photo" to="photo" format="hex"/>'))
        self.load("sku,Qty,mass,due,price,seen,sold,photo\n"
                  "é,007,1.5,5 Mar 2024,2.50,2024-03-05T10:00:00.50Z,Y,00ff\nz,,-0,,,,,\n",
                  inserted=2)
        nothing = dict.fromkeys(["qty", "due", "price", "seen", "sold", "photo"])
        self.assert_rows(
            "SELECT row_checksum FROM item ORDER BY mass DESC",
            checksum(sku="é", qty=7, mass="3ff8000000000000", due="2024-03-05", price="2.5",
                     seen="2024-03-05 10:00:00.5", sold=1, photo=b"\0\xff"),
            checksum(sku="z", mass="0" * 16, **nothing))

    def test_order_does_not_matter_but_boundaries_do(self):
        self.schema(WIDE)
        self.job(target(ITEM_MATCH + maps("sku", "name", "bin")))
        self.load("sku,name,bin\na,pq,r\nb,-,\n", inserted=2)
        self.job(target(maps("bin", "name", "sku") + ITEM_MATCH))
        self.load("bin,name,sku\nr,pq,a\n,-,b\n", unchanged=2)
        self.load("sku,name,bin\na,p,qr\nb,,-\n", updated=2)

    def test_a_field_left_out_is_written_only_with_another_change(self):
        self.schema(WIDE)
        self.job(target(ITEM_MATCH + ITEM_MAPS + '<map from="bin" to="bin" checksum="no"/>'))
        self.load("sku,name,bin\na,bolt,1\na,bolt,2\nb,nut,1\nb,cap,2\n",
                  inserted=2, unchanged=1, updated=1)
        self.assert_rows("SELECT bin FROM item ORDER BY sku", "1", "2")

    def test_update_no_is_written_once_and_never_compared(self):
        self.schema(WIDE)
        self.job(target(ITEM_MATCH + ITEM_MAPS + '<map from="bin" to="bin" update="no"/>'))
        self.load("sku,name,bin\na,bolt,1\na,bolt,2\na,screw,3\n",
                  inserted=1, unchanged=1, updated=1)
        self.assert_rows("SELECT name, bin FROM item", ("screw", "1"))

    def test_a_formula_that_differs_on_every_run_is_left_out(self):
        for formula in ("$TIMESTAMP$", "$DATE$", "$USER$", "CONCAT(UUID(), 1)"):
            with self.subTest(formula):
                self.schema(WIDE)
                self.job(target(ITEM_MATCH + ITEM_MAPS + f'<map formula="{formula}" to="bin"/>'))
                self.load("sku,name\na,bolt\n", inserted=1)
                self.assert_rows("SELECT row_checksum FROM item", checksum(sku="a", name="bolt"))
        generated = self.db.rows("SELECT bin FROM item")
        self.load("sku,name\na,screw\n", updated=1)
        self.assert_rows("SELECT bin FROM item", *generated)

    def test_empty_cells_take_a_default_keep_the_column_or_reject(self):
        def mapping(setting):
            self.job(target(ITEM_MATCH + ITEM_MAPS + f'<map from="bin" to="bin" {setting}/>'))

        self.schema(WIDE)
        mapping('empty="keep"')
        self.load("sku,name,bin\na,bolt,\nb,nut,7\nb,cap,\n", inserted=2, updated=1)
        self.assert_rows("SELECT bin FROM item ORDER BY sku", "dock", "7")
        mapping('empty="reject"')
        self.load("sku,name,bin\nc,pin,\n", rejected=1)
        mapping('default="yard"')
        self.load(inserted=1)
        self.assert_rows("SELECT bin FROM item WHERE sku = 'c'", "yard")


class SqliteTables(Case):
    def test_a_table_that_replaces_on_conflict_is_refused(self):
        self.schema(ITEM.replace("UNIQUE", "UNIQUE ON CONFLICT REPLACE"))
        self.job(target())
        self.write("feed.csv", "sku,name\na,bolt\n")
        self.refused("REPLACE")

    def test_a_table_without_rowid_is_updated_by_its_key(self):
        self.schema("""CREATE TABLE item (site TEXT DEFAULT 'x', sku TEXT, name TEXT,
                       row_checksum TEXT, PRIMARY KEY (site, sku)) WITHOUT ROWID""")
        self.job(target())
        self.load("sku,name\na,bolt\nb,nut\na,screw\n", inserted=2, updated=1)
        self.load("sku,name\na,screw\nb,cap\n", unchanged=1, updated=1)
        self.assert_rows(NAMES, "screw", "cap")
