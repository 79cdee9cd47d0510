"""Synthetic samples near the training rows, for the teachers to label."""

from __future__ import annotations

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.learning.auto.gaps import GaplessScaling
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.learning.preparation.scaling import is_binary
from fuzzylab.progress import checkpoint

NEIGHBOURS = 12
REAL_SHARE = 0.15
SWAP_SHARE = 0.35
# How far a row moves, as a share of the way to its neighbour, and how much it is jittered.
REACH = (-0.7, 0.6)
JITTER = 0.5
LEAST_PROXIMITY = 0.03


def synthetic_inputs(
    x: Array,
    scaling: GaplessScaling,
    columns: list[range],
    metric: Array,
    count: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Draw `count` rows in random order, each with a proximity that falls away from real rows.

    A row is a real one moved towards or away from a neighbour and jittered, or one with a column
    taken from another row, as in a designed experiment. Distances are scaled by `metric`.
    """
    standard = scaling.forward(x)
    squares = squared_distances(standard * metric, standard * metric).round(9)
    checkpoint()
    # Repeated rows are not neighbours of each other.
    squares[squares == 0] = squares.max() + 1e-9
    neighbours = squares.argpartition(min(NEIGHBOURS, len(x)) - 1, axis=1)[:, :NEIGHBOURS]
    spacing = squares.min(axis=1)
    checkpoint()

    origins = np.resize(rng.permutation(len(x)), count)
    partners = neighbours[origins, rng.integers(neighbours.shape[1], size=count)]
    displacement = standard[partners] - standard[origins]
    checkpoint()
    kind = rng.random((count, 1))
    jitter = JITTER * rng.standard_normal(displacement.shape) * np.abs(displacement)
    checkpoint()
    moved = np.where(is_binary(x), 0.0, rng.uniform(*REACH, (count, 1)) * displacement + jitter)
    synthetic = standard[origins] + np.where(kind > REAL_SHARE + SWAP_SHARE, moved, 0.0)

    checkpoint()
    owner = np.repeat(np.arange(len(columns)), [len(variables) for variables in columns])
    swapped = (owner == rng.integers(len(columns), size=(count, 1))) & (kind < SWAP_SHARE)
    synthetic = np.where(swapped, standard[rng.integers(len(x), size=count)], synthetic)
    checkpoint()
    low, high = standard.min(axis=0), standard.max(axis=0)
    synthetic = synthetic.clip(low - 0.1 * (high - low), high + 0.1 * (high - low))

    remoteness = np.empty(count)
    for rows in row_blocks(count, 8 * len(x)):
        remoteness[rows] = squared_distances(synthetic[rows] * metric, standard * metric).min(
            axis=1
        )
        checkpoint()
    remoteness /= spacing[origins] + np.quantile(spacing, 0.75)
    return scaling.inverse(synthetic), np.maximum(1 / (1 + remoteness), LEAST_PROXIMITY)
