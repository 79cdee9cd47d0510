"""How close predictions come to measurements."""

from __future__ import annotations

from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike

METRIC_TITLES = {
    "r2": "R²",
    "squared_correlation": "r²",
    "mae": "MAE",
    "rmse": "RMSE",
    "mape": "MAPE (%)",
}


@dataclass(frozen=True, slots=True)
class Metrics:
    """Scores over `rows` rows of one target; NaN where a score is undefined.

    `r2` is 1 - SSE / SST, which bias lowers; `squared_correlation` is blind to bias. `mape` is in
    percent of the measurement and leaves out the `zero_rows` that measured zero.
    `unpredicted_rows` were measured but got no prediction, and are not among `rows`.
    """

    rows: int
    r2: float = nan
    squared_correlation: float = nan
    mae: float = nan
    rmse: float = nan
    mape: float = nan
    zero_rows: int = 0
    unpredicted_rows: int = 0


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
