"""Target search: state the wanted output and any limits on the inputs, and read the settings."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from fuzzylab.analysis.dimensions import Dimension, computed_numbers, inputs_of
from fuzzylab.analysis.target_search import Range, TargetSearch, searching
from fuzzylab.data.table import Table
from fuzzylab.data.writers import rounded_text
from fuzzylab.inference.columns import read_settings, settings_table
from fuzzylab.inference.prediction import predict_encoded
from fuzzylab.model import Model, encoding_of
from fuzzylab.ui.data.table_view import TableView
from fuzzylab.ui.document import ModelDocument
from fuzzylab.ui.widgets.fields import Choice, NumberField
from fuzzylab.ui.widgets.job_bar import JobBar
from fuzzylab.ui.widgets.messages import ErrorLabel, PlainLabel, push_button, set_role
from fuzzylab.ui.widgets.tools import PanelToolBar, tool_action
from fuzzylab.ui.worker import Worker

_FIELD_WIDTH = 84
_INVITATION = "Type the output that you want, limit or fix any inputs, and press Search."
_HEADINGS = {
    "Input": "",
    "From": "",
    "To": "",
    "Or fixed at": "",
    "Feasible": "Each range holds for some values of the other inputs, not for all of them at once",
    "Leeway": "How far one input can move from the first setting below, while the others stay",
}


def _number_field(name: str, placeholder: str) -> NumberField:
    field = NumberField(optional=True, placeholder=placeholder)
    field.setFixedWidth(_FIELD_WIDTH)
    field.setAccessibleName(name)
    return field


class InputLimit:
    """A category has a `choice`. A number has a `fixed` value, or else `low` and `high`."""

    def __init__(self, dimension: Dimension, grid: QGridLayout, row: int) -> None:
        self.dimension = dimension
        self.feasible, self.leeway = PlainLabel(wrap=True), PlainLabel(wrap=True)
        self.fields: list[NumberField] = []
        grid.addWidget(PlainLabel(dimension.title), row, 0)
        grid.addWidget(self.feasible, row, 4)
        grid.addWidget(self.leeway, row, 5)
        if dimension.labels:
            self.choice = Choice([("Any", None), *((label, label) for label in dimension.labels)])
            self.choice.setAccessibleName(dimension.title)
            grid.addWidget(self.choice, row, 1, 1, 3)
            return
        self.low = _number_field(f"Lowest {dimension.name}", rounded_text(dimension.low, 4))
        self.high = _number_field(f"Highest {dimension.name}", rounded_text(dimension.high, 4))
        self.fixed = _number_field(f"Fixed {dimension.name}", "free")
        self.fields = [self.low, self.high, self.fixed]
        for place, field in enumerate(self.fields, 1):
            grid.addWidget(field, row, place)
        self.fixed.edited.connect(self._show_fixed)
        self.fixed.cleared.connect(self._show_fixed)

    @property
    def limit(self) -> Any:
        if self.dimension.labels:
            return self.choice.value or []
        return (self.low.value, self.high.value) if self.fixed.value is None else self.fixed.value

    def show_computed(self, computed: bool) -> None:
        if self.fields:
            self.fixed.setEnabled(not computed)
            self.fixed.editor.setPlaceholderText("computed" if computed else "free")
            if computed:
                self.fixed.set_value(None)
                self._show_fixed()

    def _show_fixed(self) -> None:
        for field in (self.low, self.high):
            field.setEnabled(self.fixed.value is None)


class SearchPage(QWidget):
    """`chosen` says that a setting was made the probe."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.worker = Worker(self)
        self.limits: dict[str, InputLimit] = {}
        self._document: ModelDocument | None = None
        self._model: Model | None = None
        self._formulas: Mapping[str, str] = {}
        self.target = Choice()
        self.target.setAccessibleName("Output")
        self.target.setMaximumWidth(200)
        self.low, self.high = (
            _number_field("Lowest wanted", "any"),
            _number_field("Highest wanted", "any"),
        )
        self.search_button = push_button("Search", self._search, "primary")
        self.message, self.error = PlainLabel(wrap=True), ErrorLabel()
        self.best = TableView("settings")
        self.best.setToolTip("Double-click a row to try it")
        self._limits_area = QScrollArea(widgetResizable=True)
        self._limits_area.setFrameShape(QFrame.Shape.NoFrame)
        self._lay_out()
        self.worker.finished.connect(self._show_result)
        self.worker.failed.connect(self.error.show_error)
        self.best.activated.connect(self._try)
        for field in (self.low, self.high):
            field.editor.returnPressed.connect(self._search, Qt.ConnectionType.QueuedConnection)

    def show_model(self, document: ModelDocument, formulas: Mapping[str, str]) -> None:
        model, self._document = document.value, document
        if model is self._model and formulas == self._formulas:
            return
        self._model, self._formulas = model, formulas
        encoding, computed = encoding_of(model), computed_numbers(model)
        names = [column.name for column in encoding.columns]
        inputs = dict(zip(names, inputs_of(model), strict=True)) | {d.name: d for d in computed}
        if inputs != {name: limit.dimension for name, limit in self.limits.items()}:
            self._rebuild_limits(inputs)
        for limit in self.limits.values():
            limit.show_computed(limit.dimension in computed)
        nothing = predict_encoded(model, np.empty((0, len(model.inputs))))
        outputs = nothing.with_computed(
            settings_table(encoding, np.empty((0, len(names)))), formulas
        )
        self.target.set_options((name, name) for name in outputs.quantities)
        self._clear()

    def _lay_out(self) -> None:
        goal = QHBoxLayout()
        goal.setSpacing(6)
        top = Qt.AlignmentFlag.AlignVCenter
        for title, field in (("Want", self.target), ("from", self.low), ("to", self.high)):
            goal.addWidget(PlainLabel(title), alignment=top)
            goal.addWidget(field, alignment=top)
        goal.addWidget(self.search_button, alignment=top)
        goal.addStretch()
        question = QVBoxLayout()
        question.setContentsMargins(10, 10, 10, 4)
        question.setSpacing(8)
        question.addLayout(goal)
        for widget in (self._limits_area, self.error, JobBar(self.worker), self.message):
            question.addWidget(widget)
        self._results = PanelToolBar()
        self._results.addWidget(PlainLabel("Best settings", "muted"))
        self._results.add_stretch()
        self._results.addAction(
            tool_action(self, "Copy settings", "mdi6.content-copy", slot=self.best.copy_all)
        )
        self._results.addAction(
            tool_action(self, "Save settings…", "mdi6.content-save-outline", slot=self.best.export)
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(question)
        layout.addWidget(self._results)
        layout.addWidget(self.best, 1)

    def _rebuild_limits(self, inputs: Mapping[str, Dimension]) -> None:
        sheet = QWidget()
        grid = QGridLayout(sheet)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(10)
        for place, (title, tip) in enumerate(_HEADINGS.items()):
            grid.addWidget(heading := PlainLabel(title, "muted"), 0, place)
            grid.setColumnStretch(place, bool(tip))
            heading.setToolTip(tip)
        self.limits = {
            name: InputLimit(each, grid, row) for row, (name, each) in enumerate(inputs.items(), 1)
        }
        self._limits_area.setWidget(sheet)
        self._limits_area.setFixedHeight(min(sheet.sizeHint().height() + 16, 290))

    def _search(self) -> None:
        """A value that was refused must be put right, not quietly left out of the search."""
        self.search_button.setFocus()
        fields = [self.low, self.high, *(f for limit in self.limits.values() for f in limit.fields)]
        if refused := next((field for field in fields if field.error.text()), None):
            refused.setFocus()
        elif self._model is not None:
            self._clear()
            limits = {name: limit.limit for name, limit in self.limits.items()}
            goal = self.target.value, self.low.value, self.high.value
            self.worker.start(searching(self._model, *goal, limits, self._formulas))

    def _clear(self) -> None:
        self.worker.cancel()
        self.error.clear()
        self._show_result(TargetSearch(False, Table({}), {}, _INVITATION))

    def _show_result(self, result: TargetSearch) -> None:
        self.message.setText(result.message)
        set_role(self.message, "" if result.reached else "warning" if len(result.best) else "muted")
        self.best.show_table(result.best)
        self._results.setEnabled(bool(len(result.best)))
        for name, limit in self.limits.items():
            limit.feasible.setText(_range_text(result.feasible.get(name, ())))
            limit.leeway.setText(_range_text(result.leeway.get(name, ())))

    def _try(self, index: QModelIndex) -> None:
        if self._document is not None:
            row = self.best.table.take(self.best.cells.rows[[index.row()]])
            settings = read_settings(encoding_of(self._document.value), row)
            self._document.move_probe(tuple(settings[0].tolist()))
            self.chosen.emit()


def _range_text(feasible: Range) -> str:
    ends = [rounded_text(end, 4) for end in feasible if not isinstance(end, str)]
    return " to ".join(dict.fromkeys(ends)) if ends else ", ".join(map(str, feasible))
