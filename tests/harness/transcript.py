"""Replay the `console` blocks of a Markdown page, and compare what the commands print."""

import os
import re
import subprocess

from .build import BUILD, ROOT


def copy_samples(folder):
    """The copy is writable even where the sources are not, as in `make distcheck`."""
    for file in filter(os.path.isfile, (ROOT / "samples").rglob("*")):
        copy = folder / file.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes())


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def exchanges(page):
    """Each command, with the text that follows it. A backslash continues a command."""
    for block in blocks(page, "console"):
        for exchange in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            yield re.split(r"(?<!\\)\n", exchange, maxsplit=1)


def replay(case, page, folder):
    """In the expected text, a line of `...` is any lines, and `...` elsewhere any characters.
    Each `cd` starts from `folder`."""
    environment = os.environ | {
        "PATH": os.pathsep.join([str(BUILD), os.environ["PATH"], str(ROOT / "tests")])}
    start = folder
    for command, expected in exchanges(page):
        if re.fullmatch(r"cd \S+", command):
            folder = start / command.split()[1]
            continue
        done = subprocess.run(command, shell=True, cwd=folder, env=environment, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=120)
        pattern = "".join(
            r"(?:.*\n)*" if line == "...\n" else ".*".join(map(re.escape, line.split("...")))
            for line in expected.splitlines(keepends=True))
        if not re.fullmatch(pattern, done.stdout):
            case.assertEqual(done.stdout, expected, command)
        case.assertEqual(done.returncode, 0, command)
