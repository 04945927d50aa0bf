"""The grants, permissions and units of docs/production.md are enough, as that page writes them."""

import ctypes
import os
import re
import shutil
import subprocess
import unittest

from harness import ROOT, ROWSMITH, Case, MariaDbCase, PostgresCase, feed, maps, target
from harness.transcript import blocks

PAGE = ROOT / "docs/production.md"
ACCOUNTS = ("loader", "reviewer", "reader")
PERSON = target("<match>'sku' = $sku$</match>" + maps("sku", "name") +
                '<xref label="people" from="sku"/><missing action="delete" limit="100%"/>',
                table="person")


class Nights:
    """Each account does its work. A subclass says how to act as one."""

    def setUp(self):
        super().setUp()
        self.schema(f"""CREATE TABLE person (id {self.db.serial_key}, sku TEXT UNIQUE, name TEXT);
            CREATE TABLE staff (sku TEXT, name TEXT); INSERT INTO staff VALUES ('s', 'Sam')""")
        self.job(PERSON, '<commit size="1"/>', "<journal/>",
                 source='<source type="csv" path="feed.csv" once="yes"/>')
        self.write("feed.csv", feed([("a", "Ada"), ("b", "Bo")]))
        self.assertIn("table rowsmith_journal", self.rowsmith("prepare", "job.xml", "--own-tables").stdout)
        self.assertEqual(self.json("prepare", "job.xml", "--own-tables")["created"], [])
        self.grant()

    def run_as(self, account, *arguments, **options):
        return self.json(*arguments, "--database", self.act_as(account), **options)

    def test_the_loader_and_the_reviewer(self):
        self.run_as("loader", "check", "job.xml")
        self.assert_counts(self.run_as("loader", "run", "job.xml"), inserted=2)
        self.write("feed.csv", feed([("a", "Ann"), ("c", "Cy")]))
        for account, *command in (("reviewer", "preview", "--read-only"), ("loader", "preview"),
                                  ("loader", "run")):
            self.assert_counts(self.run_as(account, *command, "job.xml"),
                               inserted=1, updated=1, vanished=1)
        self.run_as("loader", "undo", "job.xml")
        self.assert_rows("SELECT name FROM person ORDER BY sku", "Ada", "Bo")

    def test_the_reviewer_cannot_load(self):
        self.assertTrue(self.run_as("reviewer", "run", "job.xml", status=None)["error"])
        self.assert_rows("SELECT count(*) FROM person", 0)

    def test_the_reader(self):
        lookup = """<map to="name" formula='DBLOOKUP($sku$, "hr", "staff", "sku", "name")'/>"""
        self.job(f'<connection name="hr" url="{self.act_as("reader")}"/>',
                 target(maps("sku") + lookup, mode="append"),
                 source='<source type="sql" connection="hr" table="staff"/>')
        self.rowsmith("prepare", "job.xml", "--database", "copy.db")
        self.assert_counts(self.json("run", "job.xml", "--database", "copy.db"), inserted=1)


class OnPostgres(Nights, PostgresCase):
    def grant(self):
        for account in ACCOUNTS:
            self.db.execute(f"CREATE ROLE {self.role(account)} LOGIN")
            self.addCleanup(self.db.execute,
                            "DROP OWNED BY {0}; DROP ROLE {0}".format(self.role(account)))
        self.db.execute(re.sub(r"(?<=TO )\w+", lambda m: self.role(m[0]), blocks(PAGE, "sql")[0]))

    def role(self, account):
        return f"{account}_{os.getpid()}"

    def act_as(self, account):
        return self.db.url.replace("tester@", f"{self.role(account)}@")


class OnMariaDb(Nights, MariaDbCase):
    def grant(self):
        for account in ACCOUNTS:
            self.db.execute(f"CREATE USER {account}_{os.getpid()}@localhost")
            self.addCleanup(self.db.execute, f"DROP USER {account}_{os.getpid()}@localhost")
        grants = blocks(PAGE, "sql")[1].replace(" hr.", f' "{self.db.name}".')
        self.db.execute(re.sub(r"(?<=TO )\w+", rf"\g<0>_{os.getpid()}@localhost", grants))

    def act_as(self, account):
        return self.db.url.replace("root@", f"{account}_{os.getpid()}@")


class OnSqlite(Nights, Case):
    def open_database(self):
        database = super().open_database()
        (self.folder / "data").mkdir()
        database.path, database.url = self.folder / "data/hr.db", "sqlite:data/hr.db"
        return database

    def grant(self):
        self.addCleanup(self.act_as, "loader")

    def rowsmith(self, *arguments, **options):
        """Root gives up its right to ignore permissions."""
        drop_capability, ignore_permissions, libc = 24, 1, ctypes.CDLL(None)
        return super().rowsmith(*arguments, **options, preexec_fn=lambda: libc.prctl(
            drop_capability, ignore_permissions, 0, 0, 0))

    def act_as(self, account):
        row = re.search(rf"\| `{account}` \| `([rwx-]+)` \| `([rwx-]+)` \|", PAGE.read_text())
        for path, letters in zip((self.db.path, self.db.path.parent), row.groups()):
            path.chmod(int(re.sub("[rwx]", "1", letters).replace("-", "0"), 2) << 6)
        return self.db.url


class Units(Case):
    @unittest.skipUnless(shutil.which("systemd-analyze"), "systemd is not installed")
    def test_systemd_finds_no_fault(self):
        units = [self.write(unit.splitlines()[0].rpartition("/")[2],
                            unit.replace("/usr/bin/rowsmith", str(ROWSMITH)))
                 for unit in blocks(PAGE, "ini")]
        self.assertEqual([unit.suffix for unit in units], [".service", ".timer"])
        done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("rowsmith-people", done.stdout + done.stderr)
