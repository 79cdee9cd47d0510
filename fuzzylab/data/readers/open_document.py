"""An .ods sheet's merged cells and percentages, which the workbook library does not report."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Callable
from xml.parsers import expat

from fuzzylab.data.readers.number_formats import PERCENT, Formats

Merged = list[tuple[tuple[int, int], tuple[int, int]]]

_SPANS_ROWS = re.compile(rb"""number-rows-spanned=["'](?!1["'])""")
_PERCENTAGE = re.compile(rb"""value-type=["']percentage""")


def merged_down(raw: bytes, sheet: str) -> Merged:
    """The first and last (row, column) of each cell that spans several rows."""
    merged: Merged = []

    def visit(rows: range, columns: range, attributes: dict[str, str]) -> None:
        if (span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
            merged.append(((rows.start, columns.start), (rows.start + span - 1, columns.start)))

    _visit_cells(raw, sheet, _SPANS_ROWS, visit)
    return merged


def open_document_formats(raw: bytes, sheet: str) -> Formats:
    """The cells that show a percentage."""
    found: list[tuple[range, range]] = []

    def visit(rows: range, columns: range, attributes: dict[str, str]) -> None:
        if attributes.get("office:value-type") == "percentage" and "office:value" in attributes:
            found.append((rows, columns))

    _visit_cells(raw, sheet, _PERCENTAGE, visit)
    return ((row, column, PERCENT) for rows, columns in found for row in rows for column in columns)


def _visit_cells(
    raw: bytes,
    sheet: str,
    sign: re.Pattern[bytes],
    visit: Callable[[range, range, dict[str, str]], None],
) -> None:
    """Visits each run of equal cells, but only in a document that shows the `sign`."""
    if not raw.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        content = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if not sign.search(content):
        return
    inside, row, next_row, column = False, 0, 0, 0

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal inside, row, next_row, column
        if tag == "table:table":
            inside, next_row = attributes.get("table:name") == sheet, 0
        elif inside and tag == "table:table-row":
            row, column = next_row, 0
            next_row += int(attributes.get("table:number-rows-repeated", 1))
        elif inside and tag in ("table:table-cell", "table:covered-table-cell"):
            first, column = column, column + int(attributes.get("table:number-columns-repeated", 1))
            visit(range(row, next_row), range(first, column), attributes)

    parser = expat.ParserCreate()
    parser.StartElementHandler = enter
    parser.Parse(content, True)
