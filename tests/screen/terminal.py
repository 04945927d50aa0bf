"""The workbench in a real terminal: a shell in tmux, on a private socket and HOME."""

import functools
import os
import re
import shlex
import shutil
import subprocess
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

from harness import ITEM, ROOT, ROWSMITH, Case, feed, target

PATIENCE_S = 60


@unittest.skipUnless(shutil.which("tmux"), "tmux is not installed")
class Screen(Case):
    """Every key that is pressed waits for what it should bring, so no test sleeps."""

    size = (80, 24)

    def setUp(self):
        super().setUp()
        self.keys_pressed = 0
        width, height = self.size
        self.addCleanup(self.close_terminal)
        self.tmux("new-session", "-d", "-x", width, "-y", height,
                  "PS1='$ ' exec bash --norc --noprofile --noediting -i")
        self.see("$")

    def close_terminal(self):
        """Kill what still runs: on a hang-up it would save its edits in a folder that is going."""
        if shell := self.state("pane_pid"):
            subprocess.run(["pkill", "-KILL", "-s", shell])
        self.tmux("kill-server")

    def tearDown(self):
        self.assertNotRegex(self.tmux("capture-pane", "-p", "-S", "-"), "Sanitizer|runtime error")

    def tmux(self, *arguments):
        environment = os.environ | {"HOME": str(self.folder), "LC_ALL": "C.UTF-8", "NO_COLOR": "",
                                    "TMPDIR": str(self.folder), "HISTFILE": ""}
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / ".tmux", *arguments]
        return subprocess.run(list(map(str, command)), cwd=self.folder, env=environment,
                              capture_output=True, encoding="utf-8", errors="replace").stdout

    def shell(self, line):
        self.tmux("send-keys", "-l", line + "\n")

    def open(self, *arguments, see=(), **variables):
        """Start the program. When it ends or stops, the shell prints "ended STATUS"."""
        command = shlex.join(["env", *(f"{name}={value}" for name, value in variables.items()),
                              str(ROWSMITH), *arguments])
        self.shell(f"PROMPT_COMMAND='echo ended $?'; clear; {command}")
        self.see(*see)

    def open_items(self, *elements, rows=(("A1", "Anvil"), ("B2", "Bolt")), **variables):
        """Open a saved job that loads `rows` into the table item."""
        self.db.execute(ITEM.replace("TABLE", "TABLE IF NOT EXISTS"))
        self.job(*(elements or [target()]))
        self.write("feed.csv", feed(rows))
        self.open("job.xml", see=["[2 Fields]", "row_checksum", "text key"], **variables)

    def yesterday_is_loaded(self):
        """The people sample, with day one in the table and day two in people.csv."""
        sample = ROOT / "samples/people"
        self.db.execute((sample / "schema.sql").read_text())
        self.rowsmith("run", sample / "job.xml", "--database", "shop.db",
                      "--source", sample / "day1.csv", "--rejects", "day1.rejects")
        shutil.copy(sample / "day2.csv", self.folder / "people.csv")

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def state(self, name):
        """One of tmux's facts about the pane, such as cursor_y."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    @functools.cached_property
    def shell_pid(self):
        return self.state("pane_pid")

    def pid(self):
        return int(Path(f"/proc/{self.shell_pid}/task/{self.shell_pid}/children").read_text().split()[0])

    def until(self, condition):
        return self.wait_for(condition, lambda: "\n" + self.screen(), PATIENCE_S)

    def see(self, *wanted):
        """Wait for each text or pattern at once, and give the screen. Runs of spaces are one."""

        def shown():
            screen = self.screen()
            squeezed = re.sub(" +", " ", screen)
            return all(each.search(screen) if isinstance(each, re.Pattern) else each in squeezed
                       for each in wanted) and screen

        first = self.wait_for(shown, lambda: f"{wanted}\n{self.screen()}", PATIENCE_S)
        self.until(lambda: not self.is_drawing())  # The first may be half of a frame.
        return shown() or first

    def is_drawing(self):
        """Whether the program's main thread is on, or waiting for, a processor."""
        try:
            status = Path(f"/proc/{self.pid()}/status").read_text()
        except (IndexError, OSError):
            return False  # It has ended.
        return "State:\tR" in status

    def see_no(self, text):
        self.until(lambda: text not in self.screen())

    def press(self, keys, *wanted):
        """Send keys, by tmux's names with spaces between, all in one burst."""
        self.keys_pressed += len(keys.split())
        self.tmux("send-keys", *keys.split())
        return self.see(*wanted)

    def type(self, text, *wanted):
        self.tmux("send-keys", "-l", "--", text)
        return self.see(*wanted)

    def paste(self, text, *wanted):
        self.tmux("set-buffer", "--", text)
        self.tmux("paste-buffer", "-p")
        return self.see(*wanted)

    def go_to(self, label):
        """Move a form's cursor to the setting called `label`."""
        self.type(f"/{label}\n", re.compile(rf"^> *{re.escape(label)}.*\? Help", re.M | re.S))

    def saved(self, name="job.xml"):
        """Save the job, which has a name already, and give its root element."""
        self.press("s", "Saved")
        return ET.parse(self.folder / name).getroot()

    def run_job(self, *confirmed):
        self.press("R", "Cancel", *confirmed)
        self.press("y", "FINISHED")
