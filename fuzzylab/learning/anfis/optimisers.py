"""The three ways to take an epoch. Each gives its first state, then the next until it has none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.anfis.consequents import Prior
from fuzzylab.learning.anfis.problem import Problem, Solution
from fuzzylab.learning.numerics.levenberg import Marquardt
from fuzzylab.learning.numerics.work import Work
from fuzzylab.learning.recipe import Recipe
from fuzzylab.model import System

# Terms are expected to move this share of their width, a belief worth this many parameters.
_FIRST_MOVE = 0.2
_PRIOR_WEIGHT = 4.0
# Levenberg-Marquardt ends when this many epochs in a row gain less log posterior than this.
_IDLE_EPOCHS, _LEAST_GAIN = 3, 0.1
_MOST_HALVINGS = 12
# Priors are re-estimated this often at the start, and then once an epoch.
_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class State:
    """`vectors` hold each output's consequents. `settled` is effective parameters per output."""

    terms: System
    vectors: list[Array]
    settled: float


@dataclass(frozen=True, eq=False)
class _Trial:
    terms: System
    solutions: list[Solution]
    cost: float


class Projection:
    """Levenberg-Marquardt on the terms, with the best consequents for each trial.

    On a long table the early epochs use a sample of the rows. The last always uses them all.
    """

    def __init__(self, problem: Problem, start: System, gaps: int, recipe: Recipe) -> None:
        self._whole, self._terms, self._gaps = problem, start, gaps
        self._epochs = recipe.chosen_epochs
        rng = np.random.default_rng(recipe.seed)
        self._problem = problem.sampled(rng) if self._epochs > 1 else problem
        self._precision, self._spent = _FIRST_MOVE**-2, 0.0

    def first(self) -> Work[State]:
        return self._begun([output.first_prior for output in self._problem.outputs])

    def next(self, errors: Sequence[float]) -> Work[State | None]:
        can_move = self._problem.premises.size and self._idle < _IDLE_EPOCHS
        state = (yield from self._stepped()) if can_move else None
        if self._problem is self._whole or (state and len(errors) + 1 < self._epochs):
            return state
        self._problem = self._whole
        return (yield from self._begun([solution.prior for solution in self._solutions]))

    def _begun(self, priors: list[Prior]) -> Work[State]:
        self._marquardt = Marquardt(damping=1e-2, decrease=0.2, increase=5.0, most=1e3)
        self._idle = 0
        solutions = yield from self._problem.solutions(self._terms, priors)
        self._solutions = yield from self._problem.reestimated(solutions, self._spent, _ROUNDS)
        return self._state()

    def _stepped(self) -> Work[State | None]:
        problem, premises = self._problem, self._problem.premises
        equations = yield from problem.projected(self._terms, self._solutions)
        vector, priors = premises.vector(self._terms), [s.prior for s in self._solutions]
        stiffness = equations.stiffness + self._precision

        def attempt(damping: float) -> Work[_Trial | None]:
            step = yield from equations.step(damping * stiffness, self._precision, vector)
            terms = premises.moved(vector + step)
            if terms is None or (yield from self._whole.gaps(terms)) > self._gaps:
                return None
            return self._trial(terms, (yield from problem.solutions(terms, priors)))

        cost = self._trial(self._terms, self._solutions).cost
        if (trial := (yield from self._marquardt.improved(cost, attempt))) is None:
            return None
        self._idle = self._idle + 1 if cost - trial.cost < 2 * _LEAST_GAIN else 0
        self._spent = float((yield from equations.determined(self._precision)).sum())
        squares = float(np.sum(premises.vector(trial.terms) ** 2))
        self._precision = (self._spent + _PRIOR_WEIGHT) / (squares + _PRIOR_WEIGHT * _FIRST_MOVE**2)
        self._terms = trial.terms
        self._solutions = yield from problem.reestimated(trial.solutions, self._spent)
        return self._state()

    def _trial(self, terms: System, solutions: list[Solution]) -> _Trial:
        penalty = self._precision * float(np.sum(self._problem.premises.vector(terms) ** 2))
        return _Trial(terms, solutions, penalty + sum(solution.cost for solution in solutions))

    def _state(self) -> State:
        settled = (self._spent + sum(s.settled for s in self._solutions)) / len(self._solutions)
        return State(self._terms, [solution.vector for solution in self._solutions], settled)


@dataclass
class StepSize:
    """Jang's rule: grow after four falls of the error, and shrink after up, down, up, down."""

    value: float
    decrease: float
    increase: float
    _changed_at: int = field(default=1, init=False)

    def adapt(self, errors: Sequence[float]) -> None:
        if len(errors) - self._changed_at < 4:
            return
        moves = [int(np.sign(after - before)) for before, after in pairwise(errors[-5:])]
        if moves in ([-1, -1, -1, -1], [1, -1, 1, -1]):
            self.value *= self.increase if moves[0] < 0 else self.decrease
            self._changed_at = len(errors)


class Descent:
    """Steps of a set length against the gradient.

    Hybrid learning fits the consequents after each step; backpropagation moves them with it.
    """

    def __init__(self, problem: Problem, start: System, gaps: int, recipe: Recipe) -> None:
        self._problem, self._gaps, self._raw = problem, gaps, recipe.matlab
        self._is_hybrid = recipe.chosen_optimizer == "hybrid"
        self._step = StepSize(recipe.step, recipe.step_decrease, recipe.step_increase)
        self._priors = [output.first_prior for output in problem.outputs]
        self._now = State(start, [np.zeros(output.size) for output in problem.outputs], 0.0)

    def first(self) -> Work[State]:
        if self._is_hybrid:
            self._now = yield from self._fitted(self._now.terms, _ROUNDS)
        return self._now

    def next(self, errors: Sequence[float]) -> Work[State | None]:
        premises, now = self._problem.premises, self._now
        by_premises, by_consequents = yield from self._problem.descent(now.terms, now.vectors)
        moving = [by_premises] if self._is_hybrid else [by_premises, *by_consequents]
        if not 0 < (length := float(np.linalg.norm(np.concatenate(moving)))) < np.inf:
            return None
        rate, vector = self._step.value / length, premises.vector(now.terms)
        self._step.adapt(errors)
        terms = yield from self._legal_move(vector, rate * by_premises)
        if self._is_hybrid and terms is None:
            return None
        if self._is_hybrid:
            self._now = yield from self._fitted(terms or now.terms, 1)
        else:
            vectors = [v + rate * d for v, d in zip(now.vectors, by_consequents, strict=True)]
            # So few small steps settle far fewer parameters than a fit would.
            settled = min(len(vectors[0]), self._problem.rows / 5)
            self._now = State(terms or now.terms, vectors, settled)
        return self._now

    def _legal_move(self, vector: Array, step: Array) -> Work[System | None]:
        for halvings in range(_MOST_HALVINGS):
            terms = self._problem.premises.moved(vector + step / 2**halvings)
            if terms is not None and (yield from self._problem.gaps(terms)) <= self._gaps:
                return terms
        return None

    def _fitted(self, terms: System, rounds: int) -> Work[State]:
        problem = self._problem
        solutions = yield from problem.solutions(terms, self._priors)
        if self._raw:
            settled = float(min(len(solutions[0].vector), problem.rows - 1))
        else:
            solutions = yield from problem.reestimated(solutions, rounds=rounds)
            settled = float(np.mean([solution.settled for solution in solutions]))
            self._priors = [solution.prior for solution in solutions]
        return State(terms, [solution.vector for solution in solutions], settled)
