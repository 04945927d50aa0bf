"""Logins, lost answers, kills and several writers, on a stand-in for an AR System server."""

import signal
import ssl
import threading

from harness import feed
from harness.ar_case import FIELDS, FORM, MAPS, MATCH, ArCase, people
from harness.ar_system import PASSWORD, Refusal, StandIn
from harness.servers import HttpsServer

THREE = "id,name\nA,Ann\nB,Bob\nC,Cy\n"
INSERT_B = '^POST /api/arsys.*"B"'
WRITERS = '<commit size="50" threads="4"/>'


class Logins(ArCase):
    def setUp(self):
        super().setUp()
        self.job(people())
        self.write("feed.csv", THREE)

    def test_a_run_logs_in_once_and_out_again_even_when_it_fails(self):
        self.server.fail(INSERT_B, Refusal(330, "No write access", status=403))
        self.assert_counts(self.stopped(None, "denies access", "ARERR 330"), inserted=1)
        self.assertEqual((len(self.sent("/login")), self.server.tokens), (1, {}))

    def test_an_expired_token_is_renewed(self):
        self.server.token_life = 2
        self.load(inserted=3)
        self.assertEqual((self.values("Corporate ID"), self.server.tokens), (list("ABC"), {}))

    def test_a_guests_login_is_refused(self):
        self.server.user = "someone else"
        self.stopped(None, "does not know the user")
        self.assertEqual(self.server.tokens, {})

    def test_a_user_from_a_variable_is_taken_literally(self):
        self.server.user = "corp/a%41:b@c"
        self.write("job.xml", self.read("job.xml").replace("loader", "${WHO}"))
        self.load(None, "-D", f"WHO={self.server.user}", inserted=3)

    def test_no_output_holds_a_password_or_a_token(self):
        self.job(people(), "<log/>", '<rejects path="r.csv"/>')
        self.server.token_life = 1
        self.rowsmith("check", "job.xml", "--verbose")
        self.assert_said("> GET /api/arsys/v1/fields/CTM%3APeople", '< 200 [{"id": 1', "/logout")
        said = self.stdout + self.stderr
        self.server.fail(INSERT_B, lambda: Refusal(10001, PASSWORD, " ".join(self.server.tokens)))
        for life, command, password in ((5, ["run", "--debug"], PASSWORD),
                                        (0, ["check", "--verbose", "--json"], PASSWORD),
                                        (5, ["check", "--verbose"], PASSWORD + "x"),
                                        (5, ["run"], PASSWORD + "x")):
            self.server.token_life = life
            self.rowsmith(*command, "job.xml", env={"ARSYSTEM_PASSWORD": password}, status=None)
            said += self.stdout + self.stderr
        self.assertIn("Authentication failed: ***", said)
        said += "".join(path.read_text("latin-1") for path in self.folder.iterdir())
        self.assertNotRegex(said, r"p@ss|p%40ss|jwt\.[0-9a-f]")

    def test_https_needs_a_certificate_that_verifies(self):
        HttpsServer(self)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / "ca.pem", self.folder / "ca.key")
        server = StandIn({FORM: {"fields": FIELDS}}, context)
        self.addCleanup(server.close)
        url = f"arsystem://loader@{server.address}"
        self.stopped(None, "cannot be verified", arguments=("--database", url))
        self.assert_counts(self.json("run", "job.xml", "--database", f"{url}?ca-file=ca.pem"),
                           inserted=3)

    def test_a_malformed_url_is_not_shown(self):
        for rest in ("loader:se/cret@HOST", "HOST", "loader:cret%zz@HOST", "loader:cret@HOST?x=1"):
            url = "arsystem+http://" + rest.replace("HOST", self.server.address)
            self.refused("URL is not valid", arguments=("--database", url))
            self.assertNotIn("cret", self.stderr)


