"""The command line itself: help, version and mistakes."""

from harness import Case


class Usage(Case):
    def test_the_version_names_the_optional_features(self):
        self.rowsmith("--version")
        self.assertRegex(self.stdout, r"^rowsmith \d+\.\d+\.\d+\nPostgreSQL: .*\nXLSX: ")

    def test_a_mistyped_command_is_not_taken_for_a_file(self):
        self.assertIn("rnu", self.json("rnu", "job.xml", status=2)["error"])
