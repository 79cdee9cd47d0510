"""Predicting numbers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike

from fuzzylab.arrays import Array
from fuzzylab.tasks.task import Metric, Scores, Task

R2 = Metric("r2", "R²", "R² = 1 − SSE / SST")
RMSE = Metric("rmse", "RMSE", "RMSE is the root mean square error, in the target's units", True)


@dataclass(frozen=True, slots=True)
class Metrics(Scores):
    """The scores of one numeric target; NaN where a score is undefined.

    `r2` is 1 - SSE / SST, which bias lowers; `squared_correlation` is blind to bias. `mape` is in
    percent of the measurement and leaves out the `zero_rows` that measured zero.
    """

    r2: float = nan
    squared_correlation: float = nan
    mae: float = nan
    rmse: float = nan
    mape: float = nan
    zero_rows: int = 0


def score(measured: ArrayLike, predicted: ArrayLike) -> Metrics:
    truth, guess = (np.asarray(values, float).ravel() for values in (measured, predicted))
    scored = np.isfinite(truth) & np.isfinite(guess)
    unpredicted = int(np.isfinite(truth).sum() - scored.sum())
    truth, guess = truth[scored], guess[scored]
    if not len(truth):
        return Metrics(0, unpredicted_rows=unpredicted)
    with np.errstate(all="ignore"):
        errors, nonzero = np.abs(guess - truth), truth != 0
        varies = np.ptp(truth) > 0
        correlated = varies and np.ptp(guess) > 0
        return Metrics(
            rows=len(truth),
            r2=float(1 - np.mean(errors**2) / truth.var()) if varies else nan,
            squared_correlation=float(np.corrcoef(truth, guess)[0, 1] ** 2) if correlated else nan,
            mae=float(errors.mean()),
            rmse=float(np.sqrt(np.mean(errors**2))),
            mape=float(100 * np.abs(errors / truth)[nonzero].mean()) if nonzero.any() else nan,
            zero_rows=int((~nonzero).sum()),
            unpredicted_rows=unpredicted,
        )


class Regression(Task):
    id = "regression"
    metrics = (
        R2,
        Metric(
            "squared_correlation",
            "r²",
            "r² is the squared correlation of measurement and prediction, which is blind to bias",
        ),
        Metric("mae", "MAE", "MAE is the mean absolute error, in the target's units", True),
        RMSE,
        Metric("mape", "MAPE (%)", "MAPE is the mean absolute error in percent of the measurement"),
    )
    loss, skill, baseline = RMSE, R2, "linear"
    baseline_name, naive_name = "a straight line", "always guessing the mean"
    figures = ("fit", "samples", "residuals", "histogram")
    report_figures = ("fit", "samples", "errors")

    def score(
        self, measured: Array, predicted: Array, probabilities: Array | None = None
    ) -> Metrics:
        return score(measured, predicted)

    def naive_prediction(self, known: Array) -> Array:
        return known.mean(axis=0)

    def fold_error(
        self, known: Array, measured: Array, predicted: Array, probabilities: Array | None = None
    ) -> float:
        """The RMSE. With several targets, each one's errors are divided by its deviation.

        A row with no prediction gets the naive one, so that silence gains nothing.
        """
        errors = np.where(np.isnan(predicted), self.naive_prediction(known), predicted) - measured
        if known.shape[1] > 1:
            spread = np.vstack([known, measured]).std(axis=0)
            errors /= np.where(spread > 0, spread, 1.0)
        with np.errstate(over="ignore"):
            return float(np.sqrt(np.mean(errors**2)))

    def fold_error_title(self, targets: int) -> str:
        return "CV RMSE" if targets == 1 else "CV relative RMSE"

    def notes(self, scores: Scores, target: str, rows: str) -> Iterator[str]:
        if isinstance(scores, Metrics) and (count := scores.zero_rows):
            yield f"MAPE leaves out {count:,} of {rows}, where '{target}' is zero."
        yield from super().notes(scores, target, rows)


REGRESSION = Regression()
