"""Seeded damage to text, for fuzzing parsers."""

import re

_JUNK = [
    *"'\"[](),;:=%#-.*/\\\n\x00é", "1e999", "nan", "inf", "-1", "0", "999999999999", "..", ":=",
    "[System]", "[Rules]", "[Input9]", "END_VAR", "NOT", "((((", "/*", "9**9**9", "__import__",
]  # fmt: skip


def mutated(text, rng):
    pieces = re.findall(r"[\w.]+|.", text, re.DOTALL)
    for _ in range(rng.integers(1, 4)):
        at = rng.integers(len(pieces))
        match rng.integers(4):
            case 0:
                del pieces[at : at + min(rng.integers(1, 12), len(pieces) - 1)]
            case 1:
                pieces.insert(at, _JUNK[rng.integers(len(_JUNK))])
            case 2:
                pieces[at] = _JUNK[rng.integers(len(_JUNK))]
            case _:
                pieces[at] = pieces[rng.integers(len(pieces))]
    return "".join(pieces)
