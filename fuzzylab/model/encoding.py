"""How a trained model's variables derive from the user's columns."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import isfinite

from fuzzylab.errors import FuzzyLabError


@dataclass(frozen=True, slots=True)
class InputColumn:
    """A category has one indicator variable per label. A number has one variable.

    With a `log_shift`, that variable is log10(value + log_shift).
    """

    name: str
    labels: tuple[str, ...] = ()
    log_shift: float | None = None

    @property
    def variable_names(self) -> tuple[str, ...]:
        if self.labels:
            return tuple(f"{self.name}={label}" for label in self.labels)
        return (_scaled_name(self.name, self.log_shift),)


@dataclass(frozen=True, slots=True)
class TargetColumn:
    """With a `log_shift`, the output is log10(value + log_shift). Bounds are in column units."""

    name: str
    log_shift: float | None = None
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        if self.low is not None and self.high is not None and self.low > self.high:
            raise FuzzyLabError(f"The lower bound of '{self.name}' is above its upper bound.")

    @property
    def variable_name(self) -> str:
        return _scaled_name(self.name, self.log_shift)


@dataclass(frozen=True, slots=True)
class Support:
    """Where the training rows lie: within each input variable's span, and in a union of balls.

    `centres` and `radii` are measured with every span scaled to [0, 1].
    """

    lows: tuple[float, ...]
    highs: tuple[float, ...]
    centres: tuple[tuple[float, ...], ...]
    radii: tuple[float, ...]

    def __post_init__(self) -> None:
        widths = {len(self.lows), len(self.highs), *map(len, self.centres)}
        if len(widths) != 1 or not 0 < len(self.centres) == len(self.radii):
            raise FuzzyLabError("The description of the training data is incomplete.")


@dataclass(frozen=True, slots=True)
class Margin:
    """Half the width of one output's 95% interval, in the output variable's units.

    It is `widths` where the output is at `levels`, straight between them and level beyond.
    Away from the data it gains `growth` for each span of distance.
    """

    levels: tuple[float, float]
    widths: tuple[float, float]
    growth: float

    def __post_init__(self) -> None:
        if not all(isfinite(size) and size >= 0 for size in (*self.widths, self.growth)):
            raise FuzzyLabError("The width of a prediction interval must be zero or more.")


@dataclass(frozen=True, slots=True)
class Calibration:
    """A margin per output, measured for the model whose numbers have this `fingerprint`."""

    fingerprint: str
    margins: tuple[Margin, ...]


@dataclass(frozen=True, slots=True)
class Encoding:
    """Columns map to the model's variables in order. `row_marks` hash some training rows."""

    inputs: tuple[InputColumn, ...]
    targets: tuple[TargetColumn, ...]
    support: Support | None = None
    calibration: Calibration | None = None
    row_marks: tuple[int, ...] = ()

    @property
    def column_variables(self) -> list[range]:
        """The positions of each input column's variables."""
        counts = (len(column.variable_names) for column in self.inputs)
        return [range(start, end) for start, end in pairwise(accumulate(counts, initial=0))]

    def check_fits(self, inputs: int, outputs: int) -> None:
        encoded = sum(len(column.variable_names) for column in self.inputs)
        if (encoded, len(self.targets)) != (inputs, outputs):
            raise FuzzyLabError("The encoding of columns does not match the model's variables.")


def _scaled_name(name: str, log_shift: float | None) -> str:
    if log_shift is None:
        return name
    return f"log10({name}{log_shift:+g})" if log_shift else f"log10({name})"
