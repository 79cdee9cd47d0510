"""Settings of a model's inputs: a value for each of `inputs_of(model)`, in the user's units."""

from __future__ import annotations

from collections.abc import Sequence
from math import dist
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from fuzzylab.analysis.dimensions import features_of, inputs_of
from fuzzylab.arrays import Array
from fuzzylab.inference.uncertainty import support_of
from fuzzylab.model import Encoding, Model, encoding_of
from fuzzylab.model.features import label_number
from fuzzylab.model.formulas import compute

Settings = tuple[float, ...]


def rows_at(model: Model, settings: Sequence[ArrayLike]) -> Array:
    """The model's variables (rows, variables) for settings that broadcast against each other."""
    encoding, shape = encoding_of(model), np.broadcast_shapes(*map(np.shape, settings))
    rows = np.empty((*shape, len(model.inputs)))
    values = feature_values(encoding, settings)
    for feature, span, own in zip(encoding.inputs, encoding.column_variables, values, strict=True):
        rows[..., span.start : span.stop] = feature.encode(own)
    return rows.reshape(int(np.prod(shape)), len(model.inputs))


def feature_values(encoding: Encoding, settings: Sequence[ArrayLike]) -> list[Array]:
    """The value of each of the encoding's inputs, the computed ones included."""
    values = [np.asarray(setting, dtype=float) for setting in settings]
    if not encoding.formulas:
        return values
    columns = _SettingColumns(encoding, values)
    computed = {formula.name for formula in encoding.input_formulas}
    return [
        _places(columns.values[f.name], f.labels)
        if f.labels and f.name in computed
        else columns.values[f.name]
        for f in encoding.inputs
    ]


def settings_near(model: Model, x: ArrayLike, others: Sequence[float]) -> Array:
    """The settings (..., inputs) behind the model's variables x (..., variables).

    A formula cannot be undone, so a column that only formulas read takes its value from `others`.
    """
    x, encoding = np.asarray(x, dtype=float), encoding_of(model)
    settings = np.empty((*x.shape[:-1], len(others)))
    settings[...] = others
    for feature, dimension in zip(encoding.inputs, features_of(model), strict=True):
        if dimension.column is not None:
            values = feature.decode(x[..., dimension.variables])
            # The way back from a logarithm leaves noise in the last digits.
            is_exact = feature.transform.is_identity
            settings[..., dimension.column] = values if is_exact else np.char.mod("%.12g", values)
    return settings


def starting_settings(model: Model) -> Settings:
    """The middle of each range, or for a trained model a place in the thick of its data."""
    middles = [0.0 if each.labels else (each.low + each.high) / 2 for each in inputs_of(model)]
    if model.encoding is None:
        return tuple(middles)
    point = [variable.middle for variable in model.inputs]
    if support := support_of(model):
        mean = list(map(fmean, zip(*support.centres, strict=True)))
        centre = min(support.centres, key=lambda each: dist(each, mean))
        spans = zip(centre, support.lows, support.highs, model.inputs, strict=True)
        point = [
            min(max(low + share * (high - low), variable.low), variable.high)
            for share, low, high, variable in spans
        ]
    return tuple(settings_near(model, point, middles).tolist())


def with_setting(settings: Sequence[float], index: int, value: float) -> Settings:
    return (*settings[:index], float(value), *settings[index + 1 :])


class _SettingColumns:
    """Settings as the `Columns` that formulas read, with the formulas' results."""

    def __init__(self, encoding: Encoding, settings: Sequence[Array]) -> None:
        self._labels = {column.name: column.labels for column in encoding.columns}
        self.values = dict(zip(self._labels, settings, strict=True))
        for formula in encoding.input_formulas:
            self.values[formula.name] = compute(formula.expression, self)

    def numbers(self, name: str) -> Array:
        if labels := self._labels.get(name):
            return self._by_place(name, [*map(label_number, labels), np.nan])
        return self.values[name]

    def labels(self, name: str) -> Array:
        return self._by_place(name, [*self._labels[name], ""])

    def _by_place(self, name: str, choices: Sequence[object]) -> Array:
        return np.array(choices)[np.nan_to_num(self.values[name], nan=-1).astype(int)]


def _places(values: Array, labels: Sequence[str]) -> Array:
    """A computed category's labels are numbers."""
    same = values[..., None] == np.array([*map(label_number, labels)])
    return np.where(same.any(axis=-1), same.argmax(axis=-1), np.nan)
