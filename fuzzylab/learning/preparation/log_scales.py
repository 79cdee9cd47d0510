"""Log scales for the methods that do not choose their own."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.learning.auto.scales import Frame, Shifts, input_shifts
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.model import Encoding, Log10, NumberFeature

_LEAST_RATIO = 100
# A log keeps small values and their intervals in proportion, which is worth this much more RMSE.
_DEAREST_LOG = 1.4
_TRIAL_ROWS = 200
_RIDGES = np.logspace(-4, 1, 6)


def with_plain_logs(samples: Samples, trial: bool = True) -> tuple[Encoding, list[str]]:
    """Logs for the skewed, positive columns that span two decades, and those columns' names.

    On a linear scale most of such a column's rows would share one term, and a concentration would
    be predicted as zero. But a target stays linear if a `trial` fit predicts it much better so.
    """
    inputs, targets, names = list(samples.encoding.inputs), list(samples.encoding.targets), []
    shifts: list[float | None] = [None] * samples.x.shape[1]
    for k, (column, span) in enumerate(zip(inputs, samples.column_variables, strict=True)):
        if column.name in samples.open_scales and (shift := _shift(samples.x[:, span.start])):
            inputs[k] = NumberFeature(column.name, Log10(shift))
            shifts[span.start] = shift
            names.append(column.name)
    for k, target in enumerate(targets):
        is_wide = target.name in samples.open_scales and _shift(samples.y[:, k])
        if is_wide and (not trial or _log_pays(samples, tuple(shifts), k)):
            targets[k] = replace(target, transform=Log10())
            names.append(target.name)
    return replace(samples.encoding, inputs=tuple(inputs), targets=tuple(targets)), names


def _shift(values: Array) -> float | None:
    if not 0 < _LEAST_RATIO * values.min() <= values.max():
        return None
    low, high = np.quantile(values, [0.05, 0.95])
    return input_shifts(values[:, None], [True])[0] if high >= _LEAST_RATIO * low else None


def _log_pays(samples: Samples, shifts: Shifts, target: int) -> bool:
    """Compares kernel ridge regressions of the target and of its log, in the target's units."""
    rows = np.random.default_rng(0).permutation(len(samples.x))[:_TRIAL_ROWS]
    x, y = samples.x[rows], samples.y[rows, target : target + 1]
    spectrum, basis = np.linalg.eigh(_kernel(Frame.of(x, shifts).forward(x)))
    inverses = [(basis / (spectrum + ridge)) @ basis.T for ridge in _RIDGES]

    def left_out_error(frame: Frame) -> float:
        standard = frame.forward(y)
        residuals = (inverse @ standard / inverse.diagonal()[:, None] for inverse in inverses)
        predicted = frame.inverse(standard - min(residuals, key=np.linalg.norm))
        return float(np.linalg.norm(predicted.clip(min=0) - y))

    logged, plain = (left_out_error(Frame.of(y, (shift,))) for shift in (0.0, None))
    return logged <= _DEAREST_LOG * plain


def _kernel(x: Array) -> Array:
    """A plane, a curve along each input, and a smooth surface over all of them."""
    inputs = x.shape[1]
    curves = sum(np.exp(-(np.subtract.outer(column, column) ** 2) / 2) for column in x.T)
    return 1 + (x @ x.T + curves) / inputs + np.exp(-squared_distances(x, x) / (4 * inputs))
