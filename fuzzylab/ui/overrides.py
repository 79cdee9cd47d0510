"""Keeps an exception from leaving a method that Qt calls, such as `paintEvent` or `data`.

PySide (6.8 to 6.12 at least) holds such an exception as pending, and corrupts memory if Qt calls
another override meanwhile. A small bug would then end the process instead of being reported.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from inspect import CO_VARARGS
from types import FunctionType
from typing import Any

from PySide6.QtCore import QObject


def guard_overrides() -> None:
    """Applies to every QObject class that this package defines from now on."""
    QObject.__init_subclass__ = classmethod(_guard_class)  # type: ignore[assignment, method-assign, arg-type]


def _guard_class(cls: type, **options: Any) -> None:
    super(QObject, cls).__init_subclass__(**options)  # type: ignore[misc]
    if cls.__module__.startswith("fuzzylab."):
        qt_class = next(base for base in cls.__mro__ if base.__module__.startswith("PySide6."))
        for name, method in list(vars(cls).items()):
            if isinstance(method, FunctionType) and name[0] != "_" and hasattr(qt_class, name):
                setattr(cls, name, _guarded(method, getattr(qt_class, name)))


def _guarded(method: FunctionType, inherited: Callable[..., Any]) -> Callable[..., Any]:
    gives_answer = method.__annotations__.get("return") != "None"
    # Used as a slot, the wrapper is given all of a signal's arguments.
    taken = None if method.__code__.co_flags & CO_VARARGS else method.__code__.co_argcount

    @wraps(method)
    def guarded(*arguments: Any, **options: Any) -> Any:
        try:
            return method(*arguments[:taken], **options)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
        try:
            return inherited(*arguments, **options) if gives_answer else None
        except NotImplementedError:
            return None

    return guarded
