"""Turn fitted arrays into an ordinary Sugeno system in the user's units, with readable names."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.auto.names import Bell, label_term_names, number_term_names, value_names
from fuzzylab.learning.auto.rule_base import RuleBase, with_ones
from fuzzylab.learning.auto.scales import Frame, logged
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.model import (
    Clause,
    Consequent,
    Feature,
    Log10,
    NumberFeature,
    Rule,
    System,
    Term,
    Transform,
    Variable,
)
from fuzzylab.model.system import sugeno_system

# Inputs up to this many spans outside the data must still fire a rule.
REACH = 3.0
# A product of grades below about exp(-700) is zero in floating point.
LEAST_LOG_STRENGTH = -600.0
OTHERWISE_WEIGHT = 1e-100
ANY = "any"


def assembled(
    rules: RuleBase, samples: Samples, inputs: Frame, targets: Frame, most_rules: int
) -> System:
    """`samples`, already `rescaled`, give the names and ranges; the frames are the rules' own."""
    rules = rules.taking(np.argsort(rules.centres[:, 0], kind="stable"))
    standard = inputs.scale.forward(samples.x[:2000]).T
    sharpness, centres = np.zeros((2, len(rules), len(samples.inputs)))
    sharpness[:, rules.active], centres[:, rules.active] = np.abs(rules.sharpness), rules.centres
    planes = np.repeat(rules.trend[:, None], len(rules), axis=1)
    planes[:, :, [*rules.active, -1]] += rules.deviations
    weights = [1.0] * len(rules)

    if len(rules) < most_rules and _can_fall_silent(sharpness, centres, samples, inputs):
        fit = np.linalg.lstsq(with_ones(standard).T, rules.predicted(standard).T, rcond=1e-6)[0]
        planes = np.concatenate([planes, fit.T[:, None]], axis=1)
        sharpness, centres = (np.pad(part, ((0, 1), (0, 0))) for part in (sharpness, centres))
        weights.append(OTHERWISE_WEIGHT)

    columns = [c for c in samples.encoding.inputs for _ in c.variable_names]
    variables, clauses = [], []
    for index, variable in enumerate(samples.inputs):
        centre, spread = inputs.scale.centre[index], inputs.scale.spread[index]
        shapes = [
            (float(spread / sharp), float(middle * spread + centre)) if sharp else None
            for sharp, middle in zip(sharpness[:, index], centres[:, index], strict=True)
        ]
        # Other programs refuse a rule that has no condition at all.
        always = [index == 0 and not own.any() for own in sharpness]
        named, own = _with_terms(variable, shapes, always, columns[index])
        variables.append(named)
        clauses.append(own)
    shares = rules.shares(standard)
    levels = targets.scale.inverse(shares @ rules.predicted(standard).T / shares.sum(1)[:, None])
    names = [
        _consequent_names(v, levels[:, k], len(weights), samples.encoding.targets[k].transform)
        for k, v in enumerate(samples.outputs)
    ]
    outputs = tuple(
        replace(variable, consequents=_consequents(planes[k], k, inputs, targets, names[k]))
        for k, variable in enumerate(samples.outputs)
    )
    listed = tuple(
        Rule(conditions, (Clause(k),) * len(outputs), weights[k])
        for k, conditions in enumerate(zip(*clauses, strict=True))
    )
    return sugeno_system(samples.name, tuple(variables), outputs, listed, samples.encoding)


def rescaled(samples: Samples, inputs: Frame, targets: Frame) -> Samples:
    """With the frames' log scales in the encoding and the rows."""
    encoding = samples.encoding
    columns = tuple(
        column
        if (shift := inputs.shifts[own[0]]) is None
        else NumberFeature(column.name, Log10(shift))
        for column, own in zip(encoding.inputs, samples.column_variables, strict=True)
    )
    outputs = tuple(
        target if shift is None else replace(target, transform=Log10(shift))
        for target, shift in zip(encoding.targets, targets.shifts, strict=True)
    )
    return replace(
        samples,
        encoding=replace(encoding, inputs=columns, targets=outputs),
        x=logged(samples.x, inputs.shifts),
        y=logged(samples.y, targets.shifts),
    )


def _can_fall_silent(sharpness: Array, centres: Array, samples: Samples, inputs: Frame) -> bool:
    low, high = inputs.scale.forward(np.array([samples.x.min(axis=0), samples.x.max(axis=0)]))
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


def _consequent_names(
    output: Variable, levels: Array, count: int, transform: Transform
) -> list[str]:
    """`levels` are the mean output where each rule fires; a rule beyond them is the trend."""
    names = value_names("around", levels.tolist(), output.high - output.low or 1.0, transform)
    return [*names, "trend"][:count]


def _consequents(
    planes: Array, output: int, inputs: Frame, targets: Frame, names: list[str]
) -> tuple[Consequent, ...]:
    spread, centre = targets.scale.spread[output], targets.scale.centre[output]
    slopes = planes[:, :-1] * spread / inputs.scale.spread
    offsets = planes[:, -1] * spread + centre - slopes @ inputs.scale.centre
    return tuple(
        Consequent(name, float(offset), tuple(own.tolist()))
        for name, offset, own in zip(names, offsets, slopes, strict=True)
    )
