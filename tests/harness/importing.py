"""A test case that imports a pipeline and runs the job."""

from harness import Case
from harness.pipelines import csv_input, field, pipeline, upsert

TABLE = "CREATE TABLE item (id TEXT, a TEXT, b TEXT);"


class Importing(Case):
    def setUp(self):
        super().setUp()
        self.schema(TABLE)

    def convert(self, *chain, database=("--database", "shop.db"), status=0, **sections):
        self.write("old.ktr", pipeline(*chain, **sections))
        self.rowsmith("import", "old.ktr", "-o", "job.xml", *database, status=status)

    def cannot(self, *chain, says, **sections):
        (self.folder / "job.xml").unlink(missing_ok=True)
        self.convert(*chain, status=2, **sections)
        self.assert_said(*says)
        self.assertFalse((self.folder / "job.xml").exists())

    def gives(self, steps, cells, expected, column="a", a=field("a")):
        """With `cells` in the field a, one a row, `column` ends up holding `expected`."""
        self.schema(TABLE)
        self.write("feed.csv", "id,a,b\n" + "".join(f'{n},"{c}",x\n' for n, c in enumerate(cells)))
        self.convert(csv_input(field("id"), a, field("b")), *steps, upsert())
        self.rowsmith("run", "job.xml", "-D", "SITE=north")
        self.assert_rows(f"SELECT {column} FROM item ORDER BY id", *expected)
