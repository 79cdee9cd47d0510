"""Ctrl+C without a traceback."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

INTERRUPTED = 128 + signal.SIGINT


def exit_at_once() -> None:
    """For when there is nothing to tidy up, as during imports."""
    os._exit(INTERRUPTED)


def set_interrupt(action: Callable[[], None]) -> bool:
    """Have Ctrl+C call `action`, unless it is ignored or this is not the main thread."""
    is_main = threading.current_thread() is threading.main_thread()
    if can_set := is_main and callable(signal.getsignal(signal.SIGINT)):
        signal.signal(signal.SIGINT, lambda *_: action())
    return can_set


@contextmanager
def on_interrupt(action: Callable[[], None]) -> Iterator[None]:
    usual = signal.getsignal(signal.SIGINT)
    is_set = set_interrupt(action)
    try:
        yield
    finally:
        if is_set:
            signal.signal(signal.SIGINT, usual)


@contextmanager
def counting_interrupts(spared: int = 0) -> Iterator[Callable[[], bool]]:
    """Give a test of whether Ctrl+C was pressed. Presses after the first `spared` also raise.

    An extension module that is interrupted as it loads raises an error of its own, which is turned
    back into `KeyboardInterrupt`.
    """
    presses = 0

    def count() -> None:
        nonlocal presses
        presses += 1
        if presses > spared:
            raise KeyboardInterrupt

    try:
        with on_interrupt(count):
            yield lambda: presses > 0
    except Exception:
        if presses > spared:
            raise KeyboardInterrupt from None
        raise
