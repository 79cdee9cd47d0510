"""A mistyped keyword is bad input like any other, so it gets an error that names the right ones."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import Any, TypeVar

from fuzzylab.errors import FuzzyLabError
from fuzzylab.phrases import in_words

F = TypeVar("F", bound=Callable[..., Any])


def refuse_unknown(keywords: Iterable[str], known: Collection[str], owner: str) -> None:
    if wrong := next((keyword for keyword in keywords if keyword not in known), None):
        raise FuzzyLabError(f"{owner} has no keyword '{wrong}'. It takes {in_words(known)}.")


def checks_keywords(function: F) -> F:
    """Decorates a function, or a class for its constructor. Correct calls are not inspected."""
    if isinstance(function, type):
        function.__init__ = _checking(function.__init__, function.__name__)  # type: ignore[misc]
        return function
    return _checking(function, function.__qualname__)


def _checking(function: F, name: str) -> F:
    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except TypeError:
            known = [each for each in inspect.signature(function).parameters if each != "self"]
            refuse_unknown(keywords, known, name)
            raise

    return call  # type: ignore[return-value]
