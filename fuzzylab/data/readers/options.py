"""How to read a file, and what came of reading it."""

from __future__ import annotations

from dataclasses import dataclass

from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError

SPACES = " "
WIDE_GAPS = "  "
NO_HEADER = 0


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """None means "work it out".

    `sheet` also names a .mat variable. `header` is the 1-based row of the names, or `NO_HEADER`.
    `missing` lists further spellings of a missing value, such as "-999". With `transposed`, each
    row of the file is a column of the table. With `every_row`, as for scoring, no row of the
    table's body is left out or filled in, and the reading has its cells as `typed`.
    """

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | None = None
    missing: tuple[str, ...] = ()
    transposed: bool | None = None
    every_row: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise FuzzyLabError("The decimal mark must be '.' or ','.")
        mark = self.delimiter
        if mark not in (None, WIDE_GAPS) and (len(mark or "") != 1 or mark in ('"', "\n", "\r")):
            raise FuzzyLabError("The separator must be one character, such as ',' or ';'.")


@dataclass(frozen=True)
class Reading:
    """`understood` holds the choices that were made; those that do not apply stay None.

    With `every_row`, `typed` has the names and rows of `table` and the file's own text, such as 007
    or ND. A column of it is numbers only where they give that text back, apart from the zeros that
    pad the fractions of a very long table.
    """

    table: Table
    understood: ReadOptions
    sheets: tuple[str, ...] = ()
    typed: Table | None = None
