"""Adam (Kingma and Ba 2015), which places rules far sooner than Levenberg-Marquardt does.

scipy's L-BFGS-B is about as good on short tables, but it cannot use mini-batches. On 100,000 rows
it doubled the training time, and on a subsample of them it raised the error by half or more.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.learning.auto.fitting import Examples, prior_precisions
from fuzzylab.learning.auto.rule_base import LEAST_LOG_SHARE, RuleBase, with_ones
from fuzzylab.progress import checkpoint

BATCH_ROWS = 384
LEARNING_RATE = 0.05
# Shares do not show how faintly all rules fire at a far row, but in the system they would round to
# zero. Below this log strength a row pulls its rule closer, by this share of the mean error.
FAINT_LOG_STRENGTH, FAINT_PULL = -100.0, 0.05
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
        strongest = shares.max(axis=0)
        shares -= strongest
        np.exp(np.maximum(shares, LEAST_LOG_SHARE, out=shares), out=shares)
        shares *= 1 / shares.sum(axis=0)

        local = rules.deviations @ u
        blended = np.einsum("orn,rn->on", local, shares)
        residuals = blended + rules.trend @ x - self._y[:, rows]
        weighted_residuals = residuals * self._weights[:, rows]
        into.trend[:] = weighted_residuals @ x.T
        weighted = shares * weighted_residuals[:, None]
        into.deviations[:] = weighted @ u.T
        local -= blended[:, None]
        local *= weighted
        error = float(np.vdot(residuals, weighted_residuals))
        if strongest.min() < FAINT_LOG_STRENGTH:
            local[0] -= shares * (strongest < FAINT_LOG_STRENGTH) * (FAINT_PULL * error / len(x.T))
        sums = (local @ powers.T).sum(axis=0)
        of_squares, of_inputs, total = sums[:, :inputs], sums[:, inputs:-1], sums[:, -1:]
        about_centres = of_inputs - centres * total
        into.centres[:] = precision * about_centres
        into.sharpness[:] = rules.sharpness * (centres * (of_inputs + about_centres) - of_squares)
        return error


def train_by_adam(
    rules: RuleBase,
    examples: Examples,
    steps: int,
    rng: np.random.Generator,
    sparsity_penalty: float = 0.0,
) -> RuleBase:
    """Train all parameters on mini-batches of `examples`, which must be in random order.

    The learning rate falls to zero over the last half of the steps. Each condition adds about
    `sparsity_penalty` to the mean squared error, which fades the conditions that do not help.

    Steps are in proportion to each rule's region, and its planes turn about that region's middle,
    so that a narrow rule learns as readily as a wide one.
    """
    # Single precision needs weights near 1.
    unit = float(np.sqrt(np.mean(examples.weights**2)))
    examples = replace(examples, weights=examples.weights / unit)
    batches, size = Batches(examples, rules), min(BATCH_ROWS, len(examples))
    vector = rules.vector.astype(np.float32)
    gradient, first_moment, second_moment = np.zeros((3, len(vector)), np.float32)
    current, gradients = rules.with_vector(vector), rules.with_vector(gradient)
    means, spreads = rules.regions(examples.x)
    prior = (prior_precisions(rules, spreads) / examples.y.size).astype(np.float32)
    slope_sizes = np.pad(1 / spreads, ((0, 0), (0, 1)), constant_values=1)
    sizes = rules.pack(1 / spreads, spreads, 1, slope_sizes).astype(np.float32)
    move = np.zeros_like(vector)
    slopes, offsets = gradients.deviations[..., :-1], gradients.deviations[..., -1:]
    moves = rules.with_vector(move).deviations
    sparsity_penalty *= size * len(examples.y) / 2 / unit**2
    for step, start in enumerate(rng.integers(len(examples) - size + 1, size=steps).tolist()):
        error = batches.gradient(current, slice(start, start + size), gradients)
        gradient += error * prior * vector
        if sparsity_penalty:
            sharpness = current.sharpness
            gradients.sharpness[:] += sparsity_penalty * sharpness / (sharpness * sharpness + 0.02)
        slopes -= offsets * means
        first_moment += 0.1 * (gradient - first_moment)
        second_moment += 0.01 * (gradient * gradient - second_moment)
        rate = LEARNING_RATE * min(1, 2 - 2 * step / steps) * (1 - 0.99 ** (step + 1)) ** 0.5
        np.divide(rate * sizes * first_moment, np.sqrt(second_moment) + 1e-12, out=move)
        moves[..., -1] -= (moves[..., :-1] * means).sum(axis=-1)
        vector -= move
        if step % _CHECKPOINT_STEPS == 0:
            checkpoint()
    return rules.with_vector(vector.astype(float))
