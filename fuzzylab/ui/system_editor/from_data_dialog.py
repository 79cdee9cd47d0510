"""Starting a system from a data set's columns."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from fuzzylab.data.dataset import Dataset
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.column_variables import USUAL_TERMS, system_from_columns, training_samples
from fuzzylab.learning.samples import Samples
from fuzzylab.model import Kind, System
from fuzzylab.plots.system_diagram import SystemFigure
from fuzzylab.ui.figures import FigureView
from fuzzylab.ui.term_editor.generate_dialog import DATA_PLACEMENTS, MOST_TERMS, PARTITION_SHAPES
from fuzzylab.ui.widgets.fields import Choice
from fuzzylab.ui.widgets.messages import ErrorLabel, PlainLabel, set_role, show_error
from fuzzylab.ui.workspace import View, Workspace


def open_system_from_data(workspace: Workspace, parent: QWidget) -> None:
    try:
        if workspace.current_data is None:
            raise FuzzyLabError("Open a data file first. Its columns will become the variables.")
        dataset = workspace.current_data.value
        FromDataDialog(parent, workspace, dataset, training_samples(dataset)).open()
    except FuzzyLabError as error:
        show_error(parent, str(error))


class FromDataDialog(QDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, dataset: Dataset, samples: Samples
    ) -> None:
        super().__init__(parent)
        self._workspace, self._name, self._samples = workspace, dataset.name, samples
        self._result = System(self._name)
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
        self.preview, self.error = FigureView(), ErrorLabel()
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._accept = self._buttons.addButton("Create", QDialogButtonBox.ButtonRole.AcceptRole)
        self._accept.setDefault(True)
        set_role(self._accept, "primary")
        self._lay_out()
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        for choice in (self.kind, self.shape, self.placement):
            choice.edited.connect(self._show_result)
        for count in self.counts.values():
            count.valueChanged.connect(self._show_result)
        self.setWindowTitle(f"New system from {dataset.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1040, 560)
        self._show_result()

    def accept(self) -> None:
        self._workspace.add_model(self._result)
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
        side = QWidget()
        side.setFixedWidth(20 * metrics.height())
        column = QVBoxLayout(side)
        column.addLayout(options)
        column.addSpacing(8)
        column.addWidget(PlainLabel("Terms for each column", "heading"))
        column.addWidget(listed, 1)
        column.addWidget(self.error)
        rows = f"From {len(self._samples.x):,} training rows. Choose the columns in the Data panel."
        column.addWidget(PlainLabel(rows, "muted", wrap=True))
        row = QHBoxLayout()
        row.addWidget(side)
        row.addWidget(self.preview, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(row)
        layout.addWidget(self._buttons)

    def _show_result(self) -> None:
        counts = {name: count.value() for name, count in self.counts.items()}
        with self.error.reporting():
            self._result = system_from_columns(
                self._name,
                self._samples,
                self.kind.value,
                counts,
                self.shape.value,
                self.placement.value,
            )
            self.preview.set_figure(SystemFigure(self._result))
        self._accept.setEnabled(not self.error.text())
