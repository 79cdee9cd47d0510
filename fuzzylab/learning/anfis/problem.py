"""An ANFIS and its rows: best consequents for given terms, and which way the terms should move."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.inference.engine import firing_of
from fuzzylab.learning.anfis.consequents import Consequents, Prior
from fuzzylab.learning.anfis.premises import Premises
from fuzzylab.learning.anfis.starts import Start
from fuzzylab.learning.numerics.least_squares import (
    DualEquations,
    Equations,
    NormalEquations,
    add_diagonal,
    invert,
    linearise,
    solve,
)
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.model import System
from fuzzylab.progress import checkpoint

# Priors are left as they are once the effective parameters change by less than this share.
_CONVERGED_SHARE = 0.03
_SAMPLED_ROWS_PER_UNKNOWN, _FEWEST_SAMPLED_ROWS = 5, 2000


@dataclass(frozen=True, eq=False)
class Solution:
    """One output's best consequents under a prior. `effective_parameters` counts them."""

    equations: Equations
    prior: Prior
    vector: Array
    effective_parameters: float = 0.0

    @property
    def cost(self) -> float:
        """Twice the negative log posterior, less a constant."""
        penalty = float(self.prior.precision @ self.vector**2)
        return (self.equations.squares_after(self.vector) + penalty) / self.prior.noise


