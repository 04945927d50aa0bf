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
