"""MATLAB .mat files, with samples in rows or in columns, in one variable or several."""

from __future__ import annotations

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzylab.data.cells import Values
from fuzzylab.data.readers.grid import reading_grid
from fuzzylab.data.readers.matlab_check import checking_mat
from fuzzylab.data.readers.options import Reading, ReadOptions
from fuzzylab.data.table import as_table, check_size, placeholder_name
from fuzzylab.errors import FuzzyLabError
from fuzzylab.files import FilePath
from fuzzylab.names import match_name
from fuzzylab.phrases import listed
from fuzzylab.progress import Job

_TARGET_NAME = re.compile(
    r"(?i).*(target|output|response|label).*|out.*|(.*[._])?[yt](_?(train|trn|data))?"
)
_HELD_BACK_NAME = re.compile(r"(?i)test|tst|chk|check|valid")


def reading_mat(raw: bytes, path: FilePath, options: ReadOptions) -> Job[Reading]:
    if raw.startswith(b"MATLAB 7.3"):
        raise FuzzyLabError("version 7.3 files cannot be read; in MATLAB, save it with '-v7'")
    yield from checking_mat(raw, path)
    variables = dict(_arrays(_load(raw), ""))
    if not variables:
        raise FuzzyLabError(
            "there is no matrix in it. A MATLAB table cannot be read from a .mat file; save it "
            "with writetable instead"
        )
    if options.sheet is None:
        names = _belonging_together(variables)
    elif name := match_name(options.sheet, variables):
        names = [name]
    else:
        raise FuzzyLabError(
            f"there is no variable '{options.sheet}'; there are: {listed(variables)}"
        )
    first = variables[names[0]]
    if len(names) == 1 and first.dtype == object and min(first.shape) > 1:
        reading = yield from reading_grid(first.tolist(), options)
        return replace(reading, sheets=tuple(variables))
    transposed = (
        first.shape[1] > first.shape[0] if options.transposed is None else options.transposed
    )
    samples = first.shape[transposed]
    columns: dict[str, Values] = {}
    for name in names:
        matrix = variables[name]
        matrix = matrix.T if matrix.shape[transposed] == samples and transposed else matrix
        matrix = matrix if len(matrix) == samples else matrix.T
        check_size(samples, len(columns) + matrix.shape[1])
        for index, values in enumerate(matrix.T):
            title = name if matrix.shape[1] == 1 else f"{name} {index + 1}"
            columns[placeholder_name(index) if len(names) == 1 else title] = values
    table = as_table(columns)
    notes = [f"Read {listed(names)}, with a sample in each {'column' if transposed else 'row'}."]
    understood = ReadOptions(names[0] if len(names) == 1 else None, transposed=transposed)
    return Reading(table.annotated(table.unparsed, notes), understood, tuple(variables))


def _load(raw: bytes) -> dict[str, Any]:
    from scipy.io import loadmat

    try:
        with warnings.catch_warnings(action="ignore"):
            return loadmat(io.BytesIO(raw))
    except Exception as error:  # scipy raises a dozen kinds on a damaged file.
        raise FuzzyLabError(f"it is damaged, or not a MATLAB file ({error})") from error


def _arrays(fields: dict[str, Any], prefix: str) -> Iterator[tuple[str, Values]]:
    """Every matrix of numbers and every cell array, looking inside structures too."""
    for key, value in fields.items():
        name = prefix + key
        if key.startswith("__") or type(value) is not np.ndarray:
            continue
        if value.dtype.names and value.size == 1:
            yield from _arrays(
                {field: value[field].item() for field in value.dtype.names}, name + "."
            )
        elif value.ndim != 2 or value.size < 2:
            continue
        elif value.dtype.kind in "fiub":
            yield name, value
        elif value.dtype == object and all(np.size(cell) <= 1 for cell in value.flat):
            cells = [np.asarray(cell).item() if np.size(cell) else "" for cell in value.flat]
            if all(isinstance(cell, str | float | int) for cell in cells):
                yield name, np.array(cells, dtype=object).reshape(value.shape)


def _belonging_together(variables: dict[str, Values]) -> list[str]:
    """The variables of the same samples, inputs first, without any that repeat others."""
    names = [name for name in variables if not _HELD_BACK_NAME.search(name)] or list(variables)
    cells = Counter[int]()
    for name in names:
        cells[max(variables[name].shape)] += variables[name].size
    samples = cells.most_common(1)[0][0]
    kept, seen = set(), set[bytes]()
    for name in sorted(names, key=lambda name: -variables[name].size):
        matrix = variables[name]
        if samples in matrix.shape:
            columns = matrix.T if len(matrix) == samples else matrix
            contents = {(c if c.dtype == object else c.astype(float)).tobytes() for c in columns}
            if not contents <= seen:
                kept.add(name)
                seen |= contents
    return sorted((n for n in names if n in kept), key=lambda n: bool(_TARGET_NAME.fullmatch(n)))
