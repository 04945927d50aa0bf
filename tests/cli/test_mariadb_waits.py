"""How often a job waits for a MariaDB or MySQL server."""

import re
from contextlib import closing

from harness import MariaDbCase
from harness.distant import SHAPES, SOURCE, TRIGGER, MariaDbWaitCounter, parts

ROWS = 600
NUMBERS = "(WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {}) " \
          "SELECT n FROM s) AS numbers"
CLAMP = "".join(f"""CREATE TRIGGER clamp_{verb} BEFORE {verb} ON part FOR EACH ROW
                    SET NEW.stock = greatest(NEW.stock, 0);""" for verb in ("insert", "update"))


def translated(schema):
    schema = schema.replace(TRIGGER, CLAMP).replace("serial", "int AUTO_INCREMENT")
    schema = schema.replace("REFERENCES part", "REFERENCES part (id)")
    return re.sub(r"generate_series\(1, (\d+)\) n", lambda found: NUMBERS.format(found[1]), schema)


class RoundTrips(MariaDbCase):
    def test_no_shape_of_job_waits_for_each_row(self):
        self.write("feed.jsonl", parts(ROWS))
        for title, shape in SHAPES.items():
            with self.subTest(title), closing(MariaDbWaitCounter(self.db.url, self.folder)) as counter:
                self.schema(translated(shape.schema(ROWS)))
                self.job(*shape.elements(), source=SOURCE)
                for command in shape.commands[:-1]:
                    self.rowsmith(command, "job.xml")
                self.rowsmith(shape.commands[-1], "job.xml", "--database", counter.url,
                              status=3 if "refused" in title else 0)
                self.assertIn(counter.waits, range(5, 70))
