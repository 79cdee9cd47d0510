"""What a report says, and in which order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from math import ceil

import numpy as np

from fuzzylab.analysis.description import KEY_TITLE, Description
from fuzzylab.analysis.dimensions import features_of
from fuzzylab.analysis.importance import Importance, permutation_importance
from fuzzylab.data.dataset import Dataset, Role
from fuzzylab.data.summaries import summarise
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.results.fit import Fit
from fuzzylab.learning.results.score_table import score_notes, score_table
from fuzzylab.learning.summary import describing
from fuzzylab.model import Model
from fuzzylab.phrases import counted, listed
from fuzzylab.plots import results
from fuzzylab.plots.charts import FigureGrid
from fuzzylab.plots.model_diagrams import layers
from fuzzylab.plots.terms import TermsFigure
from fuzzylab.progress import Job, Progress
from fuzzylab.report.blocks import Block, Grid, Heading, Paragraph, Picture, Report
from fuzzylab.report.equations import equations
from fuzzylab.report.methods import methods, summary
from fuzzylab.report.responses import responses
from fuzzylab.study.leaderboard import Leaderboard
from fuzzylab.version import VERSION

_MOST_COLUMNS, _MOST_CLASSES = 100, 6


def composing(result: Fit | Leaderboard, dataset: Dataset) -> Job[Report]:
    """Of a leaderboard, the model described in full is the best by cross-validation."""
    yield Progress(0.0, "Summarising the data")
    board = result if isinstance(result, Leaderboard) else None
    fit = result if isinstance(result, Fit) else result.best.fit if result.best else None
    if fit is not None:
        dataset = fit.dataset_in(dataset)
    report = Report(
        f"Predicting {listed(result.targets, 4)}",
        f"{result.title} on {dataset.name}. FuzzyLab {VERSION}, {date.today().isoformat()}.",
    )
    report.add(summary(fit, board) if fit else [Paragraph("No model was trained.")])
    report.add([Heading("Methods"), *methods(fit, board, dataset)])
    report.add([Heading("Data"), *_data(dataset)])
    if board is not None and board.entries:
        report.add([Heading("Leaderboard"), *_leaderboard(board)])
    if fit is None:
        return report

    training = dataset.table.take(fit.train.rows)
    importance = yield from permutation_importance(fit.model, training)  # type: ignore[misc]
    report.add([Heading(f"Results of {fit.title}"), *_scores(fit)])
    for target, name in enumerate(fit.targets):
        report.add([Heading(name, 2)] * (len(fit.targets) > 1))
        report.add(_accuracy(fit, target, importance, dataset))
    if not fit.is_baseline:
        report.add([Heading("The model in words")])
        try:
            report.add(_words((yield from describing(fit.model, training))))  # type: ignore[misc]
        except FuzzyLabError as error:
            report.add([Paragraph(f"Plain rules could not summarise the model. {error}")])
    report.add([Heading("Response surfaces")])
    # Of two classes, one's probability says it all.
    shown = range(len(fit.labels) == 2, len(fit.labels[:_MOST_CLASSES] or fit.targets))
    for target in shown:
        rise = importance.rise[:, 0 if fit.labels else target]
        ranked = np.argsort(-rise, kind="stable").tolist()
        for block in responses(fit.model, training, target, ranked):
            yield Progress(1.0, "Evaluating the surfaces")
            report.add([block])
    report.add([Heading("The model"), *_anatomy(fit)])
    report.add([Heading("Equations", 2), *equations(fit)])
    return report


def _data(dataset: Dataset) -> Iterator[Block]:
    used = [*dataset.inputs, *dataset.targets]
    rows, labels = [], []
    for column in used[-_MOST_COLUMNS:]:
        about, unit = summarise(dataset, column.name), dataset.table.units.get(column.name)
        name = f"{column.name} ({unit})" if unit else column.name
        numbers = about.minimum, about.median, about.maximum, about.mean, about.deviation
        rows.append((name, column.role.value, about.missing, *numbers))
        if about.labels:
            counts = (f"{a} ({n:,})" for a, n in zip(about.labels, about.counts, strict=True))
            labels.append(f"Rows by {column.name}: {listed(counts, 20)}.")
    header = "Column", "Role", "Missing", "Minimum", "Median", "Maximum", "Mean", "SD"
    caption = f"The columns used, over all {counted(len(dataset.table), 'row')} of {dataset.name}."
    caption += f" The last {_MOST_COLUMNS} of {len(used):,}." * (len(used) > _MOST_COLUMNS)
    yield Grid.of_rows(caption, header, rows)
    unused = [
        f"{column.name} ({column.reason.text})" if column.reason else column.name
        for column in dataset.columns
        if column.role is Role.IGNORED
    ]
    notes = [
        *labels,
        *dataset.dropped_notes(),
        *[f"Not used: {listed(unused, 30)}."] * bool(unused),
    ]
    if notes:
        yield Paragraph(" ".join(notes))


def _leaderboard(board: Leaderboard) -> Iterator[Block]:
    table = board.table().take(slice(len(board.ranked)))
    names = [name for name in table.names if name not in ("Rank", "Time (s)", "Remark")]
    marked = {k for k, entry in enumerate(board.ranked) if entry in (board.best, board.simplest)}
    rows = board.test_rows or board.train_rows
    caption = (
        f"Models by the mean error over {board.folds} folds of the {board.train_rows:,} training "
        f"rows (CV), with its standard error (SE), and their scores on the "
        f"{counted(rows, 'test row' if board.test_rows else 'training row')}. In bold: the best, "
        "and the simplest within one standard error of it."
    )
    if board.ranked:
        yield replace(Grid.of_table(caption, table.select(names), 3), bold=frozenset(marked))
    for entry in board.entries:
        if entry.failure:
            yield Paragraph(f"{entry.title} could not be trained: {entry.failure}")
    if board.notes:
        yield Paragraph(" ".join(board.notes))
    if len(board.ranked) > 1:
        height = _bars_height(len(board.ranked))
        caption = "The error of each model in cross-validation."
        yield Picture("Errors by candidate", results.errors_by_candidate(board), caption, height)
    ranked = [entry.fit for entry in board.ranked if entry.fit]
    winners = {fit.recipe.method: fit for fit in reversed(ranked)}
    if len(winners) > 1:
        fits = [fit for fit in ranked if fit in winners.values()]
        main = results.FIT_FIGURES[board.task.figures[0]]
        charts = [replace(main.make(f, 0), title=f.title, caption="") for f in fits]  # type: ignore[type-var]
        caption = f"{main.title} {board.targets[0]} for the best model of each kind."
        yield Picture(
            "Best of each kind", FigureGrid(charts, 2), caption, 310 * ceil(len(fits) / 2)
        )


def _scores(fit: Fit) -> Iterator[Block]:
    yield Grid.of_table(f"Scores of {fit.title}.", score_table(fit))
    if notes := [note for note in (*fit.notes, *score_notes(fit)) if note not in fit.verdict]:
        yield Paragraph(" ".join(notes))


def _accuracy(fit: Fit, target: int, importance: Importance, dataset: Dataset) -> Iterator[Block]:
    name = fit.targets[target]
    for each in map(results.FIT_FIGURES.__getitem__, fit.task.report_figures):
        figure = each.of(fit, target, dataset.table)
        yield Picture(f"{each.title} {name}", figure, each.caption.format(name), each.height)
    if len(importance.inputs) > 1:
        height = _bars_height(len(importance.inputs))
        caption = f"How much the predictions of {name} depend on each input."
        figure = results.input_importance(importance, target)
        yield Picture(f"Input importance for {name}", figure, caption, height)


def _words(description: Description) -> Iterator[Block]:
    yield from [Paragraph(description.preface)] * bool(description.preface)
    rows = [
        (each.text, "" if each.support is None else each.support) for each in description.sentences
    ]
    subject = "The summary's rules" if description.is_summary else "The rules"
    caption = f"{subject}, with the number of training rows that each is based on."
    yield Grid.of_rows(caption, ("Rule", "Rows"), rows)
    yield from [Paragraph(" ".join(description.notes))] * bool(description.notes)
    if description.key:
        key = [(name, "; ".join(meanings)) for name, meanings in description.key.items()]
        yield Grid.of_rows(f"{KEY_TITLE}.", ("Variable", "Terms"), key)


def _bars_height(count: int) -> int:
    return 130 + 18 * min(count, results.MOST_BARS)


def _anatomy(fit: Fit) -> Iterator[Block]:
    if fit.is_baseline:
        return
    if (structure := layers(fit.model)) is not None:
        yield Picture("Structure", structure, "The structure of the model.", 420)
    if terms := results.terms_before_and_after(fit) or _terms(fit.model):
        height = 60 + 190 * ceil(len(terms.figures) / (2 + (len(terms.figures) > 6)))
        yield Picture("Terms", terms, "The terms of the numeric inputs.", height)
    if len(fit.history["train"]) > 1:
        caption = "The error as training went on."
        yield Picture("Training curves", results.history_chart(fit), caption, 270)


def _terms(model: Model) -> FigureGrid | None:
    """For a system that had no terms before training."""
    numbers = [model.inputs[each.first] for each in features_of(model) if not each.labels]
    figures = [TermsFigure(variable) for variable in numbers if variable.terms]
    shown = figures[: results.MOST_VARIABLES]
    caption = f"The first {len(shown)} of {len(figures)} inputs." * (shown != figures)
    return FigureGrid(shown, caption=caption) if shown else None
