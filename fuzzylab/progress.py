"""Long work is a generator of progress reports, so every interface can show it and stop it."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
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
