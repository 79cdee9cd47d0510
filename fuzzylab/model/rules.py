"""Rules, which refer to variables and terms by position because names may repeat."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from fuzzylab.errors import FuzzyLabError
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


@dataclass(frozen=True, slots=True)
class Rule:
    """One condition per input and one conclusion per output; None leaves a variable out."""

    conditions: Clauses
    conclusions: Clauses
    weight: float = 1.0
    connective: Connective = Connective.AND
    enabled: bool = True

    def __post_init__(self) -> None:
        if not 0 <= self.weight <= 1:
            raise FuzzyLabError("A rule's weight must be between 0 and 1.")


@cached_by_identity
def clauses_in_use(rules: tuple[Rule, ...]) -> tuple[list[set[Clause]], list[set[Clause]]]:
    """The distinct clauses on each input, and on each output."""

    def by_variable(rows: list[Clauses]) -> list[set[Clause]]:
        if len(set(map(len, rows))) > 1:
            raise FuzzyLabError("The rules do not all have one entry per variable.")
        return [set(filter(None, set(column))) for column in zip(*rows, strict=True)]

    return (
        by_variable([rule.conditions for rule in rules]),
        by_variable([rule.conclusions for rule in rules]),
    )
