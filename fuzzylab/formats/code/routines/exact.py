"""Defuzzification of the aggregated set itself, as in `inference.exact`."""

from collections.abc import Sequence
from math import fabs, inf, nan
from typing import TYPE_CHECKING

from fuzzylab.formats.code.routines.arithmetic import greater, lesser
from fuzzylab.formats.code.routines.declarations import inline
from fuzzylab.formats.code.routines.rules import combine, grade_of
from fuzzylab.inference.exact import (
    HALF,
    HALVINGS,
    LEAST_AREA,
    LEAST_PLATEAU,
    LEVEL,
    SCAN_POINTS,
    TOLERANCE,
)

if TYPE_CHECKING:
    from fuzzylab.formats.code.routines.declarations import (
        AGGREGATION,
        BOUNDS,
        CONCLUSIONS,
        DEFUZZIFIER,
        DOMAINS,
        IMPLICATION,
        IS_TYPE2,
        KNOTS,
        LOWER,
        MOST_SETS,
        NODE_COUNT,
        NODES,
        NONE,
        UPPER,
    )


def grade_at(
    sets: Sequence[int], levels: Sequence[float], count: int, bound: int, y: float
) -> float:
    """The aggregated set, without its terms of zero width."""
    total = 0.0
    for s in range(count):
        clause = CONCLUSIONS[sets[s]].clause
        if clause != NONE:
            level = levels[bound * MOST_SETS + s if IS_TYPE2 else s]
            grade = grade_of(clause, y, bound)
            implied = combine(IMPLICATION, level, grade)
            total = combine(AGGREGATION, total, implied)
    return total


def integrate(
    output: int, sets: Sequence[int], levels: Sequence[float], count: int, bound: int,
    a: float, b: float, scale: float, areas: list[float], moments: list[float],
) -> None:  # fmt: skip
    """Adds one bound's area between a and b, and its moment about the first knot.

    Panels wait on a stack, and are halved until their error is small beside `scale`.
    """
    middles = [0.0] * HALVINGS
    halves = [0.0] * HALVINGS
    depths = [0] * HALVINGS
    origin = KNOTS[DOMAINS[output].first_knot]
    total_area = 0.0
    total_moment = 0.0
    for k in range(DOMAINS[output].first_knot, DOMAINS[output].last_knot):
        low = greater(KNOTS[k], lesser(a, b))
        high = lesser(KNOTS[k + 1], greater(a, b))
        halves[0] = (high - low) / 2.0
        middles[0] = low + halves[0]
        depths[0] = 1
        top = 0 if high > low else -1
        while top >= 0:
            middle = middles[top]
            half = halves[top]
            area = 0.0
            moment = 0.0
            area_error = 0.0
            moment_error = 0.0
            for n in range(NODE_COUNT):
                at = NODES[n].at
                part = half * grade_at(sets, levels, count, bound, middle + half * at)
                share = NODES[n].kronrod * part
                miss = (NODES[n].kronrod - NODES[n].lobatto) * part
                area += share
                moment += share * (middle - origin + half * at)
                area_error += miss
                moment_error += miss * at
            error = fabs(area_error) + fabs(moment_error)
            if depths[top] < HALVINGS and error > TOLERANCE * scale + LEAST_AREA:
                middles[top] = middle + half / 2.0
                middles[top + 1] = middle - half / 2.0
                halves[top] = half / 2.0
                halves[top + 1] = half / 2.0
                depths[top] += 1
                depths[top + 1] = depths[top]
                top += 1
            else:
                total_area += area
                total_moment += moment
                top -= 1
    areas[bound] += total_area
    moments[bound] += total_moment


def balance_point(
    output: int, sets: Sequence[int], levels: Sequence[float], count: int,
    areas: Sequence[float], moments: Sequence[float], direction: float,
) -> float:  # fmt: skip
    """From one end, the point at which the set behind it balances the set ahead."""
    low = KNOTS[DOMAINS[output].first_knot]
    high = KNOTS[DOMAINS[output].last_knot]
    start = low if direction > 0.0 else high
    end = high if direction > 0.0 else low
    known_areas = [0.0] * BOUNDS
    known_moments = [0.0] * BOUNDS
    behind = [0.0] * BOUNDS
    behind_moments = [0.0] * BOUNDS
    for _step in range(HALVINGS):
        y = (start + end) / 2.0
        for b in range(BOUNDS):
            behind[b] = known_areas[b]
            behind_moments[b] = known_moments[b]
            integrate(
                output, sets, levels, count, b, start, y, areas[UPPER], behind, behind_moments
            )
        if IS_TYPE2:
            area = behind[UPPER] + (areas[LOWER] - behind[LOWER])
            moment = behind_moments[UPPER] + (moments[LOWER] - behind_moments[LOWER])
            is_ahead = direction * (moment - (y - low) * area) >= 0.0
        else:
            is_ahead = behind[UPPER] < HALF * areas[UPPER]
        if is_ahead:
            start = y
            for b in range(BOUNDS):
                known_areas[b] = behind[b]
                known_moments[b] = behind_moments[b]
        else:
            end = y
    return (start + end) / 2.0


