"""A table from rows of cells that are all at hand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from fuzzylab.data.readers.assembly import Assembly
from fuzzylab.data.readers.layout import Layout, Row, find_layout, head_texts
from fuzzylab.data.readers.options import NO_HEADER, Reading, ReadOptions
from fuzzylab.data.table import check_size
from fuzzylab.progress import Job, Progress

_BLOCK_CELLS = 50_000


def reading_grid(rows: Sequence[Row], options: ReadOptions) -> Job[Reading]:
    if options.transposed:
        check_size(max(map(len, rows), default=0), len(rows))
        rows = list(zip_longest(*rows, fillvalue=""))
    head = head_texts(rows)
    layout = find_layout(head, options.header)
    if options.transposed is None and lies_sideways(layout, len(rows)):
        return (yield from reading_grid(rows, replace(options, transposed=True)))
    # Only text can have a decimal comma; a workbook's own numbers say nothing about it.
    typed = [
        [cell if isinstance(cell, str) else "" for cell in row]
        for row in rows[layout.start : len(head)]
    ]
    assembly = Assembly(layout, typed, options, len(rows))
    step = _BLOCK_CELLS // assembly.width + 1
    for start in range(layout.start, len(rows), step):
        yield Progress(start / len(rows), "Reading rows")
        assembly.add_rows(rows[start : start + step])
    return reading_of(assembly)


def lies_sideways(layout: Layout, rows: int) -> bool:
    """A few long rows, each of them a name followed by numbers."""
    named = layout.header is None and not layout.numeric[0] and all(layout.numeric[1:])
    return named and rows > 1 and len(layout.names) > max(4 * rows, 12)


def reading_of(assembly: Assembly) -> Reading:
    header, options = assembly.layout.header, assembly.options
    understood = replace(
        options,
        decimal=assembly.decimal,
        header=NO_HEADER if header is None else header + 1,
        transposed=bool(options.transposed),
    )
    table, typed = assembly.tables()
    return Reading(table, understood, typed=typed)
