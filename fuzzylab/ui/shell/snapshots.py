"""Between the open documents and a project's plain values."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from fuzzylab.ui.workspace import Workspace

if TYPE_CHECKING:
    from fuzzylab.study.project import Project

T = TypeVar("T")


def project_of(workspace: Workspace) -> Project:
    from fuzzylab.study.project import Project, SavedRun, Shown

    datasets = workspace.datasets
    return Project(
        tuple(document.committed for document in workspace.models),
        tuple(document.committed for document in datasets),
        tuple(
            SavedRun(run.name, run.result, run.dataset, _position(datasets, run.source))
            for run in workspace.runs
        ),
        Shown(
            _position(workspace.models, workspace.current_model),
            _position(datasets, workspace.current_data),
            _position(workspace.runs, workspace.current_run),
            tuple(document.probe for document in workspace.models),
        ),
    )


def add_project(workspace: Workspace, project: Project) -> None:
    models = [workspace.add_model(model) for model in project.models]
    datasets = [workspace.add_dataset(dataset) for dataset in project.datasets]
    runs = [
        workspace.add_result(run.result, _item(datasets, run.source), run.dataset, run.name)
        for run in project.runs
    ]
    shown = project.shown
    for document, probe in zip(models, shown.probes, strict=False):
        if len(probe) == len(document.probe):
            document.move_probe(probe)
    workspace.show_model(_item(models, shown.model) or workspace.current_model)
    workspace.show_data(_item(datasets, shown.dataset) or workspace.current_data)
    workspace.show_run(_item(runs, shown.run) or workspace.current_run)


def _position(items: list[T], item: T | None) -> int | None:
    return items.index(item) if item is not None and item in items else None


def _item(items: list[T], position: int | None) -> T | None:
    return items[position] if position is not None and 0 <= position < len(items) else None
