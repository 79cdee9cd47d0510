"""Coordinates in which a far regime, such as a lamp that is off, does not squash the other rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.preparation.scaling import Scaling, Transforms

# A gap is wide if it is this many times all that the column's values cover.
WIDE_GAP = 2.0
MOST_GAPS = 3
# A column of fewer values holds the levels of an experiment, whose spacing is meant.
LEAST_VALUES = 8


@dataclass(frozen=True, eq=False)
class GaplessScaling:
    """Standard coordinates with each wide gap narrowed.

    `bends` has, for each column with such a gap, its corners before and after the narrowing.
    """

    outer: Scaling
    bends: dict[int, tuple[Array, Array]]
    inner: Scaling

    @staticmethod
    def fit(values: Array, transforms: Transforms | None = None) -> GaplessScaling:
        outer = Scaling.fit(values, transforms)
        standard, bends = outer.forward(values), {}
        for index, column in enumerate(standard.T):
            if (corners := narrow_gaps(column)) is not None:
                bends[index] = corners
                column[:] = _bend(column, *corners)
        return GaplessScaling(outer, bends, Scaling.fit(standard))

    def forward(self, values: Array) -> Array:
        standard = self.outer.forward(values)
        for index, (before, after) in self.bends.items():
            standard[:, index] = _bend(standard[:, index], before, after)
        return self.inner.forward(standard)

    def inverse(self, coordinates: Array) -> Array:
        standard = self.inner.inverse(coordinates)
        for index, (before, after) in self.bends.items():
            standard[:, index] = _bend(standard[:, index], after, before)
        return self.outer.inverse(standard)


def narrow_gaps(column: Array) -> tuple[Array, Array] | None:
    """Find the corners of a column's wide gaps, and where they lie once the gaps are narrowed."""
    values = np.unique(column)
    if len(values) < LEAST_VALUES:
        return None
    steps = np.diff(values)
    widest = np.argsort(-steps)[:MOST_GAPS]
    covered = values[-1] - values[0] - steps[widest].cumsum()
    if not len(wide := np.flatnonzero(steps[widest] > WIDE_GAP * covered)):
        return None
    gaps, size = np.sort(widest[: wide[-1] + 1]), covered[wide[-1]]
    before = np.column_stack([values[gaps] + size / 4, values[gaps + 1] - size / 4]).ravel()
    lengths = np.diff(before)
    lengths[::2] = size / 2
    return before, before[0] + np.concatenate([[0], lengths.cumsum()])


def filled_share(column: Array) -> float:
    """The share of a column's span that is left once its wide gaps are narrowed."""
    if (corners := narrow_gaps(column)) is None:
        return 1.0
    return float(1 - (corners[0][-1] - corners[1][-1]) / np.ptp(column))


def _bend(column: Array, before: Array, after: Array) -> Array:
    return column + np.interp(column, before, after - before)
