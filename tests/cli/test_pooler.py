"""PgBouncer: a pool of whole sessions works, and any other is refused before it is touched."""

import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from harness import ITEM, Postgres, PostgresCase, target
from harness.cluster import SERVER_USER

PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
SESSION = """SELECT name, setting FROM pg_settings WHERE name <> 'application_name'
             UNION ALL SELECT name, statement FROM pg_prepared_statements
             UNION ALL SELECT locktype, objid::text FROM pg_locks WHERE locktype = 'advisory'
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""


def is_listening(path):
    """A socket's file exists a moment before it accepts connections."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


@unittest.skipUnless(PGBOUNCER, "pgbouncer is not installed")
class Pooler(PostgresCase):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.job(target(), "<journal/>")
        self.write("feed.csv", "sku,name\nA,1\n")

    def pool(self, mode, size, in_turn=False):
        """The URL of a new pool, all of whose sessions are open."""
        home = Path(tempfile.mkdtemp(prefix="rowsmith-pool-"))
        self.addCleanup(shutil.rmtree, home)
        if SERVER_USER:
            shutil.chown(home, SERVER_USER)
        server = parse_qs(urlsplit(self.db.url).query)["host"][0]
        (home / "ini").write_text(
            f"[databases]\n* = host={server} user=tester\n[pgbouncer]\nunix_socket_dir = {home}\n"
            f"listen_port = 5432\nauth_type = any\npool_mode = {mode}\n"
            f"default_pool_size = {size}\nserver_round_robin = {int(in_turn)}\n")
        process = subprocess.Popen([PGBOUNCER, "-q", "ini"], user=SERVER_USER, cwd=home)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        self.wait_for(lambda: is_listening(home / ".s.PGSQL.5432"))
        url = self.db.url.replace(server, str(home))
        clients = [Postgres(url) for _ in range(size)]
        for client in clients:
            client.execute("BEGIN")
        for client in clients:
            client.execute("COMMIT")
            client.close()
        return url

    def test_a_pool_that_shares_sessions_is_refused_and_left_as_it_was(self):
        for size, in_turn in [(1, False), (2, False), (2, True), (3, True)]:
            with self.subTest(size=size, in_turn=in_turn):
                url = self.pool("transaction", size, in_turn)
                client = Postgres(url)
                self.addCleanup(client.close)
                client.execute(f"SELECT pg_advisory_lock({size}, {int(in_turn)})")
                before = sorted(client.rows(SESSION))
                for command in ("check", "preview", "run", "verify"):
                    self.rowsmith(command, "job.xml", "--database", url, status=2)
                    self.assert_said("pooler", "pool_mode = session")
                for _ in range(size):
                    self.assertEqual(sorted(client.rows(SESSION)), before)
        self.assert_rows("SELECT count(*) FROM item", 0)

    def test_a_pool_of_whole_sessions_works_even_with_none_to_spare(self):
        self.load(None, "--database", self.pool("session", 3), inserted=1)
        self.load("sku,name\nA,2\n", "--database", self.pool("session", 1), updated=1)
