"""Matching the names that users type to the names that they mean."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from unicodedata import normalize

from fuzzylab.errors import FuzzyLabError
from fuzzylab.phrases import listed


def match_name(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that is `name`, apart from letter case, spaces and underscores."""
    names = list(names)
    if name in names:
        return name
    wanted = plain_name(name)
    alike = [other for other in names if plain_name(other) == wanted]
    return alike[0] if len(alike) == 1 else None


def position_of(name: str, names: Sequence[str], owner: str, noun: str) -> int:
    """Where `name` is among `names`, or an error that lists them."""
    if not isinstance(name, str) or (found := match_name(name, names)) is None:
        raise FuzzyLabError(f"{owner} has no {noun} {name!r}. It has: {listed(names) or 'none'}.")
    if names.count(found) > 1:
        raise FuzzyLabError(f"{owner} has more than one {noun} '{found}'.")
    return names.index(found)


def plain_name(name: str) -> str:
    return "".join(normalize("NFKC", name).replace("_", " ").split()).casefold()


def unused_name(name: str, taken: Iterable[str] | Mapping[str, object]) -> str:
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name} ({count})"
    return candidate
