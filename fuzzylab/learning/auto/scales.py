"""Log scales, and the standardised coordinates in which Auto works."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.preparation.samples import Scaler

# For each column, the number added before taking log10, or None for a linear scale.
Shifts = tuple[float | None, ...]

LEAST_SKEW = 0.75
LEAST_SKEW_REMOVED = 0.4


@dataclass(frozen=True, eq=False)
class Frame:
    """Maps values to their logs where there is a shift, and then to unit spread."""

    shifts: Shifts
    scale: Scaler

    @staticmethod
    def of(values: Array, shifts: Shifts) -> Frame:
        scaled = logged(values, shifts)
        standard = Scaler.standard(scaled)
        # Standardising a rare label would put its rows very far from all the others.
        spread = np.where(two_valued(scaled), np.ptp(scaled, axis=0) / 2, standard.spread)
        return Frame(shifts, Scaler(standard.centre, np.where(spread > 0, spread, 1.0)))

    def for_units(self, units: Array) -> Frame:
        """The same map, for values that are `units` times as large."""
        is_log = np.array([shift is not None for shift in self.shifts])
        centre = np.where(is_log, self.scale.centre + np.log10(units), self.scale.centre * units)
        shifts = tuple(s and float(s * unit) for s, unit in zip(self.shifts, units, strict=True))
        return Frame(shifts, Scaler(centre, self.scale.spread * np.where(is_log, 1.0, units)))

    def forward(self, values: Array) -> Array:
        return self.scale.forward(logged(values, self.shifts))

    def inverse(self, standard: Array) -> Array:
        values = self.scale.inverse(standard)
        for index, shift in enumerate(self.shifts):
            if shift is not None:
                values[:, index] = 10 ** np.minimum(values[:, index], 150) - shift
        return values

    def stretch(self, values: Array) -> Array:
        """How much each value changes for a unit step of its standardised form."""
        stretch = np.ones_like(values) * self.scale.spread
        for index, shift in enumerate(self.shifts):
            if shift is not None:
                stretch[:, index] *= np.log(10) * (values[:, index] + shift)
        return stretch


def unitless(values: Array) -> tuple[Array, Array]:
    """Each column over its largest magnitude, and those units.

    Rounding to about nine digits of the column's span gives the very same numbers whatever the
    user's units were. Otherwise training would magnify the last bits into a different model.
    """
    units = np.abs(values).max(axis=0)
    units[units == 0] = 1.0
    fractions, exponents = np.frexp(values / units)
    bits = 28 - np.round(np.log2(np.maximum(np.ptp(values, axis=0) / units, 1e-9))).astype(int)
    return np.ldexp(np.round(np.ldexp(fractions, bits)), exponents - bits), units


def logged(values: Array, shifts: Shifts) -> Array:
    result = values.copy()
    for index, shift in enumerate(shifts):
        if shift is not None:
            result[:, index] = np.log10(np.maximum(values[:, index] + shift, 1e-300))
    return result


def two_valued(values: Array) -> Array:
    return ((values == values.min(axis=0)) | (values == values.max(axis=0))).all(axis=0)


def log_shift(column: Array) -> float | None:
    """What makes a column positive, if a log suits it at all. It follows the column's units."""
    if column.min() < 0 or two_valued(column):
        return None
    return 0.0 if column.min() > 0 else float(np.quantile(column[column > 0], 0.1, method="lower"))


def input_shifts(x: Array, is_open: Sequence[bool]) -> Shifts:
    """Shifts for the skewed columns that a log would straighten."""
    return tuple(
        _straightening_shift(column) if free else None
        for column, free in zip(x.T, is_open, strict=True)
    )


def _straightening_shift(column: Array) -> float | None:
    shift = log_shift(column)
    if shift is None:
        return None
    # Even if no training row has it, an input of zero must still get a prediction.
    shift = shift or float(column.min()) / 10
    skew, left = _skew(column), abs(_skew(np.log(column + shift)))
    return shift if skew > LEAST_SKEW and left < skew - LEAST_SKEW_REMOVED else None


def _skew(column: Array) -> float:
    standard = Scaler.standard(column[:, None]).forward(column[:, None])
    return float(np.mean(standard * standard * standard))
