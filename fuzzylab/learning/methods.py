"""Training from a data set to a fit, by any method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from fuzzylab.data.dataset import Dataset, Partition
from fuzzylab.data.table import as_table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference import evaluate
from fuzzylab.inference.columns import encode
from fuzzylab.inference.uncertainty import distance_from_data
from fuzzylab.learning.anfis import anfis_size, train_anfis
from fuzzylab.learning.auto import train_auto
from fuzzylab.learning.fbnn.training import network_size, train_network
from fuzzylab.learning.linear import linear_size, train_linear
from fuzzylab.learning.preparation.log_scales import with_plain_logs
from fuzzylab.learning.preparation.prepared import Prepared, match_columns
from fuzzylab.learning.preparation.samples import Samples, Size, Trained, Training
from fuzzylab.learning.recipe import Recipe, check_count
from fuzzylab.learning.results.fit import Fit, Scored
from fuzzylab.learning.results.intervals import unseen_errors, with_uncertainty
from fuzzylab.learning.results.seen_rows import has_seen_test_rows, with_row_hashes
from fuzzylab.learning.tuning import train_by_search, tuning_size
from fuzzylab.learning.wang_mendel import train_wang_mendel, wang_mendel_size
from fuzzylab.model import Model, System, TrainingRecord, encoding_of
from fuzzylab.phrases import counted, listed
from fuzzylab.progress import Job, Progress, finish
from fuzzylab.threads import one_blas_thread

# Enough rows to settle a 95% interval.
_CALIBRATED_ROWS = 10_000
_FAR_SPANS = 1.0
SEEN_TEST_ROWS = (
    "The system has already learnt from some of the test rows, so they give no test score. "
    "For one, go back to the split that it was trained with, or test on new data."
)


class _Method(NamedTuple):
    train: Callable[[Samples, Recipe], Training]
    size: Callable[[Samples, Recipe], Size]


_METHODS = {
    "auto": _Method(
        lambda samples, recipe: train_auto(samples, recipe.max_rules, recipe.seed),
        lambda samples, _: Size(None, None, len(samples.x)),
    ),
    "anfis": _Method(train_anfis, anfis_size),
    "fbnn": _Method(train_network, network_size),
    "wang-mendel": _Method(train_wang_mendel, wang_mendel_size),
    "linear": _Method(train_linear, linear_size),
    "tune": _Method(train_by_search, tuning_size),
}


def train(
    data: Any,
    target: str | Sequence[str] | None = None,
    inputs: Sequence[str] | None = None,
    method: str = "auto",
    test: float | None = None,
    check: Any = None,
    seed: int | None = None,
    **options: Any,
) -> Fit:
    """Learn `target` from `inputs`, which default to every other usable column.

    `test` is the share of rows set aside and scored once at the end, 0.2 by default, and `seed`
    is 0 by default; a `Dataset` brings its own. `check` is data whose error picks the best epoch.
    """
    recipe = Recipe.of(method, seed or 0, **options)
    return finish(training(with_choices(data, target, inputs, test, seed), recipe, check))


def tune(
    system: System, data: Any, target: str | Sequence[str] | None = None, **options: Any
) -> Fit:
    """Fit any fuzzy system to data by direct search. The arguments are those of `train`."""
    return train(data, target, method="tune", start=system, **options)


def with_choices(
    data: Any,
    target: str | Sequence[str] | None,
    inputs: Sequence[str] | None,
    test: float | None,
    seed: int | None,
) -> Dataset:
    """A data set with a caller's choices; None keeps what it has."""
    dataset = Dataset.of(data)
    targets = [column.name for column in dataset.targets] if target is None else target
    dataset = dataset.choosing(targets, inputs)
    split = dataset.split
    if seed is not None:
        check_count("seed", seed, 0, 2**63)
        split = replace(split, seed=seed)
    return replace(dataset, split=split if test is None else replace(split, test=test))


def planned_size(dataset: Dataset, recipe: Recipe) -> Size:
    """Rules and parameters against rows, without training. Refuses what is too large to train."""
    run = _Run(dataset, recipe)
    return _METHODS[recipe.method].size(run.samples, recipe)


