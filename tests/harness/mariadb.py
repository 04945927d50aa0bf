"""A throwaway MariaDB or MySQL server on a socket in its own folder, and sessions with it."""

import ctypes
import functools
import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

MYSQL_BIN = os.environ.get("ROWSMITH_TEST_MYSQL_BIN")
IS_MYSQL = bool(MYSQL_BIN)
EXACT_COLLATION = "utf8mb4_0900_bin" if IS_MYSQL else "utf8mb4_nopad_bin"

# The first five are unkind on purpose.
SETTINGS = ["--sql-mode=", "--character-set-server=latin1", "--default-time-zone=+05:00",
            "--max-allowed-packet=4M", "--autocommit=0", "--skip-networking", "--skip-log-bin",
            "--innodb-flush-log-at-trx-commit=2", "--innodb-file-per-table=0",
            "--innodb-doublewrite=0", "--performance-schema=0", "--loose-mysqlx=0",
            "--loose-debug-no-sync"]


class MariaDbServer:
    """Running once made. close() stops it and removes its files."""

    def __init__(self, *settings):
        self.home = Path(tempfile.mkdtemp(prefix="rowsmith-my-"))
        # A server that starts removes the temporary tables in its tmpdir, whoever made them.
        common = ["--no-defaults", f"--datadir={self.home}/data", f"--tmpdir={self.home}",
                  "--innodb-log-file-size=16M", *(["--user=root"] if os.geteuid() == 0 else [])]
        if IS_MYSQL:
            server = Path(MYSQL_BIN, "mysqld")
            install = [server, *common, "--initialize-insecure"]
        else:
            server = shutil.which("mariadbd") or "/usr/sbin/mariadbd"
            install = ["mariadb-install-db", *common, "--skip-test-db",
                       "--auth-root-authentication-method=normal"]
        subprocess.run(install, check=True, capture_output=True)
        self.command = [server, *common, *SETTINGS, *settings, f"--socket={self.home}/socket",
                        f"--log-error={self.home}/log"]
        self.start()

    def url(self, database="mysql"):
        return f"mariadb://root@localhost/{database}?socket={self.home}/socket"

    def create_database(self, name):
        """Add an empty database, and give its URL."""
        with closing(MariaDb(self.url())) as server:
            server.execute(f'CREATE DATABASE "{name}"')
        return self.url(name)

    def start(self):
        self.process = subprocess.Popen(self.command, stderr=subprocess.DEVNULL)
        while self.process.poll() is None:
            try:
                with closing(MariaDb(self.url())) as server:
                    return server.execute("SELECT 1")
            except ConnectionError:
                time.sleep(0.02)
        raise RuntimeError(f"the server did not start: {(self.home / 'log').read_text()}")

    def crash(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.crash()
        shutil.rmtree(self.home)


class Field(ctypes.Structure):
    _fields_ = [("names", ctypes.c_char_p * 7), ("lengths", ctypes.c_ulong * 2),
                ("sizes_and_flags", ctypes.c_uint * 9), ("character_set", ctypes.c_uint),
                ("type", ctypes.c_int)]


@functools.cache
def libmariadb():
    library = ctypes.CDLL("libmariadb.so.3")
    pointer, text, number = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int
    for name, result, *parameters in [
        ("init", pointer, pointer), ("close", None, pointer), ("error", text, pointer),
        ("real_connect", pointer, pointer, text, text, text, text, number, text, ctypes.c_ulong),
        ("query", number, pointer, text), ("next_result", number, pointer),
        ("store_result", pointer, pointer), ("free_result", None, pointer),
        ("num_fields", number, pointer), ("fetch_row", ctypes.POINTER(pointer), pointer),
        ("fetch_lengths", ctypes.POINTER(ctypes.c_ulong), pointer),
        ("fetch_field_direct", ctypes.POINTER(Field), pointer, number),
    ]:
        function = getattr(library, f"mysql_{name}")
        function.restype, function.argtypes = result, parameters
    return library


MULTI_STATEMENTS, BINARY, FIRST_STRING_TYPE = 1 << 16, 63, 249

# By type, into what SQLite would give for the same value.
DECODERS = {
    **dict.fromkeys((1, 2, 3, 8, 9, 13), int), 4: float, 5: float,
    246: lambda text: float(text) if b"." in text else int(text),
}


def decode(field, data):
    if field.type in DECODERS:
        return DECODERS[field.type](data)
    is_bytes = field.character_set == BINARY and field.type >= FIRST_STRING_TYPE
    return data if is_bytes else data.decode()


def spell_here(sql):
    """What tests write for the other databases: here TEXT is no key or cast, and a plain
    NUMERIC has no fraction."""
    sql = sql.replace(" AS TEXT)", " AS CHAR)")
    sql = re.sub(r"\bNUMERIC\b(?!\()", "DECIMAL(40, 10)", sql)
    if IS_MYSQL:  # It ignores a REFERENCES that is part of a column.
        sql = re.sub(r"( ADD (?!FOREIGN|CONSTRAINT|COLUMN)(\w+) [\w ]+) REFERENCES",
                     r"\1, ADD FOREIGN KEY (\2) REFERENCES", sql)
        sql = re.sub(r"([(,]\s*(?!FOREIGN)(\w+) [\w ]+) REFERENCES",
                     r"\1, FOREIGN KEY (\2) REFERENCES", sql)
    has_keys = re.search(r"\b(KEY|UNIQUE|INDEX)\b", sql)
    return re.sub(r"\b(TEXT|text)\b", "VARCHAR(300)", sql) if has_keys else sql


class MariaDb:
    """One session, opened when first needed and again after close(). It reads standard SQL."""

    serial_key = "INTEGER AUTO_INCREMENT PRIMARY KEY"
    blob = "LONGBLOB"

    def __init__(self, url):
        self.url = url
        self.name = urlsplit(url).path[1:]
        self.socket = parse_qs(urlsplit(url).query)["socket"][0]
        self.session = None

    def connect(self):
        """A session of the caller's own, with execute() and close()."""
        return MariaDb(self.url)

    def _open(self):
        self.session = libmariadb().mysql_init(None)
        if not libmariadb().mysql_real_connect(self.session, b"localhost", b"root", b"",
                                               self.name.encode(), 0, self.socket.encode(),
                                               MULTI_STATEMENTS):
            message = libmariadb().mysql_error(self.session).decode()
            self.close()
            raise ConnectionError(message)
        self.execute("""SET NAMES utf8mb4; SET autocommit = 1, time_zone = '+00:00', sql_mode =
            'ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES'""")

    @staticmethod
    def _read(result):
        library = libmariadb()
        fields = [library.mysql_fetch_field_direct(result, column)[0]
                  for column in range(library.mysql_num_fields(result))]
        while row := library.mysql_fetch_row(result):
            lengths = library.mysql_fetch_lengths(result)
            yield tuple(row[n] and decode(field, ctypes.string_at(row[n], lengths[n]))
                        for n, field in enumerate(fields))

    def rows(self, query):
        if not self.session:
            self._open()
        library, rows = libmariadb(), []
        done = library.mysql_query(self.session, spell_here(query).encode())
        while not done:
            if result := library.mysql_store_result(self.session):
                rows = list(self._read(result))
                library.mysql_free_result(result)
            done = library.mysql_error(self.session) or library.mysql_next_result(self.session)
        if message := library.mysql_error(self.session):
            raise RuntimeError(f"{message.decode()} in: {query}")
        return rows

    def execute(self, script):
        if script.strip():
            self.rows(script)

    def tables(self):
        return sorted(row[0] for row in self.rows("SHOW FULL TABLES") if row[1] != "VIEW")

    def snapshot(self):
        """Something that compares equal for as long as nothing is written."""
        return {table: self.rows(f'SELECT * FROM "{table}"') for table in self.tables()}

    def others(self):
        """The numbers of the database's other sessions."""
        return [number for (number,) in self.rows("""SELECT id FROM information_schema.processlist
            WHERE db = database() AND id <> connection_id()""")]

    def clear(self):
        """Leave the database as new, whatever the last test left running."""
        for number in self.others():
            try:
                self.execute(f"KILL {number}")
            except RuntimeError:
                pass  # It has ended by itself.
        self.execute(f"""DROP DATABASE "{self.name}";
            CREATE DATABASE "{self.name}" COLLATE {EXACT_COLLATION}; USE "{self.name}";""")

    def close(self):
        libmariadb().mysql_close(self.session)
        self.session = None
