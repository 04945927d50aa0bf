"""A test whose target is the form "CTM:People" of a stand-in for AR System."""

import copy
import os
import re
from unittest import mock

from .ar_system import PASSWORD, StandIn, field
from .build import built_with
from .case import Case
from .jobs import target

FORM = "CTM:People"
FIELDS = [
    field(1, "Person ID", option="SYSTEM", max_length=15),
    field(3, "Create Date", "TIME", "SYSTEM"),
    field(7, "Status", "ENUM", labels=("Proposed", "Enabled", "Offline")),
    field(101, "Corporate ID", option="REQUIRED", max_length=30, length_unit="BYTE"),
    field(102, "Full Name", max_length=12, length_unit="BYTE"),
    field(103, "Rate (EUR, net)", "DECIMAL", precision=2),
    field(104, "Grade", "INTEGER"),
    field(105, "Hired", "DATE"),
    field(106, "Last Seen", "TIME"),
    field(107, "Starts At", "TIME_OF_DAY"),
    field(108, "Work Log", "DIARY"),
    field(109, "Action", option="DISPLAY"),
    field(110, "Save", "CONTROL", "DISPLAY"),
    field(304412001, "Digest", max_length=64),
]
MATCH = "<match>'Corporate ID' = $id$</match>"
MAPS = '<map from="id" to="Corporate ID"/><map from="name" to="Full Name"/>'


def people(inside=MATCH + MAPS, **settings):
    return target(inside, **{"table": FORM} | settings)


class Forms:
    """What Case asks of a database."""

    def __init__(self, server):
        self.server, self.close = server, server.close
        self.url = f"arsystem+http://loader:${{PASSWORD}}@{server.address}"

    def snapshot(self):
        return {name: copy.deepcopy(form.entries) for name, form in self.server.forms.items()}


class ArSystem:
    """Goes before Case, or a subclass of it, among a test's bases."""

    def open_database(self):
        if not built_with("HTTPS and SFTP"):
            self.skipTest("built without libcurl")
        self.server = StandIn({FORM: {"fields": FIELDS}, "Staging": {"fields": FIELDS}})
        self.form = self.server.forms[FORM]
        environment = mock.patch.dict(os.environ, ARSYSTEM_PASSWORD=PASSWORD, no_proxy="*")
        environment.start()
        self.addCleanup(environment.stop)
        return Forms(self.server)

    def job(self, *elements, **options):
        return super().job(*elements, '<variable name="PASSWORD" env="ARSYSTEM_PASSWORD"/>',
                           **options)

    def values(self, *names, form=FORM):
        rows = [tuple(entry.get(name) for name in names)
                for entry in self.server.forms[form].entries.values()]
        return [row[0] for row in rows] if len(names) == 1 else rows

    def sent(self, pattern):
        return [request for request in self.server.requests if re.search(pattern, request)]


class ArCase(ArSystem, Case):
    pass
