"""What was understood of a file, with the means to correct it before it is imported."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from fuzzylab.data.dataset import ColumnType, Dataset
from fuzzylab.data.readers.options import NO_HEADER, SPACES, WIDE_GAPS, Reading, ReadOptions
from fuzzylab.phrases import counted, listed
from fuzzylab.progress import Job, Progress
from fuzzylab.ui.data.notes import Notes
from fuzzylab.ui.data.table_view import TableView
from fuzzylab.ui.widgets.fields import Choice, NumberField, TextField
from fuzzylab.ui.widgets.job_bar import JobBar
from fuzzylab.ui.widgets.messages import ErrorLabel, PlainLabel, push_button
from fuzzylab.ui.worker import Worker

Source = Callable[[ReadOptions], Job[Reading]]

_AUTOMATIC = "Automatic"
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "delimiter": (
        "Separator",
        {
            ",": "Comma",
            ";": "Semicolon",
            "\t": "Tab",
            "|": "Bar",
            SPACES: "Spaces",
            WIDE_GAPS: "Wide gaps",
        },
    ),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "transposed": ("Samples are in", {False: "Rows", True: "Columns"}),
    "encoding": (
        "Encoding",
        {
            "utf_8": "UTF-8",
            "utf_16": "UTF-16",
            "cp1252": "Western",
            "cp1250": "Central European",
            "cp1251": "Cyrillic",
            "cp1254": "Turkish",
            "cp1256": "Arabic",
            "gb18030": "Chinese",
            "cp932": "Japanese",
            "cp949": "Korean",
            "mac_roman": "Mac Roman",
        },
    ),
}


class ImportPreview(QDialog):
    """Each option shows the reader's own choice until the user makes another.

    Once it is accepted, `dataset` holds the data and `reading` what it was made from.
    """

    def __init__(
        self, parent: QWidget | None, source: Source, title: str, name: str, every_row: bool = False
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {title}")
        self.dataset: Dataset | None = None
        self.reading: Reading | None = None
        self._source, self._name, self._options = source, name, ReadOptions(every_row=every_row)
        self.worker = Worker(self)
        self.choices = {option: Choice() for option in _CHOICES}
        self.header = NumberField(low=0, whole=True, optional=True, placeholder=_AUTOMATIC)
        self.header.setToolTip("The row of the file that names the columns, or 0 if none does")
        self.missing = TextField(placeholder="such as -999")
        self.missing.setToolTip("Codes for a missing value, separated by semicolons or spaces")
        self.view, self.notes, self.error = TableView(name), Notes(), ErrorLabel()
        self.summary = PlainLabel(wrap=True)
        self.import_button = push_button("Import", self.accept, "primary")
        self._boxes: dict[str, QWidget] = {}
        self._lay_out()
        for option, choice in self.choices.items():
            choice.set_options(
                [(_AUTOMATIC, None), *((t, v) for v, t in _CHOICES[option][1].items())]
            )
            choice.edited.connect(partial(self._set, option))
        self.header.edited.connect(lambda row: self._set("header", int(row)))
        self.header.cleared.connect(partial(self._set, "header", None))
        self.missing.edited.connect(self._set_missing)
        self.worker.finished.connect(self._show_reading)
        self.worker.failed.connect(self._show_failure)
        self._boxes["sheet"].hide()
        self._read()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field only enters it, so that the user sees its effect."""
        entering = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (entering and isinstance(self.focusWidget(), QLineEdit)):
            super().keyPressEvent(event)

    def done(self, result: int) -> None:
        self.worker.cancel()
        super().done(result)

    def _lay_out(self) -> None:
        fields = {option: (_CHOICES[option][0], choice) for option, choice in self.choices.items()}
        options = QHBoxLayout()
        options.setSpacing(10)
        typed = {"header": ("Names in row", self.header), "missing": ("Also missing", self.missing)}
        for option, (title, field) in (*fields.items(), *typed.items()):
            box = self._boxes[option] = QWidget()
            column = QVBoxLayout(box)
            column.setContentsMargins(0, 0, 0, 0)
            column.setSpacing(2)
            column.addWidget(PlainLabel(title, "muted"))
            column.addWidget(field)
            field.setAccessibleName(title)
            field.setMaximumWidth(110 if option in typed else 190)
            options.addWidget(box, alignment=Qt.AlignmentFlag.AlignTop)
        options.addStretch()
        bar = JobBar(self.worker)
        bar.stop_button.hide()
        buttons = QHBoxLayout()
        buttons.addWidget(bar, 4)
        buttons.addStretch(1)
        buttons.addWidget(push_button("Cancel", self.reject))
        buttons.addWidget(self.import_button)
        self.import_button.setDefault(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 12, 14, 12)
        layout.addLayout(options)
        layout.addWidget(self.error)
        layout.addWidget(self.view, 1)
        layout.addWidget(self.summary)
        layout.addWidget(self.notes)
        layout.addLayout(buttons)
        self.view.setFocus()
        self.resize(880, 580)

    def _set(self, option: str, value: Any) -> None:
        # Another sheet has its names in a row of its own.
        options = replace(self._options, header=None) if option == "sheet" else self._options
        self._options = replace(options, **{option: value})
        self._read()

    def _set_missing(self, text: str) -> None:
        codes = text.split(";") if ";" in text else text.split()
        self._set("missing", tuple(code.strip(" ,") for code in codes))

    def _read(self) -> None:
        self.dataset = self.reading = None
        self.import_button.setEnabled(False)
        self.error.clear()
        self.worker.start(_understanding(self._source(self._options), self._name))

    def _show_reading(self, result: tuple[Reading, Dataset]) -> None:
        reading, self.dataset = result
        self.reading = reading
        understood, table = reading.understood, reading.table
        self.choices["sheet"].set_options([(_AUTOMATIC, None), *((s, s) for s in reading.sheets)])
        for option, choice in self.choices.items():
            choice.set_value(getattr(understood, option))
        self.header.set_value(understood.header)
        is_text = understood.delimiter is not None
        shown = {"sheet": len(reading.sheets) > 1, "delimiter": is_text, "encoding": is_text}
        shown |= {
            "decimal": understood.decimal is not None,
            "header": understood.header is not None,
        }
        for option, is_shown in shown.items():
            self._boxes[option].setVisible(is_shown)
        self.view.cells.muted = set(self.dataset.left_out)
        self.view.show_table(table)
        self.view.setEnabled(True)
        self.summary.setText(_describe(self.dataset, understood))
        self.notes.show_notes([*table.notes, *table.unparsed_notes()])
        self.import_button.setEnabled(True)

    def _show_failure(self, message: str) -> None:
        self.error.show_error(message)
        self.view.setEnabled(False)
        self.summary.clear()
        self.notes.show_notes([])


def _understanding(job: Job[Reading], name: str) -> Job[Any]:
    reading = yield from job
    yield Progress(1.0, "Looking at the columns")
    return reading, Dataset.of(reading.table, name)


def _describe(dataset: Dataset, understood: ReadOptions) -> str:
    kinds = [column.type for column in dataset.columns]
    titles = {ColumnType.NUMBER: "numbers", ColumnType.CATEGORY: "text", ColumnType.DATE: "dates"}
    types = ", ".join(f"{kinds.count(kind)} of {titles[kind]}" for kind in titles if kind in kinds)
    text = f"{counted(len(dataset.table), 'row')} and {counted(len(kinds), 'column')} ({types})"
    text += ", with no names." if understood.header == NO_HEADER else "."
    if dataset.left_out:
        unused = listed(dataset.left_out_notes, 5)
        text += f" Kept, but not used for learning: {unused}."
    return text
