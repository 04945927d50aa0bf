"""One record that fills several tables, whole or not at all."""

import json

from harness import Case, EachDatabase, maps, target

LINK = '<link parent="id" to="invoice_id"/>'
HEAD = "<match>'number' = $number$</match>" + maps("number", "buyer")
TAXES = f'<child table="tax" each="taxes"><link parent="id" to="line_id"/>{maps("rate")}</child>'
EVENTS = f'<child table="event" each="events" history="yes">{LINK}{maps("code", "note")}</child>'
LINES = "SELECT number, n, qty FROM line JOIN invoice ON invoice.id = invoice_id ORDER BY 1, 2"


def lines(more="", link=LINK):
    return f"""<child table="line" each="lines">{link}<match>'n' = $n$</match>
               {maps("n", "qty")}{more}</child>"""


def invoice(number, *quantities, **members):
    """A JSON line, with an invoice line for each quantity that is not None."""
    listed = [{"n": n, "qty": qty} for n, qty in enumerate(quantities, 1) if qty is not None]
    return json.dumps({"number": number, "buyer": "ann", "lines": listed, **members}) + "\n"


class Invoices(Case):
    def start(self, *children, mode="delsert", on_delete="", **settings):
        key = self.db.serial_key
        self.schema(f"""
            CREATE TABLE invoice (id {key}, number TEXT UNIQUE, buyer TEXT, token TEXT,
                                  state TEXT DEFAULT 'new', row_checksum TEXT);
            CREATE TABLE line (id {key}, invoice_id INTEGER REFERENCES invoice (id), owner TEXT,
                               n INTEGER, qty INTEGER CHECK (qty > 0));
            CREATE TABLE tax (line_id INTEGER REFERENCES line (id), rate INTEGER);
            CREATE TABLE event (invoice_id INTEGER REFERENCES invoice (id) {on_delete},
                                code TEXT, note TEXT, PRIMARY KEY (invoice_id, code));""")
        self.job(target(HEAD + "".join(children), "invoice", mode=mode, **settings),
                 source='<source type="json" path="feed.csv"/>')


class Delsert(Invoices, EachDatabase):
    def test_the_children_are_replaced_and_the_root_keeps_its_key(self):
        self.start('<map formula="UUID()" to="token"/>', lines())
        self.load(invoice("A", 1, 2, 3) + invoice("B", 4), inserted=2)
        kept = self.db.rows("SELECT id, token FROM invoice ORDER BY 1")
        self.db.execute("UPDATE invoice SET state = 'paid'")
        summary = self.load(invoice("A", None, 5) + invoice("B", 4), updated=1, unchanged=1)
        self.assertEqual(summary["tables"]["line"], 4)
        self.assert_rows(LINES, ("A", 2, 5), ("B", 1, 4))
        self.assert_rows("SELECT id, token FROM invoice ORDER BY 1", *kept)
        self.assert_rows("SELECT state FROM invoice ORDER BY id", "new", "paid")

    def test_a_mapped_primary_key_is_changed_unless_a_row_refers_to_it(self):
        self.start('<map from="id" to="id"/>', lines())
        self.load(invoice("A", 1, id=10), inserted=1)
        self.load(invoice("A", 1, id=20), updated=1)
        self.assert_rows("SELECT invoice.id, invoice_id FROM invoice, line", (20, 20))
        self.db.execute("INSERT INTO event VALUES (20, 'sent', NULL)")
        self.load(invoice("A", 1, id=30), rejected=1)
        self.assert_rows("SELECT invoice.id, invoice_id FROM invoice, line", (20, 20))

    def test_grandchildren_go_first_and_count_as_a_change(self):
        for compare in ("checksum", "fields"):
            self.start(lines(TAXES), compare=compare)
            for rates, outcome in (((5, 7), "inserted"), ((5, 7), "unchanged"), ((5, 8), "updated"),
                                   ((5,), "updated"), ((), "updated")):
                taxed = {"n": 1, "qty": 1, "taxes": [{"rate": rate} for rate in rates]}
                self.load(invoice("A", lines=[taxed]), **{outcome: 1})
                self.assert_rows("SELECT rate FROM tax JOIN line ON id = line_id ORDER BY 1", *rates)

    def test_children_that_their_table_sorts_otherwise_are_no_change_of_fields(self):
        self.start(EVENTS.replace(' history="yes"', ""), compare="fields")
        for codes, outcome in (("cab", "inserted"), ("cab", "unchanged"), ("cad", "updated"),
                               ("caa", "rejected")):
            self.load(invoice("A", events=[{"code": code} for code in codes]), **{outcome: 1})

    def test_children_with_no_key_are_not_added_again_by_a_replay_that_compares_fields(self):
        for mode, history in (("update", "no"), ("delsert", "yes")):
            self.start(f'<child table="line" each="lines" history="{history}">{LINK}{maps("qty")}</child>',
                       mode=mode, compare="fields")
            for quantities, outcome in (((1, 2), "inserted"), ((1, 2), "unchanged"),
                                        ((3,), "updated"), ((3,), "unchanged"), ((3, 3), "updated")):
                self.load(invoice("A", *quantities), **{outcome: 1})
            self.assert_rows("SELECT qty FROM line ORDER BY 1", 1, 2, 3, 3, 3)

    def test_a_bad_child_leaves_the_stored_document_whole(self):
        self.start(lines())
        self.load(invoice("A", 1, 2), inserted=1)
        summary = self.load(invoice("A", 9, -1, buyer="bob") + invoice("B", 1, "many")
                            + invoice("C", 1, 0) + invoice("D", 3), rejected=3, inserted=1)
        self.assertEqual(summary["tables"]["line"], 1)
        self.assert_rows(LINES, ("A", 1, 1), ("A", 2, 2), ("D", 1, 3))
        self.assert_rows("SELECT buyer FROM invoice", "ann", "ann")

    def test_children_are_found_by_the_link_value_that_was_stored(self):
        self.start(lines(link='<link parent="buyer" to="owner"/>'))
        self.load(invoice("A", 1) + invoice("A", 2, buyer="bob"), inserted=1, updated=1)
        self.assert_rows("SELECT owner, qty FROM line", ("bob", 2))

    def test_a_link_value_that_is_shared_or_null_rejects_the_document(self):
        self.start(lines(link='<link parent="buyer" to="owner"/>'))
        self.load(invoice("A", 1) + invoice("B", 2) + invoice("C", 3, buyer=None),
                  inserted=1, rejected=2)
        self.assert_said("another parent", "NULL")

    def test_a_generated_uuid_links_the_children_on_every_run(self):
        self.start('<map formula="UUID()" to="token"/>',
                   lines(link='<link parent="token" to="owner"/>'))
        self.load(invoice("A", 1) + invoice("A", 2), inserted=1, updated=1)
        self.assert_rows("SELECT qty, owner = token FROM line, invoice", (2, 1))

    def test_deleting_a_document_takes_its_children(self):
        self.start('<flow>COALESCE($op$, "upsert")</flow>', lines(TAXES))
        taxed = [{"n": 1, "qty": 1, "taxes": [{"rate": 5}]}]
        self.load(invoice("A", lines=taxed) + invoice("B", 2) + invoice("A", "x", op="delete"),
                  inserted=2, deleted=1)
        self.assert_rows(LINES, ("B", 1, 2))
        self.assert_rows("SELECT * FROM tax")


