"""From a user's table to a model's variables: finding its columns, and reading them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.dataset import Dataset
from fuzzylab.data.formula import with_formulas
from fuzzylab.data.table import Table, as_table, column_keys
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference.status import Flags, Status
from fuzzylab.model import Encoding, Model
from fuzzylab.model.base import plain_encoding
from fuzzylab.names import match_name
from fuzzylab.phrases import listed

_TRAILING_UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]$")


def encode(encoding: Encoding, data: Any) -> tuple[Array, Flags]:
    """The model's inputs (rows, variables), and a status for each row that has NaN among them."""
    table = _feature_table(encoding, table_of(data))
    spans = encoding.column_variables
    x, status = (
        np.empty((len(table), spans[-1].stop if spans else 0)),
        np.zeros(len(table), np.uint8),
    )
    for feature, span in zip(encoding.inputs, spans, strict=True):
        values, missing = read_column(table, feature.name, feature.labels)
        x[:, span.start : span.stop] = variables = feature.encode(values)
        fault = Status.UNSEEN_CATEGORY if feature.labels else Status.OUT_OF_RANGE
        status[missing] |= Status.MISSING_INPUT.value
        status[np.isnan(variables[:, 0]) & ~missing] |= fault.value
    return x, status


def variables_by_name(model: Model, data: Any) -> Any:
    """The model's own variables from named columns, or one row from named numbers.

    Data without names is returned as it is.
    """
    data = data.table if isinstance(data, Dataset) else data
    keys = column_keys(data)
    # A frame that was made from an array has positions for names.
    if keys is None or all(key in (k, f"column_{k}") for k, key in enumerate(keys)):
        return data
    plain, table = plain_encoding(model), as_table(data)
    try:
        x = read_settings(plain, table)
    except FuzzyLabError as error:
        if model.encoding is None or model.encoding.columns == plain.columns:
            raise
        raise FuzzyLabError(f"{error} To give the training data's columns, use predict.") from None
    return x[0] if len(x) == 1 and np.ndim(data[keys[0]]) == 0 else x


def read_settings(encoding: Encoding, table: Table) -> Array:
    """(rows, the encoding's columns), with NaN for a missing value or an unseen label."""
    columns = encoding.columns
    table = input_table(encoding, table)
    return np.column_stack([read_column(table, c.name, c.labels)[0] for c in columns])


def settings_table(encoding: Encoding, settings: Array) -> Table:
    """The inverse of `read_settings`, followed by the computed inputs."""
    columns = {}
    for column, values in zip(encoding.columns, settings.T, strict=True):
        labels = np.array(column.labels, dtype=object)
        columns[column.name] = labels[values.astype(int)] if column.labels else values
    return with_formulas(Table(columns), encoding.input_formulas)


def read_targets(encoding: Encoding, table: Table) -> Array:
    """The measured targets (rows, targets), in their own units."""
    return np.column_stack([read_target(encoding, t.name, table) for t in encoding.targets])


def read_target(encoding: Encoding, name: str, table: Table) -> Array:
    """A computed target is worked out, if the table has the columns for it."""
    worked_out = _work_out(encoding, name, table)
    return (_select(table, [name]) if worked_out is None else worked_out).numbers(name)


def read_column(table: Table, name: str, labels: Sequence[str]) -> tuple[Array, Any]:
    """Numbers, or positions among `labels` if there are any, and which cells are missing."""
    if not labels:
        values = table.numbers(name)
        return values, np.isnan(values)
    found, codes = table.categories(name)
    known = (match_name(label, labels) for label in found)
    places = [np.nan if label is None else labels.index(label) for label in known]
    return np.array([*places, np.nan])[codes], codes < 0


def table_of(data: Any) -> Table:
    return data.table if isinstance(data, Dataset) else as_table(data)


def input_table(encoding: Encoding, table: Table) -> Table:
    """The encoding's columns under their own names, found as `input_names` finds them."""
    pairs = zip(encoding.columns, input_names(encoding, table), strict=True)
    return table.select_as({column.name: own for column, own in pairs})


def input_names(encoding: Encoding, table: Table) -> Sequence[str]:
    """The table's name for each of the encoding's columns: by position if it has no header."""
    wanted = [column.name for column in encoding.columns]
    if (found := _find_all(wanted, table)) is not None:
        return found
    if table.has_header:
        absent = [name for name in wanted if find_column(name, table) is None] or wanted
        raise FuzzyLabError(
            f"The data has no column for {listed(map(repr, absent))}. Its columns are: "
            f"{listed(table.names)}. Name them as the model's inputs, or leave out the header."
        )
    if len(table.names) not in (len(wanted), len(wanted) + len(encoding.targets)):
        raise FuzzyLabError(
            f"The data has no header and {len(table.names)} columns, but the model takes "
            f"{len(wanted)} inputs, in this order: {listed(wanted)}."
        )
    return table.names[: len(wanted)]


def find_column(name: str, table: Table) -> str | None:
    """A header may add a unit, as in "depth (mm)"."""
    if found := match_name(name, table.names):
        return found
    alike = [own for own in table.names if match_name(name, [_TRAILING_UNIT.sub("", own)])]
    return alike[0] if len(alike) == 1 else None


def _feature_table(encoding: Encoding, table: Table) -> Table:
    """The model's own formulas decide a computed input, unless the table has only their results."""
    if formulas := encoding.input_formulas:
        features = [feature.name for feature in encoding.inputs]
        lacks_sources = _find_all([column.name for column in encoding.columns], table) is None
        if lacks_sources and _find_all(features, table) is not None:
            return _select(table, features)
    return with_formulas(input_table(encoding, table), formulas)


def _work_out(encoding: Encoding, name: str, table: Table) -> Table | None:
    """None unless the column is computed and the table has what its formulas read."""
    formulas = encoding.formulas_for([name])
    read = {column for formula in formulas for column in formula.columns}
    measured = sorted(read - {formula.name for formula in formulas})
    if not measured or _find_all(measured, table) is None:
        return None
    return with_formulas(_select(table, measured), formulas)


def _find_all(names: Sequence[str], table: Table) -> list[str] | None:
    found = [own for name in names if (own := find_column(name, table)) is not None]
    return found if len(set(found)) == len(names) else None


def _select(table: Table, names: Sequence[str]) -> Table:
    return table.select_as({name: find_column(name, table) or name for name in names})
