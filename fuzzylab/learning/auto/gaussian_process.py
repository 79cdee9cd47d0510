"""Gaussian process regression on standardised rows.

The hyperparameters maximise the evidence (the marginal likelihood) times their prior.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.folds import Folds
from fuzzylab.learning.auto.kernel import Kernel
from fuzzylab.learning.numerics.least_squares import Marquardt, NormalEquations
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.progress import checkpoint

# Inputs, targets and, where rows share errors, their groups.
Block = tuple[Array, Array, Rows | None]

# The evidence is summed over neighbourhoods of at most this many rows, which keeps it linear.
BLOCK_ROWS = 320
EPOCHS = 24
LEAST_GAIN = 0.1
LONGEST_STEP = 2.0
_PREDICTED_NUMBERS = 40_000
_WHOLE_INVERSE = 400


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """`weights` are `inverse` · targets, where `inverse` is that of the rows' covariance."""

    kernel: Kernel
    hyperparameters: Array
    x: Array
    weights: Array
    inverse: Array

    @staticmethod
    def fit(kernel: Kernel, hyperparameters: Array, block: Block) -> GaussianProcess:
        x, y, groups = block
        matrix = kernel.covariance(hyperparameters, x, groups).matrix
        checkpoint()
        try:
            inverse = _inverse(matrix)
        except np.linalg.LinAlgError:
            return GaussianProcess.fit(kernel, kernel.with_more_noise(hyperparameters), block)
        return GaussianProcess(kernel, hyperparameters, x, inverse @ y, inverse)

    def predict(self, x: Array) -> Array:
        kernel, hyperparameters = self.kernel, self.hyperparameters
        trend = self.weights @ kernel.features(hyperparameters, self.x)
        values = np.full(len(x), self.weights.sum())
        for rows in row_blocks(len(x), len(trend)):
            values[rows] += kernel.features(hyperparameters, x[rows]) @ trend
            checkpoint()
        size = _PREDICTED_NUMBERS // len(self.x) + 32
        for start in range(0, len(x), size):
            smooth, rough, _ = kernel.radial(hyperparameters, x[start : start + size], self.x)
            values[start : start + size] += smooth @ self.weights + rough @ self.weights
            checkpoint()
        return values

    @property
    def leave_one_out_residuals(self) -> Array:
        return self.weights / self.inverse.diagonal()

    def cv_residuals(self, folds: Folds) -> Array:
        """The residuals of the judged rows in closed form, without their group or any later one."""
        residuals, groups = self.leave_one_out_residuals, folds.groups
        for group in np.unique(groups[folds.judged]):
            rows = np.flatnonzero(groups >= group if folds.in_time_order else groups == group)
            if len(rows) > 1:
                checkpoint()
                # Later groups are overwritten in their own turn.
                own = self.inverse[np.ix_(rows, rows)]
                residuals[rows] = np.linalg.solve(own, self.weights[rows])
        return residuals[folds.judged]

    def without_row(self, row: int) -> GaussianProcess:
        kept = np.arange(len(self.x)) != row
        column = self.inverse[kept, row]
        share = column / self.inverse[row, row]
        inverse = self.inverse[np.ix_(kept, kept)] - np.outer(share, column)
        weights = self.weights[kept] - share * self.weights[row]
        return GaussianProcess(self.kernel, self.hyperparameters, self.x[kept], weights, inverse)


@dataclass(frozen=True, eq=False)
class Evidence:
    """`cost` is minus the log of the posterior density of `hyperparameters`, up to a constant."""

    hyperparameters: Array
    cost: float
    equations: NormalEquations


