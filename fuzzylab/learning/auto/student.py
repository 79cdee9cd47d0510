"""The rules that learn a lesson: on which scales, how many, and their final polish."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from fuzzylab.learning.auto.descent import descended
from fuzzylab.learning.auto.fitting import Examples, plane, polished
from fuzzylab.learning.auto.growth import grown, next_size
from fuzzylab.learning.auto.lesson import Lesson
from fuzzylab.learning.auto.pruning import with_shared_terms, without_idle_conditions
from fuzzylab.learning.auto.rule_base import RuleBase
from fuzzylab.learning.auto.scales import Frame

# Conditions and the rules' own slopes use only this many inputs, the most curved.
MOST_ACTIVE = 16
# A rule must lower the squared error on unseen rows by this share to earn its place.
RULE_PRICE = 0.001
# And by this many rows' worth more, since on few rows much of a teacher's detail is chance.
RULE_PRICE_ROWS = 0.6
# Likewise for a log scale, which makes a model harder to read.
LOG_PRICE = 0.02
# But a target that spans decades is best read, bounded and given intervals on a log scale.
DECADES_REWARD = 0.08
# The share by which dropping conditions, and again sharing terms, may raise that error.
PRUNING_PRICE = 0.01
TOLL = 0.01
# An error this small, in variances of the target, is as good as none.
NEGLIGIBLE = 1e-6
# Below this error, the jitter of stochastic steps hides what more rules gain, until LM removes it.
PRECISE = 1e-3
PATIENCE = 3
# Work is counted, not timed, so that a seed always gives the same model.
GROWTH_STEPS, FINAL_STEPS = 500, 6000
# Multiplications for LM, usually and where the error is below PRECISE.
GROWTH_EFFORTS, FINAL_EFFORTS = (3e8, 8e9), (1.2e10, 5e10)
ROWS_PER_PARAMETER = 12
SAMPLE_ROWS = 2500


@dataclass(frozen=True, eq=False)
class Student:
    lesson: Lesson
    inputs: Frame
    targets: Frame
    judging: Examples
    fitting: Examples
    rng: np.random.Generator

    @staticmethod
    def on_best_scales(lesson: Lesson, rng: np.random.Generator) -> Student:
        """Try a few rules with and without logs, and judge them in the targets' own units."""
        choices = (lesson.input_shifts, lesson.target_shifts)
        scales = list(product(*(dict.fromkeys([(None,) * len(own), own]) for own in choices)))
        merits = []
        for shifts in scales if len(scales) > 1 else ():
            frames = map(Frame.of, (lesson.real_x, lesson.real_y), shifts)
            trial = Student._on(lesson.shortened(SAMPLE_ROWS), *frames, rng=rng)
            growth = Growth(trial, 4)
            while growth.is_promising:
                growth.add_rules()
            rules = growth.best
            logs = [any(shift is not None for shift in own) for own in shifts]
            prices = LOG_PRICE, -DECADES_REWARD if lesson.spans_decades else LOG_PRICE
            merits.append(trial.merit(rules) * (1 + np.dot(logs, prices)))
        shifts = scales[int(np.argmin(merits or [0]))]
        return Student._on(lesson, *map(Frame.of, (lesson.real_x, lesson.real_y), shifts), rng=rng)

    @staticmethod
    def _on(lesson: Lesson, *frames: Frame, rng: np.random.Generator) -> Student:
        inputs, targets = frames
        return Student(lesson, inputs, targets, *lesson.examples(inputs, targets), rng)

    def unseen_error(self, rules: RuleBase) -> float:
        """The mean squared error to expect on new rows, in about the targets' variances."""
        lesson, rows = self.lesson, slice(len(self.judging))
        predicted = self.targets.inverse(self.unbiased(rules).predicted(self.judging.x).T)
        misses = (predicted - lesson.y[rows]) * lesson.weights[rows]
        return float(np.mean(misses.clip(-1e6, 1e6) ** 2)) + lesson.noise + NEGLIGIBLE

    def unbiased(self, rules: RuleBase) -> RuleBase:
        """Rules fitted to the logs of noisy rows give medians; lift them to means (Duan 1983)."""
        if self.lesson.is_taught:
            return rules
        sample, spread = self.fitting[: 8 * SAMPLE_ROWS], self.targets.scale.spread
        misses = (sample.y - rules.predicted(sample.x)) * spread[:, None]
        trend = rules.trend.copy()
        for output, shift in enumerate(self.targets.shifts):
            if shift is not None:
                ratios = 10 ** misses[output].clip(-3, 3)
                mean = np.average(ratios, weights=sample.weights[output] ** 2)
                trend[output, -1] += np.log10(mean) / spread[output]
        return replace(rules, trend=trend)

    def merit(self, rules: RuleBase) -> float:
        return self.unseen_error(rules) * (1 + self.rule_price * len(rules))

    def enough_for(self, rules: RuleBase) -> Examples:
        """A teacher's answers have no noise to average out, so a part of them will do."""
        if self.lesson.is_taught:
            return self.fitting[: max(1500, ROWS_PER_PARAMETER * len(rules.vector))]
        return self.fitting

    def steps(self, usual: float) -> int:
        return round(usual * self.length**0.6)

    @property
    def rule_price(self) -> float:
        return RULE_PRICE + RULE_PRICE_ROWS / len(self.lesson.real_x)

    @property
    def length(self) -> float:
        """How many times the usual work a long table deserves."""
        return float(np.clip(len(self.fitting) / 12_000, 1, 10))


