"""<sequence>: several jobs as one transaction, with one preview and one undo."""

import subprocess

from harness import ITEM, ITEM_MAPS, Case, EachDatabase, feed, maps, target

SALE = """CREATE TABLE sale (ref TEXT UNIQUE, sku TEXT REFERENCES item (sku), name TEXT,
                             row_checksum TEXT);"""
SALES = target("""<match>'ref' = $ref$</match>
    <map formula='DBLOOKUP($sku$, "", "item", "sku", "name")' to="name"/>""" + maps("ref", "sku"),
               table="sale")
KEPT = ("<journal/>", "<log/>")


def source(name, settings=""):
    return f'<source type="csv" path="{name}" {settings}/>'


class Sequences(Case):
    def sequence(self, *jobs):
        """Write night.xml. A job is its name, or its whole element."""
        listed = "\n".join(job if "<" in job else f'<job path="{job}.xml"/>' for job in jobs)
        self.write("night.xml", f'<sequence version="1">\n{listed}\n</sequence>')

    def shop(self, *elements):
        self.schema(ITEM + SALE)
        self.job(target(), '<commit size="1"/>', *elements, name="items")
        self.job(SALES, *elements, source=source("sales.csv"), name="sales")
        self.sequence("items", "sales")
        self.write("feed.csv", "sku,name\nA1,bolt\nB2,nut\n")
        self.write("sales.csv", "ref,sku\n1,A1\n")

    def night(self, *arguments, **counts):
        return self.load(None, *arguments, job="night.xml", **counts)

    def states(self, *paths, status):
        return {job["name"]: job["state"] for job in self.json("status", *paths, status=status)["jobs"]}


