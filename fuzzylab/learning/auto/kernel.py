"""The covariance of Auto's Gaussian processes, and the prior on its hyperparameters.

k = smooth × exp(-r² / 2) + rough × exp(-r) + linear × x·x' + Σ curve_j × φ_j·φ_j' + 1, where
r² = Σ precision_j (x_j - x_j')² and φ_j are soft steps along input j. The hyperparameters are the
logs of (precisions, smooth, rough, noise, shared, linear, curves), in that order. `shared` is the
variance of a random effect that the rows of a group have in common, so no input is blamed for it.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.data.table import Rows
from fuzzylab.progress import checkpoint

STEPS = 7
# Wider tables go without a curve per input.
MOST_CURVES = 40
# The standard deviations of the log precisions and curves about their own means.
PRECISION_DEVIATION = 1.3
CURVE_DEVIATION = 2.0
_JITTER = 1e-8


@dataclass(frozen=True, eq=False)
class Kernel:
    """`knots` (curves, STEPS) are where the soft steps rise."""

    inputs: int
    knots: Array

    @staticmethod
    def for_rows(x: Array) -> Kernel:
        knots = np.quantile(x, np.linspace(0.05, 0.95, STEPS), axis=0).T
        return Kernel(x.shape[1], knots if x.shape[1] <= MOST_CURVES else knots[:0])

    @cached_property
    def prior_mean(self) -> Array:
        share = -np.log(self.inputs)
        precisions, curves = [share - 0.5] * self.inputs, [share - 2.5] * len(self.knots)
        return np.array([*precisions, -1.5, -2.5, -2.5, -3.0, share - 1, *curves])

    @cached_property
    def prior_precision(self) -> Array:
        """A family of hyperparameters may move together more freely than its members may part."""

        def family(size: int, apart: float, together: float) -> Array:
            mean = np.ones((size, size)) / max(size, 1)
            return (np.eye(size) - mean) / apart**2 + mean / max(size, 1) / together**2

        inputs = self.inputs
        matrix = np.zeros((len(self.prior_mean),) * 2)
        matrix[:inputs, :inputs] = family(inputs, PRECISION_DEVIATION, 1.5)
        matrix[inputs : inputs + 5, inputs : inputs + 5] = np.diag(
            np.array([2, 2.5, 3, 2.5, 2]) ** -2
        )
        matrix[inputs + 5 :, inputs + 5 :] = family(len(self.knots), CURVE_DEVIATION, 2.0)
        return matrix

    def features(self, hyperparameters: Array, x: Array) -> Array:
        """The linear and curve parts of the covariance are features · features."""
        steps = 0.3 * np.tanh(1.5 * (x[:, : len(self.knots), None] - self.knots))
        sizes = np.exp(hyperparameters[self.inputs + 4 :] / 2)
        return np.hstack([x * sizes[0], (steps * sizes[1:, None]).reshape(len(x), -1)])

    def scaled_inputs(self, hyperparameters: Array, x: Array) -> Array:
        return x * np.exp(hyperparameters[: self.inputs] / 2)

    def radial(self, hyperparameters: Array, a: Array, b: Array) -> tuple[Array, Array, Array]:
        """The squared exponential (smooth) part, the exponential (rough) part and r, a by b."""
        smooth = squared_distances(
            self.scaled_inputs(hyperparameters, a), self.scaled_inputs(hyperparameters, b)
        )
        # Rounding leaves equal rows a little apart, which the square root would magnify.
        smooth[smooth < 1e-11] = 0
        radius = np.sqrt(smooth)
        smooth *= -0.5
        smooth += hyperparameters[self.inputs]
        rough = hyperparameters[self.inputs + 1] - radius
        return np.exp(smooth, out=smooth), np.exp(rough, out=rough), radius

    def nonlinearity(self, hyperparameters: Array) -> Array:
        """Roughly the variance that a unit step along each input adds, the linear part aside."""
        sizes = np.exp(hyperparameters)
        curves = np.pad(sizes[self.inputs + 5 :], (0, self.inputs - len(self.knots)))
        return sizes[: self.inputs] * sizes[self.inputs : self.inputs + 2].sum() + curves / 2

    def noise(self, hyperparameters: Array) -> float:
        return float(np.exp(hyperparameters[self.inputs + 2]))

    def shared(self, hyperparameters: Array) -> float:
        return float(np.exp(hyperparameters[self.inputs + 3]))

    def with_more_noise(self, hyperparameters: Array) -> Array:
        """For when rounding has left a covariance that is not positive definite."""
        return hyperparameters + 3.0 * (np.arange(len(hyperparameters)) == self.inputs + 2)

    def covariance(self, hyperparameters: Array, x: Array, groups: Rows | None) -> Covariance:
        smooth, rough, radius = self.radial(hyperparameters, x, x)
        checkpoint()
        features = self.features(hyperparameters, x)
        matrix = features @ features.T
        shared = None
        if groups is not None:
            shared = (groups[:, None] == groups) * self.shared(hyperparameters)
        for part in (smooth, rough, 1.0 if shared is None else shared + 1):
            matrix += part
        matrix.flat[:: len(x) + 1] += self.noise(hyperparameters) + _JITTER
        scaled_inputs = self.scaled_inputs(hyperparameters, x)
        return Covariance(
            matrix,
            smooth,
            rough,
            radius,
            features,
            scaled_inputs,
            self.noise(hyperparameters),
            shared,
        )


@dataclass(frozen=True, eq=False)
class Covariance:
    """The covariance `matrix` of some rows, with the parts that its derivatives need."""

    matrix: Array
    smooth: Array
    rough: Array
    radius: Array
    features: Array
    scaled_inputs: Array
    noise: float
    shared: Array | None

    def derivatives(self, inverse: Array, weights: Array) -> tuple[Array, Array]:
        """For the derivative D by each hyperparameter: trace(inverse D), and D @ weights."""
        z, features, shared = self.scaled_inputs, self.features, self.shared
        slope = np.divide(
            self.rough, self.radius, out=np.zeros_like(self.rough), where=self.radius > 0
        )
        slope += self.smooth
        # For precision j, D = -slope × (z_j - z_j')² / 2, and the square is expanded.
        traced, column = inverse * slope, weights[:, None]
        precision_traces = ((traced @ z) * z).sum(axis=0) - traced.sum(axis=1) @ z**2
        precision_products = (
            z * (slope @ (z * column)) - (z**2 * (slope @ column) + slope @ (z**2 * column)) / 2
        )
        families = [0, *range(z.shape[1], features.shape[1], STEPS)]
        traces: list[Any] = [
            precision_traces,
            [np.vdot(inverse, self.smooth), np.vdot(inverse, self.rough)],
            [self.noise * np.trace(inverse), 0.0 if shared is None else np.vdot(inverse, shared)],
            np.add.reduceat(((inverse @ features) * features).sum(axis=0), families),
        ]
        products = [
            precision_products,
            self.smooth @ column,
            self.rough @ column,
            self.noise * column,
            0 * column if shared is None else shared @ column,
            np.add.reduceat(features * (weights @ features), families, axis=1),
        ]
        return np.concatenate(traces), np.hstack(products)
