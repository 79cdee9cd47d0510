"""A plain text editor that takes in many thousands of lines a part at a time."""

from __future__ import annotations

from PySide6.QtCore import QMimeData, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

_LINES_AT_ONCE = 2_000


class LongTextEdit(QPlainTextEdit):
    """Read-only until the last part is in. `typed` means the user, and never `show_lines`."""

    typed = Signal()
    loaded = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._rest: list[str] = []
        self._end = QTextCursor(self.document())
        self._is_pasting = self._is_showing = False
        self._loading = QTimer(self, interval=0)
        self._loading.timeout.connect(self._insert_part)
        self.document().contentsChange.connect(self._announce)

    @property
    def is_loading(self) -> bool:
        return bool(self._rest)

    def lines(self) -> list[str]:
        while self._rest:
            self._insert_part()
        return self.document().toRawText().split("\u2029")

    def go_to(self, line: int, column: int = 0) -> None:
        cursor = QTextCursor(self.document().findBlockByNumber(line))
        cursor.setPosition(cursor.position() + min(column, cursor.block().length() - 1))
        self.setTextCursor(cursor)

    def show_lines(self, shown: list[str] | None, lines: list[str]) -> None:
        """Replace only what differs from `shown`, so that the cursor and the view stay put."""
        if shown == lines:
            return
        old = [] if self._rest else shown or []
        first = _common(old, lines)
        last = _common(old[first:][::-1], lines[first:][::-1])
        # One more line on each side gives a pure insertion or deletion something to replace.
        first, last = max(first - 1, 0), max(last - 1, 0)
        self._is_showing = True
        if old and max(len(old), len(lines)) - first - last <= _LINES_AT_ONCE:
            self._replace(first, len(old) - last - 1, lines[first : len(lines) - last])
        else:
            self.setPlainText("\n".join(lines[:_LINES_AT_ONCE]))
            end = QTextCursor(self.document())
            end.movePosition(QTextCursor.MoveOperation.End)
            self._go_on(end, lines[_LINES_AT_ONCE:], is_pasting=False)
        self._is_showing = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_cut, cursor = event.matches(QKeySequence.StandardKey.Cut), self.textCursor()
        if not (cursor.hasSelection() and (is_cut or event.matches(QKeySequence.StandardKey.Copy))):
            super().keyPressEvent(event)
            return
        # Qt's own copy would also write the whole selection out as HTML, Markdown and ODF.
        QGuiApplication.clipboard().setText(cursor.selectedText().replace("\u2029", "\n"))
        if is_cut and not self.isReadOnly():
            cursor.removeSelectedText()

    def insertFromMimeData(self, source: QMimeData) -> None:
        if not self.isReadOnly():
            lines = source.text().splitlines() + [""] * source.text().endswith(("\n", "\r"))
            self.insertPlainText("\n".join(lines[:_LINES_AT_ONCE]))
            self.ensureCursorVisible()
            self._go_on(self.textCursor(), lines[_LINES_AT_ONCE:], is_pasting=True)

    def _replace(self, first: int, last: int, lines: list[str]) -> None:
        text, own, scroll = self.document(), self.textCursor(), self.verticalScrollBar().value()
        line, column = own.blockNumber(), own.positionInBlock()
        cursor, end = QTextCursor(text.findBlockByNumber(first)), text.findBlockByNumber(last)
        cursor.setPosition(end.position() + end.length() - 1, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText("\n".join(lines))
        text.clearUndoRedoStacks()
        self.go_to(min(line, self.blockCount() - 1), column)
        self.verticalScrollBar().setValue(scroll)

    def _go_on(self, end: QTextCursor, rest: list[str], is_pasting: bool) -> None:
        self._end, self._rest, self._is_pasting = end, rest, is_pasting
        self.setReadOnly(bool(rest))
        self.setUndoRedoEnabled(is_pasting or not rest)
        if rest:
            self._loading.start()
        else:
            self._loading.stop()

    def _insert_part(self) -> None:
        self._is_showing = not self._is_pasting
        self._end.joinPreviousEditBlock()
        self._end.insertText("".join(f"\n{line}" for line in self._rest[:_LINES_AT_ONCE]))
        self._end.endEditBlock()
        self._go_on(self._end, self._rest[_LINES_AT_ONCE:], self._is_pasting)
        self._is_showing = False
        if not self._rest:
            self.loaded.emit()

    def _announce(self) -> None:
        if not self._is_showing:
            self.typed.emit()


def _common(first: list[str], second: list[str]) -> int:
    """How many lines the two begin with alike."""
    differing = (k for k, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
