"""<missing action="mark" formula="...">: a row is marked once, and cleared when it returns."""

from harness import ITEM_MAPS, ITEM_MATCH, EachDatabase, target

BOTH, ONE = "sku,name\nA,bolt\nB,nut\n", "sku,name\nA,bolt\n"


def marking(formula, **settings):
    return target(f"""{ITEM_MATCH}{ITEM_MAPS}
        <missing action="mark" column="gone" formula='{formula}' limit="1"/>""", **settings)


class MarkFormula(EachDatabase):
    def test_the_first_mark_stays_until_the_row_returns(self):
        for compare in ("checksum", "fields"):
            with self.subTest(compare):
                self.db.clear()
                self.job(marking("$TIMESTAMP$", compare=compare), "<journal/>")
                self.write("feed.csv", BOTH)
                self.rowsmith("prepare", "job.xml")
                self.load(inserted=2)
                self.load(ONE, unchanged=1, vanished=1)
                self.assert_rows("SELECT sku FROM item WHERE gone > '2020-01-01'", "B")
                self.db.execute("UPDATE item SET gone = '2001-01-01' WHERE sku = 'B'")
                self.load(unchanged=1)
                self.load(BOTH, unchanged=1, updated=1)
                self.assert_rows("SELECT count(gone) FROM item", 0)
                self.rowsmith("undo", "job.xml")
                self.assert_rows("SELECT sku FROM item WHERE gone < '2020-01-01'", "B")

    def test_a_formula_that_cannot_be_a_mark_is_refused(self):
        self.schema("CREATE TABLE item (sku TEXT, name TEXT, gone DATE, row_checksum TEXT)")
        self.write("feed.csv", BOTH)
        for formula, phrase in (("$name$", "source field"), ("$NULL$", "gives NULL"),
                                ('"soon"', 'the mark "soon"')):
            with self.subTest(formula):
                self.job(marking(formula))
                self.refused(phrase)
