"""Auto trains on dimensionless columns, so that the user's units cannot change the model."""

from __future__ import annotations

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.preparation.samples import Scaler
from fuzzylab.learning.preparation.scaling import Scaling
from fuzzylab.model import Log10


def remove_units(values: Array) -> tuple[Array, Array]:
    """Divide each column by its largest magnitude, and return the result and those units.

    Rounding to about nine digits of the column's span gives the very same numbers whatever the
    user's units were. Otherwise training would magnify the last bits into a different model.
    """
    units = np.abs(values).max(axis=0)
    units[units == 0] = 1.0
    fractions, exponents = np.frexp(values / units)
    bits = 28 - np.round(np.log2(np.maximum(np.ptp(values, axis=0) / units, 1e-9))).astype(int)
    return np.ldexp(np.round(np.ldexp(fractions, bits)), exponents - bits), units


def restore_units(scaling: Scaling, units: Array) -> Scaling:
    """Make the scaling that gives the same coordinates for values `units` times as large."""
    transforms, scaler = list(scaling.transforms), scaling.scaler
    centre, spread = scaler.centre * units, scaler.spread * units
    for k, log in scaling.logs.items():
        transforms[k] = Log10(float(log.shift * units[k]))
        centre[k], spread[k] = scaler.centre[k] + Log10().forward(units[k]), scaler.spread[k]
    return Scaling(tuple(transforms), Scaler(centre, spread))
