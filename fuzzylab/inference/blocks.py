"""Work through many rows a block at a time."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fuzzylab.model.shapes import Array

_BLOCK_NUMBERS = 50_000
_FEWEST_ROWS, _MOST_ROWS = 16, 4096


def by_blocks(work: Callable[[Array], Array], rows: Array, results: int, width: int) -> Array:
    """(n, results) from rows (n, inputs). `work` has both transposed, and `width` numbers a row."""
    out = np.empty((len(rows), results))
    size = min(max(_BLOCK_NUMBERS // width, _FEWEST_ROWS), _MOST_ROWS)
    with np.errstate(all="ignore"):
        for start in range(0, len(rows), size):
            block = slice(start, start + size)
            out[block] = work(np.ascontiguousarray(rows[block].T)).T
    return out
