"""A field for each kind of value that an option can take."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning import option_values as kinds
from fuzzylab.learning.input_options import Directions, GivenTerms
from fuzzylab.learning.options import Option, Options, join_counts
from fuzzylab.ui.training.input_fields import DirectionFields, InputFields, LimitFields
from fuzzylab.ui.training.term_counts import TermCounts
from fuzzylab.ui.widgets.fields import Choice, NumberField, TextField

_VARIES = "Varies"


class SwitchField(QCheckBox):
    edited = Signal(object)

    def __init__(self, label: str) -> None:
        super().__init__(label)
        self.clicked.connect(lambda checked: self.edited.emit(checked))

    def set_value(self, value: bool | None) -> None:
        self.setChecked(bool(value))


class TickList(QWidget):
    """`boxes` has a box for each id. Those that are not on offer are hidden."""

    edited = Signal(object)

    def __init__(self, values: kinds.SomeOf) -> None:
        super().__init__()
        self.boxes = {key: QCheckBox(_capitalise(title)) for key, title in values.titles.items()}
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for key, box in self.boxes.items():
            box.setToolTip(values.tips.get(key, ""))
            box.clicked.connect(self._announce)
            layout.addWidget(box)

    def offer(self, keys: Collection[str]) -> None:
        for key, box in self.boxes.items():
            box.setVisible(key in keys)

    def set_value(self, keys: Collection[str] | None) -> None:
        for key, box in self.boxes.items():
            box.setChecked(key in (keys or ()))

    def _announce(self) -> None:
        self.edited.emit([key for key, box in self.boxes.items() if box.isChecked()])


Field = Choice | InputFields | NumberField | SwitchField | TermCounts | TextField | TickList


def make_field(option: Option) -> Field | None:
    """None for a starting system and its locks, which a dialog offers in places of their own."""
    match option.values:
        case kinds.OneOf():
            return Choice()
        case kinds.SomeOf() as values:
            return TickList(values)
        case kinds.Switch():
            return SwitchField(option.label)
        case kinds.Count() | kinds.Number() as values:
            return NumberField(whole=isinstance(values, kinds.Count))
        case kinds.Counts(per_input=per_input):
            return TermCounts() if per_input else TextField()
        case Directions():
            return DirectionFields()
        case GivenTerms():
            return LimitFields()
        case kinds.StartingSystem() | kinds.TermPositions() | kinds.RulePositions():
            return None
    raise TypeError(f"There is no field for {option.values!r}.")


def show_value(field: Any, option: Option, value: Any, owners: Sequence[Options]) -> None:
    """Show the value that the `owners` share, which is None if it varies among them."""
    match option.values:
        case kinds.OneOf(titles=titles) as values:
            # In the window, only the open system can be started from.
            titles = {**titles, "system": "the system being edited"}
            field.set_options(
                (_capitalise(titles[key]), key) for key in _shared_choices(values, owners)
            )
            field.setPlaceholderText(_VARIES)
        case kinds.SomeOf() as values:
            field.offer(_shared_choices(values, owners))
        case kinds.Count() | kinds.Number() | kinds.Counts():
            field.editor.setPlaceholderText(_VARIES if value is None else "")
    if isinstance(field, TextField):
        value = "" if value is None else join_counts(value, ", ")
    field.set_value(value)


def read_value(option: Option, entered: Any) -> Any:
    """Turn what a field announced into a value of its option."""
    match option.values:
        case kinds.Count():
            return int(entered)
        case kinds.Counts(per_input=False):
            words = re.split(r"(?<=\d)[\s,;x×-]+", entered.strip(" []()"))
            if not all(word.isdecimal() and len(word) < 10 for word in words):
                raise FuzzyLabError("Type a whole number for each layer, such as 10 or 8, 4.")
            return int(words[0]) if len(words) == 1 else tuple(map(int, words))
    return entered


def _shared_choices(values: kinds.OneOf | kinds.SomeOf, owners: Sequence[Options]) -> list[str]:
    return [key for key in values.titles if all(key in values.choices_for(each) for each in owners)]


def _capitalise(title: str) -> str:
    return title[0].upper() + title[1:]
