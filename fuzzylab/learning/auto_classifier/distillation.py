"""What rules for classes learn: synthetic samples labelled by the teacher, and any spare rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array
from fuzzylab.data.splits import folds_of
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.gaps import GaplessScaling
from fuzzylab.learning.auto.outliers import gross_outliers
from fuzzylab.learning.auto.synthetic import synthetic_inputs
from fuzzylab.learning.auto_classifier.logistic import fit_logistic_path
from fuzzylab.learning.auto_classifier.logits import log_losses
from fuzzylab.learning.auto_classifier.teacher import MOST_ROWS, Teacher, fit_teacher, sample_rows
from fuzzylab.learning.preparation.log_scales import deskewing_transform
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.learning.preparation.scaling import Scaling, Transforms, apply_transforms
from fuzzylab.model import IDENTITY
from fuzzylab.progress import checkpoint

FOLDS = 5
# There are as many synthetic rows as hold this many numbers, within these bounds.
SYNTHETIC_NUMBERS, FEWEST_SYNTHETIC, MOST_SYNTHETIC = 1_000_000, 5000, 16_000
# They lie around at most this many real rows.
MOST_ORIGINS = 2000
# The share of the examples that is held out, and of a long table's rows.
VALIDATION_SHARE = 1 / 8
# A class with fewer rows can spare none of them.
FEWEST_TO_HOLD_OUT = 8
# Logs make a model harder to read, so they must lower a logistic model's loss by this share.
LOG_PENALTY = 0.01


@dataclass(frozen=True, eq=False)
class Source:
    """A teacher with the rows that it was fitted to. `columns` gives each column's variables."""

    teacher: Teacher
    x: Array
    y: Array
    columns: list[range]

    def synthetic_examples(self, share: float, rng: np.random.Generator) -> Examples:
        """Make a `share` of the usual number, which count for less far from the real rows."""
        teacher, usual = self.teacher, SYNTHETIC_NUMBERS / self.x.shape[1]
        count = round(share * np.clip(usual, FEWEST_SYNTHETIC, MOST_SYNTHETIC))
        origins = self.x[sample_rows(self.y, min(MOST_ORIGINS, count), rng)]
        metric = np.sqrt(teacher.importance / teacher.importance.max())
        scaling = GaplessScaling.fit(origins)
        x, proximity = synthetic_inputs(origins, scaling, self.columns, metric, count, rng)
        return self._examples(x, teacher.predict(x), np.sqrt(proximity / proximity.mean()))

    def real_examples(self, x: Array, y: Array) -> Examples:
        return self._examples(x, y, np.ones(len(x)))

    def folds(self) -> Iterator[tuple[Source, Rows]]:
        """Give each fold's own source, and the rows that it never saw."""
        for fold, (rows, held) in enumerate(self.teacher.folds):
            yield Source(self.teacher.of_fold(fold), self.x[rows], self.y[rows], self.columns), held

    def _examples(self, x: Array, y: Array, weights: Array) -> Examples:
        checkpoint()
        return Examples(self.teacher.scaling.forward(x).T, y.T, weights[None])


@dataclass(frozen=True, eq=False)
class DistillationSet:
    """Examples in random order, whose `y` are probabilities and whose `x` come from `scaling`.

    All classes share one row of weights. `validation` is synthetic unless the table is long.
    """

    source: Source
    scaling: Scaling
    training: Examples
    validation: Examples
    is_synthetic: bool


def input_outliers(x: Array, y: Array) -> Rows:
    """Find rows with an input far from all others, unless that is what marks their class."""
    is_far = gross_outliers(x, y[:, :0])
    is_exception = 4 * y[is_far].sum(axis=0) < y.sum(axis=0)
    return np.flatnonzero(is_far & is_exception[y.argmax(axis=1)])


def build_distillation_set(samples: Samples, rng: np.random.Generator) -> DistillationSet:
    """Choose the inputs' scales, fit the teacher, and make the rows to learn from."""
    transforms = _input_transforms(samples, rng)
    variables, y = apply_transforms(samples.x, transforms), samples.y
    checkpoint()
    ranks = _ranks(samples, rng)
    is_held = _held_out(ranks, y)
    taught = np.flatnonzero(~is_held)
    folds = folds_of(np.unique(ranks[taught], return_inverse=True)[1], FOLDS, samples.in_time_order)
    checkpoint()
    teacher = fit_teacher(variables[taught], y[taught], folds, rng)

    scaling = Scaling(transforms, teacher.scaling.scaler)
    source = Source(teacher, variables[taught], y[taught], samples.column_variables)
    training = source.synthetic_examples(1.0, rng)
    if is_held.any():
        training = training.concatenate(source.real_examples(source.x, source.y))
        order = rng.permutation(len(training))
        checkpoint()
        training = Examples(training.x[:, order], training.y[:, order], training.weights[:, order])
        validation = source.real_examples(variables[is_held], y[is_held])
    else:
        held = round(VALIDATION_SHARE * len(training))
        training, validation = training[held:], training[:held]
    return DistillationSet(source, scaling, training, validation, not is_held.any())


def _input_transforms(samples: Samples, rng: np.random.Generator) -> Transforms:
    """Logs for the skewed inputs, if a logistic model does better with them."""
    logs = []
    for variable, column in zip(samples.inputs, samples.x.T, strict=True):
        logs.append(
            deskewing_transform(column) if variable.name in samples.open_scales else IDENTITY
        )
        checkpoint()
    plain = (IDENTITY,) * len(logs)
    if tuple(logs) == plain:
        return plain
    rows = sample_rows(samples.y, MOST_ORIGINS, rng)
    x, y = samples.x[rows], samples.y[rows]

    def loss(transforms: Transforms) -> float:
        standard = Scaling.fit(x, transforms).forward(x)
        return float(
            log_losses(fit_logistic_path(standard, y, (3.0,))[0].predict(standard), y).sum()
        )

    return tuple(logs) if loss(tuple(logs)) < (1 - LOG_PENALTY) * loss(plain) else plain


def _ranks(samples: Samples, rng: np.random.Generator) -> Rows:
    """Rows that belong together share a rank, and neighbouring ranks share a fold."""
    groups = np.arange(len(samples.x)) if samples.groups is None else samples.groups
    ranks = np.unique(groups, return_inverse=True)[1]
    if samples.in_time_order:
        return ranks
    if 0 < ranks.max() < len(ranks) - 1:
        return rng.permutation(ranks.max() + 1)[ranks]
    # Dealing out the rows class by class gives each fold its share of every class.
    order = np.lexsort((rng.random(len(ranks)), samples.y.argmax(axis=1)))
    return np.concatenate([rng.permutation(order[k::FOLDS]) for k in range(FOLDS)]).argsort()


def _held_out(ranks: Rows, y: Array) -> NDArray[np.bool_]:
    """Mark the last ranks of a table that has more rows than the teacher can use."""
    spare = min(VALIDATION_SHARE * len(y), MOST_ROWS)
    is_held = ranks > np.sort(ranks)[-1 - int(spare)]
    is_held &= (y[~is_held].sum(axis=0) >= FEWEST_TO_HOLD_OUT)[y.argmax(axis=1)]
    return is_held & (len(y) > MOST_ROWS + spare and is_held.sum() > spare / 2)
