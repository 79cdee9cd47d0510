"""The interval that a weighted mean can reach when each weight lies in an interval.

The least mean gives the upper weight to every value below some switch point, and the lower weight
to the rest. The best of all switch points is what Karnik-Mendel and its variants converge to. The
greatest mean is the least mean of the mirrored values.
"""

from __future__ import annotations

from itertools import pairwise
from math import isqrt

import numpy as np

from fuzzylab.arrays import Array


def mean_interval(values: Array, lower: Array, upper: Array) -> Array:
    """(2, n) from ascending values and weights, all (m, n); NaN where all weights are 0."""
    area, moment, extra = lower.sum(axis=0), (lower * values).sum(axis=0), upper - lower
    least = _least_mean(area, moment, extra.copy(), values)
    return np.stack((least, -_least_mean(area, -moment, extra[::-1], -values[::-1])))


class SharedValues:
    """`mean_interval` where every row has the same values.

    They are cut into runs, and only the run that holds a row's switch point is searched.
    """

    def __init__(self, values: Array) -> None:
        self._values = values
        self._length = isqrt(len(values))
        self._runs = runs = -(-len(values) // self._length)
        padded = np.pad(values, (0, runs * self._length - len(values)), "edge").reshape(runs, -1)
        self._area_and_moment = np.stack((np.ones(padded.shape), padded), axis=1)
        # Each side's runs in the order that it meets them, and what lies before each of them.
        self._met = np.concatenate((padded, -padded[::-1, ::-1])).T.copy()
        positions = np.arange(padded.size).reshape(padded.shape)
        self._positions = np.concatenate((positions, positions[::-1, ::-1])).T.copy()
        before = np.tri(runs, k=-1)
        self._before = np.hstack((np.vstack((before, before[:, ::-1])), np.ones((2 * runs, 1))))
        self._signed_before = self._before * np.repeat((1.0, -1.0), runs)[:, None]

    def mean_interval(self, lower: Array, upper: Array) -> Array:
        count, runs = lower.shape[1], self._runs
        extra = np.empty((runs * self._length, count))
        np.subtract(upper, lower, out=extra[: len(lower)])
        extra[len(lower) :] = 0.0
        sums = np.empty((runs + 1, 2, count))
        np.matmul(self._area_and_moment, extra.reshape(runs, -1, count), out=sums[:-1])
        np.matmul(np.ones(len(lower)), lower, out=sums[-1, 0])
        np.matmul(self._values, lower, out=sums[-1, 1])
        areas, moments = self._before @ sums[:, 0], self._signed_before @ sums[:, 1]
        # A run is worth entering while the mean so far is not below its first value.
        enters = (moments >= self._met[0, :, None] * areas).reshape(2, runs, count)
        run = enters[:, 1:].sum(axis=1, dtype=np.int16) + np.array([[0], [runs]])
        rows = np.arange(count)
        at = run * count + rows
        inside = extra.take((self._positions * count).take(run, axis=1) + rows)
        least = _least_mean(areas.take(at), moments.take(at), inside, self._met.take(run, axis=1))
        least[1] *= -1
        return least


@np.errstate(invalid="ignore")
def _least_mean(area: Array, moment: Array, extra: Array, values: Array) -> Array:
    """As the extra weights of ascending values join, one after another. Overwrites `extra`."""
    moments = extra * values
    extra[0] += area
    moments[0] += moment
    return np.fmin.reduce(np.divide(running_sum(moments), running_sum(extra), out=moments), axis=0)


def running_sum(rows: Array) -> Array:
    """The cumulative sum down the first axis, in place; numpy's own is slow on wide arrays."""
    if rows[0].size < 128:
        return rows.cumsum(axis=0, out=rows)
    for before, row in pairwise(rows):
        row += before
    return rows
