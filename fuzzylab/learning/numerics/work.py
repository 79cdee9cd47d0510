"""Numerical work in pieces short enough for Stop to take effect between them."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TypeVar

T = TypeVar("T")

# A bare `yield` is a pause: there is nothing new to report, but the job may be stopped there.
Work = Generator[None, None, T]

_BLOCK_NUMBERS = 500_000


def done(work: Work[T]) -> T:
    """Run work to its end without pausing."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Blocks of rows that hold about 4 MB when each row is `width` numbers."""
    size = max(_BLOCK_NUMBERS // max(width, 1), 16)
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))
