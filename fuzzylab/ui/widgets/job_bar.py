"""A worker's progress, with a button to stop it."""

from __future__ import annotations

from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QWidget

from fuzzylab.progress import Progress
from fuzzylab.ui.widgets.messages import PlainLabel, push_button
from fuzzylab.ui.worker import Worker

_STEPS = 1000


class JobBar(QWidget):
    """Shows only while the worker runs. Stop keeps the best result so far, if the job has one."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._can_keep = False
        self.message = PlainLabel(role="muted")
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = QProgressBar(textVisible=False)
        self.stop_button = push_button("Stop", self._stop)
        self.stop_button.setAutoDefault(False)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.message, 3)
        layout.addWidget(self.bar, 2)
        layout.addWidget(self.stop_button)
        worker.progressed.connect(self._show_progress)
        worker.running_changed.connect(self._show_running)
        self._show_running(worker.is_running)

    def _show_running(self, running: bool) -> None:
        self._can_keep = False
        self.bar.setRange(0, 0)
        self.message.setText("Working…")
        self.stop_button.setEnabled(True)
        self.setHidden(not running)

    def _show_progress(self, progress: Progress[Any]) -> None:
        self._can_keep |= progress.so_far is not None
        if progress.fraction > 0:
            self.bar.setRange(0, _STEPS)
            self.bar.setValue(round(min(progress.fraction, 1.0) * _STEPS))
        if progress.message and self.stop_button.isEnabled():
            self.message.setText(progress.message)

    def _stop(self) -> None:
        if self._can_keep:
            self.stop_button.setEnabled(False)
            self.message.setText("Stopping…")
            self._worker.stop()
        else:
            self._worker.cancel()
