"""Plain rules for classes: each rule multiplies the odds of a class or a few."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.auto.options import AutoOptions
from fuzzylab.learning.auto_classifier import train_auto_classifier
from fuzzylab.learning.auto_classifier.logits import softmax
from fuzzylab.learning.auto_classifier.teacher import Teacher, fit_teacher, sample_rows
from fuzzylab.learning.classifiers.indicators import train_on_indicators
from fuzzylab.learning.plain_rules.distillation import outputs_at, synthetic_rows
from fuzzylab.learning.plain_rules.fitting import Problem
from fuzzylab.learning.plain_rules.losses import ClassLoss
from fuzzylab.learning.plain_rules.options import PlainRuleOptions
from fuzzylab.learning.plain_rules.setup import Setup
from fuzzylab.learning.plain_rules.sizes import (
    chosen_among,
    grow_path,
    parameter_count,
    plainest,
    round_path,
    with_smooth,
)
from fuzzylab.learning.plain_rules.validation import SEARCHED_ROWS
from fuzzylab.learning.preparation.samples import Alternative, Samples, Scaler, Trained, Training
from fuzzylab.progress import Progress, stretch

_FOLDS, _EXAMPLES, _FEWEST_SYNTHETIC, _JUDGING_ROWS, _NEIGHBOURS = 4, 1_500, 300, 1_500, 10
# The teacher's answers have no noise, so together they count as this many times the real rows.
_TEACHER_WEIGHT = 3.0
# A rule pays for itself if it lowers the cross-entropy of a row by this much.
_LEAST_GAIN = 0.002
# Synthetic numbers are moved by this share of their deviation.
_JITTER = 0.1
# Plain rules that label no more than this share of rows worse than Auto are about as accurate.
_AS_ACCURATE = 0.003


@dataclass(frozen=True, eq=False)
class _Judge:
    """Synthetic rows that no rule has seen, with the teacher's probabilities (rows, classes).

    `mistakes` is the share of held-out rows that the teacher itself labels wrongly.
    """

    x: Array
    chances: Array
    mistakes: float

    def cross_entropy(self, scores: Array) -> float:
        logs = np.log(np.maximum(softmax(scores.T), 1e-12))
        return float(-(self.chances * logs).sum(axis=1).mean())

    def error(self, scores: Array) -> float:
        """The share of new rows that these scores can be expected to label wrongly."""
        own = self.chances[np.arange(len(self.chances)), scores.argmax(axis=0)]
        return min(self.mistakes + float((self.chances.max(axis=1) - own).mean()), 1.0)


def train_class_rules(samples: Samples, options: PlainRuleOptions, seed: int) -> Training:
    """The rules learn a calibrated teacher's probabilities, and so are calibrated themselves."""
    if options.monotone:
        raise FuzzyLabError("Classes neither rise nor fall, so 'monotone' does not apply to them.")
    return (yield from _learn(samples, options, seed, None))


def train_auto_or_class_rules(samples: Samples, options: AutoOptions, seed: int) -> Training:
    """Auto's own classifier, unless plain rules do about as well."""
    job = train_on_indicators(
        samples, lambda rows: train_auto_classifier(rows, options.max_rules, seed)
    )
    smooth = yield from stretch(job, 0.0, 0.6)
    if options.max_rules < 2:
        return smooth
    yield Progress(0.6, "Trying plain rules", smooth.history, lambda: smooth)
    job = _learn(samples, PlainRuleOptions.within(options.max_rules), seed, smooth)
    plain = yield from stretch(job, 0.6, 1.0, "Trying plain rules")
    return plainest(samples, plain, smooth, plain.alternatives[-1].error + _AS_ACCURATE)


def _learn(
    samples: Samples, options: PlainRuleOptions, seed: int, smooth: Trained | None
) -> Training:
    """A `smooth` model is judged as the rules are, and becomes the last alternative."""
    rng = np.random.default_rng(seed)
    yield Progress(0.0, "Studying the data")
    loss = ClassLoss(samples.y.T, np.ones(len(samples.y)))
    setup = Setup(samples, options, loss, Scaler.raw(samples.y)).with_log_inputs()
    rows = np.sort(sample_rows(samples.y, SEARCHED_ROWS, rng))
    real = setup.problem.take(rows)
    teacher = fit_teacher(real.x.T, samples.y[rows], samples.take(rows).folds(_FOLDS, rng), rng)
    problem, judge = _distil(setup, real, teacher, rng), _judge(setup, real, teacher, rng)
    path = yield from grow_path(setup, problem, rng)
    scores = [each.scores_at(judge.x) for each in path]
    losses = np.array([*map(judge.cross_entropy, scores)])
    size = int((losses + _LEAST_GAIN * np.arange(len(path))).argmin())
    yield Progress(0.95, "Rounding the numbers")
    alternatives = [
        Alternative(system, parameter_count(system), judge.error(own), setup.notes)
        for system, own in zip(round_path(setup, problem, path, size), scores, strict=True)
    ]
    trained = chosen_among(alternatives, size)
    if smooth is None:
        return trained
    error = judge.error(np.nan_to_num(outputs_at(smooth.model, setup, judge.x)).T)
    if teacher.folds:
        # It had a teacher of its own, and even two teachers differ by about this much.
        error -= judge.error(teacher.of_fold(0).predict(judge.x.T).T) - judge.mistakes
    return with_smooth(trained, smooth, max(error, judge.mistakes))


def _synthetic(setup: Setup, real: Problem, count: int, rng: np.random.Generator) -> Array:
    x = synthetic_rows(real.x, setup.columns, count, rng, _NEIGHBOURS)
    spreads = _JITTER * real.x.std(axis=1) * real.is_free
    return x + spreads[:, None] * rng.standard_normal(x.shape)


def _distil(setup: Setup, real: Problem, teacher: Teacher, rng: np.random.Generator) -> Problem:
    rows = real.x.shape[1]
    count = max(_EXAMPLES - rows, _FEWEST_SYNTHETIC)
    x = np.hstack([real.x, _synthetic(setup, real, count, rng)])
    y = teacher.predict(x.T).T
    y[:, :rows] = (y[:, :rows] + real.loss.y) / 2
    weights = np.r_[np.ones(rows), np.full(count, min(_TEACHER_WEIGHT * rows / count, 1.0))]
    return replace(real, x=x, loss=ClassLoss(y, weights))


def _judge(setup: Setup, real: Problem, teacher: Teacher, rng: np.random.Generator) -> _Judge:
    x = _synthetic(setup, real, _JUDGING_ROWS, rng)
    chances, is_held = teacher.predict(x.T), np.isfinite(teacher.held_out[:, 0])
    wrong = teacher.held_out[is_held].argmax(axis=1) != real.loss.y.argmax(axis=0)[is_held]
    return _Judge(x, chances, float(wrong.mean() if len(wrong) else 1 - chances.max(axis=1).mean()))
