"""What .fis has no key for travels in comments such as `% FuzzyLab Unit="mm"`, as JSON."""

from __future__ import annotations

import re

PREFIX = "% FuzzyLab "
UTF8_MARK = "% coding: utf-8"
EXTRA = re.compile(r"[%#]\s*FuzzyLab\s+(?=\w+\s*=|off\s*:)", re.IGNORECASE)

# Each of these stops MATLAB, Octave or fuzzylite from reading a name.
_UNPORTABLE = re.compile(r"['\"=%#:,\[\]\s\x00-\x1f\x7f-\x9f\ufeff]|//|^$")

# fuzzylite, Octave and older MATLAB lack these shapes, so they are written as trapezoids whose
# other flank is far outside the range. These are the corners that count.
HALF_TRAPEZOIDS = {"linsmf": slice(0, 2), "linzmf": slice(2, 4)}


def portable(name: str) -> str:
    """The name for other programs. Where it differs, a comment holds the real one."""
    return _UNPORTABLE.sub("_", name)
