"""Which columns are inputs and targets, and each target's scale and bounds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from fuzzylab.data.dataset import Column, ColumnType, Dataset, Role, Scale
from fuzzylab.ui.widgets.fields import Choice, NumberField
from fuzzylab.ui.widgets.messages import ErrorLabel

NAME, INPUT, TARGET, NOTE = range(4)
_ROLES = {INPUT: Role.INPUT, TARGET: Role.TARGET}
_SCALES = {"Let the method choose": Scale.AUTO, "Linear": Scale.LINEAR, "Log": Scale.LOG}


class ColumnChoices(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._items: list[QTreeWidgetItem] = []
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName("Columns")
        self.tree.setHeaderLabels(["Column", "Input", "Target", ""])
        self.tree.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.tree.header().setMaximumSectionSize(200)
        self.error = ErrorLabel()
        self.target = Choice()
        self.scale = Choice(_SCALES.items())
        self.scale.setToolTip("A log scale suits counts and concentrations that span decades")
        self.low = NumberField(optional=True, placeholder="No bound")
        self.high = NumberField(optional=True, placeholder="No bound")
        self._form = QFormLayout()
        self._form.addRow("Settings of", self.target)
        self._form.addRow("Target scale", self.scale)
        self._form.addRow("Never predict below", self.low)
        self._form.addRow("Never predict above", self.high)
        layout = QVBoxLayout(self)
        layout.addWidget(self.tree, 1)
        layout.addWidget(self.error)
        layout.addLayout(self._form)

        self.tree.itemChanged.connect(self._tick)
        self.target.edited.connect(self._show_target)
        self.scale.edited.connect(lambda scale: self._set(self.error, scale=scale))
        self.low.edited.connect(lambda bound: self._set(self.low, low=bound))
        self.low.cleared.connect(lambda: self._set(self.low, low=None))
        self.high.edited.connect(lambda bound: self._set(self.high, high=bound))
        self.high.cleared.connect(lambda: self._set(self.high, high=None))

    def show_dataset(self, dataset: Dataset) -> None:
        self._dataset, tree = dataset, self.tree
        tree.blockSignals(True)
        if len(self._items) != len(dataset.columns):
            tree.clear()
            self._items = [QTreeWidgetItem(tree) for _ in dataset.columns]
        for item, column in zip(self._items, dataset.columns, strict=True):
            item.setText(NAME, column.name)
            item.setText(
                NOTE, "groups the rows" if column.name == dataset.group_column else _note_on(column)
            )
            item.setForeground(NOTE, self.palette().placeholderText())
            for place, role in _ROLES.items():
                item.setCheckState(place, Qt.CheckState(2 * (column.role is role)))
        tree.blockSignals(False)
        self.target.set_options((column.name, column.name) for column in dataset.targets)
        self._form.setRowVisible(self.target, len(dataset.targets) > 1)
        self._show_target()

    def _show_target(self) -> None:
        for field in (self.scale, self.low, self.high):
            field.setEnabled(self.target.value is not None)
            self._form.setRowVisible(field, not (self._dataset and self._dataset.class_target))
        if self._dataset is not None and self.target.value is not None:
            column = self._dataset.column(self.target.value)
            self.scale.set_value(column.scale)
            low, high = self._dataset.bounds(column.name)
            self.low.set_value(low)
            self.high.set_value(high)

    def _tick(self, item: QTreeWidgetItem, place: int) -> None:
        is_group = self._dataset is not None and item.text(NAME) == self._dataset.group_column
        unticked = Role.GROUP if is_group else Role.IGNORED
        role = _ROLES[place] if item.checkState(place) is Qt.CheckState.Checked else unticked
        self._edit(self.error, lambda dataset: dataset.with_role(item.text(NAME), role))

    def _set(self, beside: ErrorLabel | NumberField, **changes: Any) -> None:
        self._edit(beside, lambda dataset: dataset.with_column(self.target.value, **changes))

    def _edit(self, beside: ErrorLabel | NumberField, edit: Callable[[Dataset], Dataset]) -> None:
        assert self._dataset is not None
        with beside.reporting():
            self.edited.emit(edit(self._dataset))
        if self.error.text():
            self.show_dataset(self._dataset)


def _note_on(column: Column) -> str:
    if column.role is Role.IGNORED and column.reason:
        return column.reason.text
    return "" if column.type is ColumnType.NUMBER else str(column.type)
