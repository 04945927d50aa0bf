"""Jobs that could take quadratic time have PostgreSQL read only a few rows for each of theirs."""

from harness import Case, PostgresCase
from harness.cliffs import CLIFFS

SIZE = 400
READS = """SELECT sum(seq_tup_read + idx_tup_fetch)::int, sum(n_tup_ins)::int
    FROM pg_stat_user_tables WHERE relname IN ('part', 'bin')"""


def set_up(case, cliff):
    case.schema(cliff.schema)
    case.job(cliff.target, source=cliff.source)
    case.write("feed", cliff.feed(SIZE))


class RowsRead(PostgresCase):
    def assert_reads_few(self, name):
        set_up(self, CLIFFS[name])
        if CLIFFS[name].prepares:
            self.rowsmith("prepare", "job.xml")
        self.rowsmith("run", "job.xml")
        self.wait_for(lambda: int(self.db.rows(READS)[0][1]) >= SIZE)
        self.assertLess(int(self.db.rows(READS)[0][0]), 10 * SIZE)

    def test_the_first_match_in_a_table_analysed_at_one_row(self):
        self.assert_reads_few("first match")

    def test_a_lookup_into_the_target(self):
        self.assert_reads_few("own lookup")

    def test_the_newest_pending_row(self):
        self.assert_reads_few("reuse pending")

    def test_the_children_of_one_document(self):
        self.assert_reads_few("children")


class ChildIndex(Case):
    def test_prepare_offers_the_link_and_the_match_column_once(self):
        set_up(self, CLIFFS["children on SQLite"])
        self.assertIn('("part", "shelf")', self.rowsmith("prepare", "job.xml", "--print").stdout)
        self.rowsmith("prepare", "job.xml")
        self.assertNotIn("CREATE", self.rowsmith("prepare", "job.xml", "--print").stdout)
