"""Plain rules as arrays.

An input's terms are set by its ramps, which rise from 0 to 1 and do not overlap. One term lies
below the first ramp, one between each two, and one above the last, so they sum to one. Any run of
neighbouring terms is therefore one ramp minus a later one. Inputs are scaled to [0, 1], and rows
lie along the last axis.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fuzzylab.arrays import Array

Indices = NDArray[np.intp]

MOST_CONDITIONS, MOST_RAMPS = 3, 4
# Every set has these two constant ramps, so "at least" is ramp - NEVER and "at most" ALWAYS - ramp.
NEVER, ALWAYS, FIRST_RAMP = 0, 1, 2
NO_CONDITION = (ALWAYS, NEVER)
_FURTHER_CONDITION = 2.5


@dataclass(frozen=True, eq=False)
class RuleSet:
    """`inputs` and `ends` (ramps, 2) describe the ramps, and `is_fixed` marks those that are given.

    `rules` is (rules, conditions, 2), with the ramp on which each condition rises and that on which
    it falls. The first rule has no conditions, and holds the baseline.
    """

    inputs: Indices
    ends: Array
    is_fixed: NDArray[np.bool_]
    rules: Indices

    @staticmethod
    def empty(inputs: Indices, ends: Array) -> RuleSet:
        """With no rules yet, and these fixed ramps."""
        return RuleSet(
            np.concatenate([[-1, -1], inputs]).astype(np.intp),
            np.vstack([[0.0, 1.0], [0.0, 1.0], ends.reshape(-1, 2)]),
            np.ones(len(inputs) + FIRST_RAMP, bool),
            np.array([[NO_CONDITION] * MOST_CONDITIONS], np.intp),
        )

    def __len__(self) -> int:
        """Without the baseline."""
        return len(self.rules) - 1

    @cached_property
    def rule_inputs(self) -> Indices:
        """(rules, conditions): the input of each condition, or -1 for none."""
        return self.inputs[self.rules].max(axis=2)

    @cached_property
    def complexity(self) -> float:
        """What a reader must take in: the conditions, and the ramps that were placed for them."""
        lengths = np.count_nonzero(self.rule_inputs[1:] >= 0, axis=1)
        return float(rule_complexity(lengths).sum() + np.count_nonzero(~self.is_fixed))

    @cached_property
    def order(self) -> Indices:
        """The ramps by input, and then from left to right."""
        return FIRST_RAMP + np.lexsort(
            (self.ends[FIRST_RAMP:].sum(axis=1), self.inputs[FIRST_RAMP:])
        )

    def ramps_of(self, input_: int) -> Indices:
        return self.order[self.inputs[self.order] == input_]

    def grades(self, x: Array) -> Array:
        """(ramps, rows) from x (inputs, rows)."""
        table = ramp_grades(x[self.inputs], self.ends)
        table[NEVER], table[ALWAYS] = 0.0, 1.0
        return table

    def strengths(self, x: Array) -> Array:
        """(rules, rows)."""
        return condition_grades(self.grades(x), self.rules).prod(axis=1)

    def with_rule(self, rule: Indices, place: int | None = None) -> RuleSet:
        """One more rule, or one in place of another. Ramps that no rule then uses are dropped."""
        rules = np.concatenate([self.rules, rule[None]]) if place is None else self.rules.copy()
        rules[-1 if place is None else place] = rule
        return replace(self, rules=rules).without_idle_ramps()

    def without_rules(self, places: Indices) -> RuleSet:
        return replace(self, rules=np.delete(self.rules, places, axis=0)).without_idle_ramps()

    def without_idle_ramps(self) -> RuleSet:
        kept = self.is_fixed.copy()
        kept[self.rules.ravel()] = True
        if kept.all():
            return self
        places = np.cumsum(kept) - 1
        return RuleSet(self.inputs[kept], self.ends[kept], self.is_fixed[kept], places[self.rules])


def rule_complexity(lengths: Indices) -> Array:
    """For rules of so many conditions. One input's own effect is the easiest to take in."""
    return (1 + _FURTHER_CONDITION * (lengths - 1)).astype(np.float32)


def ramp_grades(values: Array, ends: Array) -> Array:
    """(ramps, rows) from each ramp's own row of `values`. A ramp of no width is a step."""
    grades = values - ends[:, :1]
    grades *= 1 / np.maximum(ends[:, 1:] - ends[:, :1], 1e-12)
    return np.clip(grades, 0.0, 1.0, out=grades)


def condition_grades(table: Array, conditions: Indices) -> Array:
    """(..., rows) from the ramps' grades and conditions shaped (..., 2)."""
    return table[conditions[..., 0]] - table[conditions[..., 1]]