class Running(Sequences, EachDatabase):
    def test_each_job_sees_what_the_earlier_ones_write(self):
        self.shop()
        for way in ([], ["--read-only"], ["--in-place"], ["--plain"]):
            self.rowsmith("preview", "night.xml", "--changes", "changes.jsonl", *way)
            lines = self.read_json_lines("changes.jsonl")
            self.assertEqual([line["job"] for line in lines], ["items", "items", "sales"])
            self.assertEqual(lines[2]["changes"]["name"], [None, "bolt"])
        summary = self.night(inserted=3)
        self.assertEqual([(job["name"], job["inserted"]) for job in summary["jobs"]],
                         [("items", 2), ("sales", 1)])
        self.assertEqual(summary["tables"], {"item": 2, "sale": 1})
        self.night(unchanged=3)

    def test_a_job_that_stops_takes_the_others_with_it_and_each_log_says_so(self):
        self.shop(*KEPT)
        self.job(target(), *KEPT, name="later")
        self.sequence("items", "sales", "later")
        summary = self.stopped('ref,sku\n1,A1\n2,"cut', "sales.csv:3", "Nothing was committed",
                               job="night.xml", file="sales.csv")
        self.assert_counts(summary)
        self.assertEqual(summary["stopped_in"], "sales")
        if not self.on_mariadb:  # There, creating a table cannot be rolled back.
            self.assertEqual(self.db.tables(), ["item", "sale"])
        self.assert_rows("SELECT count(*) FROM item", 0)
        for job in self.json("status", "night.xml", status=3)["jobs"]:
            self.assertEqual((job["state"], job["last"]["inserted"]), ("failed", 0))
            self.assertIn("sales.csv:3", job["last"]["error"])
        self.write("sales.csv", "ref,sku\n1,A1\n2,unknown\n")
        self.night(inserted=3, unchanged=2, rejected=1)
        self.assertEqual(self.states(status=3),
                         {"items": "ok", "sales": "rejects", "later": "ok", "night": "rejects"})

    def test_one_job_twice_with_its_variables(self):
        self.schema(ITEM.replace("UNIQUE", ""))
        self.job("<filter>$name$ = ${KIND}</filter>", target(ITEM_MAPS, mode="append"), "<journal/>")
        self.sequence('<job path="job.xml"><define name="KIND" value="bolt"/></job>',
                      '<job path="job.xml"><define name="KIND" value="${OTHER}"/></job>')
        self.write("feed.csv", "sku,name\nA1,bolt\nB2,nut\nC3,pin\n")
        self.night("-D", "OTHER=nut", inserted=2, skipped=4)
        self.night("-D", "OTHER=nut", "-D", "KIND=pin", inserted=2, skipped=4)
        self.rowsmith("undo", "night.xml", "-D", "OTHER=nut")
        self.assert_rows("SELECT sku FROM item ORDER BY 1", "A1", "B2")

    def test_no_turn_of_a_job_hides_another_from_status_or_undo(self):
        self.schema(ITEM)
        self.job(target(), "<log/>", '<journal keep="1"/>', source=source("${REGION}.csv"))
        self.sequence(*(f'<job path="job.xml"><define name="REGION" value="{region}"/></job>'
                        for region in ("north", "south")))
        self.write("north.csv", "sku,name\nA1,bolt\n,keyless\n")
        self.write("south.csv", "sku,name,extra\nB2,nut,x\n")
        self.night(inserted=2, rejected=1)
        self.assertEqual([(job["state"], job["last"]["read"])
                          for job in self.json("status", "night.xml", status=3)["jobs"]],
                         [("rejects", 2), ("ok", 1)])
        self.assertEqual(self.states(status=3), {"job": "rejects", "night": "rejects"})
        self.assertEqual(self.json("undo", "night.xml")["removed"], 2)
        self.load("sku,name\nA1,bolt\n", job="night.xml", file="north.csv", inserted=2)
        self.assertNotIn("since the last run", self.stderr)
        self.rowsmith("status")

    def test_a_preview_knows_what_a_jobs_earlier_turn_has_loaded_once(self):
        self.schema(ITEM.replace("UNIQUE", ""))
        self.job(target(ITEM_MAPS, mode="append"), source=source("in/${ONLY}*.csv", 'once="yes"'))
        self.sequence('<job path="job.xml"><define name="ONLY" value="b"/></job>',
                      '<job path="job.xml"><define name="ONLY" value=""/></job>')
        self.write("in/a.csv", "sku,name\nA1,bolt\n")
        self.write("in/b.csv", "sku,name\nB2,nut\n")
        self.assert_counts(self.json("preview", "night.xml", "--read-only"), inserted=2)
        self.night(inserted=2)

    def test_files_are_archived_and_recorded_only_with_the_commit(self):
        self.shop("<journal/>")
        self.job(target(), "<journal/>", source=source("in/*.csv", 'once="yes" archive="done"'),
                 name="items")
        self.job(SALES, '<guard min-rows="2"/>', "<journal/>", source=source("sales.csv"),
                 name="sales")
        dropped = self.write("in/a.csv", "sku,name\nA1,bolt\n")
        self.stopped(None, "min-rows", job="night.xml")
        self.assertTrue(dropped.exists())
        self.write("sales.csv", "ref,sku\n1,A1\n2,A1\n")
        self.assertIn({"path": "in/a.csv", "rows": 1, "loaded": True},
                      self.night(inserted=3)["files"])
        self.assertFalse(dropped.exists())
        self.night(unchanged=2)
        self.rowsmith("undo", "night.xml")
        (self.folder / "done/a.csv").rename(dropped)
        self.night(inserted=3)

    def test_a_file_that_comes_between_two_jobs_is_archived_only_when_both_have_it(self):
        self.schema("".join(ITEM.replace("item", table) for table in ("item", "copy", "slow")))
        drop = source("in/*.csv", 'once="yes" archive="done"')
        self.job(target(), source=drop, name="first")
        self.job(target(table="slow"), "<log/>", source=source("-"), name="slow")
        self.job(target(table="copy"), source=drop, name="last")
        self.sequence("first", "slow", "last")
        self.write("in/a.csv", "sku,name\nA1,bolt\n")
        process = self.spawn("run", "night.xml", stdin=subprocess.PIPE)
        self.wait_for(lambda: self.states("slow.xml", status=None)["slow"] == "running")
        late = self.write("in/b.csv", "sku,name\nB2,nut\n")
        self.assertIn("3 inserted", process.communicate("sku,name\n")[0])
        self.assertEqual(list(late.parent.iterdir()), [late])
        self.sequence("first", "last")
        self.night(inserted=1)
        self.assertFalse(late.exists())

    def test_replace_scripts_and_a_query_variable_follow_the_jobs_before_them(self):
        self.schema(ITEM + ITEM.replace("item", "copy") + "CREATE TABLE note (n INTEGER);")
        self.job(target(ITEM_MAPS, mode="replace"), '<commit size="1"/>', "<journal/>",
                 "<before>INSERT INTO note SELECT count(*) FROM item</before>",
                 "<after>INSERT INTO note SELECT count(*) FROM item</after>", name="items")
        self.job('<variable name="LAST" default="">SELECT max(sku) FROM copy</variable>',
                 target(table="copy"), "<journal/>", name="copy",
                 source='<source type="sql">SELECT * FROM item WHERE sku > ${LAST}</source>')
        self.sequence("items", "copy")
        self.write("feed.csv", "sku,name\nA1,bolt\n")
        self.night(inserted=2)
        self.write("feed.csv", "sku,name\nA1,bolt\nB2,nut\n")
        self.night(inserted=3, vanished=1)
        self.assert_rows("SELECT n FROM note ORDER BY n", 0, 1, 1, 2)
        self.rowsmith("undo", "night.xml")
        self.assert_said("items: what the job's <before> and <after> did is not undone")
        self.assert_rows("SELECT sku FROM item UNION ALL SELECT sku FROM copy", "A1", "A1")


