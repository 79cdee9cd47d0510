"""How many terms the inputs get: one count for all, or one each."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QHBoxLayout, QVBoxLayout, QWidget

from fuzzylab import limits
from fuzzylab.data.dataset import Column, ColumnType
from fuzzylab.ui.widgets.fields import NumberField
from fuzzylab.ui.widgets.messages import PlainLabel

Counts = int | tuple[int, ...]
_USUAL = 2


class TermCounts(QWidget):
    """`each` has a field for every input that is a number."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._inputs: list[tuple[str, ColumnType]] = []
        self._value: Counts | None = None
        self.each: dict[str, NumberField] = {}
        self.shared = _count_field()
        self.editor = self.shared.editor
        self.separately = QCheckBox("Each its own")
        self._rows = QWidget()
        self._form = QFormLayout(self._rows)
        self._form.setContentsMargins(0, 0, 0, 0)
        first = QHBoxLayout()
        first.addWidget(self.shared)
        first.addWidget(self.separately)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(first)
        layout.addWidget(self._rows)
        self.setFocusProxy(self.editor)
        self.shared.edited.connect(lambda count: self.edited.emit(int(count)))
        self.separately.clicked.connect(self._switch)

    def counts_for(self, counts: tuple[int, ...], inputs: Sequence[Column]) -> Counts:
        """The counts of the present inputs, for another set of inputs."""
        known = dict(zip((name for name, _ in self._inputs), counts, strict=False))
        return tuple(known.get(column.name, _USUAL) for column in inputs) or _USUAL

    def show_inputs(self, inputs: Sequence[Column]) -> None:
        self._inputs = [(column.name, column.type) for column in inputs]
        self.separately.setEnabled(bool(inputs))

    def set_value(self, value: Counts | None) -> None:
        self._value, apart = value, isinstance(value, tuple)
        self.separately.setChecked(apart)
        self.shared.setEnabled(not apart)
        self._rows.setVisible(apart)
        self.shared.set_value(None if isinstance(value, tuple) else value)
        if isinstance(value, tuple):
            self._list_inputs()
            for (name, _), count in zip(self._inputs, value, strict=False):
                if name in self.each:
                    self.each[name].set_value(count)

    def _list_inputs(self) -> None:
        numbers = [name for name, kind in self._inputs if kind is ColumnType.NUMBER]
        if numbers != list(self.each):
            while self._form.rowCount():
                self._form.removeRow(0)
            self.each = {name: _count_field() for name in numbers}
            for name, field in self.each.items():
                field.edited.connect(self._gather)
                self._form.addRow(PlainLabel(name, "muted"), field)

    def _switch(self, apart: bool) -> None:
        value = self._value or _USUAL
        count = max(value) if isinstance(value, tuple) else value
        self.edited.emit((count,) * len(self._inputs) if apart else count)

    def _gather(self) -> None:
        counts = {name: int(field.value) for name, field in self.each.items()}
        self.edited.emit(tuple(counts.get(name, _USUAL) for name, _ in self._inputs))


def _count_field() -> NumberField:
    return NumberField(low=1, high=limits.TRAINED_RULES, whole=True)
