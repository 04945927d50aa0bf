"""What is particular to PostgreSQL: its servers, foreign tables, and types with many spellings."""

from urllib.parse import parse_qs, urlsplit

from harness import ITEM, ITEM_MATCH, PostgresCase, feed, maps, target


class Servers(PostgresCase):
    def socket_and_database(self):
        url = urlsplit(self.db.url)
        return parse_qs(url.query)["host"][0], url.path[1:]

    def test_a_url_with_several_hosts_fails_over(self):
        socket, database = self.socket_and_database()
        self.schema(ITEM)
        self.job(target())
        url = f"postgresql://tester@/{database}?host={self.folder},{socket}"
        self.load(feed([("a", "apple")]), "--database", url, inserted=1)

    def test_a_foreign_table_is_a_target_like_any(self):
        socket, database = self.socket_and_database()
        self.schema(f"""
            CREATE TABLE far (sku text UNIQUE, name text CHECK (name <> 'bad'), row_checksum text);
            CREATE EXTENSION postgres_fdw;
            CREATE SERVER there FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{socket}', dbname '{database}');
            CREATE USER MAPPING FOR tester SERVER there OPTIONS (user 'tester');
            CREATE FOREIGN TABLE item (sku text, name text, row_checksum text)
                SERVER there OPTIONS (table_name 'far')""")
        self.job(target())
        rows = [(n, "bad" if n == 70 else "old") for n in range(100)]
        self.load(feed([*rows, (3, "again")]), inserted=99, rejected=1, updated=1)
        self.load(feed([(3, "new"), (4, "old"), (3, "newer")]), updated=2, unchanged=1)
        self.assert_rows("SELECT sku, name FROM far WHERE name <> 'old'", ("3", "newer"))


class Spellings(PostgresCase):
    def test_another_spelling_of_a_stored_value_is_no_change(self):
        fields = ("sku", "facts", "seen")
        self.schema("CREATE TABLE item (sku uuid PRIMARY KEY, facts jsonb, seen timestamptz)")
        self.job(target(ITEM_MATCH + maps(*fields), compare="fields"))
        sku = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
        self.load(feed([(sku, '{"b":1,"a":[true]}', "2024-01-31T09:30:00+02:00"),
                        (sku.upper(), '{ "a": [true], "b": 1 }', "2024-01-31 07:30:00"),
                        (sku.replace("a", "b"), "{oops", "2024-01-31 07:30:00")], fields),
                  inserted=1, unchanged=1, rejected=1)
        self.load(feed([(sku, '{"b":2,"a":[true]}', "2024-01-31 07:30:00")], fields), updated=1)

    def test_a_time_is_neither_rounded_nor_changed_by_its_spelling(self):
        self.schema("CREATE TABLE item (sku time(1) PRIMARY KEY, name time)")
        self.job(target(ITEM_MATCH + maps("sku", "name"), compare="fields"))
        same = ["21:30", "21:30:00.000", "9:30 pm", "09:30:00 PM"]
        changed = ["09:30:00.25", "09:30+02", "23:59:60", "25:00", "now"]
        rows = feed((time, time) for time in [*same, "12:05 AM", "00:05:00.5", *changed])
        self.load(rows, inserted=3, unchanged=3, rejected=5)
        self.load(unchanged=6, rejected=5)
        self.assert_rows("SELECT name FROM item ORDER BY 1", "00:05:00", "00:05:00.5", "21:30:00")
