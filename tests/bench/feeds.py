"""The benchmark's made-up feed of assets, in each format."""

import csv
import json
import random
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

FIELDS = "serial maker model owner site room state note contact bought cost warranty".split()

Row = list[str]


def assets(count: int, day: str) -> Iterator[Row]:
    """In no key order. By Tuesday one in a hundred has moved, and one in two hundred is new."""
    numbers = list(range(count + count // 200 if day == "tuesday" else count))
    random.Random(day).shuffle(numbers)
    for n in numbers:
        moved = day == "tuesday" and n % 100 == 0
        yield [f"SN{n:08d}", ("Acme", "Bäcker & Söhne", "Corvid")[n % 3], f"Model {n % 977}",
               ("Facilities", "Field service", "Stores")[n % 7 % 3],
               "Depot" if moved else ("Tromsø", "Accra", "Hobart", "Quito")[n % 4], f"R{n % 412}",
               ("In use", "Spare", "Repair")[n % 11 % 3],
               ("", 'Rack 4, 19" shelf', "Leased")[n % 5 % 3], f"desk{n}@example.org",
               f"{2005 + n % 20}-{1 + n % 12:02d}-{1 + n % 28:02d}",
               f"{100 + n % 9000}.{n % 100:02d}", f"{n % 60} months"]


def write_csv(path: Path, rows: Iterator[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(FIELDS)
        writer.writerows(rows)


def write_json(path: Path, rows: Iterator[Row]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(dict(zip(FIELDS, row))) + "\n" for row in rows)


def write_xml(path: Path, rows: Iterator[Row]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("<assets>\n")
        for row in rows:
            cells = "".join(f"<{name}>{escape(text)}</{name}>" for name, text in zip(FIELDS, row))
            file.write(f"<asset>{cells}</asset>\n")
        file.write("</assets>\n")


def write_xlsx(path: Path, rows: Iterator[Row]) -> None:
    schemas = "http://schemas.openxmlformats.org"
    office = f"{schemas}/officeDocument/2006/relationships"
    main = f'xmlns="{schemas}/spreadsheetml/2006/main"'

    def points_to(kind: str, part: str) -> str:
        return (f'<Relationships xmlns="{schemas}/package/2006/relationships">'
                f'<Relationship Id="r1" Type="{office}/{kind}" Target="{part}"/></Relationships>')

    def spell(row: Row) -> bytes:
        cells = "".join(f'<c t="inlineStr"><is><t>{escape(text)}</t></is></c>' for text in row)
        return f"<row>{cells}</row>".encode()

    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("_rels/.rels", points_to("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", points_to("worksheet", "sheet.xml"))
        book.writestr("xl/workbook.xml", f'<workbook {main} xmlns:r="{office}"><sheets>'
                      '<sheet name="Assets" sheetId="1" r:id="r1"/></sheets></workbook>')
        with book.open("xl/sheet.xml", "w", force_zip64=True) as sheet:
            sheet.write(f"<worksheet {main}><sheetData>".encode() + spell(FIELDS))
            for row in rows:
                sheet.write(spell(row))
            sheet.write(b"</sheetData></worksheet>")


WRITERS = {"csv": write_csv, "json": write_json, "xml": write_xml, "xlsx": write_xlsx}


def source_for(folder: Path, rows: int, day: str, kind: str) -> Path:
    path = folder / f"{day}.{kind}"
    if not path.exists():
        WRITERS[kind](path, assets(rows, day))
    return path
