"""FCL rules as ours, which have one connective and one clause per variable."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from math import prod

from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.formats.fcl.rule_syntax import Conclusions, Condition, Junction, Proposition
from fuzzylab.formats.fcl.terms import intersection
from fuzzylab.formats.fcl.traced_terms import trace_term
from fuzzylab.inference import term_grades
from fuzzylab.inference.operators import OPERATORS
from fuzzylab.model import (
    Aggregation,
    AndMethod,
    Clause,
    Connective,
    OrMethod,
    Rule,
    System,
    Variable,
)
from fuzzylab.model.rules import Clauses

_MOST_ALTERNATIVES = 256
Placed = tuple[int, Clause | None]


class Names:
    """Finds variables and terms by their exact names, or else whatever their case."""

    def __init__(self, variables: Sequence[Variable], side: str) -> None:
        self.variables, self._side = list(variables), side
        self._intersections: dict[tuple[int, Clause, Clause], Clause] = {}
        self.traced: dict[Junction, Proposition] = {}
        self._positions = _positions([variable.name for variable in variables])
        self._terms = [_positions([choice.name for choice in v.choices]) for v in variables]

    def placed(self, said: Proposition) -> Placed:
        index = _find(self._positions, said.variable)
        if index is None:
            raise FuzzyLabError(f"'{said.variable[:40]}' is not an {self._side} variable")
        term = _find(self._terms[index], said.term)
        if term is not None:
            return index, Clause(term, said.negated, said.power)
        if said.term.lower() == "any" and not said.negated and self._side == "input":
            return index, None
        raise FuzzyLabError(f"'{said.variable}' has no term '{said.term[:40]}'")

    def row(self, placed: Sequence[Placed]) -> Clauses | None:
        """None if a variable occurs twice."""
        clauses = dict(placed)
        return (
            tuple(map(clauses.get, range(len(self.variables))))
            if len(clauses) == len(placed)
            else None
        )

    def intersected(self, all_of: Sequence[Placed]) -> Clauses:
        """For an AND by MIN, in which two clauses on one variable become a new term of it."""
        row: list[Clause | None] = [None] * len(self.variables)
        for index, clause in all_of:
            known = row[index]
            row[index] = self._both(index, known, clause) if known and clause else known or clause
        return tuple(row)

    def trace(self, condition: Condition, system: System) -> Condition:
        """The condition with a new term for the parts of each junction that read one variable."""
        if isinstance(condition, Proposition):
            return condition
        groups: dict[object, list[Condition]] = {}
        for position, part in enumerate(condition.parts):
            read = [self.placed(said) for said in _propositions(part)]
            is_single = len({index for index, _ in read}) == 1 and all(c for _, c in read)
            groups.setdefault(read[0][0] if is_single else (position,), []).append(part)
        parts = [
            self._traced_term(replace(condition, parts=tuple(group)), system)
            if len(group) > 1
            else self.trace(group[0], system)
            for group in groups.values()
        ]
        return parts[0] if len(parts) == 1 else replace(condition, parts=tuple(parts))

    def _traced_term(self, junction: Junction, system: System) -> Proposition:
        if junction not in self.traced:
            placed = [self.placed(said) for said in _propositions(junction)]
            index = placed[0][0]
            variable, name = self.variables[index], _name_of(junction)
            while name in self._terms[index]:
                name += "_"
            read = [variable.terms[clause.term] for _, clause in placed if clause]
            term = trace_term(name, read, partial(self._grades, junction, system))
            self._terms[index][name] = len(variable.terms)
            self.variables[index] = replace(variable, terms=(*variable.terms, term))
            self.traced[junction] = Proposition(variable.name, name)
        return self.traced[junction]

    def _grades(self, condition: Condition, system: System, x: Array) -> Array:
        if isinstance(condition, Proposition):
            index, clause = self.placed(condition)
            assert clause is not None
            return term_grades(self.variables[index].terms[clause.term], x, clause)[1]
        method = system.and_method if condition.connective is Connective.AND else system.or_method
        return reduce(OPERATORS[method], (self._grades(p, system, x) for p in condition.parts))

    def _both(self, index: int, first: Clause, second: Clause) -> Clause:
        if (index, first, second) not in self._intersections:
            variable = self.variables[index]
            self._intersections[index, first, second] = Clause(len(variable.terms))
            terms = (*variable.terms, intersection(variable.terms, first, second))
            self.variables[index] = replace(variable, terms=terms)
        return self._intersections[index, first, second]


def rules_from(
    condition: Condition, conclusions: Conclusions, inputs: Names, outputs: Names, system: System
) -> Iterator[Rule]:
    """One rule, or several that together give the same numbers under the system's methods."""
    groups: list[tuple[float, list[Placed]]] = []
    for said, weight in conclusions:
        placed = outputs.placed(said)
        if not groups or groups[-1][0] != weight or placed[0] in dict(groups[-1][1]):
            groups.append((weight, []))
        groups[-1][1].append(placed)
    try:
        plain = _plain_conditions(condition, inputs, system)
    except FuzzyLabError:
        plain = _plain_conditions(inputs.trace(condition, system), inputs, system)
    for connective, conditions in plain:
        for weight, group in groups:
            yield Rule(conditions, outputs.row(group) or (), weight, connective)


