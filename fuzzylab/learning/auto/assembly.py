"""Turn fitted arrays into an ordinary Sugeno system in the user's units, with readable names."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.auto.names import Bell, label_term_names, number_term_names
from fuzzylab.learning.auto.names_within_data import name_terms_within_data
from fuzzylab.learning.auto.rule_base import RuleBase, with_ones
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.learning.preparation.scaling import Scaling, apply_transforms
from fuzzylab.model import (
    Clause,
    Consequent,
    Feature,
    NumberFeature,
    Rule,
    System,
    Term,
    Variable,
)
from fuzzylab.model.system import sugeno_system

# Inputs up to this many spans outside the data must still fire a rule.
REACH = 3.0
# A product of grades below about exp(-700) is zero in floating point.
LEAST_LOG_STRENGTH = -600.0
OTHERWISE_WEIGHT = 1e-100
ANY = "any"


def build_system(
    rules: RuleBase, samples: Samples, inputs: Scaling, targets: Scaling, most_rules: int
) -> System:
    """Make the system. `samples`, from `with_transforms`, give its names and ranges."""
    rules = rules.take(np.argsort(rules.centres[:, 0], kind="stable"))
    standard = inputs.scaler.forward(samples.x[:2000]).T
    sharpness, centres = np.zeros((2, len(rules), len(samples.inputs)))
    sharpness[:, rules.active], centres[:, rules.active] = np.abs(rules.sharpness), rules.centres
    planes = np.repeat(rules.trend[:, None], len(rules), axis=1)
    planes[:, :, [*rules.active, -1]] += rules.deviations
    weights = [1.0] * len(rules)

    if len(rules) < most_rules and _can_underflow(sharpness, centres, samples, inputs):
        fit = np.linalg.lstsq(with_ones(standard).T, rules.predict(standard).T, rcond=1e-6)[0]
        planes = np.concatenate([planes, fit.T[:, None]], axis=1)
        sharpness, centres = (np.pad(part, ((0, 1), (0, 0))) for part in (sharpness, centres))
        weights.append(OTHERWISE_WEIGHT)

    columns = [c for c in samples.encoding.inputs for _ in c.variable_names]
    variables, clauses = [], []
    for index, variable in enumerate(samples.inputs):
        centre, spread = inputs.scaler.centre[index], inputs.scaler.spread[index]
        shapes = [
            (float(spread / sharp), float(middle * spread + centre)) if sharp else None
            for sharp, middle in zip(sharpness[:, index], centres[:, index], strict=True)
        ]
        # Other programs refuse a rule that has no condition at all.
        always = [index == 0 and not own.any() for own in sharpness]
        named, own = _with_terms(variable, shapes, always, columns[index])
        variables.append(named)
        clauses.append(own)
    # A formula has no one value to be named after. A rule beyond the learnt ones is the trend.
    names = [*(f"formula {k + 1}" for k in range(len(rules))), "trend"][: len(weights)]
    outputs = tuple(
        replace(variable, consequents=_consequents(planes[k], k, inputs, targets, names))
        for k, variable in enumerate(samples.outputs)
    )
    system_rules = tuple(
        Rule(conditions, (Clause(k),) * len(outputs), weights[k])
        for k, conditions in enumerate(zip(*clauses, strict=True))
    )
    system = sugeno_system(samples.name, tuple(variables), outputs, system_rules, samples.encoding)
    return name_terms_within_data(system, samples)


def with_transforms(samples: Samples, inputs: Scaling, targets: Scaling) -> Samples:
    """Put the scalings' logs into the encoding, and apply them to the rows."""
    encoding, input_logs, target_logs = samples.encoding, inputs.logs, targets.logs
    features = tuple(
        NumberFeature(feature.name, input_logs[own[0]]) if own[0] in input_logs else feature
        for feature, own in zip(encoding.inputs, samples.column_variables, strict=True)
    )
    outputs = tuple(
        replace(target, transform=target_logs[k]) if k in target_logs else target
        for k, target in enumerate(encoding.targets)
    )
    return replace(
        samples,
        encoding=replace(encoding, inputs=features, targets=outputs),
        x=apply_transforms(samples.x, inputs.transforms),
        y=apply_transforms(samples.y, targets.transforms),
    )


def _can_underflow(sharpness: Array, centres: Array, samples: Samples, inputs: Scaling) -> bool:
    low, high = inputs.scaler.forward(np.array([samples.x.min(axis=0), samples.x.max(axis=0)]))
    farthest = np.maximum(centres - low, high - centres) + REACH * (high - low)
    return bool((-((sharpness * farthest) ** 2).sum(axis=1) / 2).max() < LEAST_LOG_STRENGTH)


def _with_terms(
    variable: Variable, shapes: list[Bell | None], always: list[bool], column: Feature
) -> tuple[Variable, list[Clause | None]]:
    """Terms from left to right for each rule's (width, centre), and each rule's clause."""
    distinct = sorted({shape for shape in shapes if shape}, key=lambda shape: shape[::-1])
    span = variable.high - variable.low or 1.0
    names = (
        label_term_names(distinct)
        if column.labels
        else number_term_names(variable, distinct, column.transform)
    )
    terms = [Term(name, "gaussmf", shape) for name, shape in zip(names, distinct, strict=True)]
    if any(always) or not terms:
        terms.append(Term(ANY, "gaussmf", (1e6 * span, variable.middle)))
    clauses = [
        Clause(distinct.index(shape)) if shape else Clause(len(distinct)) if wanted else None
        for shape, wanted in zip(shapes, always, strict=True)
    ]
    return replace(variable, terms=tuple(terms)), clauses


def _consequents(
    planes: Array, output: int, inputs: Scaling, targets: Scaling, names: list[str]
) -> tuple[Consequent, ...]:
    spread, centre = targets.scaler.spread[output], targets.scaler.centre[output]
    slopes = planes[:, :-1] * spread / inputs.scaler.spread
    offsets = planes[:, -1] * spread + centre - slopes @ inputs.scaler.centre
    return tuple(
        Consequent(name, float(offset), tuple(own.tolist()))
        for name, offset, own in zip(names, offsets, slopes, strict=True)
    )
