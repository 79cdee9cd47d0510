"""What the sections of the properties panel share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QFormLayout, QSizePolicy, QWidget

from fuzzylab.model import Model, System
from fuzzylab.model.places import Selection
from fuzzylab.ui.document import ModelDocument
from fuzzylab.ui.widgets.fields import Choice, NumberField, TextField
from fuzzylab.ui.widgets.messages import PlainLabel

W = TypeVar("W", bound=QWidget)
Field = NumberField | TextField

_LABEL_DIGITS = 11


class Section(QWidget):
    """A heading over a form. Its fields edit the place that it last showed."""

    def __init__(self) -> None:
        super().__init__()
        self.document: ModelDocument | None = None
        self.place = Selection()
        self.heading = PlainLabel(role="heading")
        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 6)
        self.form.setVerticalSpacing(4)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.form.addRow(self.heading)
        self._labels: dict[QWidget, PlainLabel] = {}

    @property
    def model(self) -> Model:
        assert self.document is not None
        return self.document.value

    @property
    def system(self) -> System:
        assert isinstance(self.model, System)
        return self.model

    def show_place(self, document: ModelDocument | None, place: Selection) -> None:
        """Without a document, the section hides."""
        moved = (document, place) != (self.document, self.place)
        self.document, self.place = document, place
        for field in self._labels if moved else ():
            if isinstance(field, Field):
                field.revert()
        if document is not None:
            self.fill(moved)
        self.setVisible(document is not None)

    def fill(self, moved: bool) -> None:
        raise NotImplementedError

    def row(self, title: str, field: W, tip: str = "") -> W:
        label = self._labels[field] = PlainLabel(title, "muted", wrap=True)
        label.setFixedWidth(_LABEL_DIGITS * self.fontMetrics().horizontalAdvance("0"))
        if isinstance(field, Choice):
            field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        field.setAccessibleName(title)
        for widget in (label, field):
            widget.setToolTip(tip)
        self.form.addRow(label, field)
        return field

    def show_row(self, field: QWidget, visible: bool, title: str = "") -> None:
        if field.isHidden() == visible:
            self.form.setRowVisible(field, visible)
        if title:
            self._labels[field].setText(title)
            field.setAccessibleName(title)

    def apply(self, label: str, edit: Callable[[], Model], field: Field | None = None) -> None:
        """A refusal appears beside `field`. Typing into what has since gone is dropped."""
        document = self.document
        if document is None or self.place.within(document.value) != self.place:
            return
        if field is None:
            document.apply(label, edit())
            return
        with field.reporting():
            document.apply(label, edit())


class NumberGroup:
    """Numbers that are legal only together, such as the two ends of a range.

    One that was refused stays on offer, so they can be typed in any order.
    """

    def __init__(
        self, fields: Sequence[NumberField], edit: Callable[[tuple[float, ...], NumberField], None]
    ) -> None:
        self.fields, self._edit = fields, edit
        self._values: tuple[float, ...] = ()
        self._typed: dict[int, float] = {}
        for index, field in enumerate(fields):
            field.edited.connect(partial(self._offer, index))

    def set_values(self, values: tuple[float, ...]) -> None:
        for index, (field, value) in enumerate(zip(self.fields, values, strict=False)):
            field.set_value(value)
            if values != self._values and index in self._typed:
                field.revert()
        self._values = values

    def _offer(self, index: int, value: float) -> None:
        refused = {k: typed for k, typed in self._typed.items() if self.fields[k].error.text()}
        self._typed = refused | {index: value}
        values = tuple(self._typed.get(k, old) for k, old in enumerate(self._values))
        self._edit(values, self.fields[index])
