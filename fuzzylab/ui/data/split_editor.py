"""Choosing which rows are kept back for testing."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from fuzzylab.data.columns import Reason
from fuzzylab.data.dataset import ColumnType, Dataset, Role
from fuzzylab.data.splits import Split, SplitKind
from fuzzylab.phrases import counted
from fuzzylab.ui.data.importing import ask_table
from fuzzylab.ui.widgets.fields import Choice, NumberField
from fuzzylab.ui.widgets.messages import ErrorLabel, PlainLabel, plain_caption, push_button

_KINDS = {
    SplitKind.AUTO: (
        "To suit the data",
        "Replicates stay together, and rows that run in time are tested on the latest ones.",
    ),
    SplitKind.RANDOM: ("At random", "For rows that are independent of each other."),
    SplitKind.GROUP: (
        "By group",
        "For rows that are samples of the same run, site or specimen. Each group stays whole, so "
        "the test shows how the model does on a new one.",
    ),
    SplitKind.TIME: ("In time order", "Learns from the past and is tested on what came after."),
    SplitKind.SEPARATE: ("From a separate file", "The file needs the same inputs and targets."),
}


class SplitEditor(QWidget):
    """`edited` carries the whole data set, since a split can change roles and add test rows."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self.kind = Choice((title, kind) for kind, (title, _) in _KINDS.items())
        self.column = Choice()
        self.is_input = QCheckBox("Also use it as an input")
        self.share = NumberField(low=0, high=90)
        self.seed = NumberField(low=0, high=2**32, whole=True)
        self.file_button = push_button("", self._choose_file)
        self.hint, self.error = PlainLabel(role="muted", wrap=True), ErrorLabel()
        self.share.setToolTip("The share of the rows that is scored once, after training")
        self.seed.setToolTip("The same seed always picks the same rows")
        self.file_button.setToolTip("Choose another file of test rows")
        self._form = form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Test rows", self.kind)
        form.addRow("", self.hint)
        form.addRow("Column", self.column)
        form.addRow("", self.is_input)
        form.addRow("Share (%)", self.share)
        form.addRow("Seed", self.seed)
        form.addRow("File", self.file_button)
        form.addRow(self.error)
        self.kind.edited.connect(self._choose_kind)
        self.column.edited.connect(lambda name: self._change(column=name))
        self.is_input.clicked.connect(self._use_as_input)
        self.share.edited.connect(lambda percent: self._change(test=percent / 100))
        self.seed.edited.connect(lambda seed: self._change(seed=int(seed)))

    def show_dataset(self, dataset: Dataset) -> None:
        if dataset is not self._dataset:
            self.error.clear()
        self._dataset, split = dataset, dataset.split
        self.kind.set_value(split.kind)
        self.hint.setText(_hint_for(dataset))
        group = dataset.column(dataset.group_column) if dataset.group_column else None
        self.is_input.setChecked(group is not None and group.role is Role.INPUT)
        self._form.setRowVisible(
            self.is_input, group is not None and group.type is ColumnType.NUMBER
        )
        self.column.set_options(_columns_for(dataset, split.kind))
        self.column.set_value(split.column)
        self.share.set_value(round(100 * split.test, 9))
        self.seed.set_value(split.seed)
        rows = counted(split.separate_rows, "row")
        self.file_button.setText(plain_caption(f"{split.separate_name} ({rows})…"))
        self._form.setRowVisible(self.column, split.kind in (SplitKind.GROUP, SplitKind.TIME))
        self._form.setRowVisible(self.share, split.kind is not SplitKind.SEPARATE)
        is_fixed = split.kind is SplitKind.SEPARATE or split.is_in_time_order(dataset.dependence)
        self._form.setRowVisible(self.seed, not is_fixed)
        self._form.setRowVisible(self.file_button, split.kind is SplitKind.SEPARATE)

    def _choose_kind(self, kind: SplitKind) -> None:
        if self._dataset is None or kind is self._dataset.split.kind:
            return
        if kind is SplitKind.SEPARATE:
            self._choose_file()
        else:
            self._change(kind=kind, column=_likely_column(self._dataset, kind))

    def _change(self, **changes: Any) -> None:
        if (dataset := self._dataset) is not None:
            self.show_dataset(dataset)
            with self.error.reporting():
                split: Split = replace(dataset.split, **changes)
                self._offer(dataset.with_split(split))

    def _use_as_input(self, is_input: bool) -> None:
        if (dataset := self._dataset) is not None and dataset.group_column:
            role = Role.INPUT if is_input else Role.GROUP
            self._offer(dataset.with_role(dataset.group_column, role))

    def _choose_file(self) -> None:
        if (dataset := self._dataset) is not None:
            test = ask_table(self, "Choose the test rows")
            self.show_dataset(dataset)
            with self.error.reporting():
                if test is not None:
                    self._offer(dataset.with_test_table(test.table, test.name))

    def _offer(self, dataset: Dataset) -> None:
        self.show_dataset(dataset)
        self.edited.emit(dataset)


def _hint_for(dataset: Dataset) -> str:
    split, found = dataset.split, dataset.dependence
    if split.kind is not SplitKind.AUTO or not (dataset.inputs and dataset.targets):
        return _KINDS[split.kind][1]
    if found.in_time_order:
        way = f"In order of '{found.column}'" if found.column else "In row order"
    else:
        way = "At random" if found.keys is None else "Replicates stay together"
    return f"{way}, because {found.reason or 'no rows repeat each other or run in time'}."


def _columns_for(dataset: Dataset, kind: SplitKind) -> list[tuple[str, str | None]]:
    columns = [column for column in dataset.columns if column.role is not Role.TARGET]
    if kind is not SplitKind.TIME:
        return [(column.name, column.name) for column in columns]
    ordered = [column.name for column in columns if column.type is not ColumnType.CATEGORY]
    return [("Row order", None), *((name, name) for name in ordered)]


def _likely_column(dataset: Dataset, kind: SplitKind) -> str | None:
    """Groups are likeliest to be the labels that are most varied without being identifiers."""
    if kind is not SplitKind.GROUP:
        return None
    columns = [
        c for c in dataset.columns if c.role is not Role.TARGET and c.reason is not Reason.CONSTANT
    ]
    labelled = [
        c for c in columns if c.type is not ColumnType.NUMBER and c.reason is not Reason.IDENTIFIER
    ]
    if labelled:
        return max(labelled, key=lambda c: len(dataset.table.categories(c.name)[0])).name
    return columns[0].name if columns else None
