"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), for steps and local detail.

All the trees grow together, a level at a time, so that numpy does the loops.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.folds import Folds
from fuzzylab.learning.auto.gaps import GaplessScaling
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.progress import checkpoint

TREES = 60
# Each tree goes without one in this many groups, which it can then judge.
BAGS = 5
LEAST_SPLIT_ROWS = 4
MOST_DEPTH = 24
MOST_TRIED_INPUTS = 12


@dataclass(frozen=True, eq=False)
class Forest:
    """Node t is the root of tree t.

    A row goes to the node `lefts`, or to the next one if its input `axes` exceeds `cuts`. A leaf
    leads to itself.
    """

    scaling: GaplessScaling
    axes: Rows
    cuts: Array
    lefts: Rows
    values: Array

    def predict(self, x: Array) -> Array:
        blocks = row_blocks(len(x), 16 * TREES)
        return np.concatenate([self.tree_predictions(x[rows]).mean(axis=0) for rows in blocks])

    def tree_predictions(self, x: Array) -> Array:
        """(trees, rows)"""
        flat, starts = self.scaling.forward(x).ravel(), np.arange(len(x)) * x.shape[1]
        nodes = np.repeat(np.arange(TREES)[:, None], len(x), axis=1)
        while True:
            checkpoint()
            moved = self.lefts[nodes] + (flat[starts + self.axes[nodes]] > self.cuts[nodes])
            if np.array_equal(moved, nodes):
                return self.values[nodes]
            nodes = moved


def fit_forest(
    scaling: GaplessScaling, x: Array, y: Array, folds: Folds, rng: np.random.Generator
) -> tuple[Forest, Array]:
    """Grow the trees, and predict each row by those that went without its group."""
    bags, groups = min(BAGS, folds.count), np.unique(folds.groups, return_inverse=True)[1]
    deals = [rng.permutation(folds.count)[groups] % bags for _ in range(TREES // bags)]
    unseen = np.array([deal == bag for deal in deals for bag in range(bags)])
    trees, rows = np.nonzero(~unseen)
    forest = Forest(scaling, *_grow(scaling.forward(x), y, trees, rows, rng))
    return forest, np.average(forest.tree_predictions(x), axis=0, weights=unseen)


def _grow(
    x: Array, y: Array, nodes: Rows, rows: Rows, rng: np.random.Generator
) -> tuple[Rows, Array, Rows, Array]:
    """`rows` are sorted by their `nodes`, which count from 0 in each level."""
    levels: list[tuple[Rows, Array, Rows, Array]] = []
    first = 0
    while len(rows):
        sizes = np.bincount(nodes)
        means = np.bincount(nodes, y[rows]) / sizes
        axes, cuts = np.zeros(len(sizes), np.intp), np.full(len(sizes), np.inf)
        is_open = (sizes >= LEAST_SPLIT_ROWS) & (len(levels) < MOST_DEPTH)
        rows, nodes = rows[is_open[nodes]], nodes[is_open[nodes]]
        if is_open.any():
            residuals = y[rows] - means[nodes]
            axes[is_open], cuts[is_open] = _best_cuts(x, rows, residuals, sizes[is_open], rng)
        is_split = np.isfinite(cuts)
        children = 2 * (is_split.cumsum() - 1)
        lefts = first + np.where(is_split, len(sizes) + children, np.arange(len(sizes)))
        levels.append((axes, cuts, lefts, means))
        first += len(sizes)
        rows, nodes = rows[is_split[nodes]], nodes[is_split[nodes]]
        nodes = children[nodes] + (x[rows, axes[nodes]] > cuts[nodes])
        order = nodes.argsort(kind="stable")
        rows, nodes = rows[order], nodes[order]
    axes, cuts, lefts, means = map(np.concatenate, zip(*levels, strict=True))
    return axes, cuts, lefts, means


def _best_cuts(
    x: Array, rows: Rows, residuals: Array, sizes: Rows, rng: np.random.Generator
) -> tuple[Rows, Array]:
    """Try a random cut of each input, or of some, in every node. A useless cut is infinite."""
    starts, inputs = sizes.cumsum() - sizes, x.shape[1]
    best_gains, best_cuts = np.zeros(len(sizes)), np.full(len(sizes), np.inf)
    best_axes, first_axes = np.zeros(len(sizes), np.intp), rng.integers(inputs, size=len(sizes))
    flat, places = x.ravel(), rows * inputs
    for turn in range(min(inputs, MOST_TRIED_INPUTS)):
        axes = (first_axes + turn * max(1, inputs // MOST_TRIED_INPUTS)) % inputs
        values = flat[places + axes.repeat(sizes)]
        cuts = rng.uniform(np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts))
        above = values > cuts.repeat(sizes)
        counts = np.add.reduceat(above, starts, dtype=np.intp)
        sums = np.add.reduceat(residuals * above, starts)
        gains = sums**2 / np.maximum(counts * (sizes - counts), 1)
        better = (gains > best_gains) & (counts > 0)
        best_gains[better], best_axes[better] = gains[better], axes[better]
        best_cuts[better] = cuts[better]
        checkpoint()
    return best_axes, best_cuts
