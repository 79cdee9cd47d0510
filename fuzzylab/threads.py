"""Who uses the cores."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

_lock = Lock()
_holders = 0
_limits: Any = None


def core_count() -> int:
    """Those that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads slow small products down, and wait on each other if a core is busy.

    The limit is the whole process's, so it lasts until the last of its holders lets go.
    """
    global _holders, _limits
    with _lock:
        if not _holders:
            _limits = _controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limits.restore_original_limits()


@cache
def _controller(_has_scipy: bool) -> Any:
    """It knows the libraries that were loaded when it was made, and scipy brings its own BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
