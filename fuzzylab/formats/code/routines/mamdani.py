"""The outputs of a Mamdani system, and defuzzification on points."""

from collections.abc import Sequence
from math import isnan, nan
from typing import TYPE_CHECKING

from fuzzylab.formats.code.routines.declarations import inline
from fuzzylab.formats.code.routines.exact import exactly
from fuzzylab.formats.code.routines.rules import combine, reduce_type

if TYPE_CHECKING:
    from fuzzylab.formats.code.routines.declarations import (
        AGGREGATION,
        BOUNDS,
        CONCLUSIONS,
        DEFUZZIFIER,
        DOMAINS,
        GRADES,
        HAS_POINTS,
        IMPLICATION,
        IS_EXACT,
        IS_TYPE2,
        MERGES_RULES,
        MOST_POINTS,
        MOST_SETS,
        NONE,
        POINTS,
        RULE_COUNT,
        RULES,
    )


def centroid(first: int, grades: Sequence[float], count: int) -> float:
    area = 0.0
    moment = 0.0
    for k in range(count):
        area += grades[k]
        moment += grades[k] * POINTS[first + k]
    return moment / area if area > 0.0 else nan


def bisector(first: int, grades: Sequence[float], count: int) -> float:
    area = 0.0
    for k in range(count):
        area += grades[k]
    running = 0.0
    for k in range(count):
        running += grades[k]
        if running >= area / 2.0 and area > 0.0:
            return POINTS[first + k]
    return nan


def of_maximum(first: int, grades: Sequence[float], count: int) -> float:
    top = 0.0
    for k in range(count):
        top = grades[k] if grades[k] > top else top
    if top == 0.0:
        return nan
    if DEFUZZIFIER == "mom":
        total = 0.0
        on_top = 0.0
        for k in range(count):
            if grades[k] == top:
                total += POINTS[first + k]
                on_top += 1.0
        return total / on_top
    for step in range(count):
        k = step if DEFUZZIFIER == "som" else count - 1 - step
        if grades[k] == top:
            return POINTS[first + k]
    return nan


def on_points(output: int, sets: Sequence[int], levels: Sequence[float], count: int) -> float:
    """Aggregates the sets at the output's points, and defuzzifies them there."""
    totals = [0.0] * (BOUNDS * MOST_POINTS)
    for bound in range(BOUNDS):
        for s in range(count):
            level = levels[bound * MOST_SETS + s]
            start = bound * MOST_POINTS + CONCLUSIONS[sets[s]].first
            width = CONCLUSIONS[sets[s]].end - CONCLUSIONS[sets[s]].first
            shift = CONCLUSIONS[sets[s]].first_grade + bound * width - start
            for k in range(start, start + width):
                grade = GRADES[shift + k]
                implied = combine(IMPLICATION, level, grade)
                totals[k] = combine(AGGREGATION, totals[k], implied)
    first = DOMAINS[output].first_point
    point_count = DOMAINS[output].point_count
    if IS_TYPE2:
        points = [0.0] * MOST_POINTS
        for k in range(point_count):
            points[k] = POINTS[first + k]
        return reduce_type(points, totals, MOST_POINTS, point_count)
    if DEFUZZIFIER == "centroid":
        return centroid(first, totals, point_count)
    if DEFUZZIFIER == "bisector":
        return bisector(first, totals, point_count)
    return of_maximum(first, totals, point_count)


def merged_sets(
    output: int, strengths: Sequence[float], sets: list[int], levels: list[float]
) -> int:
    """Lists and counts the conclusions that fire. Rules with the same conclusion share a set."""
    first = DOMAINS[output].first_conclusion
    for r in range(RULE_COUNT):
        if strengths[r] != 0.0 and RULES[r].then[output] != NONE:
            s = RULES[r].then[output] - first
            levels[s] = combine(AGGREGATION, levels[s], strengths[r])
            if IS_TYPE2:
                s += MOST_SETS
                levels[s] = combine(AGGREGATION, levels[s], strengths[RULE_COUNT + r])
    count = 0
    for s in range(DOMAINS[output].end_conclusion - first):
        if levels[s] != 0.0:
            sets[count] = first + s
            levels[count] = levels[s]
            if IS_TYPE2:
                levels[MOST_SETS + count] = levels[MOST_SETS + s]
            count += 1
    return count


def rule_sets(output: int, strengths: Sequence[float], sets: list[int], levels: list[float]) -> int:
    """Lists and counts a set for each rule that fires, in the order of their conclusions."""
    count = 0
    for c in range(DOMAINS[output].first_conclusion, DOMAINS[output].end_conclusion):
        for r in range(RULE_COUNT):
            if strengths[r] != 0.0 and RULES[r].then[output] == c:
                sets[count] = c
                levels[count] = strengths[r]
                if IS_TYPE2:
                    levels[MOST_SETS + count] = strengths[RULE_COUNT + r]
                count += 1
    return count


def defuzzify(output: int, strengths: Sequence[float]) -> float:
    """A set is a conclusion that has fired, and its level is how strongly."""
    sets = [0] * MOST_SETS
    levels = [0.0] * (BOUNDS * MOST_SETS)
    if MERGES_RULES:
        count = merged_sets(output, strengths, sets, levels)
    else:
        count = rule_sets(output, strengths, sets, levels)
    if count == 0:
        return nan
    if IS_EXACT and DOMAINS[output].last_knot > DOMAINS[output].first_knot:
        value = exactly(output, sets, levels, count)
        if not isnan(value):
            return value
    return on_points(output, sets, levels, count) if HAS_POINTS else nan


@inline
def conclude(output: int, strengths: Sequence[float], inputs: Sequence[float]) -> float:
    return defuzzify(output, strengths)
