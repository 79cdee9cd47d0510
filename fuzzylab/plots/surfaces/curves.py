"""An output against one input: a curve per model, or per level of a second input."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from fuzzylab.analysis.observations import Overlay
from fuzzylab.analysis.surfaces import Surface
from fuzzylab.plots.axes import Frame, draw_axes, frame_in
from fuzzylab.plots.labels import metrics_of, saved
from fuzzylab.plots.legend import LegendEntry, Mark, line_pen
from fuzzylab.plots.marks import draw_band, draw_curve, draw_points, finite_runs
from fuzzylab.plots.scales import Axis
from fuzzylab.plots.surfaces.colours import ColourScale, axis_of
from fuzzylab.plots.surfaces.heat_map import draw_hatching
from fuzzylab.plots.surfaces.plot import Spot, draw_probe_dot, draw_row, height_at
from fuzzylab.plots.theme import Theme

_BAND_OPACITY = 0.16


@dataclass(eq=False)
class Curves:
    """Every row of every surface is a curve. It is dashed where it has no data nearby."""

    surfaces: Sequence[Surface]
    scale: ColourScale
    overlay: Overlay | None = None
    frame: Frame | None = field(default=None, init=False, repr=False)

    @cached_property
    def _rows(self) -> list[tuple[Surface, int]]:
        return [(surface, row) for surface in self.surfaces for row in range(len(surface.ys))]

    def legend(self, theme: Theme) -> list[LegendEntry]:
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

    def draw(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        output = self.scale.axis
        low, high = output.value(np.array([-0.04, 1.04])).tolist()
        y: Axis = replace(output, low=low, high=high)
        frame = self.frame = frame_in(area, axis_of(self.surfaces[0].x), y, metrics_of(painter))
        self._draw_holes(painter, frame, theme)
        draw_axes(painter, frame, theme)
        with saved(painter):
            painter.setClipRect(frame.rect.adjusted(-4, 0, 4, 0))
            for position, (surface, row) in enumerate(self._rows):
                self._draw_curve(painter, frame, surface, row, theme.colour(position))
            self._draw_rows(painter, frame, theme)

    def spot_at(self, position: QPointF) -> Spot | None:
        """On the curve that passes nearest to a position."""
        frame = self.frame
        if frame is None or not frame.rect.contains(position):
            return None
        x = float(frame.data_x(position.x()))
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
            if np.isfinite(down):
                draw_probe_dot(painter, QPointF(across, down), theme)

    def _draw_holes(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        """Where no curve has a value."""
        across = frame.pixel_x(self.surfaces[0].xs)
        half = (across[1] - across[0]) / 2 if len(across) > 1 else frame.rect.width() / 2
        empty = np.isnan(np.vstack([surface.values for surface in self.surfaces])).all(axis=0)
        for run in finite_runs(np.where(empty, 0, np.nan)):
            left, right = across[run][0] - half, across[run][-1] + half
            hole = QRectF(left, frame.rect.top(), right - left, frame.rect.height()) & frame.rect
            with saved(painter):
                painter.setClipRect(hole, Qt.ClipOperation.IntersectClip)
                draw_hatching(painter, hole, theme)

    def _draw_curve(
        self, painter: QPainter, frame: Frame, surface: Surface, row: int, colour: QColor
    ) -> None:
        across, down = frame.pixel_x(surface.xs), frame.pixel_y(surface.values[row])
        guessed = surface.unsupported[row]
        shade = QColor(colour)
        shade.setAlphaF(_BAND_OPACITY)
        band = [frame.pixel_y(edge[row]) for edge in surface.band or ()]
        if surface.x.labels:
            for at, low, high in zip(across, *band, strict=True) if band else ():
                painter.fillRect(QRectF(at - 9, high, 18, low - high), shade)
            draw_points(painter, across[~guessed], down[~guessed], colour, radius=4.5)
            draw_points(painter, across[guessed], down[guessed], colour, Mark.RINGS, radius=4.5)
            return
        if band:
            draw_band(painter, across, band[0], band[1], shade)
        joined = guessed | np.r_[guessed[1:], False] | np.r_[False, guessed[:-1]]
        draw_curve(painter, across, np.where(guessed, np.nan, down), colour, width=2)
        draw_curve(painter, across, np.where(joined, down, np.nan), colour, Mark.DASHED, 1.3)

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
        for row in np.argsort(overlay.near, kind="stable"):
            if np.isfinite(across[row] + down[row]):
                fill = theme.colour(int(levels[row])) if overlay.near[row] else None
                draw_row(painter, QPointF(across[row], down[row]), fill, theme)
