"""Turning a movement of the mouse, or a nudge by key, into an edited system."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import floor, log10

from fuzzylab.model import Consequent, System, Term, Variable
from fuzzylab.model.edits.geometry import shift_term, span_of, tidy, tidy_term
from fuzzylab.model.edits.handles import HandleKey, handles_of, with_handle_at
from fuzzylab.model.edits.neighbours import terms_following
from fuzzylab.model.edits.terms import replace_terms
from fuzzylab.model.edits.variables import variables_of, with_variable
from fuzzylab.model.places import Side
from fuzzylab.plots.term_outlines import CROWD

_STEPS_ACROSS = 130
_MAGNET_PIXELS = 6
_GRADE_DIGITS = 2


def round_step(extent: float) -> float:
    """1, 2 or 5 times a power of ten, near a hundredth of the extent."""
    least = extent / _STEPS_ACROSS
    power = 10.0 ** floor(log10(least))
    return next(k * power for k in (1, 2, 5, 10) if k * power >= least)


@dataclass(frozen=True)
class Grip:
    """A term held by one handle, or as a whole. Every move starts again from `system`."""

    system: System
    side: Side
    index: int
    term: int
    handle: HandleKey | None = None

    @property
    def variable(self) -> Variable:
        return variables_of(self.system, self.side)[self.index]

    @property
    def anchor(self) -> tuple[float, float]:
        """The point that follows the mouse."""
        held = self.variable.choices[self.term]
        if isinstance(held, Consequent):
            return held.offset, 1.0
        points = {handle.key: (handle.x, handle.grade) for handle in handles_of(held)}
        whole = (span_of(held).centre, 1.0)
        return whole if self.handle is None else points.get(self.handle, whole)

    def snapped(self, x: float, pixel: float, step: float | None) -> float:
        """To the range's ends, other terms' handles, or a multiple of `step`.

        With no step, only to the digits that one `pixel` can tell apart.
        """
        variable = self.variable
        if step is None:
            return round(x, -floor(log10(pixel)))
        others = variable.terms if len(variable.terms) <= CROWD else ()
        magnets = [variable.low, variable.high] + [
            handle.x
            for k, term in enumerate(others)
            if k != self.term
            for handle in handles_of(replace(term, lower=None))
            if handle.grade in (0, 1)
        ]
        nearest = min(magnets, key=lambda magnet: abs(magnet - x))
        if abs(nearest - x) <= _MAGNET_PIXELS * pixel:
            return nearest
        return tidy(round(x / step) * step, step * _STEPS_ACROSS)

    def moved_to(self, x: float, grade: float, with_neighbours: bool) -> System:
        variable = self.variable
        held, extent = variable.choices[self.term], variable.high - variable.low
        moved: Term | Consequent
        if isinstance(held, Consequent):
            moved = replace(held, offset=tidy(x, extent))
        elif self.handle is None:
            moved = shift_term(held, x - self.anchor[0], extent)
        else:
            moved = tidy_term(
                with_handle_at(held, self.handle, x, round(grade, _GRADE_DIGITS)), extent
            )
        if with_neighbours and isinstance(moved, Term):
            variable = replace(variable, terms=terms_following(variable, self.term, moved))
            return with_variable(self.system, self.side, self.index, variable)
        return replace_terms(self.system, self.side, self.index, {self.term: moved})
