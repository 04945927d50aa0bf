"""A sheet that is larger than what is parsed ahead of its reader."""

from harness import Case, maps, needs, target
from harness.workbooks import Cell, workbook

ROWS = 12_000


def shared_string(number):
    return Cell(f'<c xmlns:x="urn:x" x:note="&amp;" t="s"><v>{number}</v></c>')


@needs("XLSX")
class LargeSheet(Case):
    def load(self, faults, status):
        self.schema("CREATE TABLE item (code int, name text, row_checksum text)")
        self.job(target(maps("code", "name"), mode="append"),
                 source='<source type="xlsx" path="feed"/>')
        rows = [[n, faults.get(n, shared_string(n))] for n in range(ROWS)]
        strings = [f"<t>é &amp; {n}</t>" for n in range(ROWS)]
        self.write("feed", workbook(strings, Parts=[["code", "name"], *rows]))
        return self.rowsmith("run", "job.xml", status=status)

    def test_every_row_arrives_in_order(self):
        self.load({}, 0)
        self.assert_rows("SELECT count(*) FROM item WHERE rowid = code + 1 AND name = 'é & ' || code",
                         (ROWS,))

    def test_malformed_xml_late_in_the_sheet_loads_nothing(self):
        self.assertIn("malformed", self.load({ROWS - 100: Cell("<c></v>")}, 1).stderr)
        self.assert_rows("SELECT count(*) FROM item", (0,))

    def test_the_first_of_two_faults_is_the_one_named(self):
        result = self.load({10: shared_string(ROWS), 3000: Cell("<c></v>")}, 1)
        self.assertIn("a string that is not there", result.stderr)
