"""How well probabilities rank rows, and how often what they claim comes true.

`is_member` says whether each row belongs to a class, and `chances` is its probability of doing so.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array

_Z_95 = 1.959964


class RocCurve(NamedTuple):
    false_rate: Array
    true_rate: Array
    area: float


class CalibrationCurve(NamedTuple):
    """A value for each bin that is not empty. `band` is Wilson's 95% interval of `real`."""

    claimed: Array
    real: Array
    counts: NDArray[np.intp]
    band: tuple[Array, Array]


def roc_curve(is_member: NDArray[np.bool_], chances: Array) -> RocCurve | None:
    """Trace the rates as the threshold falls; None unless there are both members and others."""
    known = np.isfinite(chances)
    is_member, chances = is_member[known], chances[known]
    if is_member.all() or not is_member.any():
        return None
    # Rows that tie pass the threshold together.
    steps = np.unique(-chances, return_inverse=True)[1]
    false, true = (
        np.r_[0, np.bincount(steps, side).cumsum()] / side.sum() for side in (~is_member, is_member)
    )
    return RocCurve(false, true, float(np.diff(false) @ (true[1:] + true[:-1]) / 2))


def calibration_curve(is_member: NDArray[np.bool_], chances: Array, bins: int) -> CalibrationCurve:
    """Compare the mean probability with the share of members, in bins of equal width."""
    known = np.isfinite(chances)
    is_member, chances = is_member[known], chances[known]
    places = np.minimum((chances * bins).astype(np.intp), bins - 1)
    _, places, counts = np.unique(places, return_inverse=True, return_counts=True)
    claimed, real = (np.bincount(places, values) / counts for values in (chances, is_member))
    weight = _Z_95**2 / counts
    middle, reach = real + weight / 2, np.sqrt(weight * real * (1 - real) + weight**2 / 4)
    band = (middle - reach) / (1 + weight), (middle + reach) / (1 + weight)
    return CalibrationCurve(claimed, real, counts, band)
