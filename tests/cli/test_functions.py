"""Functions and long lists, in whole jobs."""

import calendar
import random
from datetime import datetime, timedelta, timezone

from harness import ITEM, Case, EachDatabase, target

SECONDS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
MONTHS = {"year": 12, "month": 1}
FORMAT = "%a %d %B %Y, day %j, week %G-%V, %I:%M:%S %p"


def add(moment, count, unit):
    if unit in SECONDS:
        return moment + timedelta(seconds=count * SECONDS[unit])
    year, month = divmod(moment.year * 12 + moment.month - 1 + count * MONTHS[unit], 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))


def difference(start, end, unit):
    if unit in SECONDS:
        return int((end - start).total_seconds() / SECONDS[unit])
    step = 1 if end >= start else -1
    count = 0
    while (add(start, count + step, unit) - end) * step <= timedelta(0):
        count += step
    return count


def matching(qualification):
    return f"""<target table="item"><match>{qualification}</match>
        <map from="sku" to="sku"/><map from="name" to="name"/></target>"""


class Dates(Case):
    def test_they_agree_with_python(self):
        self.schema("CREATE TABLE t (n INTEGER, utc TEXT, shown TEXT, sum TEXT, gap INTEGER)")
        self.job(f"""<target table="t" mode="append"><map from="n" to="n"/>
            <map to="utc" formula='PARSEDATE($local$, "%d.%m.%Y %H:%M:%S %z")'/>
            <map to="shown" formula='FORMATDATE($start$, "{FORMAT}")'/>
            <map to="sum" formula="DATEADD($start$, $count$, $unit$)"/>
            <map to="gap" formula="DATEDIFF($start$, $end$, $unit$)"/></target>""")
        chance = random.Random(15)
        lines, expected = ["n,local,start,end,count,unit"], []
        for n in range(1500):
            start = datetime(chance.randint(1600, 2600), chance.randint(1, 12), 1)
            start += timedelta(days=chance.choice([-3, -2, -1, 14]), seconds=chance.randrange(86400))
            end = add(start, chance.randint(-40, 40), "month") + timedelta(seconds=chance.choice([-1, 0, 1, 90000]))
            count, unit = chance.randint(-500, 500), chance.choice([*SECONDS, *MONTHS])
            zone = timezone(timedelta(minutes=15 * chance.randint(-48, 56)))
            local = start.replace(tzinfo=timezone.utc).astimezone(zone)
            lines.append(f"{n},{local:%d.%m.%Y %H:%M:%S %z},{start},{end},{count},{unit}")
            expected.append((str(start), start.strftime(FORMAT), str(add(start, count, unit)),
                             difference(start, end, unit)))
        self.load("\n".join(lines) + "\n", inserted=len(expected))
        self.assert_rows("SELECT utc, shown, sum, gap FROM t ORDER BY n", *expected)


class InJobs(EachDatabase):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)

    def test_a_bad_pattern_is_refused_with_its_place(self):
        self.write("feed.csv", "sku,name\nA,a\n")
        self.job(target(), '<filter>MATCHES($sku$, "(")</filter>')
        self.refused("job.xml:", "bad pattern", "column 16")

    def test_a_function_of_a_column_means_what_it_does_of_a_field(self):
        self.job(target())
        self.load("sku,name\n-2.5,0é b0\n", inserted=1)
        for call in ["LEFT({name}, 2)", "RIGHT({name}, 4)", 'LTRIM({name}, "é0")', 'RTRIM({name}, "0")',
                     "LTRIM({name})", "RTRIM({name})", 'INSTR({name}, "b")', "MD5({name})",
                     "SHA256({name})", "FLOOR({sku})", "CEIL({sku})"]:
            with self.subTest(call):
                column, field = call.format(sku="'sku'", name="'name'"), call.format(sku="$sku$", name="$name$")
                self.job(matching(f"{column} = {field}"))
                self.load("sku,name\n-2.5,0é b0\n", unchanged=1)

    def test_a_function_that_the_database_lacks_is_refused_on_a_column(self):
        self.job(matching("""SPLIT('sku', "-", 1) = SPLIT($sku$, "-", 1)"""))
        if self.pick(sqlite=True, postgres=False):
            self.load("sku,name\nA-1,a\nA-2,b\n", inserted=1, updated=1)
        else:
            self.write("feed.csv", "sku,name\nA,a\n")
            self.refused("job.xml:", "cannot apply SPLIT to a column")

    def test_a_long_list_works_on_a_field_and_has_a_limit_on_a_column(self):
        values = [f'"K{n}"' for n in range(0, 100000, 2)]
        self.job(target(), f"<filter>$sku$ IN ({','.join(values)})</filter>")
        self.load("sku,name\n" + "".join(f"K{n},a\n" for n in range(99000, 100000)), inserted=500, skipped=500)
        self.job(matching(f"'sku' = $sku$ AND 'sku' IN ({','.join(values)})"))
        self.refused("job.xml:", "50000 values", "10,000")
        self.job(matching(f"'sku' = $sku$ AND 'sku' IN ({','.join(values[-10000:])})"))
        self.load("sku,name\nK99998,a\n", unchanged=1)
