"""Sources on HTTPS and SFTP servers."""

import gzip
import signal
import socket
import subprocess

from harness import ITEM, Case, maps, needs, target
from harness.servers import HttpsServer, SftpServer, answer, make_key

ROWS = "sku,name\na,Axe\nb,Bolt\n"
SECRET = "s3cret-Xq7"


class Remote(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)

    def source(self, url, remote, settings="", *elements):
        self.job(target(), '<variable name="KEY" env="FEED_KEY"/>' * ("${KEY}" in url + remote),
                 *elements,
                 source=f'<source type="csv" path="{url}" {settings}><remote {remote}/></source>')

    def run_job(self, *arguments, status=0):
        return self.json("run", "job.xml", *arguments, status=status, env={"FEED_KEY": SECRET})

    def fails(self, *phrases, status=1):
        self.run_job(status=status)
        self.assert_said(*phrases)
        self.assertNotIn(SECRET, self.stdout + self.stderr)
        self.assert_rows("SELECT count(*) FROM item", 0)


@needs("HTTPS and SFTP")
class Https(Remote):
    def setUp(self):
        super().setUp()
        self.server = HttpsServer(self)

    def feed(self, *answers, path="/feed.csv", remote='retries="0"', settings=""):
        self.server.serve(path.replace("${KEY}", SECRET), *answers)
        self.source(self.server.url + path, f'ca-file="ca.pem" {remote}', settings)

    def test_a_file_is_fetched_once_for_a_run(self):
        self.feed(answer(gzip.compress(ROWS.encode())), path="/feed.csv.gz")
        self.assert_counts(self.run_job(), inserted=2)
        self.assertEqual(len(self.server.requests), 1)

    def test_each_bad_answer_stops_the_run_before_any_write(self):
        plain = self.server.url.replace("https", "http")
        for bad, cause in ((answer(ROWS, 404), "status 404"),
                           (answer(ROWS, 206), "status 206"),
                           (answer(ROWS, Content_Length=999), "cut short"),
                           (answer(ROWS, Content_Length=None), "how long the file is"),
                           (answer("", 302, Location=f"{plain}/?{SECRET}"), "from HTTPS to http"),
                           (answer("", 302, Location="/feed.csv"), "more than 10 times")):
            with self.subTest(cause):
                self.feed(bad)
                self.fails(cause)

    def test_an_unknown_certificate_is_refused(self):
        self.source(self.server.url + "/feed.csv", "")
        self.fails("cannot be verified", "ca-file")
        self.assertEqual(self.server.requests, [])

    def test_a_passing_failure_is_retried_from_the_start(self):
        self.feed(answer(ROWS + "c,Cut", Content_Length=999), answer(ROWS), remote='retries="1"')
        self.assert_counts(self.run_job(), inserted=2)

    def test_retries_end(self):
        self.feed(answer("", 503), remote='retries="1"')
        self.fails("status 503", "tried 2 times")
        self.assertEqual(len(self.server.requests), 2)

    def test_a_token_goes_to_its_own_server_only(self):
        other = HttpsServer(self)
        other.serve("/copy", answer(ROWS))
        self.server.serve("/moved", answer("", 302, Location=other.url + "/copy"))
        self.feed(answer("", 301, Location="/moved"), remote='token="${KEY}" token-header="X-Key"')
        self.assert_counts(self.run_job(), inserted=2)
        self.assertEqual([headers["X-Key"] for _, headers in self.server.requests + other.requests],
                         [SECRET, SECRET, None])

    def test_no_secret_is_shown_or_stored(self):
        for path, remote in (("/a.csv?key=${KEY}", ""), ("/b.csv", 'token="${KEY}"'),
                             ("/c.csv", 'user="ada" password="${KEY}"')):
            self.schema(ITEM)
            self.feed(answer("", 403), answer(ROWS + "c\n"), path=path, remote=remote)
            self.fails("status 403")
            self.run_job("--changes", "changes.jsonl", status=3)
            self.assertNotIn(SECRET, self.stdout + self.stderr)
            for file in filter(lambda path: path.is_file(), self.folder.rglob("*")):
                self.assertNotIn(SECRET.encode(), file.read_bytes(), file)
        self.assertEqual(self.server.requests[2][1]["Authorization"], f"Bearer {SECRET}")
        self.assertRegex(self.server.requests[4][1]["Authorization"], "^Basic ")

    def test_once_goes_by_content(self):
        self.feed(answer(ROWS), answer(ROWS), answer(ROWS + "c,Cog\n"), settings='once="yes"')
        self.assert_counts(self.run_job(), inserted=2)
        self.assert_counts(self.run_job())
        self.assert_counts(self.run_job(), inserted=1, unchanged=2)
        self.assertEqual(len(self.server.requests), 3)

    def test_max_age_takes_the_time_from_the_server(self):
        self.server.serve("/feed.csv", answer(ROWS, Last_Modified="Mon, 01 Jan 2001 00:00:00 GMT"),
                          answer(ROWS))
        self.source(self.server.url + "/feed.csv", 'ca-file="ca.pem"', "", '<guard max-age="26h"/>')
        self.fails("max-age")
        self.fails("does not say how old", status=2)

    def test_a_run_is_resumed_under_a_renewed_token(self):
        self.server.serve("/feed.csv", answer(ROWS + "a,Again\n"), answer(ROWS + "c,Cog\n"))
        self.job(target(maps("sku", "name"), mode="append"), '<commit size="2" fallback="no"/>',
                 '<variable name="KEY" env="FEED_KEY"/>',
                 source=f'<source type="csv" path="{self.server.url}/feed.csv">'
                        '<remote ca-file="ca.pem" token="${KEY}"/></source>')
        self.run_job(status=1)
        summary = self.json("run", "job.xml", env={"FEED_KEY": "renewed"})
        self.assert_counts(summary, resumed=2, inserted=1)

    def test_what_cannot_work_is_refused_before_any_request(self):
        url = self.server.url + "/feed.csv"
        for source, cause in (((url, "", 'once="yes" archive="done"'), "archive"),
                              ((url.replace("//", f"//ada:{SECRET}@"), ""), "password"),
                              ((url.replace("https", "http"), ""), "use https://"),
                              ((url, 'key-file="key"'), "only to SFTP"),
                              (("feed.csv", 'user="ada"'), "applies only to a path")):
            with self.subTest(cause):
                self.source(*source)
                self.fails(cause, status=2)
        self.assertEqual(self.server.requests, [])


