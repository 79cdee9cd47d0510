"""Starting a system from a data set's columns."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QFrame,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from fuzzylab.data.dataset import Dataset
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.learning.starts.column_variables import (
    USUAL_TERMS,
    system_from_columns,
    training_samples,
)
from fuzzylab.model import Kind, System
from fuzzylab.plots.system_diagram import SystemFigure
from fuzzylab.progress import Job
from fuzzylab.ui.term_editor.preview_dialog import (
    DATA_PLACEMENTS,
    MOST_TERMS,
    PARTITION_SHAPES,
    PreviewDialog,
)
from fuzzylab.ui.widgets.fields import Choice
from fuzzylab.ui.widgets.messages import PlainLabel, show_error
from fuzzylab.ui.widgets.waiting import wait_for
from fuzzylab.ui.worker import Worker, one_step
from fuzzylab.ui.workspace import View, Workspace


def open_system_from_data(workspace: Workspace, parent: QWidget) -> None:
    try:
        if workspace.current_data is None:
            raise FuzzyLabError("Open a data file first. Its columns will become the variables.")
        dataset = workspace.current_data.value
        job = one_step(partial(training_samples, dataset))
        if (samples := wait_for(parent, job, "Reading the training rows")) is not None:
            FromDataDialog(parent, workspace, dataset, samples).open()
    except FuzzyLabError as error:
        show_error(parent, str(error))


class FromDataDialog(PreviewDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, dataset: Dataset, samples: Samples
    ) -> None:
        super().__init__(parent, f"New system from {dataset.name}", "Create")
        self._workspace, self._name, self._samples = workspace, dataset.name, samples
        self._worker = Worker(self)
        self._worker.finished.connect(self._show_system)
        self._worker.failed.connect(self.show_failure)
        self.kind = Choice([("Sugeno", Kind.SUGENO), ("Mamdani", Kind.MAMDANI)])
        self.shape, self.placement = Choice(PARTITION_SHAPES), Choice(DATA_PLACEMENTS)
        self.shape.set_value("gaussmf")
        self.placement.set_value("deviation")
        encoding = samples.encoding
        names = [c.name for c in encoding.inputs if not c.labels] + [
            t.name for t in encoding.targets
        ]
        self.counts = {
            name: QSpinBox(minimum=1, maximum=MOST_TERMS, value=USUAL_TERMS) for name in names
        }
        self._lay_out()
        for choice in (self.kind, self.shape, self.placement):
            choice.edited.connect(self._start_preview)
        for count in self.counts.values():
            count.valueChanged.connect(self._start_preview)
        self.resize(1040, 560)
        self._start_preview()

    def accept(self) -> None:
        # The preview may still lag behind the options.
        self._worker.cancel()
        with self.error.reporting():
            if (system := wait_for(self, self._building(), "Placing the terms")) is not None:
                self._workspace.add_model(system)
                self._workspace.go_to(View.SYSTEM)
                super().accept()

    def _lay_out(self) -> None:
        metrics = self.fontMetrics()
        options, counts = QFormLayout(), QFormLayout()
        options.addRow("&Kind", self.kind)
        options.addRow("&Shape", self.shape)
        options.addRow("&Placed", self.placement)
        counts.setContentsMargins(0, 0, 4, 0)
        for name, count in self.counts.items():
            count.setAccessibleName(f"Terms of {name}")
            counts.addRow(
                PlainLabel(
                    metrics.elidedText(name, Qt.TextElideMode.ElideRight, 12 * metrics.height())
                ),
                count,
            )
        listed, content = QScrollArea(widgetResizable=True), QWidget()
        listed.setFrameShape(QFrame.Shape.NoFrame)
        content.setLayout(counts)
        listed.setWidget(content)
        column = QVBoxLayout(self.options)
        column.addLayout(options)
        column.addSpacing(8)
        column.addWidget(PlainLabel("Terms for each column", "heading"))
        column.addWidget(listed, 1)
        column.addWidget(self.error)
        rows = f"From {len(self._samples.x):,} training rows. Choose the columns in the Data panel."
        column.addWidget(PlainLabel(rows, "muted", wrap=True))

    def _building(self) -> Job[System]:
        counts = {name: count.value() for name, count in self.counts.items()}
        choices = self.kind.value, counts, self.shape.value, self.placement.value
        return one_step(partial(system_from_columns, self._name, self._samples, *choices))

    def _start_preview(self) -> None:
        self._worker.start(self._building())

    def _show_system(self, system: System) -> None:
        self.show_figure(SystemFigure(system))
