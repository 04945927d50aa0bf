"""The forms for once, archive and guards, and a preview with nothing new."""

from harness import ITEM, target
from terminal import Screen


class Incremental(Screen):
    def test_once_is_switched_on_and_then_offers_the_archive(self):
        self.open_items()
        self.press("1 Tab", "Each file once [ ]")
        self.assertNotIn("Archive folder", self.screen())
        self.press("Down Down Down Space", "Each file once [x]", "Archive folder")
        self.press("Down Enter")
        self.type("done\n", "Archive folder done")
        source = self.saved().find("source")
        self.assertEqual((source.get("once"), source.get("archive")), ("yes", "done"))

    def test_a_guard_that_misses_stops_the_preview(self):
        self.open_items(target(), '<guard min-rows="3"/>')
        self.press("p", 'under min-rows="3"')

    def test_an_empty_folder_previews_as_nothing_new(self):
        self.schema(ITEM)
        self.job(target(), source='<source type="csv" path="in/*.csv" once="yes"/>')
        self.open("job.xml", see=["no file is waiting"])
        self.press("p", "All 0 rows checked", "nothing new")
