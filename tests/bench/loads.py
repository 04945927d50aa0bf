"""Three nights' loads of one feed, by Rowsmith and by whichever of its peers are installed."""

import shutil
import sqlite3
import statistics
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from feeds import FIELDS, source_for
from timing import ROWSMITH, Command, Options, measure

TYPES = {"bought": ' type="date"', "cost": ' type="decimal"', "serial": ' checksum="no"'}
DETAILS = ", ".join(f"{field} TEXT" for field in FIELDS[1:])
SCHEMA = f"""CREATE TABLE asset (id INTEGER PRIMARY KEY, serial TEXT NOT NULL UNIQUE, {DETAILS},
    row_checksum TEXT)"""
VERSIONED = SCHEMA.replace("NOT NULL UNIQUE", "NOT NULL, since TIMESTAMP, until TIMESTAMP").replace(
    "row_checksum TEXT", "row_checksum TEXT, UNIQUE (serial, since)")
VERSIONS = '<versions start-column="since" end-column="until" at="&quot;{day}&quot;"/>'
DATES = {"monday": "2024-01-01", "tuesday": "2024-01-02"}
REPLACE = 'mode="replace"'
SHAPING = """<derive name="model">UPPER($model$)</derive>
    <derive name="room">CONCAT($site$, "/", $room$)</derive>
    <derive name="cost">$cost$ * 1.25</derive>
    <require name="costs something">$cost$ > 0</require>
    <require name="has a contact">MATCHES($contact$, "^[^@ ]+@[^@ ]+$")</require>"""
LOADS = {"first": "monday", "unchanged": "monday", "1.5% changed": "tuesday"}

Loader = Callable[[Path, Path], Command]  # From a database and a source.


class Case(NamedTuple):
    """`before` and `after` are not timed: they do the loading for a command that does none."""

    name: str
    kind: str
    timed: Loader
    before: Loader | None = None
    after: Loader | None = None
    schema: str = SCHEMA


def rowsmith(target: str = "", inside: str = "", beside: str = "", verb: str = "run",
             url: str = "", shaping: str = "") -> Loader:
    def load(database: Path, source: Path) -> Command:
        kind = source.suffix[1:]
        record = ' record="/assets/asset"' if kind == "xml" else ""
        maps = "".join(f'<map from="{f}" to="{f}"{TYPES.get(f, "")}/>' for f in FIELDS)
        match = "" if target == REPLACE else "<match>'serial' = $serial$</match>"
        rest = inside.format(day=DATES[source.stem])
        job = database.with_suffix(".job")
        job.write_text(f"""<transformation version="1" name="assets">
            <connection url="sqlite:{database}"/><source type="{kind}" path="{source}"{record}/>
            {shaping}<target table="asset" {target}>{match}{maps}{rest}</target>
            {beside}</transformation>""")
        return [ROWSMITH, verb, str(job), "--quiet", *(["--database", url] if url else [])]
    return load


def differs(old: str, new: str, operator: str) -> str:
    sides = [", ".join(f"{table}.{field}" for field in FIELDS[1:]) for table in (old, new)]
    return f"({sides[0]}) {operator} ({sides[1]})"


def sqlite_shell(database: Path, source: Path) -> Command:
    updates = ", ".join(f"{field} = excluded.{field}" for field in FIELDS[1:])
    return ["sqlite3", "-bail", str(database), "PRAGMA cache_size = -262144; PRAGMA temp_store = 2",
            f".import --csv --schema temp '{source}' feed",
            f"""INSERT INTO asset ({", ".join(FIELDS)}) SELECT * FROM feed WHERE 1 ORDER BY serial
            ON CONFLICT (serial) DO UPDATE SET {updates}
            WHERE {differs("asset", "excluded", "IS NOT")}"""]


def duckdb(database: Path, source: Path) -> Command:
    columns = ", ".join(f"{field}: 'TEXT'" for field in FIELDS)
    feed = (f"read_csv('{source}', all_varchar = true)" if source.suffix == ".csv" else
            f"read_json('{source}', format = 'newline_delimited', columns = {{{columns}}})")
    return ["duckdb", "-bail", str(database.with_suffix(".duckdb")),
            f"""CREATE TABLE IF NOT EXISTS asset (serial TEXT PRIMARY KEY, {DETAILS});
            MERGE INTO asset USING {feed} feed USING (serial)
            WHEN MATCHED AND {differs("asset", "feed", "IS DISTINCT FROM")} THEN UPDATE
            WHEN NOT MATCHED THEN INSERT"""]


def xmllint(_database: Path, source: Path) -> Command:
    return ["xmllint", "--stream", "--noout", str(source)]


def xmllint_sheet(_database: Path, source: Path) -> Command:
    with ZipFile(source) as book:
        return ["xmllint", "--sax", "--noout", book.extract("xl/sheet.xml", source.parent)]


def psql(url: str, *commands: str) -> Command:
    return ["psql", "-qX1", "-v", "ON_ERROR_STOP=1", url, *(f"--command={c}" for c in commands)]