class LostAnswers(ArCase):
    def test_an_unanswered_insert_is_matched_again_and_never_sent_blindly(self):
        self.job(people())
        for fault, made in (("drop before", 0), ("drop after", 1), ("time out after", 1)):
            self.form.entries.clear()
            self.server.requests.clear()
            self.server.fail(INSERT_B, fault)
            self.assert_counts(self.stopped(THREE, "may or may not have been made"), inserted=1)
            self.assertEqual(len(self.sent(INSERT_B)), 1)
            self.load(unchanged=1 + made, inserted=2 - made)
            self.assertEqual(self.values("Corporate ID"), list("ABC"))

    def test_a_job_that_cannot_match_lists_the_row_in_doubt(self):
        self.job(people(MAPS, mode="append"))
        self.server.fail(INSERT_B, "drop after")
        self.stopped(THREE)
        self.stopped(None, "feed.csv:3", "rows are in doubt")
        self.assertEqual(self.values("Corporate ID"), list("AB"))

    def test_a_read_that_fails_leaves_no_row_in_doubt(self):
        self.write("feed.csv", THREE)
        for elements in ([people()], [people(), WRITERS],
                         [people(table="Staging", alternate_table=FORM)]):
            self.form.entries.clear()
            self.job(*elements)
            self.server.fail("^GET.*'101' = ", Refusal(552, "The SQL database operation failed"))
            self.rowsmith("run", "job.xml", status=1)
            self.assert_said("ARERR 552", "Nothing was committed")
            self.load(inserted=3)

    def test_a_proxys_page_is_not_taken_for_a_write_that_was_made(self):
        self.job(people())
        self.server.fail(INSERT_B, "proxy page")
        self.assert_counts(self.stopped(THREE, "not from the REST API"), inserted=1)
        self.server.fail("^PUT", "proxy page")
        self.assert_counts(self.stopped("id,name\nA,Anna\n", "not from the REST API"))

    def test_reads_updates_and_deletes_are_sent_again(self):
        self.job(people(MATCH + MAPS + '<missing action="delete" limit="1"/>'))
        for fault in ("drop before", "drop after", "time out after"):
            self.form.entries.clear()
            self.load(THREE, inserted=3)
            for method in ("GET", "PUT", "PUT", "DELETE"):
                self.server.fail(f"^{method} .*entry", fault)
            self.load("id,name\nA,Anna\nB,Bob\n", updated=1, unchanged=1, vanished=1)
            self.assertEqual((self.values("Full Name"), self.server.faults), (["Anna", "Bob"], []))

    def test_an_interrupt_lets_the_write_finish_logs_out_and_leaves_no_doubt(self):
        self.job(people(MAPS, mode="append"))
        self.write("feed.csv", THREE)
        spawned = threading.Event()
        self.server.fail(INSERT_B, lambda: spawned.wait() and process.send_signal(signal.SIGINT))
        process = self.spawn("run", "job.xml")
        spawned.set()
        self.assertEqual((process.wait(), self.server.tokens), (-signal.SIGINT, {}))
        self.load(resumed=2, inserted=1)
        self.assertEqual(self.values("Corporate ID"), list("ABC"))

    def test_a_killed_run_resumes_and_loads_each_row_once(self):
        keys = [f"E{n}" for n in range(120)]
        self.write("feed.csv", feed([(key, "N") for key in keys], ("id", "name")))
        for threads in (1, 4):
            self.form.entries.clear()
            self.job(people(), f'<commit size="50" threads="{threads}"/>')
            spawned = threading.Event()
            self.server.fail('^POST.*"E70"', lambda: spawned.wait() and process.kill())
            process = self.spawn("run", "job.xml")
            spawned.set()
            self.assertEqual(process.wait(), -9)
            self.wait_for(lambda: "E70" in self.values("Corporate ID"))
            self.assertEqual(self.json("run", "job.xml")["resumed"], 50)
            self.assertCountEqual(self.values("Corporate ID"), keys)


class Writers(ArCase):
    def test_writes_overlap_under_one_login_and_one_keys_rows_stay_in_order(self):
        self.job(people(), WRITERS)
        together = threading.Barrier(4, timeout=60)
        for _ in range(4):
            self.server.fail("^POST /api/arsys", lambda: together.wait() and None)
        rows = [(f"E{n % 30}", f"v{n // 30}") for n in range(120)]
        self.write("feed.csv", feed(rows, ("id", "name")))
        self.rowsmith("check", "job.xml")
        self.assert_said("uses 4 writers")
        self.server.requests.clear()
        self.assert_counts(self.json("run", "job.xml"), inserted=30, updated=90)
        self.assertEqual(self.values("Full Name"), ["v3"] * 30)
        self.assertEqual(len(self.sent("/login")), 1)
        self.server.token_life = 7
        self.load(updated=120)

    def test_a_failure_counts_just_the_rows_that_were_written(self):
        self.job(people(), WRITERS)
        self.server.fail('^POST.*"E60"', "drop before")
        summary = self.stopped(feed([(f"E{n}", "N") for n in range(120)], ("id", "name")))
        self.assert_counts(summary, inserted=len(self.form.entries))
        made = len(self.form.entries)
        self.assert_counts(self.json("run", "job.xml"), resumed=50, unchanged=made - 50,
                           inserted=120 - made)
