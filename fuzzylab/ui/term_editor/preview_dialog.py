"""A dialog with options on the left and a live picture of their result on the right."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QVBoxLayout, QWidget

from fuzzylab.learning.starts.column_terms import PLACEMENTS
from fuzzylab.model.shapes import GRID_SHAPES, SHAPES
from fuzzylab.plots.figure import Figure
from fuzzylab.ui.figures import FigureView
from fuzzylab.ui.widgets.messages import ErrorLabel, set_role

MOST_TERMS = 999
PARTITION_SHAPES = [(SHAPES[name].title, name) for name in GRID_SHAPES]
DATA_PLACEMENTS = [(f"By the data's {title}", key) for key, title in PLACEMENTS.items()]


class PreviewDialog(QDialog):
    """Subclasses fill `options`, and show a figure or a failure when one changes."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.options, self.preview, self.error = QWidget(), FigureView(), ErrorLabel()
        self.options.setFixedWidth(20 * self.fontMetrics().height())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._accept = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        set_role(self._accept, "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        row = QHBoxLayout()
        row.addWidget(self.options)
        row.addWidget(self.preview, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(row)
        layout.addWidget(buttons)
        self._accept.setDefault(True)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def show_figure(self, figure: Figure) -> None:
        self.preview.set_figure(figure)
        self.error.clear()
        self._accept.setEnabled(True)

    def show_failure(self, message: str) -> None:
        self.error.show_error(message)
        self._accept.setEnabled(False)
