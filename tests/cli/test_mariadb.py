"""What is particular to MariaDB and MySQL. The server's defaults are lax on purpose."""

import random
import socket
import subprocess
from contextlib import closing

from harness import (IS_MYSQL, ITEM, ITEM_MAPS, ITEM_MATCH, MariaDb, MariaDbCase, MariaDbServer,
                     feed, maps, target)

SOURCE = '<source type="csv" path="feed.csv" trim="no"/>'

# A column, a value that it keeps, and values that the server would alter.
ALTERED = [
    ("VARCHAR(3)", "été", "abcd", "abc  "),
    ("CHAR(3)", " a", "a "),
    ("TINYTEXT", "é" * 127, "é" * 128, "é" * 127 + "  "),
    ("VARCHAR(9) CHARSET latin1", "€'\\é", "Ł"),
    ("VARCHAR(9) CHARSET utf8mb3", "Ł", "😀"),
    ("ENUM('Red', 'it''s')", "it's", "red", "1", "Red "),
    ("SET('a', 'b')", "a,b", "b,a", "a,a", "A", "3", "a,"),
    ("INT", "-2147483648", "2147483648", "1.5"),
    ("TINYINT UNSIGNED ZEROFILL", "25", "256", "-1"),
    ("BIT(3)", "7", "8"),
    ("YEAR", "1969", "69"),
    ("DECIMAL(5, 2)", "-999.9", "1.005", "1000"),
    ("FLOAT", "0.1", "16777217"),
    ("DOUBLE(6, 2)", "1.25", "1.255"),
    ("TIME(1)", "-100:30:00.5", "10:00:00.75", "930"),
    ("DATE", "2025-02-28", "2025-02-30", "0000-00-00"),
    ("DATETIME", "2025-12-31 23:59:59", "2025-12-31 23:59:59.5"),
    ("TIMESTAMP NOT NULL", "2025-06-30 12:00:00", "1969-07-20 20:17:00", None),
    *([("UUID", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", "a0eebc99")] * (not IS_MYSQL)),
    *([("JSON", '{"b": 1.5,"a": [2]}', '{"a": 1, "a": 2}', "[0.12345678901234567891]")] * IS_MYSQL),
]


class Values(MariaDbCase):
    def test_each_type_keeps_a_value_or_rejects_it(self):
        self.job(target(compare="fields"), source=SOURCE)
        for column, *values in ALTERED:
            with self.subTest(column):
                self.schema(f"CREATE TABLE item (sku INT PRIMARY KEY, name {column})")
                self.load(feed(enumerate(values)), inserted=1, rejected=len(values) - 1)
                self.load(unchanged=1, rejected=len(values) - 1)
                self.assert_rows("SELECT sku FROM item", 0)

    def test_bytes_must_fill_a_binary_column(self):
        self.schema("CREATE TABLE item (sku INT PRIMARY KEY, name BINARY(2), row_checksum TEXT)")
        self.job(target(ITEM_MATCH + maps("sku") + '<map from="name" to="name" format="hex"/>'))
        self.load(feed(enumerate(["5c00", "5c", "5c0000"])), inserted=1, rejected=2)
        self.assert_rows("SELECT name FROM item", b"\\\0")

    def test_a_source_gives_every_digit_and_byte(self):
        columns = "sku INT PRIMARY KEY, f FLOAT, u BIGINT UNSIGNED, b BIT(9), t LONGTEXT, x BLOB"
        self.schema(f"""CREATE TABLE item ({columns}); CREATE TABLE old ({columns});
            INSERT INTO old VALUES (1, 16777216, 18446744073709551615, 257, 'é', x'00ff'),
                (2, 1.2345678, 0, 0, repeat('\\😀', 9000), ''), (3, NULL, NULL, NULL, '', NULL)""")
        inside = ITEM_MATCH + maps(*"fbtx", "sku") + '<map from="u" to="u" type="decimal"/>'
        self.job(target(inside, compare="fields"), source='<source type="sql" table="old"/>')
        self.load(inserted=3)
        self.load(unchanged=3)
        query = "SELECT f + 0e0, u, b + 0, t, x FROM {} ORDER BY sku"
        self.assertEqual(self.db.rows(query.format("item")), self.db.rows(query.format("old")))

    def test_a_long_cell_in_a_source_spoils_no_other_cell_or_row(self):
        draw = random.Random(1)
        rows = [(sku, *(letter * draw.choice([1, 127, 128, 129, draw.randrange(1, 40 * sku)]) for letter in "ab"))
                for sku in range(1, 200)]
        columns = "sku INT PRIMARY KEY, a LONGTEXT, b LONGTEXT"
        self.schema(f"""CREATE TABLE item ({columns}); CREATE TABLE old ({columns});
            INSERT INTO old VALUES {", ".join(map(str, rows))}""")
        self.job(target(ITEM_MATCH + maps("sku", "a", "b"), compare="fields"),
                 source='<source type="sql" table="old"/>')
        self.load(inserted=len(rows))
        self.assertTrue(self.db.rows("SELECT * FROM item ORDER BY sku") == rows, "a value was altered")

    def test_no_limit_of_the_server_cuts_an_answer_silently(self):
        numbers = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i != {})"
        count = 900 if IS_MYSQL else 3000  # At its limit, MySQL fails by itself.

        def select(name):
            self.schema(ITEM)
            self.job(target(), source=f"""<source type="sql">{numbers.format(count)}
                SELECT count(*) sku, {name} name FROM n</source>""")

        select("length(group_concat(repeat('x', 999)))")
        self.load(inserted=1)
        self.assert_rows("SELECT sku, name FROM item", (str(count), str(count * 1000 - 1)))
        for name in ("length(group_concat(repeat('x', 9999)))", "repeat('x', count(*) * 9999)"):
            select(name)
            self.stopped(None, "cut the query's answer")

    def test_a_query_may_only_read(self):
        self.schema(ITEM + "INSERT INTO item (sku) VALUES ('a')")
        for query in ("DELETE FROM item", "SELECT 1 sku, 2 name; DELETE FROM item", "DROP TABLE item"):
            self.job(target(), source=f'<source type="sql">{query}</source>')
            self.refused("may only read")

    def test_a_row_over_the_packet_is_rejected_alone(self):
        self.schema("CREATE TABLE item (sku INT PRIMARY KEY, name LONGTEXT, row_checksum TEXT)")
        self.job(target())
        self.load(feed((n, "x" * (5 << 20 if n == 4 else 900_000)) for n in range(7)),
                  inserted=6, rejected=1)
        self.assert_said("max_allowed_packet")


class Tables(MariaDbCase):
    def test_timestamps_that_cannot_hold_a_versions_period_are_refused(self):
        self.write("feed.csv", "sku,name\nA1,bolt\n")
        for since, settings, phrase in [("ON UPDATE CURRENT_TIMESTAMP", "", "remove ON UPDATE"),
                                        ("", 'open-end="9999-12-31"', "outside the years")]:
            with self.subTest(phrase):
                self.schema(f"""CREATE TABLE item (sku TEXT, name TEXT,
                                since TIMESTAMP NULL {since}, till TIMESTAMP NULL)""")
                self.job(target(f"""{ITEM_MATCH}{ITEM_MAPS}
                    <versions start-column="since" end-column="till" {settings}/>"""))
                self.refused(phrase)

    def test_one_that_cannot_roll_back_is_refused(self):
        self.write("feed.csv", feed([("a", 1)]))
        self.job(target())
        self.schema("CREATE TABLE item (sku TEXT, name TEXT, row_checksum TEXT) ENGINE = MyISAM")
        self.refused("MyISAM", "cannot roll back")
        self.schema(ITEM + """CREATE TABLE log (v INT) ENGINE = MyISAM;
            CREATE TRIGGER t AFTER INSERT ON item FOR EACH ROW INSERT INTO log VALUES (1)""")
        self.refused('a trigger writes to "log"')

    def test_rows_without_a_key_are_written_one_at_a_time_and_undone(self):
        self.schema("""CREATE TABLE item (sku VARCHAR(9) COLLATE utf8mb4_general_ci, name TEXT,
                                          row_checksum TEXT);
            INSERT INTO item (sku, name) VALUES ('a', 'x'), ('a', 'x'), ('A', 'x'), ('b', 'x')""")
        before = self.db.rows("SELECT * FROM item")
        self.job(target(multi_match="all"), "<journal/>")
        self.load(feed([("a", "y"), ("c", "z")]), updated=1, inserted=1)
        self.assert_rows("SELECT name FROM item", "y", "y", "y", "x", "z")
        self.rowsmith("undo", "job.xml")
        self.assertCountEqual(self.db.rows("SELECT * FROM item"), before)

    def test_replace_empties_a_table_whose_rows_refer_to_each_other(self):
        tree = """CREATE TABLE item (sku INT PRIMARY KEY, name TEXT, whole INT REFERENCES item (sku));
            CREATE TABLE sale (sku INT REFERENCES item (sku));
            INSERT INTO item (sku, whole) VALUES (5, NULL), (9, 5), (1, 9), (7, 1), (3, 7), (4, 5);"""
        self.job(target(ITEM_MAPS, mode="replace"))
        self.schema(tree)
        self.load(feed([(2, "a")]), inserted=1, vanished=6)
        for obstacle in ("INSERT INTO sale VALUES (7)", "UPDATE item SET whole = 3 WHERE sku = 5"):
            self.schema(tree + obstacle)
            self.stopped(None, "cannot be emptied")
            self.assert_rows("SELECT count(*) FROM item", 6)

    def test_writers_share_a_table_only_if_they_cannot_lock_each_other_out(self):
        self.job(target(), '<commit size="20" threads="3"/>')
        self.write("feed.csv", feed((n % 70, "bad" if n % 9 == 0 else n) for n in range(200)))
        for key, writers in (("PRIMARY KEY", "3 writers"), ("UNIQUE", "one writer"), ("", "one writer")):
            self.schema(f"""CREATE TABLE item (sku INT {key}, name TEXT, row_checksum TEXT,
                                               CHECK (name <> 'bad'))""")
            self.rowsmith("check", "job.xml")
            self.assert_said(f"uses {writers}")
            self.load(inserted=70, updated=107, rejected=23)

    def test_creating_its_own_tables_commits_no_row(self):
        self.schema("CREATE TABLE item (sku VARCHAR(9) PRIMARY KEY, name TEXT CHECK (name <> 'bad'))")
        self.job(target(compare="fields"), "<journal/>", '<commit fallback="no"/>')
        self.stopped(feed((n, "bad" if n == 9000 else n) for n in range(9001)))
        self.assert_rows("SELECT count(*) FROM item", 0)

    def test_new_and_prepare_make_a_table_that_tells_keys_apart(self):
        self.write("feed.csv", "sku,price,day\nab,1.25,2025-01-31\nAB,2.5,2025-02-01\n")
        self.rowsmith("new", "feed.csv", self.db.url, "item", "--key", "sku", "--output", "job.xml")
        self.rowsmith("prepare", "job.xml")
        self.load(inserted=2)
        self.load(unchanged=2)

    def test_prepare_indexes_a_text_column_that_is_there(self):
        self.schema("CREATE TABLE item (sku TEXT, name TEXT)")
        self.write("feed.csv", feed([("a", 1)]))
        self.job(target())
        self.rowsmith("prepare", "job.xml")
        self.load(inserted=1)
        self.assertEqual(len(self.db.rows("SHOW INDEX FROM item")), 1)


class OwnSql(MariaDbCase):
    def setUp(self):
        super().setUp()
        self.schema(ITEM + """INSERT INTO item (sku) VALUES ('old');
            CREATE PROCEDURE wipe() TRUNCATE item""")
        self.write("feed.csv", feed([("a", 1)]))

    def test_what_would_commit_is_refused_by_name(self):
        self.job("<before>DELETE FROM item; TRUNCATE item</before>", target())
        self.rowsmith("check", "job.xml", status=2)
        self.assert_said("TRUNCATE")

    def test_a_procedure_cannot_commit(self):
        self.job("<before>DELETE FROM item; CALL wipe()</before>", target())
        self.refused("cannot commit")

    def test_a_source_sees_what_before_did(self):
        self.job("<before>CREATE TEMPORARY TABLE t AS SELECT 'a\\' sku, 1 name</before>", target(),
                 source='<source type="sql">SELECT * FROM t</source>')
        self.load(inserted=1)
        self.assert_rows("SELECT sku FROM item WHERE name = '1'", "a\\")

    def test_a_pattern_from_a_column_is_refused(self):
        self.job(target("<match>$sku$ LIKE 'sku'</match>" + ITEM_MAPS))
        self.refused("pattern of a LIKE")


class Connections(MariaDbCase):
    def setUp(self):
        super().setUp()
        self.write("feed.csv", feed([("a", 1)]))
        self.job(target())

    def check(self, url, status, *phrases):
        self.rowsmith("check", "job.xml", "--database", url, status=status)
        self.assert_said(*phrases)
        self.assertNotIn("hunter2", self.stdout + self.stderr)

    def test_no_message_shows_a_password(self):
        place = f"localhost/{self.db.name}?socket={self.db.socket}"
        user = "root" if IS_MYSQL else "nobody"  # MySQL refuses an unknown user in words that vary.
        self.check(f"mysql://{user}:hunter2@{place}", 1, "denied")
        self.check(f"mariadb://{user}@{place}&password=hunter2", 1, "denied")
        for password in ("hunter2%zz", "1/hunter2", "hunter2?x"):
            self.check(f"mariadb://nobody:{password}@{place}", 2, "malformed")

    def test_tls_is_required_and_verified_when_asked_for(self):
        for name in ("server", "other"):
            subprocess.run(["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj",
                            f"/O={name}/CN=127.0.0.1", "-keyout", f"{name}.key", "-out", f"{name}.crt"],
                           cwd=self.folder, check=True, capture_output=True)
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        server = MariaDbServer(f"--ssl-cert={self.folder}/server.crt", "--skip-networking=0",
                               f"--ssl-key={self.folder}/server.key", f"--port={port}",
                               "--bind-address=127.0.0.1")
        self.addCleanup(server.close)
        with closing(MariaDb(server.create_database("shop"))) as shop:
            shop.execute(ITEM + """CREATE USER ada@'127.0.0.1' IDENTIFIED BY 'hunter2' REQUIRE SSL;
                                   GRANT ALL ON shop.* TO ada@'127.0.0.1'""")
        url = f"mariadb://ada:hunter2@127.0.0.1:{port}/shop"
        self.check(url, 0)
        self.check(f"{url}?sslmode=disable", 1, "denied")
        self.check(f"{url}?sslmode=require", 0)
        self.check(f"{url}?sslmode=verify-full&sslrootcert=server.crt", 0)
        self.check(f"{url}?sslmode=verify-full&sslrootcert=other.crt", 1, "certificate")
        self.check(f"{url}?sslmode=verify-ca", 1, "certificate")
        self.check(f"{url}?sslmode=yes", 2, "sslmode")
        if not IS_MYSQL:
            self.check(f"{self.db.url}&sslmode=require", 1, "does not offer TLS")
