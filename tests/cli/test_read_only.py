"""preview --read-only: the same outcomes as a run, from SELECT alone."""

import json
import os
import random

from harness import ITEM, ITEM_MAPS, ITEM_MATCH, OUTCOMES, EachDatabase, feed, maps, target

SEEDS = int(os.environ.get("ROWSMITH_TEST_SEEDS", "1"))
MISSING = '<missing action="delete" limit="100%"/>'
XREF = '<xref label="SKU" from="sku"/>'
BY_PAIR = """<match>'id' = XREFLOOKUPINTERNAL("SKU", $sku$)</match>"""
FROM_ITSELF = ("""<map to="parent" not-found="null" """
               """formula='DBLOOKUP($name$, "", "item", "name", "sku")'/>""")
BY_TWO_COLUMNS = ("""<map to="parent" not-found="null" """
                  """formula='DBLOOKUP($name$, "", "item", "name", "kind", $sku$, "sku")'/>""")
TARGETS = {
    "by key": target(),
    "missing": target(ITEM_MATCH + ITEM_MAPS + MISSING),
    "delsert": target(mode="delsert"),
    "either column": target("<match>'sku' = $sku$ OR 'name' = $name$</match>" + ITEM_MAPS),
    "a range": target("<match>'sku' &gt;= $sku$</match>" + ITEM_MAPS, multi_match="first"),
    "a default": target("""<match>'sku' = $sku$ AND 'kind' = "it's"</match>""" + ITEM_MAPS),
    "lookup": target(ITEM_MATCH + ITEM_MAPS + FROM_ITSELF),
    "pairs": target(BY_PAIR + ITEM_MAPS + XREF + MISSING),
    "lookup by two columns": target(ITEM_MATCH + ITEM_MAPS + BY_TWO_COLUMNS),
}
# A cross reference holds the key, and only a key settles which of several rows is first.
NEED_A_KEY = {"pairs", "a range", "lookup"}


