"""Previews, runs, and what comes after them."""

import os
import re
import signal
from contextlib import closing
from urllib.parse import parse_qs, unquote, urlsplit

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, feed, maps, target
from terminal import Screen

DATED = target(ITEM_MATCH + maps("sku") + '<map from="name" to="name" type="date"/>')
MANY = [(f"S{n}", "part") for n in range(3000)]


class Preview(Screen):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.job(target())
        self.load(feed([("A1", "Anvil"), ("B2", "Bolt"), ("C3", "Cog")]), inserted=3)

    def test_an_update_is_shown_column_by_column_and_explained(self):
        self.open_items(rows=[("A1", "Axe"), ("B2", "Bolt")])
        self.press("p", "[1 update]", "name Anvil -> Axe", "~ name Anvil Axe", "All 2 rows")
        self.press("w", "Explain", "'sku' = \"A1\"", "Stored checksum")
        self.press("q Tab", "[1 unchanged]", "B2")

    def test_the_value_at_fault_is_marked_where_it_stands_alone(self):
        self.open_items(DATED, rows=[("字" * 60 + "x17", "17")])
        lines = self.press("p", "[1 rejected]", "^^", "All 1 row").splitlines()
        at = next(n for n, line in enumerate(lines) if line.endswith(" ^^"))
        self.assertRegex(lines[at - 1], r"^ \.\.\.字+x17,17$")
        self.assertEqual(len(lines[at]), len(lines[at - 1]) + lines[at - 1].count("字"))

    def test_counts_that_outgrow_their_line_take_another(self):
        self.open_items('<filter>$sku$ != "S1"</filter><unique keep="last"/>', target(),
                        rows=MANY + MANY + [("", "keyless")])
        self.tmux("resize-window", "-x", 60, "-y", 24)
        self.press("p", "2,999 insert", "2 skip", "2,999 superseded", "1 rejected")

    def test_a_narrow_detail_pane_gives_a_long_reason_its_whole_width(self):
        self.tmux("resize-window", "-x", 120, "-y", 40)
        self.open_items(DATED, rows=[("A1", "2021-02-31")])
        self.press("Down", "│ such date; February 2021 has 28")

    def test_filtered_rows_are_exported(self):
        self.open_items(rows=[("D4", "Dowel"), ("E5", "Easel")])
        self.press("p", "[2 insert]", "All 2 rows")
        self.type("/easel\n", "1 of 1")
        self.press("e Enter", "Exported 1 row to feed.inserted.csv")
        self.assertIn("E5", self.read("feed.inserted.csv"))
        self.assertNotIn("D4", self.read("feed.inserted.csv"))

    def test_vanished_rows_are_listed_and_confirmed(self):
        self.open_items(target(ITEM_MATCH + ITEM_MAPS + '<missing action="delete" limit="1"/>'))
        self.press("p", "[1 vanished]", "C3")
        self.run_job("Delete 1 vanished")
        self.assert_rows("SELECT sku FROM item", "A1", "B2")

    def test_the_confirmation_counts_the_table_as_it_is_now(self):
        self.open_items()
        self.press("p", "2 unchanged", "All 2 rows")
        self.db.execute("DELETE FROM item WHERE sku = 'A1'")
        self.press("R", "Insert 1", "Cancel")

    def test_a_key_typed_ahead_confirms_nothing(self):
        self.open_items(rows=[("A1", "Axe")])
        self.press("R y", "Cancel")
        self.press("Escape", "R says what")
        self.assert_rows("SELECT name FROM item WHERE sku = 'A1'", "Anvil")

    def test_a_run_is_undone_from_the_history(self):
        self.open_items(target(), "<journal/>", rows=[("A1", "Axe"), ("D4", "Dowel")])
        self.run_job()
        self.press("H", re.compile("finished +1 +1 +0"))
        self.press("z", "1 row removed, 1 reverted")
        self.press("y", "Undone", "undone")
        self.assert_rows("SELECT name FROM item", "Anvil", "Bolt", "Cog")

    def test_drift_is_found_and_repaired(self):
        self.db.execute("UPDATE item SET name = 'Bent' WHERE sku = 'B2'")
        self.open_items()
        self.press("H V", "1 row changed", "B2")
        self.press("y", "write 1 row again")
        self.press("p", "1 update")


