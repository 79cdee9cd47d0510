"""Everything that is open, and which of it the panels show."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoGroup

from fuzzylab.data.dataset import Dataset
from fuzzylab.model import Model
from fuzzylab.model.places import Place
from fuzzylab.ui.document import Document, ModelDocument

DataDocument = Document[Dataset]


class View(StrEnum):
    """The centre panels, by title."""

    SYSTEM = "System"
    TERMS = "Terms"
    RULES = "Rules"
    RULE_VIEWER = "Rule viewer"
    SURFACE = "Surface"
    DATA = "Data"
    PREDICT = "Predict"
    RESULTS = "Results"


class Workspace(QObject):
    """Panels talk to this and never to each other."""

    contents_changed = Signal()
    current_model_changed = Signal()
    current_data_changed = Signal()
    view_requested = Signal(object)
    announced = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.models: list[ModelDocument] = []
        self.datasets: list[DataDocument] = []
        self.current_model: ModelDocument | None = None
        self.current_data: DataDocument | None = None
        self.undo_group = QUndoGroup(self)

    def add_model(self, model: Model, path: Path | None = None) -> ModelDocument:
        document = ModelDocument(model, path)
        self.models.append(document)
        self._adopt(document)
        self.show_model(document)
        return document

    def add_dataset(self, dataset: Dataset, path: Path | None = None) -> DataDocument:
        document = Document(dataset, path)
        self.datasets.append(document)
        self._adopt(document)
        self.show_data(document)
        return document

    def show_model(self, document: ModelDocument | None) -> None:
        self.current_model = document
        self.undo_group.setActiveStack(document.undo_stack if document else None)  # type: ignore[arg-type]
        self.current_model_changed.emit()

    def show_data(self, document: DataDocument | None) -> None:
        self.current_data = document
        self.current_data_changed.emit()

    def go_to(self, view: View, place: Place | None = None) -> None:
        """Bring a panel forward, with a part of the current model selected."""
        if place is not None and self.current_model is not None:
            self.current_model.select(place)
        self.view_requested.emit(view)

    def _adopt(self, document: Document[Any]) -> None:
        self.undo_group.addStack(document.undo_stack)
        self.contents_changed.emit()
