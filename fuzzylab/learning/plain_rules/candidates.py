"""Rules that could join a set, or take the place of one, ranked by the gain that they promise."""

from __future__ import annotations

from bisect import bisect, bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.plain_rules.fitting import LEAST_WIDTH, Problem, Solution
from fuzzylab.learning.plain_rules.rule_set import (
    ALWAYS,
    MOST_CONDITIONS,
    MOST_RAMPS,
    NEVER,
    NO_CONDITION,
    Indices,
    RuleSet,
    condition_grades,
    ramp_grades,
    rule_complexity,
)

_MOST_PARENTS, _MOST_CONDITIONS, _NEW_PARENTS = 48, 130, 6
# A rule must stand on this many rows.
_LEAST_SUPPORT = 3
QUANTILES = np.linspace(0, 1, 17)
# An input's first ramp lies between two of those.
_FIRST_RAMPS = ((0, 16), (0, 8), (8, 16), (4, 12), (0, 4), (12, 16))


@dataclass(frozen=True, eq=False)
class Offer:
    """A rule set's ramps, followed by new ones that are on offer, and the conditions on them all.

    A new ramp may be one half of the present ramp in `halves`; otherwise that holds -1.
    """

    ramps: RuleSet
    halves: Indices
    conditions: Indices


class Candidates:
    """Every parent, which is part of a present rule, with every one more condition.

    The gains are exact for a squared error, as long as no ramp has to make room for a new one.
    """

    def __init__(
        self, problem: Problem, solution: Solution, quantiles: Array, rng: np.random.Generator
    ) -> None:
        self._problem, self._solution = problem, solution
        self._offer = offer = _offer(problem, solution.rule_set, quantiles, rng)
        present = len(solution.ramps)
        new = ramp_grades(problem.x[offer.ramps.inputs[present:]], offer.ramps.ends[present:])
        # Single precision is twice as fast, and the best candidates are solved again anyway.
        table: Any = np.concatenate([solution.ramps, new], dtype=np.float32)
        residuals, weights = problem.loss.linearise(solution.scores)
        strengths, ridges = solution.strengths, problem.ridges(len(solution.strengths))
        self._inverse = np.linalg.inv((strengths * weights) @ strengths.T + np.diag(ridges))
        self._whiten = np.linalg.cholesky(self._inverse).T
        self._probes = (np.vstack([self._whiten @ strengths, residuals]) * weights).astype(
            np.float32
        )
        self._weights, self._rows = (
            weights.astype(np.float32),
            problem.loss.weights.astype(np.float32),
        )

        self._conditions, grades = offer.conditions, condition_grades(table, offer.conditions)
        alone = self._promise(*self._moments(np.ones_like(table[:1]), grades))[0]
        is_present = self._conditions.max(axis=1) < present
        self._parents = _parents(
            solution.rule_set, self._conditions[is_present], alone[is_present], rng
        )
        if len(grades) > _MOST_CONDITIONS:
            luck = alone.mean() * rng.exponential(size=len(alone))
            kept = np.argsort(-(alone + luck + is_present * alone.mean()))[:_MOST_CONDITIONS]
            self._conditions, grades = self._conditions[kept], grades[kept]
        parents = condition_grades(table, self._parents).prod(axis=1)
        self._shared, self._pull, self._norm = self._moments(parents, grades)
        supports = (parents * self._rows) @ grades.T
        self._is_legal = (supports >= _LEAST_SUPPORT) & self._fit_together()
        lengths = np.count_nonzero(offer.ramps.inputs[self._parents].max(axis=2) >= 0, axis=1)
        self._complexity = rule_complexity(lengths + 1)[:, None] + (
            self._conditions.max(axis=1) >= present
        )

    def additions(self, price: float, count: int) -> Iterator[RuleSet]:
        """The most promising sets with one more rule. `price` is for each unit of complexity."""
        gains = self._promise(self._shared, self._pull, self._norm)
        # A copy of a rule would gain only by sharing the ridge's penalty with it.
        gains[self._norm < 2.2 * self._problem.ridge] = -np.inf
        merits = np.where(
            self._allowed(self._pull[..., 0]), gains - price * self._complexity, -np.inf
        )
        for place in self._choose(merits.ravel(), count):
            yield self._build(*divmod(place, merits.shape[1]))

    def exchanges(self, price: float, count: int) -> Iterator[RuleSet]:
        """The most promising sets in which one rule gives way to another, if any promise a gain."""
        rule_set, effects = self._solution.rule_set, self._solution.effects[1:].astype(np.float32)
        spread = self._inverse.diagonal()[1:].astype(np.float32)
        pull = self._pull.reshape(-1, effects.shape[1])
        leaning = self._shared.reshape(len(pull), -1) @ self._whiten[:, 1:].astype(np.float32)
        shares, sizes = leaning / spread, np.square(effects).sum(axis=1)
        squares = shares * (2 * (pull @ effects.T) + shares * sizes)
        squares += np.square(pull).sum(axis=1)[:, None]
        squares /= self._norm.reshape(-1, 1) + leaning * shares
        lengths = np.count_nonzero(rule_set.rule_inputs[1:] >= 0, axis=1)
        squares += price * rule_complexity(lengths) - sizes / spread
        squares[self._norm.reshape(-1, 1) + leaning * shares < 2.2 * self._problem.ridge] = -np.inf
        places = squares.argmax(axis=1)
        every = np.arange(len(pull))
        moved = pull[:, 0] + shares[every, places] * effects[places, 0]
        merits = squares[every, places] - price * self._complexity.ravel()
        merits[~self._allowed(moved.reshape(self._norm.shape)).ravel()] = -np.inf
        # A rule that would only replace itself promises nothing but rounding.
        merits[merits < 0.05 * price] = -np.inf
        for place in self._choose(merits, count):
            parent, condition = divmod(place, self._norm.shape[1])
            yield self._build(parent, condition, places[place] + 1)

    def _choose(self, merits: Array, count: int) -> list[int]:
        """Halving a ramp changes the rules on it, so the best that halves none is tried too."""
        halves = self._offer.halves[self._conditions.max(axis=1)] >= 0
        is_exact = ~np.tile(halves, len(self._parents))
        exact = _best_distinct(np.where(is_exact, merits, -np.inf), 1)
        return list(dict.fromkeys([*exact, *_best_distinct(merits, count)]))

    def _moments(self, parents: Array, grades: Array) -> tuple[Array, Array, Array]:
        """By parent and condition: what a candidate shares with the whitened rules, its product
        with the residuals, and the square of what it does not share."""
        products = (parents[:, None] * self._probes).reshape(-1, parents.shape[1]) @ grades.T
        products = products.reshape(len(parents), -1, len(grades)).transpose(0, 2, 1).copy()
        shared, pull = np.split(products, [len(self._whiten)], axis=2)
        whole = (np.square(parents) * self._weights) @ np.square(grades).T
        own = np.maximum(whole - np.einsum("pcr,pcr->pc", shared, shared), 1e-4 * whole)
        return shared, pull, own + np.float32(self._problem.ridge)

    @staticmethod
    def _promise(_shared: Array, pull: Array, norm: Array) -> Array:
        return np.square(pull).sum(axis=2) / norm

    def _fit_together(self) -> np.ndarray:
        """A rule speaks of an input once."""
        inputs = self._offer.ramps.inputs
        parents, own = inputs[self._parents].max(axis=2), inputs[self._conditions].max(axis=1)
        return (parents[:, :, None] != own).all(axis=1)

    def _allowed(self, effects: Array) -> np.ndarray:
        """Whether each candidate is legal, with an effect of that sign."""
        if not self._problem.directions.any():
            return self._is_legal
        ramps, signs_of, sign = self._offer.ramps, self._problem.condition_signs, np.sign(effects)
        parents, own = signs_of(ramps, self._parents), signs_of(ramps, self._conditions)
        agree = (parents[:, :, None] * sign[:, None] >= 0).all(axis=1) & (own * sign >= 0)
        return self._is_legal & agree

    def _build(self, parent: int, condition: int, place: int | None = None) -> RuleSet:
        ramps, added = self._offer.ramps, self._conditions[condition]
        if (halved := self._offer.halves[new := added.max()]) >= 0:
            (start, end), (low, high) = ramps.ends[halved], ramps.ends[new]
            ends = ramps.ends.copy()
            ends[halved] = (high, end) if low == start else (start, low)
            ramps = RuleSet(ramps.inputs, ends, ramps.is_fixed, ramps.rules)
        return ramps.with_rule(np.vstack([self._parents[parent], added]), place)


