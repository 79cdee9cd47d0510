"""Rows so far from the others that they must be mistakes, such as a slipped decimal point."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.gaps import GaplessScaling
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.learning.preparation.log_scales import log_shift
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.model import Log10
from fuzzylab.phrases import counted, listed
from fuzzylab.progress import checkpoint

Mask = NDArray[np.bool_]

LEAST_ROWS = 12
MOST_SHARE = 0.08
NEIGHBOURS = 10
PASSES = 2
# So many rows that agree are a regime. Far inputs agree within this share of their distance.
REGIME_ROWS, REGIME_WIDTH = 3, 0.25
# Suspect targets that follow one another along an input are a regime if chance is this unlikely.
REGIME_CHANCE = 0.05
# Neighbours are sought among at most this many rows.
REFERENCE_ROWS = 20_000
# In spans of the ordinary values; a log scale has less room for honest extremes.
REMOTE = 1.0
INPUT_FENCE, LOG_INPUT_FENCE = 8.0, 1.0
TARGET_FENCE, LOG_TARGET_FENCE = 1.5, 0.5


def outlier_notes(samples: Samples, outlying: Rows, subject: str) -> tuple[str, ...]:
    """Name the rows, at these positions among the samples, that a learner has left out."""
    if not len(outlying):
        return ()
    rows = (outlying if samples.rows is None else samples.rows[outlying]) + 1
    return (
        f"{subject} did not fit {counted(len(rows), 'row')} far from all the others, which the "
        f"training scores still include: {listed(rows.tolist())}. Check for typing errors.",
    )


def gross_outliers(x: Array, y: Array) -> Mask:
    """Mark rows with an extreme input or target that other rows do not share."""
    outlying = np.zeros(len(x), bool)
    if len(x) < LEAST_ROWS:
        return outlying
    for column in x.T:
        far = _beyond_fences(column, 0.02, INPUT_FENCE, LOG_INPUT_FENCE)
        if far.any():
            outlying[far] |= _is_alone(column[far], column)
        checkpoint()
    if outlying.mean() > MOST_SHARE:
        outlying[:] = False
    # Two mistakes in one row are unlikely, so a remote input vouches for an extreme target.
    is_remote = np.any([_excess(column, 0.02) > REMOTE for column in x.T], axis=0)
    standard = GaplessScaling.fit(x[~outlying]).forward(x)
    for column in y.T:
        checkpoint()
        suspect = _beyond_fences(column, MOST_SHARE, TARGET_FENCE, LOG_TARGET_FENCE)
        suspect &= ~(in_regime(x, suspect) | is_remote)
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


def in_regime(x: Array, suspect: Mask) -> Mask:
    """Mark the suspect rows that have a stretch of some input all to themselves."""
    found = np.zeros(len(x), bool)
    if suspect.sum() < REGIME_ROWS:
        return found
    least = max(REGIME_ROWS, np.log(REGIME_CHANCE / x.size) / np.log(suspect.sum() / (len(x) + 1)))
    for column in x.T:
        ordinary, values = np.sort(column[~suspect]), column[suspect]
        stretches = ordinary.searchsorted(values)
        is_apart = stretches == ordinary.searchsorted(values, "right")
        found[suspect] |= is_apart & (np.bincount(stretches, is_apart)[stretches] >= least)
        checkpoint()
    return found


def _is_alone(values: Array, column: Array) -> Mask:
    """Whether each of some far `values` lacks a regime's worth of company in its `column`."""
    ordered, reach = np.sort(column), REGIME_WIDTH * np.abs(values - np.median(column))
    company = ordered.searchsorted(values + reach, "right") - ordered.searchsorted(values - reach)
    return company < REGIME_ROWS


def _is_isolated(values: Array, others: Array, middle: float) -> Mask:
    """Whether fewer than three of a value's neighbours are even a third as far out."""
    return ((others - middle) / (values - middle)[:, None] > 1 / 3).sum(axis=1) < 3


def _beyond_fences(column: Array, tail: float, fence: float, log_fence: float) -> Mask:
    """A high value of a skewed column has to be far out on a log scale as well."""
    beyond = _excess(column, tail) > fence
    if beyond.any() and (shift := log_shift(column)) is not None:
        beyond &= _excess(Log10(shift).forward(column), tail) > log_fence
    return beyond


def _excess(values: Array, tail: float) -> Array:
    """How far each value lies beyond the ordinary ones, in spans of those."""
    count = max(1, round(tail * len(values)))
    low, high = np.sort(values)[[count, -1 - count]]
    if low == high:
        return np.zeros(len(values))
    return np.maximum(low - values, values - high) / (high - low)
