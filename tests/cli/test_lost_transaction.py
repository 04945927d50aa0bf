"""A run that cannot retry a deadlock stops, keeps nothing, and says what to do."""

from contextlib import closing

from harness import ITEM, ITEM_MAPS, Case, MariaDbCase, PostgresCase, feed, target

ITEMS = "SELECT sku, name FROM item ORDER BY 1"
ONCE = '<source type="csv" path="in/*.csv" once="yes" archive="done"/>'
NIGHT = '<sequence><job path="first.xml"/><job path="job.xml"/></sequence>'


class Deadlocks:
    """The run takes item a and waits for item b, whose holder then asks for a."""

    def prepare(self, *elements):
        self.schema(ITEM.replace("UNIQUE", "PRIMARY KEY") + ITEM.replace("item", "other") + """
            CREATE TABLE ballast (n INTEGER);
            INSERT INTO item (sku, name) VALUES ('a', 'old'), ('b', 'old');""")
        self.write("feed.csv", feed([("a", "bolt"), ("b", "nut")]))
        self.write("in/1.csv", feed([("c", "pin")]))
        self.write("night.xml", NIGHT)
        self.job(target(ITEM_MAPS, "other", mode="append"), "<journal/>", source=ONCE, name="first")
        self.job(*elements, "<journal/>")

    def assert_stops_and_can_be_repeated(self, *arguments):
        before = self.db.rows(ITEMS), self.db.rows("SELECT * FROM other")
        with closing(self.db.connect()) as rival:
            rival.execute(self.WINNER + "; UPDATE item SET name = name WHERE sku = 'b'")
            process = self.spawn(*arguments, "--plain")
            self.wait_for(lambda: process.poll() is not None or self.db.rows(self.WAITERS))
            rival.execute("UPDATE item SET name = name WHERE sku = 'a'; ROLLBACK")
        self.stdout, self.stderr = process.communicate()
        self.assertEqual(process.returncode, 1, self.stderr)
        self.assert_said("deadlock", "run it again", "nothing was committed")
        self.assertEqual((self.db.rows(ITEMS), self.db.rows("SELECT * FROM other")), before)
        self.assertTrue((self.folder / "in/1.csv").exists())
        self.rowsmith(*arguments)
        self.assert_rows(ITEMS, ("a", "bolt"), ("b", "nut"))

    def test_a_sequence(self):
        self.prepare(target())
        self.assert_stops_and_can_be_repeated("run", "night.xml")
        self.assert_rows("SELECT sku FROM other", "c")

    def test_a_reviewed_run(self):
        self.prepare(target())
        self.rowsmith("preview", "job.xml", "--changes", "changes.jsonl")
        self.assert_stops_and_can_be_repeated("run", "job.xml", "--reviewed", "changes.jsonl")

    def test_replace(self):
        self.prepare(target(ITEM_MAPS, mode="replace"))
        self.assert_stops_and_can_be_repeated("run", "job.xml")

    def test_a_batch_that_ran_before(self):
        self.prepare(target(), "<before>INSERT INTO other (sku) VALUES ('before')</before>")
        self.assert_stops_and_can_be_repeated("run", "job.xml")
        self.assert_rows("SELECT sku FROM other", "before")


class OnPostgres(Deadlocks, PostgresCase):
    # Whoever looks for the deadlock first is its victim.
    WINNER = "SET deadlock_timeout = '60s'; BEGIN"
    WAITERS = """SELECT 1 FROM pg_stat_activity
                 WHERE datname = current_database() AND wait_event_type = 'Lock'"""


class OnMariaDb(Deadlocks, MariaDbCase):
    # Whoever has written less is the victim.
    WINNER = "BEGIN; INSERT INTO ballast VALUES " + ", ".join(["(0)"] * 200)
    WAITERS = """SELECT 1 FROM information_schema.innodb_trx JOIN information_schema.processlist
                 ON id = trx_mysql_thread_id WHERE db = database() AND trx_state = 'LOCK WAIT'"""


class Triggers(Case):
    def test_a_row_that_rolls_the_transaction_back_is_named(self):
        self.write("night.xml", '<sequence><job path="job.xml"/></sequence>')
        for element, job in [(target(), "night.xml"), (target(ITEM_MAPS, mode="replace"), "job.xml"),
                             (target() + "<before>DELETE FROM item</before>", "job.xml")]:
            with self.subTest(element):
                self.schema(ITEM + """INSERT INTO item (sku) VALUES ('old');
                    CREATE TRIGGER no BEFORE INSERT ON item WHEN new.sku = 'b'
                    BEGIN SELECT RAISE(ROLLBACK, 'not that one'); END""")
                self.job(element)
                self.stopped(feed([("a", "bolt"), ("b", "nut")]), "feed.csv:3", "not that one",
                             "fix the row", job=job)
                self.assert_rows("SELECT sku FROM item", "old")
