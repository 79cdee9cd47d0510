"""Predictions in the user's own columns and units."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzylab.data.cells import Values
from fuzzylab.data.dataset import Dataset
from fuzzylab.data.formula import with_computed
from fuzzylab.data.table import Table, as_table, listed, match_name, unused_name
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference import uncertainty
from fuzzylab.inference.engine import evaluate, evaluate_with_status
from fuzzylab.inference.status import Status
from fuzzylab.model import Encoding, InputColumn, Model, TargetColumn
from fuzzylab.model.shapes import Array
from fuzzylab.phrases import counted
from fuzzylab.progress import Job, Progress

Flags = NDArray[np.uint8]

_BLOCK_ROWS = 20_000
_TRAILING_UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]$")


@dataclass(frozen=True, eq=False)
class Prediction:
    """`values` are (rows, targets), like the ends of the 95% intervals if the model has them."""

    targets: tuple[str, ...]
    values: Array
    status: Flags
    low: Array | None = None
    high: Array | None = None

    def beside(self, table: Table) -> Table:
        """The data, then each prediction with its interval, then the status."""
        columns: dict[str, Values] = dict(table)
        for index, target in enumerate(self.targets):
            name = f"{target} predicted" if match_name(target, table.names) else target
            ends = {f"{target} 95% low": self.low, f"{target} 95% high": self.high}
            for title, values in {name: self.values, **ends}.items():
                if values is not None:
                    columns[unused_name(title, columns)] = values[:, index]
        texts = np.array([Status(flags).text for flags in range(2 ** len(Status))], dtype=object)
        columns[unused_name("status", columns)] = texts[self.status]
        return Table(columns, table.units, table.oddities, table.notes)

    def with_computed(self, table: Table, formulas: Mapping[str, str]) -> Prediction:
        """Add, as further targets, the formulas that read a target, such as a log removal.

        `table` holds the inputs. With one target, the ends of its interval carry over.
        """
        hidden = {match_name(name, table.names) for name in (*self.targets, *formulas)}
        formulas = {name: text for name, text in formulas.items() if name not in self.targets}
        given = with_computed(table.select(n for n in table.names if n not in hidden), formulas)

        def extended(values: Array) -> Table:
            known = given.with_columns(dict(zip(self.targets, values.T, strict=True)))
            return with_computed(known, formulas)

        def stacked(table: Table) -> Array:
            return np.column_stack([table[name] for name in names])

        middle = extended(self.values)
        names = middle.names[len(given.names) :]
        if self.low is None or self.high is None or not names:
            return Prediction(names, stacked(middle), self.status) if names else self
        values, ends = stacked(middle), [stacked(extended(end)) for end in (self.low, self.high)]
        low, high = np.minimum(*ends), np.maximum(*ends)
        # An interval survives only a formula that rises or falls steadily with a single target.
        sound = (low <= values) & (values <= high) & (len(self.targets) == 1)
        sound[:, : len(self.targets)] = True
        return Prediction(names, values, self.status, *np.where(sound, [low, high], np.nan))

    def summary(self) -> str:
        """Such as "120 rows: 117 ok, 3 no rule fired"."""
        counts = {Status.OK: np.count_nonzero(self.status == 0)}
        counts |= {flag: np.count_nonzero(self.status & flag.value) for flag in Status}
        parts = ", ".join(f"{count:,} {flag.text}" for flag, count in counts.items() if count)
        return f"{counted(len(self.status), 'row')}: {parts or 'none'}"


def predict(model: Model, data: Any) -> Array:
    """(rows, targets) from columns found by name; NaN where there is no prediction."""
    encoding = columns_of(model)
    return decode_targets(encoding, evaluate(model, encode(encoding, data)[0]))


def predict_with_status(model: Model, data: Any, matlab: bool = False) -> Prediction:
    return predict_encoded(model, *encode(columns_of(model), data), matlab)


def predicting(model: Model, table: Table, matlab: bool = False) -> Job[Prediction]:
    """`predict_with_status` a block at a time, for a table of any length."""
    parts = []
    for start in range(0, max(len(table), 1), _BLOCK_ROWS):
        yield Progress(start / max(len(table), 1), "Evaluating")
        parts.append(
            predict_with_status(model, table.take(slice(start, start + _BLOCK_ROWS)), matlab)
        )

    def joined(field: str) -> Any:
        arrays = [getattr(part, field) for part in parts]
        return None if arrays[0] is None else np.concatenate(arrays)

    return Prediction(parts[0].targets, *map(joined, ("values", "status", "low", "high")))


def predict_encoded(
    model: Model, x: Array, faults: Flags | None = None, matlab: bool = False
) -> Prediction:
    """From the model's own variables. `faults` are the statuses that `encode` gave."""
    encoding = columns_of(model)
    y, status = evaluate_with_status(model, x, matlab)
    status[~uncertainty.supported(model, x)] |= Status.EXTRAPOLATION.value
    if faults is not None:
        status = np.where(faults > 0, faults, status)
    ends = [decode_targets(encoding, end) for end in uncertainty.intervals(model, x, y) or ()]
    targets = tuple(target.name for target in encoding.targets)
    return Prediction(targets, decode_targets(encoding, y), status, *ends)


