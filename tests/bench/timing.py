"""What every part of the benchmark is given, and how it times a process."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROWSMITH = os.path.abspath(os.environ.get("ROWSMITH", "build/rowsmith"))

Command = list[str]


class Options(NamedTuple):
    """Without `rows`, each part has a size of its own. `scratch` is an empty folder."""

    rows: int | None
    rounds: int
    postgres: str | None
    scratch: Path


def measure(command: Command, folder: Path | None = None, status: int = 0) -> tuple[float, float]:
    """Wall seconds and peak MiB. Through GNU time, so that this process's memory is not counted."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = subprocess.run(["time", "-qf", "%M", "-o", peak.name, *command], cwd=folder,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        if done.returncode != status:
            raise SystemExit(f"{command[0]} exited with {done.returncode}: {done.stderr}")
        return time.perf_counter() - start, int(peak.read()) / 1024
