"""The options of ANFIS."""

from __future__ import annotations

from dataclasses import dataclass

from fuzzylab import limits
from fuzzylab.learning.option_values import Condition, Count, Number, OneOf, Switch, when
from fuzzylab.learning.options import describe_training, epochs_option, optimizer_option, option
from fuzzylab.learning.starts import options as starts

PARTITIONS = {
    "grid": "a grid",
    "subtractive": "subtractive clustering",
    "fcm": "fuzzy c-means",
    "rows": "one rule per data row",
}
CONSEQUENTS = {"linear": "linear", "constant": "constant"}
OPTIMIZERS = {
    "lm": "Levenberg-Marquardt",
    "hybrid": "hybrid learning",
    "backprop": "backpropagation",
}
_EPOCHS, _MATLAB_EPOCHS = {"lm": 50, "hybrid": 50, "backprop": 300}, 10

_PLACES_TERMS = when("partition", "grid", "rows")
_TAKES_STEPS = when("optimizer", "hybrid", "backprop")
_MAKES_RULES = Condition(
    "rules that ANFIS makes, not a system's own", lambda o: not (o.start and o.start.rules)
)
_IS_REGULARISED = Condition("'matlab' to be off", lambda o: not o.matlab)


@dataclass(frozen=True, kw_only=True)
class AnfisOptions(starts.PartitionOptions):
    partition: str = starts.partition_option(PARTITIONS)
    mfs: int | tuple[int, ...] = starts.mfs_option(
        lambda o: 3 if o.partition == "rows" else 2, _PLACES_TERMS
    )
    shape: str = starts.shape_option(
        lambda o: "gaussmf" if o.partition == "rows" else "gbellmf", _PLACES_TERMS
    )
    placement: str = starts.placement_option(
        lambda o: "deviation" if o.partition == "rows" else "range", _PLACES_TERMS
    )
    radius: float = option(
        "Cluster radius",
        "As a share of each column's range; smaller gives more rules",
        Number(),
        0.5,
        when("partition", "subtractive"),
    )
    clusters: int = option(
        "Clusters",
        "Each cluster becomes a rule",
        Count(1, limits.TRAINED_RULES),
        4,
        when("partition", "fcm"),
    )
    consequent: str = option(
        "Consequents",
        "Constants have far fewer parameters",
        OneOf(CONSEQUENTS),
        "linear",
        _MAKES_RULES,
    )
    locked_terms: tuple[tuple[int, int], ...] = starts.locked_terms_option()
    locked_rules: tuple[int, ...] = starts.locked_rules_option()
    matlab: bool = option(
        "As MATLAB", "Raw units and no regularisation, as MATLAB's anfis trains", Switch(), False
    )
    optimizer: str = optimizer_option(
        OneOf(OPTIMIZERS, {"lm": _IS_REGULARISED}), lambda o: "hybrid" if o.matlab else "lm"
    )
    epochs: int = epochs_option(lambda o: _MATLAB_EPOCHS if o.matlab else _EPOCHS[o.optimizer])
    step: float = option(
        "First step", "How far the terms move in the first epoch", Number(), 0.01, _TAKES_STEPS
    )
    step_decrease: float = option(
        "Step decrease", "The step's factor when the error swings", Number(), 0.9, _TAKES_STEPS
    )
    step_increase: float = option(
        "Step increase", "The step's factor after four gains", Number(), 1.1, _TAKES_STEPS
    )

    @property
    def uses_raw_units(self) -> bool:
        return self.matlab

    def title_details(self) -> list[str]:
        return [
            self.start_title(),
            *[self.consequent] * (self.start is None),
            *["as MATLAB"] * self.matlab,
            *[self.optimizer] * (self.optimizer != "lm"),
        ]

    def start_title(self) -> str:
        if self.partition == "subtractive":
            return f"subtractive {self.radius:g}"
        if self.partition == "fcm":
            return f"{self.clusters} c-means"
        return "by row, " * (self.partition == "rows") + super().start_title()

    def describe(self) -> str:
        if self.start is not None:
            origin = f", started from an existing system ({self.start.name})"
        else:
            origin = (
                f" with {self.consequent} consequents, started from {PARTITIONS[self.partition]} "
                f"({self.describe_terms()})"
            )
        training = describe_training(OPTIMIZERS[self.optimizer], self.epochs)
        manner = "in raw units, as MATLAB does" if self.matlab else "scaled and regularised"
        return f"an ANFIS{origin} and {training}, {manner}"

    def describe_terms(self) -> str:
        if self.partition == "subtractive":
            return f"radius {self.radius:g}"
        return f"{self.clusters} clusters" if self.partition == "fcm" else super().describe_terms()

    def crowding_warning(self) -> str:
        if not self.matlab:
            return super().crowding_warning()
        return (
            "More parameters than rows, and nothing restrains them: expect a close fit to the "
            "training rows and large errors on new ones."
        )
