"""Fields that say something about each numeric input: its direction, or its own limits."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QVBoxLayout, QWidget

from fuzzylab.data.dataset import Column, ColumnType
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.input_options import Partition
from fuzzylab.model.formulas import evaluate_number
from fuzzylab.model.indexed_rules import number_text
from fuzzylab.ui.widgets.fields import Choice, TextField
from fuzzylab.ui.widgets.messages import PlainLabel


class InputFields(QWidget):
    """A box that opens a field for each input in `each`. The value has an entry for those set."""

    edited = Signal(object)

    def __init__(self, invitation: str) -> None:
        super().__init__()
        self.each: dict[str, Any] = {}
        self.opened = QCheckBox(invitation)
        self._names: list[str] = []
        self._entries: dict[str, tuple[Any, ...]] = {}
        self._rows = QWidget()
        self._form = QFormLayout(self._rows)
        self._form.setContentsMargins(0, 0, 0, 0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.opened)
        layout.addWidget(self._rows)
        self._rows.hide()
        self.setFocusProxy(self.opened)
        self.opened.clicked.connect(self._switch)

    def entries_for(self, value: Sequence[tuple[Any, ...]], inputs: Sequence[Column]) -> Any:
        """As much of the value as concerns these inputs."""
        return [entry for entry in value if entry[0] in _numbers(inputs)]

    def show_inputs(self, inputs: Sequence[Column]) -> None:
        self._names = _numbers(inputs)
        self.opened.setEnabled(bool(self._names))

    def set_value(self, value: Sequence[tuple[Any, ...]] | None) -> None:
        self._entries = {entry[0]: entry for entry in value or ()}
        self.opened.setChecked(self.opened.isChecked() or bool(value))
        self._rows.setVisible(self.opened.isChecked())
        if self.opened.isChecked() and self._names != list(self.each):
            while self._form.rowCount():
                self._form.removeRow(0)
            self.each = {name: self._make_field(name) for name in self._names}
            for name, field in self.each.items():
                field.setAccessibleName(name)
                self._form.addRow(PlainLabel(name, "muted"), field)
        for name, field in self.each.items():
            field.set_value(self._shown(self._entries.get(name)))

    def _make_field(self, name: str) -> Any:
        raise NotImplementedError

    def _shown(self, entry: Any) -> Any:
        raise NotImplementedError

    def _set(self, name: str, value: Any) -> None:
        others = [entry for own, entry in self._entries.items() if own != name]
        self.edited.emit([*others, (name, value)] if value else others)

    def _switch(self, is_open: bool) -> None:
        self.set_value(())
        self.edited.emit([])


class DirectionFields(InputFields):
    def __init__(self) -> None:
        super().__init__("The target only rises or falls with…")

    def _make_field(self, name: str) -> Choice:
        field = Choice([("Any way", None), ("Only rises", "rising"), ("Only falls", "falling")])
        field.edited.connect(partial(self._set, name))
        return field

    def _shown(self, entry: tuple[str, str] | None) -> str | None:
        return entry[1] if entry else None


class LimitFields(InputFields):
    def __init__(self) -> None:
        super().__init__("Cut inputs at my own limits…")

    def _make_field(self, name: str) -> TextField:
        field = TextField(placeholder="learnt; or type 10; 50")
        field.edited.connect(partial(self._read, name))
        return field

    def _shown(self, entry: Partition | None) -> str:
        return "; ".join(map(number_text, entry.ends[::2])) if entry else ""

    def _read(self, name: str, text: str) -> None:
        # A comma between digits is a decimal mark.
        words = re.split(r"\s*;\s*|,?\s+", text.strip())
        try:
            self._set(name, [evaluate_number(word.replace(",", ".")) for word in words if word])
        except FuzzyLabError as error:
            self.each[name].show_error(str(error))


def _numbers(inputs: Sequence[Column]) -> list[str]:
    return [column.name for column in inputs if column.type is ColumnType.NUMBER]
