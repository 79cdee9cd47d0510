"""Giving the faults in a text file their line."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from fuzzylab.errors import FileError, FuzzyLabError
from fuzzylab.files import FilePath
from fuzzylab.model import Rule, System


@contextmanager
def at_line(path: FilePath, line: int | None) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except FuzzyLabError as error:
        raise FileError(path, str(error), line) from error


def with_rules(
    system: System, rules: Sequence[Rule], lines: Sequence[int], path: FilePath
) -> System:
    """Rules are checked together, for speed; a failure is narrowed down to the first at fault."""

    def fault(count: int) -> str | None:
        try:
            replace(system, rules=tuple(rules[:count]))
        except FuzzyLabError as error:
            return str(error)
        return None

    try:
        return replace(system, rules=tuple(rules))
    except FuzzyLabError as error:
        count = bisect_left(range(len(rules) + 1), True, key=lambda n: fault(n) is not None)
        raise FileError(path, str(fault(count)), lines[count - 1]) from error
