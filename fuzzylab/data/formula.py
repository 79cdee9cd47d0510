"""Formulas over the columns of a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np

from fuzzylab.data.cells import Values
from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.model.formulas import Formula, compute
from fuzzylab.names import match_name


def formula_over(table: Table, text: str, name: str = "") -> Formula:
    """Parse text that may read any column of the table."""
    return Formula.of(name, text, table.names, {n for n in table.names if not table.is_numeric(n)})


def evaluate_column(text: str, table: Table) -> Values:
    """A value per row, with NaN where the formula is undefined."""
    return _values(formula_over(table, text), table)


def with_formulas(table: Table, formulas: Iterable[Formula]) -> Table:
    """Add the formulas' columns, each of which may read those before it."""
    for formula in formulas:
        table = table.with_columns({formula.name: _values(formula, table)})
    return table


def with_computed(table: Table, formulas: Mapping[str, str]) -> Table:
    """Add each named formula that the table lacks and has the columns for."""
    for name, text in formulas.items():
        if match_name(name, table.names) is None:
            with suppress(FuzzyLabError):
                table = table.with_columns({name: evaluate_column(text, table)})
    return table


def _values(formula: Formula, table: Table) -> Values:
    return np.broadcast_to(compute(formula.expression, table), len(table))
