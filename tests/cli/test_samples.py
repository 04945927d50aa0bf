"""Every sample does what its README says."""

from harness import ROOT, Case, built_with
from harness.transcript import blocks, copy_samples, replay

SAMPLES = sorted(path for path in (ROOT / "samples").iterdir() if path.is_dir())


class Samples(Case):
    def test_each_is_listed_and_has_a_session_or_a_program(self):
        index = (ROOT / "samples/README.md").read_text()
        for sample in SAMPLES:
            self.assertIn(f"]({sample.name}/)", index)
            self.assertTrue(blocks(sample / "README.md", "console") or any(sample.glob("*.c")))


def session_test(sample):
    def test(self):
        if any(sample.glob("*.xlsx")) and not built_with("XLSX"):
            self.skipTest("built without XLSX")
        if sample.name == "ar-system" and not built_with("HTTPS and SFTP"):
            self.skipTest("built without libcurl")
        copy_samples(self.folder)
        replay(self, sample / "README.md", self.folder / "samples" / sample.name)

    return test


for path in SAMPLES:
    if blocks(path / "README.md", "console"):
        setattr(Samples, f"test_{path.name.replace('-', '_')}_session", session_test(path))
