"""The examples and links in the README and docs/ are true."""

import re
from xml.etree import ElementTree

from harness import ROOT, Case
from harness.transcript import blocks, copy_samples, replay

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])

# The rest of a job, for an example that is only a part of one.
FILLERS = {
    "connection": '<connection url="sqlite:any.db"/>',
    "source": '<source type="xml" path="any.xml" record="/any"/>',
    "target": '<target table="any" mode="update"/>',
    "match": "<match>'key' = $key$</match>",
    "map": '<map from="key" to="key"/>',
}
IN_TARGET = {"match", "map", "flow", "xref", "missing", "child"}


def fill(parent, *names):
    for name in names:
        if all("name" in child.attrib for child in parent.findall(name)):
            parent.append(ElementTree.fromstring(FILLERS[name]))


def whole_job(example):
    if "<transformation" in example:
        return example
    job = ElementTree.fromstring(f'<transformation version="1" name="x">{example}</transformation>')
    fill(job, "connection", "source", "target")
    target = job.find("target")
    for element in [child for child in job if child.tag in IN_TARGET]:
        job.remove(element)
        target.append(element)
    fill(target, *(["map"] if target.get("mode") in ("append", "replace") else ["match", "map"]))
    return ElementTree.tostring(job, encoding="unicode")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Docs(Case):
    def test_every_session_prints_what_it_shows(self):
        for page in PAGES:
            with self.subTest(page.name):
                copy_samples(self.folder / page.stem)
                replay(self, page, self.folder / page.stem)

    def test_every_job_is_valid_until_it_needs_its_files(self):
        for page in PAGES:
            for example in blocks(page, "xml"):
                with self.subTest(page.name, example=example):
                    self.write("job.xml", whole_job(example))
                    variables = [f"-D{name}=1" for name in re.findall(r"\$\{(\w+)\}", example)]
                    verdict = self.json("check", "job.xml", "--database", "absent.db", *variables,
                                        status=2)
                    self.assertIn("absent.db", verdict["error"])

    def test_every_link_leads_somewhere(self):
        for page in [*PAGES, *ROOT.glob("samples/**/*.md")]:
            prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page.name, link=path):
                    destination = page.parent / path if path else page
                    self.assertTrue(destination.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(destination))