def connectives_in(condition: Condition) -> Iterator[tuple[Connective, bool]]:
    """Each junction's connective, and whether it was negated."""
    if not isinstance(condition, Proposition):
        yield condition.connective, condition.was_negated
        for part in condition.parts:
            yield from connectives_in(part)


def _propositions(condition: Condition) -> list[Proposition]:
    if isinstance(condition, Proposition):
        return [condition]
    return [said for part in condition.parts for said in _propositions(part)]


def _name_of(condition: Condition) -> str:
    if isinstance(condition, Proposition):
        return "not_" * condition.negated + condition.term
    return f"_{condition.connective}_".join(map(_name_of, condition.parts))


def _plain_conditions(
    condition: Condition, inputs: Names, system: System
) -> list[tuple[Connective, Clauses]]:
    alternatives = [list(map(inputs.placed, all_of)) for all_of in _alternatives(condition)]
    if len(alternatives) > 1:
        any_of = [placed for all_of in alternatives for placed in all_of]
        is_flat = len(any_of) == len(alternatives) and all(clause for _, clause in any_of)
        if is_flat and (row := inputs.row(any_of)):
            return [(Connective.OR, row)]
        if (system.or_method, system.aggregation) != (OrMethod.MAX, Aggregation.MAX):
            raise FuzzyLabError(
                "a rule that mixes AND and OR of several variables can be expressed only where OR "
                "and ACCU are both MAX"
            )
    if system.and_method is AndMethod.MIN:
        return [(Connective.AND, inputs.intersected(all_of)) for all_of in alternatives]
    rows = [inputs.row(all_of) for all_of in alternatives]
    if None in rows:
        raise FuzzyLabError("an AND of two terms of one variable can be expressed only by MIN")
    return [(Connective.AND, row) for row in rows if row]


def _alternatives(condition: Condition) -> list[list[Proposition]]:
    """The condition as an OR of ANDs."""
    if isinstance(condition, Proposition):
        return [[condition]]
    parts = list(map(_alternatives, condition.parts))
    is_or = condition.connective is Connective.OR
    if (sum if is_or else prod)(map(len, parts)) > _MOST_ALTERNATIVES:
        raise FuzzyLabError(f"the rule would become more than {_MOST_ALTERNATIVES} rules")
    if is_or:
        return [all_of for part in parts for all_of in part]
    return [[said for all_of in chosen for said in all_of] for chosen in product(*parts)]


def _positions(names: list[str]) -> dict[str, int]:
    numbered = list(enumerate(names))[::-1]
    return {name.lower(): k for k, name in numbered} | {name: k for k, name in numbered}


def _find(positions: dict[str, int], name: str) -> int | None:
    return positions.get(name, positions.get(name.lower()))
