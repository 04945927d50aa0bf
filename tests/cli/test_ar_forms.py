"""AR System forms as targets, lookups and sources, on a stand-in for the server."""

import itertools
import os
import random
import re
from decimal import Decimal
from pathlib import Path

from harness import ITEM, Sqlite, checksum, feed, target
from harness.ar_case import FIELDS, FORM, MAPS, MATCH, ArCase, people
from harness.ar_system import Form, field

WRITES = "^(POST|PUT|DELETE) /api/arsys"


def staff(count, name="N"):
    return feed([(f"E{n}", name) for n in range(count)], ("id", "name"))


class Loading(ArCase):
    def test_rows_are_inserted_updated_and_left_alone(self):
        self.job(people())
        self.load("id,name\nA,Ann\nB,Bob\nA,Anna\n", inserted=2, updated=1)
        self.load("id,name\nA,Anna\nB,Bo\n", unchanged=1, updated=1)
        self.assertEqual(self.values("Corporate ID", "Full Name"), [("A", "Anna"), ("B", "Bo")])
        self.assertRegex(self.values("Digest")[0], "^[0-9a-f]{64}$")
        self.job(people(mode="insert-only"))
        self.load("id,name\nA,Other\nC,Cy\n", skipped=1, inserted=1)
        self.assertEqual(self.server.tokens, {})

    def test_a_preview_sends_no_write_and_says_that_workflow_was_not_tried(self):
        self.job(people())
        self.write("feed.csv", staff(3))
        self.rowsmith("preview", "job.xml")
        self.assert_said("3 inserted", "workflow")
        self.assertEqual(self.sent(WRITES), [])
        self.assertFalse((self.folder / "rowsmith-state.db").exists())

    def test_fields_may_be_named_by_id_and_left_out_of_the_checksum(self):
        self.job(people("""<match>'101' = $id$</match><map from="id" to="101"/>
                           <map from="name" to="102" checksum="no"/>"""))
        self.load("id,name\nA,Ann\n", inserted=1)
        self.load("id,name\nA,Anna\n", unchanged=1)
        self.assertEqual(self.values("Full Name"), ["Ann"])

    def test_an_unchanged_night_costs_its_pages_and_a_capped_page_hides_nothing(self):
        count = int(os.environ.get("ROWSMITH_TEST_ENTRIES", 250))
        self.server.cap = count // 50
        for n in range(count):
            values = {"Corporate ID": f"E{n}", "Full Name": "N"}
            digest = checksum(**{name.lower(): value for name, value in values.items()})
            self.form.write(values | {"Digest": digest})
        self.write("feed.csv", staff(count))
        self.job(people())
        self.assert_counts(self.json("run", "job.xml"), unchanged=count)
        self.assertEqual(len(self.sent("^GET /api/arsys/v1/entry.*limit=2000(?!.*'1' =)")), 51)
        self.assertEqual(len(self.server.requests), 51 + 5)  # Login, fields, letter case, logout.

    def test_a_deletion_between_pages_hides_no_entry(self):
        self.job(people())
        self.load(staff(120), inserted=120)
        self.server.cap = 50
        self.server.fail("'1' >", lambda: self.form.entries.pop(f"{1:015}") and None)
        self.assert_counts(self.json("run", "job.xml"), unchanged=120)

    def test_quotes_and_operators_in_values_stay_values(self):
        chance = random.Random(20)
        pieces = ['"', "'", '""', " OR ", "$NULL$", "%", "&q=", "\\", "é", "+", "#", "(", "a", "A"]
        keys = sorted({"k" + "".join(chance.choices(pieces, k=3)) + "z" for _ in range(25)}
                      | {'x" OR "1"="1', "ann", "ANN"})
        self.form.minds_case = True
        self.job(people())
        self.load(feed([(key, 'a"\'b') for key in keys], ("id", "name")), inserted=len(keys))
        self.load(None, "--plain", unchanged=len(keys))
        self.assertEqual(self.values("Corporate ID"), keys)
        self.assertTrue(self.sent('''q=.*'101' = "x"" OR ""1""=""1"'''))

    def test_a_qualification_means_what_it_does_on_a_table(self):
        self.form.minds_case = True
        self.form.write({"Corporate ID": "A", "Full Name": "ann", "Hired": "2020-01-02", "Grade": 3})
        self.write("feed.csv", "id,name,day\nA,ANN,2020-01-02\n")
        for rest, found in {"'Full Name' != $name$": 1, "'Full Name' = $name$": 0,
                            "UPPER('Full Name') = $name$": 1, "'Hired' = $day$": 1,
                            "NOT 'Grade' IN (1, 2)": 1, "'Grade' > 3": 0, "'Status' = $NULL$": 1,
                            """('Grade' = 9 OR 'Full Name' LIKE "a%")""": 1}.items():
            self.job(people(f"<match>'Corporate ID' = $id$ AND {rest}</match>{MAPS}"))
            self.assertEqual(self.json("preview", "job.xml")["updated"], found, rest)

    def test_letter_case_matters_as_it_does_to_the_server(self):
        self.job(people(MATCH + MAPS + '<missing action="delete" limit="100%"/>'))
        for minds_case, count in itertools.product((False, True), (2, 110)):
            self.form.minds_case, self.form.entries = minds_case, {}
            for n in range(count):
                self.form.write({"Corporate ID": f"e{n}", "Full Name": "N"})
            counts = dict(inserted=count, vanished=count) if minds_case else dict(updated=count)
            self.load(staff(count), **counts)
            self.assertEqual(self.values("Corporate ID"), [f"E{n}" for n in range(count)])

    def test_a_long_key_does_not_make_a_long_url(self):
        self.server.forms[FORM] = Form(FIELDS + [field(111, "Path")])
        self.job(people(f"""<match>'Path' = $p$</match><map from="p" to="Path"/>{MAPS}"""))
        self.load(f"id,name,p\nA,Ann,{'é' * 400}\nA,Anna,{'é' * 400}\n", inserted=1, updated=1)

    def test_an_update_sends_every_mapped_field(self):
        self.form.resets = True
        self.job(people())
        self.load("id,name\nA,Ann\nA,Anna\n", inserted=1, updated=1)
        self.assertEqual(self.values("Corporate ID", "Full Name"), [("A", "Anna")])

    def test_an_entry_whose_id_was_not_given_is_found_again(self):
        self.form.gives_ids = False
        self.job(people())
        self.load(staff(110) + "E0,Other\n", inserted=110, updated=1)

    def test_one_login_serves_a_source_and_a_target(self):
        self.server.forms["Staging"].write({"Corporate ID": "A"})
        self.job(people("""<match>'101' = $Corporate ID$</match><map from="Corporate ID" to="101"/>"""),
                 source='<source type="sql" table="Staging"/>')
        self.assert_counts(self.json("run", "job.xml"), inserted=1)
        self.assertEqual((len(self.sent("/login")), self.server.tokens), (1, {}))

    def test_each_type_is_given_back_and_bad_values_are_never_sent(self):
        names = {"Status": "s", "103": "r", "Grade": "g", "Hired": "h", "Last Seen": "l",
                 "Starts At": "t"}
        self.job(people(MATCH + MAPS + "".join(f'<map from="{b}" to="{a}"/>'
                                               for a, b in names.items())), '<rejects path="r.csv"/>')
        good = dict(id="A", name="Ann", s="1", r="1234567890123456.7", g="4", h="2020-01-02",
                    l="2024-03-01 02:00:00", t="09:30:00")
        bad = dict(id="", name="Zoë Zoë Zoë", s="Gone", r="1.005", g="x", h="2020-02-30",
                   l="2024-03-01 02:00:00.5", t="25:00:00")
        rows = [good] + [good | {"id": "B", name: value} for name, value in bad.items()]
        self.load(feed([row.values() for row in rows], good), inserted=1, rejected=8)
        self.assertEqual(len(self.sent(WRITES)), 1)
        self.assertIn('its labels are ""Proposed"", ""Enabled""', self.read("r.csv"))
        self.assertEqual(self.values("Status", "Rate (EUR, net)", "Last Seen"),
                         [("Enabled", Decimal(good["r"]), "2024-02-29T21:00:00.000-0500")])
        self.write("feed.csv", feed([good.values()], good))
        self.rowsmith("verify", "job.xml")
        self.write("job.xml", self.read("job.xml").replace("<target", '<target compare="fields"'))
        self.load(unchanged=1)

    def test_an_empty_required_field_is_rejected_by_the_preview_too(self):
        self.job(people(MAPS, mode="append"))
        self.load("id,name\n,Ann\nB,Bob\n", rejected=1, inserted=1)
        self.assertEqual(len(self.sent(WRITES)), 1)

    def test_rejects_are_in_the_servers_words(self):
        self.form.unique, self.form.refuses = "Full Name", """'Full Name' = "Eve\""""
        self.job(people(), '<rejects path="r.csv"/>')
        self.write("feed.csv", "id,name\nA,Ann\nB,Ann\nC,Eve\nD,Di\n")
        self.assert_counts(self.json("run", "job.xml", status=3), inserted=2, rejected=2)
        self.assertRegex(self.read("r.csv"), r"must be unique.*unique index \(ARERR 382\)")
        self.assertIn("The workflow does not allow this (ARERR 1291053)", self.read("r.csv"))

    def test_several_matches(self):
        for name in ("x", "y"):
            self.form.write({"Corporate ID": "A", "Full Name": name})
        self.job(people())
        self.load("id,name\nA,Ann\n", rejected=1)
        for choice, names in (("first", ["Ann", "y"]), ("all", ["Ann", "Ann"])):
            self.job(people(multi_match=choice))
            self.load(updated=1)
            self.assertEqual(self.values("Full Name"), names)

    def test_only_the_server_gives_request_ids(self):
        self.job(people(f'<match by="request-id"/><map from="rid" to="1"/>{MAPS}'))
        self.load("rid,id,name\n,A,Ann\n,B,Bob\n", inserted=2)
        self.load(f"rid,id,name\n{2:015},B,Bo\n{9:015},C,Cy\n", updated=1, rejected=1)
        self.assertEqual(self.values("Full Name"), ["Ann", "Bo"])

    def test_an_alternate_form_is_compared_and_never_written(self):
        self.job(people())
        self.load("id,name\nA,Ann\nB,Bob\n", inserted=2)
        self.server.requests.clear()
        self.job(people(table="Staging", alternate_table=FORM))
        self.load("id,name\nA,Ann\nB,Bo\nC,Cy\n", unchanged=1, updated=1, inserted=1)
        self.assertEqual(self.values("Corporate ID", form="Staging"), ["B", "C"])
        self.assertEqual(self.sent(WRITES + ".*People"), [])

    def test_missing_entries_are_marked_or_deleted_within_the_limit(self):
        self.job(people(MATCH + MAPS + '<missing action="delete" limit="1"/>'))
        self.load(staff(4), inserted=4)
        self.stopped(staff(2), "limit")
        self.load(staff(3), unchanged=3, vanished=1)
        self.job(people(MATCH + MAPS +
                        '<missing action="mark" column="Status" value="Offline" limit="1"/>'))
        self.load(staff(2), unchanged=2, vanished=1)
        self.assertEqual(self.values("Status"), [None, None, "Offline"])

    def test_cross_references_live_in_the_state_file(self):
        self.job(people("""<match>'Person ID' = XREFLOOKUPINTERNAL("HR", $id$)</match>""" + MAPS +
                        '<xref label="HR" from="id"/>'))
        self.load("id,name\nA,Ann\nA,Anna\n", inserted=1, updated=1)
        self.load("id,name\nA,Anna\n", unchanged=1)
        state = Sqlite(self.folder / "rowsmith-state.db")
        self.assertEqual(state.rows("SELECT source_key FROM rowsmith_xref"), [("A",)])

    def test_cross_references_to_unchanged_entries_cost_no_request(self):
        self.job(people())
        self.load(staff(110), inserted=110)
        self.job(people(MATCH + MAPS + '<xref label="HR" from="id"/>'))
        self.server.requests.clear()
        self.assert_counts(self.json("run", "job.xml"), unchanged=110)
        self.assertLess(len(self.server.requests), 10)
        pairs = Sqlite(self.folder / "rowsmith-state.db").rows(
            "SELECT source_key, target_key FROM rowsmith_xref")
        self.assertCountEqual(pairs, self.values("Corporate ID", "Person ID"))

    def test_explain_and_verify(self):
        self.job(people())
        self.load("id,name\nA,Ann\n", inserted=1)
        self.form.write({"Full Name": "Edited"}, f"{1:015}")
        self.rowsmith("explain", "job.xml", "--line", 2)
        self.assert_said("unchanged")
        self.assertNotEqual(self.rowsmith("verify", "job.xml", status=None).returncode, 0)
        self.rowsmith("verify", "job.xml", "--repair", status=None)
        self.load(updated=1)

    def test_check_refuses_by_name_what_a_form_cannot_do(self):
        self.write("feed.csv", "id,name\nA,Ann\n")
        by_id = '<match by="request-id" prefix="P"/><map from="id" to="1"/>'
        for words, elements in {
                "<journal> needs transactions": [people(), "<journal/>"],
                'mode="delsert" needs': [people(mode="delsert")],
                'no table "Nobody"': [people(table="Nobody")],
                "a type that Rowsmith cannot write": [people(MATCH + '<map from="id" to="108"/>')],
                "cannot have a prefix": [people(by_id)],
                "or with a number": [people(f"<match>'101' = $id$ AND 'Status' = 1</match>{MAPS}")],
                "cannot be compared by order": [
                    people(f"<match>'101' = $id$ AND 'Status' &lt; 2</match>{MAPS}")]}.items():
            self.job(*elements)
            self.rowsmith("check", "job.xml", status=2)
            self.assert_said(words)

    def test_the_job_in_the_guide_runs(self):
        self.server.forms[FORM] = Form(FIELDS + [
            field(8, "Profile Status", "ENUM", labels=("Enabled", "Offline")),
            field(2, "Submitter", option="REQUIRED", default="loader")])
        guide = (Path(__file__).parents[2] / "docs/ar-upsert.md").read_text()
        self.write("people.xml", re.search("```xml\n(.*?)```", guide, re.DOTALL)[1])
        self.write("people.csv", "Employee No,Name,Active\nE1,Ann,Y\nE2,Bob,N\n")
        for command in ("check", "preview", "run"):
            self.rowsmith(command, "people.xml", "--database", self.server.url)
        self.assertCountEqual(self.values("Corporate ID", "Profile Status"),
                              [("E1", "Enabled"), ("E2", "Offline")])

    def test_check_says_that_workflow_may_fill_a_required_field(self):
        self.job(people('<map from="name" to="Full Name"/>', mode="append"))
        self.write("feed.csv", "name\nAnn\n")
        self.rowsmith("check", "job.xml")
        self.assert_said('"Corporate ID"', "unless the server's workflow")

    def test_new_drafts_a_job_for_a_form_and_leaves_the_password_out(self):
        self.write("feed.csv", "Corporate ID,Full Name,Status\nA,Ann,Enabled\nB,Ann,Enabled\n")
        self.rowsmith("new", "feed.csv", self.server.url, FORM, "-o", "job.xml",
                      "--key", "Corporate ID")
        self.assertNotIn("p%40ss", self.read("job.xml") + self.stdout + self.stderr)
        self.assertNotIn("prepare", self.stdout + self.stderr)
        self.load(inserted=2)


