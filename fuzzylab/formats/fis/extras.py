"""What .fis has no key for travels in comments such as `% FuzzyLab Unit="mm"`, as JSON."""

from __future__ import annotations

import re

PREFIX = "% FuzzyLab "
UTF8_MARK = "% coding: utf-8"
EXTRA = re.compile(r"[%#]\s*FuzzyLab\s+(?=\w+\s*=|off\s*:)", re.IGNORECASE)

# What cannot stand between the quotes of a name: a lone apostrophe, or a break in the line.
_UNQUOTABLE = re.compile(r"(?<!')'(?!')|[\x00-\x08\x0a-\x1f\x7f-\x9f\ufeff\u2028\u2029]")
# A quotation mark that would seem to end the name, before a comment or a term's shape.
_FALSE_END = re.compile(r"['\"‘’“”](?=[\s;,]*+[%#:])|^\s*+:")
# Each of these stops Octave or fuzzylite from reading a name.
_UNPORTABLE = re.compile(r"['\"=%#:,\[\]\s\x00-\x1f\x7f-\x9f\ufeff]|//|^$")

# fuzzylite, Octave and older MATLAB lack these shapes, so they are written as trapezoids whose
# other flank is far outside the range. These are the corners that count.
HALF_TRAPEZOIDS = {"linsmf": slice(0, 2), "linzmf": slice(2, 4)}


def quotable(name: str) -> str:
    """The name as it is, wherever quotes can hold it. Otherwise a comment holds the real one."""
    return _FALSE_END.sub("_", _UNQUOTABLE.sub("_", name))


def portable(name: str) -> str:
    """The name for Octave and fuzzylite. Where it differs, a comment holds the real one."""
    return _UNPORTABLE.sub("_", name)
