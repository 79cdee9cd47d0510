"""The free input terms as one vector, and the derivatives of the rules' strengths by it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import chain

import numpy as np

from fuzzylab.inference.engine import firing_of
from fuzzylab.learning.anfis.starts import Start
from fuzzylab.learning.partitions import grades_of
from fuzzylab.model import SHAPES, Connective, System, Term, Variable
from fuzzylab.model.edits.geometry import left_to_right, span_of
from fuzzylab.model.shapes import Array, Role

_LEAST_WIDTH_SHARE = 0.02
_LEAST_RAW_WIDTH_SHARE = 1e-9
# Terms with feet must overlap at least this high, unless they started lower.
_LEAST_OVERLAP = 0.01

# These operators have d strength / d grade = ψ(strength) / ψ(grade). min and max have none.
_PSI: dict[str, Callable[[Array], Array]] = {
    "prod": lambda v: v,
    "probor": lambda v: 1 - v,
    "einstein_product": lambda v: v * (2 - v),
    "einstein_sum": lambda v: 1 - v * v,
}


class Premises:
    """A vector holds the free terms' parameters less their starting values, over `units`.

    The units follow each term's starting width, so a step means the same on any axis. With `raw`
    they are 1, and terms are kept legal but not in order or overlapping.
    """

    def __init__(self, start: Start, raw: bool) -> None:
        self._system, self._free, self._raw = start.system, start.free_terms, raw
        inputs = start.system.inputs
        terms = [inputs[i].terms[k] for i, k in self._free]
        self._origin = np.array([value for term in terms for value in term.parameters])
        self.size = len(self._origin)
        self._ends = np.cumsum([0] + [len(term.parameters) for term in terms]).tolist()
        self._widths = [
            span_of(term).half_width or (inputs[i].high - inputs[i].low) / 10 or 1.0
            for (i, _), term in zip(self._free, terms, strict=True)
        ]
        units = chain(*map(_units, terms, self._widths))
        self._units = np.ones(self.size) if raw else np.fromiter(units, float)
        guarded = [] if raw else sorted({i for i, _ in self._free})
        self._orders = {i: left_to_right(inputs[i].terms) for i in guarded if start.keeps_order}
        overlaps = {i: _overlap(inputs[i]) for i in guarded if _has_feet(inputs[i])}
        self._overlaps = {i: min(least, _LEAST_OVERLAP) for i, least in overlaps.items()}
        by_shape = defaultdict(list)
        for n, term in enumerate(terms):
            by_shape[term.shape, len(term.parameters)].append(n)
        self._by_shape = [(SHAPES[shape], members) for (shape, _), members in by_shape.items()]
        self._index_clauses()

    def vector(self, system: System) -> Array:
        values = [value for i, k in self._free for value in system.inputs[i].terms[k].parameters]
        return (values - self._origin) / self._units

    def moved(self, vector: Array) -> System | None:
        """The legal system nearest to a vector; None if terms would cross or leave a gap."""
        values = (self._origin + vector * self._units).tolist()
        terms = [list(variable.terms) for variable in self._system.inputs]
        share = _LEAST_RAW_WIDTH_SHARE if self._raw else _LEAST_WIDTH_SHARE
        for n, (i, k) in enumerate(self._free):
            term = terms[i][k]
            shape, proposed = SHAPES[term.shape], values[self._ends[n] : self._ends[n + 1]]
            parameters = shape.repaired(proposed, share * self._widths[n])
            if shape.fault(parameters):
                return None
            terms[i][k] = Term(term.name, term.shape, parameters)
        inputs = tuple(
            replace(variable, terms=tuple(own))
            for variable, own in zip(self._system.inputs, terms, strict=True)
        )
        if any(left_to_right(inputs[i].terms) != order for i, order in self._orders.items()):
            return None
        if any(_overlap(inputs[i]) < least for i, least in self._overlaps.items()):
            return None
        return replace(self._system, inputs=inputs)

    def jacobian(self, system: System, x: Array, strengths: Array, pull: Array) -> Array:
        """(vector, n): the derivative of a value whose derivative by `strengths` is `pull`.

        `x` is (inputs, n); `strengths`, weights included, and `pull` are (rules, n).
        """
        by_term = self._by_term(system, x, strengths, pull)
        jacobian = np.empty((self.size, x.shape[1]))
        for shape, members in self._by_shape:
            places = [self._free[n] for n in members]
            parameters = np.array([system.inputs[i].terms[k].parameters for i, k in places])
            slopes = shape.gradient(x[[i for i, _ in places]], *parameters.T[:, :, None])
            firsts, chained = np.take(self._ends, members), by_term[members]
            for offset, slope in enumerate(slopes):
                jacobian[firsts + offset] = slope * chained
        jacobian *= self._units[:, None]
        return jacobian

    def _by_term(self, system: System, x: Array, strengths: Array, pull: Array) -> Array:
        """The derivative by each free term's grade."""
        grades = firing_of(system).grades(x)
        by_clause = np.zeros(grades.shape)
        for method, rules, weights, rows, incidence in self._connectives:
            unweighted, weighted_pull = strengths[rules] / weights, pull[rules] * weights
            if method in _PSI:
                below = _PSI[method](grades)
                above = incidence @ (weighted_pull * _PSI[method](unweighted))
                by_clause += above / np.where(below > 0, below, np.inf)
                continue
            operands = grades[rows]
            deciding = operands.argmin(axis=0) if method == "min" else operands.argmax(axis=0)
            clauses = rows[deciding, np.arange(rows.shape[1])[:, None]]
            np.add.at(by_clause, (clauses, np.arange(x.shape[1])), weighted_pull)
        for row, clause in self._hedged:
            powered = 1 - grades[row] if clause.negated else grades[row]
            slope = clause.power * np.maximum(powered, 1e-30) ** (1 - 1 / clause.power)
            by_clause[row] *= np.where(powered > 0, slope, 0.0)
        return self._terms_of_clauses @ by_clause

    def _index_clauses(self) -> None:
        """Which of the engine's rows of grades each rule and each free term takes part in."""
        from scipy.sparse import csr_array

        system, firing = self._system, firing_of(self._system)
        columns, arrays = firing.arrays.conditions, firing.arrays
        with np.errstate(all="ignore"):
            count = len(firing.grades(np.zeros((len(columns), 1))))
        self._connectives = []
        for connective, method in (
            (Connective.AND, system.and_method),
            (Connective.OR, system.or_method),
        ):
            chosen = (arrays.is_or == (connective == Connective.OR)) & (arrays.weights > 0)
            if not len(rules := np.flatnonzero(chosen)):
                continue
            rows = np.array(
                [firing.grade_rows(i, c.of_rule[rules], connective) for i, c in enumerate(columns)]
            )
            places = rows.ravel(), np.tile(np.arange(len(rules)), len(columns))
            incidence = csr_array((np.ones(rows.size), places), shape=(count, len(rules)))
            picked = slice(None) if chosen.all() else rules
            self._connectives.append((method, picked, arrays.weights[rules, None], rows, incidence))
        position = {place: n for n, place in enumerate(self._free)}
        free = [
            (position[i, clause.term], row, clause)
            for i, column in enumerate(columns)
            for clause, row in zip(
                column.clauses,
                firing.grade_rows(i, np.arange(len(column.clauses)), Connective.AND).tolist(),
                strict=True,
            )
            if (i, clause.term) in position
        ]
        self._hedged = [(row, clause) for _, row, clause in free if clause.power != 1]
        signs = [-1.0 if clause.negated else 1.0 for *_, clause in free]
        places_of_terms = [n for n, *_ in free], [row for _, row, _ in free]
        self._terms_of_clauses = csr_array((signs, places_of_terms), shape=(len(position), count))


def _units(term: Term, width: float) -> list[float]:
    roles = SHAPES[term.shape].roles_of(term.parameters)
    return [
        width if role in (Role.POSITION, Role.WIDTH) else abs(value) or 1.0
        for role, value in zip(roles, term.parameters, strict=True)
    ]


def _has_feet(variable: Variable) -> bool:
    return all(
        set(SHAPES[t.shape].roles_of(t.parameters)) == {Role.POSITION} for t in variable.terms
    )


def _overlap(variable: Variable) -> float:
    """The least, over the corners within the range, of the best grade. A gap starts at a corner."""
    corners = [value for term in variable.terms for value in term.parameters]
    points = np.clip([variable.low, variable.high, *corners], variable.low, variable.high)
    return float(grades_of(variable, points).max(axis=0).min())
