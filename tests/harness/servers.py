"""An HTTPS server and an sshd on the loopback address, each for one test."""

import http.server
import os
import pathlib
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading


def answer(body=b"", status=200, **headers):
    """An answer for HttpsServer. Content_Length=None leaves that header out."""
    body = body.encode() if isinstance(body, str) else body
    return status, {"Content_Length": len(body)} | headers, body


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        answers = self.server.answers.get(self.path, [answer("Not here", 404)])
        status, headers, body = answers.pop(0) if len(answers) > 1 else answers[0]
        self.send_response(status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class HttpsServer(http.server.HTTPServer):
    """Its certificate is ca.pem in the test's folder. `requests` holds each path and its headers."""

    def __init__(self, case):
        super().__init__(("127.0.0.1", 0), Handler)
        certificate, key = case.folder / "ca.pem", case.folder / "ca.key"
        if not certificate.exists():
            subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                            "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test", "-addext",
                            "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
                           check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.answers, self.requests = {}, []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        case.addCleanup(self.server_close)
        case.addCleanup(self.shutdown)

    def serve(self, path, *answers):
        """Give each answer in turn, and the last from then on."""
        self.answers[path] = list(answers)


def make_key(path, passphrase="", kind="ed25519"):
    """Write a private key, and give its public half."""
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", path,
                    *(["-b", "2048"] if kind == "rsa" else [])], check=True)
    return " ".join(pathlib.Path(f"{path}.pub").read_text().split()[:2])


class SftpServer:
    """Serves `folder` at `url`. The test's folder gets the files `key` and `known_hosts`.
    `keys` has its public key of each of `kinds`."""

    def __init__(self, case, kinds=("ed25519",)):
        scratch = tempfile.TemporaryDirectory(prefix="rowsmith-sshd-")
        case.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)
        with socket.create_server(("127.0.0.1", 0)) as unused:
            self.port = unused.getsockname()[1]
        self.host = f"[127.0.0.1]:{self.port}"
        self.keys = {kind: make_key(self.folder / kind, kind=kind) for kind in kinds}
        case.write("known_hosts", "".join(f"{self.host} {key}\n" for key in self.keys.values()))
        (self.folder / "authorized").write_text(make_key(case.folder / "key"))
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # Its service would make this; root needs it.
        account = pwd.getpwuid(os.getuid())
        self.url = f"sftp://{account.pw_name}@127.0.0.1:{self.port}{self.folder}"
        options = {"ListenAddress": f"127.0.0.1:{self.port}",
                   "AuthorizedKeysFile": self.folder / "authorized", "PidFile": "none",
                   "StrictModes": "no", "PasswordAuthentication": "no",
                   "DisableForwarding": "yes", "ForceCommand": "internal-sftp -R",
                   "Subsystem": "sftp internal-sftp"}
        lines = [*options.items(), *(("HostKey", self.folder / kind) for kind in kinds)]
        (self.folder / "config").write_text("".join(f"{k} {v}\n" for k, v in lines))
        sshd = shutil.which("sshd", path=os.environ["PATH"] + ":/usr/sbin")
        process = subprocess.Popen([sshd, "-D", "-e", "-f", self.folder / "config"],
                                   stderr=subprocess.DEVNULL)
        case.addCleanup(process.wait)
        case.addCleanup(process.terminate)
        case.wait_for(lambda: process.poll() is not None or self.is_listening())
        case.assertIsNone(process.poll(), "sshd did not start")

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
