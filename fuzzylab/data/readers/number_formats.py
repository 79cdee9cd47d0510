"""Percentages and leading zeros in a workbook, which the workbook library does not report."""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from fuzzylab.data.cells import FormattedNumber, number_text
from fuzzylab.data.readers.ranges import column_number

# A cell's row and column, both from 0, and its format.
Formats = Iterator[tuple[int, int, str]]

PERCENT = "%"
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_ADDRESS = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d{1,7})""")


def format_number(value: float, code: str) -> FormattedNumber:
    """The number that a cell shows. No digit is rounded away."""
    if code != PERCENT:
        return FormattedNumber(value, number_text(value).zfill(len(code)))
    percent = float(f"{100 * value:.15g}")
    return FormattedNumber(percent, number_text(percent) + PERCENT)


def excel_formats(raw: bytes, sheet: str) -> Formats:
    """The cells of an .xlsx sheet that show a percentage or leading zeros."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if not {"xl/styles.xml", "xl/workbook.xml"} <= set(archive.namelist()):
            return
        codes = _telling_styles(ElementTree.fromstring(archive.read("xl/styles.xml")))
        if not codes:
            return
        content = archive.read(_sheet_member(archive, sheet))
    styled = rb"""<(?:\w+:)?c(?=\s)[^<>]*?\ss=["'](%b)["'][^<>]*(?<!/)>""" % b"|".join(codes)
    for cell in re.finditer(styled, content):
        if address := _ADDRESS.search(cell[0]):
            yield int(address[2]) - 1, column_number(address[1].decode()) - 1, codes[cell[1]]


def legacy_excel_formats(raw: bytes, sheet: str) -> Formats:
    """The same for an .xls sheet."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=raw, formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
        used = (book.format_map.get(style.format_key) for style in book.xf_list)
        codes = [_telling_code(entry.format_str or "") if entry else "" for entry in used]
        rows = book.sheet_by_name(sheet).get_rows() if any(codes) else ()
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError):
        # xlrd is stricter than the reader of the values, which has succeeded.
        return
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if codes[cell.xf_index]:
                yield row, column, codes[cell.xf_index]


def _telling_code(code: str) -> str:
    """`PERCENT`, a run of zeros, or "" for a format that leaves a number as it is."""
    code = _LITERAL.sub("", code[:255]).split(";")[0]
    return PERCENT if PERCENT in code else code if re.fullmatch("00+", code) else ""


def _telling_styles(styles: ElementTree.Element) -> dict[bytes, str]:
    codes = _BUILT_IN | {
        entry.get("numFmtId", ""): entry.get("formatCode", "")
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % index: code for index, code in enumerate(map(_telling_code, used)) if code}


def _sheet_member(archive: zipfile.ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    entry = next(e for e in book.iterfind("{*}sheets/{*}sheet") if e.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.get("Target", "") for link in links if link.get("Id") == key)
    return posixpath.normpath(posixpath.join("xl", target)).lstrip("/")
