"""Input terms that rules share: a few for each numeric column, and one for each label."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, product
from math import prod

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.learning.starts.column_terms import terms_from_column
from fuzzylab.learning.starts.options import PartitionOptions
from fuzzylab.model import SHAPES, Clause, Term, Variable
from fuzzylab.model.rules import Clauses
from fuzzylab.progress import checkpoint

Cells = NDArray[np.intp]

# The grade of a label's indicator is the indicator itself.
_PRESENT = Term("yes", "trimf", (0.0, 1.0, 2.0))


def term_counts(samples: Samples, options: PartitionOptions) -> list[int]:
    """For each input column."""
    columns, mfs = samples.encoding.inputs, options.mfs
    numeric = [column.name for column in columns if not column.labels]
    if isinstance(mfs, int):
        counts = dict.fromkeys(numeric, mfs)
    elif len(mfs) in (len(columns), len(numeric)):
        names = numeric if len(mfs) == len(numeric) else [column.name for column in columns]
        counts = dict(zip(names, mfs, strict=True))
    else:
        raise FuzzyLabError(
            f"'mfs' has {len(mfs)} counts for the {len(columns)} inputs that vary: "
            f"{', '.join(column.name for column in columns)}."
        )
    return [len(column.labels) or counts[column.name] for column in columns]


@dataclass(frozen=True)
class SharedTerms:
    """A cell picks one of each column's `choices`, which are clauses on that column's variables."""

    inputs: tuple[Variable, ...]
    choices: list[list[Clauses]]
    samples: Samples

    @staticmethod
    def of(samples: Samples, options: PartitionOptions) -> SharedTerms:
        """The terms of the starting system, or else new ones that suit the rows."""
        inputs = (
            options.start.inputs if options.start else tuple(_inputs_with_terms(samples, options))
        )
        choices: list[list[Clauses]] = []
        for variable in inputs:
            if not variable.terms:
                raise FuzzyLabError(f"'{variable.name}' needs terms before rules can be made.")
        for span in samples.column_variables:
            if len(span) == 1:
                choices.append([(Clause(term),) for term in range(len(inputs[span.start].terms))])
                continue
            present = {i: Clause(int(grades_of(inputs[i], np.ones(1)).argmax())) for i in span}
            choices.append([tuple(present[i] if i == own else None for i in span) for own in span])
        return SharedTerms(inputs, choices, samples)

    def grid(self) -> Iterator[Clauses]:
        """Every combination, the last input changing fastest."""
        return (tuple(chain(*cell)) for cell in product(*self.choices))

    def conditions(self, cells: Cells) -> Iterator[Clauses]:
        for cell in cells.tolist():
            yield tuple(chain(*map(list.__getitem__, self.choices, cell)))

    def cells_of_rows(self) -> tuple[Cells, Cells, Array]:
        """The distinct cells that hold rows, and each row's cell and its grade in that cell."""
        x, picks, grades = self.samples.x, [], []
        cell_of_row = np.zeros(len(x), np.intp)
        for span, options in zip(self.samples.column_variables, self.choices, strict=True):
            i = span.start
            by_choice = grades_of(self.inputs[i], x[:, i]) if len(span) == 1 else x[:, span].T
            # Rounding settles a tie in the same way in any units.
            picks.append(by_choice.round(9).argmax(axis=0))
            grades.append(by_choice.max(axis=0))
            _, first_rows, cell_of_row = np.unique(
                cell_of_row * len(options) + picks[-1], return_index=True, return_inverse=True
            )
            checkpoint()
        return np.column_stack(picks)[first_rows], cell_of_row, prod(grades, start=np.ones(len(x)))


def _inputs_with_terms(samples: Samples, options: PartitionOptions) -> Iterator[Variable]:
    for span, count in zip(samples.column_variables, term_counts(samples, options), strict=True):
        terms: tuple[Term, ...] = (_PRESENT,)
        if len(span) == 1:
            placing = count, options.shape, options.placement
            # The terms reach the ends of the range, which may have been rounded outwards.
            values, variable = samples.x[:, span.start].copy(), samples.inputs[span.start]
            values[[values.argmin(), values.argmax()]] = variable.low, variable.high
            terms = terms_from_column(values, *placing)
        yield from (replace(samples.inputs[i], terms=terms) for i in span)


def grades_of(variable: Variable, values: Array) -> Array:
    """(terms, values)"""
    return np.array([SHAPES[term.shape].grade(values, term.parameters) for term in variable.terms])
