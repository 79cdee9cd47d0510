"""Numbers and users' text, made safe to stand in source code."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

UNFIT_FOR_INCLUDE = re.compile(r'["\\\x00-\x1f]|\?\?')
# The end or start of a comment, a trigraph, or a backslash that would join two lines.
_LIVE_IN_COMMENT = re.compile(r"\*(?=/)|/(?=\*)|\?(?=\?)|\\")


def identifier(text: str) -> str:
    name = re.sub(r"\W", "_", text, flags=re.ASCII)
    return name if name[:1].isalpha() else f"model_{name}"


def comment(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return _LIVE_IN_COMMENT.sub(r"\g<0> ", printable).strip() or "(unnamed)"


def number(value: float) -> str:
    return repr(float(value))


def numbers(values: Iterable[float]) -> str:
    return ", ".join(map(number, values))


def number_lines(values: Iterable[float], indent: int = 4) -> str:
    margin = " " * indent
    return textwrap.fill(
        numbers(values) + ",", 100, initial_indent=margin, subsequent_indent=margin
    )


FILTERS: dict[str, Callable[..., Any]] = {
    "comment": comment,
    "number": number,
    "numbers": numbers,
    "number_lines": number_lines,
    "python": ascii,
}
