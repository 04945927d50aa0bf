"""verify: rows edited behind their checksum's back."""

from harness import ITEM, EachDatabase, maps, target

MATCH = "<match>'sku' = $sku$</match>"


class Verify(EachDatabase):
    def drifted(self, *arguments, status=3):
        return sorted(row["key"]
                      for row in self.json("verify", "job.xml", *arguments, status=status)["rows"])

    def test_an_edit_is_found_and_repair_lets_the_next_run_mend_it(self):
        self.schema(ITEM)
        self.job(target())
        self.load("sku,name\nA,1\nB,1\nC,\n", inserted=3)
        self.db.execute("""UPDATE item SET name = 'mine' WHERE sku = 'A'; UPDATE item SET name = '' WHERE sku = 'C';
                           INSERT INTO item (sku) VALUES ('D')""")
        before = self.db.snapshot()
        self.assertEqual(self.drifted(), ["sku = A", "sku = C"])
        self.assertTrue(self.db.snapshot() == before)
        self.load(unchanged=3)
        found = self.json("verify", "job.xml", "--repair", status=3)
        self.assertEqual([found[name] for name in ("checked", "without_checksum", "repaired")],
                         [3, 1, 2])
        self.load(unchanged=1, updated=2)
        self.assertEqual(self.drifted(status=0), [])

    def test_a_row_of_every_type_fits_until_any_one_value_is_edited(self):
        columns = {
            "whole": ("INTEGER", "", "1E3", "7"),
                   "ratio": ("DOUBLE PRECISION", "", "47.9095993", "1"),
            "round": ("REAL", "", "3", "4"), "price": ("NUMERIC(10,2)", "", "1.50", "1.51"),
            "day": ("DATE", 'format="%d/%m/%Y"', "31/01/2024", "'2024-02-01'"),
            "seen": ("TIMESTAMP", "", "2024-01-31T09:30:00.25", "NULL"),
            "zoned": ("TIMESTAMPTZ", "", "2024-01-31T09:30:00+02:00", "NULL"),
            "flag": ("BOOLEAN", "", "yes", "false"), "code": ("CHAR(5)", "", "ab", "'AB'"),
            "image": (self.db.blob, 'format="hex"', "00ff", "NULL"),
            "digits": ("TEXT", 'type="integer"', "007", "'seven'"),
            "exact": ("TEXT", 'type="real"', "0.30000000000000004", "'0.3'"),
            "state": ("INTEGER", 'type="enum"', "Open", "2"),
        }
        if not self.on_postgres:
            del columns["exact"]  # SQLite would keep 15 digits of it, so the row would be rejected.
        self.schema("CREATE TABLE item (sku TEXT, row_checksum TEXT, "
                    + ", ".join(f"{name} {column[0]}" for name, column in columns.items()) + ");")
        option = '<option label="Open" value="1"/>'
        self.job(target(MATCH + maps("sku") + "".join(
            f'<map from="{name}" to="{name}" {column[1]}>{option if name == "state" else ""}</map>'
            for name, column in columns.items())))
        values = ",".join(column[2] for column in columns.values())
        self.load(f"sku,{','.join(columns)}\n" + "".join(f"{name},{values}\n" for name in columns),
                  inserted=len(columns))
        self.assertEqual(self.drifted(status=0), [])
        for name, column in columns.items():
            self.db.execute(f"UPDATE item SET {name} = {column[3]} WHERE sku = '{name}'")
        self.assertEqual(self.drifted(), sorted(f"sku = {name}" for name in columns))

    def test_a_column_outside_the_checksum_may_be_edited(self):
        self.schema(ITEM)
        self.job(target(MATCH + maps("sku") + '<map from="name" to="name" checksum="no"/>'))
        self.load("sku,name\nA,1\n", inserted=1)
        self.db.execute("UPDATE item SET name = 'mine'")
        self.assertEqual(self.drifted(status=0), [])

    def test_a_staging_job_checks_its_alternate_table_and_never_writes_it(self):
        self.schema(ITEM + "CREATE TABLE stage (code TEXT, name TEXT, row_checksum TEXT);")
        self.job(target(MATCH + '<map from="sku" to="code" alternate="sku"/>' + maps("name"),
                        table="stage", alternate_table="item"))
        self.load("sku,name\nA,1\nB,1\n", inserted=2)
        self.db.execute("INSERT INTO item SELECT * FROM stage; UPDATE item SET name = '2' WHERE sku = 'B'")
        self.assertEqual(self.drifted(), ["sku = B"])
        self.rowsmith("verify", "job.xml", "--repair", status=2)

    def test_a_job_whose_checksum_the_row_cannot_give_is_refused(self):
        self.schema(ITEM + "CREATE TABLE part (sku TEXT, n TEXT);")
        child = '<child table="part" each="p"><link parent="sku" to="sku"/><map from="n" to="n"/></child>'
        for job, phrase in [
            (target(MATCH + maps("sku") + '<map from="name" to="name" empty="keep"/>'), "keep"),
            (target(MATCH + maps("sku") + child, mode="delsert"), "children"),
            (target(compare="fields", checksum_column="none"), "no checksum"),
        ]:
            self.job(job, source='<source type="json" path="feed.json"/>')
            self.rowsmith("verify", "job.xml", status=2)
            self.assert_said("verif", phrase)
