"""The explanation in words, which can be selected and copied."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTextEdit

_FEWEST_LINES, _MOST_LINES = 2, 6
_MARGIN = 6


class SentenceBox(QTextEdit):
    """Grows with its text but does not shrink with it, so the diagram holds still in a drag."""

    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self._count = 0
        self.setAccessibleName("Explanation")
        self.document().setDocumentMargin(_MARGIN)

    def say(self, sentences: Sequence[str]) -> None:
        self.setPlainText("\n".join(sentences))
        self._fit(may_shrink=len(sentences) != self._count)
        self._count = len(sentences)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit(may_shrink=event.size().width() > event.oldSize().width())

    def _fit(self, may_shrink: bool) -> None:
        line, frame = self.fontMetrics().lineSpacing() + 1, 2 * self.frameWidth()
        text = round(self.document().size().height()) - 2 * _MARGIN
        height = min(max(text, _FEWEST_LINES * line), _MOST_LINES * line) + 2 * _MARGIN + frame
        if may_shrink or height > self.height():
            self.setFixedHeight(height)
