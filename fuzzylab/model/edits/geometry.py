"""Moving and reshaping one term."""

from __future__ import annotations

from dataclasses import replace
from math import floor, log10

from fuzzylab.model.shapes import SHAPES, Role, Span
from fuzzylab.model.variables import Term, Variable

_DIGITS = 13
# Shapes whose parameters name the same corners, joined by straight lines or by curves.
_TWINS = ({"trapmf", "pimf"}, {"linsmf", "smf"}, {"linzmf", "zmf"})


def tidy(value: float, extent: float) -> float:
    """Without the noise of binary arithmetic on an axis of this extent: 0.1 + 0.2 gives 0.3."""
    return round(value, _DIGITS - floor(log10(extent or 1))) + 0.0


def tidy_term(term: Term, extent: float) -> Term:
    shape = SHAPES[term.shape]
    parameters = tuple(
        tidy(value, extent if role is Role.POSITION else abs(value))
        for role, value in zip(shape.roles_of(term.parameters), term.parameters, strict=True)
    )
    return term if shape.fault(parameters) else replace(term, parameters=parameters)


def span_of(term: Term) -> Span:
    return SHAPES[term.shape].span(term.parameters)


def left_to_right(terms: tuple[Term, ...]) -> list[int]:
    return sorted(range(len(terms)), key=lambda index: span_of(terms[index]).centre)


def transform_term(term: Term, gain: float, shift: float, extent: float) -> Term:
    """The term on the axis gain × x + shift, whose range is `extent` long."""
    parameters = SHAPES[term.shape].rescale(term.parameters, gain, shift)
    return tidy_term(replace(term, parameters=parameters), extent)


def shift_term(term: Term, distance: float, extent: float) -> Term:
    return transform_term(term, 1.0, distance, extent)


def stretch_term(term: Term, gain: float, fixed: float, extent: float) -> Term:
    return transform_term(term, gain, fixed * (1 - gain), extent)


def rescaled_terms(variable: Variable, low: float, high: float) -> tuple[Term, ...]:
    """The variable's terms at the same places in another range."""
    if (variable.low, variable.high) == (low, high):
        return variable.terms
    has_width = variable.low < variable.high and low < high
    gain = (high - low) / (variable.high - variable.low) if has_width else 1.0
    shift = low - gain * variable.low
    return tuple(transform_term(term, gain, shift, high - low) for term in variable.terms)


def with_shape(term: Term, shape: str, variable: Variable) -> Term:
    """Another shape with the same position and the same width at half height."""
    if shape == term.shape:
        return term
    if {shape, term.shape} in _TWINS and not SHAPES[shape].fault(term.parameters):
        return replace(term, shape=shape)
    low, high = variable.low, variable.high
    span = span_of(term)
    at_low, at_high = SHAPES[term.shape].grade([low, high], term.parameters)
    # A vertical shoulder at an end of the range is half of a term that is centred there.
    if at_low == 1 and span.left == low < span.right:
        span = Span.of_flank(span.right, low)
    elif at_high == 1 and span.left < span.right == high:
        span = Span.of_flank(span.left, high)
    if not span.half_width > 0:
        half_width = (high - low or 1) / 20
        span = Span(span.centre - half_width, span.centre, span.centre + half_width)
    falling = span.falling if at_low == at_high else bool(at_low > at_high)
    parameters = SHAPES[shape].spanning(span._replace(falling=falling))
    if SHAPES[shape].fault(parameters):
        # The shape cannot have the vertical flank that the old one had.
        parameters = SHAPES[shape].spanning(Span(span.left, span.middle, span.right, falling))
    return tidy_term(replace(term, shape=shape, parameters=parameters), high - low)
