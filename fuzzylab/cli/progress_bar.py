"""Run a job under a progress bar, which shows only on a terminal."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from tqdm import tqdm

from fuzzylab.progress import Job, Progress, Stopped, finish, finish_or_stop

T = TypeVar("T")

INTERRUPTED = 128 + signal.SIGINT


class Outcome(NamedTuple, Generic[T]):
    """A job's result, where to save it, and the command's exit status."""

    result: T
    path: Path
    status: int


def with_progress_bar(job: Job[T]) -> T:
    with _progress_bar() as show:
        return finish(job, show)


def with_early_result(job: Job[T], path: Path) -> Outcome[T]:
    """Run a job that Ctrl+C stops with its best result so far. A second Ctrl+C abandons it.

    That result goes beside `path`, because whoever pressed Ctrl+C may want `path` left alone.
    """
    try:
        with _progress_bar() as show, _first_interrupt() as pressed:
            return Outcome(finish_or_stop(job, pressed.is_set, show), path, 0)
    except Stopped as stop:
        if stop.so_far is None:
            raise KeyboardInterrupt from None
        path = path.resolve()
        beside = path.parent / f"{path.stem}-stopped{path.suffix}"
        print(f"Stopped. What was found so far goes to {beside}.", file=sys.stderr)
        return Outcome(stop.so_far(), beside, INTERRUPTED)


@contextmanager
def _progress_bar() -> Iterator[Callable[[Progress[T]], None]]:
    layout = "{percentage:3.0f}%|{bar:30}| {elapsed} {desc}"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, delay=0.3) as bar:

        def show(progress: Progress[T]) -> None:
            bar.set_description_str(progress.message, refresh=False)
            bar.update(min(progress.fraction, 1.0) - bar.n)

        yield show


@contextmanager
def _first_interrupt() -> Iterator[threading.Event]:
    """Within it, the first Ctrl+C only sets the event."""
    pressed, usual = threading.Event(), signal.default_int_handler
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not usual:
        yield pressed
        return

    def note(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        pressed.set()

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, usual)
