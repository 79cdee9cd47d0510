"""Shapes set by a centre and a width."""

from __future__ import annotations

from collections.abc import Sequence
from math import hypot, log, sqrt
from typing import Any

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.model.shapes.shape import Curve, Parameters, Point, Role, Shape, Span, with_value

# A Gaussian is at half height this many sigmas from its centre.
HALF_HEIGHT_SIGMAS = sqrt(2 * log(2))


def _gaussian(sigma: Any) -> Curve:
    """Of the distance from the centre, which it overwrites."""
    steepness = -0.5 / np.maximum(np.square(sigma, dtype=float), 1e-308)

    def curve(distance: Array) -> Array:
        distance *= distance
        distance *= steepness
        return np.exp(distance, out=distance)

    return curve


def _gaussian_gradient(distance: Array, sigma: Any, grade: Array) -> tuple[Array, Array]:
    by_centre = grade * distance / sigma**2
    return by_centre * distance / sigma, by_centre


class _Symmetric(Shape):
    """`reach` is the distance from the centre to half height, in widths."""

    width_at, centre_at = 1, 0
    parameter_names: tuple[str, ...] = ("centre", "width")
    roles: tuple[Role, ...] = (Role.POSITION, Role.WIDTH)
    reach: float

    def span(self, p: Parameters) -> Span:
        centre, half = p[self.centre_at], abs(p[self.width_at]) * self.reach
        return Span(centre - half, centre, centre + half)

    def spanning(self, span: Span) -> Parameters:
        return span.middle, span.half_width / self.reach

    def knots(self, p: Parameters) -> Sequence[float]:
        span = self.span(p)
        return [span.centre + k * span.half_width for k in (-8, -4, -2, -1, 0, 1, 2, 4, 8)]

    def handles(self, p: Parameters) -> tuple[Point, ...]:
        span = self.span(p)
        return (span.left, 0.5), (span.centre, 1.0), (span.right, 0.5)

    def drag_handle(self, p: Parameters, handle: int, x: float) -> Parameters:
        if handle == 1:
            return with_value(p, self.centre_at, x)
        half = (x - p[self.centre_at]) * (handle - 1)
        return with_value(p, self.width_at, half / self.reach) if half > 0 else p


class Gaussian(_Symmetric):
    name, title = "gaussmf", "Gaussian"
    parameter_names = ("sigma", "centre")
    roles = (Role.WIDTH, Role.POSITION)
    width_at, centre_at, reach = 0, 1, HALF_HEIGHT_SIGMAS
    formula = "exp(−0.5 × ((x − b) / a)^2)"

    def curve(self, *p: Any) -> Curve:
        gaussian = _gaussian(p[0])
        return lambda x: gaussian(x - p[1])

    def gradient(self, x: Array, *p: Any) -> tuple[Array, ...]:
        return _gaussian_gradient(x - p[1], p[0], self.grade(x, p))

    def spanning(self, span: Span) -> Parameters:
        return super().spanning(span)[::-1]


class Bell(_Symmetric):
    name, title = "gbellmf", "Bell"
    parameter_names = ("half width", "steepness", "centre")
    roles = (Role.WIDTH, Role.PURE, Role.POSITION)
    width_at, centre_at, reach = 0, 2, 1.0
    formula = "1 / (1 + abs((x − c) / a)^(2 × b))"
    _SHOULDER_ODDS = 9.0  # the steepness handle sits at grade 0.9
    _LEAST_STEEPNESS = 0.5  # below it the peak is a cusp, whose gradient is unbounded

    def curve(self, *p: Any) -> Curve:
        def curve(x: Array) -> Array:
            z = x - p[2]
            z /= p[0]
            z *= z
            np.power(z, p[1], out=z)
            z += 1.0
            return np.reciprocal(z, out=z)

        return curve

    def gradient(self, x: Array, *p: Any) -> tuple[Array, ...]:
        a, b, c = p
        grade = self.grade(x, p)
        change = 2 * grade * (1 - grade)
        distance = np.where(x == c, a, x - c)
        return change * b / a, -change * np.log(np.abs(distance / a)), change * b / distance

    def spanning(self, span: Span) -> Parameters:
        return span.half_width, 2.0, span.middle

    def handles(self, p: Parameters) -> tuple[Point, ...]:
        if p[1] <= 0:
            return super().handles(p)
        shoulder = p[2] + abs(p[0]) * self._SHOULDER_ODDS ** (-0.5 / p[1])
        return *super().handles(p), (shoulder, 0.9)

    def drag_handle(self, p: Parameters, handle: int, x: float) -> Parameters:
        if handle < 3:
            return super().drag_handle(p, handle, x)
        share = min(max((x - p[2]) / abs(p[0]), 0.01), 0.99)
        return with_value(p, 1, -0.5 * log(self._SHOULDER_ODDS) / log(share))

    def repair(self, p: Sequence[float], least_width: float) -> Parameters:
        steepness = max(float(p[1]), self._LEAST_STEEPNESS)
        return with_value(super().repair(p, least_width), 1, steepness)


