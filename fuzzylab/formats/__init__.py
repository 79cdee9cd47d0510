"""Model files and generated code, chosen by extension."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from fuzzylab import files, limits
from fuzzylab.errors import FileError
from fuzzylab.formats.fis.extras import UTF8_MARK
from fuzzylab.model import Model, Network, System

OPENS = {
    ".fis": "Fuzzy system",
    ".fcl": "Fuzzy Control Language",
    ".json": "Network",
}
SAVES = {**OPENS, ".c": "C source, with a header", ".py": "Python module"}

_MODULES = {".fis": "fis", ".fcl": "fcl", ".json": "network_json", ".c": "code", ".py": "code"}
_HOLDS_ONLY = {".fis": System, ".fcl": System, ".json": Network}


def load(path: files.FilePath) -> Model:
    """A fuzzy system or a network."""
    suffix = Path(path).suffix.lower()
    if suffix not in OPENS:
        raise FileError(path, f"a model file must end in {_listed(OPENS)}")
    raw = files.read_bytes(path, limits.MODEL_FILE_BYTES)
    states_utf8 = suffix == ".json" or raw.startswith(UTF8_MARK.encode())
    text = files.decode(raw, path, ["utf_8"] if states_utf8 else files.ENCODINGS, sample=512)
    return _module(suffix).parse(text, path)


def save(model: Model, path: files.FilePath, **options: Any) -> None:
    """The old file stays whole until the new one is. `.fcl` takes a `dialect`."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes_for(model):
        what = "a network" if isinstance(model, Network) else "a fuzzy system"
        raise FileError(path, f"{what} is saved as {_listed(suffixes_for(model))}")
    if suffix in OPENS:
        files.write_text(path, _module(suffix).text_of(model, **options))
    else:
        _module(suffix).write(model, Path(path))


def suffixes_for(model: Model) -> dict[str, str]:
    """The part of `SAVES` that can hold this kind of model."""
    return {s: title for s, title in SAVES.items() if isinstance(model, _HOLDS_ONLY.get(s, object))}


def losses(model: Model, suffix: str, **options: Any) -> list[str]:
    """What a file of that format would leave out, as phrases."""
    suffix = suffix.lower()
    lossy = suffix in suffixes_for(model) and suffix not in (".fis", ".json")
    return _module(suffix).losses(model, **options) if lossy else []


def _module(suffix: str) -> ModuleType:
    return import_module(f"{__name__}.{_MODULES[suffix]}")


def _listed(suffixes: dict[str, str]) -> str:
    *others, last = suffixes
    return f"{', '.join(others)} or {last}"