class ReadOnly(EachDatabase):
    def reader(self):
        """Arguments that connect with no privilege but SELECT."""
        if not self.on_postgres:
            return ()
        self.db.execute("""DO 'BEGIN CREATE ROLE reviewer LOGIN;
                               EXCEPTION WHEN duplicate_object THEN END';
                           GRANT USAGE ON SCHEMA public TO reviewer;
                           GRANT SELECT ON ALL TABLES IN SCHEMA public TO reviewer""")
        return "--database", self.db.url.replace("tester@", "reviewer@")

    def assert_foresees_the_run(self, *arguments):
        reader, before = self.reader(), self.db.snapshot()
        preview = self.json("preview", "job.xml", "--read-only", "--changes", "foreseen.jsonl",
                            *reader, *arguments, status=None)
        self.assert_said("simulated")
        self.assertTrue(self.db.snapshot() == before, "the preview wrote to the database")
        said = self.stderr
        run = self.json("run", "job.xml", "--changes", "made.jsonl", *arguments, status=None)
        self.assertGreater(run["read"], 0, self.stderr)
        for name in (*OUTCOMES, "vanished", "tables"):
            self.assertEqual(preview[name], run[name], f"{name}\n{said}")
        foreseen, made = (sorted(self.read(name).splitlines())
                          for name in ("foreseen.jsonl", "made.jsonl"))
        self.assertEqual(foreseen, made)

    def test_random_nights_are_foreseen(self):
        for seed in range(SEEDS):
            for number, (name, element) in enumerate(TARGETS.items()):
                keyless = (seed + number) % 2 and name not in NEED_A_KEY
                key = "integer" if keyless else self.db.serial_key
                with self.subTest(name, seed=seed):
                    chance = random.Random(f"{seed} {name}")
                    self.schema(f"""CREATE TABLE item (id {key}, sku text, name text, parent text,
                                                       kind varchar(9) DEFAULT 'it''s', row_checksum text)""")
                    self.job(element, '<commit size="7"/>')
                    for arguments in ((), ("--plain",), ()):
                        self.write("feed.csv", feed([(f"s{chance.randrange(20)}",
                                                      f"n{chance.randrange(9)}")
                                                     for _ in range(25)]))
                        self.assert_foresees_the_run(*arguments)

    def test_documents_are_foreseen_and_a_rejected_one_leaves_no_trace(self):
        self.load_documents(self.db.serial_key, "integer")

    def test_children_follow_a_key_that_a_default_generates(self):
        kind = self.pick(sqlite="text", postgres="uuid")
        default = self.pick(sqlite="(hex(randomblob(8)))", postgres="gen_random_uuid()")
        self.load_documents(f"{kind} PRIMARY KEY DEFAULT {default}", kind)

    def load_documents(self, key, link):
        self.schema(f"""CREATE TABLE item (id {key}, sku text, name text, row_checksum text);
                        CREATE TABLE part (item_id {link}, n integer, qty integer)""")
        child = f"""<child table="part" each="parts"><link parent="id" to="item_id"/>
                    <match>'n' = $n$</match>{maps("n", "qty")}</child>"""
        self.job(target(ITEM_MATCH + ITEM_MAPS + child + MISSING, mode="update"),
                 source='<source type="json" path="feed.jsonl"/>')
        chance = random.Random(1)
        for _ in range(3):
            documents = [{"sku": f"s{chance.randrange(12)}", "name": chance.choice("ab"),
                          "parts": [{"n": chance.randrange(3), "qty": chance.choice([1, 2] * 5 + ["x"])}
                                    for _ in range(chance.randrange(4))]} for _ in range(20)]
            self.write("feed.jsonl", "".join(json.dumps(each) + "\n" for each in documents))
            self.assert_foresees_the_run()

    def test_it_waits_for_no_writer_and_uses_no_sequence_value(self):
        self.schema(f"""CREATE TABLE item (id {self.db.serial_key}, sku text, name text,
                                           row_checksum text)""")
        self.job(target())
        self.write("feed.csv", "sku,name\nA,bolt\nA,nut\nA,nut\n")
        other = self.db.connect()
        other.execute(self.pick(sqlite="BEGIN IMMEDIATE",
                                postgres="BEGIN; LOCK item IN EXCLUSIVE MODE"))
        summary = self.json("preview", "job.xml", "--read-only")
        other.close()
        self.assert_counts(summary, inserted=1, updated=1, unchanged=1)
        self.rowsmith("run", "job.xml")
        self.assert_rows("SELECT id FROM item", 1)

    def test_before_and_after_are_left_out_with_a_warning(self):
        self.schema(ITEM + "CREATE TABLE audit (note TEXT)")
        self.write("feed.csv", feed([("A1", "bolt")]))
        self.job("<before>INSERT INTO audit VALUES ('before')</before>", target(),
                 "<after>INSERT INTO audit VALUES ('after')</after>")
        self.assert_counts(self.json("preview", "job.xml", "--read-only", *self.reader()),
                           inserted=1)
        self.assert_said("job.xml:4: a read-only preview does not run", "job.xml:6: a read-only")
        self.assert_rows("SELECT count(*) FROM audit", 0)

    def test_a_sequence_warns_that_a_query_misses_earlier_writes(self):
        self.schema(ITEM + "CREATE TABLE shelf (sku TEXT, name TEXT)")
        self.write("feed.csv", feed([("A1", "bolt")]))
        self.job(target(), name="first")
        self.job(target(ITEM_MAPS, table="shelf", mode="append"), name="second",
                 source='<source type="sql">SELECT sku, name FROM item</source>')
        self.write("both.xml", '<sequence><job path="first.xml"/><job path="second.xml"/></sequence>')
        self.assert_counts(self.json("preview", "both.xml", "--read-only"), inserted=1)
        self.assert_said("second: in a read-only preview a query reads the database as it is")

    def test_replace_versions_and_marks_are_foreseen(self):
        missing = '<missing action="{}" limit="100%" {}/>'.format
        for element in (target(ITEM_MAPS, mode="replace"),
                        target(ITEM_MATCH + ITEM_MAPS + missing("close", "") +
                               '<versions start-column="since" end-column="until"/>'),
                        target(ITEM_MATCH + ITEM_MAPS +
                               missing("mark", 'column="until" formula="$DATE$"'))):
            with self.subTest(element):
                self.schema("""CREATE TABLE item (sku TEXT, name TEXT, since DATE, until DATE,
                                                  row_checksum TEXT)""")
                self.job(element)
                for night in (("Aa", "Bb"), ("Ac", "Ad"), ("Ad", "Bb")):
                    self.write("feed.csv", feed(night))
                    self.assert_foresees_the_run()

    def test_a_run_cannot_be_read_only(self):
        self.schema(ITEM)
        self.job(target())
        self.write("feed.csv", "sku,name\nA,bolt\n")
        for arguments in (("run",), ("preview", "--in-place")):
            self.rowsmith(*arguments, "job.xml", "--read-only", status=2)
            self.assert_said("only a preview can be read-only")
        self.assert_rows("SELECT count(*) FROM item", 0)
