"""What every panel shares: following the current model, and refreshing only when seen."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from fuzzylab.model import System
from fuzzylab.plots.figure import Figure
from fuzzylab.plots.theme import Theme, theme_of
from fuzzylab.ui.document import ModelDocument
from fuzzylab.ui.workspace import Workspace


class Panel(QWidget):
    """`refresh` runs once per turn of the event loop after any change, and waits while hidden.

    It must update widgets in place and never edit the document.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.document: ModelDocument | None = None
        self._stale = True
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self.refresh_if_stale)
        workspace.current_model_changed.connect(self._follow_current_model)
        self._follow_current_model()

    @property
    def system(self) -> System | None:
        return self.document.system if self.document else None

    @property
    def theme(self) -> Theme:
        return theme_of(self.palette())

    def refresh(self) -> None:
        raise NotImplementedError

    def figure(self) -> Figure | None:
        """What Copy figure and Export figure act on."""
        return None

    def request_refresh(self) -> None:
        self._stale = True
        if self.isVisible():
            self._timer.start()

    def refresh_if_stale(self) -> None:
        if self._stale:
            self._stale = False
            self.refresh()

    def heightForWidth(self, width: int) -> int:
        """With a wrapping label inside, Qt would scroll the panel at its preferred height."""
        layout = self.layout()
        return layout.totalMinimumHeightForWidth(width) if layout else -1

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh_if_stale()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.request_refresh()

    def _follow_current_model(self) -> None:
        if old := self.document:
            for signal in (old.changed, old.selection_changed, old.probe_changed):
                signal.disconnect(self.request_refresh)
        self.document = self.workspace.current_model
        if new := self.document:
            for signal in (new.changed, new.selection_changed, new.probe_changed):
                signal.connect(self.request_refresh)
        self.request_refresh()
