"""Pieces of Kettle and Hop files."""

from xml.sax.saxutils import escape


def tags(**children):
    """An element for each argument. A dict nests, a list repeats, and a bool is Y or N."""
    text = ""
    for name, content in children.items():
        for item in content if isinstance(content, list) else [content]:
            if isinstance(item, bool):
                item = "Y" if item else "N"
            inside = tags(**item) if isinstance(item, dict) else escape(str(item))
            text += f"<{name}>{inside}</{name}>"
    return text


def step(kind, *fields, name=None, **settings):
    """A step, called after its type unless it is given a name."""
    listed = {"fields": {"field": list(fields)}} if fields else {}
    return {"name": name or kind, "type": kind, **listed, **settings}


def pipeline(*chain, aside=(), hops=(), errors=(), hop_format=False, **sections):
    """The steps of `chain` hop from one to the next, but are stored in reverse. `hops` are further
    (from, to) or (from, to, enabled); `errors` are (from, to, settings)."""
    noun, root = ("transform", "pipeline") if hop_format else ("step", "transformation")
    names = [link["name"] for link in chain]
    order = [{"from": hop[0], "to": hop[1], "enabled": hop[2:] != (False,)}
             for hop in [*zip(names, names[1:]), *hops, *errors]]
    handlers = [{f"source_{noun}": source, f"target_{noun}": sink, "is_enabled": True, **settings}
                for source, sink, settings in errors]
    return tags(**{root: {"info": {"name": "test"}, **sections, "order": {"hop": order},
                          noun: [*reversed(chain), *aside],
                          f"{noun}_error_handling": {"error": handlers}}})


def field(name, kind="String", **settings):
    return {"name": name, "type": kind, **settings}


def csv_input(*fields, **settings):
    settings = {"filename": "${Internal.Entry.Current.Directory}/feed.csv", "separator": ",",
                "enclosure": '"', "header": True, **settings}
    return step("CsvInput", *(fields or map(field, ("id", "a", "b"))), **settings)


def key(name, condition="=", column=None, **settings):
    return {"name": name, "field": column or name, "condition": condition, **settings}


def upsert(*keys, kind="InsertUpdate", values=None, **settings):
    values = values or [{"name": name, "rename": name, "update": True} for name in ("id", "a", "b")]
    lookup = {"schema": "public", "table": "item", "key": list(keys) or key("id"), "value": values}
    return step(kind, connection="shop", lookup=lookup, **{"commit": 100, **settings})


def output(**settings):
    return step("TableOutput", connection="shop", table="item", **settings)


def clause(name, function, text="", kind="String", **settings):
    return {"leftvalue": name, "function": function, "value": {"type": kind, "text": text},
            **settings}


def filter_rows(*tests, **settings):
    return step("FilterRows", compare={"condition": {"conditions": {"condition": list(tests)}}},
                **settings)


def on_text(kind, name="a", **settings):
    return step(kind, {"in_stream_name": name, **settings})
