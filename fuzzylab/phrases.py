"""Wording that every layer's messages share."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(things: Iterable[object], most: int = 12) -> str:
    """The first few of them, between commas."""
    every = list(things)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(str, every[:most])) + rest


def in_words(things: Iterable[object], conjunction: str = "and") -> str:
    """All of them, as in "a, b and c"."""
    *others, last = map(str, things)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
