"""A data set as a plain CSV and a JSON description, which read back exactly as written."""

from __future__ import annotations

import csv
import io
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from fuzzylab.data.cells import Values, read_numbers
from fuzzylab.data.columns import Reason
from fuzzylab.data.dataset import Column, Dataset
from fuzzylab.data.splits import Split
from fuzzylab.data.table import Oddity, Table, check_size
from fuzzylab.data.writers import delimited_blocks
from fuzzylab.errors import FileError, FuzzyLabError
from fuzzylab.files import FilePath

_BLOCK_ROWS = 5_000


@dataclass(frozen=True)
class _Description:
    name: str
    rows: int
    columns: tuple[Column, ...]
    text_columns: tuple[str, ...]
    split: Split
    units: dict[str, str]
    oddities: tuple[Oddity, ...]
    notes: tuple[str, ...]


def dataset_files(dataset: Dataset) -> tuple[bytes, bytes]:
    """The CSV, with every digit and with the computed columns, and the JSON."""
    table = dataset.table
    texts = tuple(name for name in table.names if not table.is_numeric(name))
    description = _Description(
        dataset.name,
        len(table),
        dataset.columns,
        texts,
        dataset.split,
        table.units,
        table.oddities,
        table.notes,
    )
    rows = b"".join(block.encode() for block in delimited_blocks(table, ",", guard=False))
    return rows, msgspec.json.format(msgspec.json.encode(description))


def dataset_from(rows: bytes, description: bytes, path: FilePath) -> Dataset:
    """The inverse of `dataset_files`. `path` is named if they are damaged."""
    try:
        about = msgspec.convert(_with_reason_codes(msgspec.json.decode(description)), _Description)
        check_size(about.rows, len(about.columns))
        table = Table(_columns(rows, about), about.units, about.oddities, about.notes)
        if len(table) != about.rows or not 0 <= about.split.separate_rows <= about.rows:
            raise FuzzyLabError(f"it has {len(table):,} rows instead of {about.rows:,}")
        return Dataset(about.name, table, about.columns, about.split)
    except (msgspec.MsgspecError, FuzzyLabError, ValueError, csv.Error) as error:
        raise FileError(path, f"a data set in it is damaged ({error})") from error


def _columns(rows: bytes, about: _Description) -> dict[str, Values]:
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(rows), "utf-8", newline=""))
    names = next(reader, [])
    parts = {name: [np.empty(0, object if name in about.text_columns else float)] for name in names}
    # The line of a missing value in a table of one column is empty.
    while block := [row or [""] for row in islice(reader, _BLOCK_ROWS)]:
        for name, cells in zip(names, zip(*block, strict=True), strict=True):
            is_text = name in about.text_columns
            values, odd = (np.array(cells, object), []) if is_text else read_numbers(cells)
            if odd:
                raise FuzzyLabError(f"'{odd[0][1]}' in '{name}' is not a number")
            parts[name].append(values)
    return {name: np.concatenate(blocks) for name, blocks in parts.items()}


def _with_reason_codes(description: Any) -> Any:
    """Format 1 holds each reason as its English text."""
    codes = {reason.text: reason.value for reason in Reason} | {"": None}
    for column in description["columns"]:
        column["reason"] = codes.get(column["reason"], column["reason"])
    return description
