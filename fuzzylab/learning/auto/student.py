"""The student of the distillation: the scales of its rules, their number and refinement."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from fuzzylab.learning.auto.adam import train_by_adam
from fuzzylab.learning.auto.distillation import DistillationSet
from fuzzylab.learning.auto.fitting import (
    Examples,
    fit_linear_rule,
    train_by_levenberg_marquardt,
)
from fuzzylab.learning.auto.growth import next_size, split_rules
from fuzzylab.learning.auto.pruning import merge_similar_terms, prune_conditions
from fuzzylab.learning.auto.rule_base import RuleBase
from fuzzylab.learning.preparation.scaling import Scaling, Transforms
from fuzzylab.model import IDENTITY, Log10
from fuzzylab.progress import checkpoint

# Conditions and the rules' own slopes use only this many inputs, the most nonlinear.
MOST_ACTIVE = 16
# A rule must lower the squared error on unseen rows by this share to earn its place.
RULE_PENALTY = 0.001
# And by this many rows' worth more, since on few rows much of a teacher's detail is chance.
RULE_PENALTY_ROWS = 0.2
# Likewise for a log scale, which makes a model harder to read.
LOG_PENALTY = 0.02
# But a target that spans decades is best read, bounded and given intervals on a log scale.
DECADES_REWARD = 0.08
# The share by which dropping conditions, and again merging terms, may raise that error.
PRUNING_TOLERANCE = 0.01
SPARSITY_PENALTY = 0.01
# An error this small, in variances of the target, is as good as none.
NEGLIGIBLE = 1e-6
# Below this error, the jitter of stochastic steps hides what more rules gain, until LM removes it.
PRECISE = 1e-3
# Rounds without a gain before growth stops. Real rows judge with more noise than a teacher.
PATIENCE, REAL_PATIENCE = 3, 6
JUDGED_SHARE = 0.995
# Judged on one stretch of time, rules must beat a line by the first share,
# and are believed in full from the second.
CLEAR_GAIN, SURE_GAIN = 0.2, 0.7
# Budgets count steps and multiplications, not seconds, so a seed always gives the same model.
GROWTH_STEPS, FINAL_STEPS = 500, 6000
# Multiplications for LM, usually and where the error is below PRECISE.
GROWTH_BUDGETS, FINAL_BUDGETS = (3e8, 8e9), (1.2e10, 5e10)
ROWS_PER_PARAMETER = 12
SAMPLE_ROWS, REAL_SAMPLE_ROWS = 2500, 10_000
TRIAL_RULES = 4


@dataclass(frozen=True, eq=False)
class Student:
    """A distillation set in standardised coordinates, and the measures of rules on it."""

    data: DistillationSet
    inputs: Scaling
    targets: Scaling
    validation: Examples
    training: Examples
    rng: np.random.Generator

    @staticmethod
    def on_best_scales(data: DistillationSet, rng: np.random.Generator) -> Student:
        """Try a few rules with and without logs, and judge them in the targets' own units."""
        choices = (data.input_transforms, data.target_transforms)
        scales = list(product(*(dict.fromkeys([(IDENTITY,) * len(own), own]) for own in choices)))
        if len(scales) == 1:
            return Student._on_scales(data, scales[0], rng)
        penalties = LOG_PENALTY, -DECADES_REWARD if data.spans_decades else LOG_PENALTY

        def trial_error(transforms: tuple[Transforms, ...]) -> float:
            trial = Student._on_scales(data.subset(SAMPLE_ROWS), transforms, rng)
            growth = Growth(trial, TRIAL_RULES)
            while growth.is_promising:
                growth.add_rules()
            has_logs = [not all(each.is_identity for each in own) for own in transforms]
            return trial.penalised_error(growth.best) * float(1 + np.dot(has_logs, penalties))

        return Student._on_scales(data, min(scales, key=trial_error), rng)

    @staticmethod
    def _on_scales(
        data: DistillationSet, transforms: tuple[Transforms, ...], rng: np.random.Generator
    ) -> Student:
        inputs, targets = map(Scaling.fit, (data.real_x, data.real_y), transforms)
        checkpoint()
        return Student(data, inputs, targets, *data.examples(inputs, targets), rng)

    def generalisation_error(self, rules: RuleBase) -> float:
        """The mean squared error to expect on new rows, in about the targets' variances."""
        data, rows = self.data, slice(len(self.validation))
        predicted = self.targets.inverse(self.correct_bias(rules).predict(self.validation.x).T)
        residuals = (predicted - data.y[rows]) * data.weights[rows]
        # Otherwise two or three real rows far from the others would decide every comparison.
        most = 1e6 if data.is_synthetic else np.quantile(np.abs(residuals), JUDGED_SHARE)
        return float(np.mean(residuals.clip(-most, most) ** 2)) + data.noise + NEGLIGIBLE

    def correct_bias(self, rules: RuleBase) -> RuleBase:
        """Turn medians, from fitting logs of noisy rows, into means (Duan's smearing, 1983)."""
        if self.data.is_synthetic:
            return rules
        sample, spread = self.training[: 8 * SAMPLE_ROWS], self.targets.scaler.spread
        residuals = (sample.y - rules.predict(sample.x)) * spread[:, None]
        trend = rules.trend.copy()
        log = Log10()
        for output in self.targets.logs:
            ratios = log.inverse(residuals[output].clip(-3, 3))
            mean = np.average(ratios, weights=sample.weights[output] ** 2)
            trend[output, -1] += log.forward(mean) / spread[output]
        return replace(rules, trend=trend)

    def penalised_error(self, rules: RuleBase) -> float:
        return self.generalisation_error(rules) * (1 + self.rule_penalty * len(rules))

    def examples_for(self, rules: RuleBase) -> Examples:
        """A teacher's labels have no noise to average out, so a part of them will do."""
        if self.data.is_synthetic:
            return self.training[: max(1500, ROWS_PER_PARAMETER * len(rules.vector))]
        return self.training

    def with_all_rows(self) -> Student:
        """Train on the held-out rows too, if they are real ones."""
        if self.data.is_synthetic:
            return self
        rows = self.training.concatenate(self.validation)
        return replace(self, training=rows[self.rng.permutation(len(rows))])

    def step_count(self, usual: float) -> int:
        return round(usual * self.work_factor**0.6)

    @property
    def rule_penalty(self) -> float:
        return RULE_PENALTY + RULE_PENALTY_ROWS / len(self.data.real_x)

    @property
    def work_factor(self) -> float:
        """How many times the usual work a long table deserves."""
        if self.data.is_synthetic:
            return 1.0
        return float(np.clip(len(self.training) / 12_000, 2.5, 10))


