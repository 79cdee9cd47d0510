"""The three ways to take an epoch. Each gives its first state, then the next until it has none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.anfis.consequents import Prior
from fuzzylab.learning.anfis.options import AnfisOptions
from fuzzylab.learning.anfis.problem import Problem, Solution
from fuzzylab.learning.numerics.least_squares import Marquardt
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
    """`vectors` hold each output's consequents. `effective_parameters` are per output."""

    terms: System
    vectors: list[Array]
    effective_parameters: float


@dataclass(frozen=True, eq=False)
class _Trial:
    terms: System
    solutions: list[Solution]
    cost: float


class Projection:
    """Levenberg-Marquardt on the terms, with the best consequents for each trial.

    On a long table the early epochs use a sample of the rows. The last always uses them all.
    """

    def __init__(self, problem: Problem, start: System, gaps: int, epochs: int, seed: int) -> None:
        self._whole, self._terms, self._gaps = problem, start, gaps
        self._epochs = epochs
        rng = np.random.default_rng(seed)
        self._problem = problem.subsample(rng) if self._epochs > 1 else problem
        self._precision, self._premise_parameters = _FIRST_MOVE**-2, 0.0

    def first(self) -> State:
        return self._begin([output.first_prior for output in self._problem.outputs])

    def next(self, errors: Sequence[float]) -> State | None:
        can_move = self._problem.premises.size and self._idle < _IDLE_EPOCHS
        state = self._take_step() if can_move else None
        if self._problem is self._whole or (state and len(errors) + 1 < self._epochs):
            return state
        self._problem = self._whole
        return self._begin([solution.prior for solution in self._solutions])

    def _begin(self, priors: list[Prior]) -> State:
        self._marquardt = Marquardt(damping=1e-2, decrease=0.2, increase=5.0, most=1e3)
        self._idle = 0
        solutions = self._problem.solutions(self._terms, priors)
        self._solutions = self._problem.reestimate_priors(
            solutions, self._premise_parameters, _ROUNDS
        )
        return self._state()

    def _take_step(self) -> State | None:
        problem, premises = self._problem, self._problem.premises
        equations = problem.projected_equations(self._terms, self._solutions)
        vector, priors = premises.encode(self._terms), [s.prior for s in self._solutions]
        mean_diagonal = equations.mean_diagonal + self._precision

        def attempt(damping: float) -> _Trial | None:
            step = equations.step(damping * mean_diagonal, self._precision, vector)
            terms = premises.decode(vector + step)
            if terms is None or self._whole.gaps(terms) > self._gaps:
                return None
            return self._trial(terms, problem.solutions(terms, priors))

        cost = self._trial(self._terms, self._solutions).cost
        if (trial := self._marquardt.search(cost, attempt)) is None:
            return None
        self._idle = self._idle + 1 if cost - trial.cost < 2 * _LEAST_GAIN else 0
        self._premise_parameters = float(equations.effective_shares(self._precision).sum())
        squares = float(np.sum(premises.encode(trial.terms) ** 2))
        self._precision = (self._premise_parameters + _PRIOR_WEIGHT) / (
            squares + _PRIOR_WEIGHT * _FIRST_MOVE**2
        )
        self._terms = trial.terms
        self._solutions = problem.reestimate_priors(trial.solutions, self._premise_parameters)
        return self._state()

    def _trial(self, terms: System, solutions: list[Solution]) -> _Trial:
        penalty = self._precision * float(np.sum(self._problem.premises.encode(terms) ** 2))
        return _Trial(terms, solutions, penalty + sum(solution.cost for solution in solutions))

    def _state(self) -> State:
        effective_parameters = (
            self._premise_parameters + sum(s.effective_parameters for s in self._solutions)
        ) / len(self._solutions)
        return State(
            self._terms, [solution.vector for solution in self._solutions], effective_parameters
        )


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

    def __init__(self, problem: Problem, start: System, gaps: int, options: AnfisOptions) -> None:
        self._problem, self._gaps, self._raw = problem, gaps, options.matlab
        self._is_hybrid = options.optimizer == "hybrid"
        self._step = StepSize(options.step, options.step_decrease, options.step_increase)
        self._priors = [output.first_prior for output in problem.outputs]
        self._now = State(start, [np.zeros(output.size) for output in problem.outputs], 0.0)

    def first(self) -> State:
        if self._is_hybrid:
            self._now = self._fit_consequents(self._now.terms, _ROUNDS)
        return self._now

    def next(self, errors: Sequence[float]) -> State | None:
        premises, now = self._problem.premises, self._now
        by_premises, by_consequents = self._problem.descent(now.terms, now.vectors)
        moving = [by_premises] if self._is_hybrid else [by_premises, *by_consequents]
        if not 0 < (length := float(np.linalg.norm(np.concatenate(moving)))) < np.inf:
            return None
        rate, vector = self._step.value / length, premises.encode(now.terms)
        self._step.adapt(errors)
        terms = self._legal_move(vector, rate * by_premises)
        if self._is_hybrid and terms is None:
            return None
        if self._is_hybrid:
            self._now = self._fit_consequents(terms or now.terms, 1)
        else:
            vectors = [v + rate * d for v, d in zip(now.vectors, by_consequents, strict=True)]
            # So few small steps use far fewer effective parameters than a fit would.
            effective_parameters = min(len(vectors[0]), self._problem.rows / 5)
            self._now = State(terms or now.terms, vectors, effective_parameters)
        return self._now

    def _legal_move(self, vector: Array, step: Array) -> System | None:
        for halvings in range(_MOST_HALVINGS):
            terms = self._problem.premises.decode(vector + step / 2**halvings)
            if terms is not None and self._problem.gaps(terms) <= self._gaps:
                return terms
        return None

    def _fit_consequents(self, terms: System, rounds: int) -> State:
        problem = self._problem
        solutions = problem.solutions(terms, self._priors)
        if self._raw:
            effective_parameters = float(min(len(solutions[0].vector), problem.rows - 1))
        else:
            solutions = problem.reestimate_priors(solutions, rounds=rounds)
            effective_parameters = float(
                np.mean([solution.effective_parameters for solution in solutions])
            )
            self._priors = [solution.prior for solution in solutions]
        return State(terms, [solution.vector for solution in solutions], effective_parameters)
