"""A test with a scratch folder, a database, and the program to run on them."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from xml.sax.saxutils import quoteattr

from .build import ROWSMITH, built_with
from .cluster import Cluster
from .databases import Postgres, Sqlite
from .jobs import CSV_SOURCE
from .mariadb import MariaDb

OUTCOMES = ("inserted", "updated", "unchanged", "deleted", "skipped", "superseded", "rejected",
            "resumed")
PATIENCE_S = 120
CASES_ON_MARIADB = Path(__file__).with_name("mariadb_cases.txt").read_text().split()
EVERY_CASE_ON_MARIADB = "ROWSMITH_TEST_ALL_ON_MARIADB" in os.environ


class Case(unittest.TestCase):
    """Runs on SQLite. `db` is the target, and `folder` the program's current folder."""

    maxDiff = None
    on_postgres = False
    on_mariadb = False

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="rowsmith-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()
        self.db = self.open_database()
        self.addCleanup(self.db.close)

    def open_database(self):
        if self.on_mariadb:
            if not built_with("MariaDB and MySQL"):
                self.skipTest("built without MariaDB")
            database = MariaDb(os.environ["ROWSMITH_TEST_MARIADB"])
            database.clear()
            return database
        if not self.on_postgres:
            return Sqlite(self.folder / "shop.db")
        if not built_with("PostgreSQL"):
            self.skipTest("built without PostgreSQL")
        database = Postgres(os.environ["ROWSMITH_TEST_POSTGRES"])
        database.clear()
        return database

    def private_cluster(self):
        """A server that this test alone uses, and so may crash."""
        cluster = Cluster()
        self.addCleanup(cluster.close)
        return cluster

    def pick(self, *, sqlite, postgres, mariadb=None):
        if self.on_mariadb:
            return self.skipTest("not written for MariaDB") if mariadb is None else mariadb
        return postgres if self.on_postgres else sqlite

    def write(self, name, content):
        """Write text, or bytes, exactly as given."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def read_csv(self, name):
        with open(self.folder / name, newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def read_json_lines(self, name):
        return [json.loads(line) for line in (self.folder / name).read_bytes().splitlines()]

    def schema(self, script):
        """Start again from an empty database."""
        self.db.clear()
        self.db.execute(script)

    def job(self, *elements, source=CSV_SOURCE, name="job"):
        """Write NAME.xml. The source is on line 3, and the elements follow, one a line."""
        lines = [f'<transformation version="1" name="{name}">',
                 f"<connection url={quoteattr(self.db.url)}/>", source, *elements,
                 "</transformation>\n"]
        return self.write(f"{name}.xml", "\n".join(lines))

    def rowsmith(self, *arguments, status=0, env=None, **options):
        """Run the program to its end, which must be `status` (None: any). Its output stays in
        `self.stdout` and `self.stderr`. `env` adds variables; `options` go to subprocess.run."""
        options = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                   **({} if "input" in options else {"stdin": subprocess.DEVNULL}), **options}
        done = subprocess.run([ROWSMITH, *map(str, arguments)], env=os.environ | (env or {}),
                              timeout=PATIENCE_S, encoding="utf-8", errors="replace", **options)
        self.stdout, self.stderr = done.stdout or "", done.stderr or ""
        self.assertNotRegex(self.stderr, r"\w+Sanitizer|runtime error:")
        if status is not None:
            self.assertEqual(done.returncode, status, f"{arguments}\n{self.stdout}{self.stderr}")
        return done

    def json(self, *arguments, **options):
        """Run the program with --json, and give the object that it prints."""
        return json.loads(self.rowsmith(*arguments, "--json", **options).stdout)

    def spawn(self, *arguments, **options):
        """Start the program, with its output piped as text. It does not outlive the test."""
        options = {"cwd": self.folder, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen([ROWSMITH, *map(str, arguments)], encoding="utf-8", **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def load(self, content=None, *arguments, job="job.xml", file="feed.csv", status=None, **counts):
        """Write `content` to `file`, preview, then run, and give the run's summary. Both must end
        with exactly `counts` (the others 0), and the preview must write nothing."""
        if content is not None:
            self.write(file, content)
        if status is None:
            status = 3 if counts.get("rejected") else 0
        before = self.db.snapshot()
        preview = self.json("preview", job, *arguments, status=status)
        self.assert_counts(preview, **counts)
        self.assertTrue(self.db.snapshot() == before, "the preview wrote to the database")
        summary = self.json("run", job, *arguments, status=status)
        self.assert_counts(summary, **counts)
        self.assertEqual(preview["tables"], summary["tables"])
        return summary

    def refused(self, *phrases, arguments=(), job="job.xml"):
        """Both preview and run must exit 2, say each phrase, and write nothing."""
        before = self.db.snapshot()
        for command in ("preview", "run"):
            self.rowsmith(command, job, *arguments, status=2)
            self.assert_said(*phrases)
        self.assertTrue(self.db.snapshot() == before, "a refused job wrote to the database")

    def stopped(self, content, *phrases, arguments=(), job="job.xml", file="feed.csv"):
        """The run must exit 1 and say each phrase. Gives its summary."""
        if content is not None:
            self.write(file, content)
        summary = self.json("run", job, *arguments, status=1)
        self.assert_said(*phrases)
        return summary

    def assert_counts(self, summary, **counts):
        expected = dict.fromkeys((*OUTCOMES, "vanished"), 0) | counts
        expected["read"] = sum(expected[outcome] for outcome in OUTCOMES)
        self.assertEqual({name: summary[name] for name in expected}, expected, self.stderr)

    def assert_rows(self, query, *rows):
        """A row of one column may be given as its value."""
        expected = [row if isinstance(row, tuple) else (row,) for row in rows]
        self.assertEqual(self.db.rows(query), expected)

    def assert_said(self, *phrases):
        """The last command printed each phrase, on either stream and in any letter case."""
        for phrase in phrases:
            self.assertIn(phrase.lower(), (self.stdout + self.stderr).lower())

    def wait_for(self, condition, describe=lambda: "it never happened", seconds=PATIENCE_S):
        """Poll until `condition()` gives something true, and give that."""
        began = time.monotonic()
        while not (result := condition()):
            waited = time.monotonic() - began
            if waited > seconds:
                self.fail(describe())
            time.sleep(min(0.01 + waited / 4, 0.2))  # A poll may cost a process.
        return result


class PostgresCase(Case):
    """Runs on PostgreSQL."""

    on_postgres = True


class MariaDbCase(Case):
    """Runs on MariaDB, or on MySQL if that is the server."""

    on_mariadb = True


class EachDatabase(Case):
    """Runs on SQLite and PostgreSQL: each subclass gains a twin, NAMEOnPostgres, in its module.
    One that is listed in mariadb_cases.txt also gains NAMEOnMariaDb."""

    def __init_subclass__(cls, twin=False):
        super().__init_subclass__()
        if twin:
            return
        cls.add_twin("OnPostgres", on_postgres=True)
        if EVERY_CASE_ON_MARIADB or f"{cls.__module__}.{cls.__name__}" in CASES_ON_MARIADB:
            cls.add_twin("OnMariaDb", on_mariadb=True)

    @classmethod
    def add_twin(cls, suffix, **members):
        name, members = cls.__name__ + suffix, {"__module__": cls.__module__, **members}
        setattr(sys.modules[cls.__module__], name, type(name, (cls,), members, twin=True))
