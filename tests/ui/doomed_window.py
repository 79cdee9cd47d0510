"""Edits a file, says when the given moment has come, and waits there to be killed."""

import os
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QTimer

from fuzzylab.data.dataset import Dataset
from fuzzylab.ui.application import Application
from fuzzylab.ui.main_window import MainWindow
from fuzzylab.ui.shell.preferences import keep_settings_in
from fuzzylab.ui.workspace import Workspace

settings, path, moment = sys.argv[1:]
keep_settings_in(Path(settings))
application, workspace = Application(), Workspace()
window = MainWindow(workspace)
window.recovery.timer.setInterval(10)
window.open(Path(path))
workspace.add_dataset(Dataset.of({"x": [1, 5, 3], "y": [2, 1, 4]}))
workspace.rename(workspace.current_model, "rescued")
workspace.current_model.unapplied_text = "If servce is poor"


def hang(*_):
    print(moment, flush=True)
    threading.Event().wait(120)
    os._exit(1)


def go_on_once_copied():
    if (window.recovery.folder / "index.json").exists():
        timer.stop()
        if moment == "saving":
            os.fsync = hang
            window.saver.save()
        hang()


timer = QTimer(interval=10, timeout=go_on_once_copied)
timer.start()
QTimer.singleShot(120_000, lambda: os._exit(1))
application.exec()
