"""Add rules by splitting those whose residuals show the most structure."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.rule_base import RuleBase, with_ones

GROWTH = 1.45
# An input that a rule ignores needs a little sharpness before any gradient can reach it.
SEED_SHARPNESS = 0.15


def next_size(rules: int, most: int) -> int:
    size = max(rules + 1, round(rules * GROWTH))
    return most if size * GROWTH**0.5 > most else size


def split_rules(rules: RuleBase, examples: Examples, size: int) -> RuleBase:
    """Grow to `size` rules. A split rule becomes two, side by side, that together act as it did."""
    u, residuals = examples.x[rules.active], examples.residuals(rules)
    importance = np.mean(examples.weights**2, axis=0)
    splits = [
        _best_split(u, residuals * examples.weights, share, importance)
        for share in rules.shares(examples.x)
    ]
    parents = np.argsort([-gain for gain, *_ in splits])[: size - len(rules)]
    larger = rules.take(np.concatenate([np.arange(len(rules)), parents]))
    sharpness, centres = (
        np.where(larger.sharpness, larger.sharpness, SEED_SHARPNESS),
        larger.centres,
    )
    for child, parent in enumerate(parents, len(rules)):
        _, axis, middle, deviation = splits[parent]
        pair = [parent, child]
        sharpness[pair, axis] = max(abs(sharpness[parent, axis]), 1.1 / deviation)
        centres[pair, axis] = middle - 0.8 * deviation, middle + 0.8 * deviation
    return replace(larger, sharpness=sharpness, centres=centres)


def _best_split(
    u: Array, weighted_residuals: Array, share: Array, importance: Array
) -> tuple[float, int, float, float]:
    """The gain, axis, position and spread of the cut where two planes would beat one by most."""
    mass = share * importance + 1e-12
    middle = u @ mass / mass.sum()
    deviation = np.sqrt((u - middle[:, None]) ** 2 @ mass / mass.sum() + 0.01)
    local = (u - middle[:, None]) / deviation[:, None]
    sides, basis = np.tanh(local) * share, with_ones(local)
    gains = (
        sum((((sides * residuals) @ basis.T) ** 2).sum(axis=1) for residuals in weighted_residuals)
        / mass.sum()
    )
    axis = int(np.argmax(gains))
    return float(np.max(gains)), axis, float(middle[axis]), float(deviation[axis])
