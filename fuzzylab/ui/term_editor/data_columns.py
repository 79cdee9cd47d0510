"""The data behind a variable. Only training rows count, so terms never depend on test rows."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.dataset import Dataset
from fuzzylab.data.matching import find_columns, find_conversions
from fuzzylab.data.table import Rows
from fuzzylab.data.units import Conversion
from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import Feature, Target, Transform
from fuzzylab.plots.terms import Histogram

_MOST_BARS = 40


class DataColumns:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.names = [name for name in dataset.table.names if dataset.table.is_numeric(name)]
        self._converted: dict[str, tuple[str, Conversion]] = {}
        self._histograms: dict[tuple[str, Transform], Histogram | None] = {}

    def matching(self, column: Feature | Target, unit: str = "") -> str | None:
        """The one of `names` that holds a variable's column, in the variable's `unit`.

        A column in another unit joins `names` in converted form, or is no match.
        """
        table, units = self.dataset.table, {column.name: unit}
        try:
            found = find_columns(table, [column.name], units)
            conversion = find_conversions(table, found, units).get(column.name)
        except FuzzyLabError:
            return None
        if getattr(column, "labels", ()) or (own := found.get(column.name)) not in self.names:
            return None
        if own is None or conversion is None:
            return own
        name = f"{own}, converted from {conversion.source} to {conversion.target}"
        if name not in self._converted:
            self._converted[name] = own, conversion
            self.names.append(name)
        return name

    def values(self, name: str, transform: Transform) -> Array:
        """On the variable's scale, without missing values."""
        own, conversion = self._converted.get(name, (name, None))
        values = self.dataset.table.numbers(own)[self._rows]
        values = transform.forward(values if conversion is None else conversion.apply(values))
        return values[np.isfinite(values)]

    def histogram(self, name: str, transform: Transform) -> Histogram | None:
        if (name, transform) not in self._histograms:
            self._histograms[name, transform] = self._count_values(name, transform)
        return self._histograms[name, transform]

    @cached_property
    def _rows(self) -> Rows:
        try:
            return self.dataset.partition().train
        except FuzzyLabError:
            # The split cannot be made yet, so there are no test rows to keep apart.
            return np.arange(len(self.dataset.table))

    def _count_values(self, name: str, transform: Transform) -> Histogram | None:
        values = self.values(name, transform)
        if not values.size or values.min() == values.max():
            return None
        bars = min(max(round(len(values) ** 0.5), 8), _MOST_BARS)
        counts, edges = np.histogram(values, np.linspace(values.min(), values.max(), bars + 1))
        title = f"{len(values):,} training rows of {self.dataset.name}"
        title += f": {name}" if name in self._converted else ""
        return Histogram(title, counts.astype(float), edges)
