"""`rowsmith import`: several chains, workflows and whole folders."""

from harness.importing import TABLE, Importing
from harness.pipelines import csv_input, field, output, pipeline, step, tags, upsert


def workflow(*entries, aside=(), hops=()):
    """The entries follow the start, each on success of the last. `hops` are (from, to, on)."""
    entries = [step("SPECIAL", start=True), *entries]
    names = [entry["name"] for entry in entries]
    links = [*((a, b, True) for a, b in zip(names, names[1:])), *hops]
    return tags(job={"entries": {"entry": [*entries, *aside]}, "hops": {"hop": [
        {"from": a, "to": b, "evaluation": on, "unconditional": False} for a, b, on in links]}})


def runs(file, kind="TRANS", **settings):
    return step(kind, filename="${Internal.Job.Filename.Directory}/" + file, **settings)


class Chains(Importing):
    def test_each_chain_becomes_a_job(self):
        self.write("feed.csv", "id,a,b\n1,p,q\n")
        second = [step("DataGrid", field("id"), data={"line": {"item": 2}}), output()]
        hops = [("DataGrid", "TableOutput")]
        self.convert(csv_input(), upsert(), aside=second, hops=hops)
        self.assert_said("job.2.xml", "1 of 2")
        self.load(inserted=1)
        self.load(job="job.2.xml", inserted=1)
        self.assert_rows("SELECT id FROM item", *"12")

    def test_one_refused_chain_keeps_all_from_being_written(self):
        self.cannot(csv_input(), upsert(), aside=[step("LDAPInput"), output()],
                    hops=[("LDAPInput", "TableOutput")], says=["1 step ", "(LDAPInput)"])


class Workflows(Importing):
    def setUp(self):
        super().setUp()
        self.write("one.ktr", pipeline(step("GetVariable", field("id", variable="${WHO}")), output()))

    def convert_workflow(self, *entries, status=0, **more):
        self.write("night.kjb", workflow(*entries, **more))
        self.rowsmith("import", "night.kjb", "-o", "new/night.xml", "--database", "shop.db",
                      status=status)
        self.assertEqual((self.folder / "new").exists(), status == 0)

    def test_a_plain_chain_becomes_a_sequence(self):
        self.schema(TABLE + "INSERT INTO item VALUES ('old', NULL, NULL)")
        self.write("inner.kjb", workflow(
            runs("one.ktr", parameters={"parameter": {"name": "WHO", "value": "inner"}})))
        self.convert_workflow(
            step("SET_VARIABLES", {"variable_name": "WHO", "variable_value": "outer"}),
            step("SQL", name="First", connection="shop", sql="DELETE FROM item;"),
            runs("inner.kjb", "JOB"), step("WRITE_TO_LOG"), runs("one.ktr"),
            step("SQL", connection="shop", sql="UPDATE item SET a = '${WHO}'",
                 useVariableSubstitution="T"),
            step("SUCCESS"), aside=[step("ABORT")], hops=[("TRANS", "ABORT", False)])
        self.assert_said("one transaction")
        self.rowsmith("run", "new/night.xml")
        self.assert_rows("SELECT id, a FROM item", ("inner", "outer"), ("outer", "outer"))

    def test_anything_else_is_named(self):
        self.write("bad.ktr", pipeline(csv_input(), step("Mail"), output()))
        for entries, more, said in [
            ([runs("one.ktr"), step("SHELL")], {}, "(SHELL)"),
            ([runs("bad.ktr")], {}, 'bad.ktr: "Mail"'),
            ([runs("absent.ktr")], {}, "absent.ktr"),
            ([runs("night.kjb", "JOB")], {}, "levels"),
            ([runs("one.ktr", exec_per_row=True)], {}, "each row"),
            ([runs("one.ktr")], {"hops": [("TRANS", "TRANS", True)]}, "loops"),
            ([runs("one.ktr")], {"aside": [step("SQL")], "hops": [("TRANS", "SQL", False)]},
             "if it fails"),
            ([step("SQL", connection="other", sql="SELECT 1"), runs("one.ktr")], {}, '"other"'),
        ]:
            with self.subTest(said):
                self.convert_workflow(*entries, status=2, **more)
                self.assert_said(said)


class Folders(Importing):
    def test_a_tree_ends_with_what_blocked_the_rest(self):
        def blocked(*kinds):
            return pipeline(csv_input(), *(step(kind, name=n) for n, kind in enumerate(kinds, 1)),
                            output())

        self.write("old/sub/feed.csv", "id,a,b\n1,p,q\n")
        self.write("old/sub/good.ktr", blocked())
        self.write("old/sub/good.kjb", workflow(runs("good.ktr")))
        self.write("old/a.ktr", blocked("Abort", "Abort", "Abort", "Mail"))
        self.write("old/b.hpl", blocked("Mail"))
        self.write("old/c.ktr", "<transformation")
        command = "import", "old", "-o", "new", "--database", "shop.db"
        self.rowsmith(*command, status=3)
        self.assertEqual(self.stdout.splitlines()[-5:],
                         ["Converted 2 of 5 files.", "Files  Blocked by", "    2  Mail",
                          "    1  (no one step)", "    1  Abort"])
        self.assertEqual(sorted(file.name for file in (self.folder / "new").rglob("*.xml")),
                         ["good.kjb.1.xml", "good.kjb.xml", "good.ktr.xml"])
        self.load(job="new/sub/good.ktr.xml", inserted=1)
        result = self.json(*command, status=3)
        self.assertEqual((result["converted"], result["blocked_by"][0]),
                         (2, {"step": "Mail", "files": 2}))

    def test_an_edited_job_is_replaced_only_if_it_is_the_single_output(self):
        self.write("old/one.ktr", pipeline(csv_input(), output()))
        self.write("old/night.kjb", workflow(runs("one.ktr")))
        folder = "import", "old", "-o", "new"
        night = "import", "old/night.kjb", "-o", "new/night.xml"
        self.rowsmith(*folder)
        for name, command, status in (("one", folder, 3), ("night", folder, 3),
                                      ("night.1", folder, 3), ("night.1", night, 2)):
            with self.subTest(name):
                original = self.read(f"new/{name}.xml")
                self.write(f"new/{name}.xml", original + "<!-- mine -->")
                self.rowsmith(*command, status=status)
                self.assert_said(f"{name}.xml exists and differs")
                self.assertIn("mine", self.read(f"new/{name}.xml"))
                self.write(f"new/{name}.xml", original)
        self.write("new/one.xml", "mine")
        self.rowsmith("import", "old/one.ktr", "-o", "new/one.xml")
        self.assertNotIn("mine", self.read("new/one.xml"))

    def test_a_folder_with_no_pipeline_is_an_error(self):
        self.write("old/notes.txt", "")
        self.rowsmith("import", "old", "-o", "new", status=2)
        self.assert_said("holds no")