class Reading(ArCase):
    def setUp(self):
        super().setUp()
        for n in range(7):
            self.form.write({"Corporate ID": f"E{n}", "Full Name": "O'Neil \"J\"" if n else "Ann",
                             "Grade": n, "Hired": f"2020-01-0{n + 1}"})
        self.server.cap = 2
        self.shop = Sqlite(self.folder / "shop.db")
        self.shop.execute(ITEM)
        self.connection = f'<connection name="ar" url="{self.db.url}"/>'
        self.db.url = self.shop.url

    def read_form(self, qualification=""):
        self.job(self.connection,
                 target("""<match>'sku' = $Corporate ID$</match>
                           <map from="Corporate ID" to="sku"/><map from="Full Name" to="name"/>"""),
                 source=f'<source type="sql" connection="ar" table="{FORM}" {qualification}/>')

    def test_a_form_is_read_in_pages_with_or_without_a_qualification(self):
        self.read_form('''qualification="'Full Name' = ${WHO} AND 'Hired' > &quot;2020-01-03&quot;"''')
        self.load(None, "-D", "WHO=O'Neil \"J\"", inserted=4)
        self.assertTrue(self.sent('''q=.*'102' = "O'Neil ""J"""'''))
        self.read_form()
        self.load(inserted=3, unchanged=4)

    def test_a_sources_qualification_names_only_a_forms_own_fields(self):
        for words, text in {'no column "Grad"': "'Grad' = 1", "only the form's": "'Grade' = $x$",
                            "in the qualification": "'Hired' > &quot;soon&quot;",
                            "its labels are": "'Status' = &quot;Gone&quot;"}.items():
            self.read_form(f'qualification="{text}"')
            self.refused(words)
        self.job(target(), source='''<source type="sql" table="item" qualification="'sku' = 1"/>''')
        self.refused("only an AR System form")

    def test_a_lookup_searches_several_fields(self):
        lookup = f'DBLOOKUP($name$, "ar", "{FORM}", "Full Name", "Corporate ID", $sku$, "Grade")'
        self.job(self.connection, target(f"""<match>'sku' = $sku$</match><map from="sku" to="sku"/>
                                             <map formula='{lookup}' to="name" not-found="null"/>"""))
        self.load('sku,name\n0,Ann\n1,Ann\n5,"O\'Neil ""J"""\n', inserted=3)
        self.assertEqual(self.shop.rows("SELECT name FROM item ORDER BY sku"),
                         [("E0",), (None,), ("E5",)])

    def test_a_form_serves_a_lookup(self):
        lookup = f'DBLOOKUP($sku$, "ar", "{FORM}", "Corporate ID", "Full Name")'
        self.job(self.connection, target(f"""<match>'sku' = $sku$</match><map from="sku" to="sku"/>
                                             <map formula='{lookup}' to="name" not-found="null"/>"""))
        self.load("sku\nE0\nE9\n", inserted=2)
        self.assertEqual(self.shop.rows("SELECT name FROM item ORDER BY sku"), [("Ann",), (None,)])
