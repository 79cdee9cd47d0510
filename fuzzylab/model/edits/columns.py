"""Keeping a trained model's encoding in step with its variables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import (
    CategoryFeature,
    Encoding,
    Feature,
    Model,
    NumberFeature,
    Target,
    Variable,
)
from fuzzylab.model.encoding import Source
from fuzzylab.model.places import Side

M = TypeVar("M", bound=Model)


def column_positions(model: Model, side: Side) -> list[int]:
    """For each variable, the position of the feature or target that it comes from."""
    if model.encoding is None:
        return list(range(len(getattr(model, side))))
    if side is Side.OUTPUT:
        return [k for k, target in enumerate(model.encoding.targets) for _ in target.variable_names]
    return [k for k, feature in enumerate(model.encoding.inputs) for _ in feature.variable_names]


def column_of(model: Model, side: Side, index: int) -> Feature | Target:
    """An untrained model's variable stands for the column of its own name."""
    if model.encoding is None:
        name = getattr(model, side)[index].name
        return NumberFeature(name) if side is Side.INPUT else Target(name)
    columns = model.encoding.inputs if side is Side.INPUT else model.encoding.targets
    return columns[column_positions(model, side)[index]]


def with_column_name(model: M, encoding: Encoding, side: Side, index: int, name: str) -> M:
    """Renames every variable that comes from the same column, and the column in formulas."""
    positions, old = column_positions(model, side), column_of(model, side, index)
    new = replace(old, name=name)
    variables = list(getattr(model, side))
    for k, variable_name in enumerate(new.variable_names, positions.index(positions[index])):
        variables[k] = replace(variables[k], name=variable_name)
    encoding = encoding.with_column_renamed(old.name, name)
    return replace(model, encoding=encoding, **{side: tuple(variables)})  # type: ignore[arg-type]


def with_bounds(model: M, output: int, low: float | None, high: float | None) -> M:
    """Predictions of a trained target are held within its bounds; None removes one."""
    if model.encoding is None:
        return model
    if classes := model.encoding.class_target:
        raise FuzzyLabError(f"'{classes.name}' holds classes, which have no bounds.")
    targets = list(model.encoding.targets)
    targets[output] = replace(targets[output], low=low, high=high)
    return replace(model, encoding=replace(model.encoding, targets=tuple(targets)))


def rearranged_encoding(
    model: Model, side: Side, picks: Sequence[int | Variable]
) -> Encoding | None:
    """Each pick is the position of a present variable, or a new variable."""
    if (encoding := model.encoding) is None:
        return None
    if side is Side.OUTPUT and (classes := encoding.class_target):
        kept = tuple(classes.labels[pick] for pick in picks if isinstance(pick, int))
        if len(kept) < len(picks):
            raise FuzzyLabError(
                f"Each output is a class of '{classes.name}', so none can be added."
            )
        return replace(encoding, targets=(replace(classes, labels=kept),))
    if side is Side.OUTPUT:
        targets = (encoding.targets[p] if isinstance(p, int) else Target(p.name) for p in picks)
        return _with_sources_in_step(replace(encoding, targets=tuple(targets)), model)
    positions = column_positions(model, side)
    labels = [label for feature in encoding.inputs for label in feature.labels or ("",)]
    inputs: list[Feature] = []
    for key, run in groupby(picks, lambda p: positions[p] if isinstance(p, int) else p.name):
        if isinstance(key, str):
            inputs += [NumberFeature(key) for _ in run]
        elif (feature := encoding.inputs[key]).labels:
            kept = tuple(labels[pick] for pick in run if isinstance(pick, int))
            inputs.append(CategoryFeature(feature.name, kept))
        else:
            inputs.append(feature)
    return _with_sources_in_step(replace(encoding, inputs=tuple(inputs)), model)


def _with_sources_in_step(encoding: Encoding, before: Model) -> Encoding:
    """Formulas that nothing needs go. A removed input that one still reads becomes a source."""
    formulas = encoding.formulas_for(encoding.names)
    wanted = {name for formula in encoding.input_formulas for name in formula.columns}
    wanted -= {feature.name for feature in encoding.inputs}
    sources = [
        _as_source(column, position, before)
        for position, column in enumerate(before.encoding.columns if before.encoding else ())
        if column.name in wanted
    ]
    return replace(encoding, formulas=formulas, sources=tuple(sources))


def _as_source(column: Feature | Source, position: int, model: Model) -> Source:
    if isinstance(column, Source):
        return column
    if column.labels:
        return Source(column.name, position, labels=column.labels)
    index = next(k for k in range(len(model.inputs)) if column_of(model, Side.INPUT, k) == column)
    variable = model.inputs[index]
    low, high = (float(column.transform.inverse(end)) for end in (variable.low, variable.high))
    return Source(column.name, position, low, high, variable.unit)
