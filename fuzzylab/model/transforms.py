"""The scales on which a model can see a column of numbers."""

from __future__ import annotations

from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model.formulas import Expression, call

# Ten to any larger power overflows in the arithmetic that follows.
_MOST_DECADES = 300.0


@dataclass(frozen=True, slots=True)
class Transform:
    """The identity. A subclass overrides each direction's numbers, code and wording together."""

    @property
    def is_identity(self) -> bool:
        return self == IDENTITY

    @property
    def floor(self) -> float:
        """Only values above this can be transformed."""
        return -np.inf

    def forward(self, values: Any) -> Any:
        """From the column's units to the variable's; NaN at and below the `floor`."""
        return values

    def inverse(self, values: Any) -> Any:
        return values

    def forward_code(self, value: Expression) -> Expression:
        return value

    def inverse_code(self, value: Expression) -> Expression:
        return value

    def forward_text(self, name: str) -> str:
        """Also the name of the column's variable."""
        return name

    def inverse_text(self, name: str) -> str:
        return name


IDENTITY = Transform()


@dataclass(frozen=True, slots=True)
class Log10(Transform):
    """log10(value + shift). The shift makes room for zeros."""

    shift: float = 0.0

    def __post_init__(self) -> None:
        if not isfinite(self.shift):
            raise FuzzyLabError("The shift of a log scale must be a finite number.")

    @property
    def floor(self) -> float:
        return 0.0 - self.shift

    def forward(self, values: Any) -> Any:
        shifted = np.add(values, self.shift)
        return np.log10(np.where(shifted > 0, shifted, np.nan))

    def inverse(self, values: Any) -> Any:
        return 10.0 ** np.minimum(values, _MOST_DECADES) - self.shift

    def forward_code(self, value: Expression) -> Expression:
        return call("log10", call("+", value, self.shift) if self.shift else value)

    def inverse_code(self, value: Expression) -> Expression:
        power = call("^", 10.0, call("min", value, _MOST_DECADES))
        return call("-", power, self.shift) if self.shift else power

    def forward_text(self, name: str) -> str:
        return f"log10({name}{self.shift:+g})" if self.shift else f"log10({name})"

    def inverse_text(self, name: str) -> str:
        sign = "−" if self.shift > 0 else "+"
        return f"10^{name} {sign} {abs(self.shift):g}" if self.shift else f"10^{name}"
