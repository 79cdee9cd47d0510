"""The marks of a chart, as pyqtgraph's items.

Each item is made, painted and deleted within one call, and never joins a scene. A scene belongs
to the window's thread, while a chart is also drawn for a report in a worker's. Items are given
pixels, because Qt's transforms take a scale of less than 1e-12 for zero.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
import shiboken6
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QPixmap
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem

from fuzzylab.arrays import Array
from fuzzylab.plots.axes import Frame
from fuzzylab.plots.charts.downsampling import (
    clip_line,
    downsample_band,
    downsample_line,
    downsample_points,
    reach_of,
)
from fuzzylab.plots.labels import keeping_state
from fuzzylab.plots.legend import Mark, line_pen

# A series has up to 3,000 markers, or in a large frame one for so many square pixels.
_MOST_MARKERS, _PIXELS_PER_MARKER = 3_000, 75
# More scattered series than this share the markers of so many.
_MOST_CROWDS = 4
_FEW_MARKERS = 300
_SHADES = 6
# A line of so many points, or pixels, is a hairline.
_LONG_LINE, _LONG_PIXELS = 500, 30_000
_JAGGED_PIXELS = 3_000
_WHISKER_CAP = 5.0
_NO_PEN = Qt.PenStyle.NoPen


class _Markers(pg.ScatterPlotItem):
    def viewRect(self) -> QRectF:
        """pyqtgraph would ask a view what is visible, and all these points are."""
        return QRectF(-1e9, -1e9, 2e9, 2e9)


class Canvas:
    """Draws values in the units of a frame's axes. NaN is left out, and breaks a line or band."""

    def __init__(self, painter: QPainter, frame: Frame) -> None:
        self.painter, self.frame = painter, frame
        self._reach = reach_of(frame)
        self._is_screen = isinstance(painter.device(), QPixmap)

    def draw_line(
        self, x: Array, y: Array, colour: QColor, mark: Mark = Mark.LINE, width: float = 1.6
    ) -> None:
        across, down = downsample_line(self.frame, x, y)
        count = len(across)
        across, down = clip_line(across, down, self._reach)
        length = float(np.nansum(np.hypot(np.diff(across), np.diff(down))))
        if not length:
            return
        is_long = count >= _LONG_LINE or length > _LONG_PIXELS
        # Qt strokes a jagged line ten times faster in pieces, and 300 times faster as a hairline.
        pen = line_pen(colour, mark, 1.0 if is_long else width)
        pen.setCosmetic(is_long and self.painter.device().devicePixelRatioF() > 1)
        is_jagged = length > _JAGGED_PIXELS and mark is not Mark.DASHED
        if in_pieces := self._is_screen and is_jagged and not is_long:
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        curve = pg.PlotCurveItem(across, down, pen=pen, connect="finite", antialias=True)
        curve.setSegmentedLineMode("on" if in_pieces else "off")
        self._paint(curve)

    def draw_band(self, x: Array, low: Array, high: Array, colour: QColor) -> None:
        """Fill between two lines."""
        across, *edges = downsample_band(self.frame, x, low, high)
        across = np.where(np.isfinite(edges).all(axis=0), across, np.nan)
        curves = [pg.PlotCurveItem(across, edge, connect="finite") for edge in edges]
        band = pg.FillBetweenItem(*curves, brush=colour)
        if not self._reach.contains(band.path().boundingRect()):
            window = QPainterPath()
            window.addRect(self._reach)
            band.setPath(band.path().intersected(window))
        self._paint(band)
        for curve in curves:
            shiboken6.delete(curve)

    def draw_points(
        self,
        x: Array,
        y: Array,
        colour: QColor,
        mark: Mark = Mark.POINTS,
        radius: float | None = None,
        crowds: int = 1,
    ) -> None:
        """In a crowd, a point is darker the more it stands for, so the density still shows.

        `crowds` is the number of scattered series that share the chart.
        """
        rect = self.frame.rect
        allowed = max(_MOST_MARKERS, rect.width() * rect.height() / _PIXELS_PER_MARKER)
        most = max(int(allowed * _MOST_CROWDS / max(crowds, _MOST_CROWDS)), _FEW_MARKERS)
        across, down, counts, side = downsample_points(self.frame, x, y, most)
        is_few = counts.sum() <= _FEW_MARKERS
        radius = radius or (2.8 if is_few else max(2.0, side * 0.7))
        if mark is Mark.RINGS:
            self._draw_circles(across, down, radius, QPen(colour, 1.1), QBrush(), is_few)
            return
        shades = (np.log(counts) / np.log(max(counts.max(initial=1), 8)) * _SHADES).round()
        faintest = 0.75 if is_few else 0.55 if side == 1 else 0.3
        for shade in np.unique(shades):
            ink, alike = QColor(colour), shades == shade
            ink.setAlphaF(colour.alphaF() * (faintest + (1 - faintest) * shade / _SHADES))
            self._draw_circles(
                across[alike], down[alike], radius, QPen(_NO_PEN), QBrush(ink), is_few
            )

    def draw_bars(self, rects: Sequence[QRectF], colour: QColor) -> None:
        """Fill rectangles of pixels."""
        if seen := [part.getCoords() for rect in rects if (part := rect & self._reach)]:
            x0, y0, x1, y1 = np.array(seen).T
            self._paint(pg.BarGraphItem(x0=x0, y0=y0, x1=x1, y1=y1, pen=None, brush=colour))

    def draw_whiskers(
        self, places: ArrayLike, low: Array, high: Array, colour: QColor, level: bool
    ) -> None:
        """Capped lines, upright at x = `places` or `level` at y = `places`."""
        frame, reach = self.frame, self._reach
        if level:
            left, right = np.clip(frame.pixel_x(np.array([low, high])), reach.left(), reach.right())
            sides = {"x": left, "y": frame.pixel_y(places), "right": right - left, "left": 0}
        else:
            top, foot = np.clip(frame.pixel_y(np.array([high, low])), reach.top(), reach.bottom())
            sides = {"x": frame.pixel_x(places), "y": top, "top": foot - top, "bottom": 0}
        self._paint(pg.ErrorBarItem(**sides, beam=_WHISKER_CAP, pen=QPen(colour, 1)))

    def _draw_circles(
        self, across: Array, down: Array, radius: float, pen: QPen, brush: QBrush, is_few: bool
    ) -> None:
        """pyqtgraph stamps a crowd quickly, on whole pixels. In a file it would write each marker
        as a path of its own, ten times the size of a circle."""
        if self._is_screen and not is_few:
            markers = _Markers()
            markers.fragmentAtlas.setDevicePixelRatio(self.painter.device().devicePixelRatioF())
            # The pen is scaled with the symbol.
            pen.setWidthF(pen.widthF() / (2 * radius))
            markers.setData(across, down, size=2 * radius, pen=pen, brush=brush)
            self._paint(markers)
            return
        with keeping_state(self.painter):
            self.painter.setPen(pen)
            self.painter.setBrush(brush)
            for point in map(QPointF, across.tolist(), down.tolist()):
                self.painter.drawEllipse(point, radius, radius)

    def _paint(self, item: QGraphicsItem) -> None:
        try:
            with keeping_state(self.painter):
                self.painter.setBrush(Qt.BrushStyle.NoBrush)
                item.paint(self.painter, QStyleOptionGraphicsItem(), None)
        finally:
            # Left to the garbage collector, it could be deleted in another thread.
            shiboken6.delete(item)
