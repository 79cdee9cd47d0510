"""The parts of a report, whatever its format. All text in them is plain."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import isfinite, isnan

from fuzzylab.data.table import Table
from fuzzylab.plots.figure import Figure
from fuzzylab.plots.scales import number_text

# The width of the text on an A4 or letter page, in pixels of 1/96 inch.
WIDTH = 660

Row = Sequence[str | float]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Lines:
    """Rules or equations, each on a line of its own."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Grid:
    """A table. `numeric` says which columns align right, and `bold` which rows stand out."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[bool]
    bold: frozenset[int] = frozenset()

    @staticmethod
    def of_rows(caption: str, header: Sequence[str], rows: Iterable[Row], digits: int = 4) -> Grid:
        cells = list(rows)
        numeric = [any(not isinstance(row[k], str) for row in cells) for k in range(len(header))]
        return Grid(caption, header, [[_text(c, digits) for c in row] for row in cells], numeric)

    @staticmethod
    def of_table(caption: str, table: Table, digits: int = 4) -> Grid:
        """Scores keep their trailing zeros, and counts get none."""
        numeric = list(map(table.is_numeric, table.names))
        columns = []
        for name, is_number in zip(table.names, numeric, strict=True):
            zeros = is_number and any(isfinite(v) and v % 1 for v in table[name].tolist())
            columns.append([_text(cell, digits, zeros) for cell in table[name].tolist()])
        return Grid(caption, table.names, list(zip(*columns, strict=True)), numeric)


@dataclass(frozen=True)
class Picture:
    """`name` is for its file. A `dense` one has too many shapes for a web page to hold as such."""

    name: str
    figure: Figure
    caption: str
    height: int = 340
    dense: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return WIDTH, self.height


Block = Heading | Paragraph | Lines | Grid | Picture


@dataclass
class Report:
    """Numbers its tables and figures as they are added."""

    title: str
    subtitle: str
    blocks: list[Block] = field(default_factory=list)

    @property
    def pictures(self) -> list[Picture]:
        return [block for block in self.blocks if isinstance(block, Picture)]

    def add(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if isinstance(block, Grid | Picture):
                number = 1 + sum(type(earlier) is type(block) for earlier in self.blocks)
                kind = "Table" if isinstance(block, Grid) else "Figure"
                block = replace(block, caption=f"{kind} {number}. {block.caption}")
            self.blocks.append(block)


def _text(cell: str | float, digits: int, zeros: bool = False) -> str:
    if isinstance(cell, str):
        return cell
    return "" if isnan(cell) else number_text(cell, digits, zeros)
