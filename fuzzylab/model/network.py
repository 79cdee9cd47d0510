"""A feed-forward network."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from math import isfinite
from typing import ClassVar

from fuzzylab.errors import FuzzyLabError
from fuzzylab.keywords import checks_keywords
from fuzzylab.model import coercion
from fuzzylab.model.base import Model
from fuzzylab.model.coercion import store
from fuzzylab.model.system import System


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
        rows = coercion.sequence(self.weights, "weights")
        store(self, "weights", tuple(coercion.numbers(row, "weights") for row in rows))
        store(self, "biases", coercion.numbers(self.biases, "biases"))
        store(self, "activation", coercion.choice(Activation, self.activation, "activation"))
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
        store(self, "centre", coercion.number(self.centre, "centre"))
        store(self, "spread", coercion.number(self.spread, "spread"))
        if not (isfinite(self.centre) and isfinite(self.spread) and self.spread):
            raise FuzzyLabError("A scaling needs a finite centre and a spread other than zero.")


@checks_keywords
@dataclass(frozen=True, slots=True)
class Network(Model):
    """Its variables have ranges but no terms. The last layer is the output layer."""

    layers: tuple[Layer, ...]
    input_scalings: tuple[Scaling, ...]
    output_scalings: tuple[Scaling, ...]

    noun: ClassVar[str] = "network"

    @property
    def systems(self) -> tuple[System, ...]:
        return ()

    @property
    def kind_title(self) -> str:
        return "Network"

    @property
    def work_per_row(self) -> int:
        return sum(len(layer.biases) * (len(layer.weights[0]) + 10) for layer in self.layers) // 4

    def numbers(self) -> Iterator[object]:
        for layer in self.layers:
            yield from (layer.weights, layer.biases, layer.activation)
        yield [(s.centre, s.spread) for s in self.input_scalings + self.output_scalings]

    def __post_init__(self) -> None:
        Model.__post_init__(self)
        store(self, "layers", coercion.items(self.layers, Layer, "layers"))
        for field in ("input_scalings", "output_scalings"):
            store(self, field, coercion.items(getattr(self, field), Scaling, field))
        given = [len(self.inputs), *(len(layer.biases) for layer in self.layers)]
        taken = [*(len(layer.weights[0]) for layer in self.layers), len(self.outputs)]
        scaled = [len(self.input_scalings), len(self.output_scalings)]
        if not self.layers or given != taken or scaled != [given[0], given[-1]]:
            raise FuzzyLabError("The network's layers do not fit each other and its variables.")
