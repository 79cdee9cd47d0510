"""Numerical work in pieces that bound its memory, and the time between checkpoints."""

from __future__ import annotations

from collections.abc import Iterator

_BLOCK_NUMBERS = 500_000


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Blocks of rows that hold about 4 MB when each row is `width` numbers."""
    size = max(_BLOCK_NUMBERS // max(width, 1), 16)
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))
