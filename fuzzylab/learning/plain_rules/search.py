"""The best set of rules that can be found at each size, from none upwards."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.plain_rules.candidates import QUANTILES, Candidates
from fuzzylab.learning.plain_rules.fitting import Problem, Solution, move_landmarks, solve_effects
from fuzzylab.learning.plain_rules.rule_set import RuleSet
from fuzzylab.progress import checkpoint

# A condition must remove more deviance than chance would, and this share of what is left.
_PRICE_IN_CHANCES, _PRICE_AS_SHARE = 1.5, 1.5e-3
_MOST_REMOVED = 9


@dataclass(frozen=True)
class Effort:
    """The candidates tried in earnest, the exchanges of rules and the moves of landmarks a size."""

    trials: int
    exchanges: int
    moves: int


QUICK, FAIR, THOROUGH = Effort(1, 0, 2), Effort(2, 1, 3), Effort(3, 2, 3)


def grow(
    problem: Problem,
    start: RuleSet,
    most_rules: int,
    effort: Effort,
    rng: np.random.Generator,
    scores: Array | None = None,
) -> Iterator[Solution]:
    """Add a rule, move the landmarks, and exchange rules while that pays. Yields every size."""
    solution, candidates = solve_effects(problem, start, scores, steps=8), None
    quantiles = np.quantile(problem.x, QUANTILES, axis=1).T.clip(0, 1)
    yield solution
    while len(solution.rule_set) < most_rules:
        checkpoint()
        problem, price = with_prices(problem, solution)
        solution = solve_effects(problem, solution.rule_set, solution.scores)
        candidates = candidates or Candidates(problem, solution, quantiles, rng)
        added = _best_of(problem, solution, candidates.additions(price, effort.trials), price)
        if added is None or not added.cost < solution.cost * (1 - 1e-6):
            return
        solution, candidates = move_landmarks(problem, added, effort.moves), None
        for _ in range(effort.exchanges):
            checkpoint()
            candidates = Candidates(problem, solution, quantiles, rng)
            other = _best_of(problem, solution, candidates.exchanges(price, effort.trials), price)
            if other is None or _merit(other, price) > _merit(solution, price) - 0.05 * price:
                break
            solution, candidates = move_landmarks(problem, other, effort.moves), None
        yield solution


def regrow(problem: Problem, path: list[Solution], size: int, rng: np.random.Generator) -> None:
    """Take rules from the set of that size and grow it again, keeping in `path` what is better.

    Greedy choices lock each other in, and this is how they get out.
    """
    rule_set = path[size].rule_set
    if rng.random() < 0.4:
        input_ = rng.choice(rule_set.rule_inputs[rule_set.rule_inputs >= 0])
        places = rng.permutation(np.flatnonzero((rule_set.rule_inputs == input_).any(axis=1)))
    else:
        places = 1 + rng.permutation(size)[: rng.integers(2, _MOST_REMOVED)]
    rest, problem = (
        rule_set.without_rules(places[:_MOST_REMOVED]),
        with_prices(problem, path[size])[0],
    )
    for found in grow(problem, rest, size, THOROUGH, rng, path[size].scores):
        _keep_better(problem, path, found)


def shrink(problem: Problem, path: list[Solution]) -> None:
    """From the largest set down, try each without a rule in place of the set of that size.

    Once the landmarks can move, two rules are often found to do the work of one.
    """
    for size in range(len(path) - 1, 1, -1):
        checkpoint()
        priced, price = with_prices(problem, larger := path[size])
        weighted = larger.strengths * problem.loss.linearise(larger.scores)[1]
        spread = np.linalg.inv(
            weighted @ larger.strengths.T + np.diag(priced.ridges(size + 1))
        ).diagonal()
        costs = np.square(larger.effects).sum(axis=1)[1:] / spread[1:]
        places = 1 + costs.argsort()[: max(2, 24 // size)]
        rests = (larger.rule_set.without_rules(places[k : k + 1]) for k in range(len(places)))
        if (best := _best_of(priced, larger, rests, price)) is not None:
            _keep_better(problem, path, move_landmarks(priced, best, 5))


def _keep_better(problem: Problem, path: list[Solution], found: Solution) -> None:
    priced, price = with_prices(problem, held := path[len(found.rule_set)])
    old, new = (solve_effects(priced, each.rule_set, each.scores) for each in (held, found))
    if _merit(new, price) < _merit(old, price):
        path[len(found.rule_set)] = new


def with_prices(problem: Problem, solution: Solution) -> tuple[Problem, float]:
    """The problem with a ridge that suits the noise left, and the price of a unit of complexity."""
    loss = problem.loss
    chance = loss.dispersion(solution.cost)
    price = _PRICE_IN_CHANCES * chance * len(loss.y) ** 0.5 + _PRICE_AS_SHARE * solution.cost
    return replace(problem, ridge=loss.ridge(chance)), price


def _best_of(
    problem: Problem, present: Solution, rule_sets: Iterable[RuleSet], price: float
) -> Solution | None:
    trials = (
        move_landmarks(problem, solve_effects(problem, rule_set, present.scores), 1)
        for rule_set in rule_sets
    )
    return min(trials, key=lambda trial: _merit(trial, price), default=None)


def _merit(solution: Solution, price: float) -> float:
    return solution.cost + price * solution.rule_set.complexity
