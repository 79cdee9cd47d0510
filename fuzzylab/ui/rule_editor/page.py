"""What the table, the text and the matrix share."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtWidgets import QVBoxLayout, QWidget

from fuzzylab.model import System
from fuzzylab.model.places import Selection
from fuzzylab.ui.document import ModelDocument
from fuzzylab.ui.panel import Panel


class Page(QWidget):
    """Shown only while the panel's document holds a system."""

    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self.panel = panel
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)

    def refresh(self, document: ModelDocument, system: System) -> None:
        raise NotImplementedError

    def current_system(self) -> System:
        """The system, with the page brought up to date so that its rows refer to it."""
        self.panel.refresh_if_stale()
        assert self.panel.system is not None
        return self.panel.system

    def apply(self, label: str, system: System, selection: Iterable[int] | None = None) -> None:
        assert self.panel.document is not None
        self.panel.document.apply(label, system)
        if selection is not None:
            self.panel.document.select(Selection(rules=tuple(selection)))
        self.panel.refresh_if_stale()
