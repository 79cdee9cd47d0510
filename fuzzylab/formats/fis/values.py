"""The values on a .fis line: quoted text, lists of numbers and term definitions."""

from __future__ import annotations

import re
from typing import NamedTuple

from fuzzylab.errors import FuzzyLabError

_QUOTES = "'\"‘’“”"
_QUOTED = re.compile(rf"[{_QUOTES}](.*?)[{_QUOTES}][\s;,]*+(?:[%#].*)?")
_COMMENT = re.compile(r"[%#].*")
_SHAPE = re.compile(rf":\s*+[{_QUOTES}]?\s*+([\w.@]++)\s*+[{_QUOTES}]?[\s,;]*+(?=[\[\d.+-])")
_BRACKETED = re.compile(r"\[([^\[\]]*+)\]")
# As in MATLAB, `1 - 2` is one number and `1 -2` is two.
_GLUE = re.compile(r" ?([*/^]) ?| ([-+]) |([-+(]) | (\))")
_DECIMAL_COMMAS = re.compile(r"\d,\d+[\s;]+[-+\d]|\d[\s;]+[-+]?\d+,\d")


class Definition(NamedTuple):
    name: str
    shape: str
    lists: list[str]


def text(value: str) -> str:
    quoted = _QUOTED.fullmatch(value)
    return quoted[1] if quoted else _COMMENT.sub("", value).strip(f" \t;,{_QUOTES}")


def definition(value: str) -> Definition:
    """`'name':'shape',[numbers]`, with two more lists for a type-2 term."""
    quoted = value.startswith(tuple(_QUOTES))
    for match in _SHAPE.finditer(value):
        # A colon inside the name is not the one before the shape.
        if not quoted or value[: match.start()].rstrip().endswith(tuple(_QUOTES)):
            rest = _COMMENT.sub("", value[match.end() :])
            if rest.count("[") != rest.count("]"):
                raise FuzzyLabError("the term's brackets do not match")
            lists = _BRACKETED.findall(rest) or [rest]
            return Definition(text(value[: match.start()].strip()), match[1], lists)
    raise FuzzyLabError("a term must look like MF1='name':'trimf',[0 5 10]")


def numbers(value: str, expected: int | None = None) -> list[float]:
    """At least `expected` numbers, less any surplus."""
    inner = _COMMENT.sub("", value).replace("−", "-").strip(" \t;,[]")
    spaced = inner.replace(",", " , ").replace(";", " , ")
    try:
        found = [float(word) for word in spaced.split() if word != ","]
    except ValueError:
        glued = _GLUE.sub(lambda m: m[0].strip(), " ".join(spaced.split()))
        found = [number(word) for word in glued.replace(",", " ").split()]
    if expected is None:
        return found
    if len(found) < expected:
        raise FuzzyLabError(f"[{inner[:60]}] has {len(found)} numbers but needs {expected}")
    if len(found) > expected and _DECIMAL_COMMAS.search(inner):
        raise FuzzyLabError(f"[{inner[:60]}] seems to have decimal commas; write 0.5 for 0,5")
    return found[:expected]


def number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        from fuzzylab.model.formulas import evaluate_number

        try:
            return evaluate_number(word)
        except FuzzyLabError as error:
            raise FuzzyLabError(f"'{word[:40]}' is not a number") from error
