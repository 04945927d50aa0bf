"""JSON and XML feeds whose paths have changed, and XML as other programs write it."""

import json

from harness import ITEM, ITEM_MATCH, Case, EachDatabase, maps, target

NAMES = "SELECT name FROM item ORDER BY sku"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


class ChangedPaths(EachDatabase):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.read_with()

    def read_with(self, settings=""):
        self.job(target(ITEM_MATCH + maps("sku") + '<map from="a/title" to="name"/>'), '<commit size="500"/>',
                 source=f'<source type="json" path="feed" {settings}/>')

    def warnings(self, *records):
        self.write("feed", lines(*records))
        self.rowsmith("run", "job.xml")
        return self.stderr.splitlines()

    def test_an_error_message_among_good_files_is_not_appended_silently(self):
        self.db.execute("CREATE TABLE log (sku TEXT, name TEXT)")
        append = target(maps("sku", "name"), table="log", mode="append")
        formats = {"json": ("", lines({"sku": 1}, {"name": "a"}), lines({"error": "expired"})),
                   "xml": ('record="/all/r"', "<all><r><sku>1</sku></r><r><name>a</name></r></all>",
                           "<all><r><error>expired</error></r></all>")}
        for kind, (record, good, bad) in formats.items():
            for name, content in {"a": good, "b": bad, "c": bad}.items():
                self.write(f"{kind}/{name}", content)
            for ignore, rule, counts, warns in [
                    ("", "", {"inserted": 4}, True),
                    ('ignore="sku|name"', "", {"inserted": 4}, False),
                    ("", '<require name="some">COALESCE($sku$, $name$) != $NULL$</require>',
                     {"inserted": 2, "rejected": 2}, False)]:
                with self.subTest(kind=kind, ignore=ignore, rule=rule):
                    self.job(append, rule, source=f'<source type="{kind}" path="{kind}/*" {record} {ignore}/>')
                    self.load(**counts)
                    self.rowsmith("preview", "job.xml", status=3 if rule else 0)
                    self.assertEqual("no value at any path" in self.stderr, warns, self.stderr)
                    if warns:
                        self.assert_said(f"{kind}/b:1:", "like 1 more")

    def test_a_renamed_path_stops_the_run_only_if_values_would_be_blanked(self):
        (warning,) = self.warnings({"sku": 1, "a": {"titles": "x"}})
        self.assertRegex(warning, '"a/title".*"a/titles"')
        self.assertEqual(self.warnings({"sku": 1, "a": {"title": "x"}}), [])
        self.write("feed", lines({"sku": 1, "a": {"titles": "x"}}))
        self.refused('"a/title"', '"a/titles"', "blank")
        self.assert_rows(NAMES, "x")
        self.read_with('ignore="a/title"')
        self.assertEqual(self.warnings({"sku": 1, "a": {"titles": "x"}}), [])

    def test_a_path_that_only_the_last_record_has_is_not_renamed(self):
        self.warnings({"sku": 1, "a": {"title": "x"}})
        early = [{"sku": n, "a": {"titles": "x"}} for n in range(1100)]
        self.assertEqual(self.warnings(*early, {"sku": "z", "a": {"title": "x"}}), [])

    def test_late_members_get_one_warning_unless_they_are_ignored(self):
        feed = [{"sku": n, "a": {"title": "x"}, "early": 1} for n in range(1100)]
        feed += [{"sku": "y", "late": {"b": 1}}, {"sku": "z", "a": {"later": 1}}]
        (warning,) = self.warnings(*feed)
        self.assertIn('use "a/later", "late", first seen', warning)
        self.read_with('ignore="late|a/later"')
        self.assertEqual(self.warnings(*feed), [])


