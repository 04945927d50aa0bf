"""How a source row finds its stored rows: keys, qualifications, request IDs and staging."""

import random
from xml.sax.saxutils import escape

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, Case, EachDatabase, checksum, maps, target

SITED = "CREATE TABLE item (site TEXT, sku TEXT, name TEXT, row_checksum TEXT);"
SITED_MAPS = maps("site", "sku", "name")


class Keys(EachDatabase):
    def test_a_key_with_an_empty_part_matches_itself(self):
        self.schema(SITED)
        self.job(target("<match>'site' = $site$ AND 'sku' = $sku$</match>" + SITED_MAPS))
        self.load("site,sku,name\n,a,bolt\nx,a,bolt\n,a,screw\n", inserted=2, updated=1)
        self.load("site,sku,name\n,a,screw\n", unchanged=1)

    def test_a_row_with_no_key_is_rejected_unless_empty_keys_match(self):
        self.schema(ITEM)
        self.job(target())
        self.load("sku,name\n,bolt\n,nut\n", rejected=2)
        self.assert_said("key")
        self.job(target("""<match empty-key="match">'sku' = $sku$</match>""" + ITEM_MAPS))
        self.load(inserted=1, updated=1)

    def test_a_key_part_that_may_not_be_null_is_still_matched_in_memory(self):
        match = "<match>'site' = $site$ AND 'site' != $NULL$ AND 'sku' = $sku$</match>"
        rows = "".join(f"x,{n},bolt\n,{n},nut\n,{n},nut\ny,,{n}\n" for n in range(30))
        for options in ([], ["--plain"]):
            self.schema(SITED)
            self.job(target(match + SITED_MAPS))
            self.load("site,sku,name\n" + rows, *options, inserted=91, updated=29)
            self.job(target(match + SITED_MAPS + '<missing action="delete" limit="100%"/>'))
            self.load(None, *options, inserted=60, updated=30, unchanged=30, vanished=60)
        self.rowsmith("check", "job.xml")
        self.assert_said("matches in memory")

    def test_an_empty_alternative_matches_nobody(self):
        self.schema(SITED + "INSERT INTO item VALUES (NULL, 'a', 'bolt', NULL);")
        self.job(target("<match>'sku' = $sku$ OR 'site' = $site$</match>" + SITED_MAPS))
        self.load("site,sku,name\n,b,nut\n,a,screw\n", inserted=1, updated=1)

    def test_a_key_is_converted_as_its_mapping_converts(self):
        self.schema("CREATE TABLE item (due DATE, name TEXT, row_checksum TEXT);")
        self.job(target("""<match>'due' = $due$</match>
                           <map from="due" to="due" format="%d.%m.%Y"/>""" + maps("name")))
        self.load("due,name\n01.02.2024,a\n1.2.2024,b\nsoon,c\n", inserted=1, updated=1, rejected=1)

    def test_an_unmapped_key_is_converted_by_its_column(self):
        self.schema("CREATE TABLE item (id INTEGER, name TEXT); INSERT INTO item VALUES (7, 'a');")
        self.job(target("<match>'id' = $id$</match>" + maps("name"), compare="fields"))
        self.load("id,name\n007,b\n7.0,b\nseven,c\n", updated=1, unchanged=1, rejected=1)

    def test_several_matches_follow_multi_match(self):
        for choice, outcome, names in [
            ("error", "rejected", ["one", "two"]), ("skip", "skipped", ["one", "two"]),
            ("first", "updated", ["new", "two"]), ("all", "updated", ["new", "new"]),
        ]:
            with self.subTest(choice):
                self.schema("""CREATE TABLE item (id INT PRIMARY KEY, sku TEXT, name TEXT);
                               INSERT INTO item VALUES (2, 'a', 'two'), (1, 'a', 'one');""")
                self.job(target(compare="fields", multi_match=choice))
                self.load("sku,name\na,new\n", **{outcome: 1})
                self.assert_rows("SELECT name FROM item ORDER BY id", *names)

    def test_all_updates_only_the_matches_that_differ(self):
        self.schema("""CREATE TABLE item (sku TEXT, name TEXT);
                       INSERT INTO item VALUES ('a', 'new'), ('a', 'old');""")
        self.job(target(compare="fields", multi_match="all"))
        summary = self.load("sku,name\na,new\na,new\n", updated=1, unchanged=1)
        self.assertEqual(summary["tables"], {"item": 1})

    def test_sql_in_the_data_is_only_data(self):
        self.schema(ITEM + "INSERT INTO item VALUES ('a', 'bolt', NULL);")
        self.job(target())
        self.load("sku,name\n' OR ''=',x\n\\'); DROP TABLE item; --,$1 ?\n", inserted=2)
        self.load(unchanged=2)


