"""Weka's ARFF and KEEL's .dat, whose headers declare each column's name and type."""

from __future__ import annotations

import re
from dataclasses import replace

from fuzzylab.data.readers.assembly import Assembly
from fuzzylab.data.readers.layout import Layout
from fuzzylab.data.readers.options import Reading, ReadOptions
from fuzzylab.data.table import check_size
from fuzzylab.errors import FuzzyLabError
from fuzzylab.progress import Job, Progress

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_OPENING = re.compile(r"(?:[ \t]*+(?:%[^\n]*+)?\n)*+[ \t]*@(?:relation|attribute)\s", re.I)
_ATTRIBUTE = re.compile(rf"^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)[ \t]*(.*)", re.I | re.M)
_OUTPUTS = re.compile(r"^[ \t]*@outputs?[ \t]+(.*)", re.I | re.M)
_DATA = re.compile(r"^[ \t]*@data\b.*", re.I | re.M)
_VALUE = re.compile(rf"""(?:{_QUOTED}|[^,\t])++""")
_BLOCK_ROWS = 5_000


def is_arff(text: str) -> bool:
    return bool(_OPENING.match(text))


def reading_arff(text: str, options: ReadOptions) -> Job[Reading]:
    """KEEL's outputs go last, where a target is looked for."""
    if options.range:
        raise FuzzyLabError("an ARFF file states where its table lies, so it takes no range")
    data = _DATA.search(text)
    declared = _ATTRIBUTE.findall(text, 0, data.start()) if data else []
    if data is None or not declared:
        raise FuzzyLabError("it lacks the @attribute lines or the @data line of an ARFF file")
    names, kinds = [_unquote(name) for name, _ in declared], [kind.strip() for _, kind in declared]
    if any(kind.lower().startswith("relational") for kind in kinds):
        raise FuzzyLabError("its relational attributes hold tables, which do not fit in one")
    numeric = [kind.lower().startswith(("numeric", "real", "integer")) for kind in kinds]
    lines = [line for line in map(str.strip, text[data.end() :].split("\n")) if line[:1] not in "%"]
    check_size(len(lines), len(names))
    layout = Layout(tuple(names), (), tuple(numeric), 0, 0, is_declared=True)
    assembly = Assembly(layout, [], replace(options, delimiter=",", decimal="."), len(lines))
    # In a sparse row, a value that is not given is zero, or the first label.
    zeros = ["".join(_values(kind.strip("{}"))[:1]) if "{" in kind else "0" for kind in kinds]
    for start in range(0, len(lines), _BLOCK_ROWS):
        yield Progress(start / len(lines), "Reading rows")
        assembly.add_rows([_cells(line, zeros) for line in lines[start : start + _BLOCK_ROWS]])
    table, typed = assembly.tables()
    outputs = _values(",".join(_OUTPUTS.findall(text, 0, data.start())))
    order = sorted(table.names, key=outputs.__contains__)
    understood = ReadOptions(encoding=options.encoding)
    return Reading(table.select(order), understood, typed=typed.select(order) if typed else None)


def _cells(line: str, zeros: list[str]) -> list[str]:
    if not line.startswith("{"):
        # A row's weight may follow it in braces.
        cells = _values(line.rpartition(",")[0] if line.endswith("}") else line)
        return line.split() if len(cells) == 1 < len(zeros) else cells
    cells = list(zeros)
    for entry in filter(str.strip, _VALUE.findall(line[1:].partition("}")[0])):
        place, _, value = entry.strip().partition(" ")
        if not place.isdecimal() or len(place) > 9 or int(place) >= len(cells):
            raise FuzzyLabError(f"'{entry.strip()[:30]}' in a sparse row names no attribute")
        cells[int(place)] = _unquote(value)
    return cells


def _values(line: str) -> list[str]:
    is_plain = not any(mark in line for mark in "'\"\t<")
    return list(
        map(str.strip, line.split(",")) if is_plain else map(_unquote, _VALUE.findall(line))
    )


def _unquote(text: str) -> str:
    text = text.strip()
    if re.fullmatch(_QUOTED, text):
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return "?" if text == "<null>" else text
