"""What is remembered from one run to the next."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

import msgspec
from PySide6.QtCore import QSettings

T = TypeVar("T")

_RECENT_FILES = 8


def recall(key: str, kind: type[T], default: T) -> T:
    """A setting that is missing, damaged or from another version gives the default."""
    try:
        return msgspec.json.decode(str(QSettings().value(key, "")), type=kind)
    except msgspec.MsgspecError:
        return default


def remember(key: str, value: object) -> None:
    QSettings().setValue(key, msgspec.json.encode(value).decode())


def recent_files() -> list[Path]:
    return list(map(Path, recall("files/recent", list[str], [])))


def note_recent_file(path: Path, keep: bool = True) -> None:
    paths = [path] * keep + [other for other in recent_files() if other != path]
    remember("files/recent", list(map(str, paths[:_RECENT_FILES])))


def keep_settings_in(folder: Path) -> None:
    """For a run that must leave the user's own settings and recovery files alone."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))


def own_folder() -> Path:
    """Holds the settings, the log and the recovery files."""
    return Path(QSettings().fileName()).parent
