"""What `make install` leaves works outside the checkout."""

import os
import re
import shlex
import subprocess

from harness import BUILD, ROOT, Case, Sqlite
from harness.transcript import blocks


def make_variable(name):
    return re.search(rf"^{name} = ?(.*)", (BUILD / "Makefile").read_text(), re.MULTILINE)[1]


class Install(Case):
    def setUp(self):
        super().setUp()
        if not (BUILD / "Makefile").exists():
            self.skipTest("the program under test is not in a build folder")
        self.stage = self.folder / "stage"
        self.prefix = self.stage / make_variable("prefix").lstrip("/")
        self.make("install")

    def call(self, *command, cwd=None, **variables):
        done = subprocess.run(command, cwd=cwd or self.folder, env=os.environ | variables,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def make(self, goal):
        self.call("make", "-s", goal, f"DESTDIR={self.stage}", cwd=BUILD, MAKEFLAGS="")

    def installed(self):
        return {str(file.relative_to(self.prefix)) for file in self.stage.rglob("*")
                if not file.is_dir()}

    def test_everything_is_installed_and_uninstalled(self):
        self.assertEqual(set("""
            bin/rowsmith include/rowsmith.h include/rowsmith/run.h lib/librowsmith.so
            lib/pkgconfig/rowsmith.pc share/man/man1/rowsmith.1 share/man/man5/rowsmith-job.5
            share/bash-completion/completions/rowsmith share/zsh/site-functions/_rowsmith
            share/doc/rowsmith/commands.md share/rowsmith/samples/people/job.xml
            """.split()) - self.installed(), set())
        self.assertTrue(any(name.endswith(".xsd") for name in self.installed()))
        self.assertIn("rowsmith", self.call(self.prefix / "bin/rowsmith", "--version"))
        self.make("uninstall")
        self.assertEqual(self.installed(), set())

    def test_the_library_exports_exactly_the_public_api(self):
        headers = "".join(file.read_text() for file in (ROOT / "include").rglob("*.h"))
        declared = set(re.findall(r"^RS_API [^(]*?(\w+)\(", headers, re.MULTILINE))
        symbols = self.call("nm", "-D", "--defined-only", self.prefix / "lib/librowsmith.so")
        self.assertEqual(set(re.findall(r" ([a-z]\w*)$", symbols, re.MULTILINE)), declared)

    def test_a_program_embeds_the_engine_through_pkg_config(self):
        samples, lib = self.prefix / "share/rowsmith/samples", self.prefix / "lib"
        flags = self.call("pkg-config", "--cflags", "--libs", "rowsmith",
                          f"--define-variable=prefix={self.prefix}",
                          PKG_CONFIG_PATH=str(lib / "pkgconfig"))
        compiler = shlex.split(f"{make_variable('CC')} {make_variable('CFLAGS')}")
        self.call(*compiler, "-std=c11", "-Wall", "-Werror", samples / "embed/load.c",
                  *shlex.split(flags), "-o", "load")
        sample = samples / "insert-only"
        Sqlite(sample / "club.db").execute((sample / "schema.sql").read_text())
        printed = self.call("./load", sample / "job.xml", LD_LIBRARY_PATH=str(lib))
        self.assertEqual([printed], blocks(samples / "embed/README.md", "text"))
