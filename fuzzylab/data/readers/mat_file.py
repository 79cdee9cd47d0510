"""The variables of a MATLAB .mat file, of any version."""

from __future__ import annotations

import os
import warnings
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from fuzzylab.data.cells import Values, cell_text
from fuzzylab.data.readers.mat_checks import checking_mat
from fuzzylab.data.table import Table, as_table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.files import FilePath
from fuzzylab.progress import Progress, Stopped

# A matrix of numbers or of cells, or a MATLAB table.
Variable = Values | Table

ALL_CELLS = "{:}"
_MOST_CELLS = 50
_DEEPEST = 8


def loading_mat(raw: bytes, path: FilePath) -> Generator[Progress[Any], None, dict[str, Any]]:
    """Every variable as mat-io gives it. `raw` is the content of the file at `path`."""
    yield Progress(0.0, "Opening the file")
    import pandas

    try:
        yield from checking_mat(raw, path)
        # Importing mat-io sets this option for the whole program, which may be a library user's.
        with (
            warnings.catch_warnings(action="ignore"),
            pandas.option_context("future.infer_string", True),
        ):
            from matio import load_from_mat

            variables = load_from_mat(os.fspath(path), add_table_attrs=True)
    except (FuzzyLabError, Stopped, ImportError):
        raise
    except Exception as error:  # A dozen kinds are raised on a damaged file.
        raise FuzzyLabError(f"it is damaged, or not a MATLAB file ({error})") from error
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def data_in(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Variable]]:
    """The matrices and tables in a variable, named as in MATLAB: `trial.x` or `runs{2}`."""
    if hasattr(value, "columns"):
        if value.size:
            yield name, _table_of(value)
        return
    if hasattr(value, "categories"):
        value = np.asarray(value, object)
    if type(value) is not np.ndarray or value.size == 0 or depth > _DEEPEST:
        return
    if value.dtype.names:
        yield from _data_in_structure(name, value, depth)
    elif value.dtype == object and not all(map(_is_single, value.flat)):
        cells = value.ravel(order="F").tolist()
        for number, cell in enumerate(cells[:_MOST_CELLS], 1):
            yield from data_in(f"{name}{{{number}}}", cell, depth + 1)
        if (stack := _stack(cells)) is not None:
            yield name + ALL_CELLS, stack
    elif value.size > 1 and value.dtype.kind in "fiubOUTMm":
        value = value.squeeze() if value.ndim > 2 else value
        if value.ndim <= 2:
            matrix = value.reshape(len(value), -1)
            yield name, matrix if value.dtype.kind in "fiub" else _plain_cells(matrix)


def _data_in_structure(name: str, value: Values, depth: int) -> Iterator[tuple[str, Variable]]:
    fields, records = value.dtype.names or (), value.ravel(order="F")
    if {"andMethod", "defuzzMethod"} <= set(fields):  # A fuzzy system's numbers are not data.
        return
    if len(records) > 1 and all(_is_single(cell) for key in fields for cell in records[key]):
        yield name, as_table({key: _plain_cells(records[key]) for key in fields})
        return
    for number, record in enumerate(records[:_MOST_CELLS], 1):
        prefix = name if len(records) == 1 else f"{name}({number})"
        for key in fields:
            yield from data_in(f"{prefix}.{key}", record[key], depth + 1)


def _is_single(cell: Any) -> bool:
    if isinstance(cell, np.ndarray):
        return cell.size == 0 or (cell.size == 1 and cell.dtype.kind in "fiubUTMm")
    return isinstance(cell, str | float | int)


def _plain_cells(cells: Values) -> Values:
    """Each cell as a number or as text."""

    def plain(cell: Any) -> float | str:
        array = np.asarray(cell)
        if array.dtype.kind == "m":
            array = array / np.timedelta64(1, "s")
        elif array.dtype.kind == "M":
            array = array.astype("datetime64[us]")
        value = array.item() if array.size else ""
        return value if isinstance(value, float) and value == value else cell_text(value)

    return np.array(list(map(plain, cells.flat)), object).reshape(cells.shape)


def _stack(cells: list[Any]) -> Values | None:
    """Matrices of the same quantities, with the samples of one after those of another."""
    numeric = all(type(c) is np.ndarray and c.ndim == 2 and c.dtype.kind in "fiub" for c in cells)
    if not numeric or len(cells) < 2:
        return None
    heights, widths = ({cell.shape[axis] for cell in cells} for axis in (0, 1))
    if len(heights) == 1 and (len(widths) > 1 or widths == {1} or max(widths) > max(heights)):
        return np.hstack(cells)
    return np.vstack(cells) if len(widths) == 1 else None


def _table_of(frame: Any) -> Table:
    units = frame.attrs.get("VariableUnits") or frame.attrs.get("varUnits") or ()
    units = dict(zip(frame.columns, units, strict=True)) if len(units) == frame.shape[1] else {}
    columns = {} if frame.index.dtype.kind == "i" else {frame.index.name or "Row": frame.index}
    columns |= {name: frame[name] for name in frame.columns}
    arrays = {name: np.asarray(values) for name, values in columns.items()}
    table = as_table(
        {
            name: values if values.dtype.kind in "fiubM" else _plain_cells(values)
            for name, values in arrays.items()
            if values.dtype.kind in "fiubMm" or all(map(_is_single, values))
        }
    )
    left_out = [
        f"Left out '{name}', whose cells are arrays." for name in arrays if name not in table
    ]
    return Table(dict(table), {n: u for n, u in units.items() if u}, table.unparsed, left_out)
