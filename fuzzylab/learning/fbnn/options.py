"""The options of a feed-forward network."""

from __future__ import annotations

from dataclasses import dataclass

from fuzzylab import limits
from fuzzylab.learning.option_values import Count, Counts, Number, OneOf, when
from fuzzylab.learning.options import (
    Options,
    describe_training,
    epochs_option,
    join_counts,
    optimizer_option,
    option,
)
from fuzzylab.model import Activation
from fuzzylab.phrases import counted

OPTIMIZERS = {
    "lm": "Levenberg-Marquardt",
    "bayesian": "Bayesian regularisation",
    "momentum": "gradient descent with momentum",
}
_EPOCHS = {"lm": 1000, "bayesian": 300, "momentum": 2000}
_ACTIVATIONS = OneOf({kind.value: kind.value for kind in Activation})
_HAS_MOMENTUM = when("optimizer", "momentum")


@dataclass(frozen=True, kw_only=True)
class NetworkOptions(Options):
    hidden: int | tuple[int, ...] = option(
        "Hidden neurons",
        "One count of neurons for each layer",
        Counts(Count(1, limits.TRAINED_RULES)),
        10,
    )
    activation: str = option("Hidden activation", "Of the hidden neurons", _ACTIVATIONS, "tanh")
    output_activation: str = option(
        "Output activation", "Linear suits most targets", _ACTIVATIONS, "linear"
    )
    optimizer: str = optimizer_option(OneOf(OPTIMIZERS), "lm")
    epochs: int = epochs_option(lambda o: _EPOCHS[o.optimizer])
    restarts: int = option(
        "Starts", "The best of this many random starts is kept", Count(1, limits.EPOCHS), 3
    )
    learning_rate: float = option(
        "Learning rate", "The size of a gradient step", Number(), 0.05, _HAS_MOMENTUM
    )
    momentum: float = option(
        "Momentum",
        "The share of the last step that is kept",
        Number(share=True),
        0.9,
        _HAS_MOMENTUM,
    )

    @property
    def layers(self) -> tuple[int, ...]:
        return (self.hidden,) if isinstance(self.hidden, int) else self.hidden

    def title_details(self) -> list[str]:
        return [
            f"{join_counts(self.hidden, '-')} {self.activation}",
            *[f"{self.output_activation} output"] * (self.output_activation != "linear"),
            *[self.optimizer] * (self.optimizer != "lm"),
        ]

    def describe(self) -> str:
        return (
            f"a feed-forward network with {join_counts(self.hidden, ' and ')} {self.activation} "
            f"hidden neurons and {self.output_activation} outputs, "
            f"{describe_training(OPTIMIZERS[self.optimizer], self.epochs)}, the best of "
            f"{counted(self.restarts, 'start')}"
        )
