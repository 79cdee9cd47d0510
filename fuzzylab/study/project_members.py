"""The members of a project's zip: each model, data set and array is a plain file of its own."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Callable
from functools import cache
from math import isfinite, prod
from pathlib import PurePosixPath
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from fuzzylab import formats
from fuzzylab.data.dataset import Column, ColumnType, Dataset, Role
from fuzzylab.data.storage import dataset_files, dataset_from
from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import Model

Read = Callable[[str], bytes]


class _ArrayFile(msgspec.Struct):
    """JSON has no NaN or infinity, so those are written as text."""

    kind: Literal["int64", "float64"]
    shape: tuple[int, ...]
    values: list[int | float | str]


class MemberWriter:
    """Each `add_` method gives the name of what it wrote. What occurs twice is written once."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names: dict[bytes, str] = {}
        # By identity, which is safe because the project outlives its writer.
        self._models: dict[int, str] = {}
        self._datasets: dict[int, tuple[str, str]] = {}

    def add(self, name: str, content: bytes) -> None:
        # A fixed date makes the same project give the same bytes.
        member = zipfile.ZipInfo(name)
        member.external_attr = 0o644 << 16
        self._archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)

    def add_model(self, model: Model) -> str:
        if id(model) not in self._models:
            own = formats.own_format(model)
            content = own.text_of(model).encode()
            self._models[id(model)] = self._member("models", model.name, own.suffix, content)
        return self._models[id(model)]

    def add_dataset(self, dataset: Dataset) -> tuple[str, str]:
        """The rows and their description."""
        if id(dataset) not in self._datasets:
            self._datasets[id(dataset)] = self._add_rows(dataset)
        return self._datasets[id(dataset)]

    def add_table(self, name: str, table: Table) -> tuple[str, str]:
        """As a data set in which no column has a role."""
        kinds = {True: ColumnType.NUMBER, False: ColumnType.CATEGORY}
        columns = (Column(own, Role.IGNORED, kinds[table.is_numeric(own)]) for own in table.names)
        return self._add_rows(Dataset(name, table, tuple(columns)))

    def add_array(self, array: NDArray[Any]) -> str:
        values = array.ravel().tolist()
        if not np.isfinite(array).all():
            values = [value if isfinite(value) else str(value) for value in values]
        is_whole = np.issubdtype(array.dtype, np.integer)
        saved = _ArrayFile("int64" if is_whole else "float64", array.shape, values)
        return self._member("values", "", ".json", msgspec.json.encode(saved))

    def _add_rows(self, dataset: Dataset) -> tuple[str, str]:
        rows, description = dataset_files(dataset)
        return (
            self._member("data", dataset.name, ".csv", rows),
            self._member("data", dataset.name, ".json", description),
        )

    def _member(self, folder: str, title: str, suffix: str, content: bytes) -> str:
        if content not in self._names:
            stem = "-".join([str(len(self._names) + 1), *re.findall(r"\w+", title[:60])])
            self._names[content] = f"{folder}/{stem}{suffix}"
            self.add(self._names[content], content)
        return self._names[content]


class MemberReader:
    """`model`, `dataset` and `array` parse each member once, however often it is named."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self.model = cache(self._parse_model)
        self.dataset = cache(self._parse_dataset)
        self.array = cache(self._parse_array)

    def _parse_model(self, name: str) -> Model:
        found = formats.FORMATS.get(PurePosixPath(name).suffix)
        if not (name.startswith("models/") and found and found.is_lossless):
            raise FuzzyLabError(f"{name} is not among its models")
        return found.parse(self._read(name).decode(), name)

    def _parse_dataset(self, rows: str, description: str) -> Dataset:
        return dataset_from(self._read(rows), self._read(description), rows)

    def _parse_array(self, name: str) -> NDArray[Any]:
        stored = msgspec.json.decode(self._read(name), type=_ArrayFile)
        if prod(stored.shape) != len(stored.values):
            raise FuzzyLabError(f"{name} does not have the size that it states")
        return np.array(stored.values, object).astype(stored.kind).reshape(stored.shape)
