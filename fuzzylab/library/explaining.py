"""Any model in words, and any one prediction as a waterfall."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fuzzylab.analysis.description import Description
from fuzzylab.analysis.settings import rows_at
from fuzzylab.analysis.waterfall import waterfall_of
from fuzzylab.data.dataset import Dataset
from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference.columns import table_of
from fuzzylab.keywords import checks_keywords
from fuzzylab.learning.results.fit import Fit
from fuzzylab.learning.summary import describing, summarising
from fuzzylab.library.lookup import find_target, read_case
from fuzzylab.model import Model
from fuzzylab.progress import finish

if TYPE_CHECKING:
    from fuzzylab.plots.waterfall import WaterfallFigure


@checks_keywords
def describe(model: Model | Fit, data: Any = None) -> Description:
    """State a model's rules as sentences, with a key to their terms.

    With `data`, each rule says how many rows it is based on. Given a `Fit`, those are its training
    rows. A network or an unreadable system is summarised by plain rules fitted to its predictions.

    Returns a `Description` to print. Raises `FuzzyLabError` if `data` lacks an input.
    """
    return finish(describing(*_model_and_rows(model, data)))


@checks_keywords
def waterfall_figure(
    model: Model | Fit,
    case: Mapping[str, Any] | Sequence[Any],
    output: str | None = None,
    data: Any = None,
) -> WaterfallFigure:
    """Draw one prediction from the baseline through each rule to the result, for `save_figure`.

    `case` has a value or a label for each of the user's columns, by name or in order. `output` is
    the first by default. A network goes through its summary, which is fitted on `data` if given.

    Returns a figure whose `waterfall` holds the numbers. Raises `FuzzyLabError` if an input is
    missing or unknown, or the model has no value for the case.
    """
    from fuzzylab.plots.waterfall import WaterfallFigure

    model, table = _model_and_rows(model, data)
    target = find_target(model, output)
    x = rows_at(model, read_case(model, case))[0].tolist()
    summary = None if model.systems else finish(summarising(model, table)).system
    return WaterfallFigure(waterfall_of(model, x, target, summary))


def _model_and_rows(model: object, data: Any) -> tuple[Model, Table | None]:
    if isinstance(model, Fit):
        dataset = None if data is None else model.dataset_in(Dataset.of(data))
        return model.model, None if dataset is None else dataset.table.take(model.train.rows)
    if not isinstance(model, Model):
        raise FuzzyLabError(f"This needs a model or a fit, not a {type(model).__name__}.")
    return model, None if data is None else table_of(data)
