"""Long work is a generator of progress reports, so every interface can show it and stop it.

Between two reports, plain functions call `checkpoint`, which raises if Stop was pressed.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress(Generic[T]):
    """`curves` are errors by epoch. `so_far` builds the result that Stop would keep."""

    fraction: float
    message: str = ""
    curves: Mapping[str, Sequence[float]] = field(default_factory=dict)
    so_far: Callable[[], T] | None = None


Job = Generator[Progress[T], None, T]

_stop_wanted: ContextVar[Callable[[], object] | None] = ContextVar("stop_wanted", default=None)


class Stopped(BaseException):
    """Like KeyboardInterrupt, it must pass through any handler of ordinary errors."""


def checkpoint() -> None:
    """Raise `Stopped` if the work was asked to stop. Call it at least every 0.1 s of work."""
    if (is_wanted := _stop_wanted.get()) is not None and is_wanted():
        raise Stopped


@contextmanager
def stoppable(is_wanted: Callable[[], object]) -> Iterator[None]:
    """Within it, this thread's checkpoints ask `is_wanted` whether to stop."""
    token = _stop_wanted.set(is_wanted)
    try:
        yield
    finally:
        _stop_wanted.reset(token)


def finish(job: Job[T], watch: Callable[[Progress[T]], object] | None = None) -> T:
    """Run a job to its end."""
    try:
        while True:
            progress = next(job)
            if watch is not None:
                watch(progress)
    except StopIteration as end:
        return end.value
    finally:
        job.close()
