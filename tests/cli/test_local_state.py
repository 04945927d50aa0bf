"""A target with no transactions: SQLite with its optional groups hidden, and a local state file."""

import resource
import signal
import subprocess

from harness import ITEM_MAPS, ITEM_MATCH, Case, Sqlite, feed, maps, target

XREF = '<xref label="SKU" from="sku"/>'
BY_PAIR = """<match>'id' = XREFLOOKUPINTERNAL("SKU", $sku$)</match>"""
APPEND = target(ITEM_MAPS, mode="append")


def fill_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200000, 200000))


class WithoutTransactions(Case):
    def setUp(self):
        super().setUp()
        self.schema(f"""CREATE TABLE item (id {self.db.serial_key}, sku TEXT, name TEXT, row_checksum TEXT);
                        CREATE TABLE part (item_id INTEGER, name TEXT)""")
        self.db.url = self.db.url.replace("sqlite:", "sqlite+rows:")
        self.state = Sqlite(self.folder / "rowsmith-state.db")

    def test_pairs_live_in_the_state_file_which_only_a_run_creates(self):
        self.job(target(BY_PAIR + ITEM_MAPS + XREF + '<missing action="delete" limit="100%"/>'))
        self.write("feed.csv", "sku,name\nA,bolt\nB,nut\nA,screw\n")
        for command in ("check", "preview"):
            self.rowsmith(command, "job.xml")
        self.assertFalse(self.state.path.exists())
        self.load(inserted=2, updated=1)
        self.load("sku,name\nA,screw\n", unchanged=1, vanished=1)
        self.assertEqual(self.db.tables(), ["item", "part"])
        self.assertEqual(self.state.rows("SELECT source_key FROM rowsmith_xref"), [("A",)])

    def test_the_state_file_can_be_named_but_only_where_it_is_used(self):
        self.job(target(ITEM_MATCH + ITEM_MAPS + XREF), '<state path="mine.db"/>')
        self.load("sku,name\nA,bolt\n", inserted=1)
        self.assertIn("rowsmith_xref", Sqlite(self.folder / "mine.db").tables())
        self.assertFalse(self.state.path.exists())
        self.refused("<state> would have no effect", arguments=("--database", "shop.db"))

    def test_settings_that_need_transactions_are_refused_by_name(self):
        child = f'<child table="part"><link parent="id" to="item_id"/>{maps("name")}</child>'
        self.write("feed.csv", "sku,name\nA,bolt\n")
        for name, elements in {"<child>": [target(ITEM_MATCH + ITEM_MAPS + child, mode="update")],
                               "<journal>": [target(), "<journal/>"],
                               'mode="replace"': [target(ITEM_MAPS, mode="replace")],
                               "<after>": [target(), "<after>SELECT 1</after>"]}.items():
            self.job(*elements)
            self.rowsmith("check", "job.xml", status=2)
            self.assert_said(f"{name} needs transactions")

    def test_a_run_that_stops_counts_what_it_wrote_and_resumes_after_it(self):
        self.job(APPEND)
        summary = self.stopped('sku,name\nA,bolt\nB,nut\nC,"cut')
        self.assert_counts(summary, inserted=2)
        self.load("sku,name\nA,bolt\nB,nut\nC,cut\n", resumed=2, inserted=1)
        self.assert_rows("SELECT sku FROM item ORDER BY id", "A", "B", "C")

    def test_a_write_that_fails_is_the_only_row_in_doubt(self):
        self.job(APPEND)
        self.write("feed.csv", feed([("A", "x"), ("B", "x"), ("C", "x" * 500000), ("D", "x")]))
        self.assert_counts(self.json("run", "job.xml", status=1, preexec_fn=fill_disk), inserted=2)
        self.stopped(None, "feed.csv:4", "in doubt", "this row")
        self.assert_rows("SELECT sku FROM item ORDER BY id", "A", "B")

    def kill_after_three_rows(self, element):
        self.db.execute("PRAGMA journal_mode = WAL")
        self.job(element, '<commit size="100000"/>')
        self.write("feed.csv", feed([(n, "x") for n in range(50000)]))
        run = self.spawn("run", "job.xml", stdout=subprocess.DEVNULL)
        self.wait_for(lambda: run.poll() or self.db.rows("SELECT count(*) FROM item")[0][0] >= 3)
        run.kill()
        self.assertEqual(run.wait(), -signal.SIGKILL)
        self.db.execute("PRAGMA journal_mode = DELETE")

    def test_after_a_kill_a_job_that_only_inserts_names_the_rows_in_doubt(self):
        self.kill_after_three_rows(APPEND)
        written = self.db.rows("SELECT count(*) FROM item")
        self.stopped(None, "feed.csv:2", "in doubt", "--restart")
        self.assertEqual(self.db.rows("SELECT count(*) FROM item"), written)
        self.load("sku,name\nrest,x\n", "--restart", inserted=1)
        self.load("sku,name\nnext,x\n", inserted=1)

    def test_after_a_kill_a_job_that_matches_matches_again(self):
        self.kill_after_three_rows(target(ITEM_MATCH + ITEM_MAPS + XREF))
        self.load(feed([(0, "x"), (1, "x"), ("new", "x")]), unchanged=2, inserted=1)
        self.assertEqual(self.state.rows("SELECT count(*) FROM rowsmith_xref"), [(3,)])
