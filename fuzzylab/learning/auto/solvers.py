"""The shared Levenberg-Marquardt steps as plain calls, whether or not they pause."""

from __future__ import annotations

from collections.abc import Callable, Generator
from inspect import isgeneratorfunction
from typing import Any

from fuzzylab.progress import checkpoint, finish


def result_of(work: Any) -> Any:
    return finish(work, lambda _: checkpoint()) if isinstance(work, Generator) else work


def improve(search: Any, cost: float, attempt: Callable[[float], Any]) -> Any:
    def pausing(damping: float) -> Generator[None, None, Any]:
        yield
        return attempt(damping)

    return result_of(search(cost, pausing if isgeneratorfunction(search) else attempt))
