"""An output against one input: a curve per model, or per level of a second input."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from fuzzylab.analysis.observations import Overlay
from fuzzylab.analysis.surfaces import Surface
from fuzzylab.plots.axes import Frame
from fuzzylab.plots.charts.base import BaseChart
from fuzzylab.plots.charts.downsampling import reach_of
from fuzzylab.plots.labels import keeping_state
from fuzzylab.plots.legend import LegendEntry, Mark, line_pen
from fuzzylab.plots.marks import finite_runs
from fuzzylab.plots.scales import Axis
from fuzzylab.plots.surfaces.colours import ColourScale, axis_of
from fuzzylab.plots.surfaces.heat_map import draw_hatching
from fuzzylab.plots.surfaces.plot import Spot, draw_probe_dot, draw_row, height_at
from fuzzylab.plots.theme import Theme

if TYPE_CHECKING:
    from fuzzylab.plots.charts.canvas import Canvas

_BAND_OPACITY = 0.16


@dataclass(eq=False)
class Curves(BaseChart):
    """Every row of every surface is a curve. It is dashed where it has no data nearby."""

    surfaces: Sequence[Surface]
    scale: ColourScale
    overlay: Overlay | None = None

    @cached_property
    def _rows(self) -> list[tuple[Surface, int]]:
        return [(surface, row) for surface in self.surfaces for row in range(len(surface.ys))]

    def shared_legend(self, theme: Theme) -> list[LegendEntry]:
        """For the figure to draw once, above all its plots."""
        first = self.surfaces[0]
        mark = Mark.POINTS if first.x.labels else Mark.LINE
        if first.y is not None:
            names = [f"{first.y.title} = {axis_of(first.y).text(level)}" for level in first.ys]
        else:
            names = [surface.name for surface in self.surfaces] if len(self.surfaces) > 1 else []
        entries = [LegendEntry(name, theme.colour(at), mark) for at, name in enumerate(names)]
        if any(surface.band for surface in self.surfaces):
            shade = theme.colour(0, 2 * _BAND_OPACITY)
            entries.append(LegendEntry("95% prediction interval", shade, Mark.BLOCK))
        return entries

    @cached_property
    def axes(self) -> tuple[Axis, Axis]:
        output = self.scale.axis
        low, high = output.value(np.array([-0.04, 1.04])).tolist()
        return axis_of(self.surfaces[0].x), replace(output, low=low, high=high)

    def draw_data(self, canvas: Canvas, theme: Theme) -> None:
        self._draw_holes(canvas.painter, canvas.frame, theme)
        for position, (surface, row) in enumerate(self._rows):
            self._draw_curve(canvas, surface, row, theme.colour(position))
        with keeping_state(canvas.painter):
            self._draw_rows(canvas.painter, canvas.frame, theme)

    def spot_at(self, position: QPointF) -> Spot | None:
        """On the curve that passes nearest to a position."""
        frame = self.frame
        if frame is None or not frame.rect.contains(position):
            return None
        whole = self.axes[0]
        x = float(np.clip(frame.data_x(position.x()), whole.low, whole.high))
        column = np.abs(self.surfaces[0].xs - x).argmin()
        down = frame.pixel_y(np.array([surface.values[row, column] for surface, row in self._rows]))
        surface, row = self._rows[np.nan_to_num(np.abs(down - position.y()), nan=np.inf).argmin()]
        return Spot(surface, x, None if surface.y is None else float(surface.ys[row]))

    def draw_probe(self, painter: QPainter, theme: Theme, settings: Sequence[float]) -> None:
        frame, first = self.frame, self.surfaces[0]
        if frame is None:
            return
        across, rect = float(frame.pixel_x(settings[first.section.x])), frame.rect
        if not rect.left() - 1 <= across <= rect.right() + 1:
            return
        painter.setPen(line_pen(QColor(theme.probe), Mark.DASHED, 1.0))
        painter.drawLine(QLineF(across, rect.top(), across, rect.bottom()))
        if first.section.y is None or np.isclose(first.ys, settings[first.section.y]).any():
            down = float(frame.pixel_y(height_at(first, settings)))
            if rect.top() <= down <= rect.bottom():
                draw_probe_dot(painter, QPointF(across, down), theme)

    def _draw_holes(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        """Where no curve has a value."""
        across = frame.pixel_x(self.surfaces[0].xs)
        half = (across[1] - across[0]) / 2 if len(across) > 1 else frame.rect.width() / 2
        empty = np.isnan(np.vstack([surface.values for surface in self.surfaces])).all(axis=0)
        for run in finite_runs(np.where(empty, 0, np.nan)):
            left, right = across[run][0] - half, across[run][-1] + half
            hole = QRectF(left, frame.rect.top(), right - left, frame.rect.height()) & frame.rect
            with keeping_state(painter):
                painter.setClipRect(hole, Qt.ClipOperation.IntersectClip)
                draw_hatching(painter, hole, theme)

    def _draw_curve(self, canvas: Canvas, surface: Surface, row: int, colour: QColor) -> None:
        x, y, guessed = surface.xs, surface.values[row], surface.unsupported[row]
        shade = QColor(colour)
        shade.setAlphaF(_BAND_OPACITY)
        band = [edge[row] for edge in surface.band or ()]
        if surface.x.labels:
            if band:
                ends = zip(canvas.frame.pixel_x(x), *map(canvas.frame.pixel_y, band), strict=True)
                boxes = [QRectF(at - 9, high, 18, low - high) for at, low, high in ends]
                canvas.draw_bars([box for box in boxes if box.isValid()], shade)
            canvas.draw_points(x[~guessed], y[~guessed], colour, radius=4.5)
            canvas.draw_points(x[guessed], y[guessed], colour, Mark.RINGS, radius=4.5)
            return
        if band:
            canvas.draw_band(x, band[0], band[1], shade)
        canvas.draw_line(x, np.where(guessed, np.nan, y), colour, width=2)
        if guessed.any():
            joined = guessed | np.r_[guessed[1:], False] | np.r_[False, guessed[:-1]]
            canvas.draw_line(x, np.where(joined, y, np.nan), colour, Mark.DASHED, 1.3)

    def _draw_rows(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        """With a second input, a row takes the colour of the nearest level."""
        if (overlay := self.overlay) is None:
            return
        first = self.surfaces[0]
        levels = np.zeros(len(overlay.x), int)
        if first.y is not None:
            gaps = first.y.share(overlay.y)[:, None] - first.y.share(first.ys)
            levels = np.abs(gaps).argmin(axis=1)
        across, down = frame.pixel_x(overlay.x), frame.pixel_y(overlay.measured)
        reach = reach_of(frame)
        for row in np.argsort(overlay.near, kind="stable"):
            if reach.contains(across[row], down[row]) and np.isfinite(across[row] + down[row]):
                fill = theme.colour(int(levels[row])) if overlay.near[row] else None
                draw_row(painter, QPointF(across[row], down[row]), fill, theme)
