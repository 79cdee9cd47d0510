"""What a trainer takes and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array
from fuzzylab.data.splits import folds_of, stratify
from fuzzylab.learning.preparation.anonymity import column_ends, has_corner_row
from fuzzylab.model import Encoding, Model, Variable
from fuzzylab.progress import Job

# Rows that are mostly alone in their groups are as good as independent.
_MOST_GROUPS_PER_ROW = 0.8


@dataclass(frozen=True, eq=False)
class Samples:
    """Complete, encoded rows: `x` is (rows, input variables) and `y` is (rows, outputs).

    For a target of classes, `y` has an indicator for each label.

    The checking arrays have no rows unless the user gave checking data. `open_scales` names the
    columns whose scale the user left to the method. Rows with equal `groups` belong together.
    `rows` are their places in the data set.
    """

    encoding: Encoding
    x: Array
    y: Array
    x_check: Array
    y_check: Array
    open_scales: frozenset[str] = frozenset()
    groups: NDArray[np.intp] | None = None
    check_groups: NDArray[np.intp] | None = None
    in_time_order: bool = False
    units: Mapping[str, str] = field(default_factory=dict)
    rows: NDArray[np.intp] | None = None
    # Only for tuning, which must leave no row without a rule: the inputs of the test rows.
    x_to_cover: Array | None = None
    # MATLAB's numbers follow from ranges and cluster centres that are the rows' own values.
    may_reveal_rows: bool = False

    @property
    def name(self) -> str:
        return " and ".join(target.name for target in self.encoding.targets)

    @cached_property
    def ends(self) -> tuple[Array, Array]:
        """The ranges of `x` and of `y`, each as two rows; rounded if they would spell out a row."""
        rounded = not self.may_reveal_rows and has_corner_row(self.x)
        return column_ends(self.x, rounded), column_ends(self.y, rounded)

    @cached_property
    def inputs(self) -> tuple[Variable, ...]:
        """Named and ranged, without terms."""
        names = [name for column in self.encoding.inputs for name in column.variable_names]
        return self._variables(names, self.ends[0])

    @cached_property
    def outputs(self) -> tuple[Variable, ...]:
        names = [name for target in self.encoding.targets for name in target.variable_names]
        return self._variables(names, self.ends[1])

    @cached_property
    def classes(self) -> NDArray[np.intp] | None:
        """The position of each row's label; None if the targets are numbers."""
        return self.y.argmax(axis=1) if self.encoding.labels else None

    @property
    def column_variables(self) -> list[range]:
        return self.encoding.column_variables

    @cached_property
    def is_grouped(self) -> bool:
        """Whether enough rows share a group to count for less than their number."""
        if self.groups is None or self.in_time_order:
            return False
        return len(np.unique(self.groups)) <= _MOST_GROUPS_PER_ROW * len(self.x)

    def error(self, predicted: Array, measured: Array) -> float:
        """The RMSE over all targets, in their columns' units, of the outputs that are not NaN."""
        residuals = predicted - measured
        with np.errstate(over="ignore"):
            for k, target in enumerate(self.encoding.targets):
                if not target.transform.is_identity:
                    inverse = target.transform.inverse
                    residuals[:, k] = inverse(predicted[:, k]) - inverse(measured[:, k])
            known = residuals[~np.isnan(residuals)]
            return float(np.sqrt(np.mean(known**2))) if known.size else np.inf

    def hold_out(self, share: float, rng: np.random.Generator) -> Samples:
        """Some rows become checking rows: the latest, whole groups, or a random choice."""
        groups = np.arange(len(self.x)) if self.groups is None else self.groups
        labels = groups if self.groups is None else np.unique(groups)
        order = labels[::-1] if self.in_time_order else rng.permutation(labels)
        if self.classes is not None and not self.in_time_order:
            ranks = order.argsort()[np.searchsorted(labels, groups)]
            order = order[stratify(ranks, self.classes).argsort()[::-1]]
        held = np.isin(groups, order[: round(share * len(labels))])
        return replace(
            self,
            x=self.x[~held],
            y=self.y[~held],
            x_check=self.x[held],
            y_check=self.y[held],
            groups=groups[~held],
            check_groups=groups[held],
            rows=None,
        )

    def folds(
        self, count: int, rng: np.random.Generator
    ) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """(fitting, held-out) positions that follow the groups, the time order and the classes."""
        ranks = rng.permutation(len(self.x)) if self.groups is None else self.groups
        ranks = np.unique(ranks, return_inverse=True)[1]
        return folds_of(ranks, count, self.in_time_order, self.classes)

    def take(self, positions: NDArray[np.intp]) -> Samples:
        """Some of the rows, with the same checking rows."""
        groups = None if self.groups is None else self.groups[positions]
        return replace(
            self,
            x=self.x[positions],
            y=self.y[positions],
            groups=None if groups is None else np.unique(groups, return_inverse=True)[1],
            rows=None if self.rows is None else self.rows[positions],
        )

    def _variables(self, names: Sequence[str], ends: Array) -> tuple[Variable, ...]:
        lows, highs = ends.tolist()
        # A logged variable keeps its column's unit, in which the panels show it.
        units = {
            c.variable_names[0]: self.units.get(c.name, "")
            for c in self.encoding.inputs
            if not c.labels
        }
        units |= {t.variable_name: self.units.get(t.name, "") for t in self.encoding.targets}
        return tuple(
            Variable(name, low, high, unit=units.get(name, ""))
            for name, low, high in zip(names, lows, highs, strict=True)
        )


