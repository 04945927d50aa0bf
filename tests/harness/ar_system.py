"""A stand-in for AR System's REST API, on the loopback address. It is written from the published
descriptions, and where those are silent it takes the unkind reading:

- a search is capped, and a capped page has no `next` link; without `sort` the order is shuffled;
- `q` ignores letter case unless the form `minds_case`, and takes no dates and no IN; a long URL is refused;
- extra decimal places are rounded and fractions of seconds cut, silently; empty text becomes NULL;
- a row's faults come as status 500; a failed login repeats the password, a bad token the token;
- an unknown user gets a guest's token; nothing lists the forms.

An update keeps the fields that it omits, as public clients expect, unless the form `resets` them. A
form without `gives_ids` answers an insert as a join form does.

A form is {"fields": [...], "entries": [...]}, with "unique" naming a field that has a unique index,
and "refuses" a qualification for which its workflow raises an error.
"""

import bisect
import datetime
import decimal
import http.server
import json
import operator
import random
import re
import secrets
import threading
import urllib.parse

PASSWORD = 'p@ss/w%41"rd?'
LONGEST_URL = 2000
TOKEN = re.compile(r"""\s*('(?:[^']|'')*'|"(?:[^"]|"")*"|\$NULL\$|-?[\d.]+|[A-Z]+|[<>!]=|[()=<>])""")
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def field(number, name, datatype="CHAR", option="OPTIONAL", labels=(), default=None, **limit):
    if labels:
        limit["selection_values"] = [{"id": n, "name": label} for n, label in enumerate(labels)]
    return {"id": number, "name": name, "datatype": datatype, "field_option": option,
            "limit": limit or None, "default_value": default}


class Refusal(Exception):
    def __init__(self, number, text, more=None, status=500):
        self.status = status
        self.body = [{"messageType": "ERROR", "messageNumber": number, "messageText": text}
                     | ({"messageAppendedText": more} if more else {})]


def to_json(value):
    """As json.dumps, but decimals keep their digits."""
    marked = json.dumps(value, default=lambda number: f"\0{number}\0")
    return re.sub(r'"\\u0000(.*?)\\u0000"', r"\1", marked)