class Partial(Invoices, EachDatabase):
    def test_children_that_are_not_mentioned_stay(self):
        self.start(lines(), mode="update")
        self.load(invoice("A", 1, 2) + invoice("B", 1, 2), inserted=2)
        self.load(invoice("A", None, 7, 8), updated=1)
        self.load(invoice("A", None, 7, 8), unchanged=1)
        self.assert_rows(LINES, ("A", 1, 1), ("A", 2, 7), ("A", 3, 8), ("B", 1, 1), ("B", 2, 2))

    def test_a_child_with_no_match_is_inserted_and_with_no_each_is_one_row(self):
        self.start(f'<child table="line">{LINK}{maps("qty")}</child>', mode="update")
        self.load(invoice("A", qty=1) + invoice("A", qty=2), inserted=1, updated=1)
        self.assert_rows("SELECT qty FROM line ORDER BY id", 1, 2)

    def test_a_child_that_matches_several_rows_rejects_the_document(self):
        self.start(lines(), mode="update")
        self.load(invoice("A", 1), inserted=1)
        self.db.execute("INSERT INTO line (invoice_id, n) SELECT invoice_id, n FROM line")
        self.load(invoice("A", 2), rejected=1)
        self.assert_said("several child rows", "line")


class History(Invoices, EachDatabase):
    def test_it_is_added_to_and_never_rewritten(self):
        self.start(lines(), EVENTS)
        sent, paid = {"code": "sent", "note": "by post"}, {"code": "paid"}
        self.load(invoice("A", 1, events=[sent]), inserted=1)
        self.load(invoice("A", 2, events=[sent, paid]) + invoice("A", 3), updated=2)
        self.load(invoice("A", 4, events=[sent | {"note": "by hand"}]), rejected=1)
        self.assert_rows("SELECT code, note FROM event ORDER BY 1",
                         ("paid", None), ("sent", "by post"))
        self.assert_rows(LINES, ("A", 1, 3))

    def test_only_a_job_whose_deletes_would_reach_it_is_refused(self):
        self.start(lines(), EVENTS, on_delete="ON DELETE CASCADE")
        self.load(invoice("A", 1), inserted=1)
        self.start("<flow>$op$</flow>", lines(), EVENTS, on_delete="ON DELETE CASCADE")
        self.refused("cascade", "event")


class Rules(Invoices):
    def test_a_target_with_children_states_its_mode(self):
        self.start(lines())
        self.write("job.xml", self.read("job.xml").replace(' mode="delsert"', ""))
        self.write("feed.csv", invoice("A"))
        self.refused("mode")

    def test_check_warns_of_a_link_with_no_index(self):
        self.start(lines())
        self.write("feed.csv", invoice("A"))
        self.rowsmith("check", "job.xml")
        self.assert_said('no index serves the link column "invoice_id" of "line"')

    def test_xml_and_json_give_one_checksum_and_a_child_can_read_its_parent(self):
        self.start(lines('<map from="../buyer" to="owner"/>'))
        self.load(invoice("A", 1, 2), inserted=1)
        self.assert_rows("SELECT owner FROM line", "ann", "ann")
        self.write("job.xml", self.read("job.xml").replace('"json"', '"xml" record="/all/one"'))
        self.load("""<all><one><number>A</number><lines><n>1</n><qty>1</qty></lines>
                     <lines><qty>2</qty><n>2</n></lines><buyer>ann</buyer></one></all>""",
                  unchanged=1)

    def test_a_change_in_a_committed_documents_child_is_noticed_on_resuming(self):
        self.start(lines())
        self.write("job.xml", self.read("job.xml").replace(
            "</target>", '</target><commit size="1" fallback="no"/>'))
        self.stopped(invoice("A", 1) + invoice("B", 0), "feed.csv:2")
        self.load(invoice("A", 2) + invoice("B", 1), updated=1, inserted=1)
