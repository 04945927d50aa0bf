"""How the workbench treats the terminal."""

import os
import re
import signal
import unicodedata
import unittest
from pathlib import Path

from harness import ITEM, ROWSMITH, target
from terminal import Screen

COLOUR = re.compile(r"\x1b\[(?:\d+;)*3[1-8][;m]")


def cells(text):
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
               for c in text)


class Text(Screen):
    def test_control_characters_are_escaped_and_blank_values_told_apart(self):
        self.open_items(rows=[("A1", "a\rb,\x1b[2J"), ("B2", "\u202eevil%s%n"), ("C3", None),
                              ("D4", "NULL"), ("E5", " pad,")])
        self.press("1", r"a\rb,\x1b[2J", r"\u202eevil%s%n", "C3 NULL", 'D4 "NULL"', '" pad,"')

    def test_control_characters_in_a_header_or_a_label_do_not_stop_a_draft(self):
        self.schema("CREATE TABLE item (sku TEXT UNIQUE, name TEXT, grade INTEGER);")
        self.write("item.csv", "sku,name\x1b[2J,grade\nA1,Anvil,top\nB2,Bolt,top\nC3,Cog,lo\aw\n")
        self.open("item.csv", "shop.db", see=["> item"])
        self.press("Enter", r"Unused: name\x1b[2J", "! grade grade ? labels")
        self.press("v", "its name has a control character")
        self.press("q p", "2 insert", "1 rejected")

    def test_wide_and_combining_characters_keep_the_columns_straight(self):
        self.open_items(rows=[("山田" * 30, "one"), ("e\u0301e\u0301", "two"), ("a" + "字" * 30, "six")])
        screen = self.press("1", "one", "two", "six", "e\u0301e\u0301")
        starts = {cells(match[1]) for match in re.finditer("^(.* )(one|two|six)$", screen, re.M)}
        self.assertEqual(len(starts), 1, screen)

    def test_a_paste_is_never_a_command_and_its_newline_does_not_submit(self):
        self.open_items()
        self.paste("quarterly\ndd", "only into a text field")
        self.assertNotIn("job.xml *", self.screen())
        self.press("1 /", "Show only rows with")
        self.paste("Zoë\nquits", ": Zoë quits")

    def test_every_spelling_of_backspace_and_enter_works(self):
        self.open_items()
        self.type("1/Bolté!", "Bolté!")
        self.tmux("send-keys", "-H", "08", "7f", "0a")
        self.see('1 row with "Bolt"')

    def test_an_unknown_escape_sequence_is_dropped_whole(self):
        self.open_items()
        self.tmux("send-keys", "-H", *"1b 5b 33 34 3b 35 7e".split())
        self.press("Down", "> name", "[2 Fields]")


