"""A term's colour beside its name in a list or table."""

from __future__ import annotations

from functools import cache

from PySide6.QtGui import QIcon, QPixmap

from fuzzylab.plots.theme import Theme

_SIDE = 32


def swatch(theme: Theme, position: int) -> QIcon:
    return _square(theme.colour(position).name())


@cache
def _square(colour: str) -> QIcon:
    square = QPixmap(_SIDE, _SIDE)
    square.fill(colour)
    icon = QIcon(square)
    # Qt would otherwise tint it in a selected row.
    icon.addPixmap(square, QIcon.Mode.Selected)
    return icon