class Stopping(Screen):
    """Once the gate has a row, a trigger makes each insert slow, so the run is under way."""

    def hold_the_run(self):
        slow = """CREATE TABLE pad AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL
            SELECT i + 1 FROM n WHERE i < 300) SELECT i FROM n;
            CREATE TRIGGER slow AFTER INSERT ON item WHEN (SELECT count(*) FROM gate)
            BEGIN SELECT count(*) FROM pad a, pad b; END; CREATE TABLE gate (x);"""
        self.schema(ITEM + slow)
        self.open_items(target(), '<commit size="10"/>', rows=MANY)
        self.press("R", "Cancel")
        self.db.execute("INSERT INTO gate VALUES (1)")
        self.press("y", "RUNNING", "Committed through")

    def committed(self):
        (count,), = self.db.rows("SELECT count(*) FROM item")
        self.assertEqual(count % 10, 0)
        self.assertTrue(0 < count < len(MANY), count)
        return count

    def test_a_paused_run_holds_no_lock_and_a_stopped_one_resumes(self):
        self.hold_the_run()
        self.press("Space", "PAUSED", "Space Resume")
        count = self.committed()
        self.press("C-c", "STOPPED", f"inserted {count:,}", "interrupted after")
        self.db.execute("DELETE FROM gate")
        self.press("R", "y Resume", "r Restart", f"{count:,} resumed")
        self.press("r", "starts again", f"{count:,} unchanged")
        self.press("y", "FINISHED")
        self.assert_rows("SELECT count(*) FROM item", len(MANY))

    def test_a_signal_rolls_back_reports_and_is_raised_again(self):
        self.hold_the_run()
        os.kill(self.pid(), signal.SIGTERM)
        self.see("ended 143")
        self.see(f"Stopped, having committed {self.committed():,} rows")
        self.open("job.xml", see=["A run was interrupted"])

    def test_a_suspended_run_holds_no_lock_and_goes_on(self):
        self.hold_the_run()
        self.press("C-z", "Stopped", "ended 148")
        self.committed()
        self.db.execute("DELETE FROM gate")
        self.shell("fg")
        self.see("FINISHED", "inserted 3,000")

    def test_a_wait_for_a_lock_is_shown_and_can_be_cancelled(self):
        self.open_items()
        self.press("R", "Cancel")
        with closing(self.db.connect()) as other:
            other.execute("BEGIN IMMEDIATE")
            self.press("y", "waiting for a database lock")
            self.press("C-c", "STOPPED")
        self.assert_rows("SELECT count(*) FROM item", 0)


class Documents(Screen):
    def test_a_child_table_is_added_with_its_link_and_previewed(self):
        self.schema("""CREATE TABLE orders (id INTEGER PRIMARY KEY, ref TEXT UNIQUE, row_checksum);
            CREATE TABLE line (order_id INTEGER REFERENCES orders, sku TEXT, qty INTEGER);""")
        self.write("orders.xml", "<Orders>" + "".join(
            f"<Order><Ref>R{n}</Ref><Line><Sku>a</Sku><Qty>1</Qty></Line>"
            "<Line><Sku>b</Sku><Qty>2</Qty></Line></Order>" for n in range(3)) + "</Orders>")
        self.open("orders.xml", "shop.db", see=["> orders"])
        self.press("Enter", "ref Ref")
        self.press("1", "Line (repeats)", re.compile("^ {3}Sku +6", re.MULTILINE))
        self.press("2 c", "> Line")
        self.press("Enter", "> line has a foreign key")
        self.press("Enter", "Child table line", "order_id (parent's id)", "qty Qty")
        self.assertNotIn("is left out", self.screen())
        self.press("p", "3 insert", "line: 2 inserted")
        self.run_job("line 6")
        self.assert_rows("SELECT count(*) FROM line", 6)
        self.assertTrue(self.read("orders.xml").startswith("<Orders>"))

    def test_a_part_that_does_not_repeat_today_can_fill_a_child_table(self):
        self.schema("""CREATE TABLE orders (id INTEGER PRIMARY KEY, ref TEXT UNIQUE, row_checksum);
            CREATE TABLE order_event (order_id INTEGER REFERENCES orders, kind TEXT);
            CREATE TABLE order_line (order_id INTEGER REFERENCES orders, sku TEXT);""")
        order = "<Order><Ref>R{}</Ref>{}</Order>".format
        line = "<Line><Sku>a</Sku></Line>"
        self.write("feed.xml", f"<Orders>{order(1, line)}{order(2, line)}</Orders>")
        self.open("feed.xml", "shop.db", see=["orders 0 rows"])
        self.type("orders", "> orders")
        self.press("Enter c", "> Line", "does not repeat")
        self.press("Enter", "> order_line")
        self.press("Enter", "sku Sku text", "their stored children are replaced")
        self.press("s Enter q", "ended 0")
        self.open("feed-2.xml", see=["sku Sku text", "All 2 fields are used"])
        self.write("feed.xml", f"<Orders>{order(1, line * 3)}</Orders>")
        self.rowsmith("run", "feed-2.xml")
        self.assert_rows("SELECT count(*) FROM order_line", 3)


