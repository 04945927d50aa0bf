"""<guard>: a run whose source looks wrong is stopped."""

import os
import time

from harness import ITEM, EachDatabase, feed, target

ONCE = '<source type="csv" path="in/*.csv" once="yes" archive="done"/>'


def named(*names):
    return feed(enumerate(names))


class Guards(EachDatabase):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)

    def misses(self, content, *phrases, file="feed.csv"):
        before = self.db.snapshot()
        self.stopped(content, *phrases, file=file)
        self.rowsmith("preview", "job.xml", status=1)
        self.assertTrue(self.db.snapshot() == before)

    def age(self, name, hours):
        os.utime(self.folder / name, (time.time() - hours * 3600,) * 2)

    def test_each_names_its_setting_and_the_figure(self):
        self.job(target(), '<guard min-rows="4" max-age="26h" max-updated="50%"/>')
        self.load(named(*"aaaa"), inserted=4)
        self.misses(named(*"baa"), "3 rows", 'min-rows="4"')
        self.misses(named(*"bbba"), "3 of the 4", 'max-updated="50%"')
        self.load(named(*"bbaa"), updated=2, unchanged=2)
        self.age("feed.csv", 29.5)
        self.misses(None, "30h old", 'max-age="26h"')
        self.refused("shards", arguments=("--shard", "1/2"))
        self.rowsmith("run", "job.xml", "--source", "-", input=named("a"), status=2)
        self.assert_said("max-age", "pipe")

    def test_updates_are_counted_across_resumes(self):
        self.job(target(), '<guard max-updated="3"/>', '<commit size="2"/>')
        self.load(named(*"aaaaaa"), inserted=6)
        for _ in range(2):
            self.stopped(named(*"bbbbba"), "updates 4 of")
            self.assert_rows("SELECT count(*) FROM item WHERE name = 'b'", 2)
        self.load(named(*"bbbaaa"), resumed=2, updated=1, unchanged=3)
        self.load(named(*"cccaaa"), updated=3, unchanged=3)

    def test_a_miss_records_no_file_and_the_next_run_counts_them_all(self):
        self.job(target(), '<guard min-rows="4"/>', '<commit size="1"/>', source=ONCE)
        self.write("in/b.csv", feed([(1, "a"), (2, "a")]))
        self.stopped(feed([(3, "a")]), "min-rows", file="in/c.csv")
        self.assertNotIn("rowsmith_file", self.db.tables())
        self.load(feed([(4, "a")]), file="in/a.csv", resumed=3, inserted=1)

    def test_with_nothing_new_only_the_age_of_the_last_file_counts(self):
        self.job(target(), '<guard min-rows="1" max-age="2h"/>', source=ONCE)
        self.misses(None, "none has been loaded")
        self.write("in/a.csv", named("a"))
        self.age("in/a.csv", 1.5)
        self.load(inserted=1)
        self.load()
        self.job(target(), '<guard max-age="1h"/>', source=ONCE)
        self.misses(None, "a.csv", 'max-age="1h"')

    def test_rejects_are_fed_back_unguarded(self):
        self.job('<require name="r">$name$ != "bad"</require>', target(),
                 '<guard min-rows="2" max-age="1h"/>', '<rejects path="bad.csv"/>')
        self.load(named("a", "bad"), inserted=1, rejected=1)
        self.write("bad.csv", self.read("bad.csv").replace(",bad", ",good"))
        self.age("bad.csv", 5)
        self.load(None, "--source", "bad.csv", inserted=1)
