"""The candidates of a comparison, by method. The options of any selection change together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from fuzzylab.data.dataset import Column
from fuzzylab.learning.preparation.samples import Size
from fuzzylab.learning.recipe import METHODS, Recipe, method_titles
from fuzzylab.ui.training.plan import is_crowded
from fuzzylab.ui.training.recipe_form import RecipeForm
from fuzzylab.ui.widgets.icons import icon
from fuzzylab.ui.widgets.messages import plain_tooltip
from fuzzylab.ui.widgets.tools import PanelToolBar, tool_action

_TICKED = Qt.CheckState.Checked


@dataclass(eq=False)
class _Candidate:
    recipe: Recipe
    item: QTreeWidgetItem


class SweepEditor(QWidget):
    """`is_customised` says that the user has changed the sweep, so it is theirs to keep.

    `form` has the options of the selection, for the owner to place.
    """

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.is_customised = False
        self._candidates: list[_Candidate] = []
        self.families: dict[str, QTreeWidgetItem] = {}
        self.form = RecipeForm(offers_method=False)
        self.tree = QTreeWidget()
        self.tree.setAccessibleName("Candidates")
        self.tree.setHeaderLabels(["Candidate", "Rules", "Parameters"])
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for method, title in METHODS.items():
            family = self.families[method] = QTreeWidgetItem(self.tree, [title])
            family.setFlags(family.flags() | Qt.ItemFlag.ItemIsAutoTristate)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._tools())
        layout.addWidget(self.tree)
        self.tree.itemSelectionChanged.connect(self._show_selection)
        self.tree.itemChanged.connect(self._announce)
        self.form.edited.connect(self._take_options)
        self.show_sweep(())

    @property
    def recipes(self) -> list[Recipe]:
        """The ticked ones, each once."""
        ticked = (c.recipe for c in self._candidates if c.item.checkState(0) is _TICKED)
        return list(dict.fromkeys(ticked))

    def show_sweep(self, recipes: Sequence[Recipe]) -> None:
        if not recipes or list(recipes) != [c.recipe for c in self._candidates]:
            self._candidates = []
            for family in self.families.values():
                family.takeChildren()
            self._add(recipes)
            self._show_selection()

    def show_columns(self, inputs: Sequence[Column], has_classes: bool) -> None:
        self.form.has_classes = has_classes
        self._show_titles()
        recipes = [candidate.recipe for candidate in self._candidates]
        self._replace(self._candidates, self.form.adopt_inputs(inputs, recipes))
        self._show_selection()

    def show_sizes(self, sizes: Mapping[Recipe, Size | str]) -> None:
        self.tree.blockSignals(True)
        for candidate in self._candidates:
            size, item = sizes.get(candidate.recipe), candidate.item
            counts = (size.rules, size.parameters) if isinstance(size, Size) else (None, None)
            for column, count in enumerate(counts, start=1):
                item.setText(column, "" if count is None else f"{count:,}")
            mark, tip = None, ""
            if isinstance(size, str):
                mark, tip = icon("mdi6.alert-circle-outline", "error"), size
            elif size is not None and is_crowded(size):
                mark = icon("mdi6.alert-outline", "warning")
                tip = f"More parameters than the {size.rows:,} training rows"
            item.setData(2, Qt.ItemDataRole.DecorationRole, mark)
            item.setToolTip(2, plain_tooltip(tip))
        self.tree.blockSignals(False)

    def _tools(self) -> PanelToolBar:
        add = tool_action(self, "Add", "mdi6.plus", tip="Add a candidate")
        menu = QMenu(self)
        self._adders = {
            method: menu.addAction(title, partial(self._add_and_select, [Recipe(method)]))
            for method, title in METHODS.items()
        }
        add.setMenu(menu)
        tip = "Copy the selected candidates, to try them with other options"
        self._duplicate = tool_action(
            self, "Duplicate", "mdi6.content-duplicate", "Ctrl+D", tip, self._duplicate_selection
        )
        tip = "Go back to the default sweep"
        tools = PanelToolBar()
        tools.add_labelled(add)
        tools.add_labelled(self._duplicate)
        tools.add_stretch()
        tools.add_labelled(tool_action(self, "Reset", "mdi6.restore", None, tip, self._reset))
        return tools

    def _title(self, recipe: Recipe) -> str:
        return recipe.title_for(self.form.has_classes)

    def _selection(self) -> list[_Candidate]:
        return [
            candidate
            for candidate in self._candidates
            if candidate.item.isSelected() or self.families[candidate.recipe.method].isSelected()
        ]

    def _add(self, recipes: Sequence[Recipe]) -> list[_Candidate]:
        self.tree.blockSignals(True)
        added = [
            _Candidate(r, QTreeWidgetItem(self.families[r.method], [self._title(r)]))
            for r in recipes
        ]
        for candidate in added:
            candidate.item.setCheckState(0, _TICKED)
        self._candidates += added
        self.tree.blockSignals(False)
        self._show_titles()
        return added

    def _show_titles(self) -> None:
        self.tree.blockSignals(True)
        for method, title in method_titles(self.form.has_classes).items():
            family = self.families[method]
            family.setText(0, f"{title} ({family.childCount()})")
            family.setHidden(not family.childCount())
            self._adders[method].setText(title)
        self.tree.blockSignals(False)

    def _add_and_select(self, recipes: Sequence[Recipe]) -> None:
        added = self._add(recipes)
        self.tree.clearSelection()
        for candidate in added:
            candidate.item.setSelected(True)
        self.tree.scrollToItem(added[-1].item)
        self._announce()

    def _duplicate_selection(self) -> None:
        self._add_and_select([candidate.recipe for candidate in self._selection()])

    def _reset(self) -> None:
        self.is_customised = False
        self.show_sweep(())
        self.edited.emit()

    def _show_selection(self) -> None:
        self.form.show_recipes([candidate.recipe for candidate in self._selection()])
        self._duplicate.setEnabled(bool(self.form.recipes))

    def _take_options(self) -> None:
        self._replace(self._selection(), self.form.recipes)
        self._announce()

    def _replace(self, candidates: list[_Candidate], recipes: Sequence[Recipe]) -> None:
        for candidate, recipe in zip(candidates, recipes, strict=True):
            candidate.recipe = recipe
            candidate.item.setText(0, self._title(recipe))

    def _announce(self) -> None:
        self.is_customised = True
        self.edited.emit()
