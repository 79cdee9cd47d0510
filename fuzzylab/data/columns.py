"""What each column of a data set is for, and the choices that a new column starts with."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from fuzzylab.data import dates
from fuzzylab.data.table import Rows, Table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.keywords import checks_keywords
from fuzzylab.model import coercion
from fuzzylab.model.coercion import store

Bounds = tuple[float | None, float | None]

_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|#|№|nr\.?)|s?[./ ]*no\.?|.*[ _.]no\.|index|idx|row|unnamed.*|serial"
    r"|identifier|subject|patient|participant"
    r"|(run|sample|test|exp|experiment|trial|record|row|case|obs|observation|serial|sr|sl)"
    r"[ _.]*(no\.?|num|number|#|index|order)?"
    r"|std[ _.]*(order)?)|.*[a-z]I[Dd]|column 1"
)
_RUN_NAME = re.compile(r"(?i)(run|batch|trial|exp|experiment|series)[ _.]*(id|no\.?|number|#)?")
_REMARKS_NAME = re.compile(r"(?i)(remark|note|comment)s?|observations")
_PERCENT = re.compile(r"(?i)%|\b(percent|pct)\b|_(percent|pct)$")
_FEWEST_RUNS = 8
MOST_LABELS = 50
_MOST_CODES, _ROWS_PER_CODE = 10, 5


class Role(StrEnum):
    INPUT = "input"
    TARGET = "target"
    GROUP = "group"
    IGNORED = "ignored"


class ColumnType(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"


class Scale(StrEnum):
    """With AUTO, the training method chooses from the training rows."""

    AUTO = "auto"
    LINEAR = "linear"
    LOG = "log"


class Reason(StrEnum):
    """Why a column was left out without being asked. Files hold the code, and users read `text`."""

    CONSTANT = "constant"
    EMPTY = "empty"
    MOSTLY_MISSING = "mostly_missing"
    IDENTIFIER = "identifier"
    DATE = "date"
    REMARKS = "remarks"
    MANY_LABELS = "many_labels"
    LEAK = "leak"

    @property
    def text(self) -> str:
        return _REASON_TEXTS.get(self, self.value)


_REASON_TEXTS = {
    Reason.MOSTLY_MISSING: "mostly missing",
    Reason.MANY_LABELS: "too many labels",
    Reason.LEAK: "gives the target away",
}


@checks_keywords
@dataclass(frozen=True, slots=True)
class Column:
    """`low` and `high` bound the predictions when the column is a target.

    Until the user sets one, `usual_bounds` leaves them to the training rows: see `Dataset.bounds`.
    `reason` says why the column was left out without being asked.
    A computed column has a `formula`.
    """

    name: str
    role: Role = Role.INPUT
    type: ColumnType = ColumnType.NUMBER
    scale: Scale = Scale.AUTO
    low: float | None = None
    high: float | None = None
    formula: str = ""
    reason: Reason | None = None
    usual_bounds: bool = False

    def __post_init__(self) -> None:
        for field, kind in (("role", Role), ("type", ColumnType), ("scale", Scale)):
            store(self, field, coercion.choice(kind, getattr(self, field), field))
        for field in ("low", "high"):
            store(self, field, coercion.optional_number(getattr(self, field), field))
        if self.low is not None and self.high is not None and self.low > self.high:
            raise FuzzyLabError(f"The lower bound of '{self.name}' is above its upper bound.")
        if self.role is Role.TARGET and self.type is ColumnType.DATE:
            raise FuzzyLabError(
                f"A target must hold numbers or classes, and '{self.name}' holds dates."
            )
        if self.role is Role.INPUT and self.type is ColumnType.DATE:
            raise FuzzyLabError(
                f"'{self.name}' holds dates. Make it a category to use it as an input."
            )


def default_column(table: Table, name: str) -> Column:
    if not table.is_numeric(name):
        labels = table.categories(name)[0]
        if dates.holds_dates(labels):
            return Column(name, Role.IGNORED, ColumnType.DATE, reason=Reason.DATE)
        reason = _against_labels(len(labels), int((~table.missing(name)).sum()), len(table))
        reason = Reason.REMARKS if _REMARKS_NAME.fullmatch(name) else reason
        return Column(
            name, Role.IGNORED if reason else Role.INPUT, ColumnType.CATEGORY, reason=reason
        )
    values = table[name][~table.missing(name)]
    reason = _against_numbers(name, values, table)
    return Column(name, Role.IGNORED if reason else Role.INPUT, reason=reason, usual_bounds=True)


def usual_bounds(table: Table, name: str, rows: Rows) -> Bounds:
    """Zero below values that are never negative, and 100 above percentages that never pass it."""
    values = table.numbers(name)[rows]
    if np.isnan(values).all() or (values < 0).any():
        return None, None
    share = not (values > 100).any() and _PERCENT.search(table.units.get(name, name))
    return 0.0, 100.0 if share else None


def may_be_codes(values: np.ndarray) -> bool:
    """Whether numbers may stand for classes: they are a few whole numbers, each much repeated."""
    values = values[~np.isnan(values)]
    if (values % 1).any():
        return False
    return 2 <= len(np.unique(values)) <= min(_MOST_CODES, len(values) / _ROWS_PER_CODE)


def names_runs(table: Table, name: str) -> bool:
    """Whether the column marks stretches of rows that are samples of one experiment each."""
    if not _RUN_NAME.fullmatch(name):
        return False
    labels, codes = table.categories(name)
    unbroken = np.count_nonzero(np.diff(codes)) == len(labels) - 1 and codes.min(initial=0) >= 0
    return bool(unbroken and _FEWEST_RUNS <= len(labels) <= len(table) / 2)


def _against_any(varies: bool, present: int, rows: int) -> Reason | None:
    if not varies:
        return Reason.CONSTANT if present else Reason.EMPTY
    return Reason.MOSTLY_MISSING if 2 * present < rows else None


def _against_labels(labels: int, present: int, rows: int) -> Reason | None:
    if labels > 4 and labels > 0.8 * present:
        return Reason.IDENTIFIER
    many = Reason.MANY_LABELS if labels > MOST_LABELS else None
    return _against_any(labels > 1, present, rows) or many


def _against_numbers(name: str, values: np.ndarray, table: Table) -> Reason | None:
    """A column that counts 1, 2, 3 may be a real input, so an identifier needs its name too."""
    reason = _against_any(len(values) > 0 and values.min() < values.max(), len(values), len(table))
    if not reason and dates.are_dates(name, values):
        return Reason.DATE
    if reason or not _IDENTIFIER_NAME.fullmatch(name) or (values % 1).any():
        return reason
    steps = np.diff(values)
    if name == "column 1":
        # Among named columns, a nameless first one is a frame's index, perhaps with gaps.
        counts = (steps > 0).all() if table.has_header else values[0] <= 1 and (steps == 1).all()
        return Reason.IDENTIFIER if counts else None
    # "NO" and "index" can be measurements, but then they do not rise row by row.
    shuffled = len(values) > 7 and np.array_equal(np.sort(values), np.arange(len(values)) + 1)
    counts = name.lower().endswith("id") or shuffled or np.mean(steps > 0) > 0.9
    return Reason.IDENTIFIER if counts and len(np.unique(values)) > 0.8 * len(values) else None
