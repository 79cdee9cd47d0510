"""The definition of an FCL term."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from fuzzylab.data.formula import evaluate_column
from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.formats.fcl.vocabulary import POINT_GRADES, SHAPE_WORDS
from fuzzylab.inference import term_grades
from fuzzylab.model import SHAPES, Clause, Consequent, Term

_BY_WORD = {
    word.upper(): (shape, order)
    for words in SHAPE_WORDS.values()
    for shape, (word, order) in words.items()
} | {"DSIGM": ("dsigmf", (0, 1, 2, 3))}
# Without a RANGE, a curved term reaches this many half widths, which is four sigmas of a Gaussian.
_REACH = 3.4
_WORD = re.compile(r"([A-Za-z]\w*)\s*(.*)")


def read_term(name: str, definition: str, inputs: Sequence[str]) -> Term | Consequent:
    """A singleton, and a function that is linear in the inputs, are consequents."""
    if definition.startswith("("):
        return _through_points(name, numbers(definition))
    word, rest = (
        (m[1].upper(), m[2]) if (m := _WORD.fullmatch(definition)) else ("CONSTANT", definition)
    )
    if word == "FUNCTION":
        return _linear_function(name, rest, inputs)
    if word == "DISCRETE":
        return _through_points(name, numbers(rest))
    if word == "CONSTANT":
        return Consequent(name, numbers(rest, 1)[0])
    if word == "LINEAR":
        *slopes, offset = numbers(rest, len(inputs) + 1)
        return Consequent(name, offset, tuple(slopes))
    if word not in _BY_WORD:
        raise FuzzyLabError(f"the shape {word[:40]} of term '{name}' cannot be expressed")
    shape, order = _BY_WORD[word]
    placed = sorted(zip(order, numbers(rest, len(order)), strict=True))
    return Term(name, shape, tuple(value for _, value in placed))


def numbers(text: str, count: int | None = None) -> list[float]:
    found = []
    for word in re.sub(r"([-+]) ", r"\1", re.sub(r"[(),]|\.\.", " ", text)).split():
        try:
            found.append(float(word))
        except ValueError:
            raise FuzzyLabError(f"'{word[:40]}' cannot be expressed; only numbers can") from None
    if count is not None and len(found) != count:
        raise FuzzyLabError(f"'{text[:60]}' has {len(found)} numbers but needs {count}")
    return found


def intersection(terms: Sequence[Term], *clauses: Clause) -> Term:
    """The lesser of two clauses' grades, which is again straight lines between points."""
    pairs = [(terms[clause.term], clause) for clause in clauses]
    name = "_and_".join("not_" * clause.negated + term.name for term, clause in pairs)
    corners = [list(SHAPES[term.shape].knots(term.parameters)) for term, _ in pairs]
    xs = np.unique(np.concatenate(corners))

    def grades(at: np.ndarray) -> np.ndarray:
        return np.array([term_grades(term, at, clause)[1] for term, clause in pairs])

    gaps = np.subtract(*grades(xs))
    crossed = np.flatnonzero(gaps[:-1] * gaps[1:] < 0)
    shares = gaps[crossed] / (gaps[crossed] - gaps[crossed + 1])
    xs = np.unique(np.r_[xs, xs[crossed] + shares * np.diff(xs)[crossed]])
    least = grades(xs).min(axis=0)
    trials = np.r_[xs[0] - 1, (2 * xs[:-1] + xs[1:]) / 3, xs[-1] + 1]
    if not np.allclose(np.interp(trials, xs, least), grades(trials).min(axis=0), rtol=0, atol=1e-9):
        raise FuzzyLabError(
            f"{name} cannot be expressed, as its terms are not straight and sloping"
        )
    return Term(name, "discretemf", tuple(np.column_stack((xs, least)).ravel().tolist()))


def _through_points(name: str, values: list[float]) -> Term:
    """As a named shape where there is one, which MATLAB can read too."""
    points = Term(name, "discretemf", tuple(values))
    xs, grades = values[::2], values[1::2]
    for end, inner in ((0, 1), (-1, -2)):
        while len(xs) > 2 and grades[end] == grades[inner]:
            del xs[end], grades[end]
    for shape, pattern in POINT_GRADES.items():
        if tuple(grades) == pattern and xs[0] < xs[-1]:
            return Term(name, shape, tuple(xs))
    return points


def _linear_function(name: str, formula: str, inputs: Sequence[str]) -> Consequent:
    trials = (
        np.random.default_rng(0).normal(size=(16, len(inputs))) * np.logspace(-2, 6, 16)[:, None]
    )
    x = np.vstack((np.zeros(len(inputs)), np.eye(len(inputs)), trials))
    refusal = f"the FUNCTION of term '{name}' cannot be expressed: it is not linear in the inputs"
    try:
        y = evaluate_column(formula, Table(dict(zip(inputs, x.T, strict=True))))
    except FuzzyLabError as error:
        raise FuzzyLabError(f"{refusal} ({error})") from error
    with np.errstate(all="ignore"):
        offset, slopes = float(y[0]), y[1 : len(inputs) + 1] - y[0]
        size = (abs(offset) + np.abs(slopes).sum()) * (1 + np.abs(x).sum(axis=1))
        if not np.all(np.abs(x @ slopes + offset - y) <= 1e-12 * size):
            raise FuzzyLabError(refusal)
    # Subtracting the offset leaves noise in the last digits of a slope that was typed short.
    short = (float(f"{slope:.12g}") for slope in slopes)
    return Consequent(name, offset, tuple(short) if slopes.any() else ())


def extent(choices: Sequence[Term | Consequent]) -> tuple[float, float]:
    """The range of a variable whose file gives none."""
    ends: list[float] = []
    for choice in choices:
        if isinstance(choice, Consequent):
            ends.append(choice.offset)
        elif (shape := SHAPES[choice.shape]).is_straight:
            ends += shape.knots(choice.parameters)
        else:
            span = shape.span(choice.parameters)
            ends += [span.middle + side * _REACH * span.half_width for side in (-1, 1)]
    return min(ends, default=0.0), max(ends, default=1.0)
