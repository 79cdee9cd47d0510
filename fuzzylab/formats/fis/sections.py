"""The lines of a .fis file, sorted into sections and keys."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzzylab import limits
from fuzzylab.errors import FileError
from fuzzylab.files import FilePath
from fuzzylab.formats.fis.extras import EXTRA

_HEADING = re.compile(r"\[\s*([A-Za-z]+)\s*\d*\s*\][\s;,]*(?:[%#].*)?")
_TERM_KEY = re.compile(r"mf\d*")
_FISPRO_KEYS = {"ninputs", "nrules", "nmfs"}


class Entry(NamedTuple):
    text: str
    line: int


@dataclass
class Section:
    """Keys are in lower case. `items` are the terms of a variable, or the rules, in file order."""

    kind: str
    line: int
    keys: dict[str, Entry] = field(default_factory=dict)
    extras: dict[str, Entry] = field(default_factory=dict)
    items: list[Entry] = field(default_factory=list)


def sections_of(text: str, path: FilePath) -> list[Section]:
    sections: list[Section] = []
    lines = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, line in enumerate((line.strip().lstrip("; \t") for line in lines), 1):
        extra = None
        if line.startswith(("%", "#", "//")) and not (extra := EXTRA.match(line)):
            continue
        if line.startswith("[") and (heading := _HEADING.fullmatch(line)):
            if heading[1].lower() == "system" and any(s.kind == "system" for s in sections):
                raise FileError(path, "a second [System] starts here; a file holds one", number)
            sections.append(Section(heading[1].lower(), number))
        elif sections and line.strip("\x1a\x00"):
            entry = Entry(line[extra.end() :] if extra else line, number)
            _add(sections[-1], entry, extra is not None, path)
    if not any(section.kind == "system" for section in sections):
        raise FileError(path, "there is no [System] section, so this is not a .fis file", 1)
    return sections


def _add(section: Section, entry: Entry, is_extra: bool, path: FilePath) -> None:
    if section.kind == "rules":
        section.items.append(entry)
        if len(section.items) > limits.RULES:
            raise FileError(path, f"a system can have at most {limits.RULES:,} rules", entry.line)
        return
    key, equals, value = entry.text.partition("=")
    key, value = "".join(key.split()).lower(), value.strip()
    if key in _FISPRO_KEYS:
        cause = "this is a FisPro file, which shares the .fis extension but is another format"
        raise FileError(path, cause, entry.line)
    if not equals:
        if section.kind in ("system", "input", "output"):
            raise FileError(path, f"expected Key=value, not '{entry.text[:40]}'", entry.line)
    elif is_extra:
        section.extras[key] = Entry(value, entry.line)
    elif _TERM_KEY.fullmatch(key):
        section.items.append(Entry(value, entry.line))
    elif key in ("name", "range") and key in section.keys:
        cause = f"a second {key.title()} in one section; is a section heading missing?"
        raise FileError(path, cause, entry.line)
    else:
        section.keys[key] = Entry(value, entry.line)
