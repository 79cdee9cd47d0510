"""The errors to expect of each size of rule set on new rows, and the size that pays best."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.plain_rules.distillation import Teacher, synthetic_rows
from fuzzylab.learning.plain_rules.fitting import Problem, Solution
from fuzzylab.learning.plain_rules.rule_set import Indices
from fuzzylab.learning.plain_rules.search import FAIR, QUICK, Effort, grow
from fuzzylab.learning.plain_rules.setup import Setup
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.model import encoding_of

Fold = tuple[Indices, Indices]

SEARCHED_ROWS = 4_000
_FOLDS, _MOST_HELD_ROWS, _TRIAL_RULES, _TRIAL_ROWS, _LEAST_COMPARED = 4, 5_000, 14, 1_500, 1_000
# A log keeps small values in proportion, which is worth this much more RMSE. Else factors must pay.
_DEAREST_LOG, _LEAST_FACTOR_GAIN = 1.25, 1.5
# A rule pays for itself if it lowers the error by this share. Agreeing with a teacher is easier.
LEAST_GAIN, LEAST_TAUGHT_GAIN = 0.0015, 0.003
_RULE_PARAMETERS = (6, 9)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What each size of rule set predicts (sizes, rows, targets) for rows that it has not seen.

    Like `measured`, which is (rows, targets), it is in the user's units.
    """

    predicted: Array
    measured: Array

    def errors(self) -> Array:
        return np.array([relative_rmse(each, self.measured) for each in self.predicted])


def relative_rmse(predicted: Array, measured: Array) -> float:
    """With several targets, each one's errors are divided by its deviation."""
    spreads = measured.std(axis=0) if measured.shape[1] > 1 else np.ones(1)
    return float(
        np.sqrt(np.mean(np.square((predicted - measured) / np.where(spreads, spreads, 1))))
    )


def split_folds(samples: Samples, rng: np.random.Generator) -> list[Fold]:
    """As the split parts the rows. On a long table two folds are enough."""
    folds = samples.folds(_FOLDS, rng)[-2 * (len(samples.x) > SEARCHED_ROWS) :]
    return [(own, rng.permutation(held)[:_MOST_HELD_ROWS]) for own, held in folds if len(own)]


def best_setup(plain: Setup, folds: Sequence[Fold], rng: np.random.Generator) -> Setup:
    """Whether effects add or multiply, by the held-out error of a quick search."""

    def error(setup: Setup) -> float:
        most = min(_TRIAL_RULES, setup.options.max_rules)
        trials = [
            _held_out_scores(setup, (rng.permutation(own)[:_TRIAL_ROWS], held), most, QUICK, rng)
            for own, held in folds
        ]
        predicted = setup.targets_of(np.concatenate(trials, axis=2)[most // 2 :].mean(axis=0))
        return relative_rmse(predicted, _measured(setup, folds))

    others = list(plain.with_factors()) if folds else []
    errors = [
        error(other) * (1 / _DEAREST_LOG if is_wide else _LEAST_FACTOR_GAIN)
        for other, is_wide in others
    ]
    return others[np.argmin(errors)][0] if others and min(errors) < error(plain) else plain


def cross_validate(
    setup: Setup, folds: Sequence[Fold], rng: np.random.Generator
) -> Generator[float, None, HeldOut]:
    """Search again without each fold, yielding the share that is done."""
    parts = []
    for done, (own, held) in enumerate(folds):
        yield done / len(folds)
        fold = rng.permutation(own)[:SEARCHED_ROWS], held
        parts.append(_held_out_scores(setup, fold, setup.options.max_rules, FAIR, rng))
    predicted = np.array([*map(setup.targets_of, np.concatenate(parts, axis=2))])
    return HeldOut(predicted, _measured(setup, folds))


def against_teacher(
    setup: Setup,
    real: Problem,
    path: Sequence[Solution],
    teacher: Teacher,
    rng: np.random.Generator,
) -> HeldOut:
    """The teacher's held-out predictions, plus the rules' departures from it at similar values.

    The departures are those on synthetic rows that the rules have not seen.
    """
    encoding = encoding_of(teacher.model)
    rows = np.resize(np.arange(len(teacher.held_out)), max(len(teacher.held_out), _LEAST_COMPARED))
    held_out, measured = encoding.decode(teacher.held_out[rows]), teacher.measured[rows]
    x = synthetic_rows(real.x, setup.columns, min(len(rows), 2 * _LEAST_COMPARED), rng)
    x = _with_rows_beyond(x, real, rng)
    answers = teacher.answer(setup, x)
    alike = answers[:, 0].argsort()[held_out[:, 0].argsort().argsort() * len(answers) // len(rows)]
    departures = np.nan_to_num([setup.targets_of(each.scores_at(x)) - answers for each in path])[
        :, alike
    ]
    # A departure that happens to undo the teacher's error says nothing of new rows.
    errors = held_out - measured
    sizes = np.hypot(errors, departures)
    return HeldOut(measured + np.where(errors + departures < 0, -sizes, sizes), measured)


def _with_rows_beyond(x: Array, real: Problem, rng: np.random.Generator) -> Array:
    """A new value passes each end of n earlier ones once in n + 1 times, and there rules end."""
    rows, draws = real.x.shape[1], rng.random(x.shape)
    gaps = rng.exponential(1 / rows, x.shape)
    below, above = real.x.min(axis=1)[:, None] - gaps, real.x.max(axis=1)[:, None] + gaps
    is_beyond = (draws < 2 / (rows + 1)) & real.is_free[:, None]
    return np.where(is_beyond, np.where(draws < 1 / (rows + 1), below, above), x)


def best_size(errors: Array, least_gain: float) -> int:
    """The size after which a rule no longer pays for itself."""
    logs = np.log(np.maximum(errors, 1e-3 * errors[0] + 1e-300))
    return int((logs + least_gain * np.arange(len(logs))).argmin())


def smooth_errors(held_out: Array, training: Array, samples: Samples) -> Array:
    """Each size's held-out error is partly luck. So the training errors give the curve's shape,
    and the held-out ones how fast those grow too optimistic."""
    sizes, rows = np.arange(len(training)), len(samples.x)
    gaps = np.log(np.maximum(held_out[sizes], 1e-300) / np.maximum(training, 1e-300))
    optimism = (gaps - gaps[0]) @ sizes / max(sizes @ sizes, 1)
    # Among independent rows, a rule with its landmarks is worth about so many parameters.
    least, most = (count / rows for count in _RULE_PARAMETERS)
    is_tied = samples.in_time_order or (
        samples.groups is not None and samples.groups.max() < rows / 2
    )
    return training * np.exp(np.clip(optimism, least, 1.0 if is_tied else most) * sizes)


def _held_out_scores(
    setup: Setup, fold: Fold, most_rules: int, effort: Effort, rng: np.random.Generator
) -> Array:
    """(sizes, outputs, rows). A search that ends early repeats its last size."""
    path = grow(setup.problem.take(fold[0]), setup.start, most_rules, effort, rng)
    scores = [each.scores_at(setup.problem.x[:, fold[1]]) for each in path]
    return np.array(scores + scores[-1:] * (most_rules + 1 - len(scores)))


def _measured(setup: Setup, folds: Sequence[Fold]) -> Array:
    return setup.measured[np.concatenate([held for _, held in folds])]
