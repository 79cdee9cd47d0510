"""Rows of a model's own variables on which to study it: from a table, or else made up."""

from __future__ import annotations

import numpy as np

from fuzzylab.analysis.dimensions import features_of
from fuzzylab.arrays import Array
from fuzzylab.data.table import Table
from fuzzylab.inference.columns import read_inputs
from fuzzylab.inference.uncertainty import support_of
from fuzzylab.model import Model, encoding_of


def complete_rows(model: Model, table: Table) -> Array:
    """(rows, variables). Raises `FuzzyLabError` if the table lacks one of the model's inputs."""
    x = read_inputs(model, table)
    return x[np.isfinite(x).all(axis=1)]


def sample_rows(model: Model, count: int) -> Array:
    """The same rows each time, from where its training data lay, or else from its ranges."""
    rng, width = np.random.default_rng(0), len(model.inputs)
    if (support := support_of(model)) is None:
        lows, highs = np.array([(v.low, v.high) for v in model.inputs]).T
        shares = rng.random((count, width))
    else:
        lows, highs = np.array(support.lows), np.array(support.highs)
        balls = rng.integers(len(support.radii), size=count)
        spread = np.array(support.radii)[balls, None] / (2 * np.sqrt(width))
        shares = np.array(support.centres)[balls] + spread * rng.normal(size=(count, width))
    return with_whole_labels(model, lows + shares.clip(0, 1) * (highs - lows))


def with_whole_labels(model: Model, x: Array) -> Array:
    """Each category at its nearest label."""
    x = x.copy()
    for feature, own in zip(encoding_of(model).inputs, features_of(model), strict=True):
        if feature.labels:
            x[:, own.variables] = feature.encode(feature.decode(x[:, own.variables]))
    return x


def feature_table(model: Model, x: Array) -> Table:
    """The columns that the model's rules or neurons see, in the user's units and labels."""
    columns = {}
    for feature, own in zip(encoding_of(model).inputs, features_of(model), strict=True):
        values = feature.decode(x[:, own.variables])
        labels = np.array(feature.labels, dtype=object)
        columns[feature.name] = labels[values.astype(int)] if feature.labels else values
    pairs = zip(columns, features_of(model), strict=True)
    return Table(columns, {name: own.unit for name, own in pairs if own.unit})
