"""Pieces of job files and feeds. The defaults load the fields sku and name into the table item."""

import csv
import hashlib
import io

ITEM = "CREATE TABLE item (sku TEXT UNIQUE, name TEXT, row_checksum TEXT);"
CSV_SOURCE = '<source type="csv" path="feed.csv"/>'
ITEM_MATCH = "<match>'sku' = $sku$</match>"


def maps(*names):
    """A <map> from each field to the column of the same name."""
    return "".join(f'<map from="{name}" to="{name}"/>' for name in names)


ITEM_MAPS = maps("sku", "name")


def target(inside=ITEM_MATCH + ITEM_MAPS, table="item", **settings):
    """A <target>. multi_match="all" becomes the attribute multi-match="all"."""
    attributes = "".join(f' {name.replace("_", "-")}="{value}"' for name, value in settings.items())
    return f'<target table="{table}"{attributes}>{inside}</target>'


def feed(rows, fields=("sku", "name")):
    """CSV text. None is an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([fields, *rows])
    return text.getvalue()


def checksum(**columns):
    """The documented checksum of a row, from each column's canonical text, bytes or None."""

    def netstring(value):
        if value is None:
            return b"-,"
        data = value if isinstance(value, bytes) else str(value).encode()
        return b"%d:%s," % (len(data), data)

    names = sorted(columns)
    parts = [*names, *(columns[name] for name in names)]
    return hashlib.sha256(b"".join(map(netstring, parts))).hexdigest()
