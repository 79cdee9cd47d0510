"""The effects of given rules, and the places of their ramps."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array
from fuzzylab.learning.plain_rules.losses import Loss
from fuzzylab.learning.plain_rules.rule_set import (
    ALWAYS,
    MOST_CONDITIONS,
    NEVER,
    Indices,
    RuleSet,
    condition_grades,
)

# As a share of an input's span. A narrower ramp would be a sliver, placed to fit a few rows.
LEAST_WIDTH = 0.04
_NEWTON_STEPS = 2
_LONGEST_MOVE = 0.2


@dataclass(frozen=True, eq=False)
class Problem:
    """`x` is (inputs, rows). `directions` has 1 or -1 for an input that the target must follow.

    `is_free` marks the inputs whose ramps are learnt. `ridge` shrinks all but the baseline.
    """

    x: Array
    loss: Loss
    directions: Indices
    is_free: NDArray[np.bool_]
    ridge: float = 1.0

    def take(self, rows: np.ndarray) -> Problem:
        return replace(self, x=self.x[:, rows], loss=self.loss.take(rows))

    def ridges(self, rules: int) -> Array:
        return np.array([1e-9, *[self.ridge] * (rules - 1)])

    def condition_signs(self, rule_set: RuleSet, conditions: Indices) -> Array:
        """The sign that each condition asks of its rule's effect: 0 for none, NaN for both."""
        wanted = np.append(self.directions, 0)[rule_set.inputs[conditions].max(axis=-1)]
        rises, falls = conditions[..., 1] == NEVER, conditions[..., 0] == ALWAYS
        return np.where(wanted == 0, 0.0, np.where(rises, wanted, np.where(falls, -wanted, np.nan)))


@dataclass(frozen=True, eq=False)
class Solution:
    """`effects` is (rules, outputs). `cost` is the deviance plus the ridge's penalty."""

    rule_set: RuleSet
    ramps: Array
    conditions: Array
    strengths: Array
    effects: Array
    scores: Array
    cost: float

    def scores_at(self, x: Array) -> Array:
        return self.effects.T @ self.rule_set.strengths(x)


def solve_effects(
    problem: Problem, rule_set: RuleSet, scores: Array | None = None, steps: int = _NEWTON_STEPS
) -> Solution:
    """Newton's method starts from `scores`, such as those of a similar set of rules."""
    loss, ramps = problem.loss, rule_set.grades(problem.x)
    conditions = condition_grades(ramps, rule_set.rules)
    strengths, ridges = conditions.prod(axis=1), problem.ridges(len(conditions))
    signs = None
    if problem.directions.any():
        signs = np.sign(problem.condition_signs(rule_set, rule_set.rules).sum(axis=1))
    scores, best = loss.first_scores() if scores is None else scores, None
    for _ in range(1 if loss.is_quadratic else steps):
        effects = _signed_step(loss, strengths, scores, ridges, signs)
        for _ in range(4):
            scores = effects.T @ strengths
            cost = float(
                loss.by_row(scores) @ loss.weights + ridges @ np.square(effects).sum(axis=1)
            )
            if best is None or cost <= best.cost:
                best = Solution(rule_set, ramps, conditions, strengths, effects, scores, cost)
                break
            effects = (effects + best.effects) / 2
        scores = scores if best is None else best.scores
    assert best is not None
    return best


def _signed_step(
    loss: Loss, strengths: Array, scores: Array, ridges: Array, signs: Array | None
) -> Array:
    """An effect that would go against its rule's sign is held at zero, the worst first."""
    effects = loss.newton_step(strengths, scores, ridges)
    active = np.ones(len(strengths), bool)
    while signs is not None and (wrong := (effects * signs[:, None]).min(axis=1)).min() < 0:
        active[wrong.argmin()] = False
        effects = np.zeros_like(effects)
        effects[active] = loss.newton_step(strengths[active], scores, ridges[active])
    return effects


def ramp_sensitivities(solution: Solution) -> tuple[Indices, Array]:
    """The free ramps in order, and how their grades move the scores: (outputs, ramps, rows)."""
    rule_set, conditions = solution.rule_set, solution.conditions
    free = rule_set.order[~rule_set.is_fixed[rule_set.order]]
    others = (conditions[:, [1, 2, 0]] * conditions[:, [2, 0, 1]]).reshape(-1, conditions.shape[-1])
    uses = (free[:, None] == rule_set.rules[..., 0].ravel()).astype(float)
    uses -= free[:, None] == rule_set.rules[..., 1].ravel()
    return free, (uses * np.repeat(solution.effects, MOST_CONDITIONS, axis=0).T[:, None]) @ others


