"""Names for new variables and terms."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

from fuzzylab.errors import FuzzyLabError

_BELOW = {
    0: (),
    1: ("low",),
    2: ("very low", "low"),
    3: ("very low", "low", "fairly low"),
    4: ("lowest", "very low", "low", "fairly low"),
}
# Control engineers' negative big, medium and small.
_NEGATIVE = {1: ("negative",), 2: ("NB", "NS"), 3: ("NB", "NM", "NS")}


def term_names(terms: int, signed: bool = False) -> tuple[str, ...]:
    """Names from left to right. `signed` is for a range that is symmetric about zero."""
    half, odd = divmod(terms, 2)
    if signed and half in _NEGATIVE:
        below, middle = _NEGATIVE[half], "zero" if half == 1 else "ZE"
        above = [name.replace("negative", "positive").replace("N", "P") for name in below]
    elif half in _BELOW:
        below, middle = _BELOW[half], "medium"
        above = [name.replace("low", "high") for name in below]
    else:
        return tuple(f"level {k + 1}" for k in range(terms))
    return (*below, *[middle] * odd, *reversed(above))


def unused_name(name: str, taken: set[str]) -> str:
    """`name` itself, or with the first number that makes it new."""
    if name not in taken:
        return name
    stem = name.rstrip("0123456789") if name[-1:].isdigit() else f"{name} "
    return next(new for k in count(2) if (new := f"{stem}{k}") not in taken)


def checked_name(typed: str, others: Iterable[str]) -> str:
    """Files may repeat names, but rule text and column matching need new ones to differ."""
    name = " ".join(typed.split())
    if not name:
        raise FuzzyLabError("The name cannot be empty.")
    if name in others:
        raise FuzzyLabError(f"The name '{name}' is already in use.")
    return name
