"""A table from rows of cells that are all at hand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from fuzzylab.data.cells import cell_text
from fuzzylab.data.readers.assembly import Assembly
from fuzzylab.data.readers.layout import Layout, Row, find_layout, head_texts
from fuzzylab.data.readers.options import NO_HEADER, Reading, ReadOptions
from fuzzylab.data.readers.ranges import CellRange, column_letters
from fuzzylab.data.readers.regions import side_columns, stacked_tables
from fuzzylab.data.table import Table, check_size
from fuzzylab.errors import FuzzyLabError
from fuzzylab.phrases import listed
from fuzzylab.progress import Job, Progress

SHOWN_ROWS = 5_000
_SHOWN_COLUMNS = 500
_BLOCK_CELLS = 50_000
_WHOLE = CellRange()


def reading_grid(
    rows: Sequence[Row], options: ReadOptions, place: CellRange = _WHOLE
) -> Job[Reading]:
    """Read the range asked for, or else the main table. `place` is where `rows` lie in the file."""
    if options.as_cells:
        return Reading(_lettered_cells(rows), options)
    if options.range:
        chosen = CellRange.parse(options.range)
        if not any(any(map(cell_text, row)) for row in chosen.crop(rows)):
            raise FuzzyLabError(f"the cells {options.range} are empty")
        return (yield from _reading_table(chosen.crop(rows), options, chosen.top))
    if options.transposed:
        return (yield from _reading_table(rows, options, place.top))
    tables, main = stacked_tables(rows, options)
    if options.header:
        main = max(k for k, t in enumerate(tables) if not k or t.top + place.top < options.header)
    chosen = tables[main]
    whole, rows = rows, rows[chosen.top : chosen.bottom]
    beside = side_columns(head_texts(rows), options)
    if beside:
        left_out = {k for block in beside for k in range(block.left, block.right or 0)}
        rows = [[cell for k, cell in enumerate(row) if k not in left_out] for row in rows]
    reading = yield from _reading_table(rows, options, place.top + chosen.top)
    others = [*tables[:main], *tables[main + 1 :], *(block.within(chosen) for block in beside)]
    if not others:
        return reading
    ranges = tuple(str(other.around(whole).within(place)) for other in others)
    note = (
        f"The cells {listed(ranges, 5)} are not part of this table. Choose them in the import "
        "preview, with range= or with --range."
    )
    table = reading.table.annotated(reading.table.unparsed, (note, *reading.table.notes))
    return replace(reading, table=table, other_tables=ranges)


def lies_sideways(layout: Layout, rows: int) -> bool:
    """A few long rows, each of them a name followed by numbers."""
    named = layout.header is None and not layout.numeric[0] and all(layout.numeric[1:])
    return named and rows > 1 and len(layout.names) > max(4 * rows, 12)


def reading_of(assembly: Assembly, top: int = 0) -> Reading:
    """What was assembled from the rows that begin at row `top` of the file."""
    header, options = assembly.layout.header, assembly.options
    understood = replace(
        options,
        decimal=assembly.decimal,
        header=NO_HEADER if header is None else top + header + 1,
        transposed=bool(options.transposed),
    )
    table, typed = assembly.tables()
    return Reading(table, understood, typed=typed)


def _reading_table(rows: Sequence[Row], options: ReadOptions, top: int) -> Job[Reading]:
    if options.transposed:
        check_size(max(map(len, rows), default=0), len(rows))
        rows, top = list(zip_longest(*rows, fillvalue="")), 0
    head = head_texts(rows)
    layout = find_layout(head, options.header, top)
    if options.transposed is None and lies_sideways(layout, len(rows)):
        return (yield from _reading_table(rows, replace(options, transposed=True), top))
    # Only text can have a decimal comma; a workbook's own numbers say nothing about it.
    typed = [
        [cell if isinstance(cell, str) else "" for cell in row]
        for part in (rows[layout.start : len(head)], rows[len(head) :: len(rows) // 200 + 1])
        for row in part
    ]
    assembly = Assembly(layout, typed, options, len(rows))
    step = _BLOCK_CELLS // assembly.width + 1
    for start in range(layout.start, len(rows), step):
        yield Progress(start / len(rows), "Reading rows")
        assembly.add_rows(rows[start : start + step])
    return reading_of(assembly, top)


def _lettered_cells(rows: Sequence[Row]) -> Table:
    texts = (map(cell_text, row[:_SHOWN_COLUMNS]) for row in rows[:SHOWN_ROWS])
    columns = enumerate(zip_longest(*texts, fillvalue=""), 1)
    return Table({column_letters(number): np.array(cells, object) for number, cells in columns})
