"""A few lines of notes that scroll when there are many."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from fuzzylab.ui.widgets.messages import PlainLabel

_MOST_LINES = 4
_MOST_NOTES = 60


class Notes(QScrollArea):
    """Takes no room while there are none."""

    def __init__(self, role: str = "warning") -> None:
        super().__init__(widgetResizable=True)
        self.label = PlainLabel(role=role, wrap=True)
        self.label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWidget(self.label)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    def show_notes(self, notes: Sequence[str]) -> None:
        self.label.setText("\n".join(notes[:_MOST_NOTES]))
        self.setVisible(bool(notes))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        needed = self.label.heightForWidth(self.width() - 20)
        self.setFixedHeight(max(min(needed, _MOST_LINES * self.fontMetrics().lineSpacing()), 0) + 2)
