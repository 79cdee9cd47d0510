"""What the rules are to learn: the teachers' answers for a short table, the rows of a long one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.outliers import gross_outliers
from fuzzylab.learning.auto.practice import practice_inputs
from fuzzylab.learning.auto.process import Rows
from fuzzylab.learning.auto.scales import Frame, Shifts, input_shifts, log_shift
from fuzzylab.learning.auto.teacher import Teacher, teacher_of
from fuzzylab.learning.samples import Samples
from fuzzylab.learning.work import Work
from fuzzylab.model.shapes import Array

# A teacher's cost grows with the cube of its rows, and with more the rules do as well unaided.
MOST_TAUGHT_ROWS = 2000
SURVEYED_ROWS = 600
PRACTICE_ROWS = 8000
JUDGING_ROWS = 1500
TIME_BLOCKS = 10
# On a log scale, small values keep this share of the weight that their size would deny them.
RELATIVE_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Lesson:
    """Rows `x`, `y` with `weights`, shuffled; the first `judging` of them are never fitted.

    `real_x` and `real_y` are the training rows without the outliers. Where teachers wrote `y`,
    `left_out` holds their cross-validated predictions of `real_y`.
    """

    x: Array
    y: Array
    weights: Array
    judging: int
    real_x: Array
    real_y: Array
    outliers: Rows
    left_out: Array | None
    relevance: Array
    input_shifts: Shifts
    target_shifts: Shifts

    def examples(self, inputs: Frame, targets: Frame) -> tuple[Examples, Examples]:
        """For judging and for fitting. Errors count as they would in the targets' own units."""
        y = self.y.copy()
        for index, shift in enumerate(targets.shifts):
            if shift is not None:
                least = (self.real_y[:, index].min() + shift) / 2 - shift
                y[:, index] = np.maximum(y[:, index], least)
        stretch = (targets.stretch(y) / self.spread) ** 2
        weights = np.sqrt((1 - RELATIVE_SHARE) * stretch + RELATIVE_SHARE * stretch.mean(axis=0))
        whole = Examples(inputs.applied(self.x).T, targets.applied(y).T, weights.T * self.weights)
        return whole[: self.judging], whole[self.judging :]

    @property
    def spread(self) -> Array:
        """The unit of each target's errors."""
        return np.where(np.ptp(self.real_y, axis=0) > 0, self.real_y.std(axis=0), 1.0)

    @property
    def noise(self) -> float | None:
        """The teachers' mean squared error on rows that they had not seen."""
        if self.left_out is None:
            return None
        return float(np.mean(((self.left_out - self.real_y) / self.spread) ** 2))


def lesson_from(samples: Samples, rng: np.random.Generator) -> Work[Lesson]:
    rows = np.flatnonzero(~(yield from gross_outliers(samples.x, samples.y)))
    is_open = [variable.name in samples.open_scales for variable in samples.inputs]
    shifts = input_shifts(samples.x[rows], is_open)
    taught = len(rows) <= MOST_TAUGHT_ROWS
    seen = rows if taught else np.sort(rng.choice(rows, SURVEYED_ROWS, replace=False))
    groups = _groups(samples, seen)
    teachers = []
    for column in samples.y[seen].T:
        teachers.append((yield from teacher_of(samples.x[seen], column, shifts, groups)))
    precisions = np.mean([teacher.precisions for teacher in teachers], axis=0)

    left_out = None
    if taught:
        answers = _left_out(teachers, groups, len(rows))
        kept = np.isfinite(answers).all(axis=1)
        rows, left_out, judging = rows[kept], answers[kept], JUDGING_ROWS
        x, weights = yield from practice_inputs(
            samples.x[rows],
            Frame.of(samples.x[rows], shifts),
            samples.column_variables,
            np.sqrt(precisions / precisions.max()),
            PRACTICE_ROWS,
            rng,
        )
        y = np.empty((len(x), len(teachers)))
        for index, teacher in enumerate(teachers):
            y[:, index] = yield from teacher.predicted(x)
    else:
        order, judging = _held_out_first(samples, rows, rng)
        x, y, weights = samples.x[order], samples.y[order], np.ones(len(order))
    targets = zip(samples.encoding.targets, samples.y[rows].T, strict=True)
    return Lesson(
        x,
        y,
        np.sqrt(weights / weights.mean()),
        judging,
        samples.x[rows],
        samples.y[rows],
        np.setdiff1d(np.arange(len(samples.x)), rows),
        left_out,
        precisions,
        shifts,
        tuple(log_shift(y) if t.name in samples.open_scales else None for t, y in targets),
    )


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
        own_groups = None if groups is None else groups[teacher.rows]
        answers[teacher.rows, index] = teacher.left_out(own_groups)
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
