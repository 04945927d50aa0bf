"""A run that passes over a folder of files already loaded, beside hashing them."""

import sqlite3
import statistics
from contextlib import closing

from timing import ROWSMITH, Options, measure

ROWS_A_FILE = 100
JOB = """<transformation version="1" name="readings"><connection url="sqlite:readings.db"/>
    <source type="csv" path="in/*.csv" once="yes"/>
    <target table="reading" mode="append"><map from="meter" to="meter"/></target>
    </transformation>"""


def report(options: Options) -> None:
    folder = options.scratch
    (folder / "in").mkdir()
    (folder / "readings.xml").write_text(JOB)
    with closing(sqlite3.connect(folder / "readings.db")) as database:
        database.execute("CREATE TABLE reading (meter TEXT)")
    count = max(1, (options.rows or 1_000_000) // ROWS_A_FILE)
    names = [f"in/{number:06d}.csv" for number in range(count)]
    for name in names:
        rows = "".join(f"M{row},{name},{row * 37 % 1000}\n" for row in range(ROWS_A_FILE))
        (folder / name).write_text("meter,batch,units\n" + rows)
    run = [ROWSMITH, "run", "readings.xml", "--quiet"]
    print(f"| {count:,} files | |\n|---|--:|\n| first load | {measure(run, folder)[0]:.2f} s |")
    for name, command in (("all passed over", run), ("sha256sum", ["sha256sum", *names])):
        median = statistics.median(measure(command, folder)[0] for _ in range(options.rounds))
        print(f"| {name} | {median:.2f} s |")
