"""Auto's inner cross-validation, which leaves rows out the way that the test rows were."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows

FOLDS = 10
# In time order, the rows are cut into stretches, and the first few only ever train.
STRETCHES, FIRST_JUDGED = 7, 3
# Errors ahead in time are larger than any seen, since a drift goes on.
DRIFT_ALLOWANCE = 1.25
# The spread of errors among a few groups is itself uncertain, as in Student's t.
GROUP_ALLOWANCE = 3.0


@dataclass(frozen=True, eq=False)
class Folds:
    """Rows with equal `groups` are left out together. In time order, groups count up with time."""

    groups: Rows
    in_time_order: bool = False

    @staticmethod
    def of(rows: int, groups: Rows | None, in_time_order: bool) -> Folds:
        """Follow a split. Without two groups, each row is left out alone."""
        if groups is None or groups.min() == groups.max():
            groups = np.arange(rows)
        if in_time_order:
            stretches = np.sort(groups).searchsorted(groups) * STRETCHES // rows
            groups = stretches if stretches.any() else groups
        return Folds(np.unique(groups, return_inverse=True)[1], in_time_order)

    def __iter__(self) -> Iterator[tuple[Rows, Rows]]:
        """Give the rows to fit and the rows to predict, for at most `FOLDS` folds."""
        fold_of = self.groups if self.in_time_order else self._ranks % FOLDS
        for fold in np.unique(fold_of[self.judged]):
            fitted = fold_of < fold if self.in_time_order else fold_of != fold
            yield np.flatnonzero(fitted), np.flatnonzero(fold_of == fold)

    def take(self, rows: Rows) -> Folds:
        groups = self.groups[rows]
        if groups.min() == groups.max():
            return Folds.of(len(rows), None, self.in_time_order)
        return Folds(groups, self.in_time_order)

    @property
    def count(self) -> int:
        """How many groups there are."""
        return int(self._ranks.max()) + 1

    @property
    def batches(self) -> Rows | None:
        """The groups, if any has several rows, which may then share an error."""
        return self.groups if self.count < len(self.groups) else None

    @cached_property
    def judged(self) -> Rows:
        """The rows that some fold predicts."""
        first = max(1, self.count * FIRST_JUDGED // STRETCHES) if self.in_time_order else 0
        return np.flatnonzero(self._ranks >= first)

    def group_means(self, values: Array) -> Array:
        """Replace each of the `judged` rows' `values` by the mean of its group."""
        ranks = self._ranks[self.judged]
        return np.bincount(ranks, values)[ranks] / np.bincount(ranks)[ranks]

    def widen(self, errors: Array) -> Array:
        """Turn errors, of as many rows as are `judged`, into those to expect of a new group."""
        if self.in_time_order:
            worst = self.group_means(errors**2).max() / (np.mean(errors**2) or 1.0)
            return errors * np.sqrt(worst) * DRIFT_ALLOWANCE
        if self.batches is None:
            return errors
        return errors + self.group_means(errors) * GROUP_ALLOWANCE / self.count

    @cached_property
    def _ranks(self) -> Rows:
        return np.unique(self.groups, return_inverse=True)[1]
