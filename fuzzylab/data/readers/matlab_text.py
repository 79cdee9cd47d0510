"""Matrices as MATLAB and Octave print them, or as they are typed in a script."""

from __future__ import annotations

import re

import numpy as np

from fuzzylab.data.cells import Values, number_text
from fuzzylab.errors import FuzzyLabError

_SCALE = r"1(?:\.0+)?e([-+]\d{1,3}) *\*"
_PAGE = r"Columns? (\d+)(?: (?:through|and) \d+)?:?"
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|NaN|nan|Inf)"
_OPENING = re.compile(
    rf"^[ \t]*(?:(?:[\w.]+ *= *)?\[[\s\[]*{_NUMBER}[\s,;]|(?:{_SCALE}|{_PAGE}|[\w.]+ =) *$)", re.M
)
_ASSIGNMENT = re.compile(r"^[ \t]*([A-Za-z][\w.]*) *=", re.M)
_NOISE = re.compile(r"%[^\n]*|^ *>>[^\n]*|\.\.\.[^\n]*\n", re.M)
_BRACKETED = re.compile(r"\s*\[[^\[\]]*+\]\.?'?")
_UNNAMED = "matrix"
_TRANSPOSED = re.compile(r"\]\.?'[\s;]*$")


def split_matrices(text: str) -> tuple[str, dict[str, list[list[str]]]] | None:
    """The lines above, and the cells of each named matrix. None if the text is of another kind."""
    if not _OPENING.search(_NOISE.sub(" ", text[:4000])):
        return None
    text = _NOISE.sub(" ", text)
    start = opening.start() if (opening := _OPENING.search(text)) else 0
    first, *rest = _ASSIGNMENT.split(text[start:])
    named = [(_UNNAMED, first), *zip(rest[::2], rest[1::2], strict=True)]
    matrices = {name: cells for name, body in named if (cells := _cells(_literal(name, body)))}
    # A script also sets single numbers, and may have commands above its data.
    matrices = {n: cells for n, cells in matrices.items() if cells[1:] or cells[0][1:]}
    above = "" if ";" in text[:start] else text[:start]
    return (above, matrices) if matrices else None


def as_array(name: str, cells: list[list[str]]) -> Values:
    if len(set(map(len, cells))) > 1:
        raise FuzzyLabError(f"the rows of '{name}' are not equally long")
    return np.array(cells, float)


def _literal(name: str, body: str) -> str:
    """What is assigned, without the commands that follow it."""
    literal = _BRACKETED.match(body) if name != _UNNAMED else None
    return literal[0] if literal else body


def _cells(body: str) -> list[list[str]]:
    """Empty if there is anything but numbers."""
    pages: list[list[list[str]]] = [[]]
    power, is_continued = 0, False
    for line in filter(None, map(str.strip, re.split(r"[;\n\[\]']", body))):
        if scale := re.fullmatch(_SCALE, line):
            power = int(scale[1])
        elif page := re.fullmatch(_PAGE, line):
            is_continued = page[1] != "1"
            pages += [[]] if is_continued else []
        elif cells := line.replace(",", " ").split():
            try:
                numbers = list(map(float, cells))
            except ValueError:
                return []
            if power:
                cells = [number_text(float(f"{n * 10.0 ** min(power, 308):.15g}")) for n in numbers]
            pages[-1].append(cells)
    if len(set(map(len, pages))) > 1:
        raise FuzzyLabError("its blocks of columns have different numbers of rows")
    rows = [[cell for part in parts for cell in part] for parts in zip(*pages, strict=True)]
    if _TRANSPOSED.search(body[-100:]) and len(set(map(len, rows))) == 1:
        return [list(column) for column in zip(*rows, strict=True)]
    return rows
