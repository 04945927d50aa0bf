"""Batches, rows that the database refuses, and the rejects file."""

import subprocess
from contextlib import closing

from harness import ITEM, ITEM_MATCH, Case, EachDatabase, PostgresCase, feed, maps, target

STOCK = """CREATE TABLE item (sku TEXT UNIQUE, qty INTEGER CHECK (qty >= 0), note TEXT,
                              row_checksum TEXT);"""
STOCK_TARGET = target(ITEM_MATCH + maps("sku", "qty"))
SIZES = ("", 'size="1"', 'size="3"')
SKUS = "SELECT sku FROM item ORDER BY sku"


class Batches(EachDatabase):
    def test_without_fallback_a_refused_row_takes_its_batch_with_it(self):
        for size, kept in (("", ""), ('size="1"', "abcd"), ('size="3"', "abc")):
            with self.subTest(size):
                self.schema(STOCK)
                self.job(STOCK_TARGET, f'<commit {size} fallback="no" threads="1"/>')
                summary = self.stopped("sku,qty\na,1\nb,1\nc,1\nd,1\ne,-1\nf,1\n", "feed.csv:6")
                self.assert_counts(summary, inserted=len(kept))
                self.assert_rows(SKUS, *kept)

    def test_without_fallback_a_value_that_does_not_convert_is_still_only_rejected(self):
        self.schema(STOCK)
        self.job(STOCK_TARGET, '<commit fallback="no"/>')
        self.load("sku,qty\na,x\nb,1\n", inserted=1, rejected=1)

    def test_silence_on_standard_input_ends_a_batch(self):
        self.schema(ITEM)
        self.job(target(), '<commit size="1000"/>')
        process = self.spawn("run", "job.xml", "--source", "-", stdin=subprocess.PIPE)
        process.stdin.write("sku,name\na,bolt\n")
        process.stdin.flush()
        self.wait_for(lambda: self.db.rows(SKUS), seconds=30)
        self.assertIn("2 inserted", process.communicate("b,nut\n")[0])


class Locks(PostgresCase):
    def test_a_deadlocked_batch_is_tried_again_and_counted_once(self):
        self.schema(ITEM + "INSERT INTO item (sku) VALUES ('a'), ('b');")
        self.job(target())
        self.write("feed.csv", "sku,name\n,keyless\na,bolt\nb,nut\n")
        with closing(self.db.connect()) as rival:
            # Whoever looks for the deadlock first is its victim.
            rival.execute("""SET deadlock_timeout = '60s'; BEGIN;
                             UPDATE item SET name = 'rival' WHERE sku = 'b'""")
            process = self.spawn("run", "job.xml", "--plain")
            self.wait_for(lambda: self.db.rows("SELECT 1 FROM pg_locks WHERE NOT granted "
                          "AND pid IN (SELECT pid FROM pg_stat_activity "
                          "WHERE datname = current_database())"))
            rival.execute("UPDATE item SET name = 'rival' WHERE sku = 'a'; COMMIT")
        summary, remarks = process.communicate()
        self.assertIn("3 rows read: 2 updated, 1 rejected", summary, remarks)
        self.assertEqual(remarks.count("feed.csv:2:"), 1)
        self.assert_rows("SELECT name FROM item ORDER BY sku", "bolt", "nut")

    def test_a_row_whose_outcome_changes_is_counted_once_however_many_tries(self):
        for deadlocks in (1, 2, 3):
            self.schema(ITEM.replace("UNIQUE", "") + f"""CREATE SEQUENCE writes;
                CREATE FUNCTION jam() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                    IF nextval('writes') <= 2 * {deadlocks} AND NEW.sku = 'b' THEN
                        RAISE deadlock_detected;
                    END IF;
                    RETURN NEW;
                END $$;
                CREATE TRIGGER jam BEFORE INSERT OR UPDATE ON item
                    FOR EACH ROW WHEN (NEW.name <> 'rival') EXECUTE FUNCTION jam()""")
            self.job(target())
            process = self.spawn("run", "job.xml", "--source", "-", stdin=subprocess.PIPE)
            print("sku,name\na,bolt", file=process.stdin, flush=True)
            self.wait_for(lambda: self.db.rows("SELECT 1 FROM writes WHERE is_called"))
            self.db.execute("INSERT INTO item (sku, name) VALUES ('a', 'rival')")
            summary, remarks = process.communicate("b,nut\n")
            self.assertIn("2 rows read: 1 inserted, 1 updated", summary, remarks)


