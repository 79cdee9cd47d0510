"""What training measured about a model. None of it changes the model's outputs."""

from __future__ import annotations

from dataclasses import dataclass
from math import isfinite

from fuzzylab.errors import FuzzyLabError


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
class TrainingRecord:
    """`row_hashes` are short hashes of some training rows, by which training again knows them."""

    support: Support | None = None
    calibration: Calibration | None = None
    row_hashes: tuple[int, ...] = ()
