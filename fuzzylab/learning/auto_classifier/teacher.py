"""The black box that rules for classes learn from: a blend of five members.

They are two forests, a kernel machine, and an additive and a linear logistic model. Each is fitted
to every fold. Their held-out logits choose their settings and the weights of their sum, which also
calibrates it (stacking, Wolpert 1992).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto_classifier import kernel_machine
from fuzzylab.learning.auto_classifier.forest import Forest, fit_forest
from fuzzylab.learning.auto_classifier.kernel_machine import KernelMachine, fit_kernel_path
from fuzzylab.learning.auto_classifier.logistic import (
    Additive,
    Logistic,
    fit_additive_path,
    fit_logistic_path,
)
from fuzzylab.learning.auto_classifier.logits import fit_blend, fit_scale, log_losses, softmax
from fuzzylab.learning.preparation.scaling import Scaling
from fuzzylab.progress import checkpoint

# No member is fitted to more rows than this, nor judged on more.
MOST_ROWS = 4000
# A forest has as many trees as hold this many rows in all, within these bounds.
FOREST_ROWS, FEWEST_TREES, MOST_TREES = 150_000, 40, 200
# More inputs or classes than these make a tree slower, so there are fewer trees.
USUAL_INPUTS, USUAL_CLASSES = 40, 6
# A fold's forest is this much smaller.
FOLD_SHARE = 0.4
# And so is a guided forest, whose trees differ less.
GUIDED_SHARE = 0.5
# How firmly the members' weights are held to equal shares.
BLEND_PRECISION = 20.0
# The share of the trees that is taken to vote for every class, so that none is impossible.
_LEAST_VOTE = 0.02

_MEMBERS = 5

Folds = Sequence[tuple[Rows, Rows]]


@dataclass(frozen=True, eq=False)
class Members:
    forests: tuple[Forest, Forest]
    kernel_machine: KernelMachine
    additive: Additive
    logistic: Logistic

    def logits(self, standard: Array) -> Array:
        """Compute each member's uncalibrated logits, (members, rows, classes)."""
        votes = (np.log(forest.predict(standard) + _LEAST_VOTE) for forest in self.forests)
        others = self.kernel_machine, self.additive, self.logistic
        return np.array([*votes, *(member.predict(standard) for member in others)])


@dataclass(frozen=True, eq=False)
class Teacher:
    """`held_out` has each training row's probabilities from members that never saw the row.

    It is (rows, classes), and NaN in a row that no fold held out, as the earlier half of a series.
    `linear` is the calibrated logistic member alone, on inputs standardised by `scaling`, and
    `linear_held_out` has its probabilities likewise.
    """

    scaling: Scaling
    members: Members
    folds: Folds
    fold_members: tuple[Members, ...]
    weights: Array
    held_out: Array
    linear: Logistic
    linear_held_out: Array

    def predict(self, x: Array) -> Array:
        """Compute calibrated probabilities, (rows, classes).

        At a training row they are too sure of its label, which `held_out` is not.
        """
        logits = self.members.logits(self.scaling.forward(x))
        return softmax(np.tensordot(self.weights, logits, 1))

    def of_fold(self, fold: int) -> Teacher:
        """Make the teacher whose members never saw the held-out rows of `folds[fold]`."""
        return replace(self, members=self.fold_members[fold])

    @property
    def importance(self) -> Array:
        """Each input's share in telling the classes apart. The shares sum to one."""
        return _importance_of(self.members.forests)


