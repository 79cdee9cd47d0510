"""The interval that a weighted mean can reach when each weight lies in an interval."""

from __future__ import annotations

import numpy as np

from fuzzylab.model.shapes import Array


@np.errstate(invalid="ignore")
def mean_interval(values: Array, lower: Array, upper: Array) -> Array:
    """(2, n) from ascending values (m, 1 or n) and weights (m, n); NaN where all weights are 0.

    The least mean gives the upper weight to every value below some switch point, and the lower
    weight to the rest. Trying all switch points at once gives what Karnik-Mendel converges to.
    """
    base = np.stack((lower.sum(axis=0), (lower * values).sum(axis=0)))
    extra = np.empty((len(values), 2, lower.shape[1]))
    np.subtract(upper, lower, out=extra[:, 0])
    np.multiply(extra[:, 0], values, out=extra[:, 1])
    ends = []
    for direction, extreme in ((1, np.fmin), (-1, np.fmax)):
        sums = running_sum(extra[::direction])
        sums += base
        ends.append(extreme.reduce(sums[:, 1] / sums[:, 0], axis=0))
    return np.stack(ends)


def running_sum(rows: Array) -> Array:
    """The cumulative sum down the first axis, along which numpy's own is slow on wide arrays."""
    if rows[0].size < 128:
        return rows.cumsum(axis=0)
    sums = np.empty(rows.shape)
    sums[0] = rows[0]
    for k in range(1, len(rows)):
        np.add(sums[k - 1], rows[k], out=sums[k])
    return sums
