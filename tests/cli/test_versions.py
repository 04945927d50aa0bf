"""<versions>: each change of a row closes its open version and begins another."""

import datetime
import os
import random

from harness import ITEM_MAPS, ITEM_MATCH, EachDatabase, feed, target

SEEDS = int(os.environ.get("ROWSMITH_TEST_SEEDS", 2))
PERIOD = 'start-column="since" end-column="until"'
HISTORY = """SELECT sku, name, CAST(since AS TEXT), CAST(until AS TEXT) FROM item
             ORDER BY sku, since, until IS NULL"""
CLOSE = '<missing action="close" limit="100%"/>'


def dated(*rows):
    return feed(rows, ("sku", "name", "on"))


class Versions(EachDatabase):
    def prepare(self, settings='at="$on$"', inside="", beside=(), kind="DATE", more=""):
        self.schema(f"""CREATE TABLE item (id {self.db.serial_key}, sku TEXT,
            name TEXT CHECK (name <> 'bad'), desk TEXT DEFAULT 'none', since {kind} NOT NULL,
            until {kind}, live BOOLEAN, row_checksum TEXT); {more}""")
        self.job(target(f"{ITEM_MATCH}{ITEM_MAPS}<versions {PERIOD} {settings}/>{inside}"), *beside)

    def test_a_change_closes_the_open_version_and_carries_other_columns(self):
        self.prepare('at="$on$" current-column="live"')
        self.load(dated(("A", "bolt", "2024-01-01"), ("B", "nut", "2024-01-01")), inserted=2)
        self.db.execute("UPDATE item SET desk = 'D1' WHERE sku = 'A'")
        summary = self.load(dated(("A", "screw", "2024-03-01"), ("B", "nut", "2024-03-01")),
                            updated=1, unchanged=1)
        self.assertEqual(summary["tables"], {"item": 2})
        self.assert_rows(HISTORY, ("A", "bolt", "2024-01-01", "2024-03-01"),
                         ("A", "screw", "2024-03-01", None), ("B", "nut", "2024-01-01", None))
        self.assert_rows("SELECT name, desk FROM item WHERE live ORDER BY sku",
                         ("screw", "D1"), ("nut", "none"))
        self.rowsmith("verify", "job.xml")
        self.rowsmith("check", "job.xml")
        self.assertNotIn("required", self.stdout + self.stderr)

    def test_values_decide_whatever_the_checksum(self):
        self.prepare()
        self.load(dated(("A", "bolt", "2024-01-01"), ("B", "nut", "2024-01-01")), inserted=2)
        self.db.execute("""UPDATE item SET row_checksum = NULL WHERE sku = 'A';
                           UPDATE item SET name = 'edited' WHERE sku = 'B'""")
        self.load(dated(("A", "bolt", "2024-02-01"), ("B", "nut", "2024-02-01")),
                  unchanged=1, updated=1)
        self.assert_rows("SELECT count(*) FROM item", 3)

    def test_a_refused_version_leaves_the_open_one_open(self):
        self.prepare()
        self.load(dated(*((n, "old", "2024-01-01") for n in range(9))), inserted=9)
        self.load(dated(*((n, "bad" if n % 4 == 1 else "new", "2024-02-01") for n in range(9))),
                  updated=7, rejected=2)
        self.assert_rows("SELECT sku FROM item WHERE name = 'old' AND until IS NULL ORDER BY 1",
                         "1", "5")
        self.assert_rows("SELECT count(*) FROM item", 16)

    def test_a_row_without_a_time_is_rejected_and_can_be_fed_back(self):
        self.prepare(inside=CLOSE, beside=['<rejects path="bad.csv"/>'])
        self.load(dated(("A", "bolt", "soon"), ("B", "nut", None), ("C", "pin", "2024-01-01")),
                  inserted=1, rejected=2)
        mended = self.read("bad.csv").replace("bolt,soon", "bolt,2024-01-02")
        self.load(mended, "--source", "mended.csv", file="mended.csv", inserted=1, rejected=1)
        self.assert_rows("SELECT sku FROM item WHERE until IS NULL ORDER BY 1", "A", "C")

    def test_open_end_stands_in_for_null(self):
        self.prepare('at="$on$" open-end="9999-12-31"', CLOSE,
                     kind="DATETIME" if self.on_mariadb else "TIMESTAMP")
        self.load(dated(("A", "bolt", "2024-01-01"), ("B", "nut", "2024-01-01")), inserted=2)
        self.db.execute("UPDATE item SET until = '9999-12-31' WHERE sku = 'A'")
        self.load(dated(("A", "screw", "2024-01-01 12:00")), updated=1, vanished=1)
        self.load(None, "--plain", unchanged=1)
        self.assert_rows("SELECT name FROM item WHERE until > '9000-01-01'", "screw")

    def test_a_vanished_row_is_closed_once_and_inserted_when_it_returns(self):
        self.prepare(inside=CLOSE)
        stays = ("A", "bolt", "2024-01-01")
        self.load(dated(stays, ("B", "nut", "2024-01-01"), ("C", "pin", "2990-01-01")), inserted=3)
        self.load(dated(stays), unchanged=1, vanished=2)
        self.load(unchanged=1)
        self.assert_rows("SELECT sku FROM item WHERE until = since", "C")
        self.load(dated(stays, ("B", "nut", "2024-06-01")), unchanged=1, rejected=1)
        self.load(dated(stays, ("B", "nut", "2900-01-01")), unchanged=1, inserted=1)
        self.assert_rows("SELECT count(*) FROM item", 4)

    def test_a_flow_never_removes_a_version_or_opens_a_second(self):
        self.prepare("", "<flow>$on$</flow>")
        self.load(dated(("A", "bolt", "insert"), ("A", "bolt", "insert"), ("B", "nut", "upsert"),
                        ("B", None, "delete"), ("B", None, "delete")),
                  inserted=2, unchanged=1, deleted=1, skipped=1)
        self.assert_rows("SELECT sku FROM item WHERE until IS NOT NULL", "B")
        self.assert_rows("SELECT count(*) FROM item", 2)

    def test_undo_opens_the_closed_versions_again(self):
        one_open = "CREATE UNIQUE INDEX one_open ON item (sku) WHERE until IS NULL"
        if self.on_mariadb:
            one_open = """ALTER TABLE item ADD open_sku TEXT
                          AS (IF(until IS NULL, sku, NULL)) STORED UNIQUE"""
        self.prepare(inside=CLOSE, beside=["<journal/>"], more=one_open)
        self.load(dated(("A", "bolt", "2024-01-01"), ("B", "nut", "2024-01-01")), inserted=2)
        before = self.db.rows("SELECT * FROM item ORDER BY id")
        self.load(dated(("A", "screw", "2024-02-01"), ("A", "pin", "2024-03-01"),
                        ("A", "peg", "2024-03-01")), updated=3, vanished=1)
        self.rowsmith("undo", "job.xml")
        self.assertEqual(self.db.rows("SELECT * FROM item ORDER BY id"), before)

    def test_explain_looks_only_at_the_open_version(self):
        self.prepare()
        self.load(dated(("A", "bolt", "2024-01-01"), ("A", "screw", "2024-02-01")),
                  inserted=1, updated=1)
        self.write("feed.csv", dated(("A", "pin", "2024-03-01")))
        self.rowsmith("explain", "job.xml", "--line", 2)
        self.assert_said("screw", "a new version begins")
        self.assertNotIn("bolt", self.stdout)

    def test_prepare_makes_a_table_that_takes_several_versions(self):
        self.prepare('at="$on$" current-column="live"')
        self.db.clear()
        self.rowsmith("prepare", "job.xml")
        self.load(dated(("A", "bolt", "2024-01-01"), ("A", "screw", "2024-02-01")),
                  inserted=1, updated=1)

    def test_what_cannot_keep_versions_is_refused(self):
        self.write("feed.csv", dated())
        for options, phrase in (
                ({"inside": '<missing action="delete"/>'}, "can only be closed"),
                ({"inside": '<xref label="L" from="sku"/>'}, "<xref>"),
                ({"inside": '<map from="on" to="until"/>'}, "filled by <versions>"),
                ({"settings": 'current-column="until"'}, "named twice"),
                ({"settings": 'open-end="never"'}, "open-end"),
                ({"kind": "INTEGER"}, "cannot hold a version's period"),
                ({"more": "CREATE UNIQUE INDEX one ON item (sku)"}, "second version")):
            with self.subTest(phrase):
                self.prepare(**options)
                self.refused(phrase)

    def test_periods_neither_overlap_nor_leave_a_gap(self):
        """Against a model, in which a gap can only follow a close by <missing> or the flow."""
        today = datetime.datetime.now(datetime.timezone.utc).date()
        for seed in range(SEEDS):
            chance, model = random.Random(seed), {}
            self.prepare(inside='<flow>IF($name$ = "gone", "delete", "upsert")</flow>' + CLOSE,
                         beside=[chance.choice(["", '<commit size="7"/>'])])
            for night in range(6):
                # All are days ahead, so that a close falls on its version's start, whatever the date.
                rows = [(f"K{chance.randrange(12):02}", chance.choice([*"aabbcc", "bad", "gone"]),
                         str(today + datetime.timedelta(2 + 2 * night + chance.randrange(6))))
                        for _ in range(30)]
                counts = apply_to_model(model, rows)
                self.load(dated(*rows), *chance.choice([(), ("--plain",)]), **counts)
                stored = self.db.rows(HISTORY.replace("until IS NULL", "id"))
                self.assertEqual(stored, [(sku, *version) for sku in sorted(model)
                                          for version in model[sku]], f"seed {seed}")
                for earlier, later in zip(stored, stored[1:]):
                    if earlier[0] == later[0]:
                        self.assertIsNotNone(earlier[3], "only the last version may be open")
                        self.assertLessEqual(earlier[3], later[2])
                        self.assertIn(earlier[3], (later[2], earlier[2]))


def apply_to_model(model, rows):
    """`model` has each key's versions, as [name, since, until]. Gives the run's counts."""
    counts = {}

    def count(outcome):
        counts[outcome] = counts.get(outcome, 0) + 1

    for sku, name, on in rows:
        count(apply_row(model.setdefault(sku, []), name, on))
    for sku in model.keys() - {row[0] for row in rows}:
        if apply_row(model[sku], "gone", None) == "deleted":
            count("vanished")
    return counts


def apply_row(versions, name, on):
    last = versions[-1] if versions else None
    if not last or last[2]:
        if name == "gone":
            return "skipped"
        if name == "bad" or last and on < last[2]:
            return "rejected"
        versions.append([name, on, None])
        return "inserted"
    if name == "gone":
        last[2] = last[1]
        return "deleted"
    if name == last[0]:
        return "unchanged"
    if name == "bad" or on < last[1]:
        return "rejected"
    if on == last[1]:
        last[0] = name
    else:
        last[2] = on
        versions.append([name, on, None])
    return "updated"
