"""The method and its options, for one recipe or for several at once."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from fuzzylab.data.dataset import Column
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.recipe import Recipe
from fuzzylab.model import System
from fuzzylab.ui.training.recipe_options import (
    METHOD_HINTS,
    OFFERED,
    applies,
    refusal_to_start,
    value_of,
    with_options,
)
from fuzzylab.ui.training.term_counts import TermCounts
from fuzzylab.ui.widgets.fields import Choice, NumberField, TextField
from fuzzylab.ui.widgets.messages import ErrorLabel, PlainLabel

_VARIES = "Varies"
_PICK_ONE = "Select a method, or some of its candidates, to change their options together."


class RecipeForm(QWidget):
    """An edit applies to all of `recipes`. `system` is what "the system being edited" means."""

    edited = Signal()

    def __init__(self, offers_method: bool = True) -> None:
        super().__init__()
        self._offers_method = offers_method
        self.recipes: list[Recipe] = []
        self.system: System | None = None
        self.fields: dict[str, Any] = {name: self._field_for(name) for name in OFFERED}
        self._hint = PlainLabel(role="muted", wrap=True)
        self.error = ErrorLabel()
        self.rows = QFormLayout(self)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, field in self.fields.items():
            field.setToolTip(OFFERED[name].tip)
            field.setAccessibleName(OFFERED[name].label)
            self.rows.addRow("" if name == "matlab" else OFFERED[name].label, field)
        self.rows.insertRow(1, self._hint)
        self.rows.insertRow(4, self.error)
        self.show_recipes([Recipe()])

    def show_recipes(self, recipes: Sequence[Recipe]) -> None:
        self.recipes = list(recipes)
        methods = {recipe.method for recipe in recipes}
        for name, field in self.fields.items():
            shared = bool(recipes) and all(applies(name, recipe) for recipe in recipes)
            shown = shared and (len(methods) == 1 or name == "seed")
            shown = shown and (self._offers_method or name != "method")
            self.rows.setRowVisible(field, shown)
            if shown:
                self._show_values(name, {value_of(name, recipe) for recipe in recipes})
        self._hint.setText(METHOD_HINTS[methods.pop()] if len(methods) == 1 else _PICK_ONE)

    def adopt_inputs(self, inputs: Sequence[Column], recipes: Sequence[Recipe]) -> list[Recipe]:
        """The recipes for these inputs: a count given per input follows that input."""
        counts: TermCounts = self.fields["mfs"]
        carried = [
            with_options(recipe, mfs=counts.carried(recipe.mfs, inputs))
            if isinstance(recipe.mfs, tuple)
            else recipe
            for recipe in recipes
        ]
        counts.show_inputs(inputs)
        return carried

    def _field_for(self, name: str) -> QWidget:
        option, edit = OFFERED[name], partial(self._edit, name)
        if name == "matlab":
            box = QCheckBox(option.label)
            box.clicked.connect(lambda checked: edit(checked))
            return box
        field: Choice | TermCounts | TextField | NumberField
        if option.choices is not None:
            field = Choice()
        elif name in ("mfs", "hidden"):
            field = TermCounts() if name == "mfs" else TextField()
        else:
            field = NumberField(whole=option.whole)
        field.edited.connect(edit)
        return field

    def _show_values(self, name: str, values: set[Any]) -> None:
        field, choices = self.fields[name], OFFERED[name].choices
        value = values.pop() if len(values) == 1 else None
        if name == "matlab":
            field.setChecked(bool(value))
            return
        if choices is not None:
            field.set_options((label, key) for key, label in choices(self.recipes[0]).items())
            field.setPlaceholderText(_VARIES)
        else:
            field.editor.setPlaceholderText(_VARIES if value is None else "")
        if name == "hidden":
            value = "" if value is None else ", ".join(map(str, self.recipes[0].layers))
        field.set_value(value)

    def _edit(self, name: str, value: Any) -> None:
        field = self.fields[name]
        self.error.clear()
        try:
            changes = self._changes(name, value)
            recipes = [with_options(recipe, **changes) for recipe in self.recipes]
        except FuzzyLabError as error:
            message = str(error).replace(f"'{name}' must", "This must")
            if hasattr(field, "show_error"):
                field.show_error(message)
            else:
                self.show_recipes(self.recipes)
                self.error.show_error(message)
            return
        self.show_recipes(recipes)
        self.edited.emit()

    def _changes(self, name: str, value: Any) -> dict[str, Any]:
        if name == "hidden":
            return {name: _layers_in(value)}
        if (name, value) == ("partition", "system"):
            if refusal := refusal_to_start(self.recipes[0], self.system):
                raise FuzzyLabError(refusal)
            return {name: value, "start": self.system}
        return {name: int(value) if OFFERED[name].whole else value}


def _layers_in(text: str) -> int | tuple[int, ...]:
    words = re.split(r"(?<=\d)[\s,;x×-]+", text.strip(" []()"))
    if not all(word.isdecimal() and len(word) < 10 for word in words):
        raise FuzzyLabError("Type a whole number for each layer, such as 10 or 8, 4.")
    return int(words[0]) if len(words) == 1 else tuple(map(int, words))
