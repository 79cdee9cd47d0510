"""A figure draws itself through one function, on the screen and into a file alike."""

from __future__ import annotations

from typing import Protocol

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from fuzzylab.plots.theme import Theme


class Figure(Protocol):
    def draw(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        """Draw inside `area`, over a background that the caller has filled."""
