"""A model as dependency-free source code: one scalar program, and a printer for each language."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from fuzzylab import files
from fuzzylab.errors import FileError

if TYPE_CHECKING:
    from fuzzylab.formats.code.program import Program
    from fuzzylab.model import Model

# In the first line of every exported file.
EXPORT_MARK = "exported by FuzzyLab."


@dataclass(frozen=True)
class Language:
    """`printer` names a function, as "module:function", that is imported when first needed.

    It takes a program and a path, and gives the text of each file by its path. `companions` are
    the suffixes of the files that it writes beside the one asked for.
    """

    suffix: str
    title: str
    printer: str
    companions: tuple[str, ...] = ()


LANGUAGES = (
    Language(".c", "C source, with a header", f"{__name__}.printers.c:print_files", (".h",)),
    Language(".py", "Python module", f"{__name__}.printers.python:print_files"),
)


def write(model: Model, path: Path) -> None:
    """Export a model in the language of the path's suffix. `NAME.c` comes with `NAME.h`."""
    from fuzzylab.formats.code.models import program_of
    from fuzzylab.inference.engine import can_fire

    language = next((each for each in LANGUAGES if each.suffix == path.suffix.lower()), None)
    if language is None:
        raise FileError(path, f"code is exported as {' or '.join(e.suffix for e in LANGUAGES)}")
    if not all(map(can_fire, model.systems)):
        raise FileError(path, "a system needs inputs, outputs and rules before it can be exported")
    print_files: Callable[[Program, Path], dict[Path, str]] = resolve_name(language.printer)
    with ExitStack() as drafts:
        for own_path, text in print_files(program_of(model), path).items():
            draft = drafts.enter_context(files.replacing(own_path))
            draft.write_text(text, encoding="utf-8", newline="")


def is_exported_code(path: Path) -> bool:
    """Whether FuzzyLab wrote this file."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return EXPORT_MARK.encode() in file.readline(10_000)
    except OSError:
        return False


def losses(model: Model) -> list[str]:
    """What exported code leaves out, as phrases."""
    has_intervals = model.record.calibration is not None
    return ["the prediction intervals and the extrapolation flag"] if has_intervals else []
