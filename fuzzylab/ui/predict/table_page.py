"""Evaluating every row of a table that is loaded, pasted or already in the project."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHBoxLayout,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from fuzzylab.data.cells import cell_text
from fuzzylab.data.matching import find_columns
from fuzzylab.data.readers import reading_pasted
from fuzzylab.data.readers.options import Reading, ReadOptions
from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference.cases import RowsToScore
from fuzzylab.inference.columns import UnmatchedColumnsError, find_inputs, match_inputs, units_of
from fuzzylab.inference.prediction import Prediction, predicting
from fuzzylab.model import Model, encoding_of
from fuzzylab.progress import Job
from fuzzylab.ui.data.importing import NOTHING_TO_PASTE, ask_rows
from fuzzylab.ui.data.notes import Notes
from fuzzylab.ui.data.table_view import TableView
from fuzzylab.ui.document import ModelDocument
from fuzzylab.ui.explained_rows import DOUBLE_CLICK_HINT, explain_row
from fuzzylab.ui.widgets.fields import Choice
from fuzzylab.ui.widgets.job_bar import JobBar
from fuzzylab.ui.widgets.messages import EmptyState, ErrorLabel, PlainLabel
from fuzzylab.ui.widgets.tools import PanelToolBar, tool_action
from fuzzylab.ui.widgets.waiting import wait_for
from fuzzylab.ui.worker import Worker
from fuzzylab.ui.workspace import Workspace

_MATCHES_ACROSS = 3
_GIVEN_ROWS = "pasted or loaded rows"


class ColumnMatcher(QWidget):
    """A drop-down for each input, for a table whose names are not the model's."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choices: dict[str, Choice] = {}
        self.question = ""
        self._offered: object = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(10, 4, 10, 8)
        self.hide()

    def match(self, model: Model, table: Table) -> dict[str, str] | None:
        """The table's column for each input, or None while the user has yet to say."""
        inputs = [column.name for column in encoding_of(model).columns]
        try:
            found, self.question = dict(find_inputs(model, table)), ""
        except UnmatchedColumnsError as error:
            found, self.question = {}, str(error)
        self.setVisible(not found or not table.has_header)
        if self.isHidden():
            return found
        # Without a header, like names say nothing of what another table's columns hold.
        offered = inputs, table.names, None if table.has_header else table
        if offered != self._offered:
            self._offered = offered
            guesses = found or _columns_by_name(model, table)
            self._rebuild({name: guesses.get(name) for name in inputs}, table)
        chosen = {name: choice.value for name, choice in self.choices.items()}
        return None if None in chosen.values() else chosen

    def _rebuild(self, guesses: Mapping[str, str | None], table: Table) -> None:
        while item := self._grid.takeAt(0):
            if widget := item.widget():
                widget.deleteLater()
        options = [(_column_label(table, own), own) for own in table.names]
        self.choices = {name: Choice(options) for name in guesses}
        for position, (name, choice) in enumerate(self.choices.items()):
            row, place = divmod(position, _MATCHES_ACROSS)
            choice.setPlaceholderText("Choose a column")
            choice.setAccessibleName(name)
            choice.set_value(guesses[name])
            choice.edited.connect(self.edited)
            self._grid.addWidget(PlainLabel(name), row, 2 * place)
            self._grid.addWidget(choice, row, 2 * place + 1)
            self._grid.setColumnStretch(2 * place + 1, 1)