def columns_of(model: Model) -> Encoding:
    """A model that was not trained has a column for each variable."""
    if model.encoding is not None:
        return model.encoding
    return Encoding(
        tuple(map(InputColumn, _distinct(variable.name for variable in model.inputs))),
        tuple(map(TargetColumn, _distinct(variable.name for variable in model.outputs))),
    )


def encode(encoding: Encoding, data: Any) -> tuple[Array, Flags]:
    """The model's inputs (rows, variables), and a status for each row that has NaN among them."""
    table = data.table if isinstance(data, Dataset) else as_table(data)
    x = np.empty((len(table), sum(len(column.variable_names) for column in encoding.inputs)))
    status = np.zeros(len(table), np.uint8)
    first = 0
    for column, name in zip(encoding.inputs, input_names(encoding, table), strict=True):
        values, missing = (_indicators if column.labels else _scaled)(column, table, name)
        fault = Status.UNSEEN_CATEGORY if column.labels else Status.OUT_OF_RANGE
        status[missing] |= Status.MISSING_INPUT.value
        status[np.isnan(values[:, 0]) & ~missing] |= fault.value
        x[:, first : first + values.shape[1]] = values
        first += values.shape[1]
    return x, status


def decode_targets(encoding: Encoding, y: Array) -> Array:
    """From the model's outputs, shaped (..., outputs), to the targets' units and bounds."""
    values = np.array(y, dtype=float)
    for index, target in enumerate(encoding.targets):
        if target.log_shift is not None:
            values[..., index] = 10.0 ** np.minimum(values[..., index], 300) - target.log_shift
        if target.low is not None or target.high is not None:
            values[..., index] = np.clip(values[..., index], target.low, target.high)
    return values


def input_names(encoding: Encoding, table: Table) -> Sequence[str]:
    """The table's column for each input: by name, or by position if the table has no header."""
    wanted = [column.name for column in encoding.inputs]
    found = [find_column(name, table) for name in wanted]
    if None not in found and len(set(found)) == len(found):
        return [str(name) for name in found]
    if table.has_header:
        absent = [name for name, own in zip(wanted, found, strict=True) if own is None] or wanted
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


def _scaled(column: InputColumn, table: Table, name: str) -> tuple[Array, NDArray[np.bool_]]:
    values = table.numbers(name)
    missing = np.isnan(values)
    if column.log_shift is not None:
        values = np.log10(
            np.where(values + column.log_shift > 0, values + column.log_shift, np.nan)
        )
    return values[:, None], missing


def _indicators(column: InputColumn, table: Table, name: str) -> tuple[Array, NDArray[np.bool_]]:
    labels, codes = table.categories(name)
    by_code = np.full((len(labels) + 1, len(column.labels)), np.nan)
    for code, label in enumerate(labels):
        if (known := match_name(label, column.labels)) is not None:
            by_code[code] = [own == known for own in column.labels]
    return by_code[codes], codes < 0


def _distinct(names: Iterable[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        taken[unused_name(name, taken)] = None
    return list(taken)
