import threading

import pytest
from driving import click, settle, show, wait_until
from PySide6.QtCore import QObject
from shiboken6 import delete

from fuzzylab import FuzzyLabError
from fuzzylab.progress import Progress, checkpoint
from fuzzylab.ui.widgets.job_bar import JobBar
from fuzzylab.ui.worker import Worker, one_step


def listen(signal):
    heard = []
    signal.connect(heard.append)
    return heard


def endless(closed):
    try:
        count = 0
        while not closed.wait(0.001):
            count += 1
            yield Progress(0.5, "counting", so_far=lambda count=count: count)
    finally:
        closed.set()


def test_the_result_and_the_last_progress_arrive_in_the_main_thread():
    def job():
        yield Progress(0.2)
        yield Progress(0.9)
        return threading.current_thread()

    worker = Worker()
    progress, results = listen(worker.progressed), listen(worker.finished)
    worker.finished.connect(lambda _: results.append(threading.current_thread()))
    worker.start(job())
    settle()
    assert progress[-1].fraction == 0.9
    assert [thread is threading.main_thread() for thread in results] == [False, True]
    assert not worker.is_running


def test_the_newest_job_wins_and_those_between_never_run():
    worker, ran, entered, gate = Worker(), [], threading.Event(), threading.Event()
    results = listen(worker.finished)
    worker.start(one_step(lambda: (entered.set(), gate.wait())))
    entered.wait()
    for number in range(5):
        worker.start(one_step(lambda number=number: ran.append(number) or number))
    gate.set()
    settle()
    assert results == ran == [4]


def test_stop_keeps_the_result_so_far(qtbot):
    worker, closed = Worker(), threading.Event()
    bar = JobBar(worker)
    results = listen(worker.finished)
    worker.start(endless(closed))
    show(qtbot, bar)
    wait_until(lambda: bar.message.text() == "counting")
    click(bar.stop_button)
    settle()
    assert closed.is_set() and results[0] >= 1 and bar.isHidden()


@pytest.mark.parametrize("ending", ["cancel", "delete"])
def test_an_abandoned_job_is_closed_and_delivers_nothing(ending):
    parent, closed = QObject(), threading.Event()
    worker = Worker(parent)
    progress, results = listen(worker.progressed), listen(worker.finished)
    worker.start(endless(closed))
    wait_until(lambda: progress)
    worker.cancel() if ending == "cancel" else delete(parent)
    settle()
    assert closed.is_set() and not results


def test_bad_input_is_a_message_and_a_bug_is_also_raised(qtbot):
    def refuse():
        raise FuzzyLabError("No rows.")

    worker = Worker()
    failures = listen(worker.failed)
    worker.start(one_step(refuse))
    settle()
    with qtbot.captureExceptions() as raised:
        worker.start(one_step(lambda: 1 / 0))
        settle()
    assert failures[0] == "No rows." and "ZeroDivisionError" in failures[1]
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]


@pytest.mark.parametrize(("end", "kept"), [(Worker.stop, ["built"]), (Worker.cancel, [])])
def test_a_checkpoint_ends_a_job_between_its_reports(end, kept):
    entered, left = threading.Event(), threading.Event()

    def job():
        yield Progress(0.1, so_far=lambda: checkpoint() or "built")
        yield Progress(0.2)
        entered.set()
        try:
            while not left.wait(0.001):
                checkpoint()
        finally:
            left.set()

    worker = Worker()
    results, failures = listen(worker.finished), listen(worker.failed)
    worker.start(job())
    entered.wait()
    end(worker)
    assert left.wait(10)
    settle()
    assert (results, failures) == (kept, [])
