"""How one column becomes a model's variables, and how one output becomes a column.

Every column is held as floats: a category as the position of its label, and a missing value as NaN.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.model.formulas import Expression, call
from fuzzylab.model.transforms import IDENTITY, Transform


@dataclass(frozen=True, slots=True)
class Feature(ABC):
    """An input column. Its encoding, decoding, code and wording stand together in one subclass."""

    name: str

    if TYPE_CHECKING:

        @property
        def labels(self) -> tuple[str, ...]:
            """Empty unless the column is a category."""

        @property
        def transform(self) -> Transform: ...

    @property
    @abstractmethod
    def variable_names(self) -> tuple[str, ...]: ...

    @abstractmethod
    def encode(self, values: Array) -> Array:
        """The variables (..., variables) for values of any shape; NaN where there are none."""

    @abstractmethod
    def decode(self, variables: Array) -> Array:
        """The nearest values to variables shaped (..., variables)."""

    @abstractmethod
    def code(self, value: Expression) -> tuple[Expression, ...]:
        """`encode` as an expression per variable, for exported code."""

    @abstractmethod
    def describe(self) -> str:
        """A sentence on what the variables' names mean, or nothing if they need none."""


@dataclass(frozen=True, slots=True)
class NumberFeature(Feature):
    transform: Transform = IDENTITY
    labels: ClassVar[tuple[str, ...]] = ()

    @property
    def variable_names(self) -> tuple[str, ...]:
        return (self.transform.forward_text(self.name),)

    def encode(self, values: Array) -> Array:
        return self.transform.forward(values)[..., None]

    def decode(self, variables: Array) -> Array:
        return self.transform.inverse(variables[..., 0])

    def code(self, value: Expression) -> tuple[Expression, ...]:
        return (self.transform.forward_code(value),)

    def describe(self) -> str:
        return ""


@dataclass(frozen=True, slots=True)
class CategoryFeature(Feature):
    """An indicator variable for each label."""

    labels: tuple[str, ...] = ()
    transform: ClassVar[Transform] = IDENTITY

    def __post_init__(self) -> None:
        if not self.labels:
            raise FuzzyLabError(f"The category '{self.name}' needs a label.")

    @property
    def variable_names(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={label}" for label in self.labels)

    def encode(self, values: Array) -> Array:
        places = values[..., None]
        return np.where(np.isnan(places), np.nan, places == np.arange(len(self.labels)))

    def decode(self, variables: Array) -> Array:
        return variables.argmax(axis=-1).astype(float)

    def code(self, value: Expression) -> tuple[Expression, ...]:
        return tuple(call("=", value, float(place)) for place in range(len(self.labels)))

    def describe(self) -> str:
        return (
            f"A variable such as {self.variable_names[0]} is 1 where {self.name} is "
            f"{self.labels[0]}, and otherwise 0."
        )


@dataclass(frozen=True, slots=True)
class Target:
    """A column of numbers that one output predicts, within bounds in the column's units."""

    name: str
    transform: Transform = IDENTITY
    low: float | None = None
    high: float | None = None
    labels: tuple[str, ...] = field(default=(), init=False, repr=False)

    # The id of the task that predicts this kind of target.
    task: ClassVar[str] = "regression"

    def __post_init__(self) -> None:
        if self.low is not None and self.high is not None and self.low > self.high:
            raise FuzzyLabError(f"The lower bound of '{self.name}' is above its upper bound.")

    @property
    def variable_name(self) -> str:
        return self.transform.forward_text(self.name)

    @property
    def variable_names(self) -> tuple[str, ...]:
        return (self.variable_name,)

    def encode(self, values: Any) -> Any:
        return self.transform.forward(values)

    def decode(self, output: Any) -> Any:
        values = self.transform.inverse(output)
        is_bounded = self.low is not None or self.high is not None
        return np.clip(values, self.low, self.high) if is_bounded else values

    def code(self, output: Expression) -> Expression:
        """`decode` as an expression, for exported code."""
        value = self.transform.inverse_code(output)
        for function, bound in (("max", self.low), ("min", self.high)):
            value = value if bound is None else call(function, value, bound)
        return value

    def describe(self) -> str:
        """A sentence on the way back from the output, or nothing if it needs none."""
        if self.transform.is_identity:
            return ""
        back = self.transform.inverse_text("y")
        return f"The model gives y = {self.variable_name}, so {self.name} = {back}."


@dataclass(frozen=True, slots=True)
class ClassTarget(Target):
    """A column of labels. Each has an output, its logit, and their softmax is the probabilities."""

    transform: Transform = field(default=IDENTITY, init=False, repr=False)
    low: float | None = field(default=None, init=False, repr=False)
    high: float | None = field(default=None, init=False, repr=False)
    labels: tuple[str, ...] = ()

    task: ClassVar[str] = "classification"

    def __post_init__(self) -> None:
        if len(set(self.labels)) < max(len(self.labels), 2):
            raise FuzzyLabError(f"'{self.name}' needs at least two classes, each named once.")

    @property
    def variable_names(self) -> tuple[str, ...]:
        return CategoryFeature(self.name, self.labels).variable_names

    def encode(self, values: Any) -> Any:
        """From positions among the labels to indicators, shaped (..., labels)."""
        return CategoryFeature(self.name, self.labels).encode(values)

    def decode(self, output: Any) -> Any:
        """From logits, shaped (..., labels), to the position of the likeliest label, or NaN."""
        return np.where(np.isfinite(output).all(axis=-1), np.argmax(output, axis=-1), np.nan)

    def probabilities(self, logits: Array) -> Array:
        """The softmax along the last axis; NaN unless every logit is a number."""
        logits = np.where(np.isfinite(logits), logits, np.nan)
        powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return powers / powers.sum(axis=-1, keepdims=True)

    def describe(self) -> str:
        return (
            f"The model gives a score y for each class of {self.name}, and predicts the class with "
            "the highest. A class's probability is exp(y) divided by the sum of exp(y) over all "
            "the classes."
        )


def label_texts(positions: Array, labels: tuple[str, ...]) -> NDArray[np.object_]:
    """The label at each position, and empty text for NaN."""
    return np.array([*labels, ""], object)[np.nan_to_num(positions, nan=-1).astype(np.intp)]


def probability_title(label: str) -> str:
    """The heading of one class's probabilities."""
    return f"probability of {label}"


def label_number(label: str) -> float:
    """A column of numbers can be marked as a category, and formulas still read it as numbers."""
    try:
        return float(label)
    except ValueError:
        return np.nan
