"""The errors that bad input can cause."""

from __future__ import annotations

from os import PathLike
from pathlib import Path


class FuzzyLabError(Exception):
    """Bad input. The message is a sentence for the user."""


class FileError(FuzzyLabError):
    """A fault in a file, at a 1-based line where one is known."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = Path(path), cause, line

    def __str__(self) -> str:
        place = self.path.name if self.line is None else f"{self.path.name}, line {self.line}"
        return f"{place}: {self.cause}"
