"""SQLite takes many new rows in one statement. Each must fare as it would have alone."""

import sqlite3
from contextlib import closing

from harness import Case, feed, target

TOGETHER = 32
# One bad row at each place in a statement, then two side by side, then a whole statement of them.
SCATTERED = {place * (TOGETHER + 1) for place in range(TOGETHER)}
BAD = SCATTERED | {1060, 1061} | set(range(1088, 1088 + TOGETHER))
ROWS = 1170


class Bulk(Case):
    def append(self, schema, rows):
        """Load (id, name) pairs, and expect what inserting them one by one leaves."""
        with closing(sqlite3.connect(":memory:")) as model:
            model.execute("PRAGMA foreign_keys = ON")
            model.executescript(schema)
            refused = [line for line, row in enumerate(rows, 2) if not self.insert(model, row)]
            tables = [name for name, in model.execute("SELECT DISTINCT tbl_name FROM sqlite_master")]
            expected = {name: model.execute(f"SELECT * FROM {name}").fetchall() for name in tables}
        self.schema(schema)
        self.job(target('<map from="id" to="id" empty="keep"/>'
                        '<map from="name" to="name" empty="keep"/>', mode="append"),
                 '<rejects path="bad.csv"/>')
        self.load(feed(rows, ("id", "name")), inserted=len(rows) - len(refused),
                  rejected=len(refused))
        for name, stored in expected.items():
            self.assert_rows(f"SELECT * FROM {name}", *stored)
        if refused:
            self.assertEqual([int(row["rowsmith_line"]) for row in self.read_csv("bad.csv")], refused)
        return len(refused)

    @staticmethod
    def insert(model, row):
        given = {name: value for name, value in zip(("id", "name"), row) if value is not None}
        sql = f"INSERT INTO item ({', '.join(given)}) VALUES ({', '.join('?' * len(given))})"
        try:
            return model.execute(sql, list(given.values())).rowcount
        except sqlite3.DatabaseError:
            return 0

    def test_a_row_is_refused_alone_wherever_it_stands(self):
        rows = [(n, "bad" if n in BAD else f'"{n}"') for n in range(ROWS)]
        for definition in [
            "name TEXT CHECK (name <> 'bad'))",
            "name TEXT CHECK (json(name) IS NOT NULL))",
            "name TEXT, good NOT NULL AS (nullif(name, 'bad')))",
            "name TEXT); CREATE INDEX by_json ON item (json(name))",
            "name TEXT UNIQUE); INSERT INTO item VALUES (-1, 'bad')",
            "name TEXT UNIQUE ON CONFLICT IGNORE); INSERT INTO item VALUES (-1, 'bad')",
            "name TEXT UNIQUE) WITHOUT ROWID; INSERT INTO item VALUES (-1, 'bad')",
            "name TEXT, boss REFERENCES item AS (iif(name = 'bad', -1, NULL)))",
        ]:
            with self.subTest(definition):
                schema = f"CREATE TABLE item (id INTEGER PRIMARY KEY, {definition};"
                self.assertEqual(self.append(schema, rows), len(BAD))

    def test_a_row_may_collide_with_one_in_its_own_statement(self):
        rows = [(n - 1 if n % 11 == 10 else n, "x") for n in range(110)]
        self.assertEqual(self.append("CREATE TABLE item (id INTEGER PRIMARY KEY, name)", rows), 10)

    def test_the_highest_id_ever_used_is_remembered(self):
        table = """CREATE TABLE item (id INTEGER PRIMARY KEY AUTOINCREMENT,
                                      name TEXT CHECK (name <> 'bad'));"""
        for history in ("", "INSERT INTO item VALUES (500, 'gone'); DELETE FROM item;"):
            for number in (lambda n: None, lambda n: n + 1, lambda n: 99 - n):
                rows = [(number(n), "good" if n < 20 else "bad") for n in range(TOGETHER)]
                self.assertEqual(self.append(table + history, rows), TOGETHER - 20)

    def test_a_value_that_is_left_out_takes_its_default(self):
        schema = "CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT DEFAULT 'nameless')"
        rows = [(n, None if n in SCATTERED or n > 1050 else "x") for n in range(ROWS)]
        self.assertEqual(self.append(schema, rows + [(None, "numberless")] * 70), 0)

    def test_a_default_is_worked_out_for_each_row(self):
        self.schema("CREATE TABLE item (name TEXT, token UNIQUE DEFAULT (hex(randomblob(16))))")
        self.job(target('<map from="name" to="name"/>', mode="append"))
        self.load("name\n" + "x\n" * 100, inserted=100)
