"""The facts that the routines read about a fuzzy system."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from fuzzylab.formats.code import program as p
from fuzzylab.formats.code.formulas import shape_function
from fuzzylab.formats.code.routines import declarations as rows
from fuzzylab.formats.code.tables import Runs, records
from fuzzylab.formats.code.translation import Facts
from fuzzylab.inference import exact
from fuzzylab.inference.engine import engine_of
from fuzzylab.inference.grading import GREATEST_LAG
from fuzzylab.inference.mamdani import MamdaniOutputs
from fuzzylab.inference.output_sets import knots_of
from fuzzylab.inference.rule_arrays import rule_arrays
from fuzzylab.model import SHAPES, Clause, Connective, System, Variable
from fuzzylab.model.rules import HEDGES
from fuzzylab.model.spans import expand_spans

_NONE = -1
_HEDGE_WORDS = {power: f"{word} " for word, power in HEDGES.items()} | {1.0: ""}
_EXACT_SETTINGS = (
    "HALVINGS", "TOLERANCE", "LEAST_AREA", "HALF", "SCAN_POINTS", "LEVEL", "LEAST_PLATEAU",
)  # fmt: skip


def system_facts(system: System) -> Facts:
    system, clauses = expand_spans(system), _Clauses()
    for index, column in enumerate(rule_arrays(system.rules).conditions):
        for clause in column.clauses:
            clauses.add(system.inputs[index], index, clause)
    rules = _rules(system)
    facts: Facts = {
        "AND_METHOD": str(system.and_method),
        "OR_METHOD": str(system.or_method),
        "DEFUZZIFIER": str(system.defuzzifier),
        "IS_TYPE2": system.is_type2,
        "HAS_OR": any(rule.is_or for rule in rules),
        "HAS_CONDITIONS": bool(clauses.rows),
        "CONDITION_COUNT": max(len(clauses.rows), 1),
        "RULE_COUNT": len(rules),
        "BOUNDS": 1 + system.is_type2,
        "UPPER": 0,
        "LOWER": 1,
        "NONE": _NONE,
    }
    with np.errstate(all="ignore"):
        stage = engine_of(system).outputs
        if isinstance(stage, MamdaniOutputs):
            outputs = _mamdani_facts(system, stage, clauses)
        else:
            outputs = _sugeno_facts(system)
    return facts | clauses.facts() | {"RULES": records("RULES", rows.Rule, rules)} | outputs


class _Clauses:
    """The table of clauses, and the functions that grade them."""

    def __init__(self) -> None:
        self.rows: list[rows.Clause] = []
        self._shapes: dict[str, int] = {}
        self._corners: list[rows.Corner] = []

    def add(self, variable: Variable, index: int, clause: Clause) -> int:
        term, first = variable.terms[clause.term], len(self._corners)
        shape, lower = SHAPES[term.shape], term.lower
        if shape.formula is None:
            self._corners += (rows.Corner(term.name, *at) for at in shape.handles(term.parameters))
        lags = (lower.left_lag, lower.right_lag) if lower else (0.0, 0.0)
        self.rows.append(
            rows.Clause(
                _clause_text(variable, clause),
                index,
                self._shapes.setdefault(term.shape, len(self._shapes)),
                term.parameters if shape.formula else (),
                first,
                len(self._corners) - 1,
                clause.power,
                clause.negated,
                shape.span(term.parameters).centre if lower else 0.0,
                lower.scale if lower else 1.0,
                min(lags[0], GREATEST_LAG),
                min(lags[1], GREATEST_LAG),
            )
        )
        return len(self.rows) - 1

    def facts(self) -> Facts:
        shapes = [SHAPES[name] for name in self._shapes]
        return {
            **{name.upper(): code for name, code in self._shapes.items()},
            **{shape.name: shape_function(shape) for shape in shapes if shape.formula},
            "shape_grade": self._shape_grade(),
            "HAS_HEDGES": any(row.hedge != 1 for row in self.rows),
            "HAS_NOT": any(row.is_negated for row in self.rows),
            "CLAUSES": records("CLAUSES", rows.Clause, self.rows),
            "CORNERS": records("CORNERS", rows.Corner, self._corners),
        }

    def _shape_grade(self) -> p.Function:
        clause, x = p.Name("clause"), p.Name("x")
        grades: dict[str, p.Return] = {}
        for name in self._shapes:
            places = map(p.Literal, range(len(SHAPES[name].parameter_names)))
            parameters = (p.Lookup("CLAUSES", clause, "p", place) for place in places)
            by_points = p.call("through_points", clause, x)
            grades[name] = p.Return(
                p.call(name, x, *parameters) if SHAPES[name].formula else by_points
            )
        body: list[p.Statement] = [
            p.If(p.Binary("==", p.Name("shape"), p.Name(name.upper())), (grade,))
            for name, grade in list(grades.items())[:-1]
        ]
        if body:
            body.insert(0, p.Declare("shape", p.Type.INTEGER, p.Lookup("CLAUSES", clause, "shape")))
        body += list(grades.values())[-1:]
        signature = p.Parameter("clause", p.Type.INTEGER), p.Parameter("x")
        return p.Function("shape_grade", signature, p.Type.REAL, tuple(body))


def _clause_text(variable: Variable, clause: Clause) -> str:
    hedge = _HEDGE_WORDS.get(clause.power, f"(to the power {clause.power:g}) ")
    return (
        f"{variable.name} is {'not ' * clause.negated}{hedge}{variable.choices[clause.term].name}"
    )


def _rules(system: System) -> list[rows.Rule]:
    arrays = rule_arrays(system.rules)
    indices = []
    for columns in (arrays.conditions, arrays.conclusions):
        firsts = list(accumulate((len(column.clauses) for column in columns[:-1]), initial=0))
        own = np.column_stack([column.of_rule for column in columns])
        indices.append(np.where(own >= 0, own + firsts, _NONE).tolist())
    table = []
    for rule, weight, when, then in zip(system.rules, arrays.weights, *indices, strict=True):
        sides = (system.inputs, rule.conditions), (system.outputs, rule.conclusions)
        ifs, thens = ([_clause_text(v, c) for v, c in zip(*s, strict=True) if c] for s in sides)
        text = f"if {f' {rule.connective} '.join(ifs)} then {', '.join(thens)}"
        table.append(rows.Rule(text, when, then, weight, rule.connective == Connective.OR))
    return table


def _sugeno_facts(system: System) -> Facts:
    concluded = zip(system.outputs, rule_arrays(system.rules).conclusions, strict=True)
    consequents = [
        rows.Consequent(f"{output.name} is {each.name}", each.offset, each.slopes)
        for output, column in concluded
        for each in (output.consequents[clause.term] for clause in column.clauses)
    ]
    return {
        "IS_LINEAR": any(each.slopes for each in consequents),
        "CONSEQUENTS": records("CONSEQUENTS", rows.Consequent, consequents),
    }


def _mamdani_facts(system: System, stage: MamdaniOutputs, clauses: _Clauses) -> Facts:
    points = Runs("POINTS", "Where outputs are sampled; for an exact one, its terms of zero width.")
    grades = Runs("GRADES", "Each conclusion's grades at its points, bound after bound.")
    knots = Runs("KNOTS", "Corners and peaks, between which an output's terms are smooth.")
    outputs: list[rows.Output] = []
    conclusions: list[rows.Conclusion] = []
    for index, variable in enumerate(system.outputs):
        first_conclusion, first_point, first_knot = len(conclusions), points.size, knots.size
        if index in stage.concluded:
            sets, defuzzify = stage.concluded[index]
            has_area: Sequence[bool] = [False] * len(sets.clauses)
            if isinstance(defuzzify, exact.Exact):
                has_area = list(defuzzify.has_area)
                knots.add(variable.name, knots_of(variable))
            points.add(variable.name, at := defuzzify.points)
            curves = sets.curves(at) if len(at) else np.zeros((len(has_area), 1, 0))
            for clause, bounds, is_solid in zip(sets.clauses, curves, has_area, strict=True):
                text, support = _clause_text(variable, clause), np.flatnonzero(bounds[-1])
                first, end = (support[0], support[-1] + 1) if len(support) else (0, 0)
                first_grade = grades.add(text, bounds[::-1, first:end].ravel())
                row = clauses.add(variable, 0, clause) if is_solid else _NONE
                conclusions.append(rows.Conclusion(text, first, end, first_grade, row))
        spans = first_conclusion, len(conclusions), first_point, points.size - first_point
        outputs.append(rows.Output(variable.name, *spans, first_knot, knots.size - 1))
    merges = any(sets.merges_rules for sets, _ in stage.concluded.values())
    most_conclusions = max(each.end_conclusion - each.first_conclusion for each in outputs)
    nodes = zip(exact.NODES, exact.KRONROD, exact.LOBATTO, strict=True)
    return {
        "IMPLICATION": str(system.implication),
        "AGGREGATION": str(system.aggregation),
        "MERGES_RULES": merges,
        "HAS_POINTS": points.size > 0,
        "IS_EXACT": any(each.clause != _NONE for each in conclusions),
        "MOST_SETS": max(most_conclusions, 1) if merges else len(system.rules),
        "MOST_POINTS": max(each.point_count for each in outputs),
        "NODE_COUNT": len(exact.NODES),
        **{name: getattr(exact, name) for name in _EXACT_SETTINGS},
        "DOMAINS": records("DOMAINS", rows.Output, outputs),
        "CONCLUSIONS": records("CONCLUSIONS", rows.Conclusion, conclusions),
        "POINTS": points.table,
        "GRADES": grades.table,
        "KNOTS": knots.table,
        "NODES": records("NODES", rows.Node, [rows.Node("", *node) for node in nodes]),
    }
