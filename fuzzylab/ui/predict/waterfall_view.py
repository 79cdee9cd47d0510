"""The waterfall of the case in hand."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from fuzzylab.analysis.waterfall import waterfall_of
from fuzzylab.errors import FuzzyLabError
from fuzzylab.plots.waterfall import WaterfallFigure
from fuzzylab.ui.document import ModelDocument
from fuzzylab.ui.figures import FigureView
from fuzzylab.ui.summaries import Summariser, rows_of
from fuzzylab.ui.widgets.job_bar import JobBar
from fuzzylab.ui.widgets.messages import push_button
from fuzzylab.ui.workspace import Workspace


class WaterfallView(QWidget):
    """A network's waits for its summary. `changed` asks for `show_case` again."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.summariser = workspace, Summariser(self)
        self.view = FigureView()
        self.view.setAccessibleName("Waterfall")
        self.view.setMinimumHeight(120)
        # It takes the room that is left, and must not make the page scroll.
        self.view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.again = push_button("Summarise the network", self._try_again)
        bar = JobBar(self.summariser.worker)
        bar.setContentsMargins(10, 4, 10, 4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.view, 1)
        layout.addWidget(bar)
        layout.addWidget(self.again)
        self.summariser.changed.connect(self.changed)

    def show_case(self, document: ModelDocument, target: int) -> None:
        model, summariser, summary = document.value, self.summariser, None
        if model.systems:
            summariser.forget()
        else:
            summary = summariser.summary_of(model, rows_of(self._workspace, model))
        lacks_summary = not model.systems and summary is None
        self.again.setVisible(lacks_summary and not summariser.worker.is_running)
        if lacks_summary:
            hint = f"A {model.noun} is explained through a summary in plain rules."
            self.view.set_figure(None, summariser.failure or hint)
            return
        try:
            rules = summary.system if summary else None
            found = waterfall_of(model, document.probe_variables, target, rules)
            self.view.set_figure(WaterfallFigure(found))
        except FuzzyLabError as error:
            self.view.set_figure(None, str(error))

    def _try_again(self) -> None:
        self.summariser.forget()
        self.changed.emit()