class Server(Screen):
    on_postgres = True

    def test_a_preview_waits_to_be_asked_for(self):
        self.schema("CREATE TABLE item (id serial, sku text UNIQUE, name text, row_checksum text);")
        self.open_items()
        self.press("4", "A preview on a server", "p Preview")
        self.press("R", "not been previewed")
        self.assert_rows("SELECT is_called FROM item_id_seq", 0)
        self.press("Escape", "R says what")
        self.press("p", "2 insert", "All 2 rows")
        self.press("2 Down Down x 4", "OUT OF DATE")
        self.run_job()
        self.assert_rows("SELECT count(*) FROM item", 2)

    def test_a_row_count_that_is_an_estimate_says_so(self):
        self.schema(ITEM + "INSERT INTO item (sku) SELECT generate_series(1, 900);")
        self.open_items()
        self.press("C", "item about ")

    def test_a_url_that_fails_is_kept_to_be_mended(self):
        self.write("item.csv", feed([("A1", "Anvil")]))
        self.open("item.csv", self.db.url + "&frob=x", see=["choose another database"])
        self.press("Escape", "Choose a database")
        self.type("yz", "frob=xyz")

    def test_a_connection_is_made_step_by_step_and_its_password_goes_nowhere(self):
        self.schema(ITEM)
        self.write("item.csv", feed([("A1", "Anvil")]))
        url = urlsplit(self.db.url)
        settings = {name: values[0] for name, values in parse_qs(url.query).items()}
        self.open("item.csv", see=["new table"])
        self.press("Escape", "(a PostgreSQL server)")
        self.press("Down Enter", "step 1 of 5")
        for answer in (settings.get("host") or unquote(url.netloc.rpartition("@")[2]),
                       settings.get("port", ""), url.path[1:],
                       settings.get("user") or url.username or ""):
            self.type(answer + "\n")
        self.assertNotIn("s3cret", self.type("s3cret", "Password", "******"))
        self.assertNotIn("s3cret", self.press("Enter", "> item"))
        self.press("Enter s Enter", "Saved")
        self.run_job()
        self.assertNotIn("s3cret", self.press("q", "ended 0") + self.read("item.xml"))


class MariaDbServer(Screen):
    on_mariadb = True

    def test_a_connection_is_made_step_by_step_and_a_new_table_is_previewed_and_loaded(self):
        self.write("item.csv", feed([("A1", "Anvil")]))
        self.open("item.csv", see=["new table"])
        self.press("Escape", "(a MariaDB or MySQL server)")
        self.press("Down Down Enter", "MariaDB or MySQL, step 1 of 5")
        for answer in (self.db.socket, "", self.db.name, "root"):
            self.type(answer + "\n")
        self.press("Enter", "new table")
        self.press("Enter 4 p", "1 insert")
        self.assertEqual(self.db.tables(), [])
        self.run_job()
        self.assert_rows("SELECT sku, name FROM item", ("A1", "Anvil"))
