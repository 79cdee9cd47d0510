"""Constructors take values as users write them, and store each in its one canonical form.

Otherwise two models could compare equal and still be evaluated or saved differently.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from numbers import Integral, Real
from typing import Any, TypeVar

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model.identity_cache import cached_by_identity
from fuzzylab.phrases import in_words

T = TypeVar("T")
Choice = TypeVar("Choice", bound=StrEnum)

# A frozen dataclass can set its own fields only this way.
store = object.__setattr__
_MANY = 500
_ONLY_FLOATS = frozenset([float])


def choice(kind: type[Choice], value: object, field: str) -> Choice:
    """A member of the enum from itself or its text, in any letter case."""
    if type(value) is kind:
        return value
    if isinstance(value, str) and (text := value.strip().lower()) in list(kind):
        return kind(text)
    raise FuzzyLabError(f"'{field}' must be {in_words(kind, 'or')}, not {value!r}.")


def number(value: object, field: str) -> float:
    if type(value) is float:
        return value
    if not isinstance(value, Real):
        raise FuzzyLabError(f"'{field}' must be a number, not {value!r}.")
    return float(value)


def optional_number(value: object, field: str) -> float | None:
    return None if value is None else number(value, field)


def whole_number(value: Any, field: str) -> int:
    if not (isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())):
        raise FuzzyLabError(f"'{field}' must be a whole number, not {value!r}.")
    return int(value)


def flag(value: object, field: str) -> bool:
    if value not in (True, False):
        raise FuzzyLabError(f"'{field}' must be True or False, not {value!r}.")
    return bool(value)


def text(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise FuzzyLabError(f"'{field}' must be text, not {value!r}.")
    return str(value)


def numbers(values: Any, field: str) -> tuple[float, ...]:
    if type(values) is tuple and _ONLY_FLOATS.issuperset(map(type, values)):
        return values
    values = sequence(values, field)
    if all(issubclass(kind, float) for kind in _types_of(values)):
        return tuple(map(float, values))
    return tuple(number(value, field) for value in values)


def items(values: Any, kind: type[T], field: str) -> tuple[T, ...]:
    """A tuple is kept as it is, because what is derived from it is cached by its identity."""
    values = sequence(values, field)
    for found in (_types_of_many if len(values) > _MANY else _types_of)(values):
        if not issubclass(found, kind):
            raise FuzzyLabError(
                f"'{field}' must hold only {kind.__name__}s, not a {found.__name__}."
            )
    return values


def sequence(values: Any, field: str) -> tuple[Any, ...]:
    if type(values) is tuple:
        return values
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise FuzzyLabError(f"'{field}' must be a list, not {values!r}.")
    return tuple(values)


def setters(kind: type[Any]) -> list[Callable[[Any, Any], None]]:
    """For each slot of a frozen dataclass, what `store` does, without its look-up by name."""
    return [getattr(kind, slot).__set__ for slot in kind.__slots__]


def _types_of(values: tuple[Any, ...]) -> set[type]:
    return set(map(type, values))


_types_of_many = cached_by_identity(_types_of)
