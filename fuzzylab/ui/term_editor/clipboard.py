"""Variables and terms on the clipboard, which also carries them between windows."""

from __future__ import annotations

import msgspec
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import Variable

_FORMAT = "application/x-fuzzylab-variable+json"


def copy_variable(variable: Variable, text: str) -> None:
    """Terms travel inside their variable. `text` is what other programs paste."""
    data = QMimeData()
    data.setData(_FORMAT, msgspec.json.encode(variable))
    data.setText(text)
    QGuiApplication.clipboard().setMimeData(data)


def copied_variable() -> Variable | None:
    data = QGuiApplication.clipboard().mimeData()
    if data is None or not data.hasFormat(_FORMAT):
        return None
    try:
        return msgspec.json.decode(data.data(_FORMAT).data(), type=Variable)
    except msgspec.DecodeError as error:
        raise FuzzyLabError("What was copied comes from another version of FuzzyLab.") from error