def fit_hyperparameters(kernel: Kernel, start: Array, whole: Block) -> tuple[Array, float]:
    """Take damped Newton steps, with the average information as Hessian (Gilmour et al. 1995).

    Returns the hyperparameters, and how many of them the rows determined rather than the prior.
    scipy's L-BFGS-B was no quicker, and nearly doubled Auto's error on the Mackey-Glass series.
    """
    x, y, groups = whole
    parts = _neighbourhoods(x, np.arange(len(x)))
    blocks = [(x[rows], y[rows], groups_of(rows, groups)) for rows in parts]
    damping = Marquardt(0.1, least=0.01, most=1e4)
    try:
        point = evidence(kernel, start, blocks)
    except np.linalg.LinAlgError:
        return fit_hyperparameters(kernel, kernel.with_more_noise(start), whole)
    for _ in range(EPOCHS):
        better = damping.search(point.cost, partial(_take_step, kernel, point, blocks))
        if better is None:
            break
        point, gain = better, point.cost - better.cost
        if gain < LEAST_GAIN * len(blocks):
            break
    from_prior = np.linalg.solve(point.equations.gauss_newton, kernel.prior_precision).trace()
    return point.hyperparameters, float(len(start) - from_prior)


def evidence(kernel: Kernel, hyperparameters: Array, blocks: list[Block]) -> Evidence:
    offset = hyperparameters - kernel.prior_mean
    information, gradient = kernel.prior_precision.copy(), kernel.prior_precision @ offset
    cost = offset @ gradient / 2
    for x, y, groups in blocks:
        covariance = kernel.covariance(hyperparameters, x, groups)
        inverse, half_log_determinant = _small_inverse(covariance.matrix)
        weights = inverse @ y
        traces, products = covariance.derivatives(inverse, weights)
        cost += y @ weights / 2 + half_log_determinant
        gradient += (traces - weights @ products) / 2
        information += products.T @ inverse @ products / 2
        checkpoint()
    return Evidence(hyperparameters, float(cost), NormalEquations(information, -gradient))


def groups_of(rows: Rows, groups: Rows | None) -> Rows | None:
    return None if groups is None else groups[rows]


def _take_step(kernel: Kernel, point: Evidence, blocks: list[Block], damping: float) -> Evidence:
    step = point.equations.step(damping, 0.0, point.hyperparameters)
    moved = point.hyperparameters + step / max(1.0, np.abs(step).max() / LONGEST_STEP)
    bounded = moved.clip(kernel.prior_mean - 16, kernel.prior_mean + 8)
    return evidence(kernel, bounded, blocks)


def _neighbourhoods(x: Array, rows: Rows) -> list[Rows]:
    """Cut across the longest axis of the rows until every part is small enough."""
    parts = -(-len(rows) // BLOCK_ROWS)
    if parts == 1:
        return [rows]
    centred = x[rows] - x[rows].mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    order = rows[along.argsort()]
    cut = len(rows) * (parts // 2) // parts
    return _neighbourhoods(x, order[:cut]) + _neighbourhoods(x, order[cut:])


def _small_inverse(matrix: Array) -> tuple[Array, float]:
    """With half the log determinant. Four times as quick as numpy, which has no such routine."""
    from scipy.linalg import lapack

    factor, failure = lapack.dpotrf(matrix.T, lower=True)
    if failure:
        raise np.linalg.LinAlgError
    half_log_determinant = float(np.log(factor.diagonal()).sum())
    lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse = lower.T + lower
    inverse.flat[:: len(inverse) + 1] /= 2
    return np.ascontiguousarray(inverse), half_log_determinant


def _inverse(matrix: Array) -> Array:
    """scipy keeps other threads waiting, so it is given only small pieces of a large matrix."""
    from scipy.linalg import lapack

    if len(matrix) <= _WHOLE_INVERSE:
        return _small_inverse(matrix)[0]
    factor = np.linalg.cholesky(matrix)
    checkpoint()
    inverse_factor, inverse = np.zeros_like(factor), np.zeros_like(factor)
    for start in range(0, len(matrix), _WHOLE_INVERSE):
        rows, earlier = slice(start, start + _WHOLE_INVERSE), slice(start)
        inverse_factor[rows, rows] = lapack.dtrtri(factor[rows, rows], lower=True)[0]
        inverse_factor[rows, earlier] = -inverse_factor[rows, rows] @ (
            factor[rows, earlier] @ inverse_factor[earlier, earlier]
        )
        checkpoint()
        # The factor is triangular, so these rows reach no later column.
        reach = slice(rows.stop)
        inverse[reach, reach] += inverse_factor[rows, reach].T @ inverse_factor[rows, reach]
        checkpoint()
    return inverse
