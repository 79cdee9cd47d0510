"""What the rules are to learn: the teachers' answers for a short table, the rows of a long one."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.outliers import gross_outliers
from fuzzylab.learning.auto.practice import practice_inputs
from fuzzylab.learning.auto.process import groups_of
from fuzzylab.learning.auto.scales import Frame, Shifts, input_shifts, log_shift
from fuzzylab.learning.auto.teacher import Teacher, teacher_of
from fuzzylab.learning.preparation.samples import Samples

# A teacher's cost grows with the cube of its rows, and with more the rules do as well unaided.
MOST_TAUGHT_ROWS = 2000
SURVEYED_ROWS = 600
PRACTICE_ROWS = 16_000
JUDGING_ROWS = 3000
TIME_BLOCKS = 10
# By how much the noise grows from low values of a target to high ones: a log scale is tried above
# the first ratio, and expected above the second.
LEAST_NOISE_RATIO, WIDE_NOISE_RATIO = 2.0, 50.0


@dataclass(frozen=True, eq=False)
class Lesson:
    """Rows `x`, `y` with `weights`, shuffled; the first `judging` of them are never fitted.

    `levels` are `y` without its noise. A weight turns an error into the unit of `noise`, the
    teachers' mean square on unseen rows, an error that their answers in `y` do not show.
    `nearness` is 1 at a real row and falls away from them.
    `real_x` and `real_y` are the training rows without the outliers. Where teachers wrote `y`,
    `left_out` holds their cross-validated predictions of `real_y`.
    """

    x: Array
    y: Array
    levels: Array
    weights: Array
    nearness: Array
    judging: int
    real_x: Array
    real_y: Array
    outliers: Rows
    left_out: Array | None
    noise: float
    relevance: Array
    input_shifts: Shifts
    target_shifts: Shifts
    spans_decades: bool

    def examples(self, inputs: Frame, targets: Frame) -> tuple[Examples, Examples]:
        """For judging and for fitting. Errors count as they would in the targets' own units."""
        y = self.loggable(self.y, targets)
        weights = targets.stretch(self.loggable(self.levels, targets)) * self.weights
        whole = Examples(inputs.forward(self.x).T, targets.forward(y).T, weights.T)
        return whole[: self.judging], whole[self.judging :]

    def loggable(self, y: Array, targets: Frame) -> Array:
        """A teacher may predict less than a log scale can hold."""
        lows = zip(self.real_y.min(axis=0), targets.shifts, strict=True)
        return np.maximum(y, [-np.inf if s is None else (low + s) / 2 - s for low, s in lows])

    def shortened(self, rows: int) -> Lesson:
        """With at most so many rows to judge by, and twice as many to fit."""
        judging = min(rows, self.judging)
        kept = slice(self.judging - judging, self.judging + 2 * rows)
        return replace(
            self,
            x=self.x[kept],
            y=self.y[kept],
            levels=self.levels[kept],
            weights=self.weights[kept],
            nearness=self.nearness[kept],
            judging=judging,
        )

    @property
    def is_taught(self) -> bool:
        return self.left_out is not None


def has_teachers(rows: int, targets: int) -> bool:
    return bool(rows <= max(MOST_TAUGHT_ROWS / targets**0.5, SURVEYED_ROWS))


def lesson_from(samples: Samples, rng: np.random.Generator) -> Lesson:
    rows = np.flatnonzero(~gross_outliers(samples.x, samples.y))
    is_open = [variable.name in samples.open_scales for variable in samples.inputs]
    shifts = input_shifts(samples.x[rows], is_open)
    taught = has_teachers(*samples.y.shape)
    seen = (
        rows if taught else np.sort(rng.choice(rows, min(len(rows), SURVEYED_ROWS), replace=False))
    )
    groups = _groups(samples, seen)
    batches = None if samples.in_time_order else groups
    teachers = []
    for column in samples.y[seen].T:
        teachers.append(teacher_of(samples.x[seen], column, shifts, groups, batches))
    relevance = np.mean([teacher.curvatures for teacher in teachers], axis=0)

    left_out = None
    if taught:
        answers = _left_out(teachers, groups, len(rows))
        kept = np.isfinite(answers).all(axis=1)
        rows, left_out, judging = rows[kept], answers[kept], JUDGING_ROWS
        x, nearness = practice_inputs(
            samples.x[rows],
            Frame.of(samples.x[rows], shifts),
            samples.column_variables,
            np.sqrt(relevance / relevance.max()),
            PRACTICE_ROWS,
            rng,
        )
    else:
        order, judging = _held_out_first(samples, rows, rng)
        x, nearness = samples.x[order], np.ones(len(order))
    levels = np.empty((len(x), len(teachers)))
    for index, teacher in enumerate(teachers):
        levels[:, index] = teacher.predicted(x)
    noise = 0.0
    if left_out is not None:
        noise = float(np.mean(((left_out - samples.y[rows]) * _weights(teachers, left_out)) ** 2))
    ratios = [
        teacher.noise_law.ratio if target.name in samples.open_scales else 1.0
        for target, teacher in zip(samples.encoding.targets, teachers, strict=True)
    ]
    target_shifts = tuple(
        log_shift(column) if ratio > LEAST_NOISE_RATIO else None
        for column, ratio in zip(samples.y[rows].T, ratios, strict=True)
    )
    return Lesson(
        x,
        levels if taught else samples.y[order],
        levels,
        _weights(teachers, levels) * (nearness / np.sqrt(np.mean(nearness**2)))[:, None],
        nearness,
        judging,
        samples.x[rows],
        samples.y[rows],
        np.setdiff1d(np.arange(len(samples.x)), rows),
        left_out,
        noise,
        relevance,
        shifts,
        target_shifts,
        max(ratios) > WIDE_NOISE_RATIO,
    )


def _weights(teachers: list[Teacher], levels: Array) -> Array:
    pairs = zip(teachers, levels.T, strict=True)
    return np.column_stack([t.noise_law.emphasis(level) / (t.y.std() or 1) for t, level in pairs])


def _groups(samples: Samples, rows: Rows) -> Rows | None:
    """Sets of rows that would give each other away."""
    if samples.in_time_order:
        times = rows if samples.groups is None else samples.groups[rows]
        return times.argsort(kind="stable").argsort() * TIME_BLOCKS // len(rows)
    if samples.groups is None or len(np.unique(samples.groups[rows])) < 2:
        return None
    return samples.groups[rows]


def _left_out(teachers: list[Teacher], groups: Rows | None, rows: int) -> Array:
    """NaN marks a teacher's outliers."""
    answers = np.full((rows, len(teachers)), np.nan)
    for index, teacher in enumerate(teachers):
        answers[teacher.rows, index] = teacher.left_out(groups_of(teacher.rows, groups))
    return answers


def _held_out_first(samples: Samples, rows: Rows, rng: np.random.Generator) -> tuple[Rows, int]:
    """The rows in random order but for about a sixth, in whole groups, and how many those are."""
    groups, rows_held = _groups(samples, rows), len(rows) // 6
    if groups is None:
        return rng.permutation(rows), rows_held
    labels, sizes = np.unique(groups, return_counts=True)
    order = rng.permutation(len(labels))
    held = np.isin(groups, labels[order[: np.abs(sizes[order].cumsum() - rows_held).argmin() + 1]])
    parts = [rng.permutation(rows[held]), rng.permutation(rows[~held])]
    return np.concatenate(parts), int(held.sum())
