"""How the sum of a set's effects is judged. Scores and targets are (outputs, rows)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from fuzzylab.arrays import Array


@dataclass(frozen=True, eq=False)
class Loss:
    """The squared error of the scores themselves. `weights` say how much each row counts."""

    y: Array
    weights: Array

    # Whether one weighted least-squares fit is the whole answer.
    is_quadratic: ClassVar[bool] = True

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, y=self.y[:, rows], weights=self.weights[rows])

    def first_scores(self) -> Array:
        return self.y

    def predict(self, scores: Array) -> Array:
        return scores

    def by_row(self, scores: Array) -> Array:
        """Each row's deviance, without its weight."""
        return np.square(self.predict(scores) - self.y).sum(axis=0)

    def linearise(self, scores: Array) -> tuple[Array, Array]:
        """The working residuals, and the rows' weights, of a Gauss-Newton step from the scores."""
        return self.y - scores, self.weights

    def dispersion(self, deviance: float) -> float:
        """The deviance that one useless parameter would remove by chance."""
        return max(deviance / (self.weights.sum() * len(self.y)), 1e-8)

    def ridge(self, dispersion: float) -> float:
        """Effects are expected to be about the target's spread. The floor keeps rules from
        cancelling each other, which costs little even where there is no noise."""
        return dispersion + 1e-4 * self.weights.sum()

    def newton_step(self, strengths: Array, scores: Array, ridges: Array) -> Array:
        """The effects (rules, outputs) that minimise the loss as it is approximated at `scores`."""
        residuals, weights = self.linearise(scores)
        weighted = strengths * weights
        gram = weighted @ strengths.T + np.diag(ridges)
        return np.asarray(np.linalg.solve(gram, weighted @ (scores + residuals).T), float)


class FactorLoss(Loss):
    """The Poisson deviance of exp(score), so effects are factors but large values still count."""

    is_quadratic = False

    def first_scores(self) -> Array:
        return np.log((self.y + self.y.mean(axis=1, keepdims=True)) / 2)

    def predict(self, scores: Array) -> Array:
        return np.exp(np.minimum(scores, 30.0))

    def by_row(self, scores: Array) -> Array:
        mean = self.predict(scores)
        return 2 * (self.y * (np.log(self.y) - scores) - self.y + mean).sum(axis=0)

    def linearise(self, scores: Array) -> tuple[Array, Array]:
        # The floor keeps the step from a very small prediction short.
        mean = self.predict(scores)
        curvature = np.maximum(mean.mean(axis=0), 1e-3)
        return (self.y - mean) / curvature, self.weights * curvature


class ClassLoss(Loss):
    """The deviance of softmax(scores). `y` holds each class's share of each row."""

    is_quadratic = False

    def first_scores(self) -> Array:
        return np.zeros_like(self.y)

    def predict(self, scores: Array) -> Array:
        odds = np.exp(scores - scores.max(axis=0))
        return odds / odds.sum(axis=0)

    def by_row(self, scores: Array) -> Array:
        return -2 * (self.y * np.log(np.maximum(self.predict(scores), 1e-12))).sum(axis=0)

    def linearise(self, scores: Array) -> tuple[Array, Array]:
        """The classes share one curvature in each row, which is exact for two."""
        chances = self.predict(scores)
        curvature = np.maximum(1 - np.square(chances).sum(axis=0), 1e-3)
        return (self.y - chances) / curvature, self.weights * curvature

    def dispersion(self, deviance: float) -> float:
        return 1.0

    def ridge(self, dispersion: float) -> float:
        return 0.05

    def newton_step(self, strengths: Array, scores: Array, ridges: Array) -> Array:
        """`ridges` may also be (rules, classes)."""
        chances, rules, classes = self.predict(scores), len(strengths), len(scores)
        pulled = (chances[:, None] * strengths).reshape(classes * rules, -1)
        hessian = -(pulled * self.weights) @ pulled.T
        own = (pulled * self.weights) @ strengths.T
        for k, own_ridges in enumerate(np.broadcast_to(ridges.T, (classes, rules))):
            block = slice(k * rules, (k + 1) * rules)
            hessian[block, block] += own[block] + np.diag(own_ridges + 1e-6)
        centred = scores - (chances * scores).sum(axis=0)
        working = (self.y - chances + chances * centred) * self.weights
        return np.linalg.solve(hessian, (working @ strengths.T).ravel()).reshape(classes, rules).T
