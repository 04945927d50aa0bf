"""What the end-to-end tests share. docs/contributing.md shows how to use it."""

from .build import BUILD, ROOT, ROWSMITH, built_with, needs
from .case import OUTCOMES, Case, EachDatabase, MariaDbCase, PostgresCase
from .cluster import Cluster
from .databases import Postgres, Sqlite
from .jobs import CSV_SOURCE, ITEM, ITEM_MAPS, ITEM_MATCH, checksum, feed, maps, target
from .mariadb import IS_MYSQL, MariaDb, MariaDbServer

__all__ = [
    "BUILD", "CSV_SOURCE", "ITEM", "ITEM_MAPS", "ITEM_MATCH", "OUTCOMES", "ROOT", "ROWSMITH",
    "Case", "Cluster", "EachDatabase", "Postgres", "PostgresCase", "Sqlite",
    "IS_MYSQL", "MariaDb", "MariaDbCase", "MariaDbServer",
    "built_with", "checksum", "feed", "maps", "needs", "target",
]
