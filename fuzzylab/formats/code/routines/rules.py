"""What all fuzzy systems share: grades, the strengths of rules, and type reduction."""

from collections.abc import Sequence
from math import inf, isfinite, nan, pow
from typing import TYPE_CHECKING

from fuzzylab.formats.code.routines.arithmetic import greater
from fuzzylab.formats.code.routines.declarations import inline

if TYPE_CHECKING:
    from fuzzylab.formats.code.routines.declarations import (
        AND_METHOD,
        BOUNDS,
        CLAUSES,
        CONDITION_COUNT,
        CORNERS,
        HAS_CONDITIONS,
        HAS_HEDGES,
        HAS_NOT,
        HAS_OR,
        INPUT_COUNT,
        IS_TYPE2,
        LOWER,
        NONE,
        OR_METHOD,
        OUTPUT_COUNT,
        RULE_COUNT,
        RULES,
        UPPER,
        conclude,
        shape_grade,
    )


@inline
def combine(method: str, a: float, b: float) -> float:
    if method == "min":
        return a if a < b else b
    if method == "prod":
        return a * b
    if method == "einstein_product":
        return a * b / (2.0 - (a + b - a * b))
    if method == "max":
        return a if a > b else b
    if method == "sum":
        return a + b
    if method == "probor":
        return a + b - a * b
    if method == "einstein_sum":
        return (a + b) / (1.0 + a * b)
    raise NotImplementedError(method)


def through_points(clause: int, x: float) -> float:
    """Straight lines that are level beyond the ends. A step takes its highest grade."""
    first = CLAUSES[clause].first_corner
    last = CLAUSES[clause].last_corner
    k = first
    while k < last and CORNERS[k].x < x:
        k += 1
    grade = CORNERS[k].grade
    if k > first and CORNERS[k].x > x:
        share = (x - CORNERS[k - 1].x) / (CORNERS[k].x - CORNERS[k - 1].x)
        return CORNERS[k - 1].grade + share * (grade - CORNERS[k - 1].grade)
    while k < last and CORNERS[k + 1].x == x:
        k += 1
        grade = greater(grade, CORNERS[k].grade)
    return grade


def clause_grade(clause: int, x: float, bound: int) -> float:
    grade = shape_grade(clause, x)
    if IS_TYPE2 and bound == (UPPER if HAS_NOT and CLAUSES[clause].is_negated else LOWER):
        lag = CLAUSES[clause].left_lag if x < CLAUSES[clause].peak else CLAUSES[clause].right_lag
        grade = CLAUSES[clause].lower_scale * greater((grade - lag) / (1.0 - lag), 0.0)
    if HAS_HEDGES and CLAUSES[clause].hedge != 1.0:
        grade = pow(grade, CLAUSES[clause].hedge)
    return 1.0 - grade if HAS_NOT and CLAUSES[clause].is_negated else grade


@inline
def grade_of(clause: int, x: float, bound: int) -> float:
    if IS_TYPE2 or HAS_HEDGES or HAS_NOT:
        return clause_grade(clause, x, bound)
    return shape_grade(clause, x)


def fire(inputs: Sequence[float], bound: int, strengths: list[float]) -> None:
    """One bound of the strength of each rule."""
    grades = [0.0] * CONDITION_COUNT
    if HAS_CONDITIONS:
        for c in range(CONDITION_COUNT):
            grades[c] = grade_of(c, inputs[CLAUSES[c].input], bound)
    for r in range(RULE_COUNT):
        strength = 0.0 if HAS_OR and RULES[r].is_or else 1.0
        for i in range(INPUT_COUNT):
            condition = RULES[r].when[i]
            if condition != NONE:
                grade = grades[condition]
                if HAS_OR and RULES[r].is_or:
                    strength = combine(OR_METHOD, strength, grade)
                else:
                    strength = combine(AND_METHOD, strength, grade)
        strengths[bound * RULE_COUNT + r if IS_TYPE2 else r] = RULES[r].weight * strength


def reduce_type(values: Sequence[float], weights: Sequence[float], lower: int, count: int) -> float:
    """The middle of the interval that the weighted mean of ascending values can reach.

    The upper weights come first, and the lower weights start at index `lower`.
    """
    base_weight = 0.0
    base_moment = 0.0
    for k in range(count):
        base_weight += weights[lower + k]
        base_moment += weights[lower + k] * values[k]
    least = inf
    greatest = -inf
    for side in range(2):
        weight = base_weight
        moment = base_moment
        for step in range(count):
            k = step if side == 0 else count - 1 - step
            gap = weights[k] - weights[lower + k]
            weight += gap
            moment += gap * values[k]
            if weight > 0.0:
                mean = moment / weight
                if side == 0:
                    least = mean if mean < least else least
                else:
                    greatest = mean if mean > greatest else greatest
    return (least + greatest) / 2.0 if isfinite(least) else nan


def infer(inputs: Sequence[float], outputs: list[float]) -> None:
    """Strengths and grades have an upper bound and, in a type-2 system, a lower bound after it."""
    strengths = [0.0] * (BOUNDS * RULE_COUNT)
    for bound in range(BOUNDS):
        fire(inputs, bound, strengths)
    for o in range(OUTPUT_COUNT):
        outputs[o] = conclude(o, strengths, inputs)
