"""Arithmetic over columns, such as `log10(inflow / outflow)`. It is parsed, never executed.

A name with spaces or signs goes in brackets, `[depth (mm)]`, and a label in quotes,
`grass = "cow"`. A comparison gives 1 or 0.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np

from fuzzylab import limits
from fuzzylab.data.cells import Values
from fuzzylab.data.table import Table, listed, match_name
from fuzzylab.errors import FuzzyLabError

Columns = Table | Mapping[str, Any]

CONSTANTS = {"pi": math.pi, "e": math.e}
# Each with its number of arguments; None takes two or more.
FUNCTIONS: dict[str, tuple[Callable[..., Any], int | None]] = {
    "log10": (np.log10, 1),
    "ln": (np.log, 1),
    "log": (np.log, 1),
    "log2": (np.log2, 1),
    "exp": (np.exp, 1),
    "sqrt": (np.sqrt, 1),
    "abs": (np.abs, 1),
    "sign": (np.sign, 1),
    "round": (lambda x: np.copysign(np.floor(np.abs(x) + 0.5), x), 1),
    "floor": (np.floor, 1),
    "ceil": (np.ceil, 1),
    "sin": (np.sin, 1),
    "cos": (np.cos, 1),
    "tan": (np.tan, 1),
    "asin": (np.arcsin, 1),
    "acos": (np.arccos, 1),
    "atan": (np.arctan, 1),
    "tanh": (np.tanh, 1),
    "min": (lambda *values: reduce(np.minimum, values), None),
    "max": (lambda *values: reduce(np.maximum, values), None),
    "if": (lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test, yes, no)), 3),
}
_COMPARISONS = {
    "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
    "=": np.equal, "==": np.equal, "!=": np.not_equal, "<>": np.not_equal,
}  # fmt: skip
_SUMS = {"+": np.add, "-": np.subtract, "−": np.subtract}
_PRODUCTS = {"*": np.multiply, "×": np.multiply, "/": np.divide, "÷": np.divide}
_WORD = r"[^\W\d]\w*"
_TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<word>{_WORD})"
    r"""|\[(?P<column>(?:[^\]]|\]\])*+)\]|"(?P<label>[^"]*)"|(?P<sign>\*\*|[<>=!]=|<>|\S)"""
)


def evaluate_formula(text: str, columns: Columns | None = None) -> Any:
    """A float if no column is used, else a value per row. NaN where it is undefined."""
    value = _Reader(text, {} if columns is None else columns).result()
    return float(value) if value.ndim == 0 else value


def evaluate_column(text: str, table: Table) -> Values:
    return np.broadcast_to(evaluate_formula(text, table), len(table))


def evaluate_number(text: str) -> float:
    """Arithmetic such as `pi/4`, which must come to a finite number."""
    value = float(evaluate_formula(text))
    if math.isnan(value):
        raise FuzzyLabError(f"'{text.strip()}' does not come to a finite number.")
    return value


def columns_in(text: str, table: Table) -> set[str]:
    """The columns that a formula reads."""
    reader = _Reader(text, table.take(slice(0)))
    reader.result()
    return reader.used


def with_renamed(text: str, table: Table, old: str, new: str) -> str:
    """The formula after the column `old` of the table is renamed."""

    def respelled(token: re.Match[str]) -> str:
        is_call = text[token.end() :].lstrip().startswith("(")
        is_name = token.lastgroup in ("word", "column") and not is_call
        return reference_to(new) if is_name and old in columns_in(token[0], table) else token[0]

    return _TOKEN.sub(respelled, text)


def with_computed(table: Table, formulas: Mapping[str, str]) -> Table:
    """Add each named formula that the table lacks and has the columns for."""
    for name, text in formulas.items():
        if match_name(name, table.names) is None:
            with suppress(FuzzyLabError):
                table = table.with_columns({name: evaluate_column(text, table)})
    return table


def reference_to(name: str) -> str:
    """How a formula spells a column."""
    return name if re.fullmatch(_WORD, name) else f"[{name.replace(']', ']]')}]"


