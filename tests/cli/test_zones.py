"""`zone` and `repeated-hour`, against Python's own reading of the zone data."""

import os
import random
import zoneinfo
from datetime import datetime, timedelta, timezone

from harness import ITEM_MATCH, Case, PostgresCase, feed, maps, target

# Half-hour and negative summer time, a skipped day, changes at odd hours, and none at all.
ZONES = ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Europe/Dublin", "Pacific/Apia",
         "Africa/Casablanca", "America/Nuuk", "Asia/Jerusalem", "America/Santiago", "Asia/Kolkata", "UTC"]
TABLE = "CREATE TABLE item (sku INTEGER, at TEXT, row_checksum TEXT)"


def in_utc(local, zone, fold):
    return local.replace(tzinfo=zone, fold=fold).astimezone(timezone.utc).replace(tzinfo=None)


def times(zone, chance):
    """Random times, and many around each change of the clocks in some years."""
    for _ in range(100):
        yield datetime(1850, 1, 1) + timedelta(seconds=chance.randrange(8000 * 365 * 86400))
    for year in (2011, 2037, 2038, chance.randrange(1900, 2030), chance.randrange(2430, 2500), 9998):
        for day in (datetime(year, 1, 1) + timedelta(days=n) for n in range(365)):
            if zone.utcoffset(day) != zone.utcoffset(day + timedelta(days=1)):
                for half_hours in range(-4, 53):
                    yield day + timedelta(minutes=30 * half_hours, seconds=-chance.randrange(2))


def mapping(settings, value='from="at"'):
    return target(ITEM_MATCH + maps("sku") + f'<map {value} to="at" {settings}/>')


class Zones(Case):
    def test_local_times_agree_with_zoneinfo(self):
        chance = random.Random(15)
        every = os.environ.get("ROWSMITH_TEST_ALL_ZONES")
        for name in sorted(zoneinfo.available_timezones() - {"localtime"}) if every else ZONES:
            zone, pick = zoneinfo.ZoneInfo(name), chance.choice(["reject", "first", "second"])
            given, expected = list(times(zone, chance)), []
            for sku, local in enumerate(given):
                first, second = in_utc(local, zone, 0), in_utc(local, zone, 1)
                if first == second or (first < second and pick != "reject"):
                    expected.append((sku, str(second if pick == "second" else first)))
            with self.subTest(name):
                self.schema(TABLE)
                self.job(mapping(f'type="datetime" zone="{name}" repeated-hour="{pick}"'))
                self.load(feed(enumerate(map(str, given)), ["sku", "at"]),
                          inserted=len(expected), rejected=len(given) - len(expected))
                self.assert_rows("SELECT sku, at FROM item ORDER BY sku", *expected)

    def test_a_time_that_has_a_zone_is_not_moved(self):
        for settings, text in [("", "2024-07-01 12:00Z"), ("", "2024-07-01 14:00+02"),
                               ('format="%s"', "1719835200")]:
            self.schema(TABLE)
            self.job(mapping(f'type="datetime" zone="Asia/Tokyo" {settings}'))
            self.load(f"sku,at\n1,{text}\n", inserted=1)
            self.assert_rows("SELECT at FROM item", "2024-07-01 12:00:00")

    def test_the_run_s_own_clock_is_not_moved(self):
        self.schema(TABLE)
        self.job(mapping('type="datetime" zone="Asia/Tokyo"',
                         'formula="IF($at$ = $NULL$, $TIMESTAMP$, $at$)"'))
        self.load("sku,at\n1,\n2,2024-07-01 21:00\n", inserted=2)
        self.assert_rows("SELECT abs(julianday(at) - julianday()) < 0.1 FROM item WHERE sku = 1", 1)
        self.assert_rows("SELECT at FROM item WHERE sku = 2", "2024-07-01 12:00:00")

    def test_check_refuses_what_is_no_zone_with_its_place(self):
        self.schema(TABLE)
        self.write("feed.csv", "sku,at\n")
        for settings, words in [
            *((f'type="datetime" zone="{name}"', "no time zone") for name in
              ("Europe/Berln", "Europe", "localtime", "Europe/../UTC", "/etc/localtime")),
            ('zone="UTC"', "means nothing to type text"), ('type="date" zone="UTC"', "only to a datetime"),
            ('type="datetime" repeated-hour="first"', "only with a zone"),
        ]:
            self.job(mapping(settings))
            self.rowsmith("check", "job.xml", status=2)
            self.assert_said("job.xml:", words)


class FromPostgres(PostgresCase):
    def test_a_timestamptz_is_not_moved_and_a_timestamp_is(self):
        for kind, stored in [("timestamptz", "2024-07-01 12:00:00"), ("timestamp", "2024-07-01 03:00:00")]:
            self.schema(TABLE)
            self.job(mapping('type="datetime" zone="Asia/Tokyo"'), source=(
                f"""<source type="sql">SELECT 1 AS sku, '2024-07-01 12:00Z'::{kind} AS at</source>"""))
            self.load(inserted=1)
            self.assert_rows("SELECT at FROM item", stored)

    def test_nor_is_one_that_is_rejected_and_fed_back(self):
        self.schema("CREATE TABLE item (sku INTEGER, at TEXT, note TEXT, row_checksum TEXT)")
        self.job(target(ITEM_MATCH + maps("sku", "note") +
                        '<map from="at" to="at" type="datetime" zone="Asia/Tokyo"/>'),
                 '<rejects path="bad.csv"/>', source="""<source type="sql">SELECT 'one' AS sku,
                 '2024-07-01 12:00Z'::timestamptz AS at, 'utc''x''' AS note</source>""")
        self.load(rejected=1)
        self.load(self.read("bad.csv"), "--source", "feed.csv", rejected=1)
        self.load(self.read("bad.csv").replace(",one,", ",1,"), "--source", "feed.csv", inserted=1)
        self.assert_rows("SELECT at, note FROM item", ("2024-07-01 12:00:00", "utc'x'"))
