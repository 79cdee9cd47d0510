"""A panel's place in the window. The panel is imported and built when it is first seen."""

from __future__ import annotations

from functools import cached_property
from importlib import import_module

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from fuzzylab.ui.views import PanelKind
from fuzzylab.ui.workspace import Workspace


class PanelSlot(QScrollArea):
    """Scrolls when squeezed, so that no panel can push the window past the screen."""

    def __init__(self, kind: PanelKind, workspace: Workspace) -> None:
        super().__init__(widgetResizable=True)
        self._kind, self._workspace = kind, workspace

    @cached_property
    def panel(self) -> QWidget:
        module = import_module(f"fuzzylab.ui.{self._kind.package}.panel")
        panel = getattr(module, self._kind.class_name)(self._workspace)
        self.setWidget(panel)
        self.setFocusProxy(panel)
        return panel

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.panel.show()