class Growth:
    """Adds rules to one linear rule, a round at a time, and remembers the `best` rule base."""

    def __init__(self, student: Student, most: int) -> None:
        self._student, self._most = student, most
        active = np.argsort(-student.data.relevance, kind="stable")[:MOST_ACTIVE]
        self.best = self._rules = fit_linear_rule(active, student.training)
        self._least_error, self._failures = student.penalised_error(self.best), 0
        if student.data.is_judged_on_one_stretch:
            self._least_error *= 1 - CLEAR_GAIN

    @property
    def is_promising(self) -> bool:
        """False once more rules cannot outweigh their penalty, or have often failed to."""
        patience = PATIENCE if self._student.data.is_synthetic else REAL_PATIENCE
        if len(self._rules) >= self._most or self._failures >= patience:
            return False
        size = next_size(len(self._rules), self._most)
        floor = self._student.data.noise + 2 * NEGLIGIBLE
        return self._least_error > floor * (1 + self._student.rule_penalty * (size + 2))

    def add_rules(self) -> None:
        student, size = self._student, next_size(len(self._rules), self._most)
        rules = split_rules(self._rules, student.training[:SAMPLE_ROWS], size)
        rules = train_by_adam(
            rules, student.training, student.step_count(GROWTH_STEPS), student.rng
        )
        budget = GROWTH_BUDGETS[self._least_error < PRECISE]
        self._rules = train_by_levenberg_marquardt(
            rules, student.examples_for(rules), budget, NEGLIGIBLE / 2
        )
        self._failures += 1
        if (error := student.penalised_error(self._rules)) < self._least_error:
            self.best, self._least_error, self._failures = self._rules, error, 0


