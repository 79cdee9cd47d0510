"""Rows so far from the others that they must be mistakes, such as a slipped decimal point."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fuzzylab.inference.uncertainty import squared_distances
from fuzzylab.learning.auto.scales import Frame, log_shift
from fuzzylab.learning.work import Work, row_blocks
from fuzzylab.model.shapes import Array

Mask = NDArray[np.bool_]

LEAST_ROWS = 12
MOST_SHARE = 0.08
NEIGHBOURS = 10
# Neighbours are sought among at most this many rows.
REFERENCE_ROWS = 20_000
# In spans of the ordinary values; a log scale has less room for honest extremes.
INPUT_FENCE, LOG_INPUT_FENCE = 8.0, 1.0
TARGET_FENCE, LOG_TARGET_FENCE = 1.5, 0.5


def gross_outliers(x: Array, y: Array) -> Work[Mask]:
    """Rows with a wild input, or with a wild target that the rows around them do not share."""
    wild = np.zeros(len(x), bool)
    if len(x) < LEAST_ROWS:
        return wild
    for column in x.T:
        wild |= _beyond_fences(column, 0.02, INPUT_FENCE, LOG_INPUT_FENCE)
        yield
    if wild.mean() > MOST_SHARE:
        wild[:] = False
    places = Frame.of(x[~wild], (None,) * x.shape[1]).applied(x)
    stride = -(-len(x) // REFERENCE_ROWS)
    for column in y.T:
        suspect = _beyond_fences(column, MOST_SHARE, TARGET_FENCE, LOG_TARGET_FENCE)
        rows = np.flatnonzero(suspect)
        for block in row_blocks(len(rows), len(x) // stride):
            squares = squared_distances(places[rows[block]], places[::stride])
            near = stride * np.argpartition(squares, NEIGHBOURS, axis=1)[:, : NEIGHBOURS + 1]
            others = np.where(near == rows[block, None], np.median(column), column[near])
            wild[rows[block]] |= _unshared(column[rows[block]], others, float(np.median(column)))
            yield
    return wild


def _unshared(values: Array, others: Array, middle: float) -> Mask:
    """Whether fewer than two of a value's neighbours are even a third as far out."""
    return ((others - middle) / (values - middle)[:, None] > 1 / 3).sum(axis=1) < 2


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
        beyond &= excess(np.log(column + shift)) > log_fence
    return beyond