def fit_teacher(x: Array, y: Array, folds: Folds, rng: np.random.Generator) -> Teacher:
    """Fit a teacher to `x` (rows, inputs) in any units and one-hot `y` (rows, classes).

    `folds` are (fitting, held-out) rows, as from `folds_of`. A class may be missing from any of
    them. Without a usable fold, the members get middling settings and equal weights.
    """
    scaling = Scaling.fit(x)
    checkpoint()
    x = scaling.forward(x)
    checkpoint()
    folds = [(fitting, held) for fitting, held in folds if len(fitting) and len(held)]
    trials = [_Trial(x, y, fitting, FOLD_SHARE, rng) for fitting, _ in folds]
    judged = [held[sample_rows(y[held], MOST_ROWS // len(folds), rng)] for _, held in folds]
    rows = np.concatenate([np.empty(0, np.intp), *judged])

    def best_of(paths: Sequence[Sequence[Logistic | Additive | KernelMachine]]) -> int:
        losses = []
        for models in zip(*paths, strict=True):
            logits = np.vstack([m.predict(x[own]) for m, own in zip(models, judged, strict=True)])
            losses.append(log_losses(logits * fit_scale(logits, y[rows]), y[rows]).sum())
        return int(np.argmin(losses)) if losses else 1

    kernels = [trial.kernel_machines() for trial in trials]
    lines = [trial.logistic_models() for trial in trials]
    curves = [fit_additive_path(trial.x, trial.y, trial.importance) for trial in trials]
    kernel, curve, line = best_of(kernels), best_of(curves), best_of(lines)
    fold_members = tuple(
        Members(trial.forests, kernels[k][kernel], curves[k][curve], lines[k][line])
        for k, trial in enumerate(trials)
    )
    logits = np.full((_MEMBERS, *y.shape), np.nan)
    for members, (_, held) in zip(fold_members, folds, strict=True):
        logits[:, held] = members.logits(x[held])

    scales = np.array([fit_scale(own[rows], y[rows]) for own in logits])
    calibrated = logits[:, rows] * scales[:, None, None]
    weights = scales * fit_blend(
        calibrated, y[rows], np.full(_MEMBERS, 1 / _MEMBERS), BLEND_PRECISION
    )
    whole = _Trial(x, y, np.arange(len(x)), 1.0, rng)
    linear = whole.logistic_models()[line]
    additive = fit_additive_path(whole.x, whole.y, whole.importance)[curve]
    return Teacher(
        scaling,
        Members(whole.forests, whole.kernel_machine(kernel), additive, linear),
        folds,
        fold_members,
        weights,
        softmax(np.tensordot(weights, logits, 1)),
        Logistic(linear.planes * scales[-1]),
        softmax(logits[-1] * scales[-1]),
    )


def sample_rows(y: Array, count: int, rng: np.random.Generator) -> Rows:
    """Choose about `count` rows of one-hot `y`, with each class in proportion and none left out."""
    if len(y) <= count:
        return np.arange(len(y))
    order = rng.permutation(len(y))
    labels = y.argmax(axis=1)[order]
    parts = (order[labels == label] for label in range(y.shape[1]))
    return np.concatenate([own[: -(-len(own) * count // len(y))] for own in parts])


def _importance_of(forests: Sequence[Forest]) -> Array:
    return np.mean([forest.importance for forest in forests], axis=0)


class _Trial:
    """Some rows with their forests, whose importances guide the other members."""

    def __init__(
        self, x: Array, y: Array, rows: Rows, tree_share: float, rng: np.random.Generator
    ) -> None:
        rows = rows[sample_rows(y[rows], MOST_ROWS, rng)]
        self.x, self.y, self._rng = x[rows], y[rows], rng
        trees = np.clip(FOREST_ROWS / len(rows), FEWEST_TREES, MOST_TREES) * tree_share
        trees /= (max(x.shape[1] / USUAL_INPUTS, 1) * max(y.shape[1] / USUAL_CLASSES, 1)) ** 0.3
        plain = fit_forest(self.x, self.y, round(trees), rng)
        guided = fit_forest(self.x, self.y, round(GUIDED_SHARE * trees), rng, plain)
        self.forests = plain, guided
        self.importance = _importance_of(self.forests)

    def logistic_models(self) -> list[Logistic]:
        """One for each ridge, and as many again that all but ignore the unimportant inputs."""
        sizes = self.importance / self.importance.max()
        sparse = fit_logistic_path(self.x * sizes, self.y)
        return fit_logistic_path(self.x, self.y) + [
            Logistic(model.planes * np.r_[sizes, 1]) for model in sparse
        ]

    def kernel_machines(self) -> list[KernelMachine]:
        """One for each precision and ridge."""
        paths = (self._path(own, kernel_machine.RIDGES) for own in kernel_machine.PRECISIONS)
        return [machine for path in paths for machine in path]

    def kernel_machine(self, index: int) -> KernelMachine:
        precision, ridge = divmod(index, len(kernel_machine.RIDGES))
        return self._path(kernel_machine.PRECISIONS[precision], (kernel_machine.RIDGES[ridge],))[0]

    def _path(self, precision: float, ridges: tuple[float, ...]) -> list[KernelMachine]:
        return fit_kernel_path(self.x, self.y, self.importance, precision, ridges, self._rng)
