"""An open model or data set: its current value and its history."""

from __future__ import annotations

from math import dist
from pathlib import Path
from statistics import fmean
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from fuzzylab.inference.uncertainty import support_of
from fuzzylab.model import Model, System
from fuzzylab.model.places import Place

T = TypeVar("T")


class Document(QObject, Generic[T]):
    """The one entrance for edits. A drag is `preview`, then `commit` or `cancel`."""

    changed = Signal(object, object)
    # Whether it is saved, or its unapplied text, may differ now.
    standing_changed = Signal()

    def __init__(self, value: T, path: Path | None = None) -> None:
        super().__init__()
        self.path = path
        self._unapplied_text = ""
        self.undo_stack = QUndoStack(self)
        self._value = self._committed = value
        self._saved = value if path else None
        self._notifying = False

    @property
    def value(self) -> T:
        return self._value

    @property
    def is_previewing(self) -> bool:
        return self._value is not self._committed

    @property
    def committed(self) -> T:
        """The value without a drag that is under way."""
        return self._committed

    @property
    def is_unsaved(self) -> bool:
        return self._committed is not self._saved

    @property
    def unapplied_text(self) -> str:
        """Rule text with errors, which cannot be part of the value but must not vanish unasked."""
        return self._unapplied_text

    @unapplied_text.setter
    def unapplied_text(self, text: str) -> None:
        if text != self._unapplied_text:
            self._unapplied_text = text
            self.standing_changed.emit()

    def mark_saved(self) -> None:
        self._saved = self._committed
        self.standing_changed.emit()

    def mark_unsaved(self) -> None:
        """Its file no longer holds any value in its history."""
        self._saved = None
        self.standing_changed.emit()

    def apply(self, label: str, value: T) -> None:
        """One undoable step. An edit that changes nothing leaves no step."""
        self._refuse_while_notifying()
        if value == self._committed:
            self.cancel()
        else:
            self.undo_stack.push(_Step(self, label, self._committed, value))

    def preview(self, value: T) -> None:
        self._refuse_while_notifying()
        self._show(value)

    def commit(self, label: str) -> None:
        self.apply(label, self._value)

    def cancel(self) -> None:
        if self.is_previewing:
            self._show(self._committed)

    def _refuse_while_notifying(self) -> None:
        if self._notifying:
            raise RuntimeError("a refresh tried to edit the document")

    def _settle(self, value: T) -> None:
        self._committed = value
        self._show(value)

    def _show(self, value: T) -> None:
        old, self._value = self._value, value
        self._notifying = True
        try:
            self._follow(old, value)
            self.changed.emit(old, value)
        finally:
            self._notifying = False

    def _follow(self, old: T, new: T) -> None:
        """Keep state that lives outside undo valid for the new value."""


class _Step(QUndoCommand, Generic[T]):
    def __init__(self, document: Document[T], label: str, before: T, after: T) -> None:
        super().__init__(label)
        self._document, self._before, self._after = document, before, after

    def redo(self) -> None:
        self._document._settle(self._after)

    def undo(self) -> None:
        self._document._settle(self._before)


class ModelDocument(Document[Model]):
    """Selection and probe are shared by the panels, but are outside undo and dirty nothing.

    The probe has one value per input variable. Both are always valid for the current value.
    """

    selection_changed = Signal()
    probe_changed = Signal()

    def __init__(self, value: Model, path: Path | None = None) -> None:
        super().__init__(value, path)
        self._selection = Place()
        self._probe = _starting_probe(value)

    @property
    def system(self) -> System | None:
        return self.value if isinstance(self.value, System) else None

    @property
    def selection(self) -> Place:
        return self._selection

    @property
    def probe(self) -> tuple[float, ...]:
        return self._probe

    def select(self, place: Place) -> None:
        place = place.within(self.value)
        if place != self._selection:
            self._selection = place
            self.selection_changed.emit()

    def move_probe(self, probe: tuple[float, ...]) -> None:
        if probe != self._probe:
            self._probe = probe
            self.probe_changed.emit()

    def _follow(self, old: Model, new: Model) -> None:
        self._selection = self._selection.within(new)
        if old.inputs is new.inputs:
            return
        held = {(v.name, v.low, v.high): x for v, x in zip(old.inputs, self._probe, strict=True)}
        probe = list(_starting_probe(new))
        for index, variable in enumerate(new.inputs):
            key = (variable.name, variable.low, variable.high)
            if key in held or len(old.inputs) != len(new.inputs):
                probe[index] = held.get(key, probe[index])
            elif (old.inputs[index].low, old.inputs[index].high) == key[1:]:
                probe[index] = self._probe[index]
        self._probe = tuple(probe)


def _starting_probe(model: Model) -> tuple[float, ...]:
    """The middle of each range, or for a trained model a place in the thick of its data."""
    point = [variable.middle for variable in model.inputs]
    if model.encoding is None:
        return tuple(point)
    if support := support_of(model):
        mean = list(map(fmean, zip(*support.centres, strict=True)))
        centre = min(support.centres, key=lambda each: dist(each, mean))
        spans = zip(centre, support.lows, support.highs, model.inputs, strict=True)
        point = [
            min(max(low + share * (high - low), variable.low), variable.high)
            for share, low, high, variable in spans
        ]
    probe: list[float] = []
    for column in model.encoding.inputs:
        values = point[len(probe) : len(probe) + len(column.variable_names)]
        chosen = values.index(max(values))
        probe += [float(k == chosen) for k in range(len(values))] if column.labels else values
    return tuple(probe)
