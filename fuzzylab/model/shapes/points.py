"""The shape that is drawn through any number of points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.model.shapes.cornered import Triangle
from fuzzylab.model.shapes.shape import Curve, Parameters, Point, Role, Shape, Span, with_value


class Points(Shape):
    """Straight lines through x1 y1 x2 y2..., level beyond the ends.

    Where points share an x, the grade there is the largest of them, as on a vertical shoulder.
    """

    name, title = "discretemf", "Points"
    parameter_names = ("x", "grade")
    roles = (Role.POSITION, Role.PURE)
    formula = None
    in_matlab = False
    is_straight = True

    def roles_of(self, p: Sequence[float]) -> tuple[Role, ...]:
        return self.roles * max(1, (len(p) + 1) // 2)

    def curve(self, *p: Any) -> Curve:
        terms = np.reshape(p, (len(p), -1)).T

        def curve(x: Array) -> Array:
            if np.ndim(p[0]) == 0:
                return _through(x, terms[0])
            rows = np.broadcast_to(x, (len(terms), x.shape[-1]))
            return np.array([_through(row, term) for row, term in zip(rows, terms, strict=True)])

        return curve

    def gradient(self, x: Array, *p: Any) -> tuple[Array, ...]:
        xs, ys = p[::2], p[1::2]
        by_x = [np.zeros_like(x - at) for at in xs]
        by_y = [np.zeros_like(x - at) for at in xs]
        by_y[0] += x < xs[0]
        by_y[-1] += x >= xs[-1]
        for k in range(len(xs) - 1):
            inside = (x >= xs[k]) & (x < xs[k + 1])
            run = np.where(inside, xs[k + 1] - xs[k], 1.0)
            share = (x - xs[k]) / run
            for point, weight in ((k, inside * (1 - share)), (k + 1, inside * share)):
                by_y[point] += weight
                by_x[point] -= weight * (ys[k + 1] - ys[k]) / run
        return tuple(d for pair in zip(by_x, by_y, strict=True) for d in pair)

    def span(self, p: Parameters) -> Span:
        xs, ys = np.array(p[::2]), np.array(p[1::2])
        tops, half = xs[ys == ys.max()], ys.max() / 2
        first, last = np.flatnonzero(ys >= half)[[0, -1]]

        def crossing(outer: int, inner: int) -> float:
            return float(np.interp(half, ys[[outer, inner]], xs[[outer, inner]]))

        left = crossing(first - 1, first) if first > 0 else None
        right = crossing(last + 1, last) if last < len(xs) - 1 else None
        if left is None and right is not None:
            return Span.of_flank(right, float(tops[-1]))
        if right is None and left is not None:
            return Span.of_flank(left, float(tops[0]))
        centre = float(tops[0] + tops[-1]) / 2
        return Span(p[0] if left is None else left, centre, p[-2] if right is None else right)

    def spanning(self, span: Span) -> Parameters:
        a, b, c = Triangle().spanning(span)
        return a, 0.0, b, 1.0, c, 0.0

    def knots(self, p: Parameters) -> Sequence[float]:
        return p[::2]

    def handles(self, p: Parameters) -> tuple[Point, ...]:
        return tuple(zip(p[::2], p[1::2], strict=True))

    def drag_handle(self, p: Parameters, handle: int, x: float) -> Parameters:
        xs = (-np.inf, *p[::2], np.inf)
        return with_value(p, 2 * handle, min(max(x, xs[handle]), xs[handle + 2]))

    def fault(self, p: Parameters) -> str | None:
        if fault := super().fault(p):
            return fault
        if list(p[::2]) != sorted(p[::2]):
            return "its points must go from left to right"
        return None if all(0 <= y <= 1 for y in p[1::2]) else "its grades must be between 0 and 1"

    def repair(self, p: Sequence[float], least_width: float) -> Parameters:
        points = zip(sorted(p[::2]), np.clip(p[1::2], 0, 1), strict=True)
        return tuple(float(v) for point in points for v in point)


def _through(x: Array, p: Array) -> Array:
    xs, ys = p[::2], p[1::2]
    grade = np.interp(x, xs, ys)
    for step in xs[1:][xs[1:] == xs[:-1]]:
        grade[x == step] = ys[xs == step].max()
    return grade
