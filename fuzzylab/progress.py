"""Long work is a generator of progress reports, so every interface can show it and stop it.

Between two reports, plain functions call `checkpoint`, which raises if Stop was pressed.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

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
    """Like KeyboardInterrupt, it must pass through any handler of ordinary errors.

    `so_far` is the last that the job reported, if it was run by `finish_or_stop`.
    """

    so_far: Callable[[], Any] | None = None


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


def stretch(job: Job[T], start: float, end: float, message: str | None = None) -> Job[T]:
    """A job as the part of a longer one from `start` to `end`. With a `message` in place of its
    own, it is only a step on the way, so Stop keeps nothing of it."""
    with closing(job):
        while True:
            try:
                report = next(job)
            except StopIteration as finished:
                return finished.value
            fraction = start + (end - start) * report.fraction
            yield Progress(fraction, message) if message else replace(report, fraction=fraction)


def finish_or_stop(
    job: Job[T],
    is_wanted: Callable[[], object],
    watch: Callable[[Progress[T]], object] | None = None,
) -> T:
    """Run a job to its end, or to the first report or checkpoint at which Stop `is_wanted`.

    Raises `Stopped` in that case. Its `so_far` can still be built, being outside the job.
    """
    so_far = None

    def note(progress: Progress[T]) -> None:
        nonlocal so_far
        so_far = progress.so_far or so_far
        if watch is not None:
            watch(progress)
        checkpoint()

    try:
        with closing(job), stoppable(is_wanted):
            checkpoint()
            return finish(job, note)
    except Stopped as stop:
        stop.so_far = so_far
        raise