@dataclass(frozen=True, eq=False)
class Alternative:
    """One of the models, from the plainest on, that a training found. The user may take any.

    `error` is the RMSE, or the share of wrong labels, as cross-validation foretells it.
    """

    model: Model
    parameters: int
    error: float
    notes: tuple[str, ...] = ()
    outliers: int = 0


@dataclass(frozen=True, eq=False)
class Trained:
    """The model carries its encoding, which may differ from the one that the samples came with.

    `history` has the RMSE by epoch under "train" and "check". `effective_parameters` is the trace
    of the hat matrix, or an estimate of it, per target.
    """

    model: Model
    parameters: int
    effective_parameters: float
    history: Mapping[str, Sequence[float]] = field(default_factory=dict)
    start: Model | None = None
    notes: tuple[str, ...] = ()
    # For the verdict: how many rows the trainer left out as errors, and what the user must know.
    outliers: int = 0
    cautions: tuple[str, ...] = ()
    # Outputs for rows that took no part in them, and their errors, if the trainer has those.
    held_out: tuple[Array, Array] | None = None
    # The positions of those outliers, for a learner that takes this model as its teacher.
    outlying: NDArray[np.intp] | None = None
    alternatives: tuple[Alternative, ...] = ()


# A trainer reports after each epoch, and calls `checkpoint` within one.
Training = Job[Trained]


@dataclass(frozen=True, eq=False)
class Scaler:
    """Columns as (value - centre) / spread."""

    centre: Array
    spread: Array

    @staticmethod
    def standard(values: Array) -> Scaler:
        return Scaler._with_unit_constants(values, values.mean(axis=0), values.std(axis=0))

    @staticmethod
    def symmetric(values: Array) -> Scaler:
        """Onto [-1, 1]."""
        low, high = values.min(axis=0), values.max(axis=0)
        return Scaler._with_unit_constants(values, (low + high) / 2, (high - low) / 2)

    @staticmethod
    def raw(values: Array) -> Scaler:
        return Scaler(np.zeros(values.shape[1]), np.ones(values.shape[1]))

    @staticmethod
    def _with_unit_constants(values: Array, centre: Array, spread: Array) -> Scaler:
        return Scaler(
            centre, np.where((values != values[0]).any(axis=0) & (spread > 0), spread, 1.0)
        )

    def forward(self, values: Array) -> Array:
        return (values - self.centre) / self.spread

    def inverse(self, values: Array) -> Array:
        return values * self.spread + self.centre


@dataclass(frozen=True, slots=True)
class Size:
    """What a recipe will build. None is a count that training decides, or a network's rules."""

    rules: int | None
    parameters: int | None
    rows: int
