"""Rules, which refer to variables and terms by position because names may repeat."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from fuzzylab.errors import FuzzyLabError
from fuzzylab.keywords import checks_keywords
from fuzzylab.model import coercion
from fuzzylab.model.coercion import store
from fuzzylab.model.identity_cache import cached_by_identity

# A hedge is the fraction of a .fis rule entry, times ten, which bounds it.
HEDGE_LIMIT = 10.0
HEDGES = {"somewhat": 0.5, "very": 2.0, "extremely": 3.0, "very very": 4.0}


class Connective(StrEnum):
    AND = "and"
    OR = "or"


class Clause(NamedTuple):
    """The grade of the 0-based `term`, raised to `power` and then negated."""

    term: int
    negated: bool = False
    power: float = 1.0


Clauses = tuple[Clause | None, ...]
_CLAUSE_TYPES = frozenset([Clause, type(None)])


@checks_keywords
@dataclass(frozen=True, slots=True)
class Rule:
    """One condition per input and one conclusion per output; None leaves a variable out.

    A clause may be given as the 0-based position of its term, and the connective as "and" or "or".
    """

    conditions: Clauses
    conclusions: Clauses
    weight: float = 1.0
    connective: Connective = Connective.AND
    enabled: bool = True

    def __post_init__(self) -> None:
        # Files hold thousands of rules, so those that need no coercion skip it.
        if not (
            type(self.conditions) is tuple is type(self.conclusions)
            and _CLAUSE_TYPES.issuperset(map(type, self.conditions + self.conclusions))
            and type(self.weight) is float
            and type(self.connective) is Connective
            and type(self.enabled) is bool
        ):
            self._coerce()
        if not 0 <= self.weight <= 1:
            raise FuzzyLabError("A rule's weight must be between 0 and 1.")

    def _coerce(self) -> None:
        for field in ("conditions", "conclusions"):
            entries = coercion.sequence(getattr(self, field), field)
            store(self, field, tuple(_clause(entry, field) for entry in entries))
        store(self, "weight", coercion.number(self.weight, "weight"))
        store(self, "connective", coercion.choice(Connective, self.connective, "connective"))
        if self.enabled not in (True, False):
            raise FuzzyLabError(f"'enabled' must be True or False, not {self.enabled!r}.")
        store(self, "enabled", bool(self.enabled))


def _clause(entry: object, field: str) -> Clause | None:
    if entry is None or isinstance(entry, Clause):
        return entry
    return Clause(coercion.whole_number(entry, field))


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
