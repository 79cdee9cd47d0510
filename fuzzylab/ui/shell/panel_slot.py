"""A panel's place in the window. The panel is imported and built when it is first seen."""

from __future__ import annotations

from functools import cached_property
from importlib import import_module
from typing import NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from fuzzylab.ui.workspace import View, Workspace


class PanelKind(NamedTuple):
    package: str
    class_name: str
    icon: str = ""
    purpose: str = ""


PROPERTIES = PanelKind("properties", "PropertiesPanel")
PANELS = {
    View.SYSTEM: PanelKind(
        "system_editor", "SystemPanel", "mdi6.sitemap-outline", "Inputs, outputs and methods"
    ),
    View.TERMS: PanelKind(
        "term_editor", "TermPanel", "mdi6.chart-bell-curve", "Shape the membership functions"
    ),
    View.RULES: PanelKind(
        "rule_editor", "RulePanel", "mdi6.format-list-numbered", "Write the rules"
    ),
    View.RULE_VIEWER: PanelKind(
        "rule_viewer", "RuleViewerPanel", "mdi6.eye-outline", "See how an output comes about"
    ),
    View.SURFACE: PanelKind(
        "surface", "SurfacePanel", "mdi6.cube-outline", "An output over one or two inputs"
    ),
    View.DATA: PanelKind("data", "DataPanel", "mdi6.table", "Columns, roles and the split"),
    View.PREDICT: PanelKind(
        "predict", "PredictPanel", "mdi6.target", "Evaluate the model on your own values"
    ),
    View.RESULTS: PanelKind(
        "results", "ResultsPanel", "mdi6.chart-scatter-plot", "How well trained models do"
    ),
}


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
