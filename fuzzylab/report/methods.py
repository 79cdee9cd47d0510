"""The words of a report, made from what was really run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from fuzzylab.analysis.readability import is_plain
from fuzzylab.data.dataset import Dataset
from fuzzylab.inference.uncertainty import has_intervals
from fuzzylab.learning.auto import has_teachers
from fuzzylab.learning.results.fit import Fit
from fuzzylab.model import Feature, Model, Target, Variable, encoding_of
from fuzzylab.phrases import counted, in_words, listed
from fuzzylab.plots.scales import number_text
from fuzzylab.report.blocks import Block, Paragraph
from fuzzylab.study.leaderboard import Leaderboard
from fuzzylab.tasks import REGRESSION, Metric, Scores
from fuzzylab.version import VERSION


def summary(fit: Fit, board: Leaderboard | None) -> Iterator[Block]:
    if board is None:
        opening = f"The model is {fit.title}, with {fit.size_text}."
    else:
        opening = (
            f"Of {counted(len(board.ranked), 'model')}, {fit.title} had the lowest error in "
            f"cross-validation. It has {fit.size_text}."
        )
    tested = len(fit.test.rows) > 0
    part = fit.test if tested else fit.train
    scores = "; ".join(
        f"{name} with {in_words(_score(m, each, output) for m in (fit.task.skill, fit.task.loss))}"
        for name, each, output in zip(fit.targets, part.metrics, fit.model.outputs, strict=False)
    )
    rows = counted(len(part.rows), "test row" if tested else "training row")
    sentences = [opening, f"On the {rows} it predicts {scores}."]
    if not (tested or fit.verdict):
        sentences.append("No rows were tested, and new data will be predicted less well.")
    if board and (simplest := board.simplest) and simplest.fit and simplest.fit is not fit:
        sentences.append(
            f"The simplest model within one standard error of it is {simplest.title}, with "
            f"{simplest.fit.size_text}."
        )
    yield from [Paragraph(" ".join(fit.verdict))] * bool(fit.verdict)
    yield Paragraph(" ".join(sentences))


def methods(fit: Fit | None, board: Leaderboard | None, dataset: Dataset) -> Iterator[Block]:
    sentences = list(_data_sentences(fit, dataset)) if fit else []
    if board is not None:
        kinds = Counter(
            e.recipe.learner.title_for(bool(dataset.class_target)) for e in board.entries
        )
        tally = _in_words([f"{count} {kind}" for kind, count in kinds.items()])
        sentences += [f"The models compared were {tally}."] * bool(kinds)
        sentences.append(f"In all, {board.describe()}")
    elif fit is not None and len(fit.test.rows):
        sentences.append(
            f"The model was trained on {counted(len(fit.train.rows), 'row')}. The "
            f"{len(fit.test.rows):,} test rows were {fit.split}, and were scored once at the end."
        )
    elif fit is not None:
        sentences.append(
            f"The model was trained on {len(fit.train.rows):,} rows and tested on none."
        )
    yield Paragraph(" ".join(sentences))
    if fit is not None:
        subject = "The best-ranked model" if board else "The model"
        yield Paragraph(" ".join(_model_sentences(fit, subject)))
    task = board.task if board else fit.task if fit else REGRESSION
    yield Paragraph(f"{task.describe_metrics()} The work was done with FuzzyLab {VERSION}.")


def _data_sentences(fit: Fit, dataset: Dataset) -> Iterator[str]:
    inputs = [column.name for column in encoding_of(fit.model).inputs]
    yield (
        f"The data ({dataset.name}, {counted(len(dataset.table), 'row')}) were used to predict "
        f"{_in_words(fit.targets)} from {_in_words(inputs)}."
    )
    for formula in encoding_of(fit.model).formulas:
        yield f"The column {formula.name} was computed as {formula.text}."
    if count := len(fit.dropped_rows):
        yield f"Missing values ruled out {counted(count, 'row')}."


def bounds(model: Model) -> Iterator[str]:
    for target in encoding_of(model).targets:
        ends = {"at least": target.low, "at most": target.high}
        if limits := [
            f"{word} {number_text(end, 6)}" for word, end in ends.items() if end is not None
        ]:
            yield f"Predictions of {target.name} are limited to {' and '.join(limits)}."


def holds(model: Model) -> Iterator[str]:
    """For the equations, which are in the model's own variables."""
    held = [
        f"{each.name} from {number_text(each.hold[0], 6)} to {number_text(each.hold[1], 6)}"
        for each in model.inputs + model.outputs
        if each.hold
    ]
    if held:
        yield f"A value beyond these limits counts as the nearer one: {'; '.join(held)}."


def _model_sentences(fit: Fit, subject: str) -> Iterator[str]:
    encoding = encoding_of(fit.model)
    seed = "" if fit.is_baseline else f" (seed {fit.recipe.seed})"
    is_auto, method = fit.recipe.method == "auto", fit.recipe.describe(bool(fit.labels))
    if is_auto and is_plain(fit.model) and fit.model.rule_count != 1:
        method = "a sum of plain rules, which were about as accurate as a smoother Sugeno system"
    yield f"{subject} was {method}{seed}. It has {fit.size_text}."
    if fit.labels and fit.recipe.method in ("auto", "rules"):
        yield (
            "Its rules were fitted to the calibrated probabilities of a cross-validated blend of "
            "randomised trees, a kernel machine, an additive model and logistic regression."
        )
    elif is_auto and has_teachers(*fit.train.measured.shape):
        yield (
            "Its rules were fitted to the predictions of a cross-validated blend of Gaussian "
            "processes, linear models and, unless the rows form a series, randomised trees."
        )
    if categories := [column.name for column in encoding.inputs if column.labels]:
        yield f"Each label of {_in_words(categories)} became an indicator variable."
    columns: tuple[Feature | Target, ...] = (*encoding.inputs, *encoding.targets)
    if logged := [column.name for column in columns if not column.transform.is_identity]:
        yield f"A logarithmic scale was used for {_in_words(logged)}."
    yield from bounds(fit.model)
    if any(holds(fit.model)):
        yield "Outside the range of the training rows, the model levels off after a margin."
    if has_intervals(fit.model):
        yield "Prediction intervals (95%) were calibrated on the errors of the training rows."


def _score(metric: Metric, scores: Scores, output: Variable) -> str:
    unit = output.unit if metric.in_target_units else ""
    return f"{metric.title} = {number_text(metric.of(scores), 3)} {unit}".rstrip()


def _in_words(names: Sequence[str]) -> str:
    return in_words(names) if 1 < len(names) <= 30 else listed(names, 30)
