"""Places in a model: its two sides, and what is selected or where a problem lies."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from fuzzylab.model.base import Model
from fuzzylab.model.system import System
from fuzzylab.model.variables import Variable


class Side(StrEnum):
    """The values name a model's fields."""

    INPUT = "inputs"
    OUTPUT = "outputs"


@dataclass(frozen=True, slots=True)
class Selection:
    """A variable, one of its terms, or some rules. With none of them, the whole model.

    `system` is the position, among the model's `systems`, of the one that they belong to.
    """

    side: Side = Side.INPUT
    variable: int | None = None
    term: int | None = None
    rules: tuple[int, ...] = ()
    system: int = 0

    def system_in(self, model: Model) -> System | None:
        return model.systems[self.system] if self.system < len(model.systems) else None

    def variable_in(self, model: Model) -> Variable | None:
        owner = self.system_in(model) or model
        variables = owner.inputs if self.side is Side.INPUT else owner.outputs
        exists = self.variable is not None and self.variable < len(variables)
        return variables[self.variable or 0] if exists else None

    def within(self, model: Model) -> Selection:
        """As much of this place as the model has."""
        system = self.system_in(model)
        rules = tuple(rule for rule in self.rules if system and rule < len(system.rules))
        position = self.system if system else 0
        variable = self.variable_in(model)
        if variable is None:
            return Selection(rules=rules, system=position)
        term = self.term if self.term is not None and self.term < len(variable.choices) else None
        return Selection(self.side, self.variable, term, rules, position)
