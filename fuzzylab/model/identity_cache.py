"""Remember what was derived from a long tuple, which successive edits of a model share.

What is derived from a whole model belongs in `cached_on_model`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import TypeVar

Value = TypeVar("Value")
Derived = TypeVar("Derived")

ENTRIES = 8


def cached_by_identity(derive: Callable[[Value], Derived]) -> Callable[[Value], Derived]:
    """Hashing 15,000 rules costs more than evaluating them, so the key is the object's id."""
    # Holding the value keeps its id from being reused.
    entries: dict[int, tuple[Value, Derived]] = {}
    lock = Lock()

    @wraps(derive)
    def cached(value: Value) -> Derived:
        entry = entries.get(id(value))
        if entry is None:
            entry = (value, derive(value))
            with lock:
                entries[id(value)] = entry
                if len(entries) > ENTRIES:
                    del entries[next(iter(entries))]
        return entry[1]

    return cached
