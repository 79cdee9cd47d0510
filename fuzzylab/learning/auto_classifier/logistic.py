"""Multinomial logistic regression with a ridge penalty."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.auto_classifier.logits import log_softmax, minimise

RIDGES = (30.0, 3.0, 0.3, 0.03)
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
