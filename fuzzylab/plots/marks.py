"""Curves and points in pixels, thinned to what the eye can see so that millions are quick."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from fuzzylab.plots.labels import saved
from fuzzylab.plots.legend import Mark, line_pen

Pixels = NDArray[np.float64]

# Up to here, making points one by one is quicker than importing pyqtgraph.
_SHORT = 2_000
_MOST_MARKERS = 3_000
_SHADES = 6


def polygon(across: Pixels, down: Pixels) -> QPolygonF:
    return QPolygonF(list(map(QPointF, across.tolist(), down.tolist())))


def curve_path(across: Pixels, down: Pixels) -> QPainterPath:
    """The path through the points, broken wherever one is not finite."""
    if len(across) > _SHORT:
        from pyqtgraph import arrayToQPath

        return arrayToQPath(across, down, connect="finite")
    path = QPainterPath()
    for run in finite_runs(across + down):
        path.addPolygon(polygon(across[run], down[run]))
    return path


def finite_runs(values: Pixels) -> list[slice]:
    edges = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def envelope(across: Pixels, down: Pixels) -> tuple[Pixels, Pixels]:
    """Of a curve that goes from left to right, the highest and lowest point in each pixel."""
    if len(across) <= _SHORT or not np.all(np.diff(across) >= 0):
        return across, down
    starts = np.flatnonzero(np.diff(np.floor(across), prepend=-np.inf))
    extremes = np.column_stack([np.fmin.reduceat(down, starts), np.fmax.reduceat(down, starts)])
    falling = np.gradient(extremes.mean(axis=1)) < 0 if len(starts) > 1 else [False]
    extremes[falling] = extremes[falling, ::-1]
    return np.repeat(across[starts], 2), extremes.ravel()


def draw_curve(
    painter: QPainter,
    across: Pixels,
    down: Pixels,
    colour: QColor,
    mark: Mark = Mark.LINE,
    width: float = 1.6,
) -> None:
    across, down = envelope(across, down)
    with saved(painter):
        # Qt strokes a long, jagged line hundreds of times faster when it is a hairline.
        pen = line_pen(colour, mark, width if len(across) < 500 else 1.0)
        pen.setCosmetic(len(across) >= 500 and painter.device().devicePixelRatioF() > 1)
        painter.strokePath(curve_path(across, down), pen)


def draw_band(painter: QPainter, across: Pixels, low: Pixels, high: Pixels, colour: QColor) -> None:
    """Fill between two curves."""
    with saved(painter):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        for run in finite_runs(across + low + high):
            every = (run.stop - run.start) // _SHORT + 1
            starts = np.arange(0, run.stop - run.start, every)
            xs = across[run][starts]
            edges = np.maximum.reduceat(low[run], starts), np.minimum.reduceat(high[run], starts)
            painter.drawPolygon(polygon(np.r_[xs, xs[::-1]], np.r_[edges[0], edges[1][::-1]]))


def thinned(across: Pixels, down: Pixels) -> tuple[NDArray[np.intp], NDArray[np.intp], float]:
    """One point from every small square that holds any, how many it stands for, and the side.

    Unlike a random sample, this keeps every outlier.
    """
    kept = np.flatnonzero(np.isfinite(across + down))
    counts, side = np.ones(len(kept), np.intp), 1.0
    while len(kept) > _MOST_MARKERS:
        side *= 2 if side < 4 else 1.5
        columns, rows = (np.clip(pixels[kept], 0, 4_000) // side for pixels in (across, down))
        squares = (columns * (rows.max() + 1) + rows).astype(np.intp)
        totals = np.bincount(squares, counts).astype(np.intp)
        holders = np.zeros_like(totals)
        holders[squares] = kept
        kept, counts = holders[totals > 0], totals[totals > 0]
    return kept, counts, side


def draw_points(
    painter: QPainter,
    across: Pixels,
    down: Pixels,
    colour: QColor,
    mark: Mark = Mark.POINTS,
    radius: float | None = None,
) -> None:
    """In a crowd, a point is darker the more it stands for, so the density still shows."""
    kept, counts, side = thinned(across, down)
    radius = radius or (2.8 if len(across) <= 300 else max(2.0, side * 0.7))
    crowding = np.log(counts) / np.log(max(counts.max(initial=1), 8))
    shades = (crowding * _SHADES).round()
    faintest = 0.75 if len(across) <= 300 else 0.55 if side == 1 else 0.3
    with saved(painter):
        for shade in np.unique(shades):
            ink, alike = QColor(colour), kept[shades == shade]
            ink.setAlphaF(colour.alphaF() * (faintest + (1 - faintest) * shade / _SHADES))
            rings = mark is Mark.RINGS
            painter.setPen(QPen(colour, 1.1) if rings else Qt.PenStyle.NoPen)
            painter.setBrush(Qt.BrushStyle.NoBrush if rings else ink)
            for point in map(QPointF, across[alike].tolist(), down[alike].tolist()):
                painter.drawEllipse(point, radius, radius)
