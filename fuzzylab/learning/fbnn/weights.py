"""A network's weights as one vector: outputs, derivatives and starting values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.inference.networks import ACTIVATIONS
from fuzzylab.learning.fbnn.options import NetworkOptions
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.model import Activation, Layer

# An activation's slope, from its value.
_SLOPES: dict[Activation, Callable[[Array], Array]] = {
    Activation.SIGMOID: lambda value: value * (1 - value),
    Activation.TANH: lambda value: 1 - value * value,
    Activation.LINEAR: np.ones_like,
}


@dataclass(frozen=True)
class Architecture:
    """`widths` run from the inputs to the outputs. Each neuron's weights end with its bias."""

    widths: tuple[int, ...]
    activations: tuple[Activation, ...]

    @staticmethod
    def of(samples: Samples, options: NetworkOptions) -> Architecture:
        names = [options.activation] * len(options.layers) + [options.output_activation]
        widths = samples.x.shape[1], *options.layers, samples.y.shape[1]
        return Architecture(widths, tuple(map(Activation, names)))

    @property
    def size(self) -> int:
        return sum((inputs + 1) * neurons for inputs, neurons in pairwise(self.widths))

    def layers(self, weights: Array) -> tuple[Layer, ...]:
        return tuple(
            Layer(tuple(map(tuple, matrix[:, :-1].tolist())), tuple(matrix[:, -1].tolist()), kind)
            for matrix, kind in zip(self._matrices(weights), self.activations, strict=True)
        )

    def outputs(self, weights: Array, x: Array) -> Array:
        """(outputs, n) from x (inputs, n)."""
        return self._values(weights, x)[-1]

    def jacobian(self, weights: Array, x: Array) -> Array:
        """(weights, outputs × n), one output after another."""
        values, outputs, rows = self._values(weights, x), self.widths[-1], x.shape[1]
        jacobian, end = np.empty((len(weights), outputs * rows)), len(weights)
        # Each output's derivative by each neuron's value: (neurons, outputs, n).
        chained = np.eye(outputs)[:, :, None]
        for layer, matrix in reversed(list(enumerate(self._matrices(weights)))):
            chained = chained * _SLOPES[self.activations[layer]](values[layer + 1])[:, None]
            part = jacobian[end - matrix.size : end].reshape(*matrix.shape, outputs, rows)
            np.multiply(chained[:, None], values[layer][:, None], out=part[:, :-1])
            part[:, -1] = chained
            end -= matrix.size
            if layer:
                chained = (matrix[:, :-1].T @ chained.reshape(len(matrix), -1)).reshape(
                    -1, outputs, rows
                )
        return jacobian

    def nguyen_widrow(self, rng: np.random.Generator) -> Array:
        """Hidden neurons whose active regions spread over inputs on [-1, 1] (1990)."""
        weights = rng.uniform(-1, 1, self.size)
        *hidden, last = self._matrices(weights)
        for matrix, kind in zip(hidden, self.activations, strict=False):
            neurons, inputs = len(matrix), matrix.shape[1] - 1
            length = 0.7 * neurons ** (1 / inputs) * (2 if kind is Activation.SIGMOID else 1)
            matrix[:, :-1] *= length / np.linalg.norm(matrix[:, :-1], axis=1, keepdims=True)
            spread = np.linspace(-length, length, neurons) if neurons > 1 else 0.0
            matrix[:, -1] = spread * np.sign(matrix[:, 0])
        last /= np.sqrt(last.shape[1])
        return weights

    def _matrices(self, weights: Array) -> Iterator[Array]:
        start = 0
        for inputs, neurons in pairwise(self.widths):
            yield weights[start : (start := start + (inputs + 1) * neurons)].reshape(neurons, -1)

    def _values(self, weights: Array, x: Array) -> list[Array]:
        values = [x]
        for matrix, kind in zip(self._matrices(weights), self.activations, strict=True):
            values.append(ACTIVATIONS[kind](matrix[:, :-1] @ values[-1] + matrix[:, -1:]))
        return values
