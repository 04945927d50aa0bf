"""The command line itself: help, version, mistakes, and what is made from the option table."""

import re
import shutil
import subprocess
import unittest

from harness import ROOT, ROWSMITH, Case, target

COMPLETION = ROOT / "tui/commands/completion"


class HelpReader(Case):
    def commands(self):
        return re.findall(r"^  ([a-z]+)  ", self.rowsmith("--help").stdout, re.MULTILINE)

    def options(self, *command):
        text = self.rowsmith(*command, "--help").stdout
        return re.findall(r"^  ....(--[a-z-]+)", text, re.MULTILINE)

    def every_option(self):
        return set(self.options()).union(*map(self.options, self.commands()))


class Usage(HelpReader):
    def test_the_version_names_the_optional_features(self):
        self.rowsmith("--version")
        self.assertRegex(self.stdout, r"^rowsmith \d+\.\d+\.\d+\nPostgreSQL: .*\nXLSX: ")

    def test_each_command_has_help_that_fits_a_terminal(self):
        self.assertLessEqual({"run", "preview", "check"}, set(self.commands()))
        for command in [[], *([name] for name in self.commands())]:
            self.rowsmith(*command, "--help")
            self.assertIn(" ".join(["Usage: rowsmith", *command]), self.stdout)
            self.assertEqual([line for line in self.stdout.splitlines() if len(line) > 80], [])

    def test_a_mistake_is_named_in_words_and_in_json(self):
        for arguments, phrase in [
            ("rnu job.xml", "neither a command nor a file"),
            ("--restart run job.xml", "after the command"),
            ("run", "needs JOB"),
            ("run a.xml b.xml", "only JOB"),
            ("run job.xml --frobnicate=1", "no option --frobnicate"),
            ("run job.xml -Z", "no option -Z"),
            ("run job.xml --repair", "--repair does not apply"),
            ("check job.xml --restart", "--restart does not apply"),
            ("run job.xml --restart=yes", "takes no value"),
            ("run job.xml --source=", "needs PATH"),
            ("run job.xml -D BATCH", "NAME=VALUE"),
            ("run job.xml -D =5", "NAME=VALUE"),
            ("run job.xml --changes -", "needs FILE"),
            ("run job.xml --in-place", "preview"),
            *((f"run job.xml --shard {bad}", "K/N") for bad in ("0/2", "3/2", "1", "1/2x", "-1/2")),
            *((f"run job.xml --memory {bad}", "SIZE") for bad in ("0", "lots", "5X", "9" * 30)),
            ("run absent.xml", "absent.xml"),
        ]:
            with self.subTest(arguments):
                self.assertIn(phrase, self.json(*arguments.split(), status=2)["error"])
                self.rowsmith(*arguments.split(), status=2)
                self.assertIn(phrase, self.stderr)
                self.assertEqual(self.stdout, "")

    def test_an_option_at_the_end_still_needs_its_value(self):
        self.rowsmith("run", "job.xml", "--source", status=2)
        self.assert_said("--source needs PATH")

    def test_a_mistyped_definition_is_not_echoed(self):
        self.rowsmith("run", "job.xml", "-D", "PASSWORD:hunter2", status=2)
        self.assertNotIn("hunter2", self.stderr)

    def test_a_mistyped_url_is_not_taken_for_a_file_and_shows_no_password(self):
        self.write("feed.csv", "sku,name\nA1,bolt\n")
        self.job(target())
        before = set(self.folder.iterdir())
        for url in ("mariadb:ada:hunter2@db/hr", "postgresql:/ada:hunter2@db/hr", "ada:hunter2@db",
                    "postgres//ada:hunter2@db/hr", "mysql:db/hr?password=hunter2",
                    "host=db dbname=hr password=hunter2"):
            for command in (["prepare", "job.xml", "--database", url],
                            ["new", "feed.csv", url, "item", "--create", "-o", "new.xml"]):
                with self.subTest(command):
                    self.rowsmith(*command, status=2)
                    self.assert_said("url must be")
                    self.assertNotIn("hunter2", self.stdout + self.stderr)
        self.assertEqual(set(self.folder.iterdir()), before)
        for path in ("ada@home.db", "12:30.db", "./12:30@home.db"):
            self.rowsmith("new", "feed.csv", path, "item", "--append", "--create", "-o",
                          f"{path}.xml")
            self.assertTrue((self.folder / path).exists())

    def test_help_that_cannot_be_written_fails(self):
        with open("/dev/full", "w") as full:
            self.rowsmith("--help", stdout=full, status=1)


class References(HelpReader):
    def assert_covers_the_tables(self, text):
        self.assertEqual(set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text)), self.every_option())
        for command in self.commands():
            self.assertRegex(text, rf'(\.BI |`){command} ')

    def test_the_manual_page_has_exactly_the_options_and_commands(self):
        page = (ROOT / "docs/man/rowsmith.1").read_text()
        self.assert_covers_the_tables(page.replace("\\-", "-"))

    def test_the_commands_page_has_exactly_the_options_and_commands(self):
        self.assert_covers_the_tables((ROOT / "docs/commands.md").read_text())


class Completion(HelpReader):
    def bash(self, *words):
        script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
                  '_rowsmith "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        return subprocess.check_output(
            ["bash", "-c", script, "bash", COMPLETION / "rowsmith", ROWSMITH, *words],
            text=True).split()

    def zsh(self, *words):
        """What the completion hands to zsh's own _arguments."""
        script = ('_arguments() { print -rl -- "$@" $subcommands }; file=$1; shift; words=("$@");'
                  'CURRENT=$#; () { source $file }')
        return subprocess.check_output(
            ["zsh", "-fc", script, "zsh", COMPLETION / "_rowsmith", ROWSMITH, *words], text=True)

    def test_bash_offers_the_commands_and_the_options_of_each(self):
        self.assertEqual(self.bash(""), self.commands())
        self.assertEqual(self.bash("--"), self.options())
        self.assertEqual(self.bash("--color", "n"), ["never"])
        self.assertEqual(self.bash("run", "job"), [])
        for command in self.commands():
            self.assertEqual(self.bash(command, "job.xml", "-"), self.options(command))

    @unittest.skipUnless(shutil.which("zsh"), "zsh is not installed")
    def test_zsh_offers_the_commands_and_the_options_of_each(self):
        self.assertEqual(re.findall(r"^([a-z]+):", self.zsh(""), re.MULTILINE), self.commands())
        for command in self.commands():
            offered = re.findall(r"^\*(--[a-z-]+)", self.zsh(command, "-"), re.MULTILINE)
            self.assertEqual(offered, self.options(command))
