"""What the rules learn: synthetic samples labelled by teachers, or the rows of a long table."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.gaussian_process import groups_of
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
TIME_BLOCKS = 10
# By how much the noise grows from low values of a target to high ones: a log scale is tried above
# the first ratio, and expected above the second.
LEAST_NOISE_RATIO, WIDE_NOISE_RATIO = 2.0, 50.0


@dataclass(frozen=True, eq=False)
class DistillationSet:
    """Rows `x`, `y` with `weights`, shuffled. The first `validation_rows` are held out.

    `expected` are `y` without its noise. A weight turns an error into the unit of `noise`, the
    teachers' mean square on unseen rows, an error that their labels in `y` do not show.
    `proximity` is 1 at a real row and falls away from them.
    `real_x` and `real_y` are the training rows without the outliers. Where teachers wrote `y`,
    `cv_predictions` holds their cross-validated predictions of `real_y`.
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
    cv_predictions: Array | None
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
    def is_synthetic(self) -> bool:
        return self.cv_predictions is not None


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
    groups = _groups(samples, teacher_rows)
    batches = None if samples.in_time_order else groups
    teachers = [
        fit_teacher(samples.x[teacher_rows], column, transforms, groups, batches)
        for column in samples.y[teacher_rows].T
    ]
    relevance = np.mean([teacher.nonlinearity for teacher in teachers], axis=0)

    cv_predictions = None
    if is_synthetic:
        predictions = _cv_predictions(teachers, groups, len(rows))
        kept = np.isfinite(predictions).all(axis=1)
        rows, cv_predictions, validation_rows = rows[kept], predictions[kept], VALIDATION_ROWS
        x, proximity = synthetic_inputs(
            samples.x[rows],
            Scaling.fit(samples.x[rows], transforms),
            samples.column_variables,
            np.sqrt(relevance / relevance.max()),
            SYNTHETIC_ROWS,
            rng,
        )
    else:
        order, validation_rows = _held_out_first(samples, rows, rng)
        x, proximity = samples.x[order], np.ones(len(order))
    expected = np.empty((len(x), len(teachers)))
    for index, teacher in enumerate(teachers):
        expected[:, index] = teacher.predict(x)
    noise = 0.0
    if cv_predictions is not None:
        residuals = (cv_predictions - samples.y[rows]) * _weights(teachers, cv_predictions)
        noise = float(np.mean(residuals**2))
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
        expected if is_synthetic else samples.y[order],
        expected,
        _weights(teachers, expected) * (proximity / np.sqrt(np.mean(proximity**2)))[:, None],
        proximity,
        validation_rows,
        samples.x[rows],
        samples.y[rows],
        np.setdiff1d(np.arange(len(samples.x)), rows),
        cv_predictions,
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


def _weights(teachers: list[Teacher], expected: Array) -> Array:
    pairs = zip(teachers, expected.T, strict=True)
    return np.column_stack(
        [t.noise_model.error_weights(values) / (t.y.std() or 1) for t, values in pairs]
    )


def _groups(samples: Samples, rows: Rows) -> Rows | None:
    """Sets of rows that would give each other away."""
    if samples.in_time_order:
        times = rows if samples.groups is None else samples.groups[rows]
        return times.argsort(kind="stable").argsort() * TIME_BLOCKS // len(rows)
    if samples.groups is None or len(np.unique(samples.groups[rows])) < 2:
        return None
    return samples.groups[rows]


def _cv_predictions(teachers: list[Teacher], groups: Rows | None, rows: int) -> Array:
    """NaN marks a teacher's outliers."""
    predictions = np.full((rows, len(teachers)), np.nan)
    for index, teacher in enumerate(teachers):
        predictions[teacher.rows, index] = teacher.cv_predictions(groups_of(teacher.rows, groups))
    return predictions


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
