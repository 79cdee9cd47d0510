"""The membership function that rises as one term does, stays at 1, and falls as another does."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from fuzzylab.model.shapes import SHAPES
from fuzzylab.model.shapes.bells import HALF_HEIGHT_SIGMAS
from fuzzylab.model.shapes.shape import Parameters
from fuzzylab.model.variables import Lower, Term

# An open side of a shape that needs two flanks ends this many times as far out as anything else.
_FAR = 1e6
# The shapes that have two flanks of a family, only a rising one, and only a falling one.
_ONE_SIDED = {
    "trapmf": ("linsmf", "linzmf"),
    "pimf": ("smf", "zmf"),
    "psigmf": ("sigmf", "sigmf"),
}
_FAMILIES = {
    **dict.fromkeys(("trimf", "trapmf", "linsmf", "linzmf", "rampmf", "rectmf"), "trapmf"),
    **dict.fromkeys(("pimf", "smf", "zmf"), "pimf"),
    **dict.fromkeys(("gaussmf", "gauss2mf"), "gauss2mf"),
    **dict.fromkeys(("sigmf", "dsigmf", "psigmf"), "psigmf"),
}


class _Flank(NamedTuple):
    """One side of a term, as half of the parameters of the two-sided shape `family`."""

    family: str
    parameters: Parameters


@lru_cache(maxsize=2**10)
def join_terms(first: Term, last: Term) -> Term:
    """Make a nameless term with the left flank of `first` and the right flank of `last`.

    Straight flanks, S-curves, Gaussians and sigmoids are kept exactly where both are of one family.
    Any other flank becomes the Gaussian with the same half-height point and the same slope there.
    A type-2 result has the outer lags and the smaller scale.
    """
    lower = None
    if first.lower and last.lower:
        scale = min(first.lower.scale, last.lower.scale)
        lower = Lower(scale, first.lower.left_lag, last.lower.right_lag)
    return Term("", *_joined_shape(first, last), lower)


def _joined_shape(first: Term, last: Term) -> tuple[str, Parameters]:
    shapes = {first.shape, last.shape}
    if shapes == {"dsigmf"} and min(first.parameters[0], last.parameters[2]) > 0:
        return "dsigmf", (*first.parameters[:2], *last.parameters[2:])
    if "discretemf" in shapes and all(SHAPES[shape].is_straight for shape in shapes):
        return "discretemf", _joined_points(first, last)
    left, right = _flank(first, -1), _flank(last, 1)
    if left and right:
        if left.family == right.family:
            return left.family, left.parameters + right.parameters
        return "gauss2mf", _gaussian_like(first, -1) + _gaussian_like(last, 1)
    far = _FAR * (max(map(abs, first.parameters + last.parameters)) or 1.0)
    if not (flank := left or right):
        return "trapmf", (-2 * far, -far, far, 2 * far)
    family, own = flank
    # A vertical linzmf is 0 at its edge, where a trapezoid is 1.
    if family in _ONE_SIDED and not (family == "trapmf" and own[0] == own[1]):
        return _ONE_SIDED[family][left is None], own
    if left:
        return family, (*own, own[0], far) if family == "gauss2mf" else (*own, far, 2 * far)
    return family, (own[0], -far, *own) if family == "gauss2mf" else (-2 * far, -far, *own)


def _flank(term: Term, side: int) -> _Flank | None:
    """`side` is -1 for the left and 1 for the right. None if the term stays high on that side."""
    shape, p = SHAPES[term.shape], term.parameters
    span = shape.span(p)
    if shape.grade(span.centre + side * 1e15 * (span.half_width or 1.0), p)[0] > 0.5:
        return None
    family = _FAMILIES.get(term.shape)
    if family is None:
        return _Flank("gauss2mf", _gaussian_like(term, side))
    if term.shape == "rectmf":
        return _Flank(family, (p[side > 0],) * 2)
    if family == "psigmf":
        slope, centre = sorted((p[:2], p[-2:]), key=lambda half: half[1])[side > 0]
        return _Flank(family, (-side * abs(slope), centre))
    own = p[:2] if side < 0 else p[-2:]
    return _Flank(family, tuple(sorted(own)) if term.shape == "rampmf" else own)


def _gaussian_like(term: Term, side: int) -> Parameters:
    """The sigma and the top of a Gaussian flank, which does not pass the term's centre."""
    shape, p = SHAPES[term.shape], term.parameters
    if _FAMILIES.get(term.shape) == "gauss2mf":
        return p[:2] if side < 0 else p[-2:]
    span = shape.span(p)
    half = span.left if side < 0 else span.right
    least = 1e-9 * (span.half_width or abs(half) or 1.0)
    reach = max(abs(half - span.centre), least)
    before, after = shape.grade([half - reach / 1000, half + reach / 1000], p).tolist()
    slope = abs(after - before) * 500 / reach
    reach = HALF_HEIGHT_SIGMAS**2 / max(2 * slope, HALF_HEIGHT_SIGMAS**2 / reach)
    return reach / HALF_HEIGHT_SIGMAS, half - side * reach


def _joined_points(first: Term, last: Term) -> Parameters:
    rising, falling = (SHAPES[t.shape].handles(t.parameters) for t in (first, last))
    rising, falling = _up_to_top(rising, first), _up_to_top(falling, last, -1)[::-1]
    return tuple(v for x, y in rising + falling for v in (x, y))


def _up_to_top(
    points: tuple[tuple[float, float], ...], term: Term, step: int = 1
) -> tuple[tuple[float, float], ...]:
    """From the outside to the first of the highest points, which is lifted to 1."""
    if term.shape == "rectmf":
        points = ((points[0][0], 0.0), *points, (points[1][0], 0.0))
    points = tuple(sorted(points, key=lambda point: point[0]))[::step]
    top = max(range(len(points)), key=lambda k: points[k][1])
    centre = SHAPES[term.shape].span(term.parameters).centre
    return *points[:top], (step * min(step * points[top][0], step * centre), 1.0)
