"""Settings of a model's inputs: rows with a value for each of `inputs_of(model)`."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from fuzzylab.analysis.dimensions import Array
from fuzzylab.data.formula import with_computed
from fuzzylab.data.table import Table
from fuzzylab.inference.prediction import columns_of
from fuzzylab.model import Model


def settings_table(model: Model, settings: Array) -> Table:
    """Under the names of the user's columns, with a label for each category."""
    columns = {}
    for column, values in zip(columns_of(model).inputs, settings.T, strict=True):
        labels = np.array(column.labels, dtype=object)
        columns[column.name] = labels[values.astype(int)] if column.labels else values
    return Table(columns)


def computed_inputs(model: Model, formulas: Mapping[str, str]) -> list[int]:
    """The positions of the inputs that the formulas work out from the other inputs."""
    return list(_worked_out(model, np.empty((0, len(columns_of(model).inputs))), formulas))


def with_computed_inputs(model: Model, settings: Array, formulas: Mapping[str, str]) -> Array:
    settings = settings.copy()
    for index, values in _worked_out(model, settings, formulas).items():
        settings[:, index] = values
    return settings


def _worked_out(model: Model, settings: Array, formulas: Mapping[str, str]) -> dict[int, Array]:
    """Formulas come in order, so each can read the inputs that are measured or come before it."""
    if not formulas:
        return {}
    given = settings_table(model, settings)
    known = given.select(name for name in given.names if name not in formulas)
    found = {}
    for name, text in formulas.items():
        known = with_computed(known, {name: text})
        if name in given and name in known and given.is_numeric(name):
            found[given.names.index(name)] = known[name]
        elif name in given:
            known = known.with_columns({name: given[name]})
    return found