@needs("HTTPS and SFTP")
class Sftp(Remote):
    def setUp(self):
        super().setUp()
        self.server = SftpServer(self)
        (self.server.folder / "in 1%.csv").write_text(ROWS)

    def feed(self, name, settings=""):
        self.source(f"{self.server.url}/{name}",
                    'key-file="key" known-hosts="known_hosts" retries="0"', settings)

    def test_a_glob_is_read_in_name_order(self):
        (self.server.folder / "in 2.csv").write_text("name,sku\nAdze,a\n")
        (self.server.folder / "in 3.csv").mkdir()
        self.feed("in*.csv")
        self.assert_counts(self.run_job(), inserted=2, updated=1)
        self.assert_rows("SELECT name FROM item ORDER BY sku", "Adze", "Bolt")

    def test_each_failure_names_its_cause(self):
        self.feed("absent.csv")
        self.fails("no such file")
        self.feed("absent*.csv")
        self.fails("no file matches", status=2)
        self.feed("in 1%.csv")
        (self.folder / "key").unlink()
        self.fails("cannot read the SSH key", status=2)
        stranger = make_key(self.folder / "key")
        self.fails("refused the login")
        self.write("known_hosts", f"{self.server.host} {stranger}\n")
        self.fails("host key has changed")
        self.write("known_hosts", "")
        self.fails("host key is unknown")


@needs("HTTPS and SFTP")
class HostKeys(Remote):
    def test_any_known_key_serves_whatever_comes_before_it(self):
        server = SftpServer(self, kinds=("rsa", "ecdsa", "ed25519"))
        (server.folder / "feed.csv").write_text(ROWS)
        self.source(f"{server.url}/*.csv", 'key-file="key" known-hosts="known_hosts" retries="0"')
        rsa, ecdsa, ed25519 = (f"{server.host} {key}\n" for key in server.keys.values())
        stranger = make_key(self.folder / "stranger")
        other, changed = f"other.example {stranger}\n", f"{server.host} {stranger}\n"
        for entries, failure in ((rsa + ecdsa + ed25519, None), (other + rsa + ecdsa, None),
                                 (other, "is unknown"), (ecdsa + changed, "has changed")):
            for hashed in (False, True):
                with self.subTest(entries=entries, hashed=hashed):
                    self.schema(ITEM)
                    path = self.write("known_hosts", entries)
                    if hashed:
                        subprocess.run(["ssh-keygen", "-Hf", path], check=True, capture_output=True)
                    if failure:
                        self.fails(failure)
                    else:
                        self.assert_counts(self.run_job(), inserted=2)


@needs("HTTPS and SFTP")
class SilentServer(Remote):
    def each_scheme(self, remote):
        self.write("known_hosts", "")
        for scheme, more in (("https", ""), ("sftp", 'known-hosts="known_hosts"')):
            with socket.create_server(("127.0.0.1", 0)) as server:
                server.settimeout(120)
                self.source(f"{scheme}://127.0.0.1:{server.getsockname()[1]}/feed.csv",
                            f"{remote} {more}")
                yield server

    def test_the_time_limit_ends_the_wait(self):
        for _ in self.each_scheme('timeout="1" retries="0"'):
            self.fails("time limit")

    def test_an_interrupt_ends_the_wait(self):
        for server in self.each_scheme(""):
            process = self.spawn("run", "job.xml")
            with server.accept()[0]:
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(25), -signal.SIGINT)
                self.assertIn("Nothing was committed", process.stderr.read())
