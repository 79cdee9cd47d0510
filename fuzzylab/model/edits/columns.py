"""Keeping a trained model's encoding in step with its variables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from fuzzylab.model import Encoding, InputColumn, Model, TargetColumn, Variable
from fuzzylab.model.places import Side

M = TypeVar("M", bound=Model)


def column_positions(model: Model, side: Side) -> list[int]:
    """For each variable, the position of the user's column that it comes from."""
    if side is Side.OUTPUT or model.encoding is None:
        return list(range(len(getattr(model, side))))
    return [k for k, column in enumerate(model.encoding.inputs) for _ in column.variable_names]


def column_of(model: Model, side: Side, index: int) -> InputColumn | TargetColumn:
    """An untrained model's variable stands for the column of its own name."""
    if model.encoding is None:
        name = getattr(model, side)[index].name
        return InputColumn(name) if side is Side.INPUT else TargetColumn(name)
    columns = model.encoding.inputs if side is Side.INPUT else model.encoding.targets
    return columns[column_positions(model, side)[index]]


def with_column_name(model: M, encoding: Encoding, side: Side, index: int, name: str) -> M:
    """Renames every variable that comes from the same column."""
    positions = column_positions(model, side)
    position = positions[index]
    column = replace(column_of(model, side, index), name=name)
    names = column.variable_names if isinstance(column, InputColumn) else (column.variable_name,)
    variables = list(getattr(model, side))
    for k, variable_name in enumerate(names, positions.index(position)):
        variables[k] = replace(variables[k], name=variable_name)
    encoding = _with_column(encoding, position, column)
    return replace(model, encoding=encoding, **{side: tuple(variables)})  # type: ignore[arg-type]


def with_bounds(model: M, output: int, low: float | None, high: float | None) -> M:
    """Predictions of a trained target are held within its bounds; None removes one."""
    if model.encoding is None:
        return model
    target = replace(model.encoding.targets[output], low=low, high=high)
    return replace(model, encoding=_with_column(model.encoding, output, target))


def rearranged_encoding(
    model: Model, side: Side, sources: Sequence[int | Variable]
) -> Encoding | None:
    """Only the columns carry over: what training measured describes the old variables."""
    if (encoding := model.encoding) is None:
        return None
    if side is Side.OUTPUT:
        targets = (
            encoding.targets[source] if isinstance(source, int) else TargetColumn(source.name)
            for source in sources
        )
        return Encoding(encoding.inputs, tuple(targets))
    positions = column_positions(model, side)
    labels = [label for column in encoding.inputs for label in column.labels or ("",)]
    inputs = []
    for key, run in groupby(sources, lambda s: positions[s] if isinstance(s, int) else s.name):
        if isinstance(key, str):
            inputs += [InputColumn(key) for _ in run]
        else:
            column = encoding.inputs[key]
            kept = tuple(labels[s] for s in run if isinstance(s, int) and column.labels)
            inputs.append(replace(column, labels=kept))
    return Encoding(tuple(inputs), encoding.targets)


def _with_column(encoding: Encoding, at: int, column: InputColumn | TargetColumn) -> Encoding:
    if isinstance(column, InputColumn):
        return replace(encoding, inputs=(*encoding.inputs[:at], column, *encoding.inputs[at + 1 :]))
    return replace(encoding, targets=(*encoding.targets[:at], column, *encoding.targets[at + 1 :]))
