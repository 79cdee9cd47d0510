"""The result of training."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from fuzzylab.arrays import Array
from fuzzylab.data.dataset import Dataset
from fuzzylab.data.metrics import Metrics, score
from fuzzylab.data.table import Rows
from fuzzylab.inference.columns import read_targets
from fuzzylab.inference.prediction import predict
from fuzzylab.learning.recipe import Recipe
from fuzzylab.model import Model, encoding_of


@dataclass(frozen=True, eq=False)
class Scored:
    """0-based rows of the data set, with (rows, targets) values in the columns' units."""

    rows: Rows
    measured: Array
    predicted: Array

    def __post_init__(self) -> None:
        # Scored now, in the trainer's thread, and not when the window first asks.
        _ = self.metrics

    @staticmethod
    def of(model: Model, dataset: Dataset, rows: Rows) -> Scored:
        table = dataset.table.take(rows)
        measured = read_targets(encoding_of(model), table)
        return Scored(rows, measured, predict(model, table) if len(rows) else measured)

    @cached_property
    def metrics(self) -> tuple[Metrics, ...]:
        """One per target."""
        return tuple(map(score, self.measured.T, self.predicted.T))


@dataclass(frozen=True, eq=False)
class Fit:
    """`history` has the RMSE by epoch, in the target's units, under "train" and "check".

    `start` is the system before training, for the methods that have one. `split` completes "The
    test rows were …". `dropped_columns` maps each column left out unasked to the reason.
    """

    model: Model
    recipe: Recipe
    train: Scored = field(repr=False)
    test: Scored = field(repr=False)
    history: Mapping[str, Sequence[float]] = field(repr=False)
    parameters: int
    start: Model | None = field(default=None, repr=False)
    data_name: str = ""
    split: str = ""
    dropped_rows: tuple[int, ...] = field(default=(), repr=False)
    dropped_columns: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.recipe.title

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(target.name for target in encoding_of(self.model).targets)

    @property
    def metrics(self) -> dict[str, dict[str, Metrics]]:
        """By "train" and, if rows were set aside, "test"; then by target."""
        return {
            name: dict(zip(self.targets, part.metrics, strict=True))
            for name, part in (("train", self.train), ("test", self.test))
            if len(part.rows)
        }
