"""Work through many rows a block at a time, on several threads where that pays."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.threads import core_count, one_blas_thread

_BLOCK_NUMBERS = 100_000
_FEWEST_ROWS, _MOST_ROWS = 16, 8192
# Below this many rows numpy's cost per call and per row outweighs what the cache saves.
_EFFICIENT_ROWS = 128
# Threads hand the interpreter over between numpy calls, so they need longer calls to gain.
_THREADED_BLOCKS = 3
_LEAST_BLOCKS_A_THREAD = 2
_MOST_THREADS = 4
# numpy copies broadcast operands through a buffer when a block has fewer rows than the buffer.
_UFUNC_BUFFER = 256

# Once glibc has freed an array this large, it keeps a block's arrays in its heap for the next
# block. Otherwise it returns them to the system, and each is paid for again in page faults.
np.empty(3_000_000)


def by_blocks(work: Callable[[Array], Array], rows: Array, results: int, width: int) -> Array:
    """(n, results) from rows (n, inputs). `work` has both transposed, and `width` numbers a row."""
    out = np.empty((len(rows), results))
    cached = _BLOCK_NUMBERS // width
    size = min(max(cached, min(3 * cached, _EFFICIENT_ROWS), _FEWEST_ROWS), _MOST_ROWS)
    threads = min(len(rows) // (size * _THREADED_BLOCKS * _LEAST_BLOCKS_A_THREAD), _MOST_THREADS)
    threads = min(threads, core_count()) if threads > 1 else 1
    blocks = max(round(len(rows) / size / (_THREADED_BLOCKS if threads > 1 else 1)), 1)
    size = max(-(-len(rows) // blocks), 1)

    @np.errstate(all="ignore")
    def serve(starts: Iterator[int]) -> None:
        np.setbufsize(_UFUNC_BUFFER)
        for start in starts:
            block = slice(start, start + size)
            out[block] = work(np.ascontiguousarray(rows[block].T)).T

    starts = iter(range(0, len(rows), size))
    if threads == 1:
        serve(starts)
        return out
    with one_blas_thread():
        helpers = [_pool(os.getpid()).submit(serve, starts) for _ in range(threads - 1)]
        try:
            serve(starts)
        finally:
            # After an interruption, this leaves the other threads nothing more to do.
            list(starts)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return out


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so each has a pool of its own."""
    return ThreadPoolExecutor(_MOST_THREADS - 1, "evaluation")
