"""Line and scatter charts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, log10
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from fuzzylab.arrays import Array
from fuzzylab.plots.charts.base import BaseChart, Guide
from fuzzylab.plots.charts.downsampling import points_within
from fuzzylab.plots.legend import LegendEntry, Mark
from fuzzylab.plots.scales import Axis
from fuzzylab.plots.theme import Theme

if TYPE_CHECKING:
    from fuzzylab.plots.charts.canvas import Canvas

_REACH = 12.0
_SCATTERED = (Mark.POINTS, Mark.RINGS)
_MOST_DOTTED = 300


@dataclass(frozen=True, eq=False)
class Series:
    """NaN breaks a line. `colour` is a position in the theme, by default the series' own.

    `band` is a shaded (low, high) about the line. In the read-out, `notes` name the points,
    and `rows` say which rows of a table they are, counted from 0.
    """

    name: str
    x: ArrayLike
    y: ArrayLike
    mark: Mark = Mark.LINE
    colour: int | None = None
    band: tuple[ArrayLike, ArrayLike] | None = None
    notes: Sequence[object] = ()
    rows: NDArray[np.intp] | None = None

    @cached_property
    def columns(self) -> list[Array]:
        """x, y and any edges of the band, with NaN for what is not finite."""
        arrays = (np.asarray(a, dtype=float).ravel() for a in (self.x, self.y, *(self.band or ())))
        return [np.where(np.isinf(a), np.nan, a) if np.isinf(a).any() else a for a in arrays]

    def point_name(self, index: int) -> str:
        note = str(self.notes[index]) if len(self.notes) else ""
        row = "" if self.rows is None else f"row {self.rows[index] + 1}"
        return ", ".join(filter(None, (self.name, note, row)))


@dataclass(eq=False)
class Chart(BaseChart):
    """`square` gives both axes one span and length, for predicted against measured.

    `x_axis` and `y_axis` replace the axes that are otherwise fitted to the data.
    """

    series: Sequence[Series]
    x_title: str = ""
    y_title: str = ""
    title: str = ""
    caption: str = ""
    x_log: bool = False
    y_log: bool = False
    x_whole: bool = False
    square: bool = False
    guides: Sequence[Guide] = ()
    x_axis: Axis | None = None
    y_axis: Axis | None = None

    @cached_property
    def axes(self) -> tuple[Axis, Axis]:
        xs: list[ArrayLike] = [series.x for series in self.series]
        ys: list[ArrayLike] = [series.y for series in self.series]
        ys += [edge for series in self.series for edge in series.band or ()]
        xs += [guide.x for guide in self.guides if guide.x is not None]
        ys += [guide.y for guide in self.guides if guide.y is not None]
        if self.square:
            xs = ys = xs + ys
        x = self.x_axis or Axis.covering(*xs, title=self.x_title, log=self.x_log)
        y = self.y_axis or Axis.covering(*ys, title=self.y_title, log=self.y_log)
        return replace(x, whole=x.whole or self.x_whole), y

    @property
    def is_empty(self) -> bool:
        return not any(np.size(series.x) for series in self.series)

    def legend_entries(self, theme: Theme) -> list[LegendEntry]:
        return [
            LegendEntry(s.name, theme.colour(position if s.colour is None else s.colour), s.mark)
            for position, s in enumerate(self.series)
        ]

    def draw_data(self, canvas: Canvas, theme: Theme) -> None:
        crowds = sum(series.mark in _SCATTERED for series in self.series)
        for series, entry in zip(self.series, self.legend_entries(theme), strict=True):
            x, y, *band = series.columns
            if band:
                shade = QColor(entry.colour)
                shade.setAlphaF(0.18)
                canvas.draw_band(x, band[0], band[1], shade)
            if series.mark not in _SCATTERED:
                canvas.draw_line(x, y, entry.colour, series.mark)
            if _has_markers(series, canvas.frame.x):
                canvas.draw_points(x, y, entry.colour, series.mark, crowds=crowds)

    def read_out(self, position: QPointF) -> str:
        """The point nearest to a position in the last drawing."""
        nearest, text, frame = _REACH, "", self.frame
        if frame is None:
            return text
        near = QRectF(position.x() - _REACH, position.y() - _REACH, 2 * _REACH, 2 * _REACH)
        near &= frame.rect.adjusted(-1, -1, 1, 1)
        for series in self.series if near else ():
            x, y = series.columns[:2]
            found = points_within(frame, near, x, y)
            distances = np.hypot(
                frame.pixel_x(x[found]) - position.x(), frame.pixel_y(y[found]) - position.y()
            )
            if distances.size and distances.min() < nearest:
                nearest, at = distances.min(), found[distances.argmin()]
                values = _reading(frame.x, "x", x[at]), _reading(frame.y, "y", y[at])
                text = "\n".join(filter(None, (series.point_name(at), *values)))
        return text


def _has_markers(series: Series, axis: Axis) -> bool:
    x = series.columns[0]
    if series.mark is Mark.LINE_AND_POINTS:
        return bool(np.count_nonzero((x >= axis.low) & (x <= axis.high)) < _MOST_DOTTED)
    return series.mark in _SCATTERED or len(x) == 1


def _reading(axis: Axis, name: str, value: float) -> str:
    """With enough digits to tell neighbouring pixels apart, however deep the zoom."""
    ratio = abs(value) / (axis.high - axis.low or 1.0)
    return f"{axis.title or name} = {axis.text(value, 3 + ceil(log10(max(ratio, 10))))}"
