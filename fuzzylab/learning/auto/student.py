"""The rules that learn a lesson: on which scales, how many, and their final polish."""

from __future__ import annotations

from collections.abc import Generator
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
from fuzzylab.learning.numerics.work import Work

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

# Yields None to pause, and each rule base that is the best so far.
Study = Generator[RuleBase | None, None, RuleBase]


@dataclass(frozen=True, eq=False)
class Student:
    lesson: Lesson
    inputs: Frame
    targets: Frame
    judging: Examples
    fitting: Examples
    rng: np.random.Generator

    @staticmethod
    def on_best_scales(lesson: Lesson, rng: np.random.Generator) -> Work[Student]:
        """Try a few rules with and without logs, and judge them in the targets' own units."""
        choices = (lesson.input_shifts, lesson.target_shifts)
        scales = list(product(*(dict.fromkeys([(None,) * len(own), own]) for own in choices)))
        merits = []
        for shifts in scales if len(scales) > 1 else ():
            frames = map(Frame.of, (lesson.real_x, lesson.real_y), shifts)
            trial = Student._on(lesson.shortened(SAMPLE_ROWS), *frames, rng=rng)
            rules = yield from trial.grown_rules(4)
            logs = [any(shift is not None for shift in own) for own in shifts]
            prices = LOG_PRICE, -DECADES_REWARD if lesson.spans_decades else LOG_PRICE
            merits.append(trial._merit(rules) * (1 + np.dot(logs, prices)))
        shifts = scales[int(np.argmin(merits or [0]))]
        return Student._on(lesson, *map(Frame.of, (lesson.real_x, lesson.real_y), shifts), rng=rng)

    @staticmethod
    def _on(lesson: Lesson, *frames: Frame, rng: np.random.Generator) -> Student:
        inputs, targets = frames
        return Student(lesson, inputs, targets, *lesson.examples(inputs, targets), rng)

    def grown_rules(self, most: int) -> Work[RuleBase]:
        study = self.growing(most)
        while True:
            try:
                next(study)
            except StopIteration as end:
                return end.value
            yield

    def growing(self, most: int) -> Study:
        """Grow until more rules cannot pay for themselves, or have several times failed to."""
        active = np.argsort(-self.lesson.relevance, kind="stable")[:MOST_ACTIVE]
        best = rules = yield from plane(active, self.fitting)
        least, failures = self._merit(rules), 0
        yield best
        while len(rules) < most and failures < PATIENCE:
            size = next_size(len(rules), most)
            floor = self.lesson.noise + 2 * NEGLIGIBLE
            if least <= floor * (1 + self._rule_price * (size + 2)):
                break
            rules = grown(rules, self.fitting[:SAMPLE_ROWS], size)
            rules = yield from descended(rules, self.fitting, self._steps(GROWTH_STEPS), self.rng)
            effort = GROWTH_EFFORTS[least < PRECISE]
            rules = yield from polished(rules, self._enough_for(rules), effort, NEGLIGIBLE / 2)
            failures += 1
            if (merit := self._merit(rules)) < least:
                best, least, failures = rules, merit, 0
            yield best
        return best

    def refining(self, rules: RuleBase) -> Study:
        """Train for longer, then simplify. A long table's judging rows join in at the end."""
        everything = self.fitting if self.lesson.is_taught else self.fitting.joined(self.judging)
        if len(rules) == 1:
            return (yield from plane(rules.active, everything))
        error, sample = self.unseen_error(rules), self.fitting[:SAMPLE_ROWS]
        steps = self._steps(FINAL_STEPS * min(1, len(rules) / 12))
        toll = TOLL * error / rules.sharpness.size
        longer = yield from descended(rules, self.fitting, steps, self.rng, toll)
        if self.unseen_error(longer) < error * (1 + PRUNING_PRICE):
            rules = longer
        yield rules
        allowance = PRUNING_PRICE * self.unseen_error(rules)
        rules = yield from without_idle_conditions(rules, sample, allowance)
        yield rules
        examples = self._enough_for(rules)
        enough = PRUNING_PRICE * self.lesson.noise + NEGLIGIBLE / 2
        effort = FINAL_EFFORTS[error < PRECISE] * self._length
        finer = yield from polished(rules, examples, effort, enough)
        rules = min(rules, finer, key=self.unseen_error)
        yield rules
        allowance = PRUNING_PRICE * self.unseen_error(rules)
        rules = yield from with_shared_terms(rules, sample, allowance)
        # With the terms held, the problem is linear and one or two epochs settle it.
        size = len(rules.vector)
        effort = min(2 * size**2 * (len(everything) + size), 1.5 * effort)
        return (yield from polished(rules, everything, effort, terms=False))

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

    def _merit(self, rules: RuleBase) -> float:
        return self.unseen_error(rules) * (1 + self._rule_price * len(rules))

    def _enough_for(self, rules: RuleBase) -> Examples:
        """A teacher's answers have no noise to average out, so a part of them will do."""
        if self.lesson.is_taught:
            return self.fitting[: max(1500, ROWS_PER_PARAMETER * len(rules.vector))]
        return self.fitting

    def _steps(self, usual: float) -> int:
        return round(usual * self._length**0.6)

    @property
    def _rule_price(self) -> float:
        return RULE_PRICE + RULE_PRICE_ROWS / len(self.lesson.real_x)

    @property
    def _length(self) -> float:
        """How many times the usual work a long table deserves."""
        return float(np.clip(len(self.fitting) / 12_000, 1, 10))
