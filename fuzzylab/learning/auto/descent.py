"""Stochastic gradient descent (Adam), which finds good places for rules far sooner than LM."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.learning.auto.fitting import Examples, prior_precisions
from fuzzylab.learning.auto.rule_base import LEAST_LOG_SHARE, RuleBase, with_ones
from fuzzylab.progress import checkpoint

BATCH_ROWS = 384
RATE = 0.05
_CHECKPOINT_STEPS = 50


class Batches:
    """Examples in single precision, with the powers of the inputs that every step needs."""

    def __init__(self, examples: Examples, rules: RuleBase) -> None:
        x = with_ones(examples.x)
        u = x[[*rules.active, -1]]
        self._x, self._powers = x.astype(np.float32), np.vstack([u[:-1] ** 2, u]).astype(np.float32)
        self._y, self._weights = (
            examples.y.astype(np.float32),
            (examples.weights**2).astype(np.float32),
        )

    def gradient(self, rules: RuleBase, rows: slice, into: RuleBase) -> float:
        """Write the gradient of half the weighted squared error of `rows`, and return that sum."""
        inputs, x, powers = len(rules.active), self._x[:, rows], self._powers[:, rows]
        u, centres, precision = powers[inputs:], rules.centres, rules.sharpness**2
        moment = precision * centres
        constant = (moment * centres).sum(axis=1, keepdims=True)
        shares = np.concatenate([precision / -2, moment, constant / -2], axis=1) @ powers
        shares -= shares.max(axis=0)
        np.exp(np.maximum(shares, LEAST_LOG_SHARE, out=shares), out=shares)
        shares *= 1 / shares.sum(axis=0)

        own = rules.deviations @ u
        blended = np.einsum("orn,rn->on", own, shares)
        misses = blended + rules.trend @ x - self._y[:, rows]
        pulls = misses * self._weights[:, rows]
        into.trend[:] = pulls @ x.T
        weighted = shares * pulls[:, None]
        into.deviations[:] = weighted @ u.T
        own -= blended[:, None]
        own *= weighted
        sums = (own @ powers.T).sum(axis=0)
        of_squares, of_inputs, total = sums[:, :inputs], sums[:, inputs:-1], sums[:, -1:]
        about_centres = of_inputs - centres * total
        into.centres[:] = precision * about_centres
        into.sharpness[:] = rules.sharpness * (centres * (of_inputs + about_centres) - of_squares)
        return float(np.vdot(misses, pulls))


def descended(
    rules: RuleBase, examples: Examples, steps: int, rng: np.random.Generator, toll: float = 0.0
) -> RuleBase:
    """The rate falls to zero over the last half of the steps. `examples` must be in random order.

    A condition adds up to `toll` to the mean squared error, which fades those that are idle.
    """
    # Single precision needs weights near 1.
    unit = float(np.sqrt(np.mean(examples.weights**2)))
    examples = replace(examples, weights=examples.weights / unit)
    batches, size = Batches(examples, rules), min(BATCH_ROWS, len(examples))
    vector = rules.vector.astype(np.float32)
    gradient, mean, square = np.zeros((3, len(vector)), np.float32)
    moving, slopes = rules.with_vector(vector), rules.with_vector(gradient)
    prior = (prior_precisions(rules) / examples.y.size).astype(np.float32)
    toll *= size * len(examples.y) / 2 / unit**2
    for step, start in enumerate(rng.integers(len(examples) - size + 1, size=steps).tolist()):
        error = batches.gradient(moving, slice(start, start + size), slopes)
        gradient += error * prior * vector
        if toll:
            sharpness = moving.sharpness
            slopes.sharpness[:] += toll * sharpness / (sharpness * sharpness + 0.02)
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient * gradient - square)
        rate = RATE * min(1, 2 - 2 * step / steps) * (1 - 0.99 ** (step + 1)) ** 0.5
        vector -= rate * mean / (np.sqrt(square) + 1e-12)
        if step % _CHECKPOINT_STEPS == 0:
            checkpoint()
    return rules.with_vector(vector.astype(float))
