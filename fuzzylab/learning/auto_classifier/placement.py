"""Place a given number of rules on examples, and train them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.rule_base import RuleBase
from fuzzylab.learning.auto_classifier.descent import Descent
from fuzzylab.learning.auto_classifier.distillation import Source
from fuzzylab.progress import checkpoint

# Rules use only the most important inputs, and fewer still in conditions and their own slopes.
MOST_USED, MOST_ACTIVE = 100, 16
# A step with more parameters than this takes much longer, so fewer are taken.
USUAL_PARAMETERS = 4500
# More examples than this deserve more steps.
USUAL_EXAMPLES = 20_000
SEED_ROWS, SEED_ROUNDS = 3000, 6


class Placement:
    """Trains on the inputs that `source` finds important, and gives rules on all the inputs."""

    def __init__(self, source: Source, examples: Examples, rng: np.random.Generator) -> None:
        teacher, self._inputs, self._rng = source.teacher, len(examples.x), rng
        self._used = np.argsort(-teacher.importance, kind="stable")[:MOST_USED]
        self.active = self._used[:MOST_ACTIVE]
        self._importance = teacher.importance[self.active]
        self._examples = replace(examples, x=examples.x[self._used])
        ends = np.array([source.x.min(axis=0), source.x.max(axis=0)])
        self._lows, self._highs = teacher.scaling.forward(ends)[:, self.active]
        checkpoint()
        self._descent = Descent(self._examples, self._lows, self._highs)

    def seed_rules(self, size: int) -> RuleBase:
        """Put a rule on each cluster of examples that are near each other and of like classes."""
        sample = self._examples[:SEED_ROWS]
        u, metric = (
            sample.x[: len(self.active)].T,
            np.sqrt(self._importance / self._importance.sum()),
        )
        members = _clusters(np.hstack([u * metric, sample.y.T]), size, self._rng)
        centres = members @ u
        spreads = np.sqrt(members @ u**2 - centres**2 + 0.2)
        deviations = np.zeros((len(sample.y), len(members), len(self.active) + 1))
        deviations[..., -1] = np.log(sample.y @ members.T + 0.02)
        trend = np.zeros((len(sample.y), self._inputs + 1))
        centres = centres.clip(self._lows, self._highs)
        return RuleBase(self.active, 1.5 * metric / spreads, centres, trend, deviations)

    def train(self, rules: RuleBase, usual_steps: int, pace: float = 1.0) -> RuleBase:
        columns = [*self._used, -1]
        narrow = replace(rules, active=np.arange(len(self.active)), trend=rules.trend[:, columns])
        length = np.clip(len(self._examples) / USUAL_EXAMPLES, 1, 3)
        length *= min(1, USUAL_PARAMETERS / len(narrow.vector)) ** 0.7
        trained = self._descent.train(narrow, round(usual_steps * length), pace, self._rng)
        trend = np.zeros_like(rules.trend)
        trend[:, columns] = trained.trend
        return replace(trained, active=self.active, trend=trend)


def _clusters(points: Array, count: int, rng: np.random.Generator) -> Array:
    """k-means++ (Arthur and Vassilvitskii 2007): (clusters, points) weights that take the means."""
    chosen, nearest = [], np.full(len(points), 1e9)
    for _ in range(count):
        chosen.append(rng.choice(len(points), p=nearest / nearest.sum()))
        nearest = np.minimum(nearest, squared_distances(points, points[chosen[-1:]])[:, 0] + 1e-9)
    centres = points[chosen]
    for _ in range(SEED_ROUNDS):
        owners = squared_distances(points, centres).argmin(axis=1)
        members = (np.unique(owners)[:, None] == owners).astype(float)
        members /= members.sum(axis=1, keepdims=True)
        centres = members @ points
        checkpoint()
    return members