class Qualifications(EachDatabase):
    def test_each_finds_exactly_its_rows(self):
        self.schema("""CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT, qty INTEGER, hit TEXT);
            INSERT INTO item (id, name, qty) VALUES (1, 'Axle', 5), (2, 'axle', 10),
                (3, '5%_*', 20), (4, NULL, NULL), (5, 'Rod "6''"', 0), (6, 'Öse\\', 10);""")
        self.write("feed.csv", "n,pattern\n10,[a-c]%\n")
        for qualification, found in [
            ("'qty' = $n$", [2, 6]),
            ("'qty' != $n$", [1, 3, 4, 5]),
            ("'qty' < $n$", [1, 5]),
            ("NOT 'qty' < $n$", [2, 3, 4, 6]),
            ("!('qty' >= $n$) && 'id' > 1", [4, 5]),
            ("'id' = 1 OR 'qty' = $n$ AND 'id' > 2", [1, 6]),
            ("('id' = 1 || 'qty' = $n$) and 'id' <= 2", [1, 2]),
            ("'qty' IN ($n$ / 2, $n$ * 2, $NULL$)", [1, 3, 4]),
            ("'qty' * 2 - 'id' = $n$ - 1", [1]),
            ("'qty' / 4 = $n$ / 4", [2, 6]),
            ("'qty' % 3 = $n$ % 3", [2, 6]),
            ("'name' LIKE $pattern$", [2]),
            ("'name' like \"[^A-Z]_le\" AND $n$ = 10", [2]),
            ("'name' LIKE \"%[%][_]*\" AND $n$ = 10", [3]),
            ("'name' LIKE \"_se\\\" AND $n$ = 10", [6]),
            ("'name' = \"Rod \"\"6'\"\"\" AND $n$ > 9", [5]),
            ("'name' = $NULL$ AND $n$ != $NULL$", [4]),
        ]:
            with self.subTest(qualification):
                self.db.execute("UPDATE item SET hit = NULL")
                self.job(target(f'<match>{escape(qualification)}</match><map from="n" to="hit"/>',
                                compare="none", multi_match="all"))
                self.load(updated=1)
                self.assert_rows("SELECT id FROM item WHERE hit IS NOT NULL ORDER BY id", *found)


class Collations(Case):
    def test_a_key_is_compared_under_its_columns_collation(self):
        for collation, counts in [
            ("BINARY", {"inserted": 3}),
            ("NOCASE", {"inserted": 2, "updated": 1}),
            ("RTRIM", {"inserted": 2, "updated": 1}),
        ]:
            with self.subTest(collation):
                self.schema(ITEM.replace("UNIQUE", f"COLLATE {collation} UNIQUE"))
                self.job(target())
                self.load('sku,name\nab,1\nAB,2\n"ab ",3\n', **counts)


