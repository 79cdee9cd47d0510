"""Made-up inputs near the training rows, at which the teacher's answers are worth learning."""

from __future__ import annotations

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.learning.auto.scales import Frame, two_valued
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.progress import checkpoint

NEIGHBOURS = 12
REAL_SHARE = 0.15
SWAP_SHARE = 0.35
# How far a row moves, as a share of the way to its neighbour, and how much it is shaken.
REACH = (-0.7, 0.6)
JITTER = 0.5
LEAST_NEARNESS = 0.03


def practice_inputs(
    x: Array,
    frame: Frame,
    columns: list[range],
    metric: Array,
    count: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """`count` rows in random order, and a nearness that falls where real rows are unlikely to be.

    A row is a real one moved towards or away from a neighbour and shaken, or one with a column
    taken from another row, as in a designed experiment. Distances are scaled by `metric`.
    """
    places = frame.forward(x)
    squares = squared_distances(places * metric, places * metric).round(9)
    checkpoint()
    # Repeated rows are not neighbours of each other.
    squares[squares == 0] = squares.max() + 1e-9
    neighbours = squares.argpartition(min(NEIGHBOURS, len(x)) - 1, axis=1)[:, :NEIGHBOURS]
    spacing = squares.min(axis=1)
    checkpoint()

    origins = np.resize(rng.permutation(len(x)), count)
    partners = neighbours[origins, rng.integers(neighbours.shape[1], size=count)]
    way = places[partners] - places[origins]
    kind = rng.random((count, 1))
    shake = JITTER * rng.standard_normal(way.shape) * np.abs(way)
    moved = np.where(two_valued(x), 0.0, rng.uniform(*REACH, (count, 1)) * way + shake)
    made = places[origins] + np.where(kind > REAL_SHARE + SWAP_SHARE, moved, 0.0)

    owner = np.repeat(np.arange(len(columns)), [len(variables) for variables in columns])
    swapped = (owner == rng.integers(len(columns), size=(count, 1))) & (kind < SWAP_SHARE)
    made = np.where(swapped, places[rng.integers(len(x), size=count)], made)
    low, high = places.min(axis=0), places.max(axis=0)
    made = made.clip(low - 0.1 * (high - low), high + 0.1 * (high - low))

    remoteness = np.empty(count)
    for rows in row_blocks(count, 8 * len(x)):
        remoteness[rows] = squared_distances(made[rows] * metric, places * metric).min(axis=1)
        checkpoint()
    remoteness /= spacing[origins] + np.quantile(spacing, 0.75)
    return frame.inverse(made), np.maximum(1 / (1 + remoteness), LEAST_NEARNESS)
