"""A feed-forward network."""

from collections.abc import Sequence
from math import tanh
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fuzzylab.formats.code.routines.declarations import (
        INPUT_COUNT,
        INPUT_SCALINGS,
        OUTPUT_COUNT,
        OUTPUT_SCALINGS,
        feed_forward,
    )


def sigmoid_neuron(x: float) -> float:
    return 0.5 + 0.5 * tanh(0.5 * x)


def tanh_neuron(x: float) -> float:
    return tanh(x)


def linear_neuron(x: float) -> float:
    return x


def infer(inputs: Sequence[float], outputs: list[float]) -> None:
    scaled = [0.0] * INPUT_COUNT
    for i in range(INPUT_COUNT):
        scaled[i] = (inputs[i] - INPUT_SCALINGS[i].centre) / INPUT_SCALINGS[i].spread
    feed_forward(scaled, outputs)
    for o in range(OUTPUT_COUNT):
        outputs[o] = outputs[o] * OUTPUT_SCALINGS[o].spread + OUTPUT_SCALINGS[o].centre
