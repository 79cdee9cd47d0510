"""Fuzzy inference straight from its definitions, a row and a rule at a time.

It shares no code with the engine or the table of shapes.
"""

from functools import reduce

import numpy as np
from scipy.special import expit

from fuzzylab.model import SHAPES

OPERATORS = {
    "min": np.minimum,
    "max": np.maximum,
    "prod": lambda a, b: a * b,
    "sum": lambda a, b: a + b,
    "probor": lambda a, b: a + b - a * b,
    "einstein_product": lambda a, b: a * b / (1 + (1 - a) * (1 - b)),
    "einstein_sum": lambda a, b: (a + b) / (1 + a * b),
}


def _up(x, a, b):
    return 1.0 * (x >= a) if a == b else np.clip((x - a) / (b - a), 0, 1)


def _s(x, a, b):
    t = _up(x, a, b) if a < b else 1.0 * (x >= (a + b) / 2)
    return np.where(t <= 0.5, 2 * t**2, 1 - 2 * (1 - t) ** 2)


def _gauss(x, sigma, c):
    return np.exp(-((x - c) ** 2) / (2 * sigma**2))


def _concave(x, i, e):
    with np.errstate(divide="ignore"):
        return np.where((x < e) if i < e else (x > e), (e - i) / (2 * e - i - x), 1.0)


FORMULAS = {
    "trimf": lambda x, a, b, c: np.minimum(_up(x, a, b), _up(-x, -c, -b)),
    "trapmf": lambda x, a, b, c, d: np.minimum(_up(x, a, b), _up(-x, -d, -c)),
    "gaussmf": _gauss,
    "gauss2mf": lambda x, s1, c1, s2, c2: (
        np.where(x < c1, _gauss(x, s1, c1), 1) * np.where(x > c2, _gauss(x, s2, c2), 1)
    ),
    "gbellmf": lambda x, a, b, c: 1 / (1 + np.abs((x - c) / a) ** (2 * b)),
    "sigmf": lambda x, a, c: expit(a * (x - c)),
    "dsigmf": lambda x, a1, c1, a2, c2: np.abs(expit(a1 * (x - c1)) - expit(a2 * (x - c2))),
    "psigmf": lambda x, a1, c1, a2, c2: expit(a1 * (x - c1)) * expit(a2 * (x - c2)),
    "smf": _s,
    "zmf": lambda x, a, b: _s(-x, -b, -a),
    "pimf": lambda x, a, b, c, d: _s(x, a, b) * _s(-x, -d, -c),
    "linsmf": _up,
    "linzmf": lambda x, a, b: 1 - _up(x, a, b),
    "rampmf": _up,
    "rectmf": lambda x, a, b: 1.0 * ((a <= x) & (x <= b)),
    "cosinemf": lambda x, c, w: (abs(x - c) <= w / 2) * (1 + np.cos(2 * np.pi * (x - c) / w)) / 2,
    "spikemf": lambda x, c, w: np.exp(-np.abs(10 * (x - c) / w)),
    "concavemf": _concave,
    "discretemf": lambda x, *p: np.interp(x, p[::2], p[1::2]),
}


def _peak(term):
    return SHAPES[term.shape].span(term.parameters).centre


def grades(variable, clause, x):
    """Lower and upper. A span is as defined, which the engine follows for flanks of one family."""
    x = np.asarray(x, dtype=float)
    first = last = variable.terms[clause.term]
    lower = upper = FORMULAS[first.shape](x, *first.parameters)
    if clause.last is not None:
        first, last = sorted((first, variable.terms[clause.last]), key=_peak)
        rising, falling = (FORMULAS[t.shape](x, *t.parameters) for t in (first, last))
        lower = upper = np.where(x < _peak(first), rising, np.where(x > _peak(last), falling, 1.0))
    if first.lower:
        lag = np.where(x < _peak(first), first.lower.left_lag, last.lower.right_lag)
        scale = min(first.lower.scale, last.lower.scale)
        lower = scale * np.maximum(0, (upper - lag) / (1 - lag))
    lower, upper = lower**clause.power, upper**clause.power
    return np.array((1 - upper, 1 - lower) if clause.negated else (lower, upper))


def strength(system, rule, row):
    is_and = rule.connective == "and"
    operator = OPERATORS[system.and_method if is_and else system.or_method]
    said = [
        grades(v, c, x) for v, c, x in zip(system.inputs, rule.conditions, row, strict=True) if c
    ]
    return rule.enabled * rule.weight * reduce(operator, said, np.full(2, float(is_and)))


def aggregated(system, output, row, y):
    total = np.zeros((2, len(y)))
    for rule in system.rules:
        if clause := rule.conclusions[output]:
            curve = grades(system.outputs[output], clause, y)
            implied = OPERATORS[system.implication](strength(system, rule, row)[:, None], curve)
            total = OPERATORS[system.aggregation](total, implied)
    return total


def interval(values, lower, upper):
    """By a search over every switch point."""
    lefts, rights = [], []
    for switch in [*values, np.inf]:
        below = values < switch
        for means, weights in (
            (lefts, np.where(below, upper, lower)),
            (rights, np.where(below, lower, upper)),
        ):
            if weights.sum() > 0:
                means.append(weights @ values / weights.sum())
    return min(lefts), max(rights)


def defuzzified(method, y, grades):
    on_top = y[grades == grades.max()]
    return {
        "centroid": y @ grades / grades.sum(),
        "bisector": y[np.argmax(grades.cumsum() >= grades.sum() / 2)],
        "mom": on_top.mean(),
        "som": on_top.min(),
        "lom": on_top.max(),
    }[method]


def output_value(system, output, row, y=None):
    variable = system.outputs[output]
    if system.kind == "mamdani":
        y = np.linspace(variable.low, variable.high, system.resolution) if y is None else y
        lower, upper = aggregated(system, output, row, y)
    else:
        rules = [rule for rule in system.rules if rule.conclusions[output]]
        planes = [variable.consequents[rule.conclusions[output].term] for rule in rules]
        y = np.array([c.offset + (np.dot(c.slopes, row) if c.slopes else 0) for c in planes])
        lower, upper = np.reshape([strength(system, rule, row) for rule in rules], (-1, 2)).T
    if not upper.any():
        return np.nan
    if system.is_type2:
        return np.mean(interval(y, lower, upper))
    if system.kind == "mamdani":
        return defuzzified(system.defuzzifier, y, upper)
    return y @ upper / (upper.sum() if system.defuzzifier == "wtaver" else 1)


def evaluate(system, rows):
    return np.array(
        [[output_value(system, o, row) for o in range(len(system.outputs))] for row in rows]
    )
