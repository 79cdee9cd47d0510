"""Levenberg-Marquardt steps on |residuals|² + Σ precision × (parameter - prior mean)².

A Jacobian is (parameters, residuals), and a residual is measured - predicted. scipy's
`least_squares` took six to nine times as long to fit networks as closely, on four data sets. It
also needs the whole Jacobian at once, and priors that never change.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from fuzzylab import limits
from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.progress import checkpoint

_DIRECT_SIZE = 1000
_PIVOT_BLOCK = 96


class HasCost(Protocol):
    @property
    def cost(self) -> float: ...


Point = TypeVar("Point", bound=HasCost)


@dataclass
class Marquardt:
    """The damping, which carries over from one epoch to the next."""

    damping: float = 1e-3
    decrease: float = 0.1
    increase: float = 10.0
    least: float = 1e-12
    most: float = 1e10

    def search(self, cost: float, attempt: Callable[[float], Point | None]) -> Point | None:
        """The first point below `cost`, as the damping rises; None if there is none.

        `attempt` takes one step with the given damping, and may give None for an illegal point.
        """
        while self.damping <= self.most:
            try:
                point = attempt(self.damping)
            except np.linalg.LinAlgError:
                point = None
            if point is not None and point.cost < cost:
                self.damping = max(self.damping * self.decrease, self.least)
                return point
            self.damping *= self.increase
        return None


@dataclass(frozen=True)
class NormalEquations:
    """The Gauss-Newton matrix J Jᵀ, J r and r · r, whose sizes do not depend on the rows."""

    gauss_newton: Array
    descent: Array
    squares: float = 0.0

    @property
    def mean_diagonal(self) -> float:
        """The mean of the Gauss-Newton matrix's diagonal, which gives damping a scale."""
        return float(self.gauss_newton.diagonal().mean())

    def squares_after(self, step: Array) -> float:
        """The sum of squared residuals after a step, if the model is linear."""
        return max(self.squares + float(step @ (self.gauss_newton @ step - 2 * self.descent)), 0.0)

    def step(self, damping: float, precision: Array | float, offset: Array) -> Array:
        """The damped Gauss-Newton step from parameters that are `offset` from the prior mean."""
        matrix = add_diagonal(self.gauss_newton, precision + damping)
        return solve(matrix, self.descent - precision * offset)

    def effective_shares(self, precision: Array | float) -> Array:
        """Each parameter's share of an effective one, from 0 to 1 (MacKay's gamma)."""
        inverse = invert(add_diagonal(self.gauss_newton, precision))
        return np.clip(1 - precision * inverse.diagonal(), 0.0, 1.0)


@dataclass(frozen=True)
class DualEquations:
    """The same problem solved over the residuals, for when parameters outnumber them."""

    jacobian: Array
    residuals: Array

    @property
    def mean_diagonal(self) -> float:
        return float(np.vdot(self.jacobian, self.jacobian)) / len(self.jacobian)

    def squares_after(self, step: Array) -> float:
        return float(np.sum((self.residuals - step @ self.jacobian) ** 2))

    def step(self, damping: float, precision: Array | float, offset: Array) -> Array:
        variance = np.ones(len(offset)) / (precision + damping)
        prior_step = -variance * precision * offset
        kernel = self.kernel(variance)
        weights = solve(kernel, self.residuals - prior_step @ self.jacobian)
        return prior_step + variance * (self.jacobian @ weights)

    def effective_shares(self, precision: Array | float) -> Array:
        variance = np.ones(len(self.jacobian)) / precision
        inverse = invert(self.kernel(variance))
        shares = np.empty(len(variance))
        for rows in row_blocks(*self.jacobian.shape):
            shares[rows] = np.einsum("pr,pr->p", self.jacobian[rows] @ inverse, self.jacobian[rows])
            checkpoint()
        return np.clip(variance * shares, 0.0, 1.0)

    def kernel(self, variance: Array) -> Array:
        """I + Jᵀ diag(variance) J"""
        kernel = np.eye(len(self.residuals))
        for rows in row_blocks(*self.jacobian.shape):
            scaled = self.jacobian[rows] * np.sqrt(variance[rows, None])
            kernel += scaled.T @ scaled
            checkpoint()
        return kernel


Equations = NormalEquations | DualEquations


def linearise(blocks: Iterable[tuple[Array, Array]], parameters: int, dual: bool) -> Equations:
    """Gather (Jacobian, residuals) blocks. The dual form is smaller if they have few columns."""
    if dual:
        kept = []
        for block in blocks:
            kept.append(block)
            checkpoint()
        jacobians, errors = zip(*kept, strict=True)
        return DualEquations(np.hstack(jacobians), np.concatenate(errors))
    gauss_newton, descent, squares = np.zeros((parameters, parameters)), np.zeros(parameters), 0.0
    for jacobian, error in blocks:
        gauss_newton += jacobian @ jacobian.T
        descent += jacobian @ error
        squares += float(error @ error)
        checkpoint()
    return NormalEquations(gauss_newton, descent, squares)


def check_solvable(parameters: int, residuals: int, what: str, advice: str) -> None:
    """Refuse a problem whose matrices would not fit in memory."""
    lesser = min(parameters, residuals)
    if lesser > limits.TRAINED_UNKNOWNS or parameters * lesser > 2 * limits.TRAINED_UNKNOWNS**2:
        raise FuzzyLabError(f"{what}, too many to train. {advice}")


def add_diagonal(matrix: Array, diagonal: Array | float) -> Array:
    total = matrix.copy()
    total.flat[:: len(total) + 1] += diagonal
    return total


def solve(matrix: Array, right: Array) -> Array:
    """Solve a positive definite system; a large one by block elimination, which can be stopped.

    The matrix is overwritten.
    """
    if len(matrix) <= _DIRECT_SIZE:
        return np.asarray(np.linalg.solve(matrix, right), float)
    right = right.copy()
    starts = range(0, len(matrix), _PIVOT_BLOCK)
    pivots = [(slice(k, k + _PIVOT_BLOCK), slice(k + _PIVOT_BLOCK, None)) for k in starts]
    for pivot, rest in pivots:
        right[pivot] = np.linalg.solve(matrix[pivot, pivot], right[pivot])
        matrix[pivot, rest] = np.linalg.solve(matrix[pivot, pivot], matrix[pivot, rest])
        right[rest] -= matrix[rest, pivot] @ right[pivot]
        checkpoint()
        matrix[rest, rest] -= matrix[rest, pivot] @ matrix[pivot, rest]
        checkpoint()
    for pivot, rest in reversed(pivots):
        right[pivot] -= matrix[pivot, rest] @ right[rest]
        checkpoint()
    return right


def invert(matrix: Array) -> Array:
    """The matrix is overwritten."""
    return solve(matrix, np.eye(len(matrix)))
