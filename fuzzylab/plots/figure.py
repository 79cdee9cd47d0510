"""A figure draws itself through one function, on the screen and into a file alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from fuzzylab.plots.theme import Theme

if TYPE_CHECKING:
    from fuzzylab.plots.charts.base import BaseChart


class Figure(Protocol):
    def draw(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        """Draw inside `area`, over a background that the caller has filled."""


def read_out(figure: Figure | None, position: QPointF) -> str:
    """What lies at a position in the figure's last drawing, if it has a `read_out` to say so."""
    reader = getattr(figure, "read_out", None)
    return reader(position) if reader else ""


def charts_in(figure: Figure | None) -> Sequence[BaseChart]:
    """The parts of a figure that can be zoomed, if it lists any as `charts`."""
    return getattr(figure, "charts", ())
