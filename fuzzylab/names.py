"""Matching the names that users type to the names that they mean."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from unicodedata import normalize


def match_name(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that is `name`, apart from letter case, spaces and underscores."""
    names = list(names)
    if name in names:
        return name
    wanted = plain_name(name)
    alike = [other for other in names if plain_name(other) == wanted]
    return alike[0] if len(alike) == 1 else None


def plain_name(name: str) -> str:
    return "".join(normalize("NFKC", name).replace("_", " ").split()).casefold()


def unused_name(name: str, taken: Iterable[str] | Mapping[str, object]) -> str:
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name} ({count})"
    return candidate
