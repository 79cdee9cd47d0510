"""Model files and generated code, chosen by suffix. To add a format, add its record here."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from fuzzylab.errors import FileError, FuzzyLabError
from fuzzylab.files import FilePath
from fuzzylab.formats.code import LANGUAGES
from fuzzylab.formats.file_format import Format, Option
from fuzzylab.keywords import checks_keywords
from fuzzylab.model import Model, Network, System
from fuzzylab.phrases import in_words

_RECORDS = (
    Format(
        ".fis",
        "Fuzzy system",
        "fuzzylab.formats.fis",
        holds=System,
        is_readable=True,
        is_lossless=True,
    ),
    Format(
        ".fcl",
        "Fuzzy Control Language",
        "fuzzylab.formats.fcl",
        holds=System,
        is_readable=True,
        options=(
            Option(
                "dialect",
                "Which program is it for?",
                {"fuzzylite": "fuzzylite", "jfuzzylogic": "jFuzzyLogic"},
            ),
        ),
        rewriting_loses="its comments and its layout",
    ),
    Format(
        ".json",
        "Network",
        "fuzzylab.formats.network_json",
        holds=Network,
        is_readable=True,
        is_lossless=True,
        is_always_utf8=True,
    ),
    *(
        Format(each.suffix, each.title, "fuzzylab.formats.code", companions=each.companions)
        for each in LANGUAGES
    ),
)
FORMATS = {record.suffix: record for record in _RECORDS}
READABLE = {record.suffix: record for record in _RECORDS if record.is_readable}


@checks_keywords
def load(path: FilePath) -> Model:
    """Read a fuzzy system from a `.fis` or `.fcl` file, or a network from a `.json` file.

    The suffix of `path` chooses the format. The text encoding and the FCL dialect are found from
    the file itself. Returns a `System` or a `Network`.

    Raises `FuzzyLabError` if the file cannot be read or understood, naming the file and the line.
    """
    if (found := READABLE.get(Path(path).suffix.lower())) is None:
        raise FileError(path, f"a model file must end in {in_words(READABLE, 'or')}")
    return found.read(path)


def save(model: Model, path: FilePath, **options: object) -> None:
    """Write a model to a file, in the format that the suffix of `path` names.

    `.fis` keeps all of a fuzzy system, and `.json` all of a network. `.fcl` is Fuzzy Control
    Language, and takes the option `dialect`, which is "fuzzylite" or "jfuzzylogic". `.c` and `.py`
    are stand-alone code, which `load` cannot read. An existing file stays whole until the new one
    is complete.

    Raises `FuzzyLabError` if the format cannot hold the model, if it has no such option, or if the
    file cannot be written.
    """
    if not isinstance(model, Model):
        raise FuzzyLabError(
            f"'model' must be a fuzzy system or a network, not a {type(model).__name__}."
        )
    format_for(model, path).write(model, path, **options)


def losses(model: Model, suffix: str, **options: object) -> list[str]:
    """What a file of that format would leave out, as phrases."""
    found = formats_for(model).get(suffix.lower())
    return found.losses(model, **options) if found else []


def formats_for(model: Model) -> dict[str, Format]:
    """Those that can hold this kind of model, by suffix."""
    return {suffix: record for suffix, record in FORMATS.items() if record.accepts(model)}


def format_for(model: Model, path: FilePath) -> Format:
    """The format that the path names, if it can hold the model."""
    fitting = formats_for(model)
    if (found := fitting.get(Path(path).suffix.lower())) is None:
        raise FileError(path, f"a {model.noun} is saved as {in_words(fitting, 'or')}")
    return found


def own_format(model: Model) -> Format:
    """The format that keeps everything about this kind of model."""
    return next(record for record in formats_for(model).values() if record.is_lossless)


def titles_of(records: Iterable[Format]) -> dict[str, str]:
    """By suffix, as file dialogs take them."""
    return {record.suffix: record.title for record in records}
