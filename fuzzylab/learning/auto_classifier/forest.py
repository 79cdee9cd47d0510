"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), grown side by side in arrays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.progress import checkpoint

MOST_DEPTH = 32
# How many random cuts compete at a node: the root of the number of inputs, within these bounds.
FEWEST_CUTS, MOST_CUTS = 3, 24
GUIDED_CUTS = 16
_STEPS_BETWEEN_SWEEPS = 4

Singles = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Forest:
    """Node n leads to `children[n]`, or to the next node if input `axes[n]` exceeds `cuts[n]`.

    The first `trees` nodes are the roots, and a leaf leads to itself. `shares` is (nodes, classes).
    `importance` is each input's share of the fall in Gini impurity.
    """

    trees: int
    axes: Rows
    cuts: Singles
    children: Rows
    shares: Singles
    importance: Array

    def predict(self, x: Array) -> Array:
        """Average the trees' shares of each class, (rows, classes)."""
        shares = np.empty((len(x), self.shares.shape[1]))
        for rows in row_blocks(len(x), self.trees * (8 + shares.shape[1] // 4)):
            leaves = self._leaves(np.ascontiguousarray(x[rows], np.float32))
            shares[rows] = self.shares.take(leaves, axis=0).sum(axis=0) / self.trees
            checkpoint()
        return shares

    def _leaves(self, x: Singles) -> Rows:
        """(trees, rows)"""
        nodes = np.repeat(np.arange(self.trees), len(x))
        offsets = np.tile(np.arange(len(x)) * x.shape[1], self.trees)
        leaves, places = nodes.copy(), np.arange(len(nodes))
        while len(nodes):
            for _ in range(_STEPS_BETWEEN_SWEEPS):
                is_above = x.take(offsets + self.axes.take(nodes)) > self.cuts.take(nodes)
                nodes = self.children.take(nodes) + is_above
            leaves[places] = nodes
            moving = np.flatnonzero(self.children.take(nodes) != nodes)
            nodes, offsets, places = nodes.take(moving), offsets.take(moving), places.take(moving)
        return leaves.reshape(self.trees, len(x))


def fit_forest(
    x: Array, y: Array, trees: int, rng: np.random.Generator, guide: Forest | None = None
) -> Forest:
    """Grow `trees` trees on all rows of `x` and one-hot `y`, until their leaves are pure.

    With a `guide`, more cuts compete, mostly on the inputs that it found important. Such trees
    find sharp thresholds among irrelevant inputs, where the others are better at smooth borders.
    """
    choices, tries = np.arange(x.shape[1]), int(np.clip(x.shape[1] ** 0.5, FEWEST_CUTS, MOST_CUTS))
    if guide is not None:
        chances = guide.importance**1.5
        choices = choices.repeat(np.ceil(chances / chances.sum() * 10 * len(choices)).astype(int))
        tries = max(tries, GUIDED_CUTS)
    values, labels = np.ascontiguousarray(x, np.float32), y.argmax(axis=1)
    rows = np.tile(labels.argsort(kind="stable"), trees)
    nodes = np.repeat(np.arange(trees), len(x))
    importance = np.full(x.shape[1], 1e-12)
    levels: list[list[NDArray[Any]]] = []
    first, count = 0, trees
    while count:
        level = _Level(values, labels, rows, nodes)
        gains, axes, cuts = level.best_cuts(choices, tries, rng)
        is_split = (gains > 0) & (len(levels) < MOST_DEPTH)
        importance += np.bincount(axes, gains * is_split, len(importance))
        lower = 2 * is_split.cumsum() - 2
        children = first + np.where(is_split, count + lower, level.nodes)
        order = level.nodes.argsort()
        parts = axes, np.where(is_split, cuts, np.inf), children, level.shares(y.shape[1])
        levels.append([part[order] for part in parts])

        # The rows of a node stay side by side and sorted by class, which `_Level` relies on.
        is_above, is_kept = level.is_above(axes, cuts), is_split.repeat(level.sizes)
        kept = np.r_[np.flatnonzero(is_kept & ~is_above), np.flatnonzero(is_kept & is_above)]
        rows, nodes = rows.take(kept), (lower.repeat(level.sizes) + is_above).take(kept)
        first, count = first + count, 2 * int(is_split.sum())
    axes, cuts, children, shares = map(np.concatenate, zip(*levels, strict=True))
    return Forest(trees, axes, cuts, children, shares, importance / importance.sum())


class _Level:
    """The nodes at one depth of all trees. A run is the rows of one class within a node."""

    def __init__(self, x: Singles, labels: Rows, rows: Rows, nodes: Rows) -> None:
        self._x, self._offsets, labels = x, rows * x.shape[1], labels.take(rows)
        starts_node = np.r_[True, nodes[1:] != nodes[:-1]]
        self._starts = np.flatnonzero(starts_node)
        self._runs = np.flatnonzero(starts_node | np.r_[True, labels[1:] != labels[:-1]])
        self._run_sizes = np.diff(self._runs, append=len(rows))
        self._run_nodes, self._run_labels = starts_node[self._runs].cumsum() - 1, labels[self._runs]
        self.nodes, self.sizes = nodes[self._starts], np.diff(self._starts, append=len(rows))

    def shares(self, classes: int) -> Singles:
        shares = np.zeros((len(self.nodes), classes), np.float32)
        shares[self._run_nodes, self._run_labels] = self._run_sizes / self.sizes[self._run_nodes]
        return shares

    def is_above(self, axes: Rows, cuts: Singles) -> NDArray[np.bool_]:
        return self._values(axes) > cuts.repeat(self.sizes)

    def best_cuts(
        self, choices: Rows, tries: int, rng: np.random.Generator
    ) -> tuple[Array, Rows, Singles]:
        """Each node's gain, input and threshold. The gain is zero where no cut was found."""
        count = len(self.nodes)
        best = np.zeros(count), np.zeros(count, np.intp), np.zeros(count, np.float32)
        is_mixed = np.bincount(self._run_nodes) > 1
        whole = self._purity(self._run_sizes, self.sizes)
        for _ in range(tries):
            axes = choices[rng.integers(len(choices), size=count)]
            values = self._values(axes)
            low, high = (own.reduceat(values, self._starts) for own in (np.minimum, np.maximum))
            cuts = low + (high - low) * rng.random(count, np.float32)
            above = np.add.reduceat(values > cuts.repeat(self.sizes), self._runs, dtype=np.int32)
            sizes = np.bincount(self._run_nodes, above)
            gains = self._purity(above, sizes) - whole + 1e-6
            gains += self._purity(self._run_sizes - above, self.sizes - sizes)
            is_better = is_mixed & (sizes > 0) & (gains > best[0])
            np.copyto(best[0], gains, where=is_better)
            np.copyto(best[1], axes, where=is_better)
            np.copyto(best[2], cuts, where=is_better)
            checkpoint()
        return best

    def _values(self, axes: Rows) -> Singles:
        return self._x.take(self._offsets + axes.repeat(self.sizes))

    def _purity(self, run_sizes: Rows, sizes: Rows | Array) -> Array:
        return np.bincount(self._run_nodes, run_sizes * run_sizes) / np.maximum(sizes, 1)
