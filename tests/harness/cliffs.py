"""Jobs that could take quadratic time."""

import json
from collections.abc import Callable
from typing import NamedTuple

from .jobs import maps, target

COLUMNS = "code int, stock int, row_checksum text"
PART = f"CREATE TABLE part (id serial PRIMARY KEY, {COLUMNS}); CREATE INDEX ON part (code);"
ANALYSED = PART + "INSERT INTO part (code, stock) VALUES (0, 0); ANALYZE part;"
STAGING = PART + f"CREATE TABLE live (id serial PRIMARY KEY, {COLUMNS}, UNIQUE (code));"
BINS = """CREATE TABLE part (code int PRIMARY KEY, stock int, row_checksum text);
    CREATE TABLE bin (part int REFERENCES part, shelf int); CREATE INDEX bin_part ON bin (part);"""
BY_CODE = "<match>'code' = $code$</match>" + maps("code")
SIMPLE = BY_CODE + maps("stock")
IN_STOCK = "<match>'code' = $code$ AND 'stock' >= 0</match>" + maps("code", "stock")
LOOKUP = BY_CODE + """<map to="stock" formula='DBLOOKUP($code$ - 1, "", "part", "code", "code")'/>"""
CHILDREN = SIMPLE + f"""<child table="bin" each="bins"><link parent="code" to="part"/>
    <match>'shelf' = $shelf$</match>{maps("shelf")}</child>"""


def many_keys(size):
    return "".join(json.dumps({"code": n + 1, "stock": n % 97}) + "\n" for n in range(size))


def one_key(size):
    return "".join(json.dumps({"code": 1, "stock": n}) + "\n" for n in range(size))


def one_document(size):
    return json.dumps({"code": 1, "stock": 1, "bins": [{"shelf": n} for n in range(size)]}) + "\n"


def many_names(size):
    names = "".join(f"<n{n}/>" for n in range(size))
    return f"<parts><part><code>1</code><stock>1</stock>{names}</part></parts>"


class Cliff(NamedTuple):
    """`feed` gives the text of the source. With `prepares`, the indexes on offer are made first."""

    schema: str
    target: str
    feed: Callable[[int], str] = many_keys
    source: str = '<source type="json" path="feed"/>'
    size: int = 2000
    on_postgres: bool = True
    prepares: bool = False
    status: int = 0


MATCHED_CHILDREN = Cliff(BINS, target(CHILDREN, "part", mode="update"), one_document, prepares=True)
CLIFFS = {
    "first match": Cliff(ANALYSED, target(IN_STOCK, "part", multi_match="first")),
    "own lookup": Cliff(ANALYSED, target(LOOKUP, "part")),
    "reuse pending": Cliff(STAGING,
                           target(SIMPLE, "part", alternate_table="live", reuse_pending="yes")),
    "children": MATCHED_CHILDREN,
    "children on SQLite": MATCHED_CHILDREN._replace(on_postgres=False),
    "one key": Cliff(PART, target(SIMPLE, "part"), one_key),
    # Both sizes are past the limit on names, so this times the refusal.
    "element names": Cliff(BINS, target(SIMPLE, "part"), many_names,
                           '<source type="xml" path="feed" record="/parts/part"/>',
                           size=150_000, on_postgres=False, status=1),
}