def postgres_cases(url: str) -> list[Case]:
    def merge(_database: Path, source: Path) -> Command:
        updates = ", ".join(f"{field} = feed.{field}" for field in FIELDS[1:])
        return psql(url, "SET work_mem = '256MB'; SET temp_buffers = '256MB'",
                    f"CREATE TEMP TABLE feed (serial TEXT, {DETAILS})",
                    f"\\copy feed FROM '{source}' CSV HEADER", "ANALYZE feed",
                    f"""MERGE INTO asset USING feed ON asset.serial = feed.serial
                    WHEN MATCHED AND {differs("asset", "feed", "IS DISTINCT FROM")}
                        THEN UPDATE SET {updates}
                    WHEN NOT MATCHED THEN INSERT ({", ".join(FIELDS)}) VALUES ({", ".join(FIELDS)})""")

    def refresh(_database: Path, source: Path) -> Command:
        return psql(url, "DELETE FROM asset",
                    f"\\copy asset ({', '.join(FIELDS)}) FROM '{source}' CSV HEADER")

    return [Case("rowsmith on PostgreSQL", "csv", rowsmith(url=url)),
            Case("with two writers", "csv", rowsmith(url=url, beside='<commit size="50000"/>')),
            Case("replace", "csv", rowsmith(url=url, target=REPLACE)),
            Case("versions", "csv", rowsmith(url=url, inside=VERSIONS), schema=VERSIONED),
            Case("psql", "csv", merge), Case("psql replace", "csv", refresh)]


PEERS = ("sqlite3", "duckdb", "xmllint", "psql")
GROUPS = {
    "peers": [Case("rowsmith", "csv", rowsmith()), Case("sqlite3", "csv", sqlite_shell),
              Case("duckdb", "csv", duckdb)],
    "settings": [Case("commit size 10000", "csv", rowsmith(beside='<commit size="10000"/>')),
                 Case("compare fields", "csv", rowsmith(target='compare="fields"')),
                 Case("journal", "csv", rowsmith(beside="<journal/>")),
                 Case("missing", "csv", rowsmith(inside='<missing action="delete"/>')),
                 Case("unique", "csv", rowsmith(beside='<unique keep="last"/>')),
                 Case("derive", "csv", rowsmith(shaping=SHAPING))],
    "history": [Case("replace", "csv", rowsmith(target=REPLACE)),
                Case("versions", "csv", rowsmith(inside=VERSIONS), schema=VERSIONED)],
    "commands": [Case("preview", "csv", rowsmith(verb="preview"), after=rowsmith()),
                 Case("verify", "csv", rowsmith(verb="verify"), before=rowsmith())],
    "formats": [Case("json", "json", rowsmith()), Case("duckdb json", "json", duckdb),
                Case("xlsx", "xlsx", rowsmith()), Case("xmllint sheet", "xlsx", xmllint_sheet),
                Case("xml", "xml", rowsmith()), Case("xmllint", "xml", xmllint)],
}


def empty_database(folder: Path, schema: str) -> Path:
    for old in folder.glob("target.*"):
        old.unlink()
    with closing(sqlite3.connect(folder / "target.db")) as database:
        database.execute(schema)
    return folder / "target.db"


def empty_server(url: str, schema: str) -> None:
    subprocess.run(psql(url, "SET client_min_messages = warning; DROP TABLE IF EXISTS asset",
                        schema.replace("INTEGER", "BIGINT GENERATED BY DEFAULT AS IDENTITY"),
                        "CHECKPOINT"), check=True)


def take_turn(case: Case, database: Path, source: Path) -> tuple[float, float]:
    if case.before:
        measure(case.before(database, source))
    figures = measure(case.timed(database, source))
    if case.after:
        measure(case.after(database, source))
    return figures


def is_installed(case: Case) -> bool:
    program = case.name.split()[0]
    return program not in PEERS or shutil.which(program) is not None


def report(cases: list[Case], options: Options) -> None:
    rows = options.rows or 1_000_000
    figures: dict[str, dict[str, list[tuple[float, float]]]] = {}
    for case in list(filter(is_installed, cases)) * options.rounds:
        print(f"timing {case.name}", file=sys.stderr)
        database = empty_database(options.scratch, case.schema)
        if options.postgres:
            empty_server(options.postgres, case.schema)
        for load, day in LOADS.items():
            source = source_for(options.scratch, rows, day, case.kind)
            figures.setdefault(case.name, {}).setdefault(load, []).append(
                take_turn(case, database, source))

    print(f"| {rows:,} rows | {' | '.join(LOADS)} | peak memory |\n|---|--:|--:|--:|--:|")
    for name, loads in figures.items():
        times = [f"{statistics.median(s for s, _ in runs):.2f} s" for runs in loads.values()]
        peak = max(mib for runs in loads.values() for _, mib in runs)
        print(f"| {name} | {' | '.join(times)} | {peak:.0f} MiB |")
