"""A method of learning and its options."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from math import isfinite
from numbers import Integral, Real
from typing import Any

from fuzzylab import limits
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.starts.column_terms import PLACEMENTS
from fuzzylab.model import SHAPES, Activation, Kind, System
from fuzzylab.model.shapes import GRID_SHAPES

METHODS = {
    "auto": "Auto",
    "anfis": "ANFIS",
    "fbnn": "FBNN",
    "wang-mendel": "Wang-Mendel",
    "linear": "Linear",
}
# Tuning is a method too, but one that needs a system to start from.
_TITLES = {**METHODS, "tune": "Tuning"}
TUNABLE = {
    "inputs": "input terms",
    "outputs": "output terms",
    "consequents": "rule consequents",
    "weights": "rule weights",
    "footprints": "footprints of uncertainty",
}
PARTITIONS = {
    "grid": "a grid",
    "subtractive": "subtractive clustering",
    "fcm": "fuzzy c-means",
    "rows": "one rule per data row",
    "system": "an existing system",
}
CONSEQUENTS = ("linear", "constant")
OPTIMIZER_TITLES = {
    "lm": "Levenberg-Marquardt",
    "hybrid": "hybrid learning",
    "backprop": "backpropagation",
    "bayesian": "Bayesian regularisation",
    "momentum": "gradient descent with momentum",
    "pattern": "pattern search",
    "evolution": "differential evolution",
    "swarm": "particle swarm",
}
# Each method's optimisers, with the number of epochs that each runs at most by default.
OPTIMIZERS = {
    "anfis": {"lm": 50, "hybrid": 50, "backprop": 300},
    "fbnn": {"lm": 1000, "bayesian": 300, "momentum": 2000},
    "tune": {"pattern": 30, "evolution": 200, "swarm": 200},
}
MATLAB_EPOCHS = 10

# The fields that each method reads, besides `seed`.
OPTIONS = {
    "auto": ("max_rules",),
    "anfis": (
        *("partition", "mfs", "shape", "placement", "radius", "clusters", "consequent"),
        *("start", "locked_terms", "locked_rules", "epochs", "optimizer"),
        *("matlab", "step", "step_decrease", "step_increase"),
    ),
    "fbnn": (
        *("hidden", "activation", "output_activation", "epochs", "optimizer", "restarts"),
        *("learning_rate", "momentum"),
    ),
    "wang-mendel": ("partition", "start", "mfs", "output_mfs", "shape", "placement"),
    "linear": (),
    "tune": (
        *("partition", "start", "free", "locked_terms", "locked_rules"),
        *("epochs", "optimizer", "population"),
    ),
}


@dataclass(frozen=True, slots=True)
class Recipe:
    """None leaves a choice to the method; the `chosen_` properties give what will be used.

    `mfs` is one count, or one per input column (a category has a term per label, whatever its
    count). `locked_terms` are (variable, term) positions in `start`, counting its inputs and then
    its outputs. `locked_rules` are positions of rules whose consequents and weights stay as they
    are. `free` names the kinds of thing that tuning may change.
    """

    method: str = "auto"
    seed: int = 0
    max_rules: int = 30
    partition: str = "grid"
    mfs: int | tuple[int, ...] | None = None
    output_mfs: int = 7
    shape: str | None = None
    placement: str | None = None
    radius: float = 0.5
    clusters: int = 4
    consequent: str = "linear"
    start: System | None = None
    locked_terms: tuple[tuple[int, int], ...] = ()
    locked_rules: tuple[int, ...] = ()
    epochs: int | None = None
    optimizer: str | None = None
    matlab: bool = False
    step: float = 0.01
    step_decrease: float = 0.9
    step_increase: float = 1.1
    hidden: int | tuple[int, ...] = 10
    activation: str = "tanh"
    output_activation: str = "linear"
    restarts: int = 3
    learning_rate: float = 0.05
    momentum: float = 0.9
    free: tuple[str, ...] = ("inputs", "outputs", "consequents", "footprints")
    population: int = 30

    @staticmethod
    def of(method: str = "auto", seed: int = 0, **options: Any) -> Recipe:
        """From options as a user writes them. One that the method does not read is refused."""
        method = str(method).lower()
        check_choice("method", method, _TITLES)
        for name in options:
            if name not in OPTIONS[method]:
                known = ", ".join(OPTIONS[method]) or "none"
                raise FuzzyLabError(
                    f"'{name}' is not an option of {_TITLES[method]}. Its options are: {known}."
                )
        if isinstance(options.get("partition"), System):
            options["start"] = options.pop("partition")
        if isinstance(options.get("free"), str):
            options["free"] = [options["free"]]
        if options.get("start") is not None:
            options.setdefault("partition", "system")
        return Recipe(method, _plain(seed), **{k: _plain(v) for k, v in options.items()})

    @staticmethod
    def restored(method: str, seed: int, keywords: Mapping[str, Any]) -> Recipe:
        """From saved `keywords`, leaving out those that have no effect, as early files hold."""
        check_choice("method", method, _TITLES)
        return Recipe.of(
            method, seed, **{k: v for k, v in keywords.items() if k in OPTIONS[method]}
        )

    @property
    def keywords(self) -> dict[str, Any]:
        """Every option that takes effect, as `fl.train` takes it. All but `start` are JSON."""
        return {name: getattr(self, name) for name in OPTIONS[self.method]}

    @property
    def options(self) -> dict[str, Any]:
        """The method's options that differ from their defaults."""
        return {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if field.name in OPTIONS[self.method] and getattr(self, field.name) != field.default
        }

    @property
    def chosen_optimizer(self) -> str:
        usual = "pattern" if self.method == "tune" else "hybrid" if self.matlab else "lm"
        return self.optimizer or usual

    @property
    def chosen_epochs(self) -> int:
        if self.epochs is not None:
            return self.epochs
        if self.matlab:
            return MATLAB_EPOCHS
        return OPTIMIZERS.get(self.method, {}).get(self.chosen_optimizer, 1)

    @property
    def chosen_mfs(self) -> int | tuple[int, ...]:
        if self.mfs is not None:
            return self.mfs
        return 5 if self.method == "wang-mendel" else 3 if self.partition == "rows" else 2

    @property
    def chosen_shape(self) -> str:
        is_grid = self.method == "anfis" and self.partition == "grid"
        return self.shape or ("gbellmf" if is_grid else "gaussmf")

    @property
    def chosen_placement(self) -> str:
        return self.placement or ("deviation" if self.partition == "rows" else "range")

    @property
    def tuned_kinds(self) -> tuple[str, ...]:
        return tuple(k for k in self.free if self.start is None or k in tunable_in(self.start))

    @property
    def layers(self) -> tuple[int, ...]:
        return (self.hidden,) if isinstance(self.hidden, int) else self.hidden

    @property
    def title(self) -> str:
        """Short enough for a leaderboard."""
        if self.method == "tune":
            return f"Tuning by {OPTIMIZER_TITLES[self.chosen_optimizer]}"
        details: list[str] = []
        if self.method == "anfis":
            details = [self._start_title()]
            details += [] if self.partition == "system" else [self.consequent]
            details += ["as MATLAB"] if self.matlab else []
        elif self.method == "fbnn":
            details = [f"{_joined(self.layers, '-')} {self.activation}"]
            details += [f"{self.output_activation} output"] * (self.output_activation != "linear")
        elif self.method == "auto":
            details = [f"up to {self.max_rules} rules"] * ("max_rules" in self.options)
        elif self.method == "wang-mendel":
            details = [self._start_title()]
        if self.method in OPTIMIZERS and self.chosen_optimizer != "lm":
            details.append(self.chosen_optimizer)
        return f"{_TITLES[self.method]} {', '.join(details)}".strip()

    def describe(self) -> str:
        """A noun phrase for a methods paragraph."""
        if self.method == "auto":
            return (
                f"a Sugeno system that chose its own number of rules (at most {self.max_rules}) "
                "and its own log scales"
            )
        if self.method == "linear":
            return "a linear model fitted by least squares"
        terms = (
            f"{_joined(self.chosen_mfs, ', ')} {SHAPES[self.chosen_shape].title.lower()} "
            f"({self.chosen_shape}) terms per numeric input, placed by "
            f"{PLACEMENTS[self.chosen_placement]}"
        )
        if self.method == "wang-mendel":
            over = f"the terms of '{self.start.name}'" if self.start else terms
            return f"a Mamdani system with Wang-Mendel rules over {over}"
        trained = (
            f"trained by {OPTIMIZER_TITLES[self.chosen_optimizer]} for at most "
            f"{self.chosen_epochs:,} epochs"
        )
        if self.method == "tune" and self.start is not None:
            parts = ", ".join(TUNABLE[kind] for kind in self.tuned_kinds)
            return f"the system '{self.start.name}' with its {parts} {trained}"
        if self.method == "fbnn":
            return (
                f"a feed-forward network with {_joined(self.layers, ' and ')} {self.activation} "
                f"hidden neurons and {self.output_activation} outputs, {trained}, the best of "
                f"{self.restarts} start{'s' * (self.restarts != 1)}"
            )
        detail = {
            "subtractive": f"radius {self.radius:g}",
            "fcm": f"{self.clusters} clusters",
            "system": self.start.name if self.start else "",
        }.get(self.partition, terms)
        kind = "" if self.partition == "system" else f" with {self.consequent} consequents"
        manner = "in raw units, as MATLAB does" if self.matlab else "scaled and regularised"
        return f"an ANFIS{kind}, started from {PARTITIONS[self.partition]} ({detail}) and " + (
            f"{trained}, {manner}"
        )

    def _terms_title(self) -> str:
        return f"{_joined(self.chosen_mfs, '×')} {self.chosen_shape}"

    def _start_title(self) -> str:
        return {
            "subtractive": f"subtractive {self.radius:g}",
            "fcm": f"{self.clusters} c-means",
            "rows": f"by row, {self._terms_title()}",
            "system": f"from {self.start.name if self.start else ''}",
        }.get(self.partition, self._terms_title())

    def __post_init__(self) -> None:
        check_choice("method", self.method, _TITLES)
        check_choice("partition", self.partition, partitions_for(self.method))
        check_choice("shape", self.chosen_shape, GRID_SHAPES)
        check_choice("placement", self.chosen_placement, PLACEMENTS)
        check_choice("consequent", self.consequent, CONSEQUENTS)
        for name in ("activation", "output_activation"):
            check_choice(name, getattr(self, name), [kind.value for kind in Activation])
        if self.method in OPTIMIZERS:
            check_choice("optimizer", self.chosen_optimizer, OPTIMIZERS[self.method])
        if self.matlab and self.chosen_optimizer == "lm":
            raise FuzzyLabError("MATLAB's ANFIS uses the optimizer 'hybrid' or 'backprop'.")
        for kind in self.free:
            check_choice("free", kind, TUNABLE)
        self._check_numbers()
        self._check_start()

    def _check_numbers(self) -> None:
        check_count("seed", self.seed, 0, 2**63)
        check_count("epochs", self.chosen_epochs, 1, limits.EPOCHS)
        check_count("restarts", self.restarts, 1, limits.EPOCHS)
        check_count("population", self.population, 4, 10_000)
        check_count("output_mfs", self.output_mfs, 2, limits.TRAINED_RULES)
        for name in ("max_rules", "clusters"):
            check_count(name, getattr(self, name), 1, limits.TRAINED_RULES)
        for name, counts in (("mfs", self.chosen_mfs), ("hidden", self.hidden)):
            for count in counts if isinstance(counts, tuple) and counts else [counts]:
                check_count(name, count, 1, limits.TRAINED_RULES)
        for name in ("radius", "step", "step_decrease", "step_increase", "learning_rate"):
            value = getattr(self, name)
            if not (isinstance(value, Real) and isfinite(value) and float(value) > 0):
                raise FuzzyLabError(f"'{name}' must be a number above 0, not {value!r}.")
        if not (isinstance(self.momentum, int | float) and 0 <= self.momentum < 1):
            raise FuzzyLabError("'momentum' must be at least 0 and below 1.")

    def _check_start(self) -> None:
        if (self.partition == "system") != isinstance(self.start, System):
            raise FuzzyLabError(
                "Starting from a system needs a fuzzy system, not a name or network."
            )
        if self.start is None:
            if self.method == "tune":
                raise FuzzyLabError("Tuning needs a fuzzy system to start from.")
            if self.locked_terms or self.locked_rules:
                raise FuzzyLabError("Only the terms and rules of a starting system can be locked.")
            return
        variables = enumerate(self.start.inputs + self.start.outputs)
        terms = [(i, k) for i, variable in variables for k in range(len(variable.choices))]
        if missing := set(self.locked_terms) - set(terms):
            raise FuzzyLabError(f"'{self.start.name}' has no (variable, term) {missing.pop()}.")
        for rule in self.locked_rules:
            check_count("locked_rules", rule, 0, len(self.start.rules) - 1)


def partitions_for(method: str) -> tuple[str, ...]:
    return ("grid", "system") if method == "wang-mendel" else tuple(PARTITIONS)


def tunable_in(system: System) -> list[str]:
    """The kinds of `TUNABLE` that a system has."""
    has = {"outputs": system.kind is Kind.MAMDANI, "footprints": system.is_type2}
    return [kind for kind in TUNABLE if has.get(kind, True)]


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise FuzzyLabError(f"'{name}' must be one of {', '.join(choices)}, not {value!r}.")


def check_count(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise FuzzyLabError(
            f"'{name}' must be a whole number from {least} to {most:,}, not {value!r}."
        )


def _plain(value: Any) -> Any:
    """Lists and numpy values become the tuples and numbers that compare and serialise."""
    if isinstance(value, bool | str):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    return tuple(map(_plain, value)) if isinstance(value, Collection) else value


def _joined(counts: int | tuple[int, ...], separator: str) -> str:
    return str(counts) if isinstance(counts, int) else separator.join(map(str, counts))