class Form:
    def __init__(self, fields, entries=(), unique=None, refuses=None):
        self.fields, self.unique, self.refuses = fields, unique, refuses
        self.minds_case, self.resets, self.gives_ids = False, False, True
        self.id = self.field("1")["name"]
        self.entries = {entry[self.id]: entry for entry in entries}
        self.last = max(map(int, self.entries), default=0)

    def field(self, name):
        for one in self.fields:
            if name in (one["name"], str(one["id"])):
                return one
        raise Refusal(314, "Field does not exist on current form", name, 400)

    def stored(self, one, value):
        kind, limit = one["datatype"], one["limit"] or {}
        if value in (None, ""):
            return None
        if isinstance(value, str) == (kind in ("INTEGER", "REAL", "DECIMAL")):
            raise Refusal(310, "Value does not match the data type of the field", one["name"])
        if kind == "ENUM" and value not in [v["name"] for v in limit["selection_values"]]:
            raise Refusal(306, "Value does not fall within the limits", one["name"])
        if kind == "CHAR" and 0 < limit.get("max_length", 0) < len(value.encode()):
            raise Refusal(306, "Value does not fall within the limits", one["name"])
        if kind == "DECIMAL":
            return round(decimal.Decimal(value), limit.get("precision", 2))
        if kind == "TIME":  # It is given back in the server's own zone.
            moment = datetime.datetime.strptime(value, "%Y-%m-%dT%H:%M:%S.%f%z")
            moment = moment.astimezone(datetime.timezone(datetime.timedelta(hours=-5)))
            return moment.strftime("%Y-%m-%dT%H:%M:%S.000%z")
        return value

    def write(self, values, entry_id=None):
        entry = dict(not self.resets and self.entries.get(entry_id) or
                     {one["name"]: one.get("default_value") for one in self.fields})
        for name, value in values.items():
            one = self.field(name)
            if one["field_option"] == "SYSTEM":
                raise Refusal(311, "Field is set by the system", name)
            entry[one["name"]] = self.stored(one, value)
        for one in self.fields:
            if one["field_option"] == "REQUIRED" and entry.get(one["name"]) is None:
                raise Refusal(307, "Required field not specified", one["name"])
        if self.refuses and Qualification(self, self.refuses).test(entry):
            raise Refusal(1291053, None, "The workflow does not allow this")
        if self.unique and any(other[self.unique] == entry[self.unique] and key != entry_id
                               for key, other in self.entries.items()):
            raise Refusal(382, "The values for this entry violate a unique index")
        self.last += not entry_id
        entry[self.id] = entry_id or f"{self.last:015}"
        self.entries[entry[self.id]] = entry
        return entry[self.id]

    def search(self, query, cap):
        ids, q = list(self.entries), query.get("q")
        if after := re.fullmatch(r"""'1' > "(\d+)\"""", q or ""):  # The primary index serves it.
            ids = ids[bisect.bisect(ids, after[1]):]
        elif q:
            test = Qualification(self, q).test
            ids = [key for key in ids if test(self.entries[key])]
        if query.get("sort") != f"{self.id}.asc":
            random.shuffle(ids)
        names = [one["name"] for one in self.fields if one["field_option"] != "DISPLAY"]
        if "fields" in query:
            wanted = re.fullmatch(r"values\((.*)\)", query["fields"])[1].split(",")
            if not set(wanted) <= set(names):
                raise Refusal(314, "Field does not exist on current form", status=400)
            names = wanted[::-1]
        page = ids[int(query.get("offset", 0)):][:min(cap, int(query.get("limit", cap)))]
        return {"entries": [{"values": {name: self.entries[key].get(name) for name in names},
                             "_links": {}} for key in page]}


class Qualification:
    def __init__(self, form, text):
        self.form, self.tokens = form, TOKEN.findall(text)
        self.expect(not TOKEN.sub("", text).strip())
        self.test = self.either()
        self.expect(not self.tokens)

    def expect(self, holds):
        if not holds:
            raise Refusal(4558, "Qualification line error", status=400)

    def take(self, token=None):
        if self.tokens and token in (None, self.tokens[0]):
            return self.tokens.pop(0)
        return self.expect(token)

    def chain(self, word, part, combine):
        parts = [part()]
        while self.take(word):
            parts.append(part())
        return lambda entry: combine(test(entry) for test in parts)

    def either(self):
        return self.chain("OR", lambda: self.chain("AND", self.term, all), any)

    def term(self):
        if self.take("("):
            test = self.either()
            self.expect(self.take(")"))
            return test
        name, sign, given = self.take(), self.take(), self.take()
        self.expect(name[0] == "'" and sign in ("=", "!=", "LIKE", *ORDERS))
        one = self.form.field(name[1:-1].replace("''", "'"))
        if given == "$NULL$":
            return lambda entry: (entry.get(one["name"]) is None) == (sign == "=")
        self.expect(one["datatype"] in (("CHAR", "ENUM") if given[0] == '"' else
                                        ("INTEGER", "REAL", "DECIMAL")))
        value = given[1:-1].replace('""', '"') if given[0] == '"' else decimal.Decimal(given)
        fold = str.lower if given[0] == '"' and not self.form.minds_case else lambda same: same
        compare = {"=": operator.eq, "!=": operator.ne, "LIKE": like, **ORDERS}[sign]

        def test(entry):
            held = entry.get(one["name"])
            return held is not None and compare(fold(held), fold(value))

        return test


