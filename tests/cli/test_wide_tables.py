"""Near SQLite's 2,000 columns, a job works or is told the limit before it writes."""

from harness import Case, feed


class WideTables(Case):
    def new(self, width, status=0):
        self.names = [f"c{n}" for n in range(width)]
        self.write("feed.csv", feed([["key", *"x" * (width - 1)]], self.names))
        self.rowsmith("new", "feed.csv", self.db.url, "item", "--key", "c0", "--create",
                      "-o", "job.xml", status=status)

    def test_the_widest_new_table_loads_changes_and_undoes(self):
        self.new(1998)
        self.load(inserted=1)
        self.load(feed([["key", *"y" * 1997]], self.names), updated=1)
        self.rowsmith("undo", "job.xml")
        self.assert_rows("SELECT c1997 FROM item", "x")

    def test_one_field_more_is_told_the_limit(self):
        self.new(1999, status=1)
        self.assert_said("2,000 columns")

    def test_a_table_too_wide_to_journal_is_refused_on_the_first_night(self):
        self.schema(f"CREATE TABLE item ({', '.join(f'c{n} TEXT' for n in range(1999))})")
        self.new(1999)
        self.rowsmith("run", "job.xml", status=2)
        self.assert_said("2,000 columns", "<journal>")
