"""The points by which a term is dragged, those of a type-2 lower function included."""

from __future__ import annotations

from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from fuzzylab.model.edits.geometry import span_of
from fuzzylab.model.shapes import SHAPES
from fuzzylab.model.shapes.shape import with_value
from fuzzylab.model.variables import Lower, Term

# Shares of the lower function's height at which its handles sit, clear of the shape's own.
_LAG_LEVEL = 0.25
_SCALE_LEVEL = 0.92
_LEAST_SCALE = 0.01
_GREATEST_LAG = 0.99
_FLANK_SAMPLES = 512


class LowerHandle(Enum):
    LEFT_LAG = "left_lag"
    SCALE = "scale"
    RIGHT_LAG = "right_lag"


# A number is a position among the shape's own handles.
HandleKey = int | LowerHandle


class Handle(NamedTuple):
    key: HandleKey
    x: float
    grade: float


def handles_of(term: Term) -> list[Handle]:
    points = SHAPES[term.shape].handles(term.parameters)
    handles = [Handle(index, *point) for index, point in enumerate(points)]
    return handles + (_lower_handles(term, term.lower) if term.lower else [])


def moves_vertically(term: Term, key: HandleKey) -> bool:
    return key is LowerHandle.SCALE or (isinstance(key, int) and term.shape == "discretemf")


def with_handle_at(term: Term, key: HandleKey, x: float, grade: float) -> Term:
    """A legal term with the handle as near to the point as it can go."""
    shape = SHAPES[term.shape]
    if isinstance(key, int):
        parameters = shape.drag_handle(term.parameters, key, x)
        if moves_vertically(term, key):
            parameters = with_value(parameters, 2 * key + 1, min(max(grade, 0.0), 1.0))
        return term if shape.fault(parameters) else replace(term, parameters=parameters)
    if key is LowerHandle.SCALE:
        value = min(max(grade / _SCALE_LEVEL, _LEAST_SCALE), 1.0)
    else:
        on_its_side = min if key is LowerHandle.LEFT_LAG else max
        upper = shape.grade(on_its_side(x, span_of(term).centre), term.parameters)[0]
        value = min(max(float(upper - _LAG_LEVEL) / (1 - _LAG_LEVEL), 0.0), _GREATEST_LAG)
    return replace(term, lower=replace(term.lower or Lower(), **{key.value: round(value, 3)}))


def _lower_handles(term: Term, lower: Lower) -> list[Handle]:
    shape, centre = SHAPES[term.shape], span_of(term).centre
    knots = shape.knots(term.parameters)
    handles = [Handle(LowerHandle.SCALE, centre, lower.scale * _SCALE_LEVEL)]
    flanks = (
        (LowerHandle.LEFT_LAG, lower.left_lag, min(knots)),
        (LowerHandle.RIGHT_LAG, lower.right_lag, max(knots)),
    )
    for key, lag, foot in flanks:
        x = np.linspace(foot, centre, _FLANK_SAMPLES)
        upper = np.maximum.accumulate(shape.grade(x, term.parameters))
        # A side that is open or vertical has no lag to drag.
        if upper[0] < upper[-1] / 2:
            at = np.interp(lag + (1 - lag) * _LAG_LEVEL, upper, x)
            handles.append(Handle(key, float(at), lower.scale * _LAG_LEVEL))
    return handles
