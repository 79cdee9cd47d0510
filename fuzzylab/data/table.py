"""Named columns of numbers or text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzylab import limits
from fuzzylab.data.cells import (
    Values,
    column_from,
    factorise,
    number_text,
    read_numbers,
)
from fuzzylab.data.headings import resolve_heading
from fuzzylab.errors import FuzzyLabError
from fuzzylab.keywords import checks_keywords
from fuzzylab.phrases import listed

Rows = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class UnparsedCell:
    """A cell such as `<0.5` in a column of numbers, which counts as missing. `row` is 0-based."""

    column: str
    row: int
    text: str


@checks_keywords
class Table:
    """Named columns, which never change. `table["depth"]` gives one, and `names` lists them.

    A column is a float array with NaN for missing, or text with "" for missing.

    `len` counts rows. `notes` are sentences on what a reader left out or assumed.
    """

    def __init__(
        self,
        columns: Mapping[str, Values],
        units: Mapping[str, str] | None = None,
        unparsed: Iterable[UnparsedCell] = (),
        notes: Iterable[str] = (),
    ) -> None:
        self._columns = {name: _frozen(values) for name, values in columns.items()}
        self.names = tuple(columns)
        self.units = {name: unit for name, unit in (units or {}).items() if name in columns}
        self.unparsed = tuple(cell for cell in unparsed if cell.column in columns)
        self.notes = tuple(notes)
        self._categories: dict[str, tuple[tuple[str, ...], Rows]] = {}
        lengths = {len(values) for values in self._columns.values()}
        if len(lengths) > 1:
            listing = ", ".join(f"'{name}' has {len(self[name]):,}" for name in self.names[:8])
            raise FuzzyLabError(f"The columns have different numbers of rows: {listing}.")
        self._rows = lengths.pop() if lengths else 0
        check_size(self._rows, len(self.names))

    def __len__(self) -> int:
        return self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __getitem__(self, name: str) -> Values:
        return self._columns[self.resolve(name)]

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Table) or (self.names, self.units) != (other.names, other.units):
            return False
        return all(_same(values, other[name]) for name, values in self._columns.items())

    def __hash__(self) -> int:
        return hash((self.names, self._rows))

    def __repr__(self) -> str:
        return f"<Table of {self._rows:,} rows: {', '.join(self.names)}>"

    @property
    def has_header(self) -> bool:
        """Whether the names are the user's own."""
        return any(name != placeholder_name(k) for k, name in enumerate(self.names))

    def keys(self) -> tuple[str, ...]:
        """Lets `dict(table)` and data-frame libraries take a table."""
        return self.names

    def resolve(self, name: str) -> str:
        """This table's spelling of `name`, whatever its letter case and spacing.

        Either may add a unit, so `Voltage` finds `Voltage (V)`. Raises `FuzzyLabError` if there is
        no such column, if there are several, or if it is in another unit than `name` states.
        """
        if name in self._columns:
            return name
        found = resolve_heading(name, self.names, self.units)
        if found is None:
            raise FuzzyLabError(f"There is no column '{name}'. There are: {listed(self.names)}.")
        return found

    def title(self, name: str) -> str:
        return f"{name} ({self.units[name]})" if name in self.units else name

    def is_numeric(self, name: str) -> bool:
        return self[name].dtype.kind == "f"

    def missing(self, name: str) -> NDArray[np.bool_]:
        return np.isnan(self[name]) if self.is_numeric(name) else self.categories(name)[1] < 0

    def categories(self, name: str) -> tuple[tuple[str, ...], Rows]:
        """The sorted labels of any column, and each row's index into them, or -1 if missing."""
        if (name := self.resolve(name)) not in self._categories:
            self._categories[name] = _categories_of(self[name])
        return self._categories[name]

    def numbers(self, name: str) -> Values:
        """Any column as numbers, with NaN for text that is not one."""
        return self[name] if self.is_numeric(name) else read_numbers(self[name].tolist())[0]

    def labels(self, name: str) -> Values:
        """Any column as text, so that numbers can serve as categories."""
        if not self.is_numeric(name):
            return self[name]
        labels, codes = self.categories(name)
        return np.array([*labels, ""], dtype=object)[codes]

    def unparsed_notes(self) -> list[str]:
        """A sentence for each column of numbers that has other things in it."""
        cells: dict[str, list[str]] = {}
        for cell in self.unparsed:
            cells.setdefault(cell.column, []).append(f"'{cell.text[:30]}' in row {cell.row + 1}")
        return [
            f"Not numbers, so missing in '{name}': {listed(found, 5)}."
            for name, found in cells.items()
        ]

    def take(self, rows: Any) -> Table:
        """Some rows, given as indices, a mask or a slice."""
        return Table({name: values[rows] for name, values in self._columns.items()}, self.units)

    def select(self, names: Iterable[str]) -> Table:
        return self._with({name: self[name] for name in names})

    def select_as(self, names: Mapping[str, str]) -> Table:
        """Under each key, the column that its value names."""
        own = {new: self.resolve(old) for new, old in names.items()}
        table = Table({new: self._columns[old] for new, old in own.items()})
        table._rows, known = self._rows, self._categories
        table._categories = {new: known[old] for new, old in own.items() if old in known}
        return table

    def with_columns(self, columns: Mapping[str, Values]) -> Table:
        """Columns replace those of the same name, and otherwise go on the right."""
        return self._with({**self._columns, **columns})

    def with_numbers(self, name: str) -> Table:
        """Read a column of text as numbers. The cells that are none join `unparsed`."""
        if self.is_numeric(name := self.resolve(name)):
            return self
        numbers, odd = read_numbers(self[name].tolist())
        unparsed = (*self.unparsed, *(UnparsedCell(name, *cell) for cell in odd))
        return self.with_columns({name: numbers}).annotated(unparsed)

    def renamed(self, old: str, new: str) -> Table:
        def respelled(name: str) -> str:
            return new if name == old else name

        return Table(
            {respelled(name): values for name, values in self._columns.items()},
            {respelled(name): unit for name, unit in self.units.items()},
            (replace(cell, column=respelled(cell.column)) for cell in self.unparsed),
            self.notes,
        )

    def annotated(
        self, unparsed: Iterable[UnparsedCell], notes: Iterable[str] | None = None
    ) -> Table:
        return Table(self._columns, self.units, unparsed, self.notes if notes is None else notes)

    def _with(self, columns: Mapping[str, Values]) -> Table:
        table = Table(columns, self.units, self.unparsed, self.notes)
        for name, known in list(self._categories.items()):
            if columns.get(name) is self._columns.get(name):
                table._categories[name] = known
        return table