class _Reader:
    """Recursive descent that computes as it reads, with a method per level of precedence."""

    def __init__(self, text: str, columns: Columns) -> None:
        if len(text) > limits.FORMULA_LENGTH:
            raise FuzzyLabError(f"A formula can have at most {limits.FORMULA_LENGTH:,} characters.")
        self.used: set[str] = set()
        self._columns, self._depth = columns, 0
        found = _TOKEN.finditer(text.strip().removeprefix("="))
        self._tokens = [(str(token.lastgroup), token[str(token.lastgroup)]) for token in found]
        self._tokens.append(("end", ""))
        self._tokens.reverse()

    def result(self) -> Values:
        with np.errstate(all="ignore"):
            value = _numeric(self._comparison())
        self._expect("")
        return np.where(np.isfinite(value), value, np.nan)

    def _take(self, *signs: str) -> str | None:
        kind, text = self._tokens[-1]
        return self._tokens.pop()[1] if kind == "sign" and text in signs else None

    def _expect(self, sign: str) -> None:
        kind, text = self._tokens[-1]
        if self._take(sign) or (kind == "end" and not sign):
            return
        if kind == "end":
            raise FuzzyLabError(f"A '{sign}' is missing at the end.")
        hint = " Write a name that has spaces in [brackets]." if kind == "word" else ""
        raise FuzzyLabError(f"'{text}' is out of place.{hint if self._columns else ''}")

    def _comparison(self) -> Values:
        left = self._chain(_SUMS, self._product)
        if not (sign := self._take(*_COMPARISONS)):
            return left
        right = self._chain(_SUMS, self._product)
        if left.dtype == right.dtype == object:
            left, right = (np.strings.lower(side.astype("T")) for side in (left, right))
            missing = (left == "") | (right == "")
        else:
            missing = np.isnan(_numeric(left)) | np.isnan(_numeric(right))
        return np.where(missing, np.nan, _COMPARISONS[sign](left, right))

    def _product(self) -> Values:
        return self._chain(_PRODUCTS, self._signed)

    def _chain(self, operators: Mapping[str, Any], operand: Callable[[], Values]) -> Values:
        value = operand()
        while sign := self._take(*operators):
            value = operators[sign](_numeric(value), _numeric(operand()))
        return value

    def _signed(self) -> Values:
        """As in mathematics, -2^2 is -4 and 2^3^2 is 2^9."""
        self._depth += 1
        if self._depth > limits.FORMULA_DEPTH:
            raise FuzzyLabError(f"A formula can nest at most {limits.FORMULA_DEPTH} levels deep.")
        if sign := self._take(*_SUMS):
            value = _SUMS[sign](0.0, _numeric(self._signed()))
        else:
            value = self._operand()
            if self._take("^", "**"):
                base, power = _numeric(value), _numeric(self._signed())
                value = np.where(np.isnan(base) | np.isnan(power), np.nan, base**power)
        self._depth -= 1
        return value

    def _operand(self) -> Values:
        if self._take("("):
            value = self._comparison()
            self._expect(")")
            return value
        kind, text = self._tokens.pop()
        if kind == "number":
            return np.array(float(text))
        if kind == "label":
            return np.array(text, dtype=object)
        if kind == "column":
            return self._named(text.replace("]]", "]"))
        if kind == "word":
            return self._call(text) if self._take("(") else self._named(text)
        raise FuzzyLabError(
            f"A number or a name is missing {f'before {text!r}' if text else 'at the end'}."
        )

    def _named(self, name: str) -> Values:
        column = match_name(name, self._columns)
        if name.lower() in CONSTANTS and column != name:
            return np.array(CONSTANTS[name.lower()])
        if column is None:
            if not list(self._columns):
                raise FuzzyLabError(f"'{name}' is not a number.")
            known = listed(map(reference_to, self._columns))
            raise FuzzyLabError(f"There is no column '{name}'. There are: {known}.")
        self.used.add(column)
        values = np.asarray(self._columns[column])
        return values.astype(float if values.dtype.kind in "fiub" else object, copy=False)

    def _call(self, name: str) -> Values:
        if name.lower() not in FUNCTIONS:
            raise FuzzyLabError(
                f"There is no function '{name}'. There are: {', '.join(FUNCTIONS)}."
            )
        function, count = FUNCTIONS[name.lower()]
        arguments = [_numeric(self._comparison())]
        while self._take(",", ";"):
            arguments.append(_numeric(self._comparison()))
        self._expect(")")
        if len(arguments) != (count or max(2, len(arguments))):
            wanted = {1: "one value", 3: "three values", None: "two or more values"}[count]
            raise FuzzyLabError(f"'{name}' takes {wanted}.")
        return function(*arguments)


def _numeric(value: Values) -> Values:
    if value.dtype == object:
        raise FuzzyLabError('Text can only be compared with text, as in grass = "cow".')
    return value
