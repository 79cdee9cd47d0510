"""Defuzzification on fixed samples of an output's range."""

from __future__ import annotations

from functools import lru_cache, partial

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.inference.output_sets import OutputSets
from fuzzylab.inference.rule_arrays import Indices
from fuzzylab.inference.type_reduction import SharedValues, running_sum
from fuzzylab.model import Defuzzifier

Layers = list[tuple[Indices, Array]]
_MOST_TILED_NUMBERS = 1_000_000


class Sampled:
    """Maps levels (sets, n) to values (n,), which are NaN where every sample is zero."""

    def __init__(self, sets: OutputSets, y: Array, method: Defuzzifier, matlab: bool) -> None:
        self._sets, self._method, self.points = sets, method, y
        if matlab and method in (Defuzzifier.SOM, Defuzzifier.LOM):
            # MATLAB goes by magnitude, and takes the leftmost on a tie.
            y = y[np.argsort(np.abs(y) * (1 if method == Defuzzifier.SOM else -1), kind="stable")]
        elif method == Defuzzifier.LOM:
            y = y[::-1]
        self._y, self._ones = np.ascontiguousarray(y), np.ones(len(y))
        curves = sets.curves(y)
        self._layers = _layers(curves, sets.clause_of_set)
        self._set_moments = None
        if sets.is_linear and method == Defuzzifier.CENTROID and not sets.is_type2:
            self._set_moments = np.stack((self._ones, y)) @ curves[sets.clause_of_set, 0].T
        self._shared = SharedValues(y) if sets.is_type2 else None
        self._tile = lru_cache(2)(partial(_tile, self._layers))
        self.width = len(y)

    def __call__(self, levels: Array) -> Array:
        if self._sets.is_type2:
            return self.interval(levels).mean(axis=0)
        if self._set_moments is not None:
            area, moment = self._set_moments @ levels
            return moment / area
        grades = self._aggregate(levels, 0)
        if self._method == Defuzzifier.CENTROID:
            return self._y @ grades / (self._ones @ grades)
        if self._method == Defuzzifier.BISECTOR:
            sums = running_sum(grades)
            top = sums[-1]
            values = self._y[np.count_nonzero(sums < top / 2, axis=0)]
        else:
            top = grades.max(axis=0)
            if self._method == Defuzzifier.MOM:
                on_top = np.equal(grades, top, out=grades)
                values = self._y @ on_top / (self._ones @ on_top)
            else:
                values = self._y[(grades == top).argmax(axis=0)]
        return np.where(top > 0, values, np.nan)

    def interval(self, levels: Array) -> Array:
        assert self._shared is not None
        count = levels.shape[1] // 2
        lower, upper = self._aggregate(levels[:, :count], 0), self._aggregate(levels[:, count:], 1)
        return self._shared.mean_interval(lower, upper)

    def _aggregate(self, levels: Array, bound: int) -> Array:
        """(samples, n)"""
        imply, aggregate = self._sets.imply, self._sets.aggregate
        total = None
        for set_at_sample, curves in self._tile(levels.shape[1]):
            implied = levels.take(set_at_sample, axis=0)
            imply(implied, curves[bound], out=implied)
            total = implied if total is None else aggregate(total, implied, out=total)
        assert total is not None
        return total


def _tile(layers: Layers, rows: int) -> Layers:
    """numpy is twice as quick on operands of one shape as when it broadcasts a column."""
    if len(layers) * layers[0][1].size * rows > _MOST_TILED_NUMBERS:
        return layers
    return [(sets, curves.repeat(rows, axis=2)) for sets, curves in layers]


def _layers(curves: Array, clause_of_set: Indices) -> Layers:
    """Sets that do not overlap are implied in one pass, so a partition takes two passes in all.

    Each layer is the set at each sample, and that set's grade there (bounds, samples, 1).
    """
    covers = curves[:, -1] > 0
    # The k-th set to cover a sample goes into layer k.
    sets_at = [np.flatnonzero(covered[clause_of_set]) for covered in covers.T]
    table = np.full((max(1, *map(len, sets_at)), len(sets_at)), -1)
    for sample, sets in enumerate(sets_at):
        table[: len(sets), sample] = sets
    grades = curves[clause_of_set[table], :, np.arange(len(sets_at))] * (table >= 0)[:, :, None]
    columns = np.ascontiguousarray(grades.transpose(0, 2, 1))[..., None]
    return list(zip(np.maximum(table, 0), columns, strict=True))