class Refinement:
    """The stages that train grown rules for longer and then simplify them."""

    def __init__(self, student: Student, start: RuleBase) -> None:
        self._student, self._start = student, start
        # The latest rules that have not seen the held-out rows.
        self.judged = start
        self._whole = student.with_all_rows()
        self._error = student.generalisation_error(start)
        rows = SAMPLE_ROWS if student.data.is_synthetic else REAL_SAMPLE_ROWS
        self._sample = self._whole.training[:rows]
        self._budget = FINAL_BUDGETS[self._error < PRECISE] * student.work_factor

    @property
    def stages(self) -> tuple[Callable[[RuleBase], RuleBase], ...]:
        """Apply these in turn, and then `finish`. One linear rule needs none."""
        if len(self._start) == 1:
            return ()
        return self._train_longer, self._prune, self._converge

    def finish(self, rules: RuleBase) -> RuleBase:
        """Merge similar terms and refit the consequents, on any held-out rows too."""
        everything = self._whole.training
        if len(rules) == 1:
            return fit_linear_rule(rules.active, everything)
        rules = merge_similar_terms(rules, self._sample, self._tolerance(rules))
        # With the terms held, the problem is linear and one or two epochs solve it.
        size = len(rules.vector)
        budget = min(2 * size**2 * (len(everything) + size), 1.5 * self._budget)
        rules = train_by_levenberg_marquardt(rules, everything, budget, terms=False)
        return self._lean_to_line(rules) if self._student.data.is_judged_on_one_stretch else rules

    def _lean_to_line(self, rules: RuleBase) -> RuleBase:
        """Blend the rules with a line, the more so the less they beat it on the held-out rows."""
        student, error = self._student, self._student.generalisation_error
        gain = 1 - error(self.judged) / error(fit_linear_rule(rules.active, student.training))
        trust = float(np.clip(gain / SURE_GAIN, 0, 1))
        line = fit_linear_rule(rules.active, self._whole.training)
        trend = trust * rules.trend + (1 - trust) * line.trend
        return replace(rules, trend=trend, deviations=trust * rules.deviations)

    def _train_longer(self, rules: RuleBase) -> RuleBase:
        student = self._student
        steps = student.step_count(FINAL_STEPS * min(1, len(rules) / 12))
        sparsity_penalty = SPARSITY_PENALTY * self._error / rules.sharpness.size
        longer = train_by_adam(rules, student.training, steps, student.rng, sparsity_penalty)
        is_no_worse = student.generalisation_error(longer) < self._error * (1 + PRUNING_TOLERANCE)
        self.judged = rules = longer if is_no_worse else rules
        if student.data.is_synthetic:
            return rules
        steps = steps // 2 if is_no_worse else student.step_count(GROWTH_STEPS)
        return train_by_adam(rules, self._whole.training, steps, student.rng, sparsity_penalty)

    def _prune(self, rules: RuleBase) -> RuleBase:
        return prune_conditions(rules, self._sample, self._tolerance(rules))

    def _converge(self, rules: RuleBase) -> RuleBase:
        student = self._whole
        goal = PRUNING_TOLERANCE * student.data.noise + NEGLIGIBLE / 2
        finer = train_by_levenberg_marquardt(rules, student.examples_for(rules), self._budget, goal)
        return min(rules, finer, key=student.generalisation_error)

    def _tolerance(self, rules: RuleBase) -> float:
        return PRUNING_TOLERANCE * self._student.generalisation_error(rules)
