"""Line and scatter charts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from fuzzylab.plots.axes import Frame, draw_axes, frame_in
from fuzzylab.plots.labels import draw_heading, draw_notice, metrics_of, saved
from fuzzylab.plots.legend import LegendEntry, Mark, draw_legend, line_pen
from fuzzylab.plots.marks import Pixels, draw_band, draw_curve, draw_points
from fuzzylab.plots.scales import Axis
from fuzzylab.plots.theme import Theme

_REACH = 12.0


@dataclass(frozen=True, eq=False)
class Series:
    """NaN breaks a line. `colour` is a position in the theme, by default the series' own.

    `band` is a shaded (low, high) about the line. `notes` name the points in the read-out.
    """

    name: str
    x: ArrayLike
    y: ArrayLike
    mark: Mark = Mark.LINE
    colour: int | None = None
    band: tuple[ArrayLike, ArrayLike] | None = None
    notes: Sequence[object] = ()


@dataclass(frozen=True)
class Guide:
    """A dashed line: upright at `x`, level at `y`, or with neither the diagonal y = x."""

    name: str = ""
    x: float | None = None
    y: float | None = None


@dataclass(eq=False)
class Chart:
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
    frame: Frame | None = field(default=None, init=False, repr=False)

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

    def draw(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        area = draw_heading(painter, area, theme, self.title, self.caption)
        colours = [
            theme.colour(position if series.colour is None else series.colour)
            for position, series in enumerate(self.series)
        ]
        entries = [
            *(LegendEntry(s.name, c, s.mark) for s, c in zip(self.series, colours, strict=True)),
            *(LegendEntry(guide.name, QColor(theme.muted), Mark.DASHED) for guide in self.guides),
        ]
        area = draw_legend(painter, area, theme, entries)
        frame = self.frame = frame_in(area, *self.axes, metrics_of(painter), self.square)
        if not any(np.size(series.x) for series in self.series):
            draw_axes(painter, replace(frame, x_ticks=(), y_ticks=()), theme)
            draw_notice(painter, frame.rect, theme, "Nothing to show yet")
            return
        draw_axes(painter, frame, theme)
        with saved(painter):
            painter.setClipRect(frame.rect.adjusted(-3, -3, 3, 3))
            for series, colour in zip(self.series, colours, strict=True):
                _draw_series(painter, frame, series, colour)
            draw_guides(painter, frame, theme, self.guides)

    def read_out(self, position: QPointF) -> str:
        """The point nearest to a position in the last drawing."""
        nearest, text = _REACH, ""
        if self.frame is None:
            return text
        for series in self.series:
            across, down = _pixels(self.frame, series)
            distances = np.nan_to_num(np.hypot(across - position.x(), down - position.y()), nan=1e9)
            if distances.size and distances.min() < nearest:
                at = int(distances.argmin())
                nearest = distances[at]
                note = str(series.notes[at]) if len(series.notes) else ""
                lines = [", ".join(filter(None, (series.name, note)))]
                for axis, values, name in zip(self.axes, (series.x, series.y), "xy", strict=True):
                    lines.append(f"{axis.title or name} = {axis.text(np.ravel(values)[at])}")
                text = "\n".join(filter(None, lines))
        return text


def draw_guides(painter: QPainter, frame: Frame, theme: Theme, guides: Sequence[Guide]) -> None:
    x, y = frame.x, frame.y
    with saved(painter):
        painter.setPen(line_pen(QColor(theme.muted), Mark.DASHED, 1.0))
        for guide in guides:
            if guide.x is not None:
                ends = frame.point(guide.x, y.low), frame.point(guide.x, y.high)
            elif guide.y is not None:
                ends = frame.point(x.low, guide.y), frame.point(x.high, guide.y)
            else:
                low, high = max(x.low, y.low), min(x.high, y.high)
                ends = frame.point(low, low), frame.point(high, high)
            if np.isfinite([(end.x(), end.y()) for end in ends]).all():
                painter.drawLine(QLineF(*ends))


def _pixels(frame: Frame, series: Series) -> tuple[Pixels, Pixels]:
    xs, ys = (np.asarray(values, dtype=float).ravel() for values in (series.x, series.y))
    xs, ys = (np.where(np.isfinite(values), values, np.nan) for values in (xs, ys))
    return frame.pixel_x(xs), frame.pixel_y(ys)


def _draw_series(painter: QPainter, frame: Frame, series: Series, colour: QColor) -> None:
    across, down = _pixels(frame, series)
    if series.band is not None:
        shade = QColor(colour)
        shade.setAlphaF(0.18)
        low, high = (frame.pixel_y(np.asarray(edge, dtype=float)) for edge in series.band)
        draw_band(painter, across, low, high, shade)
    scattered = series.mark in (Mark.POINTS, Mark.RINGS)
    if not scattered:
        draw_curve(painter, across, down, colour, series.mark)
    if scattered or len(across) == 1 or (series.mark is Mark.LINE_AND_POINTS and len(across) < 300):
        draw_points(painter, across, down, colour, series.mark)
