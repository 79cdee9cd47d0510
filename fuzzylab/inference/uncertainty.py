"""How far a trained model can be trusted: prediction intervals, and where its data lies.

Both take the model's own variables, as `evaluate` does. Intervals describe the errors of one exact
model, so any edit that changes its numbers withdraws them, and undoing it brings them back.
"""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from fuzzylab.model.encoding import Support
from fuzzylab.model.identity_cache import cached_by_identity
from fuzzylab.model.network import Network
from fuzzylab.model.shapes import Array
from fuzzylab.model.system import System

# A value this share of the span beyond the last training row is not yet an extrapolation.
SPAN_TOLERANCE = 0.02
BLOCK_ROWS = 2048


def has_intervals(model: System | Network) -> bool:
    calibration = model.encoding.calibration if model.encoding else None
    return (
        calibration is not None
        and len(calibration.margins) == len(model.outputs)
        and calibration.fingerprint == fingerprint(model)
    )


def intervals_withdrawn(model: System | Network) -> bool:
    """Whether the model had intervals and was edited since."""
    return bool(model.encoding and model.encoding.calibration) and not has_intervals(model)


def intervals(model: System | Network, x: Array, y: Array) -> tuple[Array, Array] | None:
    """The ends of the 95% intervals around `y = evaluate(model, x)`, each (rows, outputs)."""
    if not (model.encoding and model.encoding.calibration and has_intervals(model)):
        return None
    distance = distance_from_data(model, x)
    half = np.column_stack(
        [
            np.interp(output, margin.levels, margin.widths) + margin.growth * distance
            for output, margin in zip(y.T, model.encoding.calibration.margins, strict=True)
        ]
    )
    return y - half, y + half


def support_of(model: System | Network) -> Support | None:
    support = model.encoding.support if model.encoding else None
    return support if support and len(support.lows) == len(model.inputs) else None


def supported(model: System | Network, x: Array) -> NDArray[np.bool_]:
    """False for each row known to be an extrapolation; an untrained model has none."""
    return ~(distance_from_data(model, x) > 0)


def distance_from_data(model: System | Network, x: Array) -> Array:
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


def squared_distances(a: Array, b: Array) -> Array:
    """Between the rows of `a` and of `b`, shaped (len(a), len(b))."""
    squares = (-2 * a) @ b.T
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.maximum(squares, 0, out=squares)


@cached_by_identity
def fingerprint(model: System | Network) -> str:
    """A digest of everything that decides the model's outputs; names and units do not."""
    digest = blake2b(digest_size=8)
    for part in _network_parts(model) if isinstance(model, Network) else _system_parts(model):
        digest.update(part.encode() if isinstance(part, str) else _bytes_of(part))
    return digest.hexdigest()


def _bytes_of(numbers: object) -> bytes:
    # Adding zero turns -0.0, which a file may not keep, into 0.0.
    return (np.array(numbers, float) + 0.0).astype("<f8").tobytes()


def _network_parts(network: Network) -> Iterator[object]:
    for layer in network.layers:
        yield from (layer.weights, layer.biases, layer.activation)
    yield [(s.centre, s.spread) for s in network.input_scalings + network.output_scalings]


def _system_parts(system: System) -> Iterator[object]:
    yield from (system.and_method, system.or_method, system.defuzzifier)
    for output in system.outputs:
        yield from ((c.offset, *c.slopes) for c in output.consequents)
        if output.terms:
            yield from (system.implication, system.aggregation)
            yield (output.low, output.high, system.resolution or 0)
    for variable in system.inputs + system.outputs:
        for term in variable.terms:
            yield from (term.shape, term.parameters)
            if term.lower:
                yield (term.lower.scale, term.lower.left_lag, term.lower.right_lag)
    for rule in system.rules:
        if rule.enabled:
            yield from (rule.connective, rule.weight)
            yield [clause or (-1, 0, 0) for clause in rule.conditions + rule.conclusions]
