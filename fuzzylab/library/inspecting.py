"""Why a model gives what it gives: one case through the rules, or a surface over its inputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzylab import inference, limits
from fuzzylab.analysis import narration, surfaces
from fuzzylab.analysis.settings import rows_at
from fuzzylab.errors import FuzzyLabError
from fuzzylab.keywords import checks_keywords
from fuzzylab.library.lookup import find_input, find_target, read_case, require_system
from fuzzylab.model import Model, System, coercion, encoding_of
from fuzzylab.model.rule_text import rule_as_text
from fuzzylab.names import position_of


@dataclass(frozen=True)
class FiredRule:
    """A rule that fires: its `position` in `system.rules`, its `text` and its `strength`.

    `shares` has its part in each output, from 0 to 1. A type-2 rule gives its upper strength.
    """

    position: int
    text: str
    strength: float
    shares: dict[str, float]


@dataclass(frozen=True)
class Explanation:
    """One case through a system. Print it for the rule viewer's sentences.

    `outputs` are by name, in the user's units, or for a classifier each label's probability.
    `rules` are those that fire, the strongest first.
    """

    outputs: dict[str, float]
    rules: tuple[FiredRule, ...]
    status: inference.Status
    text: str

    def __str__(self) -> str:
        return self.text


@checks_keywords
def explain(system: System, case: Mapping[str, Any] | Sequence[Any]) -> Explanation:
    """Say which rules produce a system's outputs for one case.

    `case` has a value or a label for each of the user's columns, by name or in order.

    Returns an `Explanation`. Raises `FuzzyLabError` if an input is missing or unknown.
    """
    system = require_system(system, "be explained by its rules")
    x = rows_at(system, read_case(system, case))[0].tolist()
    trace = inference.explain(system, x)
    encoding, strengths = encoding_of(system), trace.strengths[1]
    names = encoding.labels or [target.name for target in encoding.targets]
    fired = (
        FiredRule(
            rule,
            rule_as_text(system, system.rules[rule]),
            float(strengths[rule]),
            {name: float(o.shares[rule]) for name, o in zip(names, trace.outputs, strict=True)},
        )
        for rule in np.argsort(-strengths, kind="stable").tolist()
        if strengths[rule] > 0
    )
    outputs = dict(zip(names, narration.output_values(system, trace), strict=True))
    text = " ".join(narration.sentences(system, trace, x))
    return Explanation(outputs, tuple(fired), trace.status, text)


@checks_keywords
def surface(
    model: Model,
    x: str,
    y: str | None = None,
    output: str | None = None,
    held: Mapping[str, Any] | None = None,
    points: int = 101,
) -> surfaces.Surface:
    """Evaluate one output over the inputs `x` and `y`, or as a curve over `x` alone.

    `output` is the first by default. `held` sets other inputs by name; the rest stay in the middle
    of their ranges, or for a trained model where it has data. Each axis has `points` samples, or
    one for each label. For a classifier, `output` names the class whose probability is wanted.

    Returns a `Surface` in the user's units. Raises `FuzzyLabError` for an unknown name.
    """
    if output is not None and (labels := encoding_of(model).labels):
        target = position_of(output, labels, f"'{model.name}'", "class")
    else:
        target = find_target(model, output)
    across = find_input(model, x)
    up = None if y is None else find_input(model, y)
    if across == up:
        raise FuzzyLabError("A surface needs two different inputs.")
    if not 2 <= (points := coercion.whole_number(points, "points")) <= limits.SURFACE_POINTS:
        raise FuzzyLabError(f"'points' must be from 2 to {limits.SURFACE_POINTS:,}.")
    section = surfaces.Section(target, across, up, read_case(model, held or {}, whole=False))
    return surfaces.surface(model, section, points)
