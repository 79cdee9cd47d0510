"""What a cell holds, and so whether a column is numbers or text."""

from __future__ import annotations

import datetime
import math
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import repeat
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzylab.errors import FuzzyLabError

Values = NDArray[Any]
OddCells = list[tuple[int, str]]

_MISSING = frozenset(
    ("", "?", "??", "-", "--", "---", "–", "—", ".", "..", "...", "…", "*", "na", "n/a", "n.a.",
     "n.a", "nd", "n/d", "n.d.", "n.d", "nan", "-nan", "nat", "null", "none", "missing", "<na>",
     "#n/a", "#na", "#nv", "#n/d", "\\n", "n.m.", "not measured", "not determined", "no data")
)  # fmt: skip
# Among text these can be labels: sodium, neodymium, no treatment, the low level of a factor,
# North America and North Dakota.
CODE_LABELS = frozenset(("NA", "ND"))
_ALSO_LABELS = CODE_LABELS | {"Na", "Nd", "None", "none", "NONE", "-", "*", "--"}
SWAP_DECIMAL_MARKS = str.maketrans(".,", ",.")
_CURRENCY = "$€£¥₹"
_CENSORED = re.compile(
    r"[<>≤≥~≈]=?\s*[-+]?[\d.,]+(e[-+]?\d+)?( ?[^\s\d/]{1,4}/\S{1,6}| ?pp[mb])?|#.*[!?]"
    r"|(<|below)?\s*(bdl|lod|loq|mdl|dl)|not detected|below detection( limit)?|tntc",
    re.I,
)


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{grouping} ']\d{{2,3}})*[{grouping} ']\d{{3}}"
    return re.compile(
        rf"(?P<sign>[-+]?)[{_CURRENCY}]? ?(?P<inner>-?)(?=[{decimal}]?\d)(?P<whole>{whole})?"
        rf"(?:[{decimal}](?P<fraction>\d*))?"
        rf"(?:(?:[eE]|[dD](?=[-+])| ?[x×*] ?10(?:\^|(?=-)))(?P<exponent>[-+]?\d+))?"
        rf"(?P<trailing>-?) ?[%{_CURRENCY}]?",
        re.ASCII,
    )


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_TYPOGRAPHY = str.maketrans("−–’\u00a0\u202f\u2009", "--'   ") | _FULL_WIDTH_TO_ASCII
_RAISED_POWER = re.compile("(?<=10)[⁻⁺]?[⁰¹²³⁴-⁹]+$")
_LOWERED = str.maketrans("⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "-+0123456789")
_GROUPING = str.maketrans("", "", "., '")


class FormattedNumber(float):
    """A workbook's number with the text that its cell shows, such as 45% or 007."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, value: float, text: str) -> FormattedNumber:
        number = super().__new__(cls, value)
        number.text = text
        return number

    def __str__(self) -> str:
        return self.text


def parse_number(text: str, decimal: str = ".") -> float | None:
    """A number as people write it: `1,234.5`, `−3`, `12 %`, `$4`, `(7)`. None if it is not one."""
    text = text.translate(_TYPOGRAPHY).strip().removeprefix("'")
    if not text.isascii():
        text = _RAISED_POWER.sub(lambda power: "^" + power[0].translate(_LOWERED), text)
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    match = _NUMBER[decimal].fullmatch(text) if len(text) < 400 else None
    if match is None:
        return None
    whole = (match["whole"] or "0").translate(_GROUPING)
    value = float(f"{whole}.{match['fraction'] or 0}e{match['exponent'] or 0}")
    negative = match["sign"] == "-" or match["inner"] or match["trailing"]
    return (-value if negative else value) if math.isfinite(value) else None


def is_missing(text: str) -> bool:
    return text.strip(" ,;").lower() in _MISSING


def is_censored(text: str) -> bool:
    """A measurement that failed or lay past a limit, such as `<0.5`, `BDL` or `#DIV/0!`."""
    return bool(_CENSORED.fullmatch(text)) or text.lower().lstrip("+-") in ("inf", "infinity")


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`; empty for NaN."""
    return "" if math.isnan(value) else repr(float(value) + 0.0).removesuffix(".0")


def cell_text(cell: object) -> str:
    """Any cell of a workbook or a frame as text."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool | np.bool_):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, Number) and not isinstance(cell, complex):
        return number_text(float(cell))  # type: ignore[arg-type]
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, bytes):
        return cell.decode(errors="replace").strip()
    return "" if cell is None else str(cell)


def factorise(cells: Sequence[Any]) -> tuple[list[Any], NDArray[np.intp]]:
    """The distinct cells in order of appearance, and each cell's index among them."""
    distinct = list(dict.fromkeys(cells))
    position = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(position.__getitem__, cells), np.intp, len(cells))


