"""The job file as a run meets it: mistakes, paths, variables and connections."""

from harness import CSV_SOURCE, ITEM, ITEM_MAPS, ITEM_MATCH, Case, PostgresCase, maps, target


class JobFile(Case):
    def setUp(self):
        super().setUp()
        self.schema(ITEM)
        self.write("feed.csv", "sku,name\na,bolt\n")

    def test_a_mistake_gives_its_line_and_the_nearest_name(self):
        for element, *phrases in [
            (target() + "<comit/>", "commit"),
            (target(multimatch="all"), "multi-match"),
            (target(mode="insertonly"), "insert-only"),
            (target() + '<commit fallback="true"/>', "yes"),
            (target() + '<commit size="many"/>', "size"),
            (target(ITEM_MAPS), "match"),
            (target(table="items"), "items"),
            (target(ITEM_MATCH + '<map from="name" to="nmae"/>'), "nmae", "name"),
            (target(ITEM_MATCH + '<map to="name"/>'), "from"),
            (target(ITEM_MATCH + '<map from="name" formula="1" to="name"/>'), "formula"),
            (target(ITEM_MATCH + maps("name", "name")), "name"),
            (target(ITEM_MATCH + """<map formula="'sku'" to="name"/>"""), "column"),
            (target("<match>'skew' = $sku$</match>" + ITEM_MAPS), "skew"),
            (target("<match>'sku' = UPER($sku$)</match>" + ITEM_MAPS), "UPPER"),
            (target("<match>'sku' = * $sku$</match>" + ITEM_MAPS), "^"),
        ]:
            with self.subTest(element):
                self.job(element)
                self.refused("job.xml:4", *phrases)
                self.rowsmith("check", "job.xml", status=2)

    def test_a_newer_version_a_doctype_and_broken_xml_are_refused(self):
        text = self.job(target()).read_text()
        for spoilt, phrase in [
            (text.replace('version="1"', 'version="2"'), "version"),
            ('<!DOCTYPE transformation [<!ENTITY e "x">]>' + text, "DOCTYPE"),
            (text.replace("</target>", ""), "target"),
        ]:
            self.write("job.xml", spoilt)
            self.refused("job.xml:", phrase)

    def test_a_job_file_over_the_limit_is_refused(self):
        self.job(target(), f"<!-- {'x' * 4 * 2**20} -->")
        self.refused("4 MiB")

    def test_elements_come_in_any_order_and_paths_start_at_the_job(self):
        self.write("jobs/nightly.xml", f"""<transformation version="1" name="nightly">
            <rejects path="bad.csv"/>{target()}<source type="csv" path="../feed.csv"/>
            <connection url="sqlite:../shop.db"/></transformation>""")
        self.load("sku,name\na,bolt\n,nut\n", job="jobs/nightly.xml", inserted=1, rejected=1)
        self.assertEqual(len(self.read_csv("jobs/bad.csv")), 1)

    def test_a_variable_comes_from_the_option_the_environment_or_its_default(self):
        self.job('<variable name="SITE" env="SHOP_SITE" default="plain"/>',
                 target(ITEM_MATCH + maps("sku") + '<map formula="${SITE}" to="name"/>'))
        for arguments, environment, value in [
            ([], {"SITE": "not named"}, "plain"),
            ([], {"SHOP_SITE": "env"}, "env"),
            (["-D", "SITE=first", "-DSITE=a=b"], {"SHOP_SITE": "env"}, "a=b"),
        ]:
            self.rowsmith("run", "job.xml", *arguments, env=environment)
            self.assert_rows("SELECT name FROM item", value)

    def test_a_variable_works_in_any_attribute_and_must_have_a_value(self):
        self.job(target(table="${TABLE}", mode="${MODE}"),
                 source=CSV_SOURCE.replace("feed", "${F}"))
        given = ["-DTABLE=item", "-DF=feed"]
        self.refused("MODE", "job.xml:4", arguments=given)
        self.load(None, *given, "-DMODE=update-only", skipped=1)

    def test_a_definition_that_the_job_does_not_use_is_warned_of(self):
        self.job(target(), '<variable name="BATCH" default="9"/><commit size="${BATCH}"/>')
        self.rowsmith("run", "job.xml", "-DBATCH=1", "-DBATHC=2")
        self.assertRegex(self.stderr, r"\Awarning: -D BATHC .*\n\Z")

    def test_a_variable_in_an_expression_is_never_syntax(self):
        self.job(target(ITEM_MATCH + maps("sku")
                        + """<map formula='CONCAT(${V}, "/${V}")' to="name"/>"""))
        self.load(None, "-D", 'V=", $sku$, "${V}', inserted=1)
        self.assert_rows("SELECT name FROM item", '", $sku$, "${V}/", $sku$, "${V}')

    def test_a_sqlite_file_must_exist_and_be_a_database(self):
        self.job(target())
        self.refused("absent.db", arguments=["--database", "absent.db"])
        self.assertFalse((self.folder / "absent.db").exists())
        self.refused("not a SQLite database", arguments=["--database", "job.xml"])


class Passwords(PostgresCase):
    def test_none_is_printed(self):
        self.job(target())
        self.write("feed.csv", "sku,name\na,bolt\n")
        for url in (self.db.url.replace("@/", ":hunter2@/no_such_"),
                    self.db.url.replace("@/", ":hunter2%zz@/"),
                    self.db.url + "&password=hunter2"):
            for command in ("check", "run"):
                result = self.json(command, "job.xml", "--database", url, status=None)
                self.assertIn("error", result)
                self.assertNotIn("hunter2", self.stdout + self.stderr)
