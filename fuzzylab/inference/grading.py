"""The grades of many clauses at once, with all terms of one shape evaluated together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.model import SHAPES, Clause, Term

# Keeps a lag of 1 from dividing by zero.
GREATEST_LAG = 1 - 2**-53


class Grader:
    """Maps values (variables, n) to grades (clauses, n), where clause k is in row `row_of[k]`.

    Type-2 terms give (clauses, 2n): the lower grades, then the upper.
    """

    def __init__(self, clauses: Sequence[tuple[int, Term, Clause]]) -> None:
        """Each clause comes with the index of its variable and with its term."""
        by_shape: dict[tuple[str, int], list[int]] = defaultdict(list)
        for k, (_, term, _) in enumerate(clauses):
            by_shape[term.shape, len(term.parameters)].append(k)
        self._curves = []
        for (shape, _), members in by_shape.items():
            parameters = np.array([clauses[k][1].parameters for k in members]).T[:, :, None]
            variables = np.array([clauses[k][0] for k in members])
            self._curves.append((variables, SHAPES[shape].curve(*parameters)))
        order = [k for members in by_shape.values() for k in members]
        self.row_of = np.argsort(order)
        ordered = [clauses[k] for k in order]
        self._hedged = [k for k, (_, _, clause) in enumerate(ordered) if clause.power != 1]
        self._powers = np.array([[ordered[k][2].power] for k in self._hedged])
        self._negated = [k for k, (_, _, clause) in enumerate(ordered) if clause.negated]
        self._variables = np.array([variable for variable, _, _ in ordered])
        self._lower = _lower_parameters([term for _, term, _ in ordered])

    def __call__(self, x: Array) -> Array:
        parts = [curve(x.take(variables, axis=0)) for variables, curve in self._curves]
        grades = parts[0] if len(parts) == 1 else np.concatenate(parts)
        if self._lower is not None:
            peak, scale, left_lag, right_lag = self._lower
            lag = np.where(x.take(self._variables, axis=0) < peak, left_lag, right_lag)
            grades = np.hstack((scale * np.maximum((grades - lag) / (1 - lag), 0.0), grades))
        if self._hedged:
            grades[self._hedged] **= self._powers
        if self._negated:
            negated = 1 - grades[self._negated]
            swapped = self._lower is not None
            grades[self._negated] = np.roll(negated, x.shape[1], axis=1) if swapped else negated
        return grades


def _lower_parameters(terms: list[Term]) -> Array | None:
    rows = [
        (
            SHAPES[term.shape].span(term.parameters).centre,
            lower.scale,
            min(lower.left_lag, GREATEST_LAG),
            min(lower.right_lag, GREATEST_LAG),
        )
        for term in terms
        if (lower := term.lower)
    ]
    return np.array(rows).T[:, :, None] if rows else None


def term_grades(term: Term, x: Any, clause: Clause | None = None) -> tuple[Array, Array]:
    """The lower and upper grades at the points x, after the clause's hedge and NOT if given."""
    points = np.asarray(x, dtype=float).reshape(1, -1)
    with np.errstate(all="ignore"):
        grades = Grader([(0, term, clause or Clause(0))])(points)[0]
    return (grades[: points.size], grades[points.size :]) if term.lower else (grades, grades)
