"""The two ways into every program."""

from collections.abc import Sequence
from math import isfinite, isnan, nan
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fuzzylab.formats.code.routines.declarations import (
        FALLBACK_COUNT,
        FALLBACKS,
        HAS_FALLBACKS,
        INPUT_COUNT,
        OUTPUT_COUNT,
        decode,
        encode,
        infer,
    )


def evaluate_row(inputs: Sequence[float], outputs: list[float]) -> None:
    for i in range(INPUT_COUNT):
        if not isfinite(inputs[i]):
            for o in range(OUTPUT_COUNT):
                outputs[o] = nan
            return
    infer(inputs, outputs)
    if HAS_FALLBACKS:
        for k in range(FALLBACK_COUNT):
            if isnan(outputs[FALLBACKS[k].output]):
                outputs[FALLBACKS[k].output] = FALLBACKS[k].value


def predict_row(columns: Sequence[float], targets: list[float]) -> None:
    inputs = [0.0] * INPUT_COUNT
    outputs = [0.0] * OUTPUT_COUNT
    encode(columns, inputs)
    evaluate_row(inputs, outputs)
    decode(outputs, targets)
