"""The rules of the source tree: who may include whom, and who may print."""

import graphlib
import re
import unittest
from collections import Counter
from pathlib import Path

from harness import ROOT

# Each folder may include only itself and those after it.
TUI = ["commands", "workbench", "screens", "forms", "shell", "model", "widgets"]
CORE = ["advise", "engine", "state", "source", "store", "job", "expr", "scratch", "value", "net",
        "base"]
ENGINE = ["run", "missing", "write", "journal", "report", "read", "access", "transform", "bind"]
ADVISE = ["import", "rejects", "draft", "trial", "preview", "profile"]


def sources(folder):
    return sorted((ROOT / folder).rglob("*.[ch]"))


def includes(file, brackets='""'):
    pattern = rf"^#\s*include {brackets[0]}(.+?){brackets[1]}"
    return [name for name in re.findall(pattern, file.read_text(), re.MULTILINE)
            if name != "config.h"]


def is_driver_of(inner, outer):
    """A folder may name what its subfolders provide, as store/ lists its drivers."""
    return outer in inner.parents


def code_of(file):
    """A C file without its comments and strings."""
    return re.sub(r'''/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\])\'''', "", file.read_text(),
                  flags=re.DOTALL)


class Layout(unittest.TestCase):
    def test_no_include_runs_upward(self):
        for top, layers in (("tui", TUI), ("core", CORE)):
            for file in sources(top):
                folder = file.relative_to(ROOT / top).parts[0]
                allowed = layers if folder == file.name else layers[layers.index(folder):]
                for name in includes(file):
                    self.assertIn(name.split("/")[0], allowed, f"{file} includes {name}")

    def test_no_include_runs_upward_within_a_layer(self):
        for layer, folders in (("engine", ENGINE), ("advise", ADVISE)):
            for file in sources(f"core/{layer}"):
                folder = file.relative_to(ROOT / "core" / layer).parts[0]
                allowed = folders[folders.index(folder):]
                for name in includes(file):
                    if name.startswith(f"{layer}/"):
                        self.assertIn(name.split("/")[1], allowed, f"{file} includes {name}")

    def test_no_headers_include_each_other_in_a_circle(self):
        for top in ("tui", "core"):
            graph = {str(file.relative_to(ROOT / top)): includes(file) for file in sources(top)}
            self.assertTrue(list(graphlib.TopologicalSorter(graph).static_order()))

    def test_no_folders_include_each_other_in_a_cycle(self):
        for top in ("tui", "core"):
            graph = {}
            for file in sources(top):
                folder = file.parent.relative_to(ROOT / top)
                used = {Path(name).parent for name in includes(file)}
                graph.setdefault(folder, set()).update(
                    other for other in used if not is_driver_of(other, folder) and other != folder)
            self.assertTrue(list(graphlib.TopologicalSorter(graph).static_order()))

    def test_no_files_of_the_program_call_each_other_in_a_cycle(self):
        code = {file: code_of(file) for file in sources("tui") if file.suffix == ".c"}
        definition = r"^(?!static|extern|typedef)\w[\w *]*?\b(\w+)(?:\([^;{]*\)\n\{|(?:\[\w*\])? =)"
        owners = {name: file for file, text in code.items()
                  for name in re.findall(definition, text, re.MULTILINE) if name != "main"}
        self.assertIn("global_actions", owners)
        self.assertIn("screen_show", owners)
        graph = {file: {owners[name] for name in re.findall(r"(?<![\w.>])\w+", text)
                        if name in owners} - {file} for file, text in code.items()}
        self.assertTrue(list(graphlib.TopologicalSorter(graph).static_order()))

    def test_the_model_never_reads_the_ui(self):
        for file in sources("tui/model"):
            self.assertNotIn("->ui", code_of(file), file)

    def test_no_folder_has_more_than_25_c_files(self):
        counts = Counter(file.parent for top in ("tui", "core") for file in sources(top)
                         if file.suffix == ".c")
        crowded = {str(folder.relative_to(ROOT)) for folder, count in counts.items() if count > 25}
        self.assertEqual(crowded, set())

    def test_the_public_headers_need_only_the_c_library(self):
        for file in sources("include"):
            self.assertEqual(includes(file), [])
            for name in includes(file, "<>"):
                self.assertRegex(name, r"^(rowsmith/\w+|std\w+)\.h$")

    def test_the_makefiles_list_every_source_and_header(self):
        tops = ("include", "core", "tui")
        makefiles = [ROOT / "Makefile.am", *(f for top in tops for f in (ROOT / top).rglob("*.am"))]
        listed = {word for makefile in makefiles for word in makefile.read_text().split()
                  if word.startswith(tops) and word.endswith((".c", ".h"))}
        present = {str(file.relative_to(ROOT)) for top in tops for file in sources(top)}
        self.assertEqual(listed, present)

    def test_only_the_widgets_include_curses(self):
        users = {file.parent for file in sources("tui") + sources("core")
                 if any("curses" in name for name in includes(file, "<>"))}
        self.assertLessEqual(users, {ROOT / "tui/widgets"})

    def test_the_engine_never_prints_or_exits(self):
        for file in sources("core"):
            code = re.sub(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", file.read_text(), flags=re.DOTALL)
            self.assertEqual(re.findall(r"\b(?:printf|puts|perror|exit)\(|\bstdout\b", code), [],
                             file)
