"""A condition on one variable as a term of its own, where no rules can express it exactly."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import SHAPES, Term

TRACING_ERROR = 1e-4
_MOST_HALVINGS = 10


def trace_term(name: str, terms: Sequence[Term], grades_at: Callable[[Array], Array]) -> Term:
    """Straight lines between points, within `TRACING_ERROR` of a function of straight terms."""
    if all(SHAPES[term.shape].is_straight for term in terms):
        xs = np.unique([x for term in terms for x in SHAPES[term.shape].knots(term.parameters)])
        for _ in range(_MOST_HALVINGS):
            grades = grades_at(xs)
            trials = xs[:-1] + np.array([[0.25], [0.5], [0.75]]) * np.diff(xs)
            errors = np.abs(grades_at(trials.ravel()) - np.interp(trials.ravel(), xs, grades))
            is_rough = errors.reshape(3, -1).max(axis=0) > TRACING_ERROR / 2
            if not is_rough.any() and np.allclose(
                grades_at(xs[[0, -1]] + (-1, 1)), grades[[0, -1]]
            ):
                return Term(
                    name, "discretemf", tuple(np.column_stack((xs, grades)).ravel().tolist())
                )
            xs = np.union1d(xs, trials[1, is_rough])
    raise FuzzyLabError(f"{name} cannot be expressed, as its terms are not straight and sloping")
