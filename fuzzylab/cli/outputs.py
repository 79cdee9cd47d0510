"""The test that every command's output passes before the work starts."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from fuzzylab import files, formats
from fuzzylab.errors import FileError

# The arguments, of any command, that name a file to read.
_INPUTS = {
    "data": "the data file",
    "check": "the checking data",
    "test_data": "the test data",
    "model": "the model that the command reads",
    "system": "the system that the command reads",
    "start": "the starting system",
}


def check_output(arguments: Namespace) -> None:
    """Raise `FileError` unless the file of `-o` can be written without harm."""
    if output := getattr(arguments, "output", None):
        check_not_inputs([Path(output)], arguments)
        files.check_writable(output)
        formats.check_companions(output)


def check_not_inputs(paths: Iterable[Path], arguments: Namespace) -> None:
    for path in paths:
        for name, title in _INPUTS.items():
            if (given := getattr(arguments, name, None)) and files.is_same_file(path, given):
                raise FileError(path, f"this is {title}; write the results to another")
