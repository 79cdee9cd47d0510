"""Rows that are given only to be scored."""

from __future__ import annotations

from dataclasses import dataclass

from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError


@dataclass(frozen=True)
class RowsToScore:
    """Pasted or loaded rows. A model reads `table`, and the results show its cells as `typed`."""

    name: str
    table: Table
    typed: Table

    def __post_init__(self) -> None:
        if len(self.table) != len(self.typed):
            raise FuzzyLabError(f"The rows of '{self.name}' do not match their text.")