def _offer(
    problem: Problem, rule_set: RuleSet, quantiles: Array, rng: np.random.Generator
) -> Offer:
    own: dict[int, list[int]] = {}
    for ramp in rule_set.order.tolist():
        own.setdefault(int(rule_set.inputs[ramp]), []).append(ramp)
    ends, conditions = rule_set.ends.tolist(), []
    for ramps in own.values():
        conditions += list(combinations([ALWAYS, *ramps, NEVER], 2))
    conditions = [condition for condition in conditions if condition != NO_CONDITION]
    new: list[tuple[int, float, float, int]] = []
    for input_ in np.flatnonzero(problem.is_free).tolist():
        ramps, marks = own.get(input_, []), quantiles[input_].tolist()
        if not ramps:
            spans = dict.fromkeys((marks[low], marks[high]) for low, high in _FIRST_RAMPS)
            new += ((input_, low, high, -1) for low, high in spans)
        elif len(ramps) < MOST_RAMPS:
            edges = [0.0, *(end for ramp in ramps for end in ends[ramp]), 1.0]
            for k, (low, high) in enumerate(pairwise(edges)):
                # It is the rows that are parted, for a skewed input has few in most of its range.
                inside = [low, *marks[bisect(marks, low) : bisect_left(marks, high)], high]
                place, share = divmod(rng.uniform(0.15, 0.85) * (len(inside) - 1), 1)
                left, right = inside[int(place) : int(place) + 2]
                middle, halved = left + share * (right - left), ramps[k // 2] if k % 2 else -1
                if min(middle - low, high - middle) >= LEAST_WIDTH:
                    new += [(input_, low, middle, halved), (input_, middle, high, halved)]
                new += [(input_, low, high, -1)] * (halved < 0)
    new = [ramp for ramp in new if ramp[2] - ramp[1] >= LEAST_WIDTH]
    for ramp in range(len(ends), len(ends) + len(new)):
        conditions += [(ramp, NEVER), (ALWAYS, ramp)]
    table = np.array(new).reshape(-1, 4)
    ramps_on_offer = RuleSet(
        np.concatenate([rule_set.inputs, table[:, 0].astype(np.intp)]),
        np.vstack([rule_set.ends, table[:, 1:3]]),
        np.concatenate([rule_set.is_fixed, np.zeros(len(new), bool)]),
        rule_set.rules,
    )
    halves = np.concatenate([np.full(len(ends), -1), table[:, 3].astype(np.intp)])
    return Offer(ramps_on_offer, halves, np.array(conditions, np.intp).reshape(-1, 2))


def _parents(
    rule_set: RuleSet, conditions: Indices, gains: Array, rng: np.random.Generator
) -> Indices:
    """(parents, 2, 2): no condition, parts of the present rules, and the best lone conditions."""
    parts: dict[tuple[tuple[int, int], ...], None] = {}
    for rule in rule_set.rules[1:].tolist():
        own = sorted(pair for pair in map(tuple, rule) if pair != NO_CONDITION)
        for size in range(1, MOST_CONDITIONS):
            parts |= dict.fromkeys(combinations(own, size))
    every = list(parts)
    if len(every) > _MOST_PARENTS:
        every = [every[k] for k in rng.choice(len(every), _MOST_PARENTS, replace=False)]
    best = [(tuple(pair),) for pair in conditions[np.argsort(-gains)[:_NEW_PARENTS]].tolist()]
    chosen = dict.fromkeys([(), *every, *best])
    padded = [(*part, NO_CONDITION, NO_CONDITION)[: MOST_CONDITIONS - 1] for part in chosen]
    return np.array(padded, np.intp)


def _best_distinct(merits: Array, count: int) -> list[int]:
    """Candidates that promise the same are nearly always the same rule, or its complement."""
    most = min(8 * count, len(merits) - 1)
    top = np.argpartition(-merits, most)[: most + 1]
    chosen: list[int] = []
    for place in top[np.argsort(-merits[top], kind="stable")].tolist():
        is_new = not chosen or merits[chosen[-1]] - merits[place] > 1e-3 * abs(merits[place])
        if np.isfinite(merits[place]) and is_new:
            chosen.append(place)
    return chosen[:count]
