"""How each option of a recipe is offered, and when it has a say."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from fuzzylab.learning.recipe import (
    CONSEQUENTS,
    METHODS,
    OPTIMIZER_TITLES,
    OPTIMIZERS,
    OPTIONS,
    PARTITIONS,
    Recipe,
    partitions_for,
)
from fuzzylab.learning.starts.column_terms import PLACEMENTS
from fuzzylab.model import SHAPES, Activation, Kind, System
from fuzzylab.model.shapes import GRID_SHAPES

METHOD_HINTS = {
    "auto": "A few readable Sugeno rules. It chooses their number and any log scales itself.",
    "anfis": "A Sugeno system whose terms and consequents are trained together.",
    "fbnn": "A feed-forward neural network, trained by backpropagation of errors.",
    "wang-mendel": "Mamdani rules read straight from the rows, with no training.",
    "linear": "A straight-line fit: the baseline that other models should beat.",
}
_DEFAULTS = {field.name: field.default for field in fields(Recipe)}


@dataclass(frozen=True)
class Option:
    """`choices` gives a drop-down's labels by value. `when` narrows the methods that read it."""

    label: str
    tip: str
    choices: Callable[[Recipe], Mapping[str, str]] | None = None
    when: Callable[[Recipe], bool] = lambda _: True
    whole: bool = False


def _titled(values: Iterable[str]) -> dict[str, str]:
    return {str(value): value.capitalize() for value in values}


def _starts(recipe: Recipe) -> dict[str, str]:
    titles = {**PARTITIONS, "system": "the system being edited"}
    return {value: titles[value].capitalize() for value in partitions_for(recipe.method)}


def _optimizers(recipe: Recipe) -> dict[str, str]:
    offered = [name for name in OPTIMIZERS[recipe.method] if name != "lm" or not recipe.matlab]
    return {n: OPTIMIZER_TITLES[n][0].upper() + OPTIMIZER_TITLES[n][1:] for n in offered}


def _places_terms(recipe: Recipe) -> bool:
    return recipe.partition in ("grid", "rows")


def _takes_steps(recipe: Recipe) -> bool:
    return recipe.chosen_optimizer in ("hybrid", "backprop")


def _has_momentum(recipe: Recipe) -> bool:
    return recipe.chosen_optimizer == "momentum"


OFFERED = {
    "method": Option("Method", "The kind of model to learn", lambda _: METHODS),
    "max_rules": Option("Most rules", "Auto uses no more rules than this", whole=True),
    "partition": Option("Start from", "Where the first terms and rules come from", _starts),
    "mfs": Option("Terms per input", "A category always has one per label", when=_places_terms),
    "output_mfs": Option(
        "Terms per output", "How many terms a target gets", when=_places_terms, whole=True
    ),
    "shape": Option(
        "Shape",
        "The shape of every term",
        lambda _: {name: f"{SHAPES[name].title} ({name})" for name in GRID_SHAPES},
        _places_terms,
    ),
    "placement": Option(
        "Place terms by",
        "What in the training rows decides where the terms start",
        lambda _: {value: title.capitalize() for value, title in PLACEMENTS.items()},
        _places_terms,
    ),
    "radius": Option(
        "Cluster radius",
        "As a share of each column's range; smaller gives more rules",
        when=lambda recipe: recipe.partition == "subtractive",
    ),
    "clusters": Option(
        "Clusters", "Each becomes a rule", when=lambda recipe: recipe.partition == "fcm", whole=True
    ),
    "consequent": Option(
        "Consequents",
        "Constants have far fewer parameters",
        lambda _: _titled(CONSEQUENTS),
        lambda recipe: recipe.start is None or not recipe.start.rules,
    ),
    "hidden": Option("Hidden neurons", "One count for each layer, such as 10 or 8, 4"),
    "activation": Option(
        "Hidden activation", "Of the hidden neurons", lambda _: _titled(Activation)
    ),
    "output_activation": Option(
        "Output activation", "Linear suits most targets", lambda _: _titled(Activation)
    ),
    "matlab": Option("As MATLAB", "Raw units and no regularisation, as MATLAB's anfis trains"),
    "optimizer": Option("Optimiser", "How the parameters are improved", _optimizers),
    "epochs": Option("Most epochs", "Training may end sooner, once it stops gaining", whole=True),
    "restarts": Option("Starts", "The best of this many random starts is kept", whole=True),
    "step": Option("First step", "How far the terms move in the first epoch", when=_takes_steps),
    "step_decrease": Option("Step decrease", "Applied when the error swings", when=_takes_steps),
    "step_increase": Option("Step increase", "Applied after four gains", when=_takes_steps),
    "learning_rate": Option("Learning rate", "The size of a gradient step", when=_has_momentum),
    "momentum": Option("Momentum", "The share of the last step that is kept", when=_has_momentum),
    "seed": Option("Training seed", "The same seed gives the same model", whole=True),
}


def applies(name: str, recipe: Recipe) -> bool:
    read = name in ("method", "seed", *OPTIONS[recipe.method])
    return read and OFFERED[name].when(recipe)


def refusal_to_start(recipe: Recipe, system: System | None) -> str:
    """Why the method cannot start from this system, if it cannot."""
    kind = Kind.MAMDANI if recipe.method == "wang-mendel" else Kind.SUGENO
    if system is not None and system.kind is kind:
        return ""
    return f"{METHODS[recipe.method]} needs a {kind.capitalize()} system. Open or select one first."


def value_of(name: str, recipe: Recipe) -> Any:
    """What training will use, where the recipe leaves the choice to the method."""
    return getattr(recipe, f"chosen_{name}", getattr(recipe, name))


def with_options(recipe: Recipe, **changes: Any) -> Recipe:
    """Options that lose their say go back to their defaults, so nothing hidden acts."""
    if changes.get("method", recipe.method) != recipe.method:
        return Recipe(changes["method"], recipe.seed)
    if changes.get("matlab") and recipe.optimizer == "lm":
        changes["optimizer"] = None
    if changes.get("partition", recipe.partition) != "system":
        changes |= {"start": None, "locked_terms": (), "locked_rules": ()}
    recipe = replace(recipe, **changes)
    idle: dict[str, Any] = {name: _DEFAULTS[name] for name in OFFERED if not applies(name, recipe)}
    return replace(recipe, **idle)