class Cosine(_Symmetric):
    name, title, reach = "cosinemf", "Cosine", 0.25
    formula = "0.5 + 0.5 × cos(pi × min(abs(2 × (x − a) / b), 1))"
    in_matlab = False

    def curve(self, *p: Any) -> Curve:
        return lambda x: 0.5 + 0.5 * np.cos(np.pi * np.minimum(np.abs(2 * (x - p[0]) / p[1]), 1))

    def gradient(self, x: Array, *p: Any) -> tuple[Array, ...]:
        z = (x - p[0]) / p[1]
        by_centre = np.where(np.abs(z) < 0.5, np.pi * np.sin(2 * np.pi * z) / p[1], 0.0)
        return by_centre, by_centre * z


class Spike(_Symmetric):
    name, title, reach = "spikemf", "Spike", log(2) / 10
    formula = "exp(−abs(10 × (x − a) / b))"
    in_matlab = False

    def curve(self, *p: Any) -> Curve:
        return lambda x: np.exp(-np.abs(10 * (x - p[0]) / p[1]))

    def gradient(self, x: Array, *p: Any) -> tuple[Array, ...]:
        z = (x - p[0]) / p[1]
        by_centre = self.grade(x, p) * 10 * np.sign(z) / p[1]
        return by_centre, by_centre * z


class TwoGaussians(Shape):
    name, title = "gauss2mf", "Two-sided Gaussian"
    parameter_names = ("left sigma", "left top", "right sigma", "right top")
    roles = (Role.WIDTH, Role.POSITION) * 2
    formula = "exp(−0.5 × ((min(x − b, 0) / a)^2 + (max(x − d, 0) / c)^2))"

    def curve(self, *p: Any) -> Curve:
        left, right = _gaussian(p[0]), _gaussian(p[2])
        return lambda x: left(np.minimum(x - p[1], 0.0)) * right(np.maximum(x - p[3], 0.0))

    def gradient(self, x: Array, *p: Any) -> tuple[Array, ...]:
        grade = self.grade(x, p)
        return (
            *_gaussian_gradient(np.minimum(x - p[1], 0.0), p[0], grade),
            *_gaussian_gradient(np.maximum(x - p[3], 0.0), p[2], grade),
        )

    def span(self, p: Parameters) -> Span:
        left, right = Gaussian().span(p[:2]).left, Gaussian().span(p[2:]).right
        left, centre, right = sorted((left, (p[1] + p[3]) / 2, right))
        return Span(left, centre, right)

    def spanning(self, span: Span) -> Parameters:
        c, least = span.centre, span.half_width / 100
        left, right = max(c - span.left, least), max(span.right - c, least)
        q = HALF_HEIGHT_SIGMAS
        return 0.4 * left / q, c - 0.6 * left, 0.4 * right / q, c + 0.6 * right

    def knots(self, p: Parameters) -> Sequence[float]:
        crossed_peak = p[1] + (p[3] - p[1]) * (p[0] / hypot(p[0], p[2])) ** 2
        return [*Gaussian().knots(p[:2])[:5], crossed_peak, *Gaussian().knots(p[2:])[4:]]

    def handles(self, p: Parameters) -> tuple[Point, ...]:
        return *Gaussian().handles(p[:2])[:2], *Gaussian().handles(p[2:])[1:]

    def drag_handle(self, p: Parameters, handle: int, x: float) -> Parameters:
        if handle < 2:
            return *Gaussian().drag_handle(p[:2], handle, x), *p[2:]
        return *p[:2], *Gaussian().drag_handle(p[2:], handle - 1, x)
