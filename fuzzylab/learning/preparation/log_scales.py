"""Which columns suit a log scale, and the choice for methods that do not make their own."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.learning.preparation.samples import Samples, Scaler
from fuzzylab.learning.preparation.scaling import Scaling, Transforms, is_binary
from fuzzylab.model import IDENTITY, Encoding, Log10, NumberFeature, Transform

_LEAST_SKEWNESS = 0.75
_LEAST_SKEWNESS_REMOVED = 0.4
_LEAST_RATIO = 100
# A log keeps small values and their intervals in proportion, which is worth this much more RMSE.
_MOST_ERROR_RATIO = 1.4
_TRIAL_ROWS = 200
_RIDGES = np.logspace(-4, 1, 6)


def with_plain_logs(samples: Samples, trial: bool = True) -> tuple[Encoding, list[str]]:
    """Logs for the skewed, positive columns that span two decades, and those columns' names.

    On a linear scale most of such a column's rows would share one term, and a concentration would
    be predicted as zero. But a target stays linear if a `trial` fit predicts it much better so.
    """
    inputs, targets, names = list(samples.encoding.inputs), list(samples.encoding.targets), []
    transforms = [IDENTITY] * samples.x.shape[1]
    for k, (column, span) in enumerate(zip(inputs, samples.column_variables, strict=True)):
        if column.name in samples.open_scales and (log := _wide_log(samples.x[:, span.start])):
            inputs[k] = NumberFeature(column.name, log)
            transforms[span.start] = log
            names.append(column.name)
    for k, target in enumerate(targets):
        is_wide = target.name in samples.open_scales and _wide_log(samples.y[:, k])
        if is_wide and (not trial or _log_fits_well(samples, tuple(transforms), k)):
            targets[k] = replace(target, transform=Log10())
            names.append(target.name)
    return replace(samples.encoding, inputs=tuple(inputs), targets=tuple(targets)), names


def log_shift(column: Array) -> float | None:
    """What to add to make a column positive, in its own units; None if no log can suit it."""
    if column.min() < 0 or is_binary(column):
        return None
    return 0.0 if column.min() > 0 else float(np.quantile(column[column > 0], 0.1, method="lower"))


def deskewing_transform(column: Array) -> Transform:
    """A log for an input that is skewed and would be much less so, and otherwise the identity."""
    shift = log_shift(column)
    if shift is None:
        return IDENTITY
    # Even if no training row has it, an input of zero must still get a prediction.
    log = Log10(shift or float(column.min()) / 10)
    before, after = _skewness(column), abs(_skewness(log.forward(column)))
    helps = before > _LEAST_SKEWNESS and after < before - _LEAST_SKEWNESS_REMOVED
    return log if helps else IDENTITY


def _skewness(column: Array) -> float:
    standard = Scaler.standard(column[:, None]).forward(column[:, None])
    return float(np.mean(standard * standard * standard))


def _wide_log(column: Array) -> Transform | None:
    """The log for a skewed column, if most of it spans two decades."""
    if not 0 < _LEAST_RATIO * column.min() <= column.max():
        return None
    low, high = np.quantile(column, [0.05, 0.95])
    transform = deskewing_transform(column) if high >= _LEAST_RATIO * low else IDENTITY
    return None if transform.is_identity else transform


def _log_fits_well(samples: Samples, transforms: Transforms, target: int) -> bool:
    """Compare kernel ridge regressions of the target and of its log, in the target's units."""
    rows = np.random.default_rng(0).permutation(len(samples.x))[:_TRIAL_ROWS]
    x, y = samples.x[rows], samples.y[rows, target : target + 1]
    spectrum, basis = np.linalg.eigh(_kernel(Scaling.fit(x, transforms).forward(x)))
    inverses = [(basis / (spectrum + ridge)) @ basis.T for ridge in _RIDGES]

    def leave_one_out_error(transform: Transform) -> float:
        scaling = Scaling.fit(y, (transform,))
        standard = scaling.forward(y)
        residuals = (inverse @ standard / inverse.diagonal()[:, None] for inverse in inverses)
        predicted = scaling.inverse(standard - min(residuals, key=np.linalg.norm))
        return float(np.linalg.norm(predicted.clip(min=0) - y))

    return leave_one_out_error(Log10()) <= _MOST_ERROR_RATIO * leave_one_out_error(IDENTITY)


def _kernel(x: Array) -> Array:
    """A plane, a curve along each input, and a smooth surface over all of them."""
    inputs = x.shape[1]
    curves = sum(np.exp(-(np.subtract.outer(column, column) ** 2) / 2) for column in x.T)
    return 1 + (x @ x.T + curves) / inputs + np.exp(-squared_distances(x, x) / (4 * inputs))
