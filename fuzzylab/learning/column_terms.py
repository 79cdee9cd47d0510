"""Terms that suit the values of a data column."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import SHAPES, Span, Term
from fuzzylab.model.shapes import Array

PLACEMENTS = {"range": "range", "quantiles": "quantiles", "deviation": "mean and deviation"}

_NAMES = (
    ("any",),
    ("low", "high"),
    ("low", "medium", "high"),
    ("very low", "low", "high", "very high"),
    ("very low", "low", "medium", "high", "very high"),
    ("very low", "low", "medium low", "medium high", "high", "very high"),
    ("very low", "low", "medium low", "medium", "medium high", "high", "very high"),
)
_MOST_DEVIATIONS = 2.0


def level_names(count: int) -> tuple[str, ...]:
    """Names for terms that run from left to right."""
    if count <= len(_NAMES):
        return _NAMES[count - 1]
    return tuple(f"level {k + 1}" for k in range(count))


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
    if count == 1:
        parameters = [kind.grid_start((low + high) / 2, (high - low) / 2, 1)]
    elif placement == "range":
        half = (high - low) / (2 * (count - 1))
        parameters = [kind.grid_start(c, half, count) for c in np.linspace(low, high, count)]
    else:
        centres = _centres(column, count, placement)
        halves = np.diff(centres) / 2
        lefts = [max(halves[0], centres[0] - low), *halves]
        rights = [*halves, max(halves[-1], high - centres[-1])]
        parameters = [
            kind.spanning(Span(centre - left, centre, centre + right))
            for centre, left, right in zip(centres, lefts, rights, strict=True)
        ]
    return tuple(
        Term(name, shape, tuple(map(float, p)))
        for name, p in zip(level_names(count), parameters, strict=True)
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
