"""A feed-forward network."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from math import isfinite

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model.encoding import Encoding
from fuzzylab.model.variables import Variable


class Activation(StrEnum):
    SIGMOID = "sigmoid"
    TANH = "tanh"
    LINEAR = "linear"


@dataclass(frozen=True, slots=True)
class Layer:
    """activation(weights · values + biases), with a row of weights per neuron."""

    weights: tuple[tuple[float, ...], ...]
    biases: tuple[float, ...]
    activation: Activation

    def __post_init__(self) -> None:
        if len(self.weights) != len(self.biases) or len(set(map(len, self.weights))) != 1:
            raise FuzzyLabError("A layer needs a bias and a full row of weights for each neuron.")
        if not all(map(isfinite, chain(self.biases, *self.weights))):
            raise FuzzyLabError("Weights must be finite numbers.")


@dataclass(frozen=True, slots=True)
class Scaling:
    """The neurons see (value - centre) / spread."""

    centre: float
    spread: float

    def __post_init__(self) -> None:
        if not (isfinite(self.centre) and isfinite(self.spread) and self.spread):
            raise FuzzyLabError("A scaling needs a finite centre and a spread other than zero.")


@dataclass(frozen=True, slots=True)
class Network:
    """Its variables have ranges but no terms. The last layer is the output layer."""

    name: str
    inputs: tuple[Variable, ...]
    outputs: tuple[Variable, ...]
    layers: tuple[Layer, ...]
    input_scalings: tuple[Scaling, ...]
    output_scalings: tuple[Scaling, ...]
    encoding: Encoding | None = None
    description: str = ""

    def __post_init__(self) -> None:
        given = [len(self.inputs), *(len(layer.biases) for layer in self.layers)]
        taken = [*(len(layer.weights[0]) for layer in self.layers), len(self.outputs)]
        scaled = [len(self.input_scalings), len(self.output_scalings)]
        if not self.layers or given != taken or scaled != [given[0], given[-1]]:
            raise FuzzyLabError("The network's layers do not fit each other and its variables.")
        if self.encoding is not None:
            self.encoding.check_fits(len(self.inputs), len(self.outputs))
