"""Kinds of option that say something about each of several inputs, by the input's name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain, pairwise
from math import inf, isfinite
from numbers import Real
from typing import Any, NamedTuple

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import System, Term, Variable, coercion
from fuzzylab.model.indexed_rules import number_text
from fuzzylab.model.term_specs import choices_from

DIRECTIONS = {"rising": 1, "falling": -1}
MOST_TERMS = 5


class Partition(NamedTuple):
    """Terms that sum to one. `ends` are where each ramp between two of them starts and stops."""

    column: str
    names: tuple[str, ...]
    ends: tuple[float, ...]


class Directions:
    """{input: "rising" or "falling"}."""

    def coerce(self, name: str, value: Any, options: Any) -> tuple[tuple[str, str], ...]:
        pairs = []
        for entry in _entries(name, value, '{"age": "rising"}'):
            if len(entry) != 2 or str(entry[1]).lower() not in DIRECTIONS:
                raise FuzzyLabError(
                    f"In '{name}', '{entry[0]}' must be rising or falling, not {entry[-1]!r}."
                )
            pairs.append((str(entry[0]), str(entry[1]).lower()))
        return tuple(pairs)


class GivenTerms:
    """{input: limits, terms as `Variable.of` takes them, or a variable}, or a system's inputs."""

    def coerce(self, name: str, value: Any, options: Any) -> tuple[Partition, ...]:
        if isinstance(value, System):
            value = {variable.name: variable for variable in value.inputs if variable.terms}
        return tuple(_partition(*entry) for entry in _entries(name, value, '{"nitrate": [10, 50]}'))


def _entries(name: str, value: Any, example: str) -> list[tuple[Any, ...]]:
    """A mapping's items, or the lists that a saved project holds."""
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, list | tuple) and all(
        isinstance(entry, list | tuple) and len(entry) in (2, 3) for entry in value
    ):
        return list(map(tuple, value))
    raise FuzzyLabError(f"'{name}' must map the names of inputs to values, such as {example}.")


def _partition(column: str, given: Any, ends: Any = None) -> Partition:
    if ends is not None:
        names, ends = tuple(map(str, given)), coercion.numbers(ends, column)
    elif isinstance(given, Variable | Mapping):
        terms = given.terms if isinstance(given, Variable) else choices_from(given, 0, 1)[0]
        names, ends = _of_terms(column, terms)
    else:
        names, ends = _of_limits(
            coercion.numbers([given] if isinstance(given, Real) else given, column)
        )
    if not 2 <= len(names) <= MOST_TERMS:
        raise FuzzyLabError(f"'{column}' needs from 2 to {MOST_TERMS} terms, not {len(names)}.")
    is_ordered = all(map(isfinite, ends)) and all(a <= b for a, b in pairwise(ends))
    if not is_ordered or len(ends) != 2 * len(names) - 2:
        raise FuzzyLabError(f"The terms of '{column}' must follow each other from left to right.")
    return Partition(str(column), names, ends)


def _of_limits(limits: Iterable[float]) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """A value on a limit belongs below it, as it does in law."""
    limits = sorted(set(limits))
    texts = list(map(number_text, limits))
    between = (f"from {low} to {high}" for low, high in pairwise(texts))
    names = (f"up to {texts[0]}", *between, f"over {texts[-1]}") if texts else ()
    return names, tuple(chain(*((limit, limit + 1e-9 * (abs(limit) or 1e-3)) for limit in limits)))


def _of_terms(column: str, terms: Iterable[Term]) -> tuple[tuple[str, ...], tuple[float, ...]]:
    corners = {}
    for term in terms:
        p = term.parameters
        by_shape = {
            "trapmf": p,
            "trimf": (*p[:2], *p[1:]),
            "linzmf": (-inf, -inf, *p),
            "linsmf": (*p, inf, inf),
        }
        if term.shape not in by_shape:
            raise FuzzyLabError(
                f"Plain rules need triangles or trapezoids, and '{term.name}' of '{column}' is a "
                f"{term.shape}."
            )
        corners[term.name] = by_shape[term.shape]
    names = tuple(sorted(corners, key=lambda name: corners[name][1:3]))
    for left, right in pairwise(names):
        if corners[left][2:] != corners[right][:2]:
            raise FuzzyLabError(
                f"The terms of '{column}' must sum to one, so '{left}' must fall just where "
                f"'{right}' rises."
            )
    return names, tuple(chain(*(corners[name][2:] for name in names[:-1])))
