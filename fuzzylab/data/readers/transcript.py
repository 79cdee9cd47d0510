"""Cells as they were typed, for a table that is handed back with a model's answers beside it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzylab.data.cells import FormattedNumber, Values, cell_text, factorise

# In a longer table, keeping 1.50 apart from 1.5 would take several times the time and memory.
MOST_VERBATIM_CELLS = 500_000
_SHORTEST = r"(?!-0\n|-?0\.0000)-?(?:0|[1-9]\d{0,14})(?:\.\d*[1-9])?"
_PADDED = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]\d+)?"
_NUMBER_LINES = {
    verbatim: re.compile(rf"(?:(?:{number})?\n)*+", re.ASCII)
    for verbatim, number in ((True, _SHORTEST), (False, _PADDED))
}


class Transcript:
    """A column stays numbers for as long as they give its cells back."""

    def __init__(self, rows: int, width: int) -> None:
        self.verbatim = rows * width <= MOST_VERBATIM_CELLS
        self._parts: list[list[Values]] = [[] for _ in range(width)]

    def add(self, index: int, values: Values, cells: Sequence[Any] | None) -> None:
        """A block of one column, whose `values` were read from `cells` or are just as typed."""
        if cells is not None and not (values.dtype.kind == "f" and self._gives_back(values, cells)):
            values = _texts(cells)
        self._parts[index].append(values)

    def column(self, index: int, kept: Values, read: Values) -> Values:
        """The `kept` rows as typed, which is the column that was `read` if the two are alike."""
        parts, self._parts[index] = self._parts[index], []
        if any(part.dtype.kind != "f" for part in parts):
            parts = [_texts(part.tolist()) if part.dtype.kind == "f" else part for part in parts]
        typed = np.concatenate(parts)[kept]
        alike = typed.dtype == read.dtype and np.array_equal(typed, read, typed.dtype.kind == "f")
        return read if alike else typed

    def _gives_back(self, values: Values, cells: Sequence[Any]) -> bool:
        kinds = set(map(type, cells))
        if kinds != {str}:
            # In a workbook, a number that was typed as text stays text.
            return all(cell == "" or type(cell) in (int, float) for cell in cells)
        if np.isnan(values).sum() != cells.count(""):
            return False
        if not _NUMBER_LINES[self.verbatim].fullmatch("\n".join(cells) + "\n"):
            return False
        return not self.verbatim or all(
            len(cell) < 16 or cell == repr(value)
            for cell, value in zip(cells, values.tolist(), strict=True)
        )


def has_plain_numbers(block: str, columns: Sequence[Values], delimiter: str) -> bool:
    """A quick test of a block that numpy parsed for cells such as 007, +44, NaN or a barcode."""
    if not all((np.abs(values) < 1e15).all() for values in columns if values.dtype.kind == "f"):
        return False
    codes = np.frombuffer(f"\n{block}\n".encode(errors="replace"), np.uint8)
    before, first, second = codes[:-2], codes[1:-1], codes[2:]
    odd = np.flatnonzero((first == ord("+")) | ((first == ord("0")) & (second - ord("0") < 10)))
    return not np.isin(before[odd], list(f'\n\t "{delimiter}'.encode())).any()


def _texts(cells: Sequence[Any]) -> Values:
    if set(map(type, cells)) != {str}:
        cells = [str(c) if isinstance(c, str | FormattedNumber) else cell_text(c) for c in cells]
    distinct, codes = factorise(cells)
    return np.array(distinct, dtype=object)[codes]
