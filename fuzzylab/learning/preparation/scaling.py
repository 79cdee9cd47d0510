"""Standardised coordinates for columns that may be on a log scale."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array
from fuzzylab.learning.preparation.samples import Scaler
from fuzzylab.model import IDENTITY, Log10, Transform

# One for each column.
Transforms = tuple[Transform, ...]

# The square of a wild prediction must still be finite.
_MOST_DECADES = 150


@dataclass(frozen=True, eq=False)
class Scaling:
    """Applies each column's transform, and then standardises it. Values are (rows, columns)."""

    transforms: Transforms
    scaler: Scaler

    @staticmethod
    def fit(values: Array, transforms: Transforms | None = None) -> Scaling:
        """Give `values` zero mean and unit spread. Without `transforms`, every scale is linear."""
        transforms = transforms or (IDENTITY,) * values.shape[1]
        variables = apply_transforms(values, transforms)
        standard = Scaler.standard(variables)
        # Standardising a rare label would put its rows very far from all the others.
        spread = np.where(is_binary(variables), np.ptp(variables, axis=0) / 2, standard.spread)
        return Scaling(transforms, Scaler(standard.centre, np.where(spread > 0, spread, 1.0)))

    def forward(self, values: Array) -> Array:
        return self.scaler.forward(apply_transforms(values, self.transforms))

    def inverse(self, standard: Array) -> Array:
        values = self.scaler.inverse(standard)
        for index, log in self.logs.items():
            values[:, index] = log.inverse(np.minimum(values[:, index], _MOST_DECADES))
        return values

    def inverse_derivative(self, values: Array) -> Array:
        """How much each value changes for a unit step of its standardised form."""
        derivative = np.ones_like(values) * self.scaler.spread
        for index, log in self.logs.items():
            derivative[:, index] *= np.log(10) * (values[:, index] + log.shift)
        return derivative

    @property
    def logs(self) -> dict[int, Log10]:
        """The transforms of the columns on a log scale, by index."""
        return {k: own for k, own in enumerate(self.transforms) if isinstance(own, Log10)}


def apply_transforms(values: Array, transforms: Transforms) -> Array:
    """Transform each column. A value outside a transform's domain counts as the least within it."""
    variables = values.copy()
    for index, transform in enumerate(transforms):
        if not transform.is_identity:
            least = np.nextafter(transform.floor, np.inf)
            variables[:, index] = transform.forward(np.maximum(values[:, index], least))
    return variables


def is_binary(values: Array) -> NDArray[np.bool_]:
    """Whether each column has at most two distinct values."""
    return ((values == values.min(axis=0)) | (values == values.max(axis=0))).all(axis=0)
