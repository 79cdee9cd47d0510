"""Rows so far from the others that they must be mistakes, such as a slipped decimal point."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.learning.preparation.log_scales import log_shift
from fuzzylab.learning.preparation.scaling import Scaling
from fuzzylab.model import Log10
from fuzzylab.progress import checkpoint

Mask = NDArray[np.bool_]

LEAST_ROWS = 12
MOST_SHARE = 0.08
NEIGHBOURS = 10
PASSES = 2
# Neighbours are sought among at most this many rows.
REFERENCE_ROWS = 20_000
# In spans of the ordinary values; a log scale has less room for honest extremes.
INPUT_FENCE, LOG_INPUT_FENCE = 8.0, 1.0
TARGET_FENCE, LOG_TARGET_FENCE = 1.5, 0.5


def gross_outliers(x: Array, y: Array) -> Mask:
    """Mark rows with an extreme input, or an extreme target that their neighbours do not share."""
    outlying = np.zeros(len(x), bool)
    if len(x) < LEAST_ROWS:
        return outlying
    for column in x.T:
        outlying |= _beyond_fences(column, 0.02, INPUT_FENCE, LOG_INPUT_FENCE)
        checkpoint()
    if outlying.mean() > MOST_SHARE:
        outlying[:] = False
    standard = Scaling.fit(x[~outlying]).forward(x)
    for column in y.T:
        checkpoint()
        suspect = _beyond_fences(column, MOST_SHARE, TARGET_FENCE, LOG_TARGET_FENCE)
        # Mistakes side by side vouch for each other until those around them have gone.
        for _ in range(PASSES):
            reference = np.flatnonzero(~outlying)[:: -(-len(x) // REFERENCE_ROWS)]
            rows, middle = np.flatnonzero(suspect & ~outlying), float(np.median(column))
            count = min(NEIGHBOURS + 1, len(reference))
            for block in row_blocks(len(rows), len(reference)):
                own = rows[block]
                squares = squared_distances(standard[own], standard[reference])
                near = reference[np.argpartition(squares, count - 1, axis=1)[:, :count]]
                others = np.where(near == own[:, None], middle, column[near])
                outlying[own] = _is_isolated(column[own], others, middle)
                checkpoint()
    return outlying if outlying.mean() <= 2 * MOST_SHARE else np.zeros(len(x), bool)


def _is_isolated(values: Array, others: Array, middle: float) -> Mask:
    """Whether fewer than three of a value's neighbours are even a third as far out."""
    return ((others - middle) / (values - middle)[:, None] > 1 / 3).sum(axis=1) < 3


def _beyond_fences(column: Array, tail: float, fence: float, log_fence: float) -> Mask:
    """A high value of a skewed column has to be far out on a log scale as well."""

    def excess(values: Array) -> Array:
        count = max(1, round(tail * len(values)))
        low, high = np.sort(values)[[count, -1 - count]]
        if low == high:
            return np.zeros(len(values))
        return np.maximum(low - values, values - high) / (high - low)

    beyond = excess(column) > fence
    if beyond.any() and (shift := log_shift(column)) is not None:
        beyond &= excess(Log10(shift).forward(column)) > log_fence
    return beyond
