"""The merged cells of an .ods sheet, which the workbook library does not report."""

from __future__ import annotations

import io
import re
import zipfile
from xml.parsers import expat

Merged = list[tuple[tuple[int, int], tuple[int, int]]]

_SPANS_ROWS = re.compile(rb"""number-rows-spanned=["'](?!1["'])""")


def merged_down(raw: bytes, sheet: str) -> Merged:
    """The first and last (row, column) of each cell that spans several rows."""
    if not raw.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        content = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if not _SPANS_ROWS.search(content):
        return []
    merged: Merged = []
    inside, row, next_row, column = False, 0, 0, 0

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal inside, row, next_row, column
        if tag == "table:table":
            inside, next_row = attributes.get("table:name") == sheet, 0
        elif inside and tag == "table:table-row":
            row, column = next_row, 0
            next_row += int(attributes.get("table:number-rows-repeated", 1))
        elif inside and tag in ("table:table-cell", "table:covered-table-cell"):
            if (span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                merged.append(((row, column), (row + span - 1, column)))
            column += int(attributes.get("table:number-columns-repeated", 1))

    parser = expat.ParserCreate()
    parser.StartElementHandler = enter
    parser.Parse(content, True)
    return merged