def any_number(text: str, decimal: str = ".") -> float | None:
    """`decimal` settles only what reads both ways, such as 1,234; 2,5 is 2.5 anywhere."""
    number = parse_number(text, decimal)
    return parse_number(text, "," if decimal == "." else ".") if number is None else number


def read_numbers(cells: Sequence[Any], decimal: str = ".") -> tuple[Values, OddCells]:
    """NaN stands for each cell that is no number. Those that are not just missing are listed."""
    plain = cells if decimal == "." else map(str.translate, cells, repeat(SWAP_DECIMAL_MARKS))
    floats, converted = map(float, plain), list[float]()
    # Python code runs only where `float` gives up, and the iterator then resumes.
    while len(converted) < len(cells):
        try:
            converted.extend(floats)
        except (ValueError, TypeError, OverflowError):
            converted.append(math.nan)
    numbers, odd = np.array(converted), []
    # `float` reads a label such as 1_2 as twelve.
    if "_" in "".join(filter(str.__instancecheck__, cells)):
        numbers[[isinstance(cell, str) and "_" in cell for cell in cells]] = math.nan
    for row in np.flatnonzero(~np.isfinite(numbers)).tolist():
        numbers[row], text = _unusual_number(cells[row], decimal)
        if text:
            odd.append((row, text))
    return numbers, odd


@lru_cache(maxsize=1024)
def _unusual_number(cell: object, decimal: str) -> tuple[float, str]:
    text = cell_text(cell)
    if is_missing(text):
        return math.nan, ""
    number = any_number(text, decimal if isinstance(cell, str) else ".")
    return (math.nan, text) if number is None else (number, "")


def read_labels(cells: Sequence[Any]) -> Values:
    distinct, codes = factorise(cells)
    texts = [" ".join(cell_text(cell).split()) for cell in distinct]
    labels = ["" if is_missing(text) and text not in _ALSO_LABELS else text for text in texts]
    return np.array(labels, dtype=object)[codes]


def mostly_measured(numbers: Values, odd: Collection[str]) -> bool:
    """Words must not outnumber the numbers, with which cells such as `<0.5` count if any exist."""
    count, words = int(np.isfinite(numbers).sum()), sum(not is_censored(text) for text in odd)
    return not words or (count > 0 and words <= count + len(odd) - words)


def holds_numbers(labels: Sequence[str]) -> bool:
    numbers, odd = read_numbers(labels)
    if not odd and np.isnan(numbers).all():
        return set(labels) <= {"", *CODE_LABELS}
    return mostly_measured(numbers, [text for _, text in odd])


def spread_sample(labels: Values, size: int = 2000) -> list[str]:
    """Some labels that are not missing, from all along the column."""
    present = labels[labels != ""]
    return present[:: len(present) // size + 1].tolist()


def column_from(values: Any, name: str) -> tuple[Values, OddCells]:
    """A copy of a library user's column, as numbers if that is what it holds."""
    if getattr(values, "null_count", None) and hasattr(values, "to_pylist"):
        # As an array, a null in Arrow's categories would take some label.
        values = values.to_pylist()
    try:
        array = np.atleast_1d(np.asarray(values))
    except ValueError as error:
        raise FuzzyLabError(f"The column '{name}' must hold one value per row.") from error
    if array.size != len(array):
        raise FuzzyLabError(f"The column '{name}' must hold one value per row.")
    array = array.ravel()
    if array.dtype.kind in "fiub":
        numbers = array.astype(float)
        infinite = np.flatnonzero(np.isinf(numbers)).tolist()
        odd = [(row, str(numbers[row])) for row in infinite]
        numbers[infinite] = np.nan
        return numbers, odd
    if array.dtype.kind == "M":
        array = array.astype("datetime64[us]")
    labels = read_labels(list(map(cell_text, array.tolist())))
    return read_numbers(labels.tolist()) if holds_numbers(spread_sample(labels)) else (labels, [])
