"""How still the window stands while it trains, and how soon Stop takes effect."""

import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from benchmarks.auto import friedman
from benchmarks.window import longest_stall
from fuzzylab.learning import Recipe
from fuzzylab.ui.application import Application
from fuzzylab.ui.main_window import MainWindow
from fuzzylab.ui.shell.preferences import keep_settings_in
from fuzzylab.ui.training.compare_dialog import open_comparison
from fuzzylab.ui.training.dialog import open_training
from fuzzylab.ui.widgets.waiting import come_to_rest
from fuzzylab.ui.workspace import View, Workspace

RECIPES = (
    Recipe("auto"),
    Recipe.of("anfis", consequent="constant"),
    Recipe.of("anfis", consequent="constant", matlab=True, epochs=1000),
    Recipe.of("fbnn", hidden=20),
)
RUN_MS = 3000


def run_until(signal, milliseconds):
    loop, timer = QEventLoop(), QTimer(singleShot=True)
    signal.connect(loop.quit)
    timer.timeout.connect(loop.quit)
    timer.start(milliseconds)
    loop.exec()


def run_and_stop(title, dialog):
    """The stall runs from the click that starts until the results are drawn."""
    delays = []

    def work():
        dialog.start_button.click()
        run_until(dialog.worker.finished, RUN_MS)
        if dialog.worker.is_running:
            pressed = time.perf_counter()
            dialog.job_bar.stop_button.click()
            if dialog.worker.is_running:
                run_until(dialog.worker.running_changed, 60_000)
            delays.append(time.perf_counter() - pressed)

    come_to_rest()
    yield f"{title}: longest stall, ms", 1000 * longest_stall(work)
    for delay in delays:
        yield "  from Stop to the result, ms", 1000 * delay


def measure():
    with tempfile.TemporaryDirectory() as settings:
        keep_settings_in(Path(settings))
        application = Application()
        window = MainWindow(Workspace())
        window.resize(1366, 768)
        window.show()
        for rows in (1000, 100_000):
            window.workspace.add_dataset(friedman(rows))
            window.panel(View.DATA)
            for recipe in RECIPES:
                dialog = open_training(window.workspace, window)
                dialog.form.show_recipes([recipe])
                yield from run_and_stop(f"{recipe.title} on {rows:,} rows", dialog)
            dialog = open_comparison(window.workspace, window)
            yield from run_and_stop(f"Comparison on {rows:,} rows", dialog)
        window.shut_down()
        application.quit()
