"""Jobs that could take quadratic time, each at a size and at ten times that size."""

import statistics
import sys
from contextlib import closing
from pathlib import Path

from timing import ROWSMITH, Options, measure

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from harness import Cluster, Postgres
from harness.cliffs import CLIFFS, Cliff
from harness.databases import Sqlite


def seconds(cliff: Cliff, rows: int, folder: Path, server: Cluster) -> float:
    (folder / "cliff.db").unlink(missing_ok=True)
    if cliff.on_postgres:
        with closing(Postgres(server.url())) as database:
            database.clear()
            database.execute(cliff.schema)
    else:
        database = Sqlite(folder / "cliff.db")
        database.execute(cliff.schema)
    (folder / "feed").write_text(cliff.feed(rows))
    (folder / "cliff.xml").write_text(f"""<transformation version="1">
        <connection url="{database.url}"/>{cliff.source}{cliff.target}</transformation>""")
    if cliff.prepares:
        measure([ROWSMITH, "prepare", "cliff.xml"], folder)
    return measure([ROWSMITH, "run", "cliff.xml", "--quiet"], folder, cliff.status)[0]


def report(names: list[str], options: Options) -> None:
    print("| Cliff | Size | Time | At ten times the size | Ratio |\n|---|--:|--:|--:|--:|")
    with closing(Cluster()) as server:
        for name in names:
            size = options.rows or CLIFFS[name].size
            small, large = (statistics.median(seconds(CLIFFS[name], rows, options.scratch, server)
                                              for _ in range(options.rounds))
                            for rows in (size, 10 * size))
            print(f"| {name} | {size:,} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |",
                  flush=True)
