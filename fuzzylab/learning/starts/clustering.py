"""Cluster centres. Points are (rows, columns), already scaled by the caller."""

from __future__ import annotations

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.progress import checkpoint

# Subtractive clustering compares every pair of points, so a longer table is sampled.
SUBTRACTIVE_ROWS = 4_000
_ACCEPT, _REJECT, _SQUASH = 0.5, 0.15, 1.25
_ITERATIONS = 100


def fuzzy_c_means(
    points: Array, count: int, rng: np.random.Generator, tolerance: float = 1e-5
) -> tuple[Array, Array]:
    """Centres, and each cluster's standard deviation along each column, with exponent 2."""
    centres = _spread_points(points, count, rng)
    previous = np.inf
    for _ in range(_ITERATIONS):
        mass, objective = np.zeros((len(centres), 1)), 0.0
        sums, squares = np.zeros_like(centres), np.zeros_like(centres)
        for rows in row_blocks(len(points), len(centres)):
            distances = np.maximum(squared_distances(centres, points[rows]), 1e-30)
            nearness = 1 / distances
            weights = (nearness / nearness.sum(axis=0)) ** 2
            objective += float(np.vdot(weights, distances))
            mass += weights.sum(axis=1, keepdims=True)
            sums += weights @ points[rows]
            squares += weights @ points[rows] ** 2
            checkpoint()
        centres = sums / mass
        if previous - objective <= tolerance * objective:
            break
        previous = objective
    return centres, np.sqrt(np.maximum(squares / mass - centres**2, 0.0))


def subtractive(points: Array, radius: float, rng: np.random.Generator) -> Array:
    """Chiu's (1994) centres, in order of falling potential, for points scaled to [0, 1]."""
    if len(points) > SUBTRACTIVE_ROWS:
        points = points[rng.choice(len(points), SUBTRACTIVE_ROWS, replace=False)]
    scaled = points / radius
    potential = np.empty(len(points))
    for rows in row_blocks(len(points), len(points)):
        potential[rows] = np.exp(-4 * squared_distances(scaled[rows], scaled)).sum(axis=1)
        checkpoint()
    first = potential.max()
    nearest = np.full(len(points), np.inf)
    chosen = []
    while (ratio := potential.max() / first) > _REJECT:
        # Rounding makes the choice between equal potentials independent of the units.
        best = int((potential / first).round(10).argmax())
        if ratio > _ACCEPT or ratio + np.sqrt(nearest[best]) >= 1:
            chosen.append(best)
            squares = squared_distances(scaled[[best]], scaled)[0]
            potential -= potential[best] * np.exp(-4 * squares / _SQUASH**2)
            nearest = np.minimum(nearest, squares)
        potential[best] = 0.0
        checkpoint()
    return points[chosen]


def _spread_points(points: Array, count: int, rng: np.random.Generator) -> Array:
    """k-means++: each further point is drawn in proportion to its squared distance."""
    chosen = [int(rng.integers(len(points)))]
    nearest = np.full(len(points), np.inf)
    while len(chosen) < count:
        offsets = points - points[chosen[-1]]
        nearest = np.minimum(nearest, np.einsum("pd,pd->p", offsets, offsets))
        running = nearest.cumsum()
        if running[-1] == 0:
            break
        chosen.append(int(running.searchsorted(rng.random() * running[-1], side="right")))
        checkpoint()
    return points[chosen]
