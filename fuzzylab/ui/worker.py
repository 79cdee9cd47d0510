"""Jobs run in a thread, with their progress and result delivered in the window's thread."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from fuzzylab.errors import FuzzyLabError
from fuzzylab.progress import Job, Progress, Stopped, finish_or_stop, stoppable

T = TypeVar("T")

_PROGRESS_INTERVAL_MS = 40
_NOTHING = object()


def one_step(function: Callable[[], T]) -> Job[T]:
    """A plain computation as a job."""
    yield Progress(0.0)
    return function()


@dataclass(eq=False)
class _Run:
    job: Job[Any]
    deliver: Callable[[_Run], None]
    stopping: bool = False
    cancelled: bool = False
    progress: Progress[Any] | None = None
    result: Any = _NOTHING
    error: Exception | None = None

    def execute(self) -> None:
        try:
            with suppress(Stopped):
                self.result = self._drive()
        except Exception as error:
            self.error = error

    def _drive(self) -> Any:
        try:
            return finish_or_stop(self.job, lambda: self.stopping or self.cancelled, self._note)
        except Stopped as stop:
            if self.cancelled or stop.so_far is None:
                raise
            with stoppable(lambda: self.cancelled):
                return stop.so_far()

    def _note(self, progress: Progress[Any]) -> None:
        self.progress = progress


class _Courier(QObject):
    """Outlives every worker, so that a thread never signals an object that is being deleted."""

    sent = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.sent.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    def _receive(self, call: Callable[[], None]) -> None:
        call()


@cache
def _courier() -> _Courier:
    return _Courier()


@dataclass(eq=False)
class _Lane:
    """One thread at most, and one run waiting for it, so superseded work never piles up."""

    courier: _Courier
    lock: threading.Lock = field(default_factory=threading.Lock)
    newest: _Run | None = None
    waiting: _Run | None = None

    def submit(self, run: _Run) -> None:
        with self.lock:
            self.newest = self.waiting = run
            if self not in _busy:
                _busy[self] = threading.Thread(target=self._serve, name="worker", daemon=True)
                _busy[self].start()

    def cancel(self) -> None:
        if self.newest is not None:
            self.newest.cancelled = True

    def _serve(self) -> None:
        while True:
            with self.lock:
                run, self.waiting = self.waiting, None
                if run is None:
                    del _busy[self]
                    return
            run.execute()
            self.courier.sent.emit(partial(run.deliver, run))


_busy: dict[_Lane, threading.Thread] = {}


def end_all_work(seconds: float) -> bool:
    """Cancel every job and wait for its next checkpoint. Whether all of them ended in time."""
    busy = _busy.copy()
    for lane in busy:
        lane.cancel()
    for thread in busy.values():
        thread.join(seconds)
    return not any(thread.is_alive() for thread in busy.values())


def is_any_work_running() -> bool:
    return bool(_busy)


class Worker(QObject):
    """Runs one job at a time. Nothing arrives from a job once it is cancelled or superseded.

    Progress is thinned to what a screen can show, but the last report always arrives.
    Deleting the worker, or its parent, cancels its job.
    """

    progressed = Signal(object)
    finished = Signal(object)
    failed = Signal(str)
    running_changed = Signal(bool)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._lane = lane = _Lane(_courier())
        self._run: _Run | None = None
        self._reported: Progress[Any] | None = None
        self._timer = QTimer(self, interval=_PROGRESS_INTERVAL_MS)
        self._timer.timeout.connect(self._report_progress)
        self.destroyed.connect(lambda: lane.cancel())

    @property
    def is_running(self) -> bool:
        return self._run is not None

    def start(self, job: Job[Any]) -> None:
        self._lane.cancel()
        self._run = _Run(job, self._deliver)
        self._lane.submit(self._run)
        self._timer.start()
        self.running_changed.emit(True)

    def stop(self) -> None:
        """End early and finish with the best result so far. With none yet, this is `cancel`."""
        if self._run is not None:
            self._run.stopping = True

    def cancel(self) -> None:
        if self._run is not None:
            self._lane.cancel()
            self._become_idle()

    def _become_idle(self) -> None:
        self._run = self._reported = self._lane.newest = None
        self._timer.stop()
        self.running_changed.emit(False)

    def _report_progress(self) -> None:
        progress = self._run.progress if self._run else None
        if progress is not None and progress is not self._reported:
            self._reported = progress
            self.progressed.emit(progress)

    def _deliver(self, run: _Run) -> None:
        if not isValid(self) or run is not self._run:
            return
        self._report_progress()
        if run is not self._run:
            return
        self._become_idle()
        if run.cancelled:
            return
        if isinstance(run.error, FuzzyLabError):
            self.failed.emit(str(run.error))
        elif isinstance(run.error, MemoryError):
            self.failed.emit("There is not enough memory for this.")
        elif run.error is not None:
            self.failed.emit(f"This stopped on an unexpected error ({run.error!r}).")
            raise run.error
        elif run.result is not _NOTHING:
            self.finished.emit(run.result)
