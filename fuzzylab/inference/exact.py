"""Defuzzification of the aggregated set itself, by adaptive quadrature and bisection."""

from __future__ import annotations

from collections.abc import Callable
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array
from fuzzylab.inference.output_sets import OutputSets, knots_of
from fuzzylab.inference.rule_arrays import Indices
from fuzzylab.inference.sampled import Sampled
from fuzzylab.model import Defuzzifier

# The seven-point Kronrod extension of four-point Gauss-Lobatto quadrature on [-1, 1]. Its end nodes
# see every corner, and are drawn in by a hair so as not to see a vertical flank's other side.
NODES = np.array([1e-9 - 1, -sqrt(2 / 3), -sqrt(1 / 5), 0, sqrt(1 / 5), sqrt(2 / 3), 1 - 1e-9])
KRONROD = np.array([11 / 210, 72 / 245, 125 / 294, 16 / 35, 125 / 294, 72 / 245, 11 / 210])
LOBATTO = np.array([1 / 6, 0, 5 / 6, 0, 5 / 6, 0, 1 / 6])
# Of the area and of the moment: a set that is odd about a panel's middle shows only in the second.
_ERRORS = np.stack((KRONROD - LOBATTO, (KRONROD - LOBATTO) * NODES))
TOLERANCE = 1e-11
HALVINGS = 44
HALF = 0.5 - 10 * TOLERANCE
# Maxima are looked for at this many points between knots, and grades this close count as level.
SCAN_POINTS = 16
LEVEL = 1 - 1e-12
LEAST_PLATEAU = 1e-5
LEAST_AREA = 1e-290


