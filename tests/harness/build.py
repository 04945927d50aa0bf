"""The build under test: where it is and what it was built with."""

import functools
import os
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROWSMITH = Path(os.environ.get("ROWSMITH", ROOT / "build/rowsmith")).resolve()
BUILD = ROWSMITH.parent


@functools.cache
def built_with(feature):
    """Whether the program has "PostgreSQL" or "XLSX"."""
    version = subprocess.run([ROWSMITH, "--version"], capture_output=True, text=True, check=True)
    return f"{feature}: yes" in version.stdout


def needs(feature):
    """Skip the decorated test or class in a build that lacks the feature."""
    return unittest.skipUnless(built_with(feature), f"built without {feature}")
