"""Cells and rectangles of cells, named as a spreadsheet names them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fuzzylab.errors import FuzzyLabError

_CORNER = r"\$?([A-Z]{0,3})\$?([1-9]\d{0,8})?"
_RANGE = re.compile(rf"{_CORNER}(?::{_CORNER})?", re.ASCII)


@dataclass(frozen=True, slots=True)
class CellRange:
    """Rows and columns count from 0. `bottom` and `right` lie just outside; None is the edge."""

    top: int = 0
    left: int = 0
    bottom: int | None = None
    right: int | None = None

    @classmethod
    def parse(cls, text: str) -> CellRange:
        """Reads B3:E20, B3:E, B:E, 3:20, or B3 for everything from that cell on."""
        match = _RANGE.fullmatch("".join(str(text).upper().split()))
        if match is None or not (match[1] or match[2]):
            raise FuzzyLabError(f"'{text}' is not a range of cells, such as B3:E20 or B:E.")
        top, left = int(match[2] or 1) - 1, column_number(match[1] or "A") - 1
        bottom, right = int(match[4] or 0) or None, column_number(match[3] or "") or None
        if top >= (bottom or top + 1) or left >= (right or left + 1):
            raise FuzzyLabError(f"The range {text} must begin with its top left cell.")
        return cls(top, left, bottom, right)

    def __str__(self) -> str:
        end = f"{column_letters(self.right or 0)}{self.bottom or ''}"
        return f"{column_letters(self.left + 1)}{self.top + 1}:{end}".removesuffix(":")

    def crop(self, rows: Sequence[Sequence[Any]]) -> Sequence[Sequence[Any]]:
        return [row[self.left : self.right] for row in rows[self.top : self.bottom]]

    def around(self, rows: Sequence[Sequence[Any]]) -> CellRange:
        """This range with its open ends drawn in to the last cells that are filled."""
        bottom = right = 1
        for number, row in enumerate(self.crop(rows), 1):
            if filled := [place for place, cell in enumerate(row, 1) if cell != ""]:
                bottom, right = number, max(right, filled[-1])
        return CellRange(0, 0, bottom, right).within(self)

    def within(self, outer: CellRange) -> CellRange:
        """This range, which was counted from the corner of `outer`, counted from the file's."""
        return CellRange(
            outer.top + self.top,
            outer.left + self.left,
            outer.bottom if self.bottom is None else outer.top + self.bottom,
            outer.right if self.right is None else outer.left + self.right,
        )


def column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def column_letters(number: int) -> str:
    """The inverse of `column_number`."""
    return column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""