def like(text, pattern):
    return re.fullmatch(re.escape(pattern).replace("%", ".*").replace("_", "."), text, re.DOTALL)


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = f"{self.command} {urllib.parse.unquote(self.path)} {body}"
        fault = server.before(request)
        try:
            if isinstance(fault, Refusal):
                raise fault
            with server.lock:
                answer = None if fault in ("drop before", "proxy page") else self.answer(body)
        except Refusal as refusal:
            answer = refusal.status, to_json(refusal.body), {}
        if fault == "proxy page":
            answer = 200, "<html>Please sign in</html>", {}
        if fault == "time out after":
            answer = 500, to_json(Refusal(92, "Timeout during database update").body), {}
        if fault in ("drop before", "drop after"):
            self.close_connection = True
            return
        status, text, headers = answer
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(text.encode())}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST = do_PUT = do_DELETE = serve

    def log_in(self, given):
        known = given["username"] == self.server.user
        if known and given.get("password") != PASSWORD:
            raise Refusal(623, "Authentication failed", given.get("password"), 401)
        token = f"jwt.{secrets.token_hex(12)}"
        self.server.tokens[token] = self.server.token_life
        guest = {"x-ar-messages": '[{"messageType":"WARNING","messageNumber":59}]'}
        return 200, token, {} if known else guest

    def answer(self, body):
        server, url = self.server, urllib.parse.urlsplit(self.path)
        if len(self.path) > LONGEST_URL:
            return 414, "<html>URI too long</html>", {}
        if url.path == "/api/jwt/login":
            return self.log_in(dict(urllib.parse.parse_qsl(body)))
        token = self.headers.get("Authorization", "").removeprefix("AR-JWT ")
        if url.path == "/api/jwt/logout":
            server.tokens.pop(token, None)
            return 204, "", {}
        if not server.tokens.get(token):
            server.tokens.pop(token, None)
            raise Refusal(623, "Authentication failed", token, 401)
        server.tokens[token] -= 1
        found = re.fullmatch(r"/api/arsys/v1/(entry|fields)/([\w%.~-]+)(?:/(\w+))?", url.path)
        if not found:
            return 404, "<html>Not found</html>", {}
        form, entry_id = server.forms.get(urllib.parse.unquote(found[2])), found[3]
        if not form:
            raise Refusal(303, "Form does not exist on server", status=400)
        if entry_id and entry_id not in form.entries:
            raise Refusal(302, "Entry does not exist in database", entry_id, 404)
        if self.command == "GET":
            query = dict(urllib.parse.parse_qsl(url.query))
            result = form.fields if found[1] == "fields" else form.search(query, server.cap)
            return 200, to_json(result), {}
        if self.command == "DELETE":
            del form.entries[entry_id]
            return 204, "", {}
        made = form.write(json.loads(body, parse_float=decimal.Decimal)["values"], entry_id)
        if entry_id or not form.gives_ids:
            return 204, "", {}
        return 201, "", {"Location": f"{url.path}/{made}"}

    def log_message(self, *arguments):
        pass


class StandIn(http.server.ThreadingHTTPServer):
    """`requests` holds each as "METHOD PATH BODY", and `tokens` those that are logged in."""

    request_queue_size = 64

    def __init__(self, forms, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.forms = {name: Form(**form) for name, form in forms.items()}
        self.user, self.cap, self.token_life = "loader", 2000, -1  # Its life is in requests.
        self.requests, self.tokens, self.faults, self.lock = [], {}, [], threading.Lock()
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"arsystem+http://loader:{urllib.parse.quote(PASSWORD, '')}@{self.address}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that is killed breaks its connection."""

    def fail(self, pattern, fault):
        """Once, for the next request that fits. The fault is "drop before", "drop after", "time out
        after", "proxy page", a Refusal, or a function that is called first and may give one."""
        self.faults.append((pattern, fault))

    def before(self, request):
        with self.lock:
            self.requests.append(request)
            due = next((one for one in self.faults if re.search(one[0], request)), None)
            if not due:
                return None
            self.faults.remove(due)
        return due[1]() if callable(due[1]) else due[1]
