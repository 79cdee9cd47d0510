"""How far a trained model can be trusted: prediction intervals, and where its data lies.

Both take the model's own variables, as `evaluate` does. Intervals describe the errors of one exact
model, so any edit that changes its numbers withdraws them, and undoing it brings them back.
"""

from __future__ import annotations

from hashlib import blake2b
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.model import Model
from fuzzylab.model.base import cached_on_model
from fuzzylab.model.training_record import Support

COVERAGE = 0.95
# A value this share of the span beyond the last training row is not yet an extrapolation.
SPAN_TOLERANCE = 0.02
BLOCK_ROWS = 2048


def has_intervals(model: Model) -> bool:
    calibration = model.record.calibration
    return (
        calibration is not None
        and len(calibration.margins) == len(model.outputs)
        and calibration.fingerprint == fingerprint(model)
    )


def intervals_withdrawn(model: Model) -> bool:
    """Whether the model had intervals and was edited since."""
    return model.record.calibration is not None and not has_intervals(model)


def intervals(model: Model, x: Array, y: Array) -> tuple[Array, Array] | None:
    """The ends of the 95% intervals around `y = evaluate(model, x)`, each (rows, outputs)."""
    if not (model.record.calibration and has_intervals(model)):
        return None
    distance = distance_from_data(model, x)
    half = np.column_stack(
        [
            np.interp(output, margin.levels, margin.widths) + margin.growth * distance
            for output, margin in zip(y.T, model.record.calibration.margins, strict=True)
        ]
    )
    return y - half, y + half


def support_of(model: Model) -> Support | None:
    support = model.record.support
    return support if support and len(support.lows) == len(model.inputs) else None


def is_supported(model: Model, x: Array) -> NDArray[np.bool_]:
    """False for each row known to be an extrapolation; an untrained model has none."""
    return ~(distance_from_data(model, x) > 0)


def distance_from_data(model: Model, x: Array) -> Array:
    """How far each row is outside the training data, in spans: 0 inside, NaN if incomplete."""
    distance = np.zeros(len(x))
    if (support := support_of(model)) is None:
        return distance
    centres, radii = np.array(support.centres), np.array(support.radii)
    for start in range(0, len(x), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        # Clipping keeps the squares of absurd inputs finite.
        unit = in_spans(x[rows], np.array(support.lows), np.array(support.highs)).clip(-1e9, 1e9)
        beyond_balls = (np.sqrt(squared_distances(centres, unit)) - radii[:, None]).min(axis=0)
        beyond_spans = np.abs(unit - 0.5).max(axis=1) - 0.5 - SPAN_TOLERANCE
        distance[rows] = np.maximum(beyond_balls, beyond_spans).clip(min=0)
    return distance


def in_spans(x: Array, lows: Array, highs: Array) -> Array:
    with np.errstate(over="ignore"):
        return (x - lows) / np.where(highs > lows, highs - lows, 1.0)


@cached_on_model
def fingerprint(model: Model) -> str:
    """A digest of everything that decides the model's outputs; names and units do not."""
    digest = blake2b(digest_size=8)
    holds = [(k, *v.hold) for k, v in enumerate(model.inputs + model.outputs) if v.hold]
    for part in chain(model.numbers(), holds):
        digest.update(part.encode() if isinstance(part, str) else _bytes_of(part))
    return digest.hexdigest()


def _bytes_of(numbers: object) -> bytes:
    # Adding zero turns -0.0, which a file may not keep, into 0.0.
    return (np.array(numbers, float) + 0.0).astype("<f8").tobytes()