class RequestIds(EachDatabase):
    def by_id(self, attributes=""):
        self.job(target(f'<match by="request-id" {attributes}/>' + maps("id", "name")))

    def test_an_integer_key_is_numbered_by_the_database_past_given_ones(self):
        self.schema(f"CREATE TABLE item (id {self.db.serial_key}, name TEXT, row_checksum TEXT);")
        self.by_id()
        self.load("id,name\n50,bolt\n,nut\n50,screw\n", inserted=2, updated=1)
        self.db.execute("INSERT INTO item (name) VALUES ('by hand')")
        self.assert_rows("SELECT name FROM item WHERE id > 50 ORDER BY id", "nut", "by hand")
        self.assert_rows("SELECT row_checksum FROM item WHERE id = 50", checksum(name="screw"))

    def test_a_text_key_takes_the_next_number(self):
        self.schema("CREATE TABLE item (id TEXT PRIMARY KEY, name TEXT, row_checksum TEXT);")
        self.by_id()
        self.load("id,name\n,a\n", inserted=1)
        self.by_id('prefix="PO"')
        self.load("id,name\n,b\nPO0000000000009,c\n,d\n", inserted=3)
        self.assert_rows("SELECT id FROM item ORDER BY name",
                         "000000000000001", "PO0000000000001", "PO0000000000009", "PO0000000000010")

    def test_a_refused_row_uses_up_no_number(self):
        self.schema("""CREATE TABLE item (id TEXT PRIMARY KEY, name TEXT CHECK (name <> 'bad'),
                                          row_checksum TEXT);""")
        self.by_id()
        self.load("id,name\n,a\n,bad\n000000000000050,bad\n,b\n,bad\n,c\n", inserted=3, rejected=3)
        last = self.pick(sqlite=3, postgres=4)
        self.assert_rows("SELECT id FROM item ORDER BY name", *(f"{n:015}" for n in (1, 2, last)))

    def test_the_primary_key_must_be_one_mapped_column(self):
        self.write("feed.csv", "id,name\n1,a\n")
        self.by_id()
        for key in ("", ", PRIMARY KEY (id, name)", ", PRIMARY KEY (b)"):
            self.schema(f"CREATE TABLE item (id INT, name TEXT, b INT, row_checksum TEXT {key})")
            self.refused("primary key")


class Staging(EachDatabase):
    def setUp(self):
        super().setUp()
        self.schema(f"""{ITEM}
            CREATE TABLE intake (id {self.db.serial_key}, sku TEXT, label TEXT, row_checksum TEXT);
            INSERT INTO item VALUES ('a', 'bolt', '{checksum(sku="a", name="bolt")}'),
                                    ('b', 'nut', '{checksum(sku="b", name="nut")}');""")

    def stage(self, more="", **settings):
        inside = ITEM_MATCH + maps("sku") + '<map from="name" to="label" alternate="name"/>' + more
        self.job(target(inside, table="intake", alternate_table="item", **settings))

    def test_new_and_changed_rows_are_staged_and_the_alternate_is_not_written(self):
        self.stage()
        self.load("sku,name\na,bolt\nb,cap\nc,pin\n", unchanged=1, updated=1, inserted=1)
        self.assert_rows("SELECT label, row_checksum FROM intake ORDER BY sku",
                         ("cap", checksum(sku="b", name="cap")),
                         ("pin", checksum(sku="c", name="pin")))
        self.assert_rows("SELECT name FROM item ORDER BY sku", "bolt", "nut")
        self.load(unchanged=1, updated=1, inserted=1)

    def test_reuse_pending_compares_with_the_newest_staged_row(self):
        self.stage(reuse_pending="yes")
        self.load("sku,name\nb,cap\nb,cap\nb,nut\nb,nut\n", updated=2, unchanged=2)
        self.assert_rows("SELECT label FROM intake ORDER BY id", "cap", "nut")

    def test_nothing_can_be_deleted_through_it(self):
        self.write("feed.csv", "sku,name\na,bolt\n")
        for more in ('<missing action="delete"/>', '<flow>"delete"</flow>'):
            self.stage(more)
            self.refused("alternate")


class Nesting(EachDatabase):
    def test_a_qualification_nested_deeply_finds_the_rows_that_it_is_true_of(self):
        numbers = [None, *range(40)]
        chance = random.Random(3)

        def nest(depth):
            """A condition on 'name', and the numbers for which it holds."""
            if depth == 0:
                low = chance.randrange(38)
                return f"'name' >= {low} AND 'name' &lt; {low + 3}", set(range(low, low + 3))
            inner, holds = nest(depth - 1)
            other, some = nest(chance.choice((0, 0, min(depth // 20, 2))))
            return chance.choice([(f"({inner}) OR {other}", holds | some),
                                  (f"NOT ({other}) AND ({inner})", holds - some),
                                  (f"NOT ({inner})", set(numbers) - holds)])

        for depth in (8, 30, 90, 90):
            condition, holds = nest(depth)
            self.schema("CREATE TABLE item (sku TEXT, name INTEGER); INSERT INTO item (name) VALUES "
                        + ", ".join(f"({'NULL' if n is None else n})" for n in numbers))
            self.job(target(f'<match>{condition}</match><map from="sku" to="sku"/>',
                            compare="fields", multi_match="all"))
            self.load("sku\nA\n", updated=1)
            self.assertEqual({n for (n,) in self.db.rows("SELECT name FROM item WHERE sku = 'A'")}, holds)
