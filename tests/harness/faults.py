"""Trouble at a chosen point of a run: at a write to a file, or at a message to PostgreSQL."""

import contextlib
import os
import re
import socket
import subprocess
import threading
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

SOCKET = ".s.PGSQL.5432"


def build_disk_faults(folder):
    """Gives a function from a fault of faults.c, and a write's number, to a run's environment."""
    library = folder / "faults.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_suffix(".c")],
                   check=True)
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return lambda fault, at: {"LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer,
                              "FAULT": fault, "FAULT_AT": str(at)}


class Proxy:
    """Passes sessions from a socket in `folder`, which `url` names, to a test's own server.

    The message that is number `at` among those that match `pattern` is its trap. There it calls
    `spring(deliver)` and then drops the session. `deliver()` sends the message on, and waits for
    an answer that the client never gets."""

    def __init__(self, url, folder, pattern, at, spring):
        place = parse_qs(urlsplit(url).query)
        self.server = Path(place["socket"][0] if "socket" in place else f"{place['host'][0]}/{SOCKET}")
        self.url = url.replace(str(self.server.parent), str(folder))
        self.pattern, self.at, self.spring = re.compile(pattern), at, spring
        self.seen, self.lock, self.sprung = 0, threading.Lock(), threading.Event()
        self.path = folder / self.server.name
        self.listener = socket.create_server(str(self.path), family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _is_trap(self, message):
        with self.lock:
            matches = bool(self.pattern.search(message))
            self.seen += matches
            return matches and self.seen == self.at

    @staticmethod
    def _answer(server, client, muted, answered):
        with contextlib.suppress(OSError):
            while (answer := server.recv(65536)) and not muted.is_set():
                client.sendall(answer)
        with contextlib.suppress(OSError):
            if not muted.is_set():
                client.shutdown(socket.SHUT_RDWR)
        answered.set()

    def _spring(self, deliver):
        try:
            self.spring(deliver)
        finally:
            self.sprung.set()

    def _serve(self, client):
        muted, answered = threading.Event(), threading.Event()
        with contextlib.suppress(OSError), client, socket.socket(socket.AF_UNIX) as server:
            server.connect(str(self.server))
            threading.Thread(target=self._answer, args=[server, client, muted, answered],
                             daemon=True).start()
            with contextlib.suppress(OSError):
                while (message := client.recv(65536)) and not self._is_trap(message):
                    server.sendall(message)
                if message:
                    muted.set()
                    self._spring(lambda: (server.sendall(message), answered.wait()))
            server.shutdown(socket.SHUT_RDWR)
            client.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.path.unlink()
