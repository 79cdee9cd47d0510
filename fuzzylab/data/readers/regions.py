"""Several tables in one sheet: one under another, or calculations beside the data."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from fuzzylab.data.cells import cell_text
from fuzzylab.data.readers.layout import COMMENT, UNIT, Cell, Row, find_layout, kind_of, words_of
from fuzzylab.data.readers.options import SPACES, WIDE_GAPS, ReadOptions
from fuzzylab.data.readers.ranges import CellRange

_MOST_TABLES = 50
_TOP_ROWS = 60
_PLAIN_NUMBER = re.compile(r"[-+]?\.?\d[\d.,]*(?:[eE][-+]?\d+)?$")


@dataclass
class _Stack:
    """A table under construction: its first row, its rows of names, and its rows of numbers."""

    top: int
    headings: list[list[str]] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    rows: int = 0
    width: int = 0
    bottom: int | None = None


def stacked_tables(rows: Sequence[Row], options: ReadOptions) -> tuple[list[CellRange], int]:
    """The tables that lie one under another, and the position of the one to read first."""
    # Between spaces a remark falls into cells as names do, and a row to score may hold anything.
    needs_gap = options.delimiter == SPACES or options.every_row
    tables, previous = [_Stack(0)], range(0)
    for run in _runs_of_numbers(rows):
        between = [list(map(cell_text, row)) for row in rows[previous.stop : run.start][-50:]]
        first, table = list(map(cell_text, rows[run.start])), tables[-1]
        headings = [texts for texts in between if _names_columns(texts, first)]
        gap = next((k for k, texts in enumerate(between) if sum(map(bool, texts)) < 2), None)
        is_apart = bool(headings) and gap is not None and gap < between.index(headings[-1])
        is_firm = not needs_gap and len(run) > 1 and _is_no_sample(headings, table, first)
        units = _units(between[-1], first) if len(between) > 1 else []
        is_converted = bool(units and table.units) and units != table.units
        is_new = (is_apart or is_firm) and (is_converted or not _repeat(headings, table, first))
        if is_new and table.rows > (1 if table.headings else 2) and len(tables) < _MOST_TABLES:
            cut = gap if is_apart and gap is not None else between.index(headings[0])
            table.bottom = run.start - len(between) + cut
            top = next(k for k in range(cut, len(between)) if any(between[k]))
            tables.append(table := _Stack(run.start - len(between) + top, headings))
        elif is_new or not previous:
            table.headings, table.rows = headings, 0
        table.units = table.units or units
        table.rows += len(run)
        table.width = max(table.width, len(_number_places(first)))
        previous = run
    # A few settings or constants may stand above the data.
    longest = max(table.rows for table in tables)
    main = next(
        position
        for position, table in enumerate(tables)
        if 3 * table.rows >= longest or (table.rows > 3 and table.width > 1)
    )
    return [CellRange(table.top, 0, table.bottom) for table in tables], main


def side_columns(head: list[list[str]], options: ReadOptions) -> list[CellRange]:
    """The blocks of numbers beside the table that are no columns of it."""
    if options.delimiter in (SPACES, WIDE_GAPS):  # Such cells have no fixed places.
        return []
    filled = np.zeros((len(head), max(map(len, head), default=0)), bool)
    for index, row in enumerate(head):
        filled[index, : len(row)] = list(map(bool, row))
    used = filled.sum(axis=0) > 0
    if used.sum() < 3:
        return []
    reach = (filled * np.cumsum(filled.any(axis=1))[:, None]).max(axis=0)
    is_long = 2 * reach > np.sort(reach)[-2]
    blocks = [
        (long, list(columns))
        for (is_used, long), columns in groupby(range(len(used)), lambda k: (used[k], is_long[k]))
        if is_used
    ]
    if len(blocks) < 2:
        return []
    # The table is the first block that is not much smaller than the others.
    sizes = [int(filled[:, columns].sum()) * long for long, columns in blocks]
    main = blocks[next(k for k, size in enumerate(sizes) if 3 * size >= max(sizes))][1]
    own = [row[main[0] : main[-1] + 1] for row in head[:_TOP_ROWS]]
    header = find_layout(own).header if any(any(map(kind_of, row)) for row in own) else None
    names = set(own[header]) if header is not None else set()
    aside = []
    for long, columns in blocks:
        cells = [row[columns[0] : columns[-1] + 1] for row in head]
        if columns is main or not any(_number_places(row) for row in cells):
            continue
        is_apart = not used[min(columns[0], main[0]) : max(columns[0], main[0])].all()
        top = [text for text in cells[header] if text] if header is not None else []
        numbers = 0 if _number_places(list(names)) and not is_apart else len(_number_places(top))
        is_unnamed = numbers > 0 and (numbers == len(top) or not long)
        # One named column may be a measurement that was given up early.
        is_small = not long and (len(columns) > 1 or not top)
        is_copy = len(top) > 1 and set(top) <= names and not _has_titles(head, header)
        if (is_apart and (is_small or is_copy)) or (is_unnamed and (is_apart or not long)):
            aside.append(CellRange(0, columns[0], None, columns[-1] + 1))
    return aside


def _has_titles(head: list[list[str]], header: int | None) -> bool:
    """Titles such as Influent and Effluent tell equal names apart."""
    return header is not None and header > 0 and sum(map(bool, head[header - 1])) > 1


def _runs_of_numbers(rows: Sequence[Row]) -> Iterator[range]:
    start = 0
    for has_number, run in groupby(map(_has_number, rows)):
        stop = start + len(list(run))
        if has_number:
            yield range(start, stop)
        start = stop


def _has_number(row: Row) -> bool:
    for cell in reversed(row):
        if cell != "" and (not isinstance(cell, str) or _PLAIN_NUMBER.match(cell)):
            return True
    return any(kind_of(cell.strip()) in (Cell.NUMBER, Cell.DATE) for cell in row if cell)


def _number_places(texts: Sequence[str]) -> list[int]:
    return [place for place, text in enumerate(texts) if text and kind_of(text) is Cell.NUMBER]


def _names_columns(texts: list[str], data: list[str]) -> bool:
    """Whether a row has a word of its own over the numbers in a row of `data`."""
    words = {place: text for place, text in enumerate(texts) if kind_of(text) is Cell.WORD}
    if len(set(words.values())) < max(len(words), 2) or COMMENT.match(texts[0]):
        return False
    places = _number_places(data)
    # With one column of numbers, a sample with a stray word differs from names only by its label.
    if len(places) < 2 and not set(words.values()).isdisjoint(data):
        return False
    # A first column of row numbers may have no name.
    return set(places) - {0} <= set(words)


def _is_no_sample(headings: list[list[str]], table: _Stack, data: list[str]) -> bool:
    """With no gap above it, a row such as "s4, lost, spilled" is a sample and starts no table."""
    places = _number_places(data)
    if not headings or len(places) < 2:
        return False
    known = {text for texts in table.headings for text in texts if text}
    return len(places) == sum(map(bool, data)) or not known.isdisjoint(headings[0])


def _units(texts: list[str], data: list[str]) -> list[str]:
    cells = ["".join(texts[place : place + 1]) for place in _number_places(data)]
    return cells if all(map(UNIT.fullmatch, filter(None, cells))) and any(cells) else []


def _repeat(headings: list[list[str]], table: _Stack, data: list[str]) -> bool:
    """Whether the names are the table's own again, as at the top of each page of a log."""
    places = _number_places(data)

    def names(texts: list[str]) -> list[set[str]]:
        return [words_of("".join(texts[place : place + 1]).casefold()) for place in places]

    # Two tables may have the same units, so only the first row of names counts.
    known = [names(texts) for texts in table.headings]
    return names(headings[0]) in known or any(names(texts) in known[:1] for texts in headings)
