"""A file's cells as a spreadsheet shows them, among which the user selects the table."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QTableView, QVBoxLayout, QWidget

from fuzzylab.data.readers.grid import SHOWN_ROWS
from fuzzylab.data.readers.ranges import CellRange
from fuzzylab.data.table import Table
from fuzzylab.ui.data.table_view import ROOT, Index
from fuzzylab.ui.widgets.messages import PlainLabel, push_button

_HINT = (
    "Drag over the table, with its names, or over the letters of its columns. "
    "Click one cell to take everything from there on."
)


class _Sheet(QAbstractTableModel):
    def __init__(self, parent: QWidget, cells: Table) -> None:
        super().__init__(parent)
        self._cells = cells

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._cells)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._cells.names)

    def data(self, index: Index, role: int = 0) -> Any:
        return None if role else self._cells[self._cells.names[index.column()]][index.row()]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_column = orientation == Qt.Orientation.Horizontal
        return None if role else self._cells.names[section] if is_column else str(section + 1)


class CellPicker(QDialog):
    """`range` is the selection, such as "B3:E20", or None while there is none."""

    def __init__(self, parent: QWidget, cells: Table, selected: str | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Select cells")
        self.range: str | None = None
        self._rows, self._columns = len(cells), len(cells.names)
        self.view, self.label = QTableView(), PlainLabel()
        self.view.setModel(_Sheet(self, cells))
        self.view.setWordWrap(False)
        self.view.setTabKeyNavigation(False)
        self.view.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.view.selectionModel().selectionChanged.connect(self._take_selection)
        self.use_button = push_button("Use these cells", self.accept, "primary")
        buttons = QHBoxLayout()
        buttons.addWidget(self.label, 1)
        buttons.addWidget(push_button("Cancel", self.reject))
        buttons.addWidget(self.use_button)
        self.use_button.setDefault(True)
        self.use_button.setEnabled(False)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 12, 14, 12)
        layout.addWidget(PlainLabel(_HINT, "muted", wrap=True))
        layout.addWidget(self.view, 1)
        layout.addLayout(buttons)
        self.resize(860, 540)
        if selected:
            self._select(CellRange.parse(selected))

    def _select(self, cells: CellRange) -> None:
        bottom = min(cells.bottom or self._rows, self._rows) - 1
        right = min(cells.right or self._columns, self._columns) - 1
        index = self.view.model().index
        selection = QItemSelection(index(cells.top, cells.left), index(bottom, right))
        self.view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)

    def _take_selection(self) -> None:
        blocks = self.view.selectionModel().selection().toList()
        self.range = None
        if blocks:
            top, left = min(b.top() for b in blocks), min(b.left() for b in blocks)
            bottom, right = max(b.bottom() for b in blocks) + 1, max(b.right() for b in blocks) + 1
            # A long file goes on past the rows that are shown.
            cells = CellRange(top, left, None if bottom == SHOWN_ROWS else bottom, right)
            is_corner = (bottom, right) == (top + 1, left + 1)
            self.range = str(CellRange(top, left) if is_corner else cells)
        to_the_end = " and on" if self.range and ":" not in self.range else ""
        self.label.setText(f"{self.range or ''}{to_the_end}")
        self.use_button.setEnabled(bool(blocks))