class TablePage(QWidget):
    """The results follow edits of the model. `changed` asks for `show_model` again."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.worker = workspace, Worker(self)
        self._rows: RowsToScore | None = None
        self._asked: tuple[object, ...] = ()
        self._result: tuple[Prediction, Table] | None = None
        self._inputs: Table | None = None
        self.source, self.matcher, self.view = (
            Choice(),
            ColumnMatcher(),
            TableView("predictions", ends_in_status=True),
        )
        self.source.setPlaceholderText("No table")
        self.source.setMaximumWidth(200)
        self.flagged_only, self.matlab = QCheckBox("Only flagged rows"), QCheckBox("As MATLAB")
        self.flagged_only.setToolTip("Hide the rows whose status is ok")
        self.matlab.setToolTip("MATLAB's numbers, with the middle of the range where no rule fires")
        self.summary, self.notes, self.error = PlainLabel(wrap=True), Notes(), ErrorLabel()
        self.empty = EmptyState("", "", [("Paste", self._paste), ("Load…", self._load)])
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.view)
        self._lay_out()
        for signal in (self.source.edited, self.matcher.edited, self.matlab.toggled):
            signal.connect(self.changed)
        self.flagged_only.toggled.connect(self._show_rows)
        self.view.doubleClicked.connect(self._explain)
        self.view.setStatusTip(DOUBLE_CLICK_HINT)
        self.worker.finished.connect(self._show_result)
        self.worker.failed.connect(self._show_failure)
        self.worker.running_changed.connect(self._show_running)

    def show_model(self, document: ModelDocument, formulas: Mapping[str, str]) -> None:
        model, source = document.value, self._current_source(document.value)
        self.matlab.setVisible(bool(model.systems))
        if source is None:
            inputs = ", ".join(column.name for column in encoding_of(model).columns[:12])
            self.matcher.hide()
            self._show_nothing(
                "Evaluate a whole table", f"It needs a column for each input: {inputs}."
            )
            return
        rows = self._rows if source is _GIVEN_ROWS else None
        table, typed = (rows.table, rows.typed) if rows else (source.value.table,) * 2
        names = self.matcher.match(model, table)
        if names is None:
            self._show_nothing("Which column holds each input?", self.matcher.question)
        elif (
            asked := (model, table, typed, names, formulas, self.matlab.isChecked())
        ) != self._asked:
            self._asked = asked
            self.error.clear()
            self.worker.start(_evaluating(*asked))

    def _lay_out(self) -> None:
        bar, tool = PanelToolBar(), partial(tool_action, self)
        bar.add_field("Rows from", self.source)
        tip = "Evaluate cells copied from a spreadsheet"
        bar.add_labelled(
            tool("Paste", "mdi6.content-paste", QKeySequence.StandardKey.Paste, tip, self._paste)
        )
        bar.add_labelled(
            tool("Load…", "mdi6.folder-open-outline", None, "Evaluate a file", self._load)
        )
        tip = "Remove the pasted or loaded rows"
        self._clear_action = tool("Clear rows", "mdi6.playlist-remove", None, tip, self._clear)
        bar.addAction(self._clear_action)
        bar.add_stretch()
        self._result_actions = [
            tool("Copy", "mdi6.content-copy", None, "Copy the rows shown", self.view.copy_all),
            tool(
                "Save…", "mdi6.content-save-outline", None, "Save the rows shown", self.view.export
            ),
        ]
        for action in self._result_actions:
            bar.add_labelled(action)
        line = QHBoxLayout()
        line.setSpacing(12)
        line.addWidget(self.summary, 1)
        line.addWidget(self.flagged_only)
        line.addWidget(self.matlab)
        footer = QVBoxLayout()
        footer.setContentsMargins(10, 6, 10, 6)
        footer.setSpacing(2)
        for widget in (self.error, JobBar(self.worker), self.notes):
            footer.addWidget(widget)
        footer.addLayout(line)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(bar)
        layout.addWidget(self.matcher)
        layout.addWidget(self._pages, 1)
        layout.addLayout(footer)

    def _current_source(self, model: Model) -> Any:
        """Until the user chooses, the current data set serves if it has the model's inputs."""
        chosen, current = self.source.value, self._workspace.current_data
        rows = self._workspace.rows_to_score
        if rows is not self._rows:
            self._rows, chosen = rows, chosen if rows is None else _GIVEN_ROWS
        given = [(rows.name, _GIVEN_ROWS)] if rows else []
        self._clear_action.setVisible(bool(given))
        self.source.set_options(
            [*given, *((each.value.name, each) for each in self._workspace.datasets)]
        )
        self.source.set_value(chosen)
        if self.source.value is None and current is not None:
            found = _columns_by_name(model, current.value.table)
            if len(found) == len(encoding_of(model).columns):
                self.source.set_value(current)
        return self.source.value

    def _use(self, reading: Reading, name: str) -> None:
        rows = RowsToScore(name, reading.table, reading.typed or reading.table)
        self._workspace.set_rows_to_score(rows)

    def _paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        with self.error.reporting():
            if not text.strip():
                raise FuzzyLabError(NOTHING_TO_PASTE)
            if reading := wait_for(
                self, reading_pasted(text, ReadOptions(every_row=True)), "Reading the rows"
            ):
                self._use(reading, "Pasted rows")

    def _load(self) -> None:
        if loaded := ask_rows(self, "Evaluate a file"):
            self._use(*loaded)

    def _clear(self) -> None:
        self._workspace.set_rows_to_score(None)

    def _show_failure(self, cause: str) -> None:
        asked = self._asked
        self._show_nothing("These rows cannot be evaluated", cause)
        self._asked = asked

    def _show_nothing(self, title: str, hint: str) -> None:
        self.worker.cancel()
        self._asked, self._result = (), None
        self.empty.set_text(title, hint)
        self._pages.setCurrentWidget(self.empty)
        self.summary.clear()
        self.notes.show_notes([])
        self._show_running(False)

    def _show_running(self, running: bool) -> None:
        """Results for an older model or table must not be copied or saved."""
        if running:
            self._result = None
        for action in self._result_actions:
            action.setEnabled(self._result is not None)
        self.flagged_only.setEnabled(self._result is not None)
        self.view.setEnabled(running or self._result is not None)

    def _show_result(self, result: tuple[Prediction, Table, Table, list[str]]) -> None:
        prediction, table, self._inputs, notes = result
        self._result = prediction, table
        self.summary.setText(prediction.summary())
        self.notes.show_notes(notes)
        self._pages.setCurrentWidget(self.view)
        self._show_running(False)
        self._show_rows()

    def _explain(self, index: QModelIndex) -> None:
        if self._result is not None and self._inputs is not None:
            explain_row(self._workspace, self._inputs, int(self.view.cells.rows[index.row()]))

    def _show_rows(self) -> None:
        if self._result is not None:
            prediction, table = self._result
            flagged = np.flatnonzero(prediction.status) if self.flagged_only.isChecked() else None
            self.view.show_table(table, flagged)


def _column_label(table: Table, name: str) -> str:
    """A column without a name is known by its first cells."""
    if table.has_header:
        return table.title(name)
    return f"{name}: {', '.join(cell_text(cell)[:12] for cell in table[name][:3].tolist())}"


def _columns_by_name(model: Model, table: Table) -> dict[str, str]:
    """For the inputs whose names leave no doubt."""
    inputs = [column.name for column in encoding_of(model).columns]
    with suppress(FuzzyLabError):
        return find_columns(table, inputs, units_of(model))
    return {name: name for name in inputs if name in table}


def _evaluating(
    model: Model,
    table: Table,
    typed: Table,
    names: Mapping[str, str],
    formulas: Mapping[str, str],
    matlab: bool,
) -> Job[Any]:
    inputs = match_inputs(model, table, names)
    prediction = yield from predicting(model, table, matlab, names)
    prediction = prediction.with_computed(table.with_columns(dict(inputs)), formulas)
    notes = [*prediction.notes, *table.notes]
    if not table.has_header:
        notes.insert(0, "The table has no header, so check the column for each input above.")
    return prediction, prediction.beside(typed), inputs, notes