class Undoing(Sequences, EachDatabase):
    def test_only_what_the_last_run_wrote_is_taken_back_in_reverse(self):
        self.shop("<journal/>")
        self.night(inserted=3)
        self.write("sales.csv", "ref,sku\n1,A1\n2,B2\n")
        self.night(inserted=1, unchanged=3)
        before = self.db.snapshot()
        self.assertEqual(self.json("undo", "night.xml", "--dry-run")["removed"], 1)
        self.assertEqual(self.db.snapshot(), before)
        self.assertEqual(self.json("undo", "night.xml")["removed"], 1)
        self.assert_rows("SELECT count(*) FROM item", 2)
        self.assertEqual(self.json("undo", "night.xml")["removed"], 3)
        self.rowsmith("undo", "night.xml", status=1)
        self.assert_said("nothing to undo")

    def test_a_conflict_in_one_job_leaves_them_all(self):
        self.shop("<journal/>")
        self.night(inserted=3)
        self.db.execute("UPDATE item SET name = 'edited' WHERE sku = 'B2'")
        self.rowsmith("undo", "night.xml", status=1)
        self.assert_said("B2", "Nothing was changed")
        self.assert_rows("SELECT count(*) FROM sale", 1)

    def test_a_part_that_was_undone_by_itself_is_passed_over(self):
        self.shop("<journal/>")
        self.night(inserted=3)
        self.rowsmith("undo", "sales.xml")
        self.assertEqual(self.json("undo", "night.xml")["removed"], 2)

    def test_every_job_must_be_journalled_and_still_listed(self):
        self.shop("<journal/>")
        self.job(SALES, source=source("sales.csv"), name="sales")
        self.night(inserted=3)
        self.rowsmith("undo", "night.xml", status=2)
        self.assert_said("sales.xml", "keeps no journal")
        self.job(SALES, "<journal/>", source=source("sales.csv"), name="sales")
        self.rowsmith("undo", "night.xml", status=1)
        self.assert_said("kept no journal then")
        self.sequence("items")
        self.rowsmith("undo", "night.xml", status=1)
        self.assert_said("not in the sequence")


class Mistakes(Sequences):
    def test_a_wrong_file_is_refused_before_any_write(self):
        self.shop()
        self.job(target(table="absent"), name="unfit")
        self.write("elsewhere.xml", self.read("items.xml").replace("shop.db", "other.db"))
        for jobs, *phrases in [
                ([], "has no jobs"), (["items", "<job/>"], "night.xml:3", '"path"'),
                (["items", "absent"], "absent.xml"), (["items", "night"], "cannot hold another"),
                (["items", "unfit"], "unfit.xml", "absent"), (["items", "elsewhere"], "one database"),
                (['<job path="items.xml"><define name="X" value=""/></job>'], "has no ${X}")]:
            with self.subTest(jobs):
                self.sequence(*jobs)
                self.refused(*phrases, job="night.xml")
                self.rowsmith("check", "night.xml", status=2)

    def test_options_and_commands_that_need_one_job(self):
        self.shop()
        for option in (["--source", "feed.csv"], ["--shard", "1/2"], ["--rejects", "bad.csv"]):
            self.refused("sequence", arguments=option, job="night.xml")
        self.rowsmith("history", "night.xml", status=2)
        self.assert_said("this is a sequence")
        plan = self.json("check", "night.xml")["plan"]
        self.assertEqual({line.split(":")[0] for line in plan}, {"items", "sales"})

    def test_the_changes_overwrite_nothing_that_a_job_needs(self):
        self.shop("<log/>")
        self.job(SALES, source=source("sal*.csv"), name="sales")
        self.night(inserted=3)
        for job, path in [("night.xml", "night.xml"), ("night.xml", "sales.xml"),
                          ("night.xml", "sales.csv"), ("night.xml", "rowsmith-runs.db"),
                          ("items.xml", "rowsmith-runs.db"), ("sales.xml", "rowsmith-runs.db")]:
            with self.subTest(job=job, path=path):
                before = (self.folder / path).read_bytes()
                self.rowsmith("preview", job, "--changes", path, status=2)
                self.assert_said("would be overwritten")
                self.assertEqual((self.folder / path).read_bytes(), before)

    def test_a_trigger_that_rolls_back_stops_the_whole_sequence(self):
        self.shop()
        self.db.execute("""CREATE TRIGGER no BEFORE INSERT ON sale WHEN new.ref = '1'
                           BEGIN SELECT RAISE(ROLLBACK, 'not that one'); END""")
        self.stopped("ref,sku\n1,A1\n2,A1\n", "not that one", job="night.xml", file="sales.csv")
        self.assert_rows("SELECT count(*) FROM item UNION ALL SELECT count(*) FROM sale", 0, 0)

    def test_earlier_rejects_outlive_a_rollback(self):
        self.shop()
        self.job(target(), '<rejects path="bad.csv"/>', name="items")
        self.load(feed([("A1", "bolt"), ("", "keyless")]), job="night.xml", inserted=2, rejected=1)
        self.write("feed.csv", "sku,name\n")
        self.stopped('ref,sku\n2,"cut', job="night.xml", file="sales.csv")
        self.assertIn("keyless", "".join(path.read_text() for path in self.folder.glob("bad*")))