class Growth:
    """Adds rules to one linear rule, a round at a time, and remembers the `best` rule base."""

    def __init__(self, student: Student, most: int) -> None:
        self._student, self._most = student, most
        active = np.argsort(-student.lesson.relevance, kind="stable")[:MOST_ACTIVE]
        self.best = self._rules = plane(active, student.fitting)
        self._least, self._failures = student.merit(self.best), 0

    @property
    def is_promising(self) -> bool:
        """False once more rules cannot outweigh their penalty, or have often failed to."""
        if len(self._rules) >= self._most or self._failures >= PATIENCE:
            return False
        size = next_size(len(self._rules), self._most)
        floor = self._student.lesson.noise + 2 * NEGLIGIBLE
        return self._least > floor * (1 + self._student.rule_price * (size + 2))

    def add_rules(self) -> None:
        student, size = self._student, next_size(len(self._rules), self._most)
        rules = grown(self._rules, student.fitting[:SAMPLE_ROWS], size)
        rules = descended(rules, student.fitting, student.steps(GROWTH_STEPS), student.rng)
        effort = GROWTH_EFFORTS[self._least < PRECISE]
        self._rules = polished(rules, student.enough_for(rules), effort, NEGLIGIBLE / 2)
        self._failures += 1
        if (merit := student.merit(self._rules)) < self._least:
            self.best, self._least, self._failures = self._rules, merit, 0


class Refinement:
    """The stages that train grown rules for longer and then simplify them."""

    def __init__(self, student: Student, grown: RuleBase) -> None:
        self._student, self._grown = student, grown
        self._error, self._sample = student.unseen_error(grown), student.fitting[:SAMPLE_ROWS]
        self._effort = FINAL_EFFORTS[self._error < PRECISE] * student.length

    @property
    def stages(self) -> tuple[Callable[[RuleBase], RuleBase], ...]:
        """Apply these in turn, and then `finish`. One linear rule needs none."""
        if len(self._grown) == 1:
            return ()
        return self._train_longer, self._prune, self._converge

    def finish(self, rules: RuleBase) -> RuleBase:
        """Merge similar terms and refit the consequents, on any held-out rows too."""
        student = self._student
        everything = student.fitting
        if not student.lesson.is_taught:
            everything = everything.joined(student.judging)
        if len(rules) == 1:
            return plane(rules.active, everything)
        rules = with_shared_terms(rules, self._sample, self._allowance(rules))
        # With the terms held, the problem is linear and one or two epochs solve it.
        size = len(rules.vector)
        effort = min(2 * size**2 * (len(everything) + size), 1.5 * self._effort)
        return polished(rules, everything, effort, terms=False)

    def _train_longer(self, rules: RuleBase) -> RuleBase:
        student = self._student
        steps = student.steps(FINAL_STEPS * min(1, len(rules) / 12))
        toll = TOLL * self._error / rules.sharpness.size
        longer = descended(rules, student.fitting, steps, student.rng, toll)
        is_no_worse = student.unseen_error(longer) < self._error * (1 + PRUNING_PRICE)
        return longer if is_no_worse else rules

    def _prune(self, rules: RuleBase) -> RuleBase:
        return without_idle_conditions(rules, self._sample, self._allowance(rules))

    def _converge(self, rules: RuleBase) -> RuleBase:
        student = self._student
        enough = PRUNING_PRICE * student.lesson.noise + NEGLIGIBLE / 2
        finer = polished(rules, student.enough_for(rules), self._effort, enough)
        return min(rules, finer, key=student.unseen_error)

    def _allowance(self, rules: RuleBase) -> float:
        return PRUNING_PRICE * self._student.unseen_error(rules)
