"""What every task provides. Arrays are (rows, targets), or (rows,) for one target."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

from fuzzylab.arrays import Array


@dataclass(frozen=True, slots=True)
class Scores:
    """Of one target over `rows` rows. A task's subclass has a field for each of its metrics.

    `unpredicted_rows` were measured but got no prediction, and are not among `rows`.
    """

    rows: int
    unpredicted_rows: int = 0


@dataclass(frozen=True, slots=True)
class Metric:
    """`id` is its field in the task's scores. `definition` is a clause for a report."""

    id: str
    title: str
    definition: str
    in_target_units: bool = False

    def of(self, scores: Scores | None) -> float:
        return nan if scores is None else getattr(scores, self.id)


class Task(ABC):
    """`loss` ranks models and weighs inputs, and `skill` is the score that a summary leads with.

    `baseline` is the method that any other should beat, and the two names are how a verdict speaks
    of it and of the naive prediction. `figures` and `report_figures` are keys of
    `plots.results.FIT_FIGURES`; the first stands for a fit where there is room for one.
    """

    id: str
    metrics: tuple[Metric, ...]
    loss: Metric
    skill: Metric
    baseline: str
    baseline_name: str
    naive_name: str
    figures: tuple[str, ...]
    report_figures: tuple[str, ...]

    @abstractmethod
    def score(
        self, measured: Array, predicted: Array, probabilities: Array | None = None
    ) -> Scores:
        """Of one target. Only a classifier has `probabilities`, which are (rows, classes)."""

    @abstractmethod
    def naive_prediction(self, known: Array) -> Array:
        """(targets,): the best guess from the training targets alone."""

    @abstractmethod
    def fold_error(
        self, known: Array, measured: Array, predicted: Array, probabilities: Array | None = None
    ) -> float:
        """One number over all targets for a held-out fold, by which a leaderboard ranks."""

    @abstractmethod
    def fold_error_title(self, targets: int) -> str: ...

    def notes(self, scores: Scores, target: str, rows: str) -> Iterator[str]:
        """Sentences on the rows that a score leaves out. `rows` names them: "the test rows"."""
        if count := scores.unpredicted_rows:
            yield f"The scores of '{target}' leave out {count:,} of {rows}: no prediction."

    def describe_metrics(self) -> str:
        *others, last = (metric.definition for metric in self.metrics)
        return f"{'; '.join(others)}; and {last}."
