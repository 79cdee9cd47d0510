"""Making a model: from a template, as a copy, or by converting the current one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

from PySide6.QtWidgets import QWidget

from fuzzylab.model import System
from fuzzylab.ui.document import Document, ModelDocument
from fuzzylab.ui.widgets.waiting import wait_for
from fuzzylab.ui.worker import one_step
from fuzzylab.ui.workspace import View, Workspace


def start_system(workspace: Workspace, template: System) -> None:
    """An untouched template is not work, so it closes without a question."""
    workspace.add_model(_uniquely_named(workspace, template, template.name)).mark_saved()
    workspace.go_to(View.SYSTEM)


def duplicate(workspace: Workspace, document: Document[Any]) -> None:
    copy = _uniquely_named(workspace, document.value, f"{document.value.name} copy")
    if isinstance(document, ModelDocument):
        workspace.add_model(copy)
    else:
        workspace.add_dataset(copy)


def convert(
    workspace: Workspace, window: QWidget, conversion: Callable[[System], System], kind: str
) -> None:
    """The result is a new model, so that the two can be compared."""
    assert workspace.current_model is not None
    system = workspace.current_model.system
    assert system is not None
    if converted := wait_for(window, one_step(lambda: conversion(system)), "Converting"):
        workspace.add_model(_uniquely_named(workspace, converted, f"{system.name} {kind}"))
        workspace.model_wanted.emit()
        workspace.announced.emit(f"Made a {kind} copy. “{system.name}” is unchanged.")


def _uniquely_named(workspace: Workspace, value: Any, name: str) -> Any:
    taken = {document.value.name for document in workspace.documents}
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    return replace(value, name=next(each for each in names if each not in taken))
