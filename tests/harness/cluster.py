"""A throwaway PostgreSQL server that listens only on a socket in its own folder."""

import glob
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from .databases import Postgres

SETTINGS = """
listen_addresses = ''
fsync = off
full_page_writes = off
autovacuum = off
shared_buffers = 32MB
max_connections = 200
max_prepared_transactions = 32
"""
SERVER_USER = "postgres" if os.geteuid() == 0 else None  # A server refuses to be root.


def find_tool(name):
    """Debian keeps the server's programs off the PATH."""
    if chosen := os.environ.get("ROWSMITH_TEST_POSTGRES_BIN"):
        return Path(chosen, name)
    found = sorted(glob.glob(f"/usr/lib/postgresql/*/bin/{name}")) or [shutil.which(name)]
    if not found[-1]:
        raise FileNotFoundError(f"{name} is missing: install the PostgreSQL server")
    return found[-1]


class Cluster:
    """Running once made. close() stops it and removes its files."""

    def __init__(self):
        self.home = Path(tempfile.mkdtemp(prefix="rowsmith-pg-"))
        self.user = SERVER_USER
        self.running = False
        if self.user:
            shutil.chown(self.home, self.user)
        self._tool("initdb", "--auth=trust", "--username=tester", "--encoding=UTF8",
                   "--locale=C", "--no-sync")
        with open(self.home / "data/postgresql.conf", "a") as settings:
            settings.write(f"{SETTINGS}unix_socket_directories = '{self.home}'\n")
        self.start()

    def _tool(self, name, *arguments):
        done = subprocess.run([find_tool(name), "-D", self.home / "data", *arguments],
                              user=self.user, cwd=self.home, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"{name} failed: {done.stdout}{done.stderr}")

    def url(self, database="postgres"):
        return f"postgresql://tester@/{database}?host={self.home}"

    def create_database(self, name):
        """Add an empty database, and give its URL."""
        server = Postgres(self.url())
        server.execute(f'CREATE DATABASE "{name}"')
        server.close()
        return self.url(name)

    def start(self):
        self._tool("pg_ctl", "--wait", "--log", self.home / "log", "start")
        self.running = True

    def crash(self):
        """Stop at once, with no checkpoint. start() then recovers as after a power cut."""
        self._tool("pg_ctl", "--wait", "--mode=immediate", "stop")
        self.running = False

    def close(self):
        if self.running:
            self.crash()
        shutil.rmtree(self.home)
