"""Gaussian Sugeno rules as arrays, in standardised coordinates, with their derivatives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array
from fuzzylab.learning.auto.gaps import filled_share
from fuzzylab.learning.numerics.work import row_blocks

# Shares too small to matter would become denormal numbers, which are very slow.
LEAST_LOG_SHARE = -20.0
REGION_ROWS = 2500


@dataclass(frozen=True, eq=False)
class RuleBase:
    """Rule r fires with exp(-Σ (sharpness[r] × (u - centres[r]))² / 2), u being x[active].

    Its output o is trend[o] · (x, 1) + deviations[o, r] · (u, 1). A sharpness is one over a
    term's width, so zero leaves the input out of the rule. Rows lie along the last axis of `x`.
    """

    active: NDArray[np.intp]
    sharpness: Array
    centres: Array
    trend: Array
    deviations: Array

    @staticmethod
    def linear(active: NDArray[np.intp], trend: Array) -> RuleBase:
        premise = np.zeros((1, len(active)))
        return RuleBase(active, premise, premise, trend, np.zeros((len(trend), 1, len(active) + 1)))

    def __len__(self) -> int:
        return len(self.centres)

    @property
    def vector(self) -> Array:
        return self.pack(self.sharpness, self.centres, self.trend, self.deviations)

    def pack(self, *parts: Array | float) -> Array:
        """A value for each parameter, from one for each of the four arrays."""
        return np.concatenate(
            [
                np.broadcast_to(part, own.shape).ravel()
                for part, own in zip(parts, self._arrays, strict=True)
            ]
        )

    def with_vector(self, vector: NDArray[np.floating]) -> RuleBase:
        """Its arrays are views of `vector`."""
        parts: list[Any] = np.split(vector, np.cumsum([own.size for own in self._arrays])[:-1])
        shaped = (part.reshape(own.shape) for part, own in zip(parts, self._arrays, strict=True))
        return RuleBase(self.active, *shaped)

    def take(self, rules: NDArray[np.intp]) -> RuleBase:
        return replace(
            self,
            sharpness=self.sharpness[rules],
            centres=self.centres[rules],
            deviations=self.deviations[:, rules],
        )

    def log_strengths(self, x: Array) -> Array:
        """(rules, rows)"""
        u, precision = x[self.active], self.sharpness**2
        logs = np.hstack([-precision / 2, precision * self.centres]) @ np.vstack([u * u, u])
        logs -= (precision * self.centres**2).sum(axis=1, keepdims=True) / 2
        return logs

    def faintest(self, x: Array) -> float:
        """The log strength of the strongest rule, at the row where that is least."""
        blocks = row_blocks(x.shape[1], 2 * len(self))
        return min(float(self.log_strengths(x[:, rows]).max(axis=0).min()) for rows in blocks)

    def shares(self, x: Array) -> Array:
        """The strengths (rules, rows), normalised."""
        logs = self.log_strengths(x)
        logs -= logs.max(axis=0)
        shares = np.exp(np.maximum(logs, LEAST_LOG_SHARE, out=logs), out=logs)
        shares /= shares.sum(axis=0)
        return shares

    def regions(self, x: Array) -> tuple[Array, Array]:
        """The mean and the spread of the active inputs where each rule fires, (rules, active)."""
        u, shares = x[self.active, :REGION_ROWS], self.shares(x[:, :REGION_ROWS])
        shares /= shares.sum(axis=1, keepdims=True)
        means = shares @ u.T
        spreads = np.sqrt(np.abs(shares @ (u * u).T - means**2))
        # A rule reaches as far as its terms do, even where its own rows have a single value.
        reaches = np.minimum([filled_share(own) for own in u], 1 / (np.abs(self.sharpness) + 1e-9))
        return means, np.maximum(spreads, reaches).clip(max=1)

    def local_outputs(self, x: Array) -> Array:
        """Each rule's departure from the trend, (outputs, rules, rows)."""
        return self.deviations @ with_ones(x[self.active])

    def predict(self, x: Array) -> Array:
        """(outputs, rows)"""
        values = self.trend[:, :-1] @ x + self.trend[:, -1:]
        for rows in row_blocks(x.shape[1], 8 * len(self) + self.deviations[:, 0].size):
            blended = self.deviations.transpose(0, 2, 1) @ self.shares(x[:, rows])
            values[:, rows] += (blended * with_ones(x[self.active, rows])).sum(axis=1)
        return values

    def jacobians(self, x: Array, weights: Array) -> Iterator[tuple[NDArray[np.intp], Array]]:
        """For each output, the parameters that it depends on and its weighted derivatives by them.

        Single precision halves the cost of the products that follow, and steps need no more.
        """
        single = np.float32
        shares, own = self.shares(x), self.local_outputs(x)
        u = with_ones(x[self.active]).astype(single)
        offsets = u[:-1] - self.centres[:, :, None].astype(single)
        sharpness = self.sharpness[:, :, None].astype(single)
        indices = self.with_vector(np.arange(len(self.vector), dtype=float))
        for output, weight in enumerate(weights):
            parts = (
                indices.sharpness,
                indices.centres,
                indices.trend[output],
                indices.deviations[output],
            )
            jacobian = np.empty((sum(part.size for part in parts), x.shape[1]), single)
            blocks = np.split(jacobian, np.cumsum([part.size for part in parts])[:-1])
            by_sharpness, by_centre, by_trend, by_deviation = (
                block.reshape(*part.shape, x.shape[1])
                for block, part in zip(blocks, parts, strict=True)
            )
            weighted = shares * weight
            sensitivity = weighted * (own[output] - (shares * own[output]).sum(axis=0))
            np.multiply(sensitivity.astype(single)[:, None], offsets, out=by_centre)
            by_centre *= -sharpness
            np.multiply(by_centre, offsets, out=by_sharpness)
            by_centre *= -sharpness
            by_trend[:] = with_ones(x) * weight
            np.multiply(weighted.astype(single)[:, None], u, out=by_deviation)
            yield np.concatenate([part.ravel() for part in parts]).astype(np.intp), jacobian

    @property
    def _arrays(self) -> tuple[Array, ...]:
        return self.sharpness, self.centres, self.trend, self.deviations


def with_ones(x: Array) -> Array:
    return np.vstack([x, np.ones(x.shape[1])])
