"""Which rows train a model and which are kept back to test it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from fuzzylab.data import dates
from fuzzylab.data.table import Rows, Table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.keywords import checks_keywords
from fuzzylab.model import coercion
from fuzzylab.model.coercion import store


class SplitKind(StrEnum):
    RANDOM = "random"
    GROUP = "group"
    TIME = "time"
    SEPARATE = "separate"


@checks_keywords
@dataclass(frozen=True, slots=True)
class Split:
    """Which rows of a `Dataset` are kept back for testing, as in `Split("group", column="run")`.

    `kind` is "random", "group" or "time". `test` is the share of rows kept back, and `column`
    holds the groups or the time.

    Without a column, time order is the order of the rows. A separate test table is stored as the
    last `separate_rows` rows of the data set's table, so one row numbering serves every split.
    """

    kind: SplitKind = SplitKind.RANDOM
    test: float = 0.2
    seed: int = 0
    column: str | None = None
    separate_rows: int = 0
    separate_name: str = ""

    def __post_init__(self) -> None:
        store(self, "kind", coercion.choice(SplitKind, self.kind, "kind"))
        store(self, "test", coercion.number(self.test, "test"))
        store(self, "seed", coercion.whole_number(self.seed, "seed"))
        if not 0 <= self.test < 1:
            raise FuzzyLabError("The test share must be at least 0 and below 1, such as 0.2.")
        if self.seed < 0:
            raise FuzzyLabError("The seed must be a whole number, 0 or more.")
        if self.kind is SplitKind.GROUP and self.column is None:
            raise FuzzyLabError("A split by group needs the column that names the groups.")

    def divide(self, table: Table, rows: Rows | None = None) -> tuple[Rows, Rows]:
        """The training rows and the test rows among `rows` (default: all), each in table order."""
        rows = np.arange(len(table)) if rows is None else rows
        if self.kind is SplitKind.SEPARATE:
            held = rows >= len(table) - self.separate_rows
            return rows[~held], rows[held]
        if not self.test or len(rows) < 2:
            return rows, rows[:0]
        ranks = self.ranks(table, rows)
        before = np.cumsum(np.bincount(ranks))[:-1]
        held = ranks > np.abs(before - (1 - self.test) * len(rows)).argmin()
        return rows[~held], rows[held]

    def folds(self, table: Table, rows: Rows, count: int = 5) -> list[tuple[Rows, Rows]]:
        """(fitting rows, held-out rows) for cross-validation.

        Groups stay whole, and few of them give fewer folds. In time order, each stretch of the
        later half is predicted from the rows before it. Otherwise each row is held out once.
        """
        if len(rows) < 2 or count < 2:
            raise FuzzyLabError("Cross-validation needs at least two rows and two folds.")
        ranks = self.ranks(table, rows)
        sizes = np.bincount(ranks)
        if self.kind is SplitKind.TIME:
            first = (len(sizes) + 1) // 2
            count = min(count, len(sizes) - first)
            stretch = (ranks - first) * count // (len(sizes) - first)
            return [(rows[stretch < k], rows[stretch == k]) for k in range(count)]
        count = min(count, len(sizes))
        if self.kind is SplitKind.GROUP:
            fold_of = np.empty(len(sizes), np.intp)
            fold_of[np.argsort(-sizes, kind="stable")] = np.arange(len(sizes)) % count
        else:
            fold_of = np.arange(len(sizes)) * count // len(sizes)
        return [(rows[fold_of[ranks] != k], rows[fold_of[ranks] == k]) for k in range(count)]

    def describe(self) -> str:
        """Completes "The test rows were …"."""
        share = f"{100 * self.test:.3g}% of the rows"
        if self.kind is SplitKind.SEPARATE:
            return f"a separate table ({self.separate_name or 'test data'})"
        if not self.test:
            return "none"
        if self.kind is SplitKind.GROUP:
            return f"whole groups of '{self.column}', about {share} (seed {self.seed})"
        if self.kind is SplitKind.TIME:
            return f"the last {share}" + (f" in order of '{self.column}'" if self.column else "")
        return f"a random {share} (seed {self.seed})"

    def ranks(self, table: Table, rows: Rows) -> Rows:
        """Rows that must stay together share a rank, and the highest ranks are tested."""
        random = np.random.default_rng(self.seed)
        if self.kind in (SplitKind.RANDOM, SplitKind.SEPARATE):
            return random.permutation(len(rows))
        if self.column is None:
            return np.arange(len(rows))
        timed = self.kind is SplitKind.TIME
        keys = _times(table, self.column) if timed else table.categories(self.column)[1]
        _, first_rows, ranks = np.unique(keys[rows], return_index=True, return_inverse=True)
        if len(first_rows) < 2:
            raise FuzzyLabError(f"'{self.column}' has one value only, so it cannot split the rows.")
        if timed:
            return ranks
        # Groups are numbered as they appear, so that renaming them changes nothing.
        return random.permutation(len(first_rows))[first_rows.argsort().argsort()][ranks]


def _times(table: Table, column: str) -> Rows:
    """Values that sort as the column's times do."""
    if table.is_numeric(column):
        return table[column]
    labels, codes = table.categories(column)
    moments = dates.in_iso(labels)
    if not moments:
        raise FuzzyLabError(
            f"'{column}' has no clear time order. It needs numbers, or dates that show which part "
            "is the day, such as 2024-02-01. If the rows are in time order, split by row order."
        )
    return np.unique(moments, return_inverse=True)[1][codes]
