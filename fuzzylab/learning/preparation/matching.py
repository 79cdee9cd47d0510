"""Which of a data set's columns an existing system reads and predicts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fuzzylab.data.dataset import Column, Dataset
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.preparation.prepared import with_formulas_of
from fuzzylab.model import (
    IDENTITY,
    Encoding,
    NumberFeature,
    System,
    Target,
    Variable,
)
from fuzzylab.names import match_name
from fuzzylab.phrases import listed


def match_columns(system: System, dataset: Dataset) -> tuple[Dataset, Encoding]:
    """The data set with the roles that an existing system needs, and the encoding between them.

    A trained system names its columns. Otherwise they match by name, or failing that by position.
    """
    if system.encoding is not None:
        encoding = system.encoding
        lacking = [name for name in encoding.names if match_name(name, dataset.table.names) is None]
        for formula in encoding.formulas_for(lacking):
            if match_name(formula.name, dataset.table.names) is None:
                dataset = dataset.with_formula(formula.name, formula.text)
    else:
        inputs = _columns_for(system, system.inputs, dataset, dataset.inputs, "input")
        targets = _columns_for(system, system.outputs, dataset, dataset.targets, "target")
        encoding = Encoding(
            tuple(NumberFeature(column.name) for column in inputs),
            tuple(Target(c.name, IDENTITY, *dataset.bounds(c.name)) for c in targets),
        )
        encoding = with_formulas_of(dataset, encoding, np.arange(len(dataset.table)))
    names = [column.name for column in encoding.inputs]
    return dataset.choosing([target.name for target in encoding.targets], names), encoding


def _columns_for(
    system: System,
    variables: Sequence[Variable],
    dataset: Dataset,
    by_role: Sequence[Column],
    role: str,
) -> Sequence[Column]:
    found = [match_name(variable.name, dataset.table.names) for variable in variables]
    named = [dataset.column(name) for name in found if name is not None]
    if len({column.name for column in named}) == len(variables):
        columns: Sequence[Column] = named
    elif len(by_role) == len(variables) and set(named) <= set(by_role):
        unnamed = (column for column in by_role if column not in named)
        columns = [next(unnamed) if name is None else dataset.column(name) for name in found]
    else:
        raise FuzzyLabError(
            f"'{system.name}' needs the {role} columns {listed(v.name for v in variables)}, but "
            f"the data's are {listed(c.name for c in by_role) or 'none'}. Name the columns after "
            f"the variables, or choose as many {role}s as the system has."
        )
    for column in columns:
        if not dataset.table.is_numeric(column.name):
            raise FuzzyLabError(f"'{column.name}' holds text, but '{system.name}' needs numbers.")
    return columns
