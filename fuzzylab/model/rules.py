"""Rules, which refer to variables and terms by position because names may repeat."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Never

from fuzzylab.errors import FuzzyLabError
from fuzzylab.keywords import refuse_unknown
from fuzzylab.model import coercion
from fuzzylab.model.identity_cache import cached_by_identity

# A hedge is the fraction of a .fis rule entry, times ten, which bounds it.
HEDGE_LIMIT = 10.0
HEDGES = {"somewhat": 0.5, "very": 2.0, "extremely": 3.0, "very very": 4.0}


class Connective(StrEnum):
    AND = "and"
    OR = "or"


class Clause(NamedTuple):
    """The grade of the 0-based `term`, raised to `power` and then negated.

    With `last`, a condition spans the terms from `term` to `last`: its grade rises as the left one
    does, is 1 between them, and falls as the right one does.
    """

    term: int
    negated: bool = False
    power: float = 1.0
    last: int | None = None

    @property
    def ends(self) -> tuple[int, ...]:
        """The positions of the terms that shape its grade."""
        return (self.term,) if self.last is None else (self.term, self.last)

    def between(self, one: int, other: int) -> Clause:
        """The same NOT and hedge on the span of two terms, in the form that a system stores."""
        last = None if one == other else max(one, other)
        return Clause(min(one, other), self.negated, self.power, last)


Clauses = tuple[Clause | None, ...]
_CLAUSE_TYPES = frozenset([Clause, type(None)])


@dataclass(frozen=True, slots=True, init=False)
class Rule:
    """One condition per input and one conclusion per output; None leaves a variable out.

    A clause may be given as the 0-based position of its term, and the connective as "and" or "or".
    """

    conditions: Clauses
    conclusions: Clauses
    weight: float = 1.0
    connective: Connective = Connective.AND
    enabled: bool = True

    # Written out, because files and edits make rules by the ten thousand.
    def __init__(
        self,
        conditions: Any = None,
        conclusions: Any = None,
        weight: float = 1.0,
        connective: Connective | str = Connective.AND,
        enabled: bool = True,
        **unknown: Never,
    ) -> None:
        if unknown or not (
            type(conditions) is tuple is type(conclusions)
            and _CLAUSE_TYPES.issuperset(map(type, conditions + conclusions))
            and type(weight) is float
            and type(connective) is Connective
            and type(enabled) is bool
        ):
            refuse_unknown(unknown, self.__slots__, "Rule")
            conditions = _clauses(conditions, "conditions")
            conclusions = _clauses(conclusions, "conclusions")
            weight = coercion.number(weight, "weight")
            connective = coercion.choice(Connective, connective, "connective")
            enabled = coercion.flag(enabled, "enabled")
        if not 0 <= weight <= 1:
            raise FuzzyLabError("A rule's weight must be between 0 and 1.")
        _set_conditions(self, conditions)
        _set_conclusions(self, conclusions)
        _set_weight(self, weight)
        _set_connective(self, connective)
        _set_enabled(self, enabled)


_set_conditions, _set_conclusions, _set_weight, _set_connective, _set_enabled = coercion.setters(
    Rule
)


def _clauses(entries: object, field: str) -> Clauses:
    return tuple(
        each
        if each is None or isinstance(each, Clause)
        else Clause(coercion.whole_number(each, field))
        for each in coercion.sequence(entries, field)
    )


def change_conditions(
    rules: tuple[Rule, ...], changes: Sequence[Mapping[Clause, Clause]]
) -> tuple[Rule, ...]:
    """Replace conditions in all rules. `changes` maps old clauses to new ones on each input."""
    return tuple(
        Rule(
            tuple(c and new.get(c, c) for c, new in zip(rule.conditions, changes, strict=True)),
            rule.conclusions,
            rule.weight,
            rule.connective,
            rule.enabled,
        )
        for rule in rules
    )


@cached_by_identity
def clauses_in_use(rules: tuple[Rule, ...]) -> tuple[list[set[Clause]], list[set[Clause]]]:
    """The distinct clauses on each input, and on each output."""
    coercion.items(rules, Rule, "rules")

    def by_variable(rows: list[Clauses]) -> list[set[Clause]]:
        if len(set(map(len, rows))) > 1:
            raise FuzzyLabError("The rules do not all have one entry per variable.")
        return [set(filter(None, set(column))) for column in zip(*rows, strict=True)]

    return (
        by_variable([rule.conditions for rule in rules]),
        by_variable([rule.conclusions for rule in rules]),
    )