def training(
    dataset: Dataset,
    recipe: Recipe,
    check: Any = None,
    partition: Partition | None = None,
    intervals: bool = True,
) -> Job[Fit]:
    """`partition` overrides the data set's split, as cross-validation does.

    A starting system is never scored on rows that it has learnt from. Under the data set's split
    it then gets no test score, and under a given `partition` it is refused.
    """
    run = _Run(dataset, recipe, check, partition, intervals)
    progress: Progress[Fit] = Progress(0.0, "Starting")
    yield progress
    trainer = _METHODS[recipe.method].train(run.samples, recipe)
    while True:
        try:
            with one_blas_thread():
                news = next(trainer)
        except StopIteration as end:
            return run.fit(end.value)
        if news is not None:
            so_far = partial(run.stopped, news.so_far) if news.so_far else progress.so_far
            progress = Progress(news.fraction, news.message, news.curves, so_far)
        yield progress


class _Run:
    def __init__(
        self,
        dataset: Dataset,
        recipe: Recipe,
        check: Any = None,
        partition: Partition | None = None,
        intervals: bool = True,
    ) -> None:
        encoding = None
        if recipe.start is not None:
            dataset, encoding = match_columns(recipe.start, dataset)
        self._dataset, self._recipe, self._intervals = dataset, recipe, intervals
        self._partition = partition or dataset.partition()
        checking = None if check is None else as_table(check)
        self._prepared = Prepared(dataset, self._partition.train, checking)
        self.samples = self._prepared.samples(encoding or self._prepared.encoding())
        self._notes: tuple[str, ...] = ()
        if encoding is None and recipe.method not in ("auto", "linear") and not recipe.matlab:
            # Wang-Mendel's few output terms gain from a log even where a smooth fit loses.
            encoding, logged = with_plain_logs(self.samples, trial=recipe.method != "wang-mendel")
            if logged:
                self.samples = self._prepared.samples(encoding)
                self._notes = (f"On a log scale, for spanning decades: {listed(logged)}.",)
        if recipe.method == "tune" and len(self._partition.test):
            x_test = encode(self.samples.encoding, dataset.table.take(self._partition.test))[0]
            self.samples = replace(self.samples, x_to_cover=x_test)
        if has_seen_test_rows(recipe, dataset, self._partition):
            if partition is not None:
                raise FuzzyLabError("It has already learnt from the rows that would judge it.")
            self._partition = replace(self._partition, test=self._partition.test[:0])
            self._notes += (SEEN_TEST_ROWS,)

    def stopped(self, so_far: Callable[[], Trained]) -> Fit:
        fit = self.fit(so_far())
        return replace(fit, notes=(*fit.notes, "Training was stopped early."))

    def fit(self, trained: Trained) -> Fit:
        dataset, model, samples = self._dataset, trained.model, self.samples
        if self._recipe.start is not None:
            # What was measured of the starting system no longer holds.
            model = replace(model, record=TrainingRecord())
        # Auto measures its own intervals.
        if self._intervals and self._recipe.method != "auto":
            rows = slice(None, None, -(-len(samples.x) // _CALIBRATED_ROWS))
            fitted = evaluate(model, samples.x[rows])
            leverage = trained.effective_parameters / len(samples.x)
            errors = unseen_errors(samples.y[rows] - fitted, leverage)
            model = with_uncertainty(model, samples.x, fitted, errors)
        model = with_row_hashes(model, self._recipe, dataset, self._partition.train)
        used = {dataset.table.resolve(column.name) for column in self.samples.encoding.inputs}
        constant = [column.name for column in dataset.inputs if column.name not in used]
        oddities = dataset.table.oddity_notes()
        return Fit(
            model,
            self._recipe,
            Scored.of(model, dataset, self._partition.train),
            Scored.of(model, dataset, self._partition.test),
            {"train": [], "check": []} | {k: list(v) for k, v in trained.history.items()},
            trained.parameters,
            trained.start,
            dataset.name,
            dataset.split.describe(),
            tuple(self._partition.dropped.tolist()),
            {name: reason.text for name, reason in dataset.left_out.items()}
            | dict.fromkeys(constant, "constant in the training rows"),
            (
                *oddities,
                *dataset.dropped_notes(),
                *dataset.bound_notes(self._partition),
                *self._notes,
                *trained.notes,
                *self._far_notes(model),
            ),
        )

    def _far_notes(self, model: Model) -> tuple[str, ...]:
        """One mistyped input can decide the test scores, since rules carry their slopes on."""
        if not len(test := self._partition.test):
            return ()
        x = encode(encoding_of(model), self._dataset.table.take(test))[0]
        if not len(far := test[distance_from_data(model, x) > _FAR_SPANS]):
            return ()
        return (
            f"The test scores include {counted(len(far), 'row')} far outside the training data, "
            f"where the model can only guess: {listed((far + 1).tolist())}.",
        )
