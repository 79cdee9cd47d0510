"""Design, inspect and train fuzzy systems. Importing this package does not import Qt."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fuzzylab.errors import FuzzyLabError
from fuzzylab.version import VERSION as __version__

if TYPE_CHECKING:
    from fuzzylab.analysis.problems import problems as problems
    from fuzzylab.analysis.target_search import search_target as search_target
    from fuzzylab.data import read_table as read_table
    from fuzzylab.formats import load as load
    from fuzzylab.formats import save as save
    from fuzzylab.inference import evaluate as evaluate
    from fuzzylab.inference.prediction import predict as predict
    from fuzzylab.learning import simplify as simplify
    from fuzzylab.learning import train as train
    from fuzzylab.learning import tune as tune
    from fuzzylab.study import compare as compare

# Loaded on first use, so that a command pays only for the layers that it needs.
_HOMES = {
    "compare": "study",
    "evaluate": "inference",
    "load": "formats",
    "predict": "inference.prediction",
    "problems": "analysis.problems",
    "read_table": "data",
    "save": "formats",
    "search_target": "analysis.target_search",
    "simplify": "learning",
    "train": "learning",
    "tune": "learning",
}

__all__ = ["FuzzyLabError", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fuzzylab' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"fuzzylab.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
