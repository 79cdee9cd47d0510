"""The student of the distillation: how many rules it has, their refinement and calibration."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.rule_base import RuleBase
from fuzzylab.learning.auto_classifier.distillation import DistillationSet
from fuzzylab.learning.auto_classifier.logistic import fit_logistic_path
from fuzzylab.learning.auto_classifier.logits import fit_scale, log_losses
from fuzzylab.learning.auto_classifier.placement import Placement
from fuzzylab.learning.auto_classifier.teacher import sample_rows

SIZES = (2, 4, 8, 16, 29)
# A rule must lower the loss on unseen rows by this share, and by this many nats over all rows.
RULE_PENALTY, RULE_PENALTY_NATS = 0.001, 0.05
# One logistic rule is as good as the teacher if it loses no more than this, likewise.
LINEAR_TOLERANCE, LINEAR_TOLERANCE_NATS = 0.01, 2.0
# On a long table it is fitted again, to as many rows as hold this many numbers.
LINEAR_NUMBERS, LINEAR_RIDGES = 1_500_000, (1.0, 0.1)
# Budgets count steps, not seconds, so a seed always gives the same model.
TRIAL_STEPS, FINAL_STEPS = 400, 2000
# Conditions less sharp than these are dropped, if that costs no more than so many rules do.
FADED_SHARPNESSES, PRUNING_RULES = (0.25, 0.08), 2
PRUNING_PACE = 0.3
# Folds are distilled, each from a share of the usual examples, until they hold out enough rows.
CALIBRATION_ROWS, FOLD_EXAMPLES_SHARE = 600, 0.35


class Student:
    """Fits rules to a distillation set. `linear` is the single rule of a logistic model."""

    def __init__(self, data: DistillationSet, rng: np.random.Generator) -> None:
        self._data, self._rng = data, rng
        self._placement = Placement(data.source, data.training, rng)
        self.linear = RuleBase.linear(self._placement.active, data.source.teacher.linear.planes)
        if not data.is_synthetic:
            # The teacher saw only a part of a long table.
            count = LINEAR_NUMBERS // sum(self.linear.trend.shape)
            rows = sample_rows(data.source.y, count, rng)
            x = data.source.teacher.scaling.forward(data.source.x[rows])
            planes = fit_logistic_path(x, data.source.y[rows], LINEAR_RIDGES)[-1].planes
            self.linear = min(self.linear, replace(self.linear, trend=planes), key=self.loss)
        self._rule_cost = RULE_PENALTY * self.loss(self.linear)
        self._rule_cost += RULE_PENALTY_NATS / len(data.source.y)

    @property
    def is_linear_enough(self) -> bool:
        """Whether one logistic rule did as well as the teacher on held-out rows.

        A long table can tell the rules more than the teacher learnt, so they are always tried.
        """
        teacher, y = self._data.source.teacher, self._data.source.y
        linear, blend = _total_loss(teacher.linear_held_out, y), _total_loss(teacher.held_out, y)
        allowed = blend * (1 + LINEAR_TOLERANCE) + LINEAR_TOLERANCE_NATS
        return bool(self._data.is_synthetic and linear <= allowed)

    def loss(self, rules: RuleBase) -> float:
        """The mean cross-entropy of the validation examples."""
        held = self._data.validation
        losses = log_losses(rules.predict(held.x).T, held.y.T)
        return float(np.average(losses, weights=held.weights[0] ** 2))

    def penalised_loss(self, rules: RuleBase) -> float:
        return self.loss(rules) + self._rule_cost * len(rules)

    def trials(self, most: int) -> Iterator[RuleBase]:
        """Train rule bases of growing size briefly."""
        for size in sorted({min(size, most) for size in (*SIZES, most)} - {1}):
            yield self._placement.train(self._placement.seed_rules(size), TRIAL_STEPS)

    def refine(self, rules: RuleBase) -> RuleBase:
        return min(rules, self._placement.train(rules, FINAL_STEPS), key=self.loss)

    def prune(self, rules: RuleBase) -> RuleBase:
        """Drop the conditions that have faded, and let the rest make up for them."""
        limit = self.loss(rules) + PRUNING_RULES * self._rule_cost
        for faded in FADED_SHARPNESSES:
            sharpness = np.where(np.abs(rules.sharpness) < faded, 0.0, rules.sharpness)
            pruned = replace(rules, sharpness=sharpness)
            pruned = self._placement.train(pruned, TRIAL_STEPS, PRUNING_PACE)
            if self.loss(pruned) <= limit:
                return pruned
        return rules

    def finish(self, rules: RuleBase) -> RuleBase:
        """Scale the logits to suit held-out rows, or go back to one rule if that suits them better.

        Rules are surer of a new row than their teacher is. A short table has no rows to spare,
        so as many rules are distilled from the teacher of each fold, and tried on its other rows.
        """
        if not self._data.is_synthetic:
            held = self._data.validation
            return _scale_logits(rules, fit_scale(rules.predict(held.x).T, held.y.T))
        if rules is self.linear:
            return rules
        rows, logits = self._cross_validate(len(rules))
        y, linear = self._data.source.y[rows], self._data.source.teacher.linear_held_out[rows]
        scale = fit_scale(logits, y)
        is_better = log_losses(scale * logits, y).sum() < _total_loss(linear, y)
        return _scale_logits(rules, scale) if is_better else self.linear

    def _cross_validate(self, size: int) -> tuple[Rows, Array]:
        """Some held-out rows, and their logits from `size` rules."""
        whole, rows, logits = self._data.source, [], []
        for source, held in whole.folds():
            examples = source.synthetic_examples(FOLD_EXAMPLES_SHARE, self._rng)
            placement = Placement(source, examples, self._rng)
            rules = placement.train(placement.seed_rules(size), TRIAL_STEPS)
            rows.append(held)
            logits.append(rules.predict(whole.teacher.scaling.forward(whole.x[held]).T).T)
            if sum(map(len, rows)) >= CALIBRATION_ROWS:
                break
        return np.concatenate(rows), np.vstack(logits)


def _scale_logits(rules: RuleBase, scale: float) -> RuleBase:
    return replace(rules, trend=rules.trend * scale, deviations=rules.deviations * scale)


def _total_loss(probabilities: Array, y: Array) -> float:
    """The cross-entropy, summed over the rows that have probabilities."""
    return -float(np.nansum(y * np.log(probabilities + 1e-12)))
