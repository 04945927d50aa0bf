"""Small .xlsx workbooks, written part by part."""

import io
import zipfile
from xml.sax.saxutils import escape

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


class Cell(str):
    """A cell's own XML, where text or a number will not do."""


def cell(value):
    if isinstance(value, Cell):
        return value
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return "<c/>" if value is None else f"<c><v>{value!r}</v></c>"


def relations(*targets):
    entries = "".join(f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{path}"/>'
                      for n, (kind, path) in enumerate(targets))
    return f'<Relationships xmlns="{PACKAGE}">{entries}</Relationships>'


def styles(formats):
    """Style N, from 1, has the Nth format: a built-in number or a code."""
    ids = [code if isinstance(code, int) else 200 + n for n, code in enumerate(formats)]
    codes = "".join(f"<numFmt numFmtId='{id}' formatCode='{code}'/>"
                    for id, code in zip(ids, formats) if id != code)
    uses = "".join(f'<xf numFmtId="{id}"/>' for id in [0, *ids])
    return f"<styleSheet><numFmts>{codes}</numFmts><cellXfs>{uses}</cellXfs></styleSheet>"


def workbook(strings=(), formats=(), from_1904=False, compression=zipfile.ZIP_DEFLATED, **sheets):
    """The bytes of a workbook. Each sheet is a list of rows; `strings` are the XML of shared ones."""
    names = "".join(f'<sheet name="{name}" r:id="r{n}"/>' for n, name in enumerate(sheets))
    parts = {
        "_rels/.rels": relations(("officeDocument", "xl/workbook.xml")),
        "xl/_rels/workbook.xml.rels": relations(
            *(("worksheet", f"{name}.xml") for name in sheets),
            ("styles", "/xl/styles.xml"), ("sharedStrings", "strings.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">'
                           f'<workbookPr date1904="{from_1904:d}"/><sheets>{names}</sheets></workbook>',
        "xl/styles.xml": styles(formats),
        "xl/strings.xml": "<sst>" + "".join(f"<si>{each}</si>" for each in strings) + "</sst>",
    }
    for name, rows in sheets.items():
        data = "".join("<row>" + "".join(map(cell, row)) + "</row>" for row in rows)
        parts[f"xl/{name}.xml"] = f'<worksheet xmlns="{MAIN}"><sheetData>{data}</sheetData></worksheet>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()
