"""The tables that generated code holds, in no particular language."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.inference import exact
from fuzzylab.inference.engine import engine_of
from fuzzylab.inference.grading import GREATEST_LAG
from fuzzylab.inference.mamdani import MamdaniOutputs
from fuzzylab.inference.output_sets import OutputSets, knots_of
from fuzzylab.inference.rule_arrays import rule_arrays
from fuzzylab.inference.sampled import Sampled
from fuzzylab.model import SHAPES, Clause, Connective, Model, Network, System, Variable
from fuzzylab.model.rules import HEDGES

_HEDGE_WORDS = {power: f"{word} " for word, power in HEDGES.items()} | {1.0: ""}


@dataclass(frozen=True)
class ClauseRow:
    """`lower` is a type-2 term's peak, scale and lags."""

    text: str
    variable: int
    shape: str
    parameters: tuple[float, ...]
    power: float
    negated: bool
    lower: tuple[float, ...]


@dataclass(frozen=True)
class RuleRow:
    """Indices into the table of conditions and into each output's table; -1 for none."""

    text: str
    conditions: list[int]
    conclusions: list[int]
    weight: float
    is_or: bool


@dataclass(frozen=True)
class Conclusion:
    """`grades` (bounds, points) are those at the output's points from `first` on."""

    clause: ClauseRow
    first: int
    grades: Array
    has_area: bool


@dataclass(frozen=True)
class FuzzyOutput:
    """An exact output has knots, and its points are those of its terms of zero width."""

    points: list[float]
    knots: list[float]
    conclusions: list[Conclusion]


def facts_about(model: Model) -> dict[str, Any]:
    facts = {"model": model, "encoding": model.encoding, "is_network": isinstance(model, Network)}
    if isinstance(model, Network):
        return facts | {"activations": {str(layer.activation) for layer in model.layers}}
    with np.errstate(all="ignore"):
        return facts | _system_facts(model.systems[0])


def _system_facts(system: System) -> dict[str, Any]:
    columns = rule_arrays(system.rules).conditions
    conditions = [
        _clause_row(system.inputs[i], i, clause)
        for i, column in enumerate(columns)
        for clause in column.clauses
    ]
    stage = engine_of(system).outputs
    outputs, merges_rules = [], False
    if isinstance(stage, MamdaniOutputs):
        outputs = [FuzzyOutput([], [], [])] * len(system.outputs)
        for index, (sets, defuzzify) in stage.concluded.items():
            outputs[index], merges_rules = _fuzzy_output(sets, defuzzify), sets.merges_rules
    graded = conditions + [
        c.clause for output in outputs if output.knots for c in output.conclusions
    ]
    shapes = [SHAPES[name] for name in dict.fromkeys(row.shape for row in graded)]
    rules = _rule_rows(system)
    return {
        "conditions": conditions,
        "rules": rules,
        "has_or": any(rule.is_or for rule in rules),
        "shapes": shapes,
        "helpers": {name for shape in shapes for name in re.findall(r"(\w+)\(", shape.code)},
        "has_hedges": any(row.power != 1 for row in graded),
        "has_not": any(row.negated for row in graded),
        "type2": system.is_type2,
        "fuzzy_outputs": outputs,
        "merges_rules": merges_rules,
        "any_exact": any(output.knots for output in outputs),
        "exact": exact,
        "consequents": [] if outputs else _consequent_rows(system),
    }


def _clause_text(variable: Variable, clause: Clause) -> str:
    hedge = _HEDGE_WORDS.get(clause.power, f"(to the power {clause.power:g}) ")
    return (
        f"{variable.name} is {'not ' * clause.negated}{hedge}{variable.choices[clause.term].name}"
    )


def _clause_row(variable: Variable, index: int, clause: Clause) -> ClauseRow:
    term = variable.terms[clause.term]
    shape, lower = SHAPES[term.shape], term.lower
    lags = [min(lag, GREATEST_LAG) for lag in (lower.left_lag, lower.right_lag)] if lower else []
    return ClauseRow(
        _clause_text(variable, clause),
        index,
        term.shape,
        shape.code_parameters(term.parameters),
        clause.power,
        clause.negated,
        (shape.span(term.parameters).centre, lower.scale, *lags) if lower else (),
    )


def _rule_rows(system: System) -> list[RuleRow]:
    arrays = rule_arrays(system.rules)
    firsts = np.cumsum([0] + [len(column.clauses) for column in arrays.conditions[:-1]])
    local = np.column_stack([column.of_rule for column in arrays.conditions])
    conditions = np.where(local >= 0, local + firsts, -1).tolist()
    conclusions = np.column_stack([column.of_rule for column in arrays.conclusions]).tolist()
    rows = []
    for rule, weight, when, then in zip(
        system.rules, arrays.weights.tolist(), conditions, conclusions, strict=True
    ):
        sides = (system.inputs, rule.conditions), (system.outputs, rule.conclusions)
        ifs, thens = ([_clause_text(v, c) for v, c in zip(*s, strict=True) if c] for s in sides)
        text = f"if {f' {rule.connective} '.join(ifs)} then {', '.join(thens)}"
        rows.append(RuleRow(text, when, then, weight, rule.connective == Connective.OR))
    return rows


def _fuzzy_output(sets: OutputSets, defuzzify: Sampled | exact.Exact) -> FuzzyOutput:
    points, count = defuzzify.points, len(sets.clauses)
    is_exact = isinstance(defuzzify, exact.Exact)
    has_area = defuzzify.has_area if isinstance(defuzzify, exact.Exact) else [False] * count
    curves = sets.curves(points) if len(points) else np.zeros((count, 1 + sets.is_type2, 0))
    conclusions = []
    for clause, grades, solid in zip(sets.clauses, curves, has_area, strict=True):
        support = np.flatnonzero(grades[-1]).tolist() or [0, -1]
        row = _clause_row(sets.variable, 0, clause)
        own = grades[:, support[0] : support[-1] + 1]
        conclusions.append(Conclusion(row, support[0], own, bool(solid)))
    knots = knots_of(sets.variable).tolist() if is_exact else []
    return FuzzyOutput(points.tolist(), knots, conclusions)


def _consequent_rows(system: System) -> list[list[tuple[str, tuple[float, ...]]]]:
    """For each output, the name and the offset and slopes of each consequent that is concluded."""
    is_linear = any(c.slopes for output in system.outputs for c in output.consequents)
    flat = (0.0,) * len(system.inputs) * is_linear
    return [
        [
            (consequent.name, (consequent.offset, *(consequent.slopes or flat)))
            for consequent in (output.consequents[clause.term] for clause in column.clauses)
        ]
        for output, column in zip(
            system.outputs, rule_arrays(system.rules).conclusions, strict=True
        )
    ]
