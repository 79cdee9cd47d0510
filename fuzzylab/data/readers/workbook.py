"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from fuzzylab import limits
from fuzzylab.data.archives import check_unpacked_size
from fuzzylab.data.readers.grid import reading_grid
from fuzzylab.data.readers.layout import HEAD_ROWS, Cell, head_texts, kind_of
from fuzzylab.data.readers.number_formats import (
    Formats,
    excel_formats,
    format_number,
    legacy_excel_formats,
)
from fuzzylab.data.readers.open_document import merged_down, open_document_formats
from fuzzylab.data.readers.options import Reading, ReadOptions
from fuzzylab.data.readers.ranges import CellRange, column_number
from fuzzylab.errors import FuzzyLabError
from fuzzylab.files import FilePath
from fuzzylab.names import match_name
from fuzzylab.phrases import listed
from fuzzylab.progress import Job, Progress, Stopped

_PLENTY_OF_NUMBERS = 200
_FAR_CELL = re.compile(rb' r="([A-Z]{2,})(\d+)"[^>]*(?<!/)>')
_FAR_ROW = re.compile(rb' r="[A-Z](\d{6,})"[^>]*(?<!/)>')


def reading_workbook(raw: bytes, path: FilePath, options: ReadOptions) -> Job[Reading]:
    yield Progress(0.0, "Opening the workbook")
    with _damage_reported():
        if raw.startswith(b"PK"):
            yield from _checking_size(raw, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if options.sheet is None:
            shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            sheet = yield from _finding_data_sheet(book, shown or list(names))
        elif name := match_name(options.sheet, names):
            sheet = _sheet(book, name)
        else:
            raise FuzzyLabError(f"there is no sheet '{options.sheet}'; there are: {listed(names)}")
        yield Progress(0.0, "Reading the sheet")
        rows, place = _rows_of(sheet, raw, from_corner=bool(options.range or options.as_cells))
    options = replace(options, sheet=sheet.name, delimiter=None)
    reading = yield from reading_grid(rows, options, place)
    return replace(reading, sheets=names)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (FuzzyLabError, GeneratorExit, KeyboardInterrupt, Stopped):
        raise
    except BaseException as error:  # A panic in the Rust reader is not an Exception.
        if "password" in str(error).lower():
            raise FuzzyLabError("it has a password; save a copy without one") from error
        raise FuzzyLabError(f"it is damaged, too large, or not a workbook ({error})") from error


def _checking_size(raw: bytes, path: FilePath) -> Iterator[Progress[Reading]]:
    """The reader allocates the whole rectangle around a sheet's cells, however few they are."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        check_unpacked_size(archive, path)
        for member in archive.infolist():
            columns, rows = 26, 0
            with archive.open(member) as stream:
                while chunk := stream.read(2**20) + stream.readline(200):
                    yield Progress(0.0, "Opening the workbook")
                    for letters, row in _FAR_CELL.findall(chunk):
                        columns = max(columns, column_number(letters.decode()))
                        rows = max(rows, int(row))
                    if columns > 26:
                        rows = max([rows, *map(int, _FAR_ROW.findall(chunk))])
            _check_span(rows, columns)


def _check_span(rows: int, columns: int) -> None:
    if rows * columns > limits.SHEET_CELLS:
        raise FuzzyLabError(
            f"a sheet spans {rows:,} rows and {columns:,} columns, more than the limit of "
            f"{limits.SHEET_CELLS:,} cells; delete any stray cell far from the table"
        )


def _finding_data_sheet(book: CalamineWorkbook, names: list[str]) -> Job[Any]:
    """The first sheet that is more than notes."""
    counted = []
    for name in names:
        yield Progress(0.0, f"Looking at the sheet '{name}'")
        sheet = _sheet(book, name)
        head = head_texts(sheet.to_python(nrows=HEAD_ROWS))
        numbers = sum(kind_of(text) is Cell.NUMBER for row in head for text in row)
        counted.append((numbers + 0.01 * len(head), sheet))
        if numbers >= _PLENTY_OF_NUMBERS:
            break
    if not counted:
        raise FuzzyLabError("there is no worksheet in it")
    enough = min(max(count for count, _ in counted), _PLENTY_OF_NUMBERS) / 2
    return next(sheet for count, sheet in counted if count >= enough)


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    _check_span(sheet.height, sheet.width)
    return sheet


def _formats(raw: bytes, sheet: str) -> Formats:
    if raw.startswith(b"PK"):
        yield from excel_formats(raw, sheet)
        yield from open_document_formats(raw, sheet)
    else:
        yield from legacy_excel_formats(raw, sheet)


def _rows_of(
    sheet: CalamineSheet, raw: bytes, from_corner: bool
) -> tuple[list[list[Any]], CellRange]:
    """The rows, and where they lie. A value merged down several rows is in each of them."""
    top, left = sheet.start or (0, 0)
    is_far = not from_corner and (top >= HEAD_ROWS // 2 or left > 50)
    if not is_far:
        _check_span(top + sheet.height, left + sheet.width)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=is_far)
    if rows and len(rows) == sheet.height and len(rows[0]) == sheet.width:
        offset = top, left
    else:
        offset = 0, 0
    for down, across, code in _formats(raw, sheet.name):
        down, across = down - offset[0], across - offset[1]
        inside = 0 <= down < len(rows) and 0 <= across < len(rows[down])
        if inside and type(rows[down][across]) in (int, float):
            rows[down][across] = format_number(rows[down][across], code)
    merged = None
    with suppress(MergedCellsNotSupported):
        merged = sheet.merged_cell_ranges
    for (first, column), (last, _) in merged or merged_down(raw, sheet.name):
        first, last, column = first - offset[0], last - offset[0], column - offset[1]
        if 0 <= first < len(rows) and 0 <= column < len(rows[first]):
            for row in rows[first + 1 : last + 1]:
                row[column] = rows[first][column]
    return rows, CellRange(*offset)
