"""<missing>: rows that the source no longer has are deleted or marked, and no others."""

import gzip
import subprocess

from harness import ITEM, Case, EachDatabase, feed, maps, target

MATCH = "<match>'sku' = $sku$</match>"
DELETE = '<missing action="delete" limit="100%"/>'
NUMBERED = "CREATE TABLE item (sku INTEGER UNIQUE, name INTEGER, row_checksum TEXT);"


def items(*skus):
    return feed((sku, 1) for sku in skus)


class Retiring(EachDatabase):
    def start(self, missing=DELETE, *elements, schema=ITEM, match=MATCH, skus="ABC", **settings):
        self.schema(schema)
        self.job(target(match + maps("sku", "name") + missing, **settings), *elements)
        self.load(items(*skus), inserted=len(skus))

    def assert_left(self, *skus):
        self.assert_rows("SELECT sku FROM item ORDER BY sku", *skus)

    def test_a_vanished_row_is_deleted_and_listed(self):
        self.start()
        self.load(items(*"ACD"), "--changes", "c.jsonl", unchanged=2, inserted=1, vanished=1)
        self.assert_left(*"ACD")
        last = self.read_json_lines("c.jsonl")[-1]
        self.assertEqual(last["outcome"], "vanished")
        self.assertIn("B", str(last["key"]))

    def test_the_limit_is_a_count_or_a_share_and_may_be_reached(self):
        for missing in ('<missing action="delete"/>', '<missing action="delete" limit="2"/>'):
            self.start(missing, schema=NUMBERED, skus=range(20))
            self.stopped(items(*range(3, 21)), "limit", "3 of 20")
            self.stopped(items(), "limit", "20 of 20")
            self.assert_left(*range(20))
            self.load(items(*range(2, 20)), unchanged=18, vanished=2)

    def test_an_empty_source_removes_nothing_whatever_the_limit(self):
        self.start(DELETE, skus="AB")
        self.stopped(items(), "empty", "2 of 2")
        self.assert_left(*"AB")

    def test_rows_outside_the_scope_neither_vanish_nor_count(self):
        self.start("""<missing action="delete" limit="40%">'sku' LIKE "[A-C]"</missing>""",
                   skus="ABCWXYZ")
        self.stopped(items("A"), "2 of 3")
        self.load(items(*"AB"), unchanged=2, vanished=1)
        self.assert_left(*"ABWXYZ")

    def test_a_row_is_protected_whatever_became_of_its_source_row(self):
        for match in (MATCH, "<match>'sku' = $sku$ OR 'sku' = $sku$ + 100</match>"):
            self.start(DELETE, '<filter>$name$ != "0"</filter><unique keep="last"/>',
                       schema=NUMBERED, match=match, skus=(1, 2, 3, 4))
            self.load("sku,name\n01,0\n2,oops\n3,5\n3,6\n,7\n",
                      skipped=1, rejected=2, superseded=1, updated=1, vanished=1)
            self.assert_left(1, 2, 3)

    def test_every_row_of_an_ambiguous_match_is_protected(self):
        self.start(match="<match>'sku' LIKE $sku$</match>", skus=("A1", "A2", "A3", "B1"))
        self.load(items("A%"), rejected=1, vanished=1)
        self.assert_left("A1", "A2", "A3")

    def test_a_key_that_cannot_be_read_spares_every_row(self):
        self.start(schema=NUMBERED, skus=(1, 2, 3))
        for line in ("2,1,ragged", "2", "two,1"):
            self.load(f"sku,name\n1,1\n{line}\n", unchanged=1, rejected=1)
            self.assert_said("no missing rows were deleted", "feed.csv:3")
        self.assert_left(1, 2, 3)

    def test_a_rejects_file_spares_every_row(self):
        self.start(schema=NUMBERED, skus=(1, 2))
        self.load("sku,name\n1,1\n2,x\n", "--rejects", "r.csv", unchanged=1, rejected=1)
        self.load(None, "--source", "r.csv", rejected=1)
        self.assert_said("rejects file")
        self.assert_left(1, 2)

    def test_a_source_that_is_cut_short_spares_every_row(self):
        self.start(DELETE, '<commit size="1"/>')
        self.stopped('sku,name\nA,1\nB,"1\n')
        self.stopped(gzip.compress(items("A").encode())[:-6], file="cut.csv.gz",
                     arguments=("--source", "cut.csv.gz"))
        self.assert_left(*"ABC")

    def test_resumed_rows_protect_theirs(self):
        for match in (MATCH, "<match>'sku' LIKE $sku$</match>"):
            self.start(DELETE, '<commit size="2" threads="1"/>', match=match)
            self.stopped('sku,name\nA,1\nD,1\nB,"1\n')
            self.load(items(*"ADB"), resumed=2, unchanged=1, vanished=1)
            self.assert_left(*"ABD")

    def test_a_row_that_someone_adds_or_rekeys_during_the_run_stays(self):
        self.start(DELETE, '<commit size="1"/>')
        run = self.spawn("run", "job.xml", "--source", "-", stdin=subprocess.PIPE)
        run.stdin.write(items("D"))
        run.stdin.flush()
        self.wait_for(lambda: self.db.rows("SELECT 1 FROM item WHERE sku = 'D'"))
        self.db.execute("INSERT INTO item (sku) VALUES ('N'); UPDATE item SET sku = 'Z' WHERE sku = 'C'")
        run.communicate("A,1\n")
        self.assertEqual(run.returncode, 0)
        self.assert_left(*"ADNZ")

    def test_a_mark_is_made_once_and_lifted_when_the_row_returns(self):
        self.schema("CREATE TABLE item (sku TEXT UNIQUE, name INTEGER, row_checksum TEXT);")
        self.job(target(MATCH + maps("sku") + """<map from="name" to="name" type="enum">
            <option label="Current" value="1"/><option label="Obsolete" value="9"/></map>
            <missing action="mark" column="name" value="Obsolete" limit="50%"/>"""))
        self.load(items(*"ABCD"), inserted=4)
        self.load(items(*"AB"), unchanged=2, vanished=2)
        self.assert_rows("SELECT sku FROM item WHERE name = 9 AND row_checksum IS NULL ORDER BY 1",
                         *"CD")
        self.load(unchanged=2)
        self.stopped(items(), "2 of 2")
        self.load(items(*"ABC"), unchanged=2, updated=1)
        self.assert_rows("SELECT name FROM item ORDER BY sku", 1, 1, 1, 9)

    def test_a_mark_that_does_not_fit_is_refused(self):
        self.schema(NUMBERED)
        self.write("feed.csv", items(1))
        for column, phrase in (("name", "gone"), ("nmae", "name"), ("sku", "matched on")):
            self.job(target(MATCH + maps("sku", "name")
                            + f'<missing action="mark" column="{column}" value="gone"/>'))
            self.refused(phrase)

    def test_rows_that_hold_each_other_go_together_and_a_held_one_stops_the_run(self):
        self.start(schema="""CREATE TABLE item (sku TEXT UNIQUE, name TEXT, row_checksum TEXT,
                                                part_of TEXT REFERENCES item (sku));""",
                   skus="ABCD")
        self.db.execute("""UPDATE item SET part_of = 'A' WHERE sku = 'B';
                           UPDATE item SET part_of = 'B' WHERE sku = 'C'""")
        self.stopped(items(*"CD"), "sku = B", "cannot be deleted")
        self.assert_left(*"ABCD")
        self.load(items("D"), unchanged=1, vanished=3)

    def test_a_cascade_within_the_table_takes_only_rows_that_have_vanished(self):
        tree = """CREATE TABLE item (sku TEXT UNIQUE, name TEXT, row_checksum TEXT,
                                     part_of TEXT REFERENCES item (sku) ON DELETE {});"""
        family = """UPDATE item SET part_of = 'A' WHERE sku IN ('A', 'B');
                    UPDATE item SET part_of = 'B' WHERE sku = 'C'"""
        self.start(schema=tree.format("CASCADE"), skus="ABCD")
        self.db.execute(family)
        self.stopped(items(*"CD"), "sku = B", "cascade")
        self.assert_left(*"ABCD")
        self.load(items("D"), unchanged=1, vanished=3)
        self.start(schema=tree.format("SET NULL"), skus="ABCD")
        self.db.execute(family)
        self.load(items(*"CD"), unchanged=2, vanished=2)
        self.assert_left(*"CD")

    def test_a_cascade_that_comes_back_by_another_table_is_refused(self):
        for rule, returns in (("CASCADE", True), ("SET NULL", False)):
            self.start(schema=ITEM)
            self.db.execute(f"""
                CREATE TABLE kit (id INTEGER PRIMARY KEY, box TEXT REFERENCES item (sku) ON DELETE {rule});
                ALTER TABLE item ADD kit INTEGER REFERENCES kit (id) ON DELETE CASCADE""")
            if returns:
                self.refused('"kit" and back')
            else:
                self.load(items(*"AB"), unchanged=2, vanished=1)

    def test_keys_from_cross_references_protect_their_rows(self):
        self.schema(f"CREATE TABLE item (id {self.db.serial_key}, name TEXT, row_checksum TEXT);")
        self.job(target("""<match>'id' = XREFLOOKUPINTERNAL("ITEM", $sku$)</match>
            <xref label="ITEM" from="sku"/>""" + maps("name") + DELETE),
                 '<filter>$name$ != "0"</filter>')
        self.load(items(*"ABC"), inserted=3)
        self.load("sku,name\nA,0\nC,1\nD,1\n", skipped=1, unchanged=1, inserted=1, vanished=1)
        self.assert_rows("SELECT source_key FROM rowsmith_xref ORDER BY 1", *"ACD")

    def test_more_keys_than_fit_in_memory_give_the_same_result(self):
        self.start(schema=NUMBERED, skus=range(3000))
        self.load(items(*range(5, 3000)), "--memory", "64K", unchanged=2995, vanished=5)


class Collation(Case):
    def test_a_key_names_what_the_column_finds_equal(self):
        self.schema("""CREATE TABLE item (sku TEXT COLLATE NOCASE UNIQUE, name TEXT, row_checksum TEXT);
                       INSERT INTO item (sku) VALUES ('abc'), ('xyz');""")
        self.job(target(MATCH + maps("sku", "name") + DELETE, mode="insert-only"))
        self.load(items("ABC"), skipped=1, vanished=1)
        self.assert_rows("SELECT sku FROM item", "abc")
