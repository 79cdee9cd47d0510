"""The method and its options, for one recipe or for several at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from fuzzylab.data.dataset import Column
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.learners import LEARNERS
from fuzzylab.learning.option_values import OneOf
from fuzzylab.learning.options import Option
from fuzzylab.learning.recipe import METHODS, SEEDS, Recipe, method_titles
from fuzzylab.model import System
from fuzzylab.ui.training.input_fields import InputFields
from fuzzylab.ui.training.option_fields import SwitchField, make_field, read_value, show_value
from fuzzylab.ui.training.term_counts import TermCounts
from fuzzylab.ui.widgets.messages import ErrorLabel, PlainLabel

_PICK_ONE = "Select a method, or some of its candidates, to change their options together."
_METHOD = Option("Method", "The kind of model to learn", OneOf(METHODS))
_SEED = Option("Training seed", "The same seed gives the same model", SEEDS)


class RecipeForm(QWidget):
    """It has `fields` for the options of `methods`, and shows those that take effect.

    An edit applies to all of `recipes`. `system` is what "the system being edited" means.
    """

    edited = Signal()

    def __init__(self, methods: Iterable[str] = METHODS, offers_method: bool = True) -> None:
        super().__init__()
        self._offers_method = offers_method
        self.recipes: list[Recipe] = []
        self.system: System | None = None
        self.has_classes = False
        self.fields: dict[str, Any] = {}
        self._hint = PlainLabel(role="muted", wrap=True)
        self.error = ErrorLabel()
        self.rows = QFormLayout(self)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, option in [("method", _METHOD), *_merge_options(methods), ("seed", _SEED)]:
            if (field := make_field(option)) is not None:
                self.fields[name] = field
                field.setToolTip(option.help)
                field.setAccessibleName(option.label)
                field.edited.connect(partial(self._edit, name))
                self.rows.addRow("" if isinstance(field, SwitchField) else option.label, field)
        self.rows.insertRow(1, self._hint)
        self.rows.insertRow(2, self.error)
        self.show_recipes([])

    def show_recipes(self, recipes: Sequence[Recipe]) -> None:
        self.recipes = list(recipes)
        options, owners = self._shared_options(), [recipe.options for recipe in recipes]
        for name, field in self.fields.items():
            self.rows.setRowVisible(field, name in options)
            if name in options:
                values = {getattr(r.options, name, getattr(r, name, None)) for r in recipes}
                show_value(field, options[name], values.pop() if len(values) == 1 else None, owners)
        summaries = {recipe.learner.summary_for(self.has_classes) for recipe in recipes}
        self._hint.setText(summaries.pop() if len(summaries) == 1 else _PICK_ONE)

    def adopt_inputs(self, inputs: Sequence[Column], recipes: Sequence[Recipe]) -> list[Recipe]:
        """The recipes for these inputs: what is given for an input follows that input."""
        for name, field in self.fields.items():
            if isinstance(field, TermCounts):
                recipes = [
                    recipe.with_options(**{name: field.counts_for(counts, inputs)})
                    if isinstance(counts := recipe.keywords.get(name), tuple)
                    else recipe
                    for recipe in recipes
                ]
                field.show_inputs(inputs)
            elif isinstance(field, InputFields):
                recipes = [
                    recipe.with_options(**{name: field.entries_for(entries, inputs)})
                    if (entries := recipe.keywords.get(name))
                    else recipe
                    for recipe in recipes
                ]
                field.show_inputs(inputs)
        return list(recipes)

    def _shared_options(self) -> dict[str, Option]:
        """Those that take effect in every one of the recipes."""
        if len({recipe.method for recipe in self.recipes}) != 1:
            return {"seed": _SEED} if self.recipes else {}
        shared = {
            name: option
            for name, option in self.recipes[0].options.declarations().items()
            if all(option.applies(recipe.options) for recipe in self.recipes)
        }
        method = replace(_METHOD, values=OneOf(method_titles(self.has_classes)))
        return shared | {"seed": _SEED} | ({"method": method} if self._offers_method else {})

    def _edit(self, name: str, entered: Any) -> None:
        field, options = self.fields[name], self._shared_options()
        self.error.clear()
        # A field that is hidden while it holds typed text announces that text as it loses focus.
        if name not in options:
            return
        try:
            value = read_value(options[name], entered)
            recipes = [self._change(recipe, name, value) for recipe in self.recipes]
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

    def _change(self, recipe: Recipe, name: str, value: Any) -> Recipe:
        if name == "method":
            return recipe if value == recipe.method else Recipe(value, recipe.seed)
        if name == "seed":
            return replace(recipe, seed=value)
        if (name, value) == ("partition", "system"):
            if refusal := refusal_to_start(recipe, self.system):
                raise FuzzyLabError(refusal)
            return recipe.with_options(start=self.system)
        return recipe.with_options(**{name: value})


def refusal_to_start(recipe: Recipe, system: System | None) -> str:
    """Why the method cannot start from this system, if it cannot."""
    kind = recipe.learner.start_kind
    if system is not None and kind in (None, system.kind):
        return ""
    wanted = kind.capitalize() if kind else "fuzzy"
    return f"{recipe.learner.title} needs a {wanted} system. Open or select one first."


def _merge_options(methods: Iterable[str]) -> list[tuple[str, Option]]:
    """Each option once, in an order that keeps every method's own."""
    merged: list[tuple[str, Option]] = []
    for method in methods:
        place = len(merged)
        for name, option in reversed(list(LEARNERS[method].options.declarations().items())):
            if name in (names := [known for known, _ in merged]):
                place = min(place, names.index(name))
            else:
                merged.insert(place, (name, option))
    return merged
