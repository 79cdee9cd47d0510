"""Rows of totals, means and the like, which sum up the data and are no part of it."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from fuzzylab.data.cells import Values

STATISTIC = re.compile(
    r"(grand |sub|overall )?(totals?|sum|mean|average|avg|median|min|max|minimum|maximum|count"
    r"|variance|range|skewness|kurtosis|r?s\.?d|st(d|andard)?[ .]*(dev\w*|err\w*)?|s\.?e\.?m?|cv"
    r"|mittelwert|summe|moyenne|promedio|m[eé]dia)( values?)?[.:]?( ?[(:±].*)?",
    re.I,
)
_FEWEST_SUMMED = 4
_MOST_STATISTICS = 5


def group_statistics(numbers: Sequence[Values], labels: Mapping[int, str]) -> list[int]:
    """Which of the rows labelled as statistics close a group of rows.

    "Average" or "Max" may be a real label, so a run of such rows must hold the group's mean or sum.
    """
    rows, found, start = np.array(sorted(labels), int), list[int](), 0
    for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else ():
        group = slice(start, run[0])
        distinct = len({labels[row] for row in run}) == len(run)
        if distinct and run[0] > start + 1 and any(_sums_up(numbers, r, group, 5e-3) for r in run):
            found += run.tolist()
        start = run[-1] + 1
    return found


def closing_statistics(numbers: Sequence[Values], rows: int) -> range:
    """The last few rows, if the first of them holds the means of all the others, unlabelled."""
    for row in range(max(rows - _MOST_STATISTICS, _FEWEST_SUMMED), rows):
        stated = (float(values[row]) for values in numbers)
        # The centre point of a designed experiment is a mean too, but a round one.
        unrounded = sum(value != round(value, 2) for value in stated if not math.isnan(value))
        if unrounded > 1 and _sums_up(numbers, row, slice(row), 1e-6):
            return range(row, rows)
    return range(0)


def _sums_up(numbers: Sequence[Values], row: int, group: slice, tolerance: float) -> bool:
    stated, sums, means = [], [], []
    for values in numbers:
        present = values[group][np.isfinite(values[group])]
        if np.isfinite(values[row]) and len(present):
            stated.append(values[row])
            sums.append(present.sum())
            means.append(present.mean())
    return len(stated) > 1 and any(np.allclose(stated, own, tolerance, 0) for own in (sums, means))