class Exact:
    """Maps levels (sets, n) to values (n,), which are NaN where the aggregated set is empty.

    Terms of zero width count, as points, only where no term with area fires.
    """

    def __init__(self, sets: OutputSets, method: Defuzzifier) -> None:
        self._sets, self._method = sets, method
        self.knots = knots = knots_of(sets.variable)
        steps = np.arange(SCAN_POINTS) / SCAN_POINTS
        scan = knots[:-1, None] + np.diff(knots)[:, None] * steps
        self.scan = np.append(scan, knots[-1])
        curves = sets.curves(self.scan)[:, -1]
        between_knots = ~np.isin(self.scan, knots)
        self.has_area = np.asarray((curves[:, between_knots] > 0).any(axis=1))
        self.points = np.unique(self.scan[(curves[~self.has_area] > 0).any(axis=0)])
        self._on_points = Sampled(sets, self.points, method, False) if len(self.points) else None
        self._solid_sets = np.flatnonzero(self.has_area[sets.clause_of_set])
        self.width = len(self.scan) * max(2, len(sets.clauses) // 2)

    def __call__(self, levels: Array) -> Array:
        if self._sets.is_type2:
            return self.interval(levels).mean(axis=0)
        if self._on_points and not len(self._solid_sets):
            return self._on_points(levels)
        if self._method == Defuzzifier.CENTROID:
            area, moment = self._integrals(levels, 0, *self._range(levels))
            values = self.knots[0] + moment / area
        elif self._method == Defuzzifier.BISECTOR:
            values = self._bisector(levels)
        else:
            values = self._maximum(levels)
        if self._on_points:
            return np.where(np.isnan(values), self._on_points(levels), values)
        return values

    def interval(self, levels: Array) -> Array:
        bounds = np.hsplit(levels, 2)
        lower, upper = (self._integrals(b, k, *self._range(b)) for k, b in enumerate(bounds))

        def end(direction: int) -> Array:
            """The point that balances the upper set behind it against the lower set ahead."""

            def falls_short(y: Array, behind: Array) -> NDArray[np.bool_]:
                area, moment = behind[1] + (lower - behind[0])
                return direction * (moment - (y - self.knots[0]) * area) >= 0

            return self._search(bounds, upper[0], direction, falls_short)

        ends = np.where(upper[0] > 0, (end(1), end(-1)), np.nan)
        if self._on_points:
            return np.where(np.isnan(ends), self._on_points.interval(levels), ends)
        return ends

    def _bisector(self, levels: Array) -> Array:
        """Where a gap parts two equal halves, the middle of the gap."""
        area = self._integrals(levels, 0, *self._range(levels))[0]
        left, right = (
            self._search([levels], area, direction, lambda _, behind: behind[0, 0] < HALF * area)
            for direction in (1, -1)
        )
        return np.where(area > 0, (left + right) / 2, np.nan)

    def _search(
        self,
        bounds: list[Array],
        area: Array,
        direction: int,
        falls_short: Callable[[Array, Array], NDArray[np.bool_]],
    ) -> Array:
        """Bisect from one end, given each bound's area and moment behind the point tried."""
        near, far = self._range(bounds[0])[::direction]
        known = np.zeros((len(bounds), 2, len(near)))
        for _ in range(HALVINGS):
            middle = (near + far) / 2
            low, high = (near, middle)[::direction]
            behind = known + [self._integrals(b, k, low, high, area) for k, b in enumerate(bounds)]
            short = falls_short(middle, behind)
            near, far = np.where(short, (middle, far), (near, middle))
            known = np.where(short, behind, known)
        return (near + far) / 2

    def _range(self, levels: Array) -> tuple[Array, Array]:
        return np.full(levels.shape[1], self.knots[0]), np.full(levels.shape[1], self.knots[-1])

    def _grades(self, levels: Array, bound: int, rows: Indices, y: Array) -> Array:
        """The aggregated set of row rows[k] at the points y[..., k]."""
        sets = self._sets
        total = np.zeros(y.shape)
        if y.size:
            curves = sets.curves(y)[:, bound].reshape(-1, *y.shape)
            for k in self._solid_sets[levels[self._solid_sets].any(axis=1)]:
                implied = sets.imply(levels[k].take(rows), curves[sets.clause_of_set[k]])
                sets.aggregate(total, implied, out=total)
        return total

    def _integrals(
        self, levels: Array, bound: int, low: Array, high: Array, area: Array | None = None
    ) -> Array:
        """Area and moment about the first knot, (2, n). Errors are judged against `area`."""
        edges = np.clip(self.knots[:, None], low, high)
        panels, rows = np.nonzero(edges[1:] > edges[:-1])
        half = (edges[panels + 1, rows] - edges[panels, rows]) / 2
        middle = edges[panels, rows] + half
        sums = np.zeros((2, len(low)))
        for depth in range(HALVINGS):
            grades = self._grades(levels, bound, rows, middle + half * NODES[:, None])
            areas = half * (KRONROD @ grades)
            if area is None:
                area = np.bincount(rows, areas, len(low)).astype(float)
            error = half * np.abs(_ERRORS @ grades).sum(axis=0)
            rough = (error > TOLERANCE * area[rows] + LEAST_AREA) & (depth < HALVINGS - 1)
            moments = (middle - self.knots[0]) * areas + half * half * (KRONROD * NODES @ grades)
            sums += [np.bincount(rows, part * ~rough, len(low)) for part in (areas, moments)]
            if not rough.any():
                break
            rows, half, middle = rows[rough], half[rough] / 2, middle[rough]
            middle = np.concatenate((middle - half, middle + half))
            rows, half = np.tile(rows, 2), np.tile(half, 2)
        return sums

    def _maximum(self, levels: Array) -> Array:
        scan, rows = self.scan, np.arange(levels.shape[1])
        grades = self._grades(levels, 0, rows, np.repeat(scan[:, None], len(rows), axis=1))
        top = grades.max(axis=0)
        on_top = grades >= LEVEL * top
        start, end = self._plateaus(levels, on_top, LEVEL * top)
        length = (end - start).sum(axis=0)
        is_plateau = length > LEAST_PLATEAU * (scan[-1] - scan[0])
        if self._method == Defuzzifier.MOM:
            middle = ((end - start) * (end + start)).sum(axis=0) / (2 * length)
            values = np.where(is_plateau, middle, scan @ on_top / on_top.sum(axis=0))
        else:
            pick, edges = (np.fmin, start) if self._method == Defuzzifier.SOM else (np.fmax, end)
            edge = pick.reduce(np.where((end > start) & is_plateau, edges, np.nan), initial=np.nan)
            values = pick(edge, pick.reduce(np.where(on_top, scan[:, None], np.nan)))
        peak, height = self._summit(levels, grades)
        return np.where(top > 0, np.where(LEVEL * height > top, peak, values), np.nan)

    def _summit(self, levels: Array, grades: Array) -> tuple[Array, Array]:
        """The place and height of the highest peak, climbing from each that the scan shows."""
        scan, around = self.scan, np.pad(grades, ((1, 1), (0, 0)))
        points, rows = np.nonzero((grades > around[:-2]) & (grades >= around[2:]))
        low, high = scan[np.maximum(points - 1, 0)], scan[np.minimum(points + 1, len(scan) - 1)]
        for _ in range(HALVINGS):
            tried = low + (high - low) * np.array([[0.45], [0.55]])
            left, right = self._grades(levels, 0, rows, tried)
            low, high = np.where(left < right, (tried[0], high), (low, tried[1]))
        peaks, heights = np.zeros((2, *grades.shape))
        peaks[points, rows] = (low + high) / 2
        heights[points, rows] = self._grades(levels, 0, rows, (low + high) / 2)
        best = heights.argmax(axis=0), np.arange(grades.shape[1])
        return peaks[best], heights[best]

    def _plateaus(
        self, levels: Array, on_top: NDArray[np.bool_], top: Array
    ) -> tuple[Array, Array]:
        """The part of each cell of the scan that is at the top, as start and end (cells, n)."""
        start = np.repeat(self.scan[:-1, None], len(top), axis=1)
        end = np.where(on_top[1:], self.scan[1:, None], start)
        cells, rows = np.nonzero(on_top[1:] != on_top[:-1])
        leaves = on_top[cells, rows]
        inside, outside = self.scan[cells + ~leaves], self.scan[cells + leaves]
        for _ in range(HALVINGS):
            middle = (inside + outside) / 2
            reaches = self._grades(levels, 0, rows, middle) >= top[rows]
            inside, outside = np.where(reaches, (middle, outside), (inside, middle))
        end[cells[leaves], rows[leaves]] = inside[leaves]
        start[cells[~leaves], rows[~leaves]] = inside[~leaves]
        return start, end
