"""What a model keeps of its data, blurred so that no training row can be read from it."""

from __future__ import annotations

from math import ceil, floor, log10

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.progress import checkpoint

# Whatever stands for some rows stands for at least this many different ones.
FEWEST_POOLED_ROWS = 3
_STEPS_PER_SPAN = 15
# In spans. A centre this near to a row in every column gives the row away.
_TELLING_DISTANCE = 0.01


def has_corner_row(x: Array) -> bool:
    """Whether the ends of the columns' ranges spell out a row, as they do with one input."""
    corners = np.arange(len(x))
    for column in x.T:
        values = column[corners]
        if not len(corners := corners[(values == column.min()) | (values == column.max())]):
            return False
    return True


def column_ends(values: Array, rounded: bool) -> Array:
    """The least and the greatest of each column, as two rows, perhaps `rounded` outwards."""
    ends = np.array([values.min(axis=0), values.max(axis=0)])
    return np.array([round_outwards(*pair) for pair in ends.T.tolist()]).T if rounded else ends


def round_outwards(low: float, high: float) -> tuple[float, float]:
    """To steps of 1, 2 or 5 times a power of ten. A positive range stays so, for its logarithm."""
    if not 1e-290 < high - low > 1e-12 * abs(high):
        return low, high
    step = _round_down((high - low) / _STEPS_PER_SPAN)
    lower, upper = floor(low / step + 1e-9) * step, ceil(high / step - 1e-9) * step
    if lower <= 0 < 1e-290 < low:
        lower = _round_down(low)
    return min(float(f"{lower:.14g}"), low), max(float(f"{upper:.14g}"), high)


def move_off_rows(centres: Array, points: Array) -> Array:
    """Move each centre that lies on one of the points to the mean of the nearest few."""
    spans = np.where((spans := np.ptp(points, axis=0)) > 0, spans, 1.0)
    unit, moved = points / spans, centres.copy()
    for centre in moved:
        squares = squared_distances(centre[None] / spans, unit)[0]
        if np.abs(unit[squares.argmin()] - centre / spans).max() < _TELLING_DISTANCE:
            # Replicates are equally far, and count once.
            nearest = np.unique(squares.round(12), return_index=True)[1][:FEWEST_POOLED_ROWS]
            centre[:] = points[nearest].mean(axis=0)
        checkpoint()
    return moved


def _round_down(value: float) -> float:
    power = 10.0 ** floor(log10(value) + 1e-9)
    return power * next(each for each in (5, 2, 1) if each * power <= value * (1 + 1e-8))
