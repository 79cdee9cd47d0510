"""Log scales for the methods that do not choose their own."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.learning.auto.scales import input_shifts
from fuzzylab.learning.samples import Samples
from fuzzylab.model import Encoding
from fuzzylab.model.shapes import Array

_LEAST_RATIO = 100


def with_plain_logs(samples: Samples) -> tuple[Encoding, list[str]]:
    """Logs for the skewed, positive columns that span two decades, and those columns' names.

    On a linear scale most of such a column's rows would share one term, and a concentration would
    be predicted as zero.
    """
    inputs, targets, names = list(samples.encoding.inputs), list(samples.encoding.targets), []
    for k, (column, span) in enumerate(zip(inputs, samples.column_variables, strict=True)):
        if column.name in samples.open_scales and (shift := _shift(samples.x[:, span.start])):
            inputs[k] = replace(column, log_shift=shift)
            names.append(column.name)
    for k, target in enumerate(targets):
        if target.name in samples.open_scales and _shift(samples.y[:, k]):
            targets[k] = replace(target, log_shift=0.0)
            names.append(target.name)
    return Encoding(tuple(inputs), tuple(targets)), names


def _shift(values: Array) -> float | None:
    if not 0 < _LEAST_RATIO * values.min() <= values.max():
        return None
    low, high = np.quantile(values, [0.05, 0.95])
    return input_shifts(values[:, None], [True])[0] if high >= _LEAST_RATIO * low else None
