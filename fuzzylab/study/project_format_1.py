"""The migration from format 1, which FuzzyLab 0.1 wrote. No other module knows that format.

`upgrade_files` rewrites the plain JSON as format 2. Two meanings changed as well, and those need
the models and the tables themselves, so `upgrade_meanings` follows once they have been read.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from fuzzylab.analysis.settings import settings_near, starting_settings
from fuzzylab.data.dataset import Dataset
from fuzzylab.data.table import Rows
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning import Fit
from fuzzylab.learning.preparation.prepared import with_formulas_of
from fuzzylab.learning.recipe import Recipe
from fuzzylab.model import Model
from fuzzylab.study.project_contents import Project, SavedRun
from fuzzylab.study.project_members import Read

Json = dict[str, Any]

# Format 1 held the English text. A reason that is not here has its text as its code.
_REASON_CODES = {
    "": None,
    "mostly missing": "mostly_missing",
    "too many labels": "many_labels",
    "gives the target away": "leak",
}


def upgrade_files(index: Json, read: Read) -> tuple[Json, Read]:
    """The index in format 2, and a way to read the members as format 2 has them."""
    try:
        upgraded = _upgrade_index(index)
        data = [*upgraded["datasets"], *(run["dataset"] for run in upgraded["runs"])]
        names = {each["description"] for each in data}
        changed = {name: _upgrade_description(read(name)) for name in names}
    except (LookupError, TypeError, AttributeError) as error:
        raise FuzzyLabError(f"its index is incomplete: {error}") from error
    return upgraded, lambda name: changed.get(name) or read(name)


def _upgrade_index(index: Json) -> Json:
    """Positions become ids. Keys that format 2 does not have, such as `type`, are ignored."""

    def with_ids(noun: str) -> list[Json]:
        return [each | {"id": _id(noun, k)} for k, each in enumerate(index.get(f"{noun}s", []))]

    runs = [
        run
        | {"result": _upgrade_result(run["result"]), "source": _id("dataset", run.get("source"))}
        for run in with_ids("run")
    ]
    old = index.get("shown", {})
    shown: Json = {noun: _id(noun, old.get(noun)) for noun in ("model", "dataset", "run")}
    shown["probes"] = {_id("model", k): probe for k, probe in enumerate(old.get("probes", []))}
    parts = {"models": with_ids("model"), "datasets": with_ids("dataset"), "runs": runs}
    return index | parts | {"format": 2, "shown": shown}


def _id(noun: str, position: int | None) -> str | None:
    return None if position is None else f"{noun}-{position + 1}"


def _upgrade_result(result: Json) -> Json:
    if result["type"] == "Fit":
        return result | {
            "kind": "fit",
            "model": _file(result["model"]),
            "start": _file(result.get("start")),
            "recipe": _upgrade_recipe(result["recipe"]),
        }
    entries = [
        entry
        | {
            "recipe": _upgrade_recipe(entry["recipe"]),
            "fit": entry.get("fit") and _upgrade_result(entry["fit"]),
        }
        for entry in result["entries"]
    ]
    return result | {"kind": "leaderboard", "entries": entries}


def _upgrade_recipe(recipe: Json) -> Json:
    """It held the options of every method, and `Recipe.restored` keeps those that take effect."""
    others = ("type", "method", "seed", "start")
    return {
        "method": recipe["method"],
        "seed": recipe["seed"],
        "keywords": {name: value for name, value in recipe.items() if name not in others},
        "start": _file(recipe.get("start")),
    }


def _file(model: Json | None) -> str | None:
    return None if model is None else model["file"]


def _upgrade_description(content: bytes) -> bytes:
    description = msgspec.json.decode(content)
    for column in description["columns"]:
        column["reason"] = _REASON_CODES.get(column["reason"], column["reason"])
    return msgspec.json.encode(description)


def upgrade_meanings(project: Project) -> Project:
    """Models gain the formulas that the data sets kept for them, and probes go by column."""
    runs = [_upgrade_run(run) for run in project.runs]
    pairs = [
        (before.model, after.model)
        for old, new in zip(project.runs, runs, strict=True)
        for before, after in zip(old.fits, new.fits, strict=True)
    ]
    by_id = dict(zip(project.dataset_ids, project.datasets, strict=True))
    datasets = [by_id[key] for key in sorted(by_id, key=lambda key: key != project.shown.dataset)]
    models = [_upgrade_open_model(model, pairs, datasets) for model in project.models]
    probes = {
        key: tuple(settings_near(model, probe, starting_settings(model)).tolist())
        for key, model in zip(project.model_ids, models, strict=True)
        if (probe := project.shown.probes.get(key)) and len(probe) == len(model.inputs)
    }
    return replace(project, models=models, runs=runs, shown=replace(project.shown, probes=probes))


def _upgrade_run(run: SavedRun) -> SavedRun:
    dataset, result = run.dataset, run.result
    if not dataset.formulas:
        return run
    if isinstance(result, Fit):
        return replace(run, result=_upgrade_fit(result, dataset))
    entries = []
    for entry in result.entries:
        fit = entry.fit and _upgrade_fit(entry.fit, dataset)
        entries.append(replace(entry, fit=fit, recipe=_upgrade_start(entry.recipe, dataset)))
    return replace(run, result=replace(result, entries=tuple(entries)))


def _upgrade_fit(fit: Fit, dataset: Dataset) -> Fit:
    rows = fit.train.rows
    return replace(
        fit,
        model=_with_formulas(fit.model, dataset, rows),
        start=fit.start and _with_formulas(fit.start, dataset, rows),
        recipe=_upgrade_start(fit.recipe, dataset),
    )


def _upgrade_start(recipe: Recipe, dataset: Dataset) -> Recipe:
    if (start := recipe.keywords.get("start")) is None:
        return recipe
    keywords = {**recipe.keywords, "start": _with_formulas(start, dataset)}
    return Recipe.restored(recipe.method, recipe.seed, keywords)


def _upgrade_open_model(
    model: Model, pairs: list[tuple[Model, Model]], datasets: list[Dataset]
) -> Model:
    """`pairs` are the runs' models, before and after they gained their formulas."""
    if model.encoding is None:
        return model
    for before, after in pairs:
        if before is model:
            return after
    # A new name or an edit leaves the record of the training as it was.
    for before, after in pairs:
        if (before.encoding, before.record) == (model.encoding, model.record):
            return replace(model, encoding=after.encoding)
    candidates = (_with_formulas(model, dataset) for dataset in datasets)
    return next((each for each in candidates if each is not model), model)


def _with_formulas(model: Model, dataset: Dataset, rows: Rows | None = None) -> Model:
    """The model itself if the data set lacks its columns, or computes none of them."""
    encoding = model.encoding
    if encoding is None or not all(name in dataset.table for name in encoding.names):
        return model
    rows = np.arange(len(dataset.table)) if rows is None else rows
    encoding = with_formulas_of(dataset, encoding, rows)
    return replace(model, encoding=encoding) if encoding.formulas else model
