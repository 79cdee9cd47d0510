"""The outputs of a Sugeno system."""

from collections.abc import Sequence
from math import nan
from typing import TYPE_CHECKING

from fuzzylab.formats.code.routines.declarations import inline
from fuzzylab.formats.code.routines.rules import reduce_type

if TYPE_CHECKING:
    from fuzzylab.formats.code.routines.declarations import (
        BOUNDS,
        CONSEQUENTS,
        DEFUZZIFIER,
        INPUT_COUNT,
        IS_LINEAR,
        IS_TYPE2,
        NONE,
        RULE_COUNT,
        RULES,
    )


def consequent_value(c: int, inputs: Sequence[float]) -> float:
    value = CONSEQUENTS[c].offset
    if IS_LINEAR:
        for i in range(INPUT_COUNT):
            value += CONSEQUENTS[c].slopes[i] * inputs[i]
    return value


def weighted_output(output: int, strengths: Sequence[float], inputs: Sequence[float]) -> float:
    weight = 0.0
    total = 0.0
    for r in range(RULE_COUNT):
        if strengths[r] != 0.0 and RULES[r].then[output] != NONE:
            weight += strengths[r]
            total += strengths[r] * consequent_value(RULES[r].then[output], inputs)
    if weight > 0.0:
        return total / weight if DEFUZZIFIER == "wtaver" else total
    return nan


def interval_output(output: int, strengths: Sequence[float], inputs: Sequence[float]) -> float:
    """Sorts the values of the rules that fire, and reduces their type."""
    # Without a spare place, GCC warns about the sort of a single rule.
    values = [0.0] * (RULE_COUNT + 1)
    weights = [0.0] * (BOUNDS * RULE_COUNT + 1)
    count = 0
    for r in range(RULE_COUNT):
        if strengths[r] != 0.0 and RULES[r].then[output] != NONE:
            value = consequent_value(RULES[r].then[output], inputs)
            k = count
            while k > 0 and values[k - 1] > value:
                values[k] = values[k - 1]
                weights[k] = weights[k - 1]
                weights[RULE_COUNT + k] = weights[RULE_COUNT + k - 1]
                k -= 1
            values[k] = value
            weights[k] = strengths[r]
            weights[RULE_COUNT + k] = strengths[RULE_COUNT + r]
            count += 1
    return reduce_type(values, weights, RULE_COUNT, count)


@inline
def conclude(output: int, strengths: Sequence[float], inputs: Sequence[float]) -> float:
    if IS_TYPE2:
        return interval_output(output, strengths, inputs)
    return weighted_output(output, strengths, inputs)