class Problem:
    """A `terms` argument is the starting system with other terms; its consequents are not read."""

    def __init__(self, start: Start, samples: Samples, raw: bool) -> None:
        self.premises = Premises(start, raw)
        self.outputs = [Consequents(start, samples, o, raw) for o in range(len(samples.outputs))]
        self._x, self._y, self.rows = samples.x.T.copy(), samples.y.T.copy(), len(samples.x)
        self._unknowns = self.premises.size + max(output.size for output in self.outputs)
        self._is_dual = self._unknowns > self.rows
        self._width = max(self._unknowns, len(start.system.rules) * 4)

    def subsample(self, rng: np.random.Generator) -> Problem:
        """Enough of the rows to show which way the terms should move, if that is far fewer."""
        count = max(_SAMPLED_ROWS_PER_UNKNOWN * self._unknowns, _FEWEST_SAMPLED_ROWS)
        if self.rows < 2 * count:
            return self
        sample, rows = copy(self), rng.choice(self.rows, count, replace=False)
        sample._x, sample._y, sample.rows = self._x[:, rows], self._y[:, rows], count
        return sample

    def expect_noise(self, variances: Array) -> None:
        """Take each output's noise to be at least this, in the output's units."""
        for output, variance in zip(self.outputs, variances.tolist(), strict=True):
            output.least_noise = variance / output.spread**2

    def system(self, terms: System, vectors: Sequence[Array]) -> System:
        outputs = map(Consequents.variable, self.outputs, vectors)
        return replace(terms, outputs=tuple(outputs))

    def gaps(self, terms: System) -> int:
        """For how many rows and outputs no rule fires."""
        count = 0
        for _, _, strengths in self._strength_blocks(terms):
            count += sum(output.gaps(strengths) for output in self.outputs)
            checkpoint()
        return count

    def solutions(self, terms: System, priors: Sequence[Prior]) -> list[Solution]:
        solutions = []

        def blocks(output: Consequents, y: Array) -> Iterator[tuple[Array, Array]]:
            for rows, x, strengths in self._strength_blocks(terms):
                shares, total = output.shares(strengths)
                yield output.design(shares, x), output.starting_residuals(shares, total, x, y[rows])

        for output, y, prior in zip(self.outputs, self._y, priors, strict=True):
            own = linearise(blocks(output, y), output.own_size, self._is_dual)
            solutions.append(_solution(output.pool_equations(own), prior))
        return solutions

    def reestimate_priors(
        self, solutions: list[Solution], premise_parameters: float = 0.0, rounds: int = 1
    ) -> list[Solution]:
        """The solutions under priors nearer to those that the evidence favours.

        `premise_parameters` is the effective number of parameters in the premises.
        """
        better, freedom = [], self.rows - premise_parameters / len(solutions)
        for output, solution in zip(self.outputs, solutions, strict=True):
            for _ in range(rounds):
                old = solution
                prior, effective_parameters = output.reestimate_prior(
                    old.equations, old.prior, old.vector, freedom
                )
                solution = replace(
                    _solution(old.equations, prior), effective_parameters=effective_parameters
                )
                if (
                    abs(effective_parameters - old.effective_parameters)
                    < _CONVERGED_SHARE * effective_parameters
                ):
                    break
            better.append(solution)
        return better

    def descent(self, terms: System, vectors: Sequence[Array]) -> tuple[Array, list[Array]]:
        """Minus half the gradient of the squared scaled error, by premises and by consequents."""
        by_premises, by_consequents = np.zeros(self.premises.size), []
        for o, (output, vector) in enumerate(zip(self.outputs, vectors, strict=True)):
            by_own = np.zeros(output.own_size)
            for x, shares, jacobian, residuals in self._derivatives(terms, o, vector):
                by_premises += jacobian @ residuals
                by_own += output.design(shares, x) @ residuals
                checkpoint()
            by_consequents.append(output.pool_derivatives(by_own))
        return by_premises, by_consequents

    def projected_equations(self, terms: System, solutions: Sequence[Solution]) -> Equations:
        """Equations for the premises, given that the consequents will follow them.

        This is variable projection (Kaufman 1975), with each output over its noise.
        """
        size, whitened = self.premises.size, []
        gauss_newton = np.zeros((0, 0) if self._is_dual else (size, size))
        descent = np.zeros(size)
        for o, (output, solution) in enumerate(zip(self.outputs, solutions, strict=True)):
            equations, prior = solution.equations, solution.prior
            if isinstance(equations, DualEquations):
                whitened.append(self._whiten(terms, o, solution, equations))
                continue
            cross = np.zeros((output.own_size, size))
            for x, shares, jacobian, residuals in self._derivatives(terms, o, solution.vector):
                gauss_newton += jacobian @ jacobian.T / prior.noise
                descent += jacobian @ residuals / prior.noise
                cross += output.design(shares, x) @ jacobian.T
                checkpoint()
            cross = output.pool_derivatives(cross)
            follows = solve(add_diagonal(equations.gauss_newton, prior.precision), cross)
            gauss_newton -= cross.T @ follows / prior.noise
        if not self._is_dual:
            return NormalEquations(gauss_newton, descent)
        return linearise(whitened, size, size > self._y.size)

    def _whiten(
        self, terms: System, output: int, solution: Solution, equations: DualEquations
    ) -> tuple[Array, Array]:
        """The Jacobian and the residuals with the consequents integrated out."""
        kernel = equations.kernel(1 / solution.prior.precision)
        factor = np.asarray(np.linalg.cholesky(kernel * solution.prior.noise), float)
        checkpoint()
        whitener = invert(factor)
        parts = []
        for _, _, jacobian, _ in self._derivatives(terms, output, solution.vector):
            parts.append(jacobian)
            checkpoint()
        whole = np.hstack(parts)
        for rows in row_blocks(*whole.shape):
            whole[rows] = whole[rows] @ whitener.T
            checkpoint()
        return whole, whitener @ equations.residuals

    def _derivatives(
        self, terms: System, output: int, vector: Array
    ) -> Iterator[tuple[Array, Array, Array, Array]]:
        """By blocks of rows: inputs, shares, the Jacobian by the premises, and residuals."""
        consequents = self.outputs[output]
        coefficients = consequents.coefficients(vector)
        for rows, x, strengths in self._strength_blocks(terms):
            with np.errstate(all="ignore"):
                shares, total = consequents.shares(strengths)
                y = self._y[output, rows]
                residuals, sensitivity = consequents.residuals_and_sensitivity(
                    coefficients, shares, total, x, y
                )
                jacobian = self.premises.jacobian(terms, x, strengths, sensitivity)
            # Far from every term, a grade's slope can be lost to overflow.
            jacobian[~np.isfinite(jacobian)] = 0.0
            yield x, shares, jacobian, residuals

    def _strength_blocks(self, terms: System) -> Iterator[tuple[slice, Array, Array]]:
        for rows in row_blocks(self.rows, self._width):
            x = np.ascontiguousarray(self._x[:, rows])
            with np.errstate(all="ignore"):
                strengths = firing_of(terms).strengths(x)
            yield rows, x, strengths


def _solution(equations: Equations, prior: Prior) -> Solution:
    vector = equations.step(0.0, prior.precision, np.zeros(len(prior.precision)))
    return Solution(equations, prior, vector)
