"""Measured rows beside a model's surface, and which of them belong to a given section."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzzylab.analysis.dimensions import Array, inputs_of, outputs_of
from fuzzylab.analysis.surfaces import Surface
from fuzzylab.data.table import Table, match_name
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference.prediction import columns_of, encode
from fuzzylab.model import Model

# A row is near a section when every held number is within this share of its range.
NEAR = 0.15
MOST_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Overlay:
    """`thinned` says that there were more rows than could be shown."""

    x: Array
    y: Array
    measured: Array
    near: NDArray[np.bool_]
    thinned: bool


@dataclass(frozen=True, eq=False)
class Observations:
    """`settings` is (rows, inputs) and `measured` (rows, outputs), both in the user's units."""

    settings: Array
    measured: Array
    thinned: bool = False

    def on(self, surface: Surface, most: int) -> Overlay:
        """At most `most` rows, those near the section before the others."""
        section, near = surface.section, np.ones(len(self.settings), bool)
        for index, (dimension, held) in enumerate(zip(surface.inputs, section.held, strict=True)):
            if index not in (section.x, section.y):
                gaps = dimension.share(self.settings[:, index]) - dimension.share(held)
                near &= np.abs(gaps) <= (0 if dimension.labels else NEAR + 1e-9)
        known = np.flatnonzero(np.isfinite(self.measured[:, section.output]))
        rows = known[np.argsort(~near[known], kind="stable")[:most]]
        x, y = (self.settings[rows, index or 0] for index in (section.x, section.y))
        thinned = self.thinned or len(rows) < len(known)
        return Overlay(x, y, self.measured[rows, section.output], near[rows], thinned)


def observations_of(model: Model, table: Table) -> Observations | None:
    """The complete rows, shuffled so that any first few are a fair sample.

    None unless the table has a column named after each input and after an output.
    """
    names = [match_name(output.name, table.names) for output in outputs_of(model)]
    names = [name if name and table.is_numeric(name) else None for name in names]
    if not (model.inputs and any(names) and len(table)):
        return None
    rows = np.random.default_rng(0).choice(len(table), min(len(table), MOST_ROWS), replace=False)
    sample = table.take(rows)
    try:
        x, faults = encode(columns_of(model), sample)
    except FuzzyLabError:
        return None
    settings = np.column_stack([dimension.values_in(x) for dimension in inputs_of(model)])
    unknown = np.full(len(sample), np.nan)
    measured = np.column_stack([sample.numbers(name) if name else unknown for name in names])
    return Observations(settings[faults == 0], measured[faults == 0], len(sample) < len(table))
