"""How to read a file, and what came of reading it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from fuzzylab.data.readers.ranges import CellRange
from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError

SPACES = " "
WIDE_GAPS = "  "
NO_HEADER = 0


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """None means "work it out".

    `sheet` also lists MATLAB variables, between commas. `range` is the cells to read, such as
    "B3:E20". `header` is the file's 1-based row of the names, or `NO_HEADER`.
    `missing` lists further spellings of a missing value, such as "-999". With `transposed`, each
    row of the file is a column of the table. With `every_row`, as for scoring, no row of the
    table's body is left out or filled in, and the reading has its cells as `typed`. With
    `as_cells`, the table is the file's first cells under the letters A, B, C, to choose a range.
    """

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | None = None
    missing: tuple[str, ...] = ()
    transposed: bool | None = None
    range: str | None = None
    every_row: bool = False
    as_cells: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise FuzzyLabError("The decimal mark must be '.' or ','.")
        if self.range:
            CellRange.parse(self.range)
        mark = self.delimiter
        if mark not in (None, WIDE_GAPS) and (len(mark or "") != 1 or mark in ('"', "\n", "\r")):
            raise FuzzyLabError("The separator must be one character, such as ',' or ';'.")


@dataclass(frozen=True)
class Reading:
    """`understood` holds the choices that were made; those that do not apply stay None.

    `other_tables` are the ranges of what else lies in the sheet, and `variables` the shapes of all
    the MATLAB variables on offer. `test` is the rows stored for testing, under `test_name`.

    With `every_row`, `typed` has the names and rows of `table` and the file's own text, such as 007
    or ND. A column of it is numbers only where they give that text back, apart from the zeros that
    pad the fractions of a very long table.
    """

    table: Table
    understood: ReadOptions
    sheets: tuple[str, ...] = ()
    typed: Table | None = None
    other_tables: tuple[str, ...] = ()
    variables: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    test: Table | None = None
    test_name: str = ""
