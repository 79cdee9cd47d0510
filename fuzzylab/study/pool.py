"""Run jobs on every core, or on any executor, and hand back their results as they finish."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from multiprocessing.synchronize import Event
from threading import Thread
from types import ModuleType
from typing import TypeVar

from threadpoolctl import threadpool_limits

from fuzzylab.errors import FuzzyLabError
from fuzzylab.progress import Job, Stopped, finish_or_stop
from fuzzylab.threads import core_count

Key = TypeVar("Key")
T = TypeVar("T")

# The jobs that have just ended, each with its result or its error. It is empty after a quiet wait.
Outcomes = Generator[dict[Key, T | BaseException], None, None]

WAIT_SECONDS = 0.1
# Windows cannot wait on more processes than this.
MOST_PROCESSES = 61
_THREAD_SETTINGS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

# Set in a worker process only.
_stop: Event | None = None


def on_executor(jobs: Mapping[Key, Callable[[], Job[T]]], executor: Executor) -> Outcomes[Key, T]:
    """Closing this generator cancels the jobs that have not begun. The executor stays open."""
    yield from _gather(_submit(jobs, executor))


def on_all_cores(jobs: Mapping[Key, Callable[[], Job[T]]]) -> Outcomes[Key, T]:
    """Closing this generator stops the jobs and ends the processes.

    If a process dies, most likely for lack of memory, the remaining jobs run one at a time, so
    that the one to blame is known and fails alone.
    """
    left = dict(jobs)
    processes = min(core_count(), len(left), MOST_PROCESSES)
    while left:
        with _pool(processes) as pool:
            with _without_main_script(), _interrupts_blocked():
                futures = _submit(left, pool)
            with closing(_gather(futures)) as batches:
                for batch in batches:
                    ended = {k: v for k, v in batch.items() if not isinstance(v, BrokenProcessPool)}
                    left = {key: job for key, job in left.items() if key not in ended}
                    yield ended
        if left and processes == 1:
            culprit = next(iter(left))
            del left[culprit]
            yield {culprit: FuzzyLabError("Its process ended suddenly; memory may have run out.")}
        processes = 1


def _submit(jobs: Mapping[Key, Callable[[], Job[T]]], executor: Executor) -> dict[Future[T], Key]:
    futures = {}
    for key, job in jobs.items():
        try:
            futures[executor.submit(_run, job)] = key
        except BrokenProcessPool as error:
            refused: Future[T] = Future()
            refused.set_exception(error)
            futures[refused] = key
    return futures


def _gather(futures: dict[Future[T], Key]) -> Outcomes[Key, T]:
    try:
        while futures:
            ended = wait(futures, WAIT_SECONDS, FIRST_COMPLETED).done
            yield {futures.pop(future): future.exception() or future.result() for future in ended}
    finally:
        for future in futures:
            future.cancel()


def _run(job: Callable[[], Job[T]]) -> T:
    try:
        return finish_or_stop(job(), lambda: _stop is not None and _stop.is_set())
    except Stopped:
        raise FuzzyLabError("Stopped.") from None


@contextmanager
def _pool(processes: int) -> Iterator[Executor]:
    # A forked copy of a process with Qt's and BLAS's threads can deadlock.
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    pool = ProcessPoolExecutor(processes, context, _start_worker, (stop,))
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _without_main_script() -> Iterator[None]:
    """A spawned process runs the caller's script again, unless there seems to be none."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A process inherits the block, so Ctrl+C cannot break into its imports."""
    if sys.platform == "win32":
        yield
        return
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _start_worker(stop: Event) -> None:
    global _stop
    _stop = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The limit reaches the libraries that are loaded, and the settings those that load later.
    threadpool_limits(1)
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, "1"))
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
