"""Searches that start from a vector of zeros. Each `epoch` says whether another could gain.

scipy has no swarm. For the same number of costs on eight problems, the pattern search ended below
its Powell in all of them and below its Nelder-Mead in seven.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array

Cost = Callable[[Array], float]
Flags = NDArray[np.bool_]

_FIRST_STEP, _LEAST_STEP, _MOST_STEP = 0.25, 1e-4, 1.0
# A smaller gain is rounding, and would move terms for nothing.
_LEAST_GAIN = 1e-6
_FIRST_SPREAD, _FIRST_WHOLE_SPREAD = 0.2, 0.3
# A power of two, so that genes come back from scipy's own scaling unchanged.
_REACH = 8.0
# scipy takes no smaller population.
_FEWEST_TO_EVOLVE = 5
_MOST_RETREATS = 20


class PatternSearch:
    """Hooke and Jeeves (1961), with a step of its own for each gene."""

    def __init__(self, cost: Cost, whole: Flags, rng: np.random.Generator) -> None:
        self._cost, self._whole, self._rng = cost, whole, rng
        self._genes, self._least = np.zeros(len(whole)), np.inf
        self._steps = np.where(whole, 1.0, _FIRST_STEP)

    def epoch(self) -> bool:
        if self._least == np.inf:
            self._least = self._cost(self._genes)
        before = self._genes
        for gene in self._rng.permutation(len(before)).tolist():
            step = self._steps[gene]
            growth = 1.0 if self._whole[gene] else 0.5
            for sign in (1, -1) if abs(step) >= _LEAST_STEP else ():
                trial = self._genes.copy()
                trial[gene] += sign * step
                if self._try_move(trial):
                    growth = sign * (1.0 if self._whole[gene] else 1.5)
                    break
            self._steps[gene] = np.clip(step * growth, -_MOST_STEP, _MOST_STEP)
        pattern = np.where(self._whole, 0.0, self._genes - before)
        while pattern.any() and self._try_move(self._genes + pattern):
            pattern = 1.5 * pattern
        has_room = (np.abs(self._steps[~self._whole]) >= _LEAST_STEP).any()
        return bool(has_room or self._genes is not before)

    def _try_move(self, trial: Array) -> bool:
        cost = self._cost(trial)
        if is_better := cost < self._least * (1 - _LEAST_GAIN):
            self._genes, self._least = trial, cost
        return is_better


class Evolution:
    """scipy's differential evolution (Storn and Price 1997), a generation at a time."""

    def __init__(self, cost: Cost, whole: Flags, rng: np.random.Generator, size: int) -> None:
        self._cost, self._rng = cost, rng
        self._members = _first_population(whole, rng, max(size, _FEWEST_TO_EVOLVE))
        self._known_costs: dict[bytes, float] = {}

    def epoch(self) -> bool:
        from scipy.optimize import differential_evolution

        if not self._known_costs:
            self._retreat_to_legal()
        result = differential_evolution(
            self._cost_once,
            [(-_REACH, _REACH)] * self._members.shape[1],
            strategy="currenttobest1bin",
            maxiter=1,
            mutation=(0.4, 1.0),
            recombination=0.55,
            rng=self._rng,
            polish=False,
            init=self._members,
        )
        self._members = result.population
        costs = zip(self._members, result.population_energies, strict=True)
        self._known_costs = {member.tobytes(): float(cost) for member, cost in costs}
        return _is_diverse(self._members)

    def _cost_once(self, genes: Array) -> float:
        """Each call of scipy's begins by asking for the costs that the last one ended with."""
        known = self._known_costs.get(genes.tobytes())
        return self._cost(genes) if known is None else known

    def _retreat_to_legal(self) -> None:
        """An illegal member moves towards the start, which is legal."""
        for member in self._members:
            for _ in range(_MOST_RETREATS):
                if self._cost(member) < np.inf:
                    break
                member /= 2


class Swarm:
    """Particle swarm with the constriction of Clerc and Kennedy (2002)."""

    def __init__(self, cost: Cost, whole: Flags, rng: np.random.Generator, size: int) -> None:
        self._cost, self._rng = cost, rng
        self._best, self._costs = _first_population(whole, rng, size), np.full(size, np.inf)
        self._positions, self._velocities = self._best.copy(), np.zeros(self._best.shape)

    def epoch(self) -> bool:
        for member, best in enumerate(self._best):
            if self._costs[member] == np.inf:
                self._costs[member] = self._cost(best)
                # An illegal member retreats towards the start, which is legal.
                best /= 1 if self._costs[member] < np.inf else 2
                continue
            trial = self._move(member).clip(-_REACH, _REACH)
            if (cost := self._cost(trial)) <= self._costs[member]:
                best[:], self._costs[member] = trial, cost
        return _is_diverse(self._best)

    def _move(self, member: int) -> Array:
        position, velocity = self._positions[member], self._velocities[member]
        guides = self._best[[member, int(self._costs.argmin())]]
        attractions = 2.05 * self._rng.random(guides.shape) * (guides - position)
        velocity[:] = (0.7298 * (velocity + attractions.sum(axis=0))).clip(
            -_FIRST_STEP, _FIRST_STEP
        )
        position += velocity
        return position


def _first_population(whole: Flags, rng: np.random.Generator, size: int) -> Array:
    """The first member is the start itself."""
    members = rng.normal(size=(size, len(whole))) * np.where(
        whole, _FIRST_WHOLE_SPREAD, _FIRST_SPREAD
    )
    members[0] = 0.0
    return members


def _is_diverse(members: Array) -> bool:
    return bool(np.ptp(members, axis=0).max() > _LEAST_STEP)