def landmark_equations(problem: Problem, solution: Solution) -> tuple[Indices, Array, Array]:
    """The free ramps in order, and the Gauss-Newton matrix and gradient of their ends.

    The effects are eliminated, as in variable projection.
    """
    rule_set, effects = solution.rule_set, solution.effects
    free, sensitivities = ramp_sensitivities(solution)
    grades = solution.ramps[free]
    inside = ((grades > 0) & (grades < 1)) / np.diff(rule_set.ends[free])
    by_end = np.stack([(grades - 1) * inside, -grades * inside], axis=1)
    residuals, weights = problem.loss.linearise(solution.scores)
    weighted = solution.strengths * weights
    gram = weighted @ solution.strengths.T + np.diag(problem.ridges(len(effects)))
    matrix, gradient = np.zeros((2 * len(free),) * 2), np.zeros(2 * len(free))
    for own, residual in zip(sensitivities, residuals, strict=True):
        jacobian = (by_end * own[:, None]).reshape(-1, len(weights))
        shared = weighted @ jacobian.T
        matrix += (jacobian * weights) @ jacobian.T - shared.T @ np.linalg.solve(gram, shared)
        gradient += jacobian @ (residual * weights)
    return free, matrix, gradient


def move_landmarks(problem: Problem, solution: Solution, steps: int) -> Solution:
    """Levenberg-Marquardt steps on the ends of the ramps, which keep their order."""
    damping = 0.01
    for _ in range(steps):
        rule_set = solution.rule_set
        if rule_set.is_fixed.all():
            break
        free, matrix, gradient = landmark_equations(problem, solution)
        chance = problem.loss.dispersion(solution.cost)
        ends = rule_set.ends[free].ravel()
        for _ in range(3):
            damped = matrix + np.diag(
                damping * np.abs(matrix.diagonal()) + chance / _LONGEST_MOVE**2
            )
            step = _feasible_step(ends, rule_set.inputs[free], damped, gradient)
            moved = rule_set.ends.copy()
            moved[free] = _in_order(ends + step, rule_set.inputs[free]).reshape(-1, 2)
            trial = solve_effects(problem, replace(rule_set, ends=moved), solution.scores)
            if trial.cost < solution.cost:
                break
            damping *= 12
        else:
            break
        gain, solution, damping = solution.cost - trial.cost, trial, damping / 3
        if gain < max(0.2 * chance, 1e-3 * solution.cost):
            break
    return solution


def _feasible_step(ends: Array, inputs: Indices, matrix: Array, gradient: Array) -> Array:
    """Ends that press on each other move as one, and those that press on a bound stay."""
    step = np.linalg.solve(matrix, gradient)
    owners, least = np.repeat(inputs, 2), np.tile([LEAST_WIDTH, 0.0], len(inputs))[:-1]
    touch = (owners[1:] == owners[:-1]) & (np.diff(ends) < least + 1e-9)
    tied = touch & (np.diff(step) < 0)
    pinned = ((ends <= 0) & (step < 0)) | ((ends >= 1) & (step > 0))
    if tied.any() or pinned.any():
        group = np.concatenate([[0], np.cumsum(~tied)])
        moving = np.setdiff1d(group, group[pinned])
        basis = (group[:, None] == moving).astype(float)
        step = basis @ np.linalg.solve(basis.T @ matrix @ basis, basis.T @ gradient)
    return step * min(1.0, _LONGEST_MOVE / max(np.abs(step).max(), 1e-12))


def _in_order(ends: Array, inputs: Indices) -> Array:
    """Nearly the nearest ends that lie within [0, 1], do not overlap and are wide enough."""
    first = np.searchsorted(inputs, inputs)
    rank, count = np.arange(len(inputs)) - first, np.searchsorted(inputs, inputs, "right") - first
    widths = LEAST_WIDTH * np.column_stack([rank, rank + 1]).ravel()
    room, apart = np.repeat(1 - LEAST_WIDTH * count, 2), np.repeat(2.0 * inputs, 2)
    line = np.clip(ends - widths, 0, room) + apart
    middle = (np.maximum.accumulate(line) + np.minimum.accumulate(line[::-1])[::-1]) / 2
    return np.clip(middle - apart + widths, 0.0, 1.0)
