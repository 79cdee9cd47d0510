"""Writing the current result as a report."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QWidget

from fuzzylab.errors import FuzzyLabError
from fuzzylab.report import REPORT_FORMATS, write_report
from fuzzylab.ui.widgets.file_dialogs import ask_save_path
from fuzzylab.ui.widgets.messages import show_error
from fuzzylab.ui.widgets.waiting import wait_for
from fuzzylab.ui.workspace import Workspace


def export_report(workspace: Workspace, parent: QWidget | None) -> Path | None:
    """The path that was written, unless the user cancelled or was shown an error."""
    if (run := workspace.current_run) is None:
        show_error(parent, "There is nothing to report yet. Train or compare models first.")
        return None
    path = ask_save_path(parent, "Write report", REPORT_FORMATS, f"{run.dataset.name} report")
    if path is None:
        return None
    try:
        written = wait_for(
            parent, write_report(run.result, run.dataset, path), "Writing the report"
        )
    except FuzzyLabError as error:
        show_error(parent, str(error))
        return None
    if written is not None:
        workspace.announced.emit(f"Wrote the report to {written}")
    return written
