"""Logits and probabilities, (rows, classes), and their calibration on held-out rows."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.progress import checkpoint


def log_softmax(logits: Array, axis: int = -1) -> Array:
    shifted = logits - logits.max(axis=axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=axis, keepdims=True))


def softmax(logits: Array, axis: int = -1) -> Array:
    powers = np.exp(logits - logits.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def log_losses(logits: Array, y: Array) -> Array:
    """The cross-entropy of each row."""
    return -(y * log_softmax(logits)).sum(axis=1)


def minimise(
    cost: Callable[[Array], tuple[float, Array]],
    start: Array,
    steps: int,
    least: float | None = None,
) -> Array:
    """Run L-BFGS-B on a `cost` that returns its gradient too, with no value below `least`."""
    from scipy.optimize import minimize

    def flat_cost(vector: Array) -> tuple[float, Array]:
        checkpoint()
        value, gradient = cost(vector.reshape(start.shape))
        return value, gradient.ravel()

    result = minimize(
        flat_cost,
        start.ravel(),
        jac=True,
        method="L-BFGS-B",
        bounds=None if least is None else [(least, None)] * start.size,
        options={"maxiter": steps, "ftol": 1e-5},
    )
    return np.reshape(result.x, start.shape)


def fit_blend(scores: Array, y: Array, prior: Array, precision: Array | float) -> Array:
    """Find the weights, none negative, whose sum of `scores` is the best logits for `y`.

    `scores` is (members, rows, classes). The weights have a normal prior about `prior`. Half a row
    is taken to be mislabelled, so that rows without an error do not lead to certainty.
    """
    doubt = 0.5 / (len(y) + 1)
    targets = ((1 - doubt) * y + doubt / y.shape[1]).T.copy()
    flat = scores.transpose(0, 2, 1).reshape(len(scores), -1)

    def cost(weights: Array) -> tuple[float, Array]:
        logs = log_softmax((weights @ flat).reshape(targets.shape), axis=0)
        pull = precision * (weights - prior)
        value = pull @ (weights - prior) / 2 - np.vdot(targets, logs)
        return float(value), flat @ (np.exp(logs) - targets).ravel() + pull

    return minimise(cost, prior, 30, least=0.0)


def fit_scale(logits: Array, y: Array) -> float:
    """Find the factor, one over a temperature, that calibrates held-out `logits`."""
    return float(fit_blend(logits[None], y, np.ones(1), 0.1)[0])
