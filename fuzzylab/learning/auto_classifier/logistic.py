"""Multinomial logistic regression with a ridge penalty, on inputs or on curves along them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto_classifier.logits import log_softmax, minimise
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.progress import checkpoint

RIDGES = (30.0, 3.0, 0.3, 0.03)
ADDITIVE_RIDGES = (10.0, 1.0, 0.1)
MOST_CURVES, KNOTS = 24, 6
STEPS = 25
# It keeps the logit of a class without rows finite.
_INTERCEPT_RIDGE = 0.02
_MOST_WHITENED = 300


@dataclass(frozen=True, eq=False)
class Logistic:
    """`planes` is (classes, inputs + 1), with the intercepts last."""

    planes: Array

    def predict(self, x: Array) -> Array:
        """Compute the logits, (rows, classes)."""
        return x @ self.planes[:, :-1].T + self.planes[:, -1]


@dataclass(frozen=True, eq=False)
class Additive:
    """Logits that are sums of a curve along each input in `used`, made of soft steps at `knots`."""

    used: Rows
    knots: Array
    heights: Array
    logistic: Logistic

    def predict(self, x: Array) -> Array:
        """Compute the logits, (rows, classes)."""
        logits = np.empty((len(x), len(self.logistic.planes)))
        for rows in row_blocks(len(x), self.knots.size):
            steps = _soft_steps(x[rows, self.used], self.knots, self.heights)
            logits[rows] = self.logistic.predict(steps)
            checkpoint()
        return logits


def fit_additive_path(x: Array, y: Array, importance: Array) -> list[Additive]:
    """Fit curves along the inputs of most `importance`, which are also penalised least."""
    used = np.argsort(-importance, kind="stable")[:MOST_CURVES]
    knots = np.quantile(x[:, used], (np.arange(KNOTS) + 0.5) / KNOTS, axis=0)
    heights = np.sqrt(importance[used] / importance.max())
    path = fit_logistic_path(_soft_steps(x[:, used], knots, heights), y, ADDITIVE_RIDGES)
    return [Additive(used, knots, heights, logistic) for logistic in path]


def _soft_steps(x: Array, knots: Array, heights: Array) -> Array:
    return (heights * np.tanh(2.0 * (x[:, None] - knots))).reshape(len(x), knots.size)


def fit_logistic_path(x: Array, y: Array, ridges: tuple[float, ...] = RIDGES) -> list[Logistic]:
    """Fit standardised `x` to probabilities `y` for each ridge, starting from the last fit."""
    design, targets = np.vstack([x.T, np.ones(len(x))]), y.T.copy()
    planes = np.zeros((len(targets), len(design)))
    planes[:, -1] = np.log(targets.sum(axis=1) + 0.5)
    planes -= planes.mean(axis=0)
    is_narrow = len(design) <= _MOST_WHITENED
    gram = design @ design.T if is_narrow else np.einsum("ij,ij->i", design, design)
    path = []
    for ridge in ridges:
        penalty = np.r_[np.full(x.shape[1], ridge), _INTERCEPT_RIDGE]
        # Steps in whitened coordinates converge in a few, however the inputs are correlated.
        curvature = 0.1 / len(targets) * gram + (np.diag(penalty) if is_narrow else penalty)
        basis = np.linalg.inv(np.linalg.cholesky(curvature)) if is_narrow else curvature**-0.5
        cost = partial(_cost, design, targets, penalty, planes, basis)
        planes = planes + _product(minimise(cost, np.zeros_like(planes), STEPS), basis)
        path.append(Logistic(planes))
    return path


def _cost(
    design: Array, targets: Array, penalty: Array, start: Array, basis: Array, step: Array
) -> tuple[float, Array]:
    planes = start + _product(step, basis)
    logs = log_softmax(planes @ design, axis=0)
    value = np.vdot(planes * penalty, planes) / 2 - np.vdot(targets, logs)
    return float(value), _product((np.exp(logs) - targets) @ design.T + planes * penalty, basis.T)


def _product(planes: Array, basis: Array) -> Array:
    """A `basis` of one dimension is a diagonal matrix."""
    return planes @ basis if basis.ndim == 2 else planes * basis