class Window(Screen):
    def test_a_resize_keeps_the_cursor_and_half_typed_text(self):
        self.open_items()
        self.press("Down Enter Down Enter U P P", ": UPP")
        self.tmux("resize-window", "-x", 40, "-y", 10)
        self.see("too small")
        self.tmux("resize-window", "-x", 60, "-y", 15)
        self.see(": UPP")
        self.tmux("resize-window", "-x", 130, "-y", 40)
        self.press("E R", ": UPPER", "─" * 130)

    def test_the_real_cursor_is_on_the_focused_row(self):
        self.open_items()
        screen = self.press("Down", "> name")
        self.assertRegex(screen.splitlines()[int(self.state("cursor_y"))], "^> +name")

    def test_a_long_message_never_hides_the_focused_row(self):
        self.schema(ITEM)
        self.job(target(), source=f'<source type="csv" path="{"absent/" * 20}feed.csv"/>')
        self.open("job.xml", see=["row_checksum"])
        for width, height in (120, 24), (80, 24), (60, 15):
            self.tmux("resize-window", "-x", width, "-y", height)
            self.press("3 g", ">Mode", re.compile(f"^─{{{width}}}$", re.MULTILINE))
            self.type("/Variable\n")
            self.press("g G", "> Variable", "absent/absent")

    def test_colour_gives_way_to_no_color_unless_it_is_asked_for(self):
        self.open_items()
        self.assertRegex(self.screen("-e"), COLOUR)
        for arguments, no_color, coloured in [((), "1", False), (("--color=never",), "", False),
                                              (("--color=always",), "1", True)]:
            self.press("q", "ended 0")
            self.open("job.xml", *arguments, see=["q Quit"], NO_COLOR=no_color)
            self.assertEqual(bool(COLOUR.search(self.screen("-e"))), coloured, arguments)

    def test_a_terminal_of_256_colours_gets_shades_that_suit_a_white_background_too(self):
        self.open_items(TERM="xterm-256color")
        self.assertIn("38;5;31m", self.screen("-e"))

    def test_the_mouse_is_left_alone_unless_it_is_asked_for(self):
        self.open_items()
        self.assertEqual(self.state("mouse_any_flag"), "0")
        self.press("q", "ended 0")
        self.open("job.xml", "--mouse", see=["Anvil"], TERM="xterm-256color")
        self.type("\x1b[<65;5;6M", "> name")
        self.type("\x1b[<0;27;2M\x1b[<0;27;2m", "[3 Rules]")
        self.press("C-z", "ended 148")
        self.assertEqual(self.state("mouse_any_flag"), "0")
        self.shell("fg")
        self.press("C-l", "[3 Rules]")
        self.assertEqual(self.state("mouse_any_flag"), "1")

    def test_each_common_terminal_works(self):
        for term in ("xterm-256color", "tmux-256color", "screen", "linux", "vt100"):
            with self.subTest(term):
                self.open_items(TERM=term)
                self.press("End Up", "> name")
                self.press("q", "ended 0")

    def test_the_c_locale_gets_only_ascii(self):
        self.open_items(rows=[("A1", "Zoë")], LC_ALL="C")
        self.assertTrue(self.press("? ", "+- Help").isascii())
        self.assertTrue(self.press("q", "Zo\\").isascii())

    def test_what_is_no_terminal_is_pointed_to_run(self):
        for term in ("dumb", "no-such-terminal"):
            self.open(see=["rowsmith run", "ended 2"], TERM=term)
            self.shell("clear")
            self.see_no("rowsmith run")
        self.rowsmith(status=2)
        self.assert_said("needs a terminal", "rowsmith run")

    @unittest.skipUnless(Path("/proc/self/io").exists(), "the kernel does not count writes")
    def test_a_frame_is_not_written_piece_by_piece(self):
        def writes():
            return int(re.search(r"syscw: (\d+)", Path(f"/proc/{pid}/task/{pid}/io").read_text())[1])

        self.open_items()
        pid = self.pid()
        before = writes()
        self.press("?", "Esc Close")
        self.assertLess(writes() - before, 10)

    def test_an_idle_workbench_sleeps_with_no_timer(self):
        self.open_items()
        process = Path(f"/proc/{self.pid()}")

        def waits_for_good():
            call = (process / "syscall").read_text().split()
            return call[2:4] == ["0x2", "0x0"]  # Two descriptors, and no timeout.

        if not os.access(process / "syscall", os.R_OK):
            self.skipTest("the kernel does not say what a process waits for")
        self.until(waits_for_good)


class Signals(Screen):
    def assert_restored(self):
        self.assertEqual((self.state("alternate_on"), self.state("cursor_flag")), ("0", "1"))
        self.shell("stty -a | tr ' ' '\\n' | grep -x icanon | sed s/^/is-/")
        self.see("is-icanon")

    def test_each_ending_signal_keeps_unsaved_edits_and_is_raised_again(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number.name):
                self.open_items()
                self.press("Down x", "job.xml *")
                os.kill(self.pid(), number)
                self.see("kept in job.xml.recovered", f"ended {128 + number}")
                self.assertIn('checksum="no"', self.read("job.xml.recovered"))
                self.assertNotIn("checksum", self.read("job.xml"))
                self.assert_restored()
                (self.folder / "job.xml.recovered").unlink()

    def test_a_lost_terminal_ends_the_program_and_keeps_the_edits(self):
        self.schema(ITEM)
        self.job(target())
        self.shell(f"trap '' HUP; {ROWSMITH} job.xml; exit")
        self.see("row_checksum")
        self.press("x", "job.xml *")
        self.tmux("kill-server")
        self.until((self.folder / "job.xml.recovered").exists)

    def test_a_crash_restores_the_terminal(self):
        self.shell("ulimit -c 0")
        self.open_items()
        os.kill(self.pid(), signal.SIGSEGV)
        self.see("ended 139")
        self.assert_restored()

    def test_suspending_restores_the_terminal_and_rereads_its_size(self):
        self.open_items()
        self.press("C-z", "ended 148")
        self.assert_restored()
        self.tmux("resize-window", "-x", 100, "-y", 30)
        self.shell("stty size")
        self.see("30 100")
        self.shell("fg")
        self.see("[2 Fields]", "─" * 100)
        self.paste("q", "only into a text field")
