"""A label that is written once, at the top of its block of rows."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from fuzzylab.data.cells import Values

_LEADING_COLUMNS = 3
_REMARKS = re.compile(r"(?i)note|comment|remark|flag|event|bemerk")


def fill_block_labels(columns: Mapping[str, Values]) -> dict[str, Values]:
    """The columns that label blocks, each with its labels carried down."""
    filled: dict[str, Values] = {}
    for position, (name, values) in enumerate(columns.items()):
        is_text = values.dtype.kind != "f"
        if _REMARKS.search(name) or not (is_text or position == len(filled)):
            continue
        present = values != "" if is_text else ~np.isnan(values)
        if not present[0] or not 2 <= present.sum() <= 0.6 * len(values):
            continue
        starts = np.flatnonzero(present)
        lengths, labels = np.diff(starts, append=len(values)), values[starts]
        # Labels that are merely missing here and there repeat, and often stand in adjacent rows.
        if (labels[1:] == labels[:-1]).any() or 3 * (lengths == 1).sum() > len(lengths):
            continue
        restarts = any(_restarts(other, starts) for key, other in columns.items() if key != name)
        is_even = np.ptp(lengths) == 0
        counts_up = not is_text and bool((np.diff(labels) == 1).all())
        if restarts or counts_up or (is_text and (position < _LEADING_COLUMNS or is_even)):
            filled[name] = np.repeat(labels, lengths)
    return filled


def _restarts(values: Values, starts: Values) -> bool:
    """Whether a column, such as depth, has its first value at the top of each block alone."""
    first = values == values[0]
    if not first[starts].all() or values[0] == "":
        return False
    return bool(2 * first.sum() <= len(values) and not np.array_equal(first, values == values))
