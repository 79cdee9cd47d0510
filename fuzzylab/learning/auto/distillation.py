"""What the rules learn: synthetic samples labelled by teachers, or the rows of a long table."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.folds import Folds
from fuzzylab.learning.auto.gaps import GaplessScaling
from fuzzylab.learning.auto.outliers import gross_outliers
from fuzzylab.learning.auto.synthetic import synthetic_inputs
from fuzzylab.learning.auto.teacher import Teacher, fit_teacher
from fuzzylab.learning.preparation.log_scales import deskewing_transform, log_shift
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.learning.preparation.scaling import Scaling, Transforms
from fuzzylab.model import IDENTITY, Log10, Transform
from fuzzylab.progress import checkpoint

# A teacher's cost grows with the cube of its rows, and with more the rules do as well unaided.
MOST_TEACHER_ROWS = 2000
# On a longer table, teachers of this many rows only estimate the noise and rank the inputs.
PILOT_ROWS = 600
SYNTHETIC_ROWS = 16_000
VALIDATION_ROWS = 3000
# Those teachers can tell the offsets of this many groups.
FEW_GROUPS = 150
# By how much the noise grows from low values of a target to high ones: a log scale is tried above
# the first ratio, and expected above the second.
LEAST_NOISE_RATIO, WIDE_NOISE_RATIO = 2.0, 50.0


@dataclass(frozen=True, eq=False)
class DistillationSet:
    """Rows `x`, `y` with `weights`, shuffled. The first `validation_rows` are held out.

    `expected` are `y` without its noise. A weight turns an error into the unit of `noise`, the
    teachers' mean square on unseen rows, an error that their labels in `y` do not show.
    `proximity` is 1 at a real row and falls away from them.
    `real_x` and `real_y` are the training rows without the outliers. The `teachers` wrote `y` if it
    `is_synthetic`, and otherwise saw only a sample of the rows. If it `has_few_groups`, or
    stretches of time, its held-out rows show little of how those differ.
    """

    x: Array
    y: Array
    expected: Array
    weights: Array
    proximity: Array
    validation_rows: int
    real_x: Array
    real_y: Array
    outliers: Rows
    teachers: tuple[Teacher, ...]
    is_synthetic: bool
    has_few_groups: bool
    noise: float
    relevance: Array
    input_transforms: Transforms
    target_transforms: Transforms
    spans_decades: bool

    def examples(self, inputs: Scaling, targets: Scaling) -> tuple[Examples, Examples]:
        """Make validation and training examples, weighted as errors in the targets' own units."""
        y = self.clip_for_logs(self.y, targets)
        expected = self.clip_for_logs(self.expected, targets)
        weights = targets.inverse_derivative(expected) * self.weights
        whole = Examples(inputs.forward(self.x).T, targets.forward(y).T, weights.T)
        return whole[: self.validation_rows], whole[self.validation_rows :]

    def clip_for_logs(self, y: Array, targets: Scaling) -> Array:
        """Raise the values of a teacher that predicts less than a log scale can hold."""
        floors = np.array([transform.floor for transform in targets.transforms])
        return np.maximum(y, (self.real_y.min(axis=0) + floors) / 2)

    def subset(self, rows: int) -> DistillationSet:
        """Keep at most so many validation rows, and twice as many training rows."""
        validation_rows = min(rows, self.validation_rows)
        kept = slice(self.validation_rows - validation_rows, self.validation_rows + 2 * rows)
        return replace(
            self,
            x=self.x[kept],
            y=self.y[kept],
            expected=self.expected[kept],
            weights=self.weights[kept],
            proximity=self.proximity[kept],
            validation_rows=validation_rows,
        )

    @property
    def is_judged_on_one_stretch(self) -> bool:
        """Whether the held-out rows are just the latest ones of a series."""
        return not self.is_synthetic and self.teachers[0].folds.in_time_order


def has_teachers(rows: int, targets: int) -> bool:
    """Whether Auto distils a table of this size, rather than fitting rules to its rows."""
    return bool(rows <= max(MOST_TEACHER_ROWS / targets**0.5, PILOT_ROWS))


