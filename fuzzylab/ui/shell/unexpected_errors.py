"""A bug is shown and logged, and the window carries on so that the user can save."""

from __future__ import annotations

import faulthandler
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from fuzzylab.errors import FuzzyLabError
from fuzzylab.ui.shell.preferences import own_folder
from fuzzylab.ui.widgets.messages import show_error
from fuzzylab.version import VERSION

_LOG_BYTES = 2**20


def log_path() -> Path:
    return own_folder() / "fuzzylab.log"


class ErrorReporter(QObject):
    """A bug that repeats, as one in painting would, is reported once."""

    _raised = Signal(str, str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._seen: set[str] = set()
        # Queued, because an error can come from a paint event or from another thread.
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.report
        with suppress(OSError):
            own_folder().mkdir(parents=True, exist_ok=True)
            if log_path().exists() and log_path().stat().st_size > _LOG_BYTES:
                log_path().replace(log_path().with_suffix(".old.log"))
            faulthandler.enable(log_path().open("a", encoding="utf-8"))

    def report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, FuzzyLabError):
            self._raised.emit(str(error), "")
            return
        details = "".join(traceback.format_exception(error))
        if details in self._seen:
            return
        self._seen.add(details)
        with suppress(OSError), log_path().open("a", encoding="utf-8") as log:
            log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} FuzzyLab {VERSION}\n{details}\n")
        if sys.stderr is not None:
            sys.stderr.write(details)
        self._raised.emit(
            "FuzzyLab met an error of its own. Your work is still open, and you can save it.\n\n"
            f"The details are logged in {log_path()}.",
            details,
        )

    def _show(self, text: str, details: str) -> None:
        boxes = self._window.findChildren(QMessageBox)
        if not any(box.isVisible() and box.text() == text for box in boxes):
            show_error(self._window, text, details)
