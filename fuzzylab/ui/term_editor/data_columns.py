"""The data behind a variable. Only training rows count, so terms never depend on test rows."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.dataset import Dataset
from fuzzylab.data.table import Rows
from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import Feature, Target, Transform
from fuzzylab.names import match_name
from fuzzylab.plots.terms import Histogram

_MOST_BARS = 40


class DataColumns:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.names = [name for name in dataset.table.names if dataset.table.is_numeric(name)]
        self._histograms: dict[tuple[str, Transform], Histogram | None] = {}

    def matching(self, column: Feature | Target) -> str | None:
        return None if getattr(column, "labels", ()) else match_name(column.name, self.names)

    def values(self, name: str, transform: Transform) -> Array:
        """On the variable's scale, without missing values."""
        values = transform.forward(self.dataset.table.numbers(name)[self._rows])
        return values[np.isfinite(values)]

    def histogram(self, name: str, transform: Transform) -> Histogram | None:
        if (name, transform) not in self._histograms:
            self._histograms[name, transform] = self._counted(self.values(name, transform))
        return self._histograms[name, transform]

    @cached_property
    def _rows(self) -> Rows:
        try:
            return self.dataset.partition().train
        except FuzzyLabError:
            # The split cannot be made yet, so there are no test rows to keep apart.
            return np.arange(len(self.dataset.table))

    def _counted(self, values: Array) -> Histogram | None:
        if not values.size or values.min() == values.max():
            return None
        bars = min(max(round(len(values) ** 0.5), 8), _MOST_BARS)
        counts, edges = np.histogram(values, np.linspace(values.min(), values.max(), bars + 1))
        title = f"{len(values):,} training rows of {self.dataset.name}"
        return Histogram(title, counts.astype(float), edges)
