"""Fit a rule base of a given size to weighted examples."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from fuzzylab.learning.auto.rule_base import RuleBase
from fuzzylab.learning.levenberg import Marquardt, NormalEquations
from fuzzylab.learning.work import Work, row_blocks
from fuzzylab.model.shapes import Array

# Prior precisions about zero, in units of the mean squared error.
SHARPNESS_PRIOR, CENTRE_PRIOR, TREND_PRIOR, DEVIATION_PRIOR = 1.0, 1.0, 0.01, 2.0
LEAST_GAIN = 0.01
LEAST_ERROR = 1e-12
START_DAMPING = 30.0
_FIXED = 1e30


@dataclass(frozen=True, eq=False)
class Examples:
    """`x` is (inputs, rows); `y` and the `weights` of its errors are (outputs, rows)."""

    x: Array
    y: Array
    weights: Array

    def __len__(self) -> int:
        return self.x.shape[1]

    def __getitem__(self, rows: slice | Array) -> Examples:
        return Examples(*(np.ascontiguousarray(a[:, rows]) for a in (self.x, self.y, self.weights)))

    def residuals(self, rules: RuleBase) -> Array:
        blocks = row_blocks(len(self), 8 * len(rules))
        predicted = np.hstack([rules.predicted(self.x[:, rows]) for rows in blocks])
        return (self.y - predicted) * self.weights

    def error(self, rules: RuleBase) -> float:
        """The weighted mean square."""
        return float(np.mean(self.residuals(rules) ** 2))


@dataclass(frozen=True, eq=False)
class _Point:
    rules: RuleBase
    residuals: Array
    cost: float


def fitted(rules: RuleBase, examples: Examples, epochs: int, sparse: float = 0.0) -> Work[RuleBase]:
    """Levenberg-Marquardt on all parameters. A condition that is left out stays out.

    `sparse` adds a penalty of about that size for each condition, which fades those that are idle.
    """
    residuals = examples.residuals(rules)
    damping = Marquardt(START_DAMPING * np.mean(residuals**2) + 1e-9, 0.25, 4.0, 1e-9, 1e6)
    for _ in range(epochs):
        error = max(float(np.mean(residuals**2)), LEAST_ERROR)
        priors = SHARPNESS_PRIOR, CENTRE_PRIOR, TREND_PRIOR, DEVIATION_PRIOR
        fixed = _FIXED * (rules.sharpness == 0)
        fading = sparse / (rules.sharpness**2 + 0.02)
        precision = error * rules.packed(*priors) + rules.packed(fixed + fading, 0, 0, 0)
        equations = yield from _linearised(rules, examples, residuals)
        cost = _cost(rules, residuals, precision)
        attempt = partial(_stepped, rules, examples, equations, precision)
        point = yield from damping.improved(cost, attempt)
        if point is None:
            break
        rules, residuals = point.rules, point.residuals
        if point.cost > (1 - LEAST_GAIN) * cost:
            break
    return rules


def _linearised(rules: RuleBase, examples: Examples, residuals: Array) -> Work[NormalEquations]:
    size = len(rules.vector)
    curvature, descent = np.zeros((size, size)), np.zeros(size)
    for rows in row_blocks(len(examples), size // 2):
        jacobians = rules.jacobians(examples.x[:, rows], examples.weights[:, rows])
        for (places, jacobian), errors in zip(jacobians, residuals[:, rows], strict=True):
            block = np.ix_(places, places) if len(places) < size else np.s_[:, :]
            curvature[block] += jacobian @ jacobian.T
            descent[places] += jacobian @ errors.astype(np.float32)
            yield
    return NormalEquations(curvature, descent)


def _stepped(
    rules: RuleBase,
    examples: Examples,
    equations: NormalEquations,
    precision: Array,
    damping: float,
) -> Work[_Point]:
    step = yield from equations.step(damping, precision, rules.vector)
    moved = rules.with_vector(rules.vector + np.where(precision < _FIXED, step, 0))
    residuals = examples.residuals(moved)
    yield
    return _Point(moved, residuals, _cost(moved, residuals, precision))


def _cost(rules: RuleBase, residuals: Array, precision: Array) -> float:
    return float(np.vdot(residuals, residuals) + precision @ rules.vector**2)
