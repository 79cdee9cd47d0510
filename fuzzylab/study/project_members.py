"""Values as JSON, in which each model, data set and array is the name of a member of the zip.

Reading follows the declared types of the dataclasses, so a file chooses values and never classes.
"""

from __future__ import annotations

import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from math import isfinite, prod
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from fuzzylab.data.dataset import Dataset
from fuzzylab.data.storage import dataset_files, dataset_from
from fuzzylab.errors import FuzzyLabError
from fuzzylab.formats import fis, network_json
from fuzzylab.model import Model, Network, System

_MODEL_FORMATS: dict[type, Any] = {System: (".fis", fis), Network: (".json", network_json)}
_hints = cache(get_type_hints)


@dataclass(frozen=True)
class _ArrayFile:
    """JSON has no NaN or infinity, so those are written as text."""

    kind: Literal["int64", "float64"]
    shape: tuple[int, ...]
    values: list[int | float | str]


class MemberWriter:
    """A value or a file that occurs several times is written once."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names: dict[bytes, str] = {}
        self._described: dict[int, dict[str, Any]] = {}

    def add(self, name: str, content: bytes) -> None:
        # A fixed date makes the same project give the same bytes.
        member = zipfile.ZipInfo(name)
        member.external_attr = 0o644 << 16
        self._archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)

    def described(self, value: Any) -> Any:
        if isinstance(value, System | Network | Dataset):
            if id(value) not in self._described:
                self._described[id(value)] = {"type": type(value).__name__} | self._files(value)
            return self._described[id(value)]
        if isinstance(value, np.ndarray):
            return self._member("values", "", ".json", _array_bytes(value))
        if is_dataclass(value):
            names = [field.name for field in fields(value) if field.init]
            parts = {name: self.described(getattr(value, name)) for name in names}
            return {"type": type(value).__name__} | parts
        if isinstance(value, Mapping):
            return {key: self.described(each) for key, each in value.items()}
        if isinstance(value, tuple | list):
            return [self.described(each) for each in value]
        return _plain(value.item() if isinstance(value, np.generic) else value)

    def _files(self, value: System | Network | Dataset) -> dict[str, str]:
        if isinstance(value, Dataset):
            rows, description = dataset_files(value)
            return {
                "file": self._member("data", value.name, ".csv", rows),
                "description": self._member("data", value.name, ".json", description),
            }
        suffix, module = _MODEL_FORMATS[type(value)]
        return {"file": self._member("models", value.name, suffix, module.text_of(value).encode())}

    def _member(self, folder: str, title: str, suffix: str, content: bytes) -> str:
        if content not in self._names:
            stem = "-".join([str(len(self._names) + 1), *re.findall(r"\w+", title[:60])])
            self._names[content] = f"{folder}/{stem}{suffix}"
            self.add(self._names[content], content)
        return self._names[content]


class MemberReader:
    """Each member is parsed once, however often it is named."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._parsed: dict[tuple[object, ...], Any] = {}

    def read(self, name: str) -> bytes:
        try:
            return self._archive.read(name)
        except KeyError:
            raise FuzzyLabError(f"it has no {name}") from None

    def restored(self, plain: Any, kind: Any) -> Any:
        origin, arguments = get_origin(kind), get_args(kind)
        if kind is Model:
            return self._one_of(plain, (System, Network))
        if origin in (Union, UnionType):
            return self._one_of(plain, arguments)
        if kind is Dataset or kind in _MODEL_FORMATS:
            names = msgspec.convert(plain, dict[str, str])
            return self._once(self._value, kind, names.get("file"), names.get("description"))
        if (origin or kind) is np.ndarray or getattr(origin, "__name__", "") == "NDArray":
            return self._once(self._array, msgspec.convert(plain, str))
        if is_dataclass(kind):
            return self._record(msgspec.convert(plain, dict[str, Any]), kind)
        if origin in (Mapping, dict):
            entries = msgspec.convert(plain, dict[str, Any]).items()
            return {key: self.restored(each, arguments[1]) for key, each in entries}
        if origin in (Sequence, list) or (origin is tuple and arguments[-1] is ...):
            items = [self.restored(each, arguments[0]) for each in msgspec.convert(plain, list)]
            return tuple(items) if origin is tuple else items
        return msgspec.convert(plain, kind, strict=kind is not float)

    def _one_of(self, plain: Any, kinds: tuple[Any, ...]) -> Any:
        if plain is None and NoneType in kinds:
            return None
        *others, last = (kind for kind in kinds if kind is not NoneType)
        for kind in others:
            if is_dataclass(kind):
                if isinstance(plain, dict) and plain.get("type") == kind.__name__:  # type: ignore[union-attr]
                    return self.restored(plain, kind)
            elif isinstance(plain, kind):
                return plain
        return self.restored(plain, last)

    def _record(self, plain: dict[str, Any], kind: Any) -> Any:
        given = [field.name for field in fields(kind) if field.init and field.name in plain]
        parts = {name: self.restored(plain[name], _hints(kind)[name]) for name in given}
        try:
            return kind(**parts)
        except TypeError as error:
            raise FuzzyLabError(f"a {kind.__name__} is incomplete") from error

    def _once(self, parse: Callable[..., Any], *key: object) -> Any:
        if key not in self._parsed:
            self._parsed[key] = parse(*key)
        return self._parsed[key]

    def _value(self, kind: type, name: str, description: str) -> System | Network | Dataset:
        if kind is Dataset:
            return dataset_from(self.read(name), self.read(description), name)
        if not str(name).startswith("models/"):
            raise FuzzyLabError(f"{name} is not among its models")
        return _MODEL_FORMATS[kind][1].parse(self.read(name).decode(), name)

    def _array(self, name: str) -> np.ndarray:
        stored = msgspec.json.decode(self.read(name), type=_ArrayFile)
        if prod(stored.shape) != len(stored.values):
            raise FuzzyLabError(f"{name} does not have the size that it states")
        return np.array(stored.values, object).astype(stored.kind).reshape(stored.shape)


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, float) and not isfinite(value) else value


def _array_bytes(array: np.ndarray) -> bytes:
    values = array.ravel().tolist()
    if not np.isfinite(array).all():
        values = list(map(_plain, values))
    is_whole = np.issubdtype(array.dtype, np.integer)
    return msgspec.json.encode(_ArrayFile("int64" if is_whole else "float64", array.shape, values))
