"""A part of a model: what is selected, or where a problem lies."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from fuzzylab.model.network import Network
from fuzzylab.model.system import System
from fuzzylab.model.variables import Variable


class Side(StrEnum):
    """The values name a model's fields."""

    INPUT = "inputs"
    OUTPUT = "outputs"


@dataclass(frozen=True, slots=True)
class Place:
    """A variable, one of its terms, or some rules. With none of them, the whole model."""

    side: Side = Side.INPUT
    variable: int | None = None
    term: int | None = None
    rules: tuple[int, ...] = ()

    def variable_in(self, model: System | Network) -> Variable | None:
        variables = model.inputs if self.side is Side.INPUT else model.outputs
        exists = self.variable is not None and self.variable < len(variables)
        return variables[self.variable or 0] if exists else None

    def within(self, model: System | Network) -> Place:
        """As much of this place as the model has."""
        count = len(model.rules) if isinstance(model, System) else 0
        rules = tuple(rule for rule in self.rules if rule < count)
        variable = self.variable_in(model)
        if variable is None:
            return Place(rules=rules)
        term = self.term if self.term is not None and self.term < len(variable.choices) else None
        return Place(self.side, self.variable, term, rules)