class RefusedRows(EachDatabase):
    def each_size(self, schema):
        for size in SIZES:
            self.schema(schema)
            self.job(target(), f"<commit {size}/>")
            yield size

    def trigger(self, *, sqlite, postgres):
        """A trigger that does this to a row named "bad" once it has logged the row."""
        return ITEM + "CREATE TABLE log (sku TEXT);" + self.pick(
            sqlite=f"""CREATE TRIGGER guard BEFORE INSERT ON item BEGIN
                INSERT INTO log VALUES (new.sku); SELECT {sqlite} WHERE new.name = 'bad'; END;""",
            postgres=f"""CREATE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                INSERT INTO log VALUES (new.sku); IF new.name = 'bad' THEN {postgres}; END IF;
                RETURN new; END $$;
                CREATE TRIGGER guard BEFORE INSERT ON item
                FOR EACH ROW EXECUTE FUNCTION guard();""")

    def test_only_the_guilty_rows_are_rejected(self):
        for constraint in ("CHECK (name <> 'bad')", "REFERENCES known",
                           "REFERENCES known DEFERRABLE INITIALLY DEFERRED"):
            for size in self.each_size(f"""
                    CREATE TABLE known (name TEXT PRIMARY KEY); INSERT INTO known VALUES ('ok');
                    CREATE TABLE item (sku TEXT UNIQUE, name TEXT {constraint},
                                       row_checksum TEXT)"""):
                with self.subTest(f"{constraint} {size}"):
                    self.load("sku,name\na,bad\nb,ok\nb,bad\nc,ok\na,ok\n", inserted=3, rejected=2)
                    self.assert_said("feed.csv:2:", "feed.csv:4:")
                    self.assert_rows("SELECT sku FROM item WHERE name = 'ok' ORDER BY 1", *"abc")

    def test_a_deferred_constraint_is_judged_after_each_row(self):
        for _ in self.each_size("""CREATE TABLE item (sku TEXT PRIMARY KEY, row_checksum TEXT,
                                   name TEXT REFERENCES item DEFERRABLE INITIALLY DEFERRED)"""):
            self.load("sku,name\na,b\nb,\nc,b\nd,d\n", inserted=3, rejected=1)
            self.assert_rows(SKUS, *"bcd")

    def test_a_unique_value_changes_hands_in_source_order(self):
        for _ in self.each_size("""
                CREATE TABLE item (sku TEXT UNIQUE, name TEXT UNIQUE, row_checksum TEXT);
                INSERT INTO item VALUES ('a', 'x', NULL), ('b', 'y', NULL)"""):
            self.load("sku,name\nc,y\nb,z\na,y\nd,x\n", rejected=1, updated=2, inserted=1)
            self.assert_rows("SELECT sku || name FROM item ORDER BY 1", "ay", "bz", "dx")

    def test_a_row_that_a_trigger_refuses_or_ignores_leaves_no_trace(self):
        for sqlite, postgres in [("RAISE(FAIL, 'no')", "RAISE 'no'"),
                                 ("RAISE(ROLLBACK, 'no')", "RAISE check_violation"),
                                 ("RAISE(IGNORE)", "RETURN NULL")]:
            for size in self.each_size(self.trigger(sqlite=sqlite, postgres=postgres)):
                with self.subTest(f"{sqlite} {size}"):
                    self.load("sku,name\na,ok\nb,bad\nc,ok\n", inserted=2, rejected=1)
                    self.assert_rows(SKUS, "a", "c")
                    self.assert_rows("SELECT sku FROM log ORDER BY sku", "a", "c")


