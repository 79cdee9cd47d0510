"""The outputs of a feed-forward network."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.model import Activation, Network

ACTIVATIONS: dict[Activation, Callable[[Array], Array]] = {
    Activation.SIGMOID: lambda sums: 0.5 + 0.5 * np.tanh(0.5 * sums),
    Activation.TANH: np.tanh,
    Activation.LINEAR: lambda sums: sums,
}


class NetworkOutputs:
    """Maps x (inputs, n) to values (outputs, n)."""

    def __init__(self, network: Network) -> None:
        self._layers = [
            (
                np.array(layer.weights),
                np.array(layer.biases)[:, None],
                ACTIVATIONS[layer.activation],
            )
            for layer in network.layers
        ]
        self._inward, self._outward = (
            np.array([(s.centre, s.spread) for s in scalings]).T[:, :, None]
            for scalings in (network.input_scalings, network.output_scalings)
        )
        self.width = max(max(weights.shape) for weights, _, _ in self._layers)

    def __call__(self, x: Array) -> Array:
        values = (x - self._inward[0]) / self._inward[1]
        for weights, biases, activate in self._layers:
            values = activate(weights @ values + biases)
        return values * self._outward[1] + self._outward[0]