class OtherDocuments(Case):
    def append(self, settings):
        self.schema("CREATE TABLE item (sku TEXT, name TEXT)")
        self.job(target(maps("sku", "name"), mode="append"), '<commit size="1"/>',
                 '<rejects path="bad.jsonl"/>', source=f'<source path="feed" {settings}/>')

    def test_records_with_none_of_the_paths_are_refused(self):
        for settings, content, words in (
                ('type="json"', lines({"error": "expired"}) * 3, '"error"'),
                ('type="json" ignore="name"', "{}", "no names"),
                ('type="xml" record="/r"', "<r><Code>Denied</Code></r>", '"Code"')):
            with self.subTest(content):
                self.append(settings)
                self.write("feed", content)
                self.rowsmith("run", "job.xml", status=2)
                self.assert_said('no record has "sku" or any other', words)
                self.assert_rows("SELECT count(*) FROM item", 0)

    def test_a_pipe_of_them_stops_before_the_last_commit(self):
        self.schema("CREATE TABLE item (sku TEXT)")
        self.job(target(maps("sku"), mode="append"), source='<source type="json" path="-"/>')
        self.rowsmith("run", "job.xml", input=lines({"error": "expired"}), status=1)
        self.assert_said('no record has "sku" or any other')
        self.assert_rows("SELECT count(*) FROM item", 0)

    def test_one_late_path_or_no_record_is_enough(self):
        self.append('type="json"')
        for content in (lines({"x": 1}) * 1001 + lines({"name": None}), "[]"):
            self.write("feed", content)
            self.rowsmith("preview", "job.xml")

    def test_a_reject_whose_text_is_gone_is_rejected_again(self):
        self.append('type="json"')
        own = {"rowsmith_line": 1, "rowsmith_reason": "malformed JSON"}
        self.write("again.jsonl", lines(*({**own, "rowsmith_text": text} for text in ("", " ", None, {}, [])),
                                        {**own, "rowsmith_text": "", "sku": "A"}))
        self.load(None, "--source", "again.jsonl", inserted=1, rejected=5)
        self.write("again.jsonl", self.read("bad.jsonl"))
        self.load(None, "--source", "again.jsonl", rejected=5)


class Xml(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.job(target(), source='<source type="xml" path="feed" record="/all/r"/>')

    @staticmethod
    def document(name, before="", attributes=""):
        return f"{before}<all><r {attributes}><sku>1</sku><name>{name}</name></r></all>"

    def reads(self, content, name):
        self.db.execute("DELETE FROM item")
        self.load(content.encode(), file="feed", inserted=1)
        self.assert_rows(NAMES, name)

    def test_a_renamed_part_deletes_no_children(self):
        self.db.execute("CREATE TABLE tag (sku TEXT, tag TEXT)")
        child = '<child table="tag" each="tags/tag"><link parent="sku" to="sku"/><map from="." to="tag"/></child>'
        self.job(target(ITEM_MATCH + maps("sku") + child, mode="delsert"),
                 source='<source type="xml" path="feed" record="/all/r"/>')
        text = "<all><r><sku>1</sku><tags><tag>a</tag></tags></r></all>"
        self.load(text, file="feed", inserted=1)
        self.write("feed", text.replace("tags", "tagList"))
        self.refused('"tags"', '"tagList"', "delete")

    def test_names_that_differ_in_case_do_not_fill_each_other(self):
        self.job(target(ITEM_MATCH + maps("sku") + '<map from="SKU" to="name"/>'),
                 source='<source type="xml" path="feed" record="/all/r"/>')
        self.reads(self.document("a"), None)

    def test_line_ends_in_cdata_of_any_length_are_line_feeds(self):
        for count in [1, 100000]:
            self.reads(self.document("<![CDATA[" + "a\r\n>\r\r\n" * count + "z]]>"), "a\n>\n\n" * count + "z")

    def test_cdata_may_be_longer_than_10_mb(self):
        self.load(self.document("<![CDATA[" + "a" * 11000000 + "]]>"), file="feed", inserted=1)
        self.assert_rows("SELECT length(name) FROM item", 11000000)

    def test_a_byte_order_mark_outranks_the_declaration(self):
        self.reads(self.document("Zoë", '\ufeff<?xml version="1.0" encoding="ISO-8859-1"?>'), "Zoë")

    def test_a_doctype_is_passed_over_but_no_entity_is_lost(self):
        self.write("all.dtd", '<!ENTITY e "x">')
        doctype = '<!DOCTYPE all SYSTEM "all.dtd" [<!ELEMENT r (sku, name)><!ATTLIST r a (b|c) #IMPLIED>]>'
        self.reads(self.document("a&amp;b", doctype), "a&b")
        self.stopped(self.document("a&e;b", doctype), 'entity "e"', file="feed")
        self.stopped(self.document("a", doctype, 'a="&e;"'), 'entity "e"', file="feed")

    def test_too_many_attributes_or_names_are_refused(self):
        for count in [2001, 500000]:
            attributes = " ".join(f'a{n}=""' for n in range(count))
            self.stopped(self.document("a", attributes=attributes), "limit of 2,000", file="feed")
        self.stopped(self.document("".join(f"<e{n}/>" for n in range(200000))), "limit of 100,000", file="feed")

    def test_a_json_record_of_2001_members_is_refused(self):
        self.job(target(), source='<source type="json" path="feed"/>')
        self.stopped(lines({"sku": 1, **dict.fromkeys(range(2000))}), "limit of 2,000", file="feed")
