"""A computed column, which stands on its own: it needs no table to be saved, shown or exported."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model.formulas.expressions import Expression, compute
from fuzzylab.model.formulas.parser import parse, rename_column


@dataclass(frozen=True, slots=True)
class Formula:
    """`columns` are the exact names that `text` reads. `text_columns` hold labels."""

    name: str
    text: str
    columns: tuple[str, ...]
    text_columns: tuple[str, ...] = ()

    @staticmethod
    def of(
        name: str, text: str, columns: Collection[str], text_columns: Collection[str] = ()
    ) -> Formula:
        """From text that may read any of `columns`."""
        used = parse(text, columns, text_columns).columns
        return Formula(name, text, used, tuple(each for each in used if each in text_columns))

    def __post_init__(self) -> None:
        _ = self.expression

    @property
    def expression(self) -> Expression:
        return _expression(self.text, self.columns, self.text_columns)

    def with_column_renamed(self, old: str, new: str) -> Formula:
        def respell(*names: str) -> tuple[str, ...]:
            return tuple(new if name == old else name for name in names)

        text = rename_column(self.text, self.columns, old, new)
        return Formula(
            respell(self.name)[0], text, respell(*self.columns), respell(*self.text_columns)
        )


def needed_formulas(formulas: Sequence[Formula], names: Iterable[str]) -> tuple[Formula, ...]:
    """Those that the named columns need, directly or through others, in order."""
    wanted, needed = set(names), []
    for formula in reversed(formulas):
        if formula.name in wanted:
            wanted.update(formula.columns)
            needed.append(formula)
    return tuple(reversed(needed))


@lru_cache(maxsize=1024)
def _expression(text: str, columns: tuple[str, ...], text_columns: tuple[str, ...]) -> Expression:
    return parse(text, columns, text_columns).expression


def evaluate_number(text: str) -> float:
    """Arithmetic such as `pi/4`, which must come to a finite number."""
    no_columns: Any = None
    value = float(compute(parse(text).expression, no_columns))
    if math.isnan(value):
        raise FuzzyLabError(f"'{text.strip()}' does not come to a finite number.")
    return value