def by_area(output: int, sets: Sequence[int], levels: Sequence[float], count: int) -> float:
    """A first pass, which halves no panel, gives the scale for the second."""
    low = KNOTS[DOMAINS[output].first_knot]
    high = KNOTS[DOMAINS[output].last_knot]
    areas = [0.0] * BOUNDS
    moments = [0.0] * BOUNDS
    for b in range(BOUNDS):
        integrate(output, sets, levels, count, b, low, high, inf, areas, moments)
        rough_area = areas[b]
        areas[b] = 0.0
        moments[b] = 0.0
        integrate(output, sets, levels, count, b, low, high, rough_area, areas, moments)
    if areas[UPPER] == 0.0:
        return nan
    if IS_TYPE2 or DEFUZZIFIER == "bisector":
        left = balance_point(output, sets, levels, count, areas, moments, 1.0)
        right = balance_point(output, sets, levels, count, areas, moments, -1.0)
        return (left + right) / 2.0
    return low + moments[UPPER] / areas[UPPER]


def scan_point(output: int, k: int) -> float:
    knot = DOMAINS[output].first_knot + k // SCAN_POINTS
    if k % SCAN_POINTS == 0:
        return KNOTS[knot]
    share = float(k % SCAN_POINTS) / float(SCAN_POINTS)
    return KNOTS[knot] + (KNOTS[knot + 1] - KNOTS[knot]) * share


def edge(
    sets: Sequence[int], levels: Sequence[float], count: int,
    inside: float, outside: float, level: float,
) -> float:  # fmt: skip
    """Where the aggregated set falls below a level."""
    for _step in range(HALVINGS):
        middle = (inside + outside) / 2.0
        if grade_at(sets, levels, count, UPPER, middle) >= level:
            inside = middle
        else:
            outside = middle
    return inside


def summit(
    sets: Sequence[int], levels: Sequence[float], count: int, low: float, high: float
) -> float:
    for _step in range(HALVINGS):
        left = low + 0.45 * (high - low)
        right = low + 0.55 * (high - low)
        if grade_at(sets, levels, count, UPPER, left) < grade_at(sets, levels, count, UPPER, right):
            low = left
        else:
            high = right
    return (low + high) / 2.0


def on_plateaus(
    output: int, sets: Sequence[int], levels: Sequence[float], count: int, last: int, level: float
) -> float:
    """What the stretches that reach a level give, or the scanned points if they have no width."""
    length = 0.0
    by_plateau = 0.0 if DEFUZZIFIER == "mom" else inf if DEFUZZIFIER == "som" else -inf
    by_point = by_plateau
    if DEFUZZIFIER == "mom":
        on_top = 0.0
    was_on_top = False
    before = scan_point(output, 0)
    for k in range(last + 1):
        y = scan_point(output, k)
        is_on_top = grade_at(sets, levels, count, UPPER, y) >= level
        if k > 0 and (is_on_top or was_on_top):
            start = before if was_on_top else edge(sets, levels, count, y, before, level)
            end = y if is_on_top else edge(sets, levels, count, before, y, level)
            length += end - start
            if DEFUZZIFIER == "mom":
                by_plateau += (end - start) * (end + start) / 2.0
            else:
                by_plateau = lesser(by_plateau, start) if DEFUZZIFIER == "som" else end
        if is_on_top:
            if DEFUZZIFIER == "mom":
                by_point += y
                on_top += 1.0
            else:
                by_point = lesser(by_point, y) if DEFUZZIFIER == "som" else y
        was_on_top = is_on_top
        before = y
    if length > LEAST_PLATEAU * (before - scan_point(output, 0)):
        return by_plateau / length if DEFUZZIFIER == "mom" else by_plateau
    return by_point / on_top if DEFUZZIFIER == "mom" else by_point


def by_height(output: int, sets: Sequence[int], levels: Sequence[float], count: int) -> float:
    """Scans for the top. Grades above LEVEL times the top count as level with it."""
    last = (DOMAINS[output].last_knot - DOMAINS[output].first_knot) * SCAN_POINTS
    top = 0.0
    peak = 0.0
    height = 0.0
    previous = 0.0
    grade = grade_at(sets, levels, count, UPPER, scan_point(output, 0))
    for k in range(last + 1):
        after = scan_point(output, k + 1 if k < last else k)
        following = grade_at(sets, levels, count, UPPER, after) if k < last else 0.0
        if grade > previous and grade >= following:
            y = summit(sets, levels, count, scan_point(output, k - 1 if k > 0 else k), after)
            reached = grade_at(sets, levels, count, UPPER, y)
            if reached > height:
                height = reached
                peak = y
        top = greater(top, grade)
        previous = grade
        grade = following
    if top == 0.0:
        return nan
    if LEVEL * height > top:
        return peak
    return on_plateaus(output, sets, levels, count, last, LEVEL * top)


@inline
def exactly(output: int, sets: Sequence[int], levels: Sequence[float], count: int) -> float:
    if DEFUZZIFIER == "centroid" or DEFUZZIFIER == "bisector":
        return by_area(output, sets, levels, count)
    return by_height(output, sets, levels, count)