def build_distillation_set(samples: Samples, rng: np.random.Generator) -> DistillationSet:
    """Set the outliers aside, fit a teacher to each target, and make the rows to learn from."""
    rows = np.flatnonzero(~gross_outliers(samples.x, samples.y))
    transforms = _input_transforms(samples, rows)
    is_synthetic = has_teachers(*samples.y.shape)
    teacher_rows = (
        rows
        if is_synthetic
        else np.sort(rng.choice(rows, min(len(rows), PILOT_ROWS), replace=False))
    )
    folds = Folds.of(len(samples.x), samples.groups, samples.in_time_order)
    teachers = tuple(
        fit_teacher(samples.x[teacher_rows], column, transforms, folds.take(teacher_rows), rng)
        for column in samples.y[teacher_rows].T
    )
    relevance = np.mean([teacher.nonlinearity for teacher in teachers], axis=0)

    if is_synthetic:
        rows = rows[reduce(np.intersect1d, (teacher.rows for teacher in teachers))]
        validation_rows = VALIDATION_ROWS
        x, proximity = synthetic_inputs(
            samples.x[rows],
            GaplessScaling.fit(samples.x[rows], transforms),
            samples.column_variables,
            np.sqrt(relevance / relevance.max()),
            SYNTHETIC_ROWS,
            rng,
        )
    else:
        order, validation_rows = _held_out_first(folds.take(rows), rng)
        order = rows[order]
        x, proximity = samples.x[order], np.ones(len(order))
    expected = np.empty((len(x), len(teachers)))
    for index, teacher in enumerate(teachers):
        expected[:, index] = teacher.predict(x)
    noise = 0.0
    if is_synthetic:
        y = expected
        noise = float(np.mean([_noise(teacher) for teacher in teachers]))
    else:
        y = samples.y[order] - _group_offsets(teachers, folds)[order]
    weights = np.column_stack(list(map(_weights, teachers, expected.T)))
    ratios = [
        teacher.noise_model.ratio if target.name in samples.open_scales else 1.0
        for target, teacher in zip(samples.encoding.targets, teachers, strict=True)
    ]
    target_transforms = tuple(
        _target_transform(column, ratio)
        for column, ratio in zip(samples.y[rows].T, ratios, strict=True)
    )
    return DistillationSet(
        x,
        y,
        expected,
        weights * (proximity / np.sqrt(np.mean(proximity**2)))[:, None],
        proximity,
        validation_rows,
        samples.x[rows],
        samples.y[rows],
        np.setdiff1d(np.arange(len(samples.x)), rows),
        teachers,
        is_synthetic,
        folds.count <= FEW_GROUPS,
        noise,
        relevance,
        transforms,
        target_transforms,
        max(ratios) > WIDE_NOISE_RATIO,
    )


def _input_transforms(samples: Samples, rows: Rows) -> Transforms:
    transforms = []
    for variable, column in zip(samples.inputs, samples.x.T, strict=True):
        is_open = variable.name in samples.open_scales
        transforms.append(deskewing_transform(column[rows]) if is_open else IDENTITY)
        checkpoint()
    return tuple(transforms)


def _target_transform(column: Array, noise_ratio: float) -> Transform:
    shift = log_shift(column) if noise_ratio > LEAST_NOISE_RATIO else None
    return IDENTITY if shift is None else Log10(shift)


def _weights(teacher: Teacher, expected: Array) -> Array:
    return teacher.noise_model.error_weights(expected) / (teacher.y.std() or 1)


def _noise(teacher: Teacher) -> float:
    squares = (teacher.errors * _weights(teacher, teacher.cv_predictions)) ** 2
    if teacher.folds.in_time_order:
        # The early stretches are predicted from far fewer rows than the model will have.
        return float(teacher.folds.group_means(squares).min())
    return float(squares.mean())


def _group_offsets(teachers: tuple[Teacher, ...], folds: Folds) -> Array:
    """What each row's group adds to its targets, which rules would blame on the inputs."""
    offsets = np.zeros((folds.count, len(teachers)))
    # A drift also runs within a stretch of time, so its offsets cannot be told from the inputs.
    if folds.count <= FEW_GROUPS and not folds.in_time_order:
        for index, teacher in enumerate(teachers):
            own = teacher.offsets[: folds.count]
            offsets[: len(own), index] = own
    return offsets[folds.groups]


def _held_out_first(folds: Folds, rng: np.random.Generator) -> tuple[Rows, int]:
    """Shuffle the rows, with about a sixth first: the latest, or whole groups. Count those."""
    labels, sizes = np.unique(folds.groups, return_counts=True)
    order = np.arange(len(labels))[::-1] if folds.in_time_order else rng.permutation(len(labels))
    count = np.abs(sizes[order].cumsum() - len(folds.groups) / 6).argmin() + 1
    held = np.isin(folds.groups, labels[order[:count]])
    parts = [rng.permutation(np.flatnonzero(part)) for part in (held, ~held)]
    return np.concatenate(parts), int(held.sum())
