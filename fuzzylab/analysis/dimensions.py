"""A model's inputs and outputs as the user knows them: in their units, a category as one input."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzylab.inference.prediction import columns_of
from fuzzylab.model import Model, Variable
from fuzzylab.model.identity_cache import cached_by_identity

Array = NDArray[np.float64]

# Values below this share of a range are rounding noise about zero.
_NOISE = 1e-13


@dataclass(frozen=True, slots=True)
class Dimension:
    """The value of a category is the position of its label.

    `first` is the position of the first of the model's variables that stand for it.
    """

    name: str
    low: float
    high: float
    first: int = 0
    unit: str = ""
    labels: tuple[str, ...] = ()
    log_shift: float | None = None

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def variables(self) -> slice:
        return slice(self.first, self.first + (len(self.labels) or 1))

    def scaled(self, values: Any) -> Any:
        """A number as the model's variable holds it; NaN where its logarithm is undefined."""
        if self.log_shift is None:
            return values
        shifted = np.add(values, self.log_shift)
        return np.log10(np.where(shifted > 0, shifted, np.nan))

    def unscaled(self, values: Any) -> Any:
        if self.log_shift is None:
            return values
        return 10.0 ** np.minimum(values, 300.0) - self.log_shift

    def denoised(self, values: Any) -> Any:
        """For showing: the centroid of a symmetric set comes out as 1e-17, and means 0."""
        noise = _NOISE * (self.high - self.low) if self.log_shift is None else 0.0
        return np.where(np.abs(values) < noise, 0.0, values)

    def shown(self, value: float) -> float:
        """One of the model's own values, as the user should read it."""
        return float(self.denoised(self.unscaled(value)))

    def share(self, values: Any) -> Any:
        """0 at the low end and 1 at the high end, evenly on the model's scale."""
        low, high = self.scaled(self.low), self.scaled(self.high)
        return (self.scaled(values) - low) / ((high - low) or 1.0)

    def at_share(self, shares: Any) -> Any:
        low, high = self.scaled(self.low), self.scaled(self.high)
        return np.clip(self.unscaled(low + shares * (high - low)), self.low, self.high)

    def samples(self, count: int) -> Array:
        """Evenly spaced values from end to end, or every label."""
        if self.labels:
            return np.arange(len(self.labels), dtype=float)
        return self.at_share(np.linspace(0, 1, count))

    def tidy(self, value: float) -> float:
        """A value from a mouse, inside the range and with no more digits than it can mean."""
        value = min(max(value, self.low), self.high)
        if self.labels:
            return float(round(value))
        size = self.high - self.low if self.log_shift is None else value + self.log_shift
        decimals = 2 - int(np.floor(np.log10(size * 0.999))) if size > 0 else 0
        return float(min(max(round(value, decimals), self.low), self.high))

    def values_in(self, x: ArrayLike) -> Any:
        """From the model's inputs, shaped (..., variables)."""
        own = np.asarray(x, dtype=float)[..., self.variables]
        return own.argmax(axis=-1).astype(float) if self.labels else self.unscaled(own[..., 0])

    def encoded(self, values: ArrayLike) -> Array:
        """The model's own variables for the values, shaped (..., variables of this dimension)."""
        column = np.asarray(values, dtype=float)[..., None]
        if not self.labels:
            return self.scaled(column)
        return np.where(np.isnan(column), np.nan, column == np.arange(len(self.labels)))

    def moved(self, probe: tuple[float, ...], value: float) -> tuple[float, ...]:
        moved = list(probe)
        moved[self.variables] = self.encoded(value).tolist()
        return tuple(moved)


@cached_by_identity
def inputs_of(model: Model) -> tuple[Dimension, ...]:
    found: list[Dimension] = []
    for column in columns_of(model).inputs:
        first = found[-1].variables.stop if found else 0
        if column.labels:
            found.append(
                Dimension(column.name, 0, len(column.labels) - 1, first, "", column.labels)
            )
        else:
            found.append(_number(column.name, model.inputs[first], first, column.log_shift))
    return tuple(found)


@cached_by_identity
def outputs_of(model: Model) -> tuple[Dimension, ...]:
    return tuple(
        _number(target.name, model.outputs[index], index, target.log_shift)
        for index, target in enumerate(columns_of(model).targets)
    )


def settings_in(inputs: Sequence[Dimension], probe: Sequence[float]) -> tuple[float, ...]:
    """One value per input, in the user's units."""
    return tuple(float(dimension.values_in(probe)) for dimension in inputs)


def rows_at(inputs: Sequence[Dimension], settings: Sequence[ArrayLike]) -> Array:
    """The model's inputs (rows, variables) for settings that broadcast against each other."""
    shape = np.broadcast_shapes(*map(np.shape, settings))
    rows = np.empty((*shape, inputs[-1].variables.stop))
    for dimension, values in zip(inputs, settings, strict=True):
        rows[..., dimension.variables] = dimension.encoded(values)
    return rows.reshape(-1, rows.shape[-1])


def _number(column: str, variable: Variable, first: int, log_shift: float | None) -> Dimension:
    # A variable can be renamed after training, but only a plain one bears its column's name.
    name = variable.name if log_shift is None else column
    scaled = Dimension(name, variable.low, variable.high, first, variable.unit, (), log_shift)
    if log_shift is None:
        return scaled
    low, high = (
        float(f"{scaled.unscaled(max(end, -300)):.12g}") for end in (scaled.low, scaled.high)
    )
    return replace(scaled, low=low, high=high)