def as_table(data: Any) -> Table:
    """A table from a mapping of names to values, or from a pandas, Polars or Arrow table."""
    if isinstance(data, Table):
        return data
    if (keys := column_keys(data)) is None:
        raise FuzzyLabError(
            "The data must be a table, a data frame, or a mapping from column names to values."
        )
    if repeated := [name for name, count in Counter(map(str, keys)).items() if count > 1]:
        raise FuzzyLabError(f"The data has more than one column '{repeated[0]}'.")
    columns: dict[str, Values] = {}
    unparsed: list[UnparsedCell] = []
    for key in keys:
        name = str(key)
        columns[name], odd = column_from(data[key], name)
        unparsed += (UnparsedCell(name, row, text) for row, text in odd)
    return Table(columns, unparsed=unparsed)


def column_keys(data: Any) -> list[Any] | None:
    """What `data[key]` takes to give each column, or None if the data has no named columns."""
    if hasattr(data, "keys"):
        return list(data.keys())
    if hasattr(data, "column_names"):  # Arrow
        return list(data.column_names)
    if hasattr(data, "get_column"):  # Polars
        return list(data.columns)
    names = getattr(getattr(data, "dtype", None), "names", None)  # A structured array
    return list(names) if names else None


def check_size(rows: int, columns: int) -> None:
    if rows > limits.TABLE_ROWS:
        raise FuzzyLabError(f"A table can have at most {limits.TABLE_ROWS:,} rows.")
    if columns > limits.TABLE_COLUMNS:
        raise FuzzyLabError(f"A table can have at most {limits.TABLE_COLUMNS:,} columns.")
    if rows * columns > limits.TABLE_CELLS:
        raise FuzzyLabError(f"A table can have at most {limits.TABLE_CELLS:,} cells.")


def placeholder_name(position: int) -> str:
    return f"column {position + 1}"


def _frozen(values: Values) -> Values:
    values = np.asarray(values)
    view = values.astype(float if values.dtype.kind in "fiub" else object, copy=False).view()
    view.flags.writeable = False
    return view


def _same(first: Values, second: Values) -> bool:
    if first.dtype != second.dtype:
        return False
    return np.array_equal(first, second, equal_nan=first.dtype.kind == "f")


def _categories_of(values: Values) -> tuple[tuple[str, ...], Rows]:
    if values.dtype.kind == "f":
        distinct = np.unique(values[~np.isnan(values)])
        codes = np.where(np.isnan(values), -1, np.searchsorted(distinct, values))
        return tuple(map(number_text, distinct.tolist())), codes
    found, codes = factorise(values.tolist())
    labels = sorted(label for label in found if label)
    position = {label: index for index, label in enumerate(labels)}
    return tuple(labels), np.array([position.get(label, -1) for label in found], np.intp)[codes]
