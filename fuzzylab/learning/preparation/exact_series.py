"""Series whose targets follow from their inputs almost exactly, as a simulation's do."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from fuzzylab.data.series import serial_correlation
from fuzzylab.learning.numerics.least_squares import add_diagonal
from fuzzylab.learning.preparation.samples import Samples, Scaler

_FEWEST_ROWS, _MOST_ROWS, _MOST_TERMS = 240, 4000, 100
_DEGREE, _FITTED_SHARE = 3, 0.7
# Of the target's standard deviation.
_MOST_ERROR = 0.05
# Errors that persist from row to row for longer than this are drift.
_MOST_LIKENESS = 0.95


def without_needless_order(samples: Samples) -> Samples:
    """Let a trainer treat the rows as independent, if the early ones foretell the latest exactly.

    Such rows have no noise or drift to learn by heart, so holding back stretches of them would only
    cost accuracy. The test is a cubic polynomial.
    """
    rows, inputs = samples.x.shape
    if samples.groups is None or not samples.in_time_order:
        return samples
    if rows < _FEWEST_ROWS or comb(inputs + _DEGREE, _DEGREE) > min(_MOST_TERMS, rows / 5):
        return samples
    order = np.argsort(samples.groups, kind="stable")[:: -(-rows // _MOST_ROWS)]
    x = np.vstack([Scaler.standard(samples.x).forward(samples.x[order]).T, np.ones(len(order))])
    factors = np.array(list(combinations_with_replacement(range(inputs + 1), _DEGREE)))
    terms, y, cut = x[factors].prod(axis=1), samples.y[order], int(_FITTED_SHARE * len(order))
    early = terms[:, :cut]
    weights = np.linalg.solve(add_diagonal(early @ early.T, 1e-9 * cut), early @ y[:cut])
    errors = y - terms.T @ weights
    is_close = (np.sqrt(np.mean(errors[cut:] ** 2, axis=0)) < _MOST_ERROR * y.std(axis=0)).all()
    if not is_close or max(map(serial_correlation, errors.T)) > _MOST_LIKENESS:
        return samples
    return replace(samples, groups=None, in_time_order=False)
