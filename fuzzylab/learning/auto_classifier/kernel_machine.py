"""Kernel ridge regression of the classes' indicators, on a bounded number of landmark rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.progress import checkpoint

LANDMARKS = 300
# The kernel is exp(-precision × d²), where d² is 2 between typical rows.
PRECISIONS = (0.3, 1.2)
RIDGES = (1.0, 0.1, 0.01)
# Scores are about 1 for the right class and 0 for the others, and this makes them like logits.
_LOGIT_SCALE = 5.0


@dataclass(frozen=True, eq=False)
class KernelMachine:
    """`metric` scales the inputs, and `weights` is (landmarks, classes)."""

    metric: Array
    landmarks: Array
    weights: Array
    intercepts: Array

    def predict(self, x: Array) -> Array:
        """Compute uncalibrated logits, (rows, classes)."""
        scores = np.empty((len(x), len(self.intercepts)))
        for rows in row_blocks(len(x), 4 * len(self.landmarks) + x.shape[1]):
            scores[rows] = _kernel(_soften(x[rows]) * self.metric, self.landmarks) @ self.weights
            checkpoint()
        return _LOGIT_SCALE * (scores + self.intercepts)


def fit_kernel_path(
    x: Array,
    y: Array,
    importance: Array,
    precision: float,
    ridges: tuple[float, ...],
    rng: np.random.Generator,
) -> list[KernelMachine]:
    """Fit standardised `x` to one-hot `y` for each ridge. Inputs count by their `importance`."""
    soft = _soften(x)
    metric = np.sqrt(precision * importance / max(importance @ soft.var(axis=0), 1e-9))
    soft *= metric
    # Rare classes get more than their share of the landmarks.
    urgency = rng.exponential(size=len(x)) * np.sqrt(y @ y.sum(axis=0))
    landmarks, intercepts = soft[urgency.argsort()[:LANDMARKS]], y.mean(axis=0)
    gram, moments = np.zeros((len(landmarks),) * 2), np.zeros((len(landmarks), y.shape[1]))
    for rows in row_blocks(len(x), len(landmarks) + x.shape[1]):
        features = _kernel(soft[rows], landmarks)
        gram += features.T @ features
        moments += features.T @ (y[rows] - intercepts)
        checkpoint()
    penalty = _kernel(landmarks, landmarks) + 1e-5 * np.eye(len(landmarks))
    path = (np.linalg.solve(gram + ridge * penalty, moments) for ridge in ridges)
    return [KernelMachine(metric, landmarks, np.asarray(own, float), intercepts) for own in path]


def _soften(x: Array) -> Array:
    """Draw far values in, so that their rows still have neighbours."""
    return 2 * np.arcsinh(x / 2)


def _kernel(a: Array, b: Array) -> Array:
    squares = squared_distances(a, b)
    return np.exp(-np.minimum(squares, 60, out=squares), out=squares)
