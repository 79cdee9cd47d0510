"""What the rules of a Mamdani system say about one output."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.inference.firing import Firing
from fuzzylab.inference.grading import Grader
from fuzzylab.inference.operators import OPERATORS
from fuzzylab.model import SHAPES, Aggregation, AndMethod, Clause, System, Variable
from fuzzylab.model.spans import clause_term


class OutputSets:
    """The sets that are implied and then aggregated. Set k is `clauses[clause_of_set[k]]`.

    Rules that share a clause share a set, wherever merging their strengths gives the same result.
    """

    def __init__(self, system: System, output: int, firing: Firing) -> None:
        self.variable, self.is_type2 = system.outputs[output], system.is_type2
        self.imply, self.aggregate = OPERATORS[system.implication], OPERATORS[system.aggregation]
        column = firing.arrays.conclusions[output]
        self.clauses = column.clauses
        self._grader = grader_of(self.variable, self.clauses)
        rules = np.argsort(column.of_rule, kind="stable")[np.count_nonzero(column.of_rule < 0) :]
        self._combinations = firing.combination_of_rule[rules]
        weights = firing.arrays.weights[rules, None]
        self._weights = weights if (weights != 1).any() else None
        self.is_linear = (system.implication, system.aggregation) == (
            AndMethod.PROD,
            Aggregation.SUM,
        )
        self._merge = np.add if self.is_linear else np.maximum
        self.clause_of_set = column.of_rule[rules]
        self._starts = np.arange(len(rules))
        self.merges_rules = self.is_linear or system.aggregation == Aggregation.MAX
        if self.merges_rules:
            self.clause_of_set, self._starts = np.unique(self.clause_of_set, return_index=True)
        self.rules_of_sets = (
            np.split(rules, self._starts[1:]) if len(self._starts) < len(rules) else rules[:, None]
        )
        self._runs = list(pairwise([*self._starts.tolist(), len(rules)]))

    def levels(self, combinations: Array) -> Array:
        """The strength behind each set, (sets, n)."""
        strengths = combinations.take(self._combinations, axis=0)
        if self._weights is not None:
            strengths *= self._weights
        if len(self._starts) == len(strengths):
            return strengths
        if strengths.shape[1] < 16:
            return self._merge.reduceat(strengths, self._starts, axis=0)
        levels = np.empty((len(self._runs), strengths.shape[1]))
        for level, (start, end) in zip(levels, self._runs, strict=True):
            self._merge.reduce(strengths[start:end], axis=0, out=level)
        return levels

    def curves(self, y: Array) -> Array:
        """Each clause's grades at the points y: (clauses, bounds, points), the upper bound last."""
        grades = self._grader(y.reshape(1, -1))[self._grader.row_of]
        return grades.reshape(len(self.clauses), -1, y.size)


def grader_of(variable: Variable, clauses: Sequence[Clause]) -> Grader:
    return Grader([(0, clause_term(variable, clause), clause) for clause in clauses])


def knots_of(variable: Variable) -> Array:
    """The ends of the range and every term's landmarks between them, ascending."""
    knots = [variable.low, variable.high]
    for term in variable.terms:
        shape = SHAPES[term.shape]
        knots += [*shape.knots(term.parameters), shape.span(term.parameters).centre]
    return np.unique(np.clip(knots, variable.low, variable.high))


def terms_between_samples(variable: Variable, resolution: int) -> list[int]:
    """The terms of which the samples see less than half of the height that is in the range."""
    samples = np.linspace(variable.low, variable.high, resolution)
    points = np.concatenate((samples, knots_of(variable)))
    grades = (SHAPES[term.shape].grade(points, term.parameters) for term in variable.terms)
    return [k for k, grade in enumerate(grades) if grade[:resolution].max() < grade.max() / 2]
