"""SQLite and PostgreSQL behind one interface, so that one test serves both."""

import ctypes
import functools
import sqlite3
from contextlib import closing


class Sqlite:
    """A database file. No connection stays open between calls."""

    serial_key = "INTEGER PRIMARY KEY AUTOINCREMENT"
    blob = "BLOB"

    def __init__(self, path):
        self.path = path
        self.url = f"sqlite:{path.name}"

    def connect(self):
        """A connection of the caller's own, with no implicit transactions."""
        return sqlite3.connect(self.path, timeout=60, isolation_level=None)

    def execute(self, script):
        with closing(self.connect()) as connection:
            connection.executescript(f"PRAGMA synchronous = OFF; {script}")

    def rows(self, query):
        with closing(self.connect()) as connection:
            return connection.execute(query).fetchall()

    def tables(self):
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        return sorted(name for (name,) in self.rows(query))

    def snapshot(self):
        """Something that compares equal for as long as nothing is written."""
        files = (self.path, self.path.with_name(f"{self.path.name}-wal"))
        return [file.read_bytes() if file.exists() else b"" for file in files]

    def clear(self):
        for suffix in ("", "-journal", "-wal", "-shm"):
            self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)

    def close(self):
        """There is nothing to release."""


@functools.cache
def libpq():
    library = ctypes.CDLL("libpq.so.5")
    pointer, text, number = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int
    for name, result, *parameters in [
        ("PQconnectdb", pointer, text), ("PQstatus", number, pointer), ("PQfinish", None, pointer),
        ("PQerrorMessage", text, pointer), ("PQexec", pointer, pointer, text),
        ("PQresultStatus", number, pointer), ("PQclear", None, pointer),
        ("PQntuples", number, pointer), ("PQnfields", number, pointer),
        ("PQftype", number, pointer, number), ("PQgetvalue", text, pointer, number, number),
        ("PQgetisnull", number, pointer, number, number),
    ]:
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


CONNECTION_OK, FATAL_ERROR = 0, 7

# By type OID, into what SQLite would give for the same value. Any other type stays text.
DECODERS = {
    16: lambda text: int(text == "t"),
    17: lambda text: bytes.fromhex(text[2:]),
    20: int, 21: int, 23: int, 700: float, 701: float,
    1700: lambda text: float(text) if "." in text else int(text),
}


class Postgres:
    """One session, opened when first needed and again after close()."""

    serial_key = "serial PRIMARY KEY"
    blob = "bytea"

    def __init__(self, url):
        self.url = url
        self.session = None

    def connect(self):
        """A session of the caller's own, with execute() and close()."""
        return Postgres(self.url)

    def _open(self):
        self.session = libpq().PQconnectdb(self.url.encode())
        if libpq().PQstatus(self.session) != CONNECTION_OK:
            message = libpq().PQerrorMessage(self.session).decode()
            self.close()
            raise ConnectionError(message)
        self.execute("SET client_min_messages = error; SET client_encoding = UTF8;"
                     "SET TimeZone = UTC; SET lock_timeout = '60s'")

    @staticmethod
    def _cell(result, row, column):
        if libpq().PQgetisnull(result, row, column):
            return None
        decode = DECODERS.get(libpq().PQftype(result, column), str)
        return decode(libpq().PQgetvalue(result, row, column).decode())

    def rows(self, query):
        if not self.session:
            self._open()
        result = libpq().PQexec(self.session, query.encode())
        try:
            if libpq().PQresultStatus(result) == FATAL_ERROR:
                raise RuntimeError(f"{libpq().PQerrorMessage(self.session).decode()}in: {query}")
            columns = range(libpq().PQnfields(result))
            return [tuple(self._cell(result, row, column) for column in columns)
                    for row in range(libpq().PQntuples(result))]
        finally:
            libpq().PQclear(result)

    def execute(self, script):
        self.rows(script)

    def tables(self):
        return sorted(name for (name,) in self.rows("""
            SELECT oid::regclass FROM pg_class WHERE relkind = 'r'
            AND relnamespace::regnamespace::text !~ '^(pg_|information_schema)'"""))

    def snapshot(self):
        """Something that compares equal for as long as nothing is written."""
        return {table: self.rows(f"SELECT xmin, t::text FROM {table} t ORDER BY 2")
                for table in self.tables()}

    def clear(self):
        """Leave the database as new, whatever the last test left running or prepared."""
        self.execute("""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                        WHERE datname = current_database() AND pid <> pg_backend_pid()""")
        for (name,) in self.rows("""SELECT quote_literal(gid) FROM pg_prepared_xacts
                                    WHERE database = current_database()"""):
            self.execute(f"ROLLBACK PREPARED {name}")
        for (name,) in self.rows("""SELECT quote_ident(nspname) FROM pg_namespace
                                    WHERE nspname !~ '^(pg_|information_schema)'"""):
            self.execute(f"DROP SCHEMA {name} CASCADE")
        self.execute("CREATE SCHEMA public")

    def close(self):
        libpq().PQfinish(self.session)
        self.session = None
