"""Lower the cross-entropy of rules whose outputs are logits, by Adam (Kingma and Ba 2015)."""

from __future__ import annotations

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.rule_base import LEAST_LOG_SHARE, RuleBase, with_ones
from fuzzylab.progress import checkpoint

BATCH_ROWS = 256
LEARNING_RATE = 0.03
# Logits span several units, so constants take longer steps than terms.
OFFSET_STEP = 3.0
# More slopes than this take shorter steps, or together they would throw the logits far off.
USUAL_SLOPES = 8
# Prior precisions about zero, for each example.
TREND_RIDGE, SLOPE_RIDGE, OFFSET_RIDGE = 3e-6, 3e-5, 6e-7
# Each condition costs about this much, which fades those that do not help.
SPARSITY_PENALTY = 1e-4
_CHECKPOINT_STEPS = 10


class Descent:
    """Trains rules on `examples` in random order, with no term centred beyond `lows` and `highs`.

    The rules' active inputs are the first ones. An example counts by the square of its weight.
    """

    def __init__(self, examples: Examples, lows: Array, highs: Array) -> None:
        self._bounds = lows.astype(np.float32), highs.astype(np.float32)
        self._x = np.ascontiguousarray(with_ones(examples.x), np.float32)
        self._y = np.ascontiguousarray(examples.y, np.float32)
        self._weights = (examples.weights[0] ** 2).astype(np.float32)

    def gradient(self, rules: RuleBase, rows: slice, into: RuleBase) -> None:
        """Write the gradient of the mean weighted cross-entropy of `rows`."""
        x, active = self._x[:, rows], len(rules.active)
        powers = np.concatenate([x[:active] ** 2, x[:active], x[-1:]])
        u, precision = powers[active:], rules.sharpness**2
        moment = precision * rules.centres
        constant = (moment * rules.centres).sum(axis=1, keepdims=True)
        shares = _normalise(np.hstack([precision / -2, moment, constant / -2]) @ powers)

        local = (rules.deviations.reshape(-1, len(u)) @ u).reshape(-1, *shares.shape)
        residuals = _normalise(np.einsum("orn,rn->on", local, shares) + rules.trend @ x)
        residuals -= self._y[:, rows]
        residuals *= self._weights[rows] / x.shape[1]
        into.trend[:] = residuals @ x.T
        by_share = np.einsum("orn,on->rn", local, residuals)
        np.multiply(residuals[:, None], shares, out=local)
        into.deviations[:] = (local.reshape(-1, x.shape[1]) @ u.T).reshape(into.deviations.shape)
        by_share -= np.einsum("rn,rn->n", by_share, shares)
        squares, firsts, total = np.split((by_share * shares) @ powers.T, [active, -1], axis=1)
        offsets = firsts - rules.centres * total
        into.centres[:] = precision * offsets
        into.sharpness[:] = rules.sharpness * (rules.centres * (firsts + offsets) - squares)

    def train(self, rules: RuleBase, steps: int, pace: float, rng: np.random.Generator) -> RuleBase:
        """Take `steps`, ever shorter in their later half. A condition that is left out stays out.

        `pace` scales the learning rate.
        """
        vector = rules.vector.astype(np.float32)
        gradient, mean, square = np.zeros((3, len(vector)), np.float32)
        current, gradients = rules.with_vector(vector), rules.with_vector(gradient)
        is_slope = np.arange(len(rules.active) + 1) < len(rules.active)
        crowding = min(1.0, (USUAL_SLOPES / len(self._x)) ** 0.5)
        own_steps = np.where(is_slope, crowding, OFFSET_STEP)
        lengths = pace * rules.pack(crowding, 1.0, crowding, own_steps).astype(np.float32)
        ridge = rules.pack(0.0, 0.0, TREND_RIDGE, np.where(is_slope, SLOPE_RIDGE, OFFSET_RIDGE))
        ridge = ridge.astype(np.float32)
        size = min(BATCH_ROWS, len(self._weights))
        starts = rng.integers(len(self._weights) - size + 1, size=steps).tolist()
        for step, start in enumerate(starts, 1):
            self.gradient(current, slice(start, start + size), gradients)
            gradient += ridge * vector
            sharpness = current.sharpness
            gradients.sharpness[:] += SPARSITY_PENALTY * sharpness / (sharpness**2 + 0.02)
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            rate = LEARNING_RATE * min(1, 2 - 2 * step / steps) * (1 - 0.99**step) ** 0.5
            vector -= rate * lengths * mean / (np.sqrt(square) + 1e-8)
            np.clip(current.centres, *self._bounds, out=current.centres)
            if step % _CHECKPOINT_STEPS == 0:
                checkpoint()
        return rules.with_vector(vector.astype(float))


def _normalise(logs: Array) -> Array:
    """A softmax down the columns, in place, that avoids slow denormal numbers."""
    logs -= logs.max(axis=0)
    np.exp(np.maximum(logs, LEAST_LOG_SHARE, out=logs), out=logs)
    logs /= logs.sum(axis=0)
    return logs
