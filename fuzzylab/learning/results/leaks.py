"""Inputs from which a target can be worked out, so that predicting it shows no skill."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Table
from fuzzylab.phrases import in_words

_FEWEST_ROWS, _MOST_ROWS = 8, 2_000
_MOST_PAIRED, _MOST_SUMMED = 25, 200
# The share of the target's variance that may be left. Rounding to three digits leaves about 1e-5,
# and no measurement is as exact as these.
_ONE_INPUT, _SEVERAL_INPUTS = 1e-3, 2e-5


def find_leak(table: Table, inputs: Sequence[str], target: str) -> tuple[str, ...]:
    """The fewest numeric inputs that give the target almost exactly, or none."""
    table = table.take(slice(None, None, -(-len(table) // _MOST_ROWS) or 1))
    y, names = table.numbers(target), [n for n in inputs if table.is_numeric(n)]
    columns = {name: table[name] for name in names if table[name].std() > 0}
    if len(np.unique(y)) < _FEWEST_ROWS or not (columns and y.std() > 0):
        return ()
    with np.errstate(all="ignore"):
        left = {
            name: min(_unexplained(x, y), _unexplained(np.log(x), y), _unexplained(x, np.log(y)))
            for name, x in columns.items()
        }
        # A lone input that gives the target is a calibration curve.
        if left[closest := min(left, key=left.__getitem__)] < _ONE_INPUT:
            return (closest,) if len(inputs) > 1 else ()
        return next(_exact_combinations(columns, y), ())


def find_class_leak(table: Table, inputs: Sequence[str], target: str) -> tuple[str, ...]:
    """An input whose labels, or whose stretches of values, each hold one class only."""
    classes = table.categories(target)[1]
    count = len(np.unique(classes))
    # Few rows, or few outside the commonest class, are often parted by chance.
    if len(inputs) < 2 or len(classes) - np.bincount(classes).max() < _FEWEST_ROWS:
        return ()
    for name in inputs:
        values = table[name] if table.is_numeric(name) else table.categories(name)[1]
        levels, places = np.unique(values, return_inverse=True)
        own = np.empty(len(levels), np.intp)
        own[places] = classes
        is_cut = table.is_numeric(name) and np.count_nonzero(np.diff(own)) < count
        if (own[places] == classes).all() and (is_cut or 4 * len(levels) <= len(classes)):
            return (name,)
    return ()


def leak_sentence(inputs: Sequence[str], target: str) -> str:
    names, one = in_words(f"'{name}'" for name in inputs), len(inputs) == 1
    return (
        f"{names} {'gives' if one else 'give'} '{target}' away: it can be worked out from "
        f"{'that input' if one else 'them'} almost exactly. If {'it' if one else 'one of them'} "
        "is not known before the target is, leave it out."
    )


def _exact_combinations(columns: dict[str, Array], y: Array) -> Iterator[tuple[str, ...]]:
    """A ratio or a product of two, as a removal or a load is, or else a weighted sum."""
    for (first, a), (second, b) in permutations(list(columns.items())[:_MOST_PAIRED], 2):
        if min(_unexplained(a / b, y), _unexplained(a * b, y)) < _SEVERAL_INPUTS:
            yield tuple(name for name in columns if name in (first, second))
    if len(columns) <= min(len(y) / 3, _MOST_SUMMED):
        x = np.column_stack([(each - each.mean()) / each.std() for each in columns.values()])
        weights = np.linalg.lstsq(x, (y - y.mean()) / y.std(), rcond=1e-8)[0]
        if _unexplained(x @ weights, y) < _SEVERAL_INPUTS:
            yield tuple(name for name, w in zip(columns, weights, strict=True) if abs(w) > 0.01)


def _unexplained(x: Array, y: Array) -> float:
    """1 - r². Nor may the bulk of the rows stray, as one huge row can make r nearly 1."""
    x, y = x - x.mean(), y - y.mean()
    residuals = y - x * (x @ y) / (x @ x)
    share = (residuals @ residuals) / (y @ y)
    if share < _ONE_INPUT:
        bulk = np.median(np.abs(residuals)) / np.median(np.abs(y - np.median(y)))
        share = max(share, bulk**2 / 4)
    return float(share) if np.isfinite(share) else 1.0
