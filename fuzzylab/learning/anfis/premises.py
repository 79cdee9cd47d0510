"""The free input terms as one vector, and the derivatives of the rules' strengths by it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.inference.engine import firing_of
from fuzzylab.learning.anfis.starts import Start
from fuzzylab.learning.numerics.term_vector import TermVector
from fuzzylab.model import SHAPES, Connective, System
from fuzzylab.model.edits.geometry import span_of

# These operators have d strength / d grade = ψ(strength) / ψ(grade). min and max have none.
_PSI: dict[str, Callable[[Array], Array]] = {
    "prod": lambda v: v,
    "probor": lambda v: 1 - v,
    "einstein_product": lambda v: v * (2 - v),
    "einstein_sum": lambda v: 1 - v * v,
}


class Premises:
    """With `raw`, the vector is in the inputs' units, and terms may cross or part."""

    def __init__(self, start: Start, raw: bool) -> None:
        self._system, self._free, inputs = start.system, start.free_terms, start.system.inputs
        self._terms = TermVector(
            inputs,
            self._free,
            keeps_order=start.keeps_order and not raw,
            keeps_overlap=not raw,
            raw=raw,
        )
        self.size = self._terms.size
        by_shape = defaultdict(list)
        for n, (i, k) in enumerate(self._free):
            by_shape[inputs[i].terms[k].shape, len(inputs[i].terms[k].parameters)].append(n)
        self._by_shape = [(SHAPES[shape], members) for (shape, _), members in by_shape.items()]
        self._index_clauses()

    def encode(self, system: System) -> Array:
        return self._terms.encode(system.inputs)

    def decode(self, vector: Array) -> System | None:
        inputs = self._terms.decode(vector)
        return None if inputs is None else replace(self._system, inputs=inputs)

    def jacobian(self, system: System, x: Array, strengths: Array, sensitivity: Array) -> Array:
        """(vector, n): the derivative of a value whose derivative by `strengths` is `sensitivity`.

        `x` is (inputs, n); `strengths`, weights included, and `sensitivity` are (rules, n).
        """
        by_term = self._by_term(system, x, strengths, sensitivity)
        jacobian = np.empty((self.size, x.shape[1]))
        for shape, members in self._by_shape:
            places = [self._free[n] for n in members]
            parameters = np.array([system.inputs[i].terms[k].parameters for i, k in places])
            slopes = shape.gradient(x[[i for i, _ in places]], *parameters.T[:, :, None])
            firsts, chained = np.take(self._terms.ends, members), by_term[members]
            for offset, slope in enumerate(slopes):
                jacobian[firsts + offset] = slope * chained
        jacobian *= self._terms.units[:, None]
        return jacobian

    def _by_term(self, system: System, x: Array, strengths: Array, sensitivity: Array) -> Array:
        """The derivative by each free term's grade."""
        grades = firing_of(system).grades(x)
        by_clause = np.zeros(grades.shape)
        for method, rules, weights, rows, incidence in self._connectives:
            unweighted, weighted_sensitivity = (
                strengths[rules] / weights,
                sensitivity[rules] * weights,
            )
            if method in _PSI:
                below = _PSI[method](grades)
                above = incidence @ (weighted_sensitivity * _PSI[method](unweighted))
                by_clause += above / np.where(below > 0, below, np.inf)
                continue
            operands = grades[rows]
            deciding = operands.argmin(axis=0) if method == "min" else operands.argmax(axis=0)
            clauses = rows[deciding, np.arange(rows.shape[1])[:, None]]
            np.add.at(by_clause, (clauses, np.arange(x.shape[1])), weighted_sensitivity)
        for row, clause in self._hedged:
            powered = 1 - grades[row] if clause.negated else grades[row]
            slope = clause.power * np.maximum(powered, 1e-30) ** (1 - 1 / clause.power)
            by_clause[row] *= np.where(powered > 0, slope, 0.0)
        by_term = self._terms_of_clauses @ by_clause
        for n, i, row, clause in self._span_ends:
            # An end term shapes a span only on the far side of its own centre.
            terms, k = system.inputs[i].terms, self._free[n][1]
            own, other = (span_of(terms[end]).centre for end in (k, sum(clause.ends) - k))
            is_outside = x[i] < own if own <= other else x[i] > own
            by_term[n] += (-1.0 if clause.negated else 1.0) * by_clause[row] * is_outside
        return by_term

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
            (position[i, k], row, clause)
            for i, column in enumerate(columns)
            for clause, row in zip(
                column.clauses,
                firing.grade_rows(i, np.arange(len(column.clauses)), Connective.AND).tolist(),
                strict=True,
            )
            for k in clause.ends
            if (i, k) in position
        ]
        self._hedged = list({(row, clause) for _, row, clause in free if clause.power != 1})
        self._span_ends = [
            (n, self._free[n][0], row, c) for n, row, c in free if c.last is not None
        ]
        free = [each for each in free if each[2].last is None]
        signs = [-1.0 if clause.negated else 1.0 for *_, clause in free]
        places_of_terms = [n for n, *_ in free], [row for _, row, _ in free]
        self._terms_of_clauses = csr_array((signs, places_of_terms), shape=(len(position), count))
