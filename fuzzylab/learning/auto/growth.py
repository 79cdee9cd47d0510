"""Add rules by splitting those whose residuals show the most structure."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.rule_base import RuleBase, with_ones

GROWTH = 1.45
# An input that a rule ignores needs a little sharpness before any gradient can reach it.
SEED_SHARPNESS = 0.15
# A side's gain is shrunk as if it had this many more rows, so that no cut chases one or two.
SHRINKAGE_ROWS = 5
# A new term's width, in standard deviations of its side of the cut.
WIDTH = 1.4
# Rows where a rule hardly fires take no part in the search for its cut.
LEAST_SHARE = 0.02


def next_size(rules: int, most: int) -> int:
    size = max(rules + 1, round(rules * GROWTH))
    return most if size * GROWTH**0.5 > most else size


def split_rules(rules: RuleBase, examples: Examples, size: int) -> RuleBase:
    """Grow to `size` rules. A split rule becomes two, one on each side of its best cut."""
    u, residuals = examples.x[rules.active], examples.residuals(rules)
    importance = np.mean(examples.weights**2, axis=0)
    orders = u.argsort(axis=1, kind="stable")
    splits = [
        _best_cut(u, orders, residuals * examples.weights, share, importance)
        for share in rules.shares(examples.x)
    ]
    parents = np.argsort([-gain for gain, *_ in splits])[: size - len(rules)]
    larger = rules.take(np.concatenate([np.arange(len(rules)), parents]))
    sharpness, centres = (
        np.where(larger.sharpness, larger.sharpness, SEED_SHARPNESS),
        larger.centres,
    )
    for child, parent in enumerate(parents, len(rules)):
        _, axis, middles, widths = splits[parent]
        pair = [parent, child]
        sharpness[pair, axis] = np.maximum(abs(sharpness[parent, axis]), 1 / widths)
        centres[pair, axis] = middles
    return replace(larger, sharpness=sharpness, centres=centres)


def _best_cut(
    u: Array, orders: Rows, weighted_residuals: Array, share: Array, importance: Array
) -> tuple[float, int, Array, Array]:
    """Find the cut where two planes would beat one by most.

    Returns its gain and axis, and the centres and widths of terms for its two sides.
    """
    mass = share * importance + 1e-12
    centred = u - (u @ mass / mass.sum())[:, None]
    variances, axes = np.linalg.eigh((centred * mass) @ centred.T / mass.sum())
    # With uncorrelated inputs, the gains of the coefficients of a plane add up.
    basis = with_ones((axes / np.sqrt(variances + 0.01 * variances.mean() + 1e-6)).T @ centred)
    scores = np.vstack([basis * (share * own) for own in weighted_residuals]).T
    squares = np.tile(basis * basis * mass, (len(weighted_residuals), 1)).T
    least = SHRINKAGE_ROWS * importance.mean()
    best = -1.0, 0, 0
    orders = orders[(share >= LEAST_SHARE * share.max())[orders]].reshape(len(u), -1)
    if orders.shape[1] < 2:
        return 0.0, 0, u[0, orders[0]] + [-0.1, 0.1], np.full(2, 0.1)
    for axis, order in enumerate(orders):
        left, size = scores[order].cumsum(axis=0), squares[order].cumsum(axis=0)
        gains = (left**2 / (size + least) + (left[-1] - left) ** 2 / (size[-1] - size + least)).sum(
            axis=1
        )
        gains = gains[:-1] * (np.diff(u[axis, order]) > 0)
        best = max(best, (float(gains.max()), axis, int(gains.argmax()) + 1))
    gain, axis, cut = best
    sides = np.split(orders[axis], [cut])
    middles = np.array([np.average(u[axis, own], weights=mass[own]) for own in sides])
    spreads = np.sqrt(
        [
            np.average((u[axis, own] - m) ** 2, weights=mass[own])
            for own, m in zip(sides, middles, strict=True)
        ]
    )
    return gain, axis, middles, WIDTH * np.maximum(spreads, (middles[1] - middles[0]) / 5 + 1e-3)
