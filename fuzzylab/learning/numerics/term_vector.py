"""The parameters of some terms as one vector, from which only legal terms come back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.inference.grading import Grader
from fuzzylab.model import SHAPES, Clause, Term, Variable
from fuzzylab.model.edits.geometry import left_to_right, span_of
from fuzzylab.model.shapes import Role

_LEAST_WIDTH_SHARE = 0.02
_LEAST_RAW_WIDTH_SHARE = 1e-9
# Terms with feet must overlap at least this high, unless they started lower.
_LEAST_OVERLAP = 0.01


class TermVector:
    """A vector holds the `free` (variable, term) parameters less their start, over `units`.

    The units follow each term's starting width, so a step means the same on any axis. With `raw`
    they are 1. Term n has the entries from `ends[n]` to `ends[n + 1]`.
    """

    def __init__(
        self,
        variables: tuple[Variable, ...],
        free: Sequence[tuple[int, int]],
        *,
        keeps_order: bool,
        keeps_overlap: bool,
        raw: bool = False,
    ) -> None:
        self._variables, self.free = variables, free
        terms = [variables[i].terms[k] for i, k in free]
        self._origin = np.array([value for term in terms for value in term.parameters])
        self.size = len(self._origin)
        self.ends = np.cumsum([0] + [len(term.parameters) for term in terms]).tolist()
        widths = [
            span_of(term).half_width or (variables[i].high - variables[i].low) / 10 or 1.0
            for (i, _), term in zip(free, terms, strict=True)
        ]
        share = _LEAST_RAW_WIDTH_SHARE if raw else _LEAST_WIDTH_SHARE
        self._least_widths = [share * width for width in widths]
        units = chain(*map(_units, terms, widths))
        self.units = np.ones(self.size) if raw else np.fromiter(units, float)
        moving = {i: variables[i] for i, _ in free}
        self._orders = {i: left_to_right(v.terms) for i, v in moving.items() if keeps_order}
        self._overlaps = {
            i: min(_overlap(variable), _LEAST_OVERLAP)
            for i, variable in moving.items()
            if keeps_overlap and _has_feet(variable)
        }
        self._last: dict[int, tuple[list[float], Variable | None]] = {}
        self._members: dict[int, list[int]] = {i: [] for i in moving}
        for n, (i, _) in enumerate(free):
            self._members[i].append(n)

    def encode(self, variables: Sequence[Variable]) -> Array:
        values = [value for i, k in self.free for value in variables[i].terms[k].parameters]
        return (values - self._origin) / self.units

    def decode(self, vector: Array) -> tuple[Variable, ...] | None:
        """The legal terms nearest to a vector; None if they would cross or leave a gap.

        `free` must be sorted. A search that moves one term at a time rebuilds only its variable.
        """
        values, variables = (self._origin + vector * self.units).tolist(), list(self._variables)
        for i, members in self._members.items():
            own = values[self.ends[members[0]] : self.ends[members[-1] + 1]]
            if i not in self._last or self._last[i][0] != own:
                self._last[i] = own, self._variable(i, values)
            if (variable := self._last[i][1]) is None:
                return None
            variables[i] = variable
        return tuple(variables)

    def _variable(self, i: int, values: list[float]) -> Variable | None:
        terms = list(self._variables[i].terms)
        for n in self._members[i]:
            k, proposed = self.free[n][1], tuple(values[self.ends[n] : self.ends[n + 1]])
            if proposed != (term := terms[k]).parameters:
                parameters = SHAPES[term.shape].repair(proposed, self._least_widths[n])
                if SHAPES[term.shape].fault(parameters):
                    return None
                terms[k] = Term(term.name, term.shape, parameters, term.lower)
        variable = replace(self._variables[i], terms=tuple(terms))
        if i in self._orders and left_to_right(variable.terms) != self._orders[i]:
            return None
        return (
            None if self._overlaps.get(i) and _overlap(variable) < self._overlaps[i] else variable
        )


def _units(term: Term, width: float) -> list[float]:
    roles = SHAPES[term.shape].roles_of(term.parameters)
    return [
        width if role in (Role.POSITION, Role.WIDTH) else abs(value) or 1.0
        for role, value in zip(roles, term.parameters, strict=True)
    ]


def _has_feet(variable: Variable) -> bool:
    roles = {role for t in variable.terms for role in SHAPES[t.shape].roles_of(t.parameters)}
    return roles == {Role.POSITION}


def _overlap(variable: Variable) -> float:
    """The least, over the corners within the range, of the best grade. A gap starts at a corner."""
    corners = [value for term in variable.terms for value in term.parameters]
    points = np.clip([[variable.low, variable.high, *corners]], variable.low, variable.high)
    with np.errstate(all="ignore"):
        grades = Grader([(0, term, Clause(0)) for term in variable.terms])(points)
    return float(grades[:, -points.size :].max(axis=0).min())
