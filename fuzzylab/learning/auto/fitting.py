"""Fit a rule base of a given size to examples, by weighted least squares.

With scipy's `least_squares` in place of these Levenberg-Marquardt steps, Auto took about three
times as long.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array
from fuzzylab.learning.auto.rule_base import RuleBase, with_ones
from fuzzylab.learning.numerics.least_squares import Marquardt, NormalEquations, linearise
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.progress import checkpoint

# Prior precisions about zero, in units of the mean squared error.
SHARPNESS_PRIOR, CENTRE_PRIOR, TREND_PRIOR, DEVIATION_PRIOR = 1.5, 3.0, 0.01, 3.0
LEAST_GAIN = 0.003
PATIENCE = 3
MOST_EPOCHS = 150
START_DAMPING = 30.0
# No step may leave a row with rules fainter than this, or the fallback rule would take it over.
LEAST_LOG_STRENGTH = -150.0
_RIDGE_SHARE = 1e-10


@dataclass(frozen=True, eq=False)
class Examples:
    """`x` is (inputs, rows); `y` and the `weights` of its errors are (outputs, rows)."""

    x: Array
    y: Array
    weights: Array

    def __len__(self) -> int:
        return self.x.shape[1]

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> Examples:
        return Examples(*(np.ascontiguousarray(a[:, rows]) for a in (self.x, self.y, self.weights)))

    def concatenate(self, other: Examples) -> Examples:
        pairs = (self.x, other.x), (self.y, other.y), (self.weights, other.weights)
        return Examples(*map(np.hstack, pairs))

    def residuals(self, rules: RuleBase) -> Array:
        return (self.y - rules.predict(self.x)) * self.weights


@dataclass(frozen=True, eq=False)
class _Point:
    rules: RuleBase
    residuals: Array
    cost: float


def prior_precisions(rules: RuleBase, spreads: Array) -> Array:
    """A rule whose region has small `spreads` may have sharp terms and steep slopes."""
    squares = spreads**2
    deviations = np.hstack([squares, squares.min(axis=1, keepdims=True)])
    return rules.pack(
        SHARPNESS_PRIOR * squares, CENTRE_PRIOR, TREND_PRIOR, DEVIATION_PRIOR * deviations
    )


def fit_linear_rule(active: NDArray[np.intp], examples: Examples) -> RuleBase:
    """Fit a single rule, which is a linear regression."""
    trend, size = [], len(examples.x) + 1
    for y, weights in zip(examples.y, examples.weights, strict=True):
        blocks = (
            (with_ones(examples.x[:, rows]) * weights[rows], y[rows] * weights[rows])
            for rows in row_blocks(len(y), size)
        )
        equations = linearise(blocks, size, dual=False)
        ridge = _RIDGE_SHARE * equations.mean_diagonal
        trend.append(equations.step(0.0, ridge, np.zeros(size)))
    return RuleBase.linear(active, np.array(trend))


def train_by_levenberg_marquardt(
    rules: RuleBase, examples: Examples, budget: float, goal: float = 0.0, terms: bool = True
) -> RuleBase:
    """Train for about `budget` multiplications, or until the mean squared error is `goal`.

    A condition that is left out stays out, and without `terms` only the consequents move.
    """
    size = len(rules.vector)
    epochs = min(int(budget / (size**2 * (len(examples) + size))), MOST_EPOCHS)
    residuals = examples.residuals(rules)
    held = (rules.sharpness == 0) | (not terms)
    free = rules.pack(held, held, 0, 0) == 0
    damping = Marquardt(START_DAMPING * np.mean(residuals**2) + 1e-9, 0.4, 3.0, 1e-9, 1e6)
    stalled, prior = 0, prior_precisions(rules, rules.regions(examples.x)[1])
    for _ in range(epochs):
        error = float(np.mean(residuals**2))
        if error <= goal or stalled == PATIENCE:
            break
        precision = error * prior
        equations = _normal_equations(rules, examples, residuals, free)
        cost = _cost(rules, residuals, precision)
        attempt = partial(_take_step, rules, examples, equations, precision, free)
        if (point := damping.search(cost, attempt)) is None:
            break
        rules, residuals = point.rules, point.residuals
        stalled = stalled + 1 if point.cost > (1 - LEAST_GAIN) * cost else 0
    return rules


def _normal_equations(
    rules: RuleBase, examples: Examples, residuals: Array, free: NDArray[np.bool_]
) -> NormalEquations:
    size = len(rules.vector)
    gauss_newton, descent = np.zeros((size, size)), np.zeros(size)
    for rows in row_blocks(len(examples), size // 2):
        jacobians = rules.jacobians(examples.x[:, rows], examples.weights[:, rows])
        for (places, jacobian), own_residuals in zip(jacobians, residuals[:, rows], strict=True):
            block = np.ix_(places, places) if len(places) < size else np.s_[:, :]
            gauss_newton[block] += jacobian @ jacobian.T
            descent[places] += jacobian @ own_residuals.astype(np.float32)
            checkpoint()
    return NormalEquations(gauss_newton[free][:, free], descent[free])


def _take_step(
    rules: RuleBase,
    examples: Examples,
    equations: NormalEquations,
    precision: Array,
    free: NDArray[np.bool_],
    damping: float,
) -> _Point:
    vector = rules.vector
    vector[free] += equations.step(damping, precision[free], vector[free])
    moved = rules.with_vector(vector)
    residuals = examples.residuals(moved)
    checkpoint()
    if moved.faintest(examples.x) < LEAST_LOG_STRENGTH <= rules.faintest(examples.x):
        return _Point(moved, residuals, np.inf)
    return _Point(moved, residuals, _cost(moved, residuals, precision))


def _cost(rules: RuleBase, residuals: Array, precision: Array) -> float:
    return float(np.vdot(residuals, residuals) + precision @ rules.vector**2)
