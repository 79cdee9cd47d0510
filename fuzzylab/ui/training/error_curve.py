"""The error by epoch of whatever a worker is running."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from fuzzylab.plots.charts.base import load_pyqtgraph
from fuzzylab.plots.results import training_curves
from fuzzylab.progress import Progress
from fuzzylab.ui.figures import FigureView
from fuzzylab.ui.worker import Worker, one_step

_WAITING = "The error by epoch is drawn here during training."


class ErrorCurve(FigureView):
    """Empties when a job starts, and keeps the last `curves` when it ends."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.setAccessibleName("Error by epoch")
        self.setMinimumHeight(200)
        self.curves: Mapping[str, Sequence[float]] = {}
        self.clear()
        Worker(self).start(one_step(load_pyqtgraph))
        worker.running_changed.connect(self._follow_running)
        worker.progressed.connect(self._follow_progress)

    def clear(self) -> None:
        self._show_curves({})

    def _follow_running(self, running: bool) -> None:
        if running:
            self.clear()

    def _follow_progress(self, progress: Progress[Any]) -> None:
        if progress.curves and progress.curves is not self.curves:
            self._show_curves(progress.curves)

    def _show_curves(self, curves: Mapping[str, Sequence[float]]) -> None:
        self.curves = curves
        self.set_figure(
            training_curves(curves, title="", loss="Error") if curves else None, _WAITING
        )
