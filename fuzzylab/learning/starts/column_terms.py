"""Terms that suit the values of a data column."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import SHAPES, Span, Term
from fuzzylab.model.edits.names import term_names
from fuzzylab.model.edits.partitions import even_terms

PLACEMENTS = {"range": "range", "quantiles": "quantiles", "deviation": "mean and deviation"}

_MOST_DEVIATIONS = 2.0
# In half widths. A Gaussian is still far above the smallest float at this distance.
_TAIL_REACH = 6
_SYMMETRIC_WITH_TAILS = ("gaussmf", "gbellmf", "spikemf")


def terms_from_column(
    values: ArrayLike, count: int, shape: str = "gaussmf", placement: str = "range"
) -> tuple[Term, ...]:
    """Named terms from left to right that cross at half height and cover every value.

    "range" is the even grid; "quantiles" puts equal shares of the rows between centres;
    "deviation" spreads the centres about the mean, by up to two standard deviations.
    """
    column = np.asarray(values, dtype=float)
    column = column[np.isfinite(column)]
    if not column.size or column.min() == column.max():
        raise FuzzyLabError("Terms need a column with at least two different numbers.")
    if count < 1:
        raise FuzzyLabError("The number of terms must be at least 1.")
    low, high, kind = float(column.min()), float(column.max()), SHAPES[shape]
    if count == 1 or placement == "range":
        return even_terms(low, high, count, shape)
    centres = _centres(column, count, placement)
    halves = np.diff(centres) / 2
    lefts = [max(halves[0], centres[0] - low), *halves]
    rights = [*halves, max(halves[-1], high - centres[-1])]
    parameters = []
    for k, (centre, left, right) in enumerate(zip(centres, lefts, rights, strict=True)):
        span = Span(centre - left, centre, centre + right)
        if shape in _SYMMETRIC_WITH_TAILS:
            # It stays on its centre, and reaches a far end of the range with its tail.
            half = max(float(halves[max(k - 1, 0) : k + 1].mean()), max(left, right) / _TAIL_REACH)
            span = Span(centre - half, centre, centre + half)
        parameters.append(kind.spanning(span))
    return tuple(
        Term(name, shape, tuple(map(float, p)))
        for name, p in zip(term_names(count), parameters, strict=True)
    )


def _centres(column: Array, count: int, placement: str) -> Array:
    if placement == "deviation":
        reach = min(max((count - 1) / 2, 1.0), _MOST_DEVIATIONS) * column.std()
        first, last = np.clip(column.mean() + np.array([-reach, reach]), column.min(), column.max())
        return np.linspace(first, last, count)
    if placement != "quantiles":
        raise FuzzyLabError(f"Terms are placed by {', '.join(PLACEMENTS)}, not '{placement}'.")
    shares = np.linspace(0, 1, count)
    centres = np.quantile(column, shares)
    # Many equal values would put two terms in one place.
    return centres if (np.diff(centres) > 0).all() else np.quantile(np.unique(column), shares)