class Rejects(Case):
    BAD = "sku,qty\na,1\nb,x\nc,-1\nd,1\n"

    def setUp(self):
        super().setUp()
        self.schema(STOCK)

    def files(self):
        return sorted(path.name for path in self.folder.glob("*.csv") if path.name != "feed.csv")

    def test_the_default_file_is_made_only_by_a_run_that_needs_it(self):
        self.job(STOCK_TARGET, name="stock")
        self.load("sku,qty\na,1\n", job="stock.xml", inserted=1)
        self.write("feed.csv", self.BAD)
        self.rowsmith("preview", "stock.xml", status=3)
        self.assertEqual(self.files(), [])
        for _ in range(2):
            self.rowsmith("run", "stock.xml", status=3)
        self.assertEqual(len(self.files()), 2, "a run replaced the rejects of the one before")
        self.assertRegex(self.files()[0], r"^stock\.rejects-\d.*\.csv$")

    def test_a_named_file_is_replaced_and_then_removed_by_a_clean_run(self):
        self.job(STOCK_TARGET, '<rejects path="bad.csv"/>')
        stale = "rowsmith_line,rowsmith_reason,sku,qty\n2,stale,a,x\n"
        self.write("bad.csv", stale)
        self.write("feed.csv", self.BAD)
        self.rowsmith("preview", "job.xml", status=3)
        self.assertEqual(self.read("bad.csv"), stale)
        self.load(inserted=2, rejected=2)
        rows = self.read_csv("bad.csv")
        self.assertEqual(list(rows[0]), ["rowsmith_line", "rowsmith_reason", "sku", "qty"])
        self.assertEqual([(row["rowsmith_line"], row["sku"]) for row in rows],
                         [("3", "b"), ("4", "c")])
        self.load("sku,qty\na,1\nb,1\nc,1\n", unchanged=1, inserted=2)
        self.assertEqual(self.files(), [])

    def test_a_preview_writes_rejects_when_asked(self):
        self.job(STOCK_TARGET)
        self.write("feed.csv", self.BAD)
        self.rowsmith("preview", "job.xml", "--rejects", "seen.csv", status=3)
        self.assertEqual(len(self.read_csv("seen.csv")), 2)

    def test_a_shard_has_a_file_of_its_own(self):
        self.job(STOCK_TARGET, '<rejects path="bad.csv"/>')
        self.write("feed.csv", feed(((n, "x") for n in range(30)), ["sku", "qty"]))
        for shard in ("1/2", "2/2"):
            self.rowsmith("run", "job.xml", "--shard", shard, status=3)
        self.assertEqual(self.files(), ["bad.1.csv", "bad.2.csv"])
        self.assertEqual(sum(len(self.read_csv(name)) for name in self.files()), 30)

    def test_the_file_being_read_is_not_replaced(self):
        self.job(STOCK_TARGET, '<rejects path="bad.csv"/>')
        self.load(self.BAD, inserted=2, rejected=2)
        before = self.read("bad.csv")
        summary = self.load(None, "--source", "bad.csv", rejected=2)
        self.assertEqual(self.read("bad.csv"), before)
        self.assertEqual(list(self.read_csv(summary["rejects_file"])[0]),
                         list(self.read_csv("bad.csv")[0]))

    def test_it_holds_no_formula_and_gives_back_the_original_values(self):
        notes = ["=SUM(A1)", "+1", "-x", "@a", "'quoted", "\tTab", " padded ", 'a;"b"\r\nc', "née"]
        self.job(target(ITEM_MATCH + maps("sku", "qty", "note")), source="""<source type="csv"
                 path="feed.csv" separator=";" encoding="latin1" header="2"/>""")
        quoted = [note.replace('"', '""') for note in notes]
        rows = "".join(f'{number};-1;"{note}"\n' for number, note in enumerate(quoted))
        self.load(f"Stock\nsku;qty;note\n{rows}".encode("latin1"), "--rejects", "bad.csv",
                  rejected=9)
        for row in self.read_csv("bad.csv"):
            self.assertNotRegex(row["note"], r"\A[-=+@\t\r]")
        self.schema(STOCK.replace("CHECK (qty >= 0)", ""))
        self.load(None, "--source", "bad.csv", inserted=9)
        self.assert_rows("SELECT qty, note FROM item ORDER BY sku", *((-1, note) for note in notes))

    def test_more_than_the_limit_stop_the_run(self):
        for limit, status in (("2", 3), ("1", 1), ("0", 1), ("50%", 3), ("49%", 1)):
            with self.subTest(limit):
                self.schema(STOCK)
                self.job(STOCK_TARGET, f'<rejects limit="{limit}"/>')
                self.write("feed.csv", "sku,qty\nb,x\nc,-1\na,1\nd,1\n")
                for command in ("preview", "run"):
                    self.rowsmith(command, "job.xml", status=status)
                self.assert_rows(SKUS, *("ad" if status == 3 else ""))

    def test_no_batch_commits_unless_its_rejects_are_on_disk(self):
        self.job(STOCK_TARGET, '<commit size="1"/>')
        self.write("feed.csv", self.BAD)
        self.rowsmith("run", "job.xml", "--rejects", "absent/bad.csv", status=None)
        self.assert_said("absent/bad.csv")
        self.assertNotIn(("d",), self.db.rows(SKUS))
