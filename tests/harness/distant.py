"""Jobs of many shapes, and a relay that counts how often each waits for its server."""

import contextlib
import json
import socket
import threading
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from .faults import SOCKET
from .jobs import maps, target

SOURCE = '<source type="json" path="feed.jsonl"/>'
TABLES = """
    CREATE TABLE part (id serial PRIMARY KEY, code int UNIQUE, label text UNIQUE, stock int,
                       row_checksum text);
    CREATE TABLE bin (part int REFERENCES part, shelf int, PRIMARY KEY (part, shelf));
    CREATE TABLE quota (code int PRIMARY KEY, stock int);
    INSERT INTO quota SELECT n, 3 * n FROM generate_series(1, {rows}) n;"""
STORED = "INSERT INTO part (code, label) SELECT n, 'P' || n FROM generate_series(1, {rows}) n;"
OTHERS = "INSERT INTO part (code) SELECT -n FROM generate_series(1, {rows}) n;"
TRIGGER = """
    CREATE FUNCTION clamp() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN NEW.stock = greatest(NEW.stock, 0); RETURN NEW; END';
    CREATE TRIGGER clamp BEFORE INSERT OR UPDATE ON part FOR EACH ROW EXECUTE FUNCTION clamp();"""
BY_CODE = "<match>'code' = $code$</match>"
NAMES, STOCK = maps("code", "label"), maps("stock")
QUOTA = """<map to="stock" formula='DBLOOKUP($code$, "", "quota", "code", "stock")'/>"""
BINS = '<child table="bin" each="bins"><link parent="id" to="part"/>{}' + maps("shelf") + "</child>"
PAIR = '<xref label="erp" from="code"/>'


class Shape(NamedTuple):
    """`writes` is the table rows written for each source row. `commands` ends with the one to watch.
    """

    inside: str
    sql: str = ""
    writes: int = 1
    commands: tuple = ("run",)
    beside: str = ""
    compare: str = "checksum"

    def schema(self, rows):
        return (TABLES + self.sql).format(rows=rows)

    def elements(self):
        return [target(self.inside, table="part", mode="update", compare=self.compare), self.beside]


SIMPLE = BY_CODE + NAMES + STOCK
SHAPES = {
    "insert": Shape(SIMPLE),
    "update": Shape(SIMPLE, STORED),
    "2% refused": Shape(SIMPLE, "ALTER TABLE part ADD CHECK (code % 50 > 0);"),
    "children": Shape(SIMPLE + BINS.format(""), writes=3),
    "matched children": Shape(SIMPLE + BINS.format("<match>'shelf' = $shelf$</match>"), STORED, 3),
    "unchanged children": Shape(SIMPLE + BINS.format(""), writes=3, commands=("run", "run"),
                                compare="fields"),
    "lookup": Shape(BY_CODE + NAMES + QUOTA),
    "cross reference": Shape(SIMPLE + PAIR, writes=2),
    "match by cross reference": Shape(
        """<match>'id' = XREFLOOKUPINTERNAL("erp", $code$)</match>""" + NAMES + STOCK + PAIR, writes=2),
    "either key": Shape("<match>'code' = $code$ OR 'label' = $label$</match>" + NAMES + STOCK,
                        STORED),
    "trigger": Shape(SIMPLE, STORED + TRIGGER),
    "trigger and lookup": Shape(BY_CODE + NAMES + QUOTA, STORED + TRIGGER),
    "vanished": Shape(SIMPLE + '<missing action="delete" limit="100%"/>', OTHERS, 2),
    "undo": Shape(SIMPLE, commands=("run", "undo"), beside="<journal/>"),
}


def parts(rows):
    return "".join(json.dumps({"code": n, "label": f"P{n}", "stock": n % 97,
                               "bins": [{"shelf": 1}, {"shelf": 2}]}) + "\n"
                   for n in range(1, rows + 1))


class WaitCounter:
    """Passes sessions from a socket in `folder`, which `url` names, to a test's own server.

    `waits` counts the messages after which a client cannot go on without an answer: a simple
    query, the sync that ends a pipeline, and the end of a COPY."""

    def __init__(self, url, folder):
        self.path = folder / SOCKET
        self.server, self.url = self._divert(url)
        self.waits = 0
        self.listener = socket.create_server(str(self.path), family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def _divert(self, url):
        """The server's socket, and the URL that names ours instead."""
        folder = parse_qs(urlsplit(url).query)["host"][0]
        return f"{folder}/{SOCKET}", url.replace(folder, str(self.path.parent))

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    @staticmethod
    def _answer(server, client):
        with contextlib.suppress(OSError):
            while answer := server.recv(65536):
                client.sendall(answer)
            client.shutdown(socket.SHUT_RDWR)

    def _count(self, data, head):
        """Count the whole messages, and give what is left. The first has no kind, so `head` is 0."""
        at = 0
        while len(data) >= at + head + 4:
            end = at + head + int.from_bytes(data[at + head:at + head + 4], "big")
            if end > len(data):
                break
            self.waits += not head or data[at] in b"QSc"
            at, head = end, 1
        return data[at:], head

    def _serve(self, client):
        with contextlib.suppress(OSError), client, socket.socket(socket.AF_UNIX) as server:
            server.connect(self.server)
            threading.Thread(target=self._answer, args=[server, client], daemon=True).start()
            rest, head = b"", 0
            while data := client.recv(65536):
                rest, head = self._count(rest + data, head)
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.path.unlink()


class MariaDbWaitCounter(WaitCounter):
    """There a client waits after each command, which is a packet whose number is 0."""

    def _divert(self, url):
        path = parse_qs(urlsplit(url).query)["socket"][0]
        return path, url.replace(path, str(self.path))

    def _count(self, data, head):
        while len(data) >= (end := 4 + int.from_bytes(data[:3], "little")):
            self.waits += data[3] == 0
            data = data[end:]
        return data, head
