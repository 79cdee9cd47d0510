"""The variables of a MATLAB file, with a tick beside each that is read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem


class VariableList(QTreeWidget):
    """`edited` gives the ticked names, in the order in which they were ticked."""

    edited = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self._items: list[QTreeWidgetItem] = []
        self._ticked: list[str] = []
        self.setHeaderLabels(["Variable", "Size"])
        self.setAccessibleName("Variables")
        self.setToolTip("Tick the variables to join side by side, the targets last")
        self.setRootIsDecorated(False)
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setFixedWidth(self.fontMetrics().averageCharWidth() * 34)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.itemChanged.connect(self._take_tick)

    def show_variables(self, shapes: Mapping[str, tuple[int, int]], ticked: Sequence[str]) -> None:
        self._ticked = list(ticked)
        self.blockSignals(True)
        if list(shapes) != [item.text(0) for item in self._items]:
            self.clear()
            self._items = [
                QTreeWidgetItem(self, [name, f"{rows:,} × {columns:,}"])
                for name, (rows, columns) in shapes.items()
            ]
        for item in self._items:
            state = Qt.CheckState.Checked if item.text(0) in ticked else Qt.CheckState.Unchecked
            item.setCheckState(0, state)
        self.blockSignals(False)

    def _take_tick(self, item: QTreeWidgetItem) -> None:
        self._ticked = [name for name in self._ticked if name != item.text(0)]
        if item.checkState(0) == Qt.CheckState.Checked:
            self._ticked.append(item.text(0))
        self.edited.emit(self._ticked)
