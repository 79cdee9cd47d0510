"""Bringing a file or the clipboard in through the preview."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from fuzzylab.data.dataset import Dataset
from fuzzylab.data.readers import DATA_SUFFIXES, reading_file, reading_pasted
from fuzzylab.data.readers.options import Reading
from fuzzylab.names import unused_name
from fuzzylab.phrases import counted
from fuzzylab.ui.data.preview import ImportPreview, Source
from fuzzylab.ui.widgets.file_dialogs import ask_open_path
from fuzzylab.ui.widgets.messages import show_error
from fuzzylab.ui.workspace import DataDocument, View, Workspace

NOTHING_TO_PASTE = "There is no table on the clipboard. Copy some cells in a spreadsheet first."


def import_file(
    workspace: Workspace, parent: QWidget, path: Path | None = None
) -> DataDocument | None:
    """Asks for the file if none is given. None if the user cancels."""
    path = path or ask_open_path(parent, "Import data", DATA_SUFFIXES)
    if path is None:
        return None
    name = _free_name(workspace, path.stem)
    return _add(workspace, _preview(parent, partial(reading_file, path), path.name, name), path)


def import_clipboard(workspace: Workspace, parent: QWidget) -> DataDocument | None:
    text = QGuiApplication.clipboard().text()
    if not text.strip():
        show_error(parent, NOTHING_TO_PASTE)
        return None
    name = _free_name(workspace, "Pasted data")
    return _add(
        workspace, _preview(parent, partial(reading_pasted, text), "pasted data", name), None
    )


def ask_table(parent: QWidget, title: str) -> Dataset | None:
    """A file's data for one use, which is not added to the project."""
    path = ask_open_path(parent, title, DATA_SUFFIXES)
    return _preview(parent, partial(reading_file, path), path.name, path.name) if path else None


def ask_rows(parent: QWidget, title: str) -> tuple[Reading, str] | None:
    """Every row of a file, for scoring, with its cells as typed; and the file's name."""
    path = ask_open_path(parent, title, DATA_SUFFIXES)
    if path is None:
        return None
    dialog = ImportPreview(parent, partial(reading_file, path), path.name, path.name, True)
    reading = dialog.reading if dialog.exec() else None
    dialog.deleteLater()
    return (reading, path.name) if reading else None


def _preview(parent: QWidget, source: Source, title: str, name: str) -> Dataset | None:
    dialog = ImportPreview(parent, source, title, name)
    dataset = dialog.dataset if dialog.exec() else None
    dialog.deleteLater()
    return dataset


def _free_name(workspace: Workspace, name: str) -> str:
    return unused_name(name, [document.value.name for document in workspace.datasets])


def _add(workspace: Workspace, dataset: Dataset | None, path: Path | None) -> DataDocument | None:
    if dataset is None:
        return None
    document = workspace.add_dataset(dataset, path)
    workspace.go_to(View.DATA)
    workspace.announced.emit(f"Imported {counted(len(dataset.table), 'row')}")
    return document
