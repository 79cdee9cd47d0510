"""Maps of all pairs of inputs in a triangle, whose rows and columns share their axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from fuzzylab.plots.axes import GAP, TICK, Frame, draw_axes, ticks_across, ticks_up
from fuzzylab.plots.labels import draw_label, elided, metrics_of
from fuzzylab.plots.scales import Axis, Tick
from fuzzylab.plots.surfaces.colours import axis_of
from fuzzylab.plots.surfaces.heat_map import HeatMap
from fuzzylab.plots.surfaces.plot import Spot
from fuzzylab.plots.theme import Theme

_SPACE = 8.0
_LONGEST_LABEL = 80.0


@dataclass(eq=False)
class Pairs:
    maps: Sequence[HeatMap]

    def draw(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        metrics, inputs = metrics_of(painter), self.maps[0].surface.inputs
        line = metrics.height()
        columns = sorted({plot.surface.section.x for plot in self.maps})
        rows = sorted({plot.surface.section.y or 0 for plot in self.maps})
        height = max((area.height() - TICK - GAP - 2 * line + _SPACE) / len(rows) - _SPACE, 1)
        ups = {
            row: _inside(axis, ticks_up(axis, height * 1.5, metrics), height, lambda _: line / 2)
            for row in rows
            for axis in [axis_of(inputs[row])]
        }
        texts = [tick.text for ticks in ups.values() for tick in ticks]
        numbers = min(max(map(metrics.horizontalAdvance, texts), default=0), _LONGEST_LABEL)
        left = area.left() + line + 2 * GAP + TICK + numbers
        width = max((area.right() - left + _SPACE) / len(columns) - _SPACE, 1)
        for plot in self.maps:
            section = plot.surface.section
            column, row = columns.index(section.x), rows.index(section.y or 0)
            x, y = axis_of(inputs[section.x]), axis_of(inputs[rows[row]])
            corner = QPointF(left + column * (width + _SPACE), area.top() + row * (height + _SPACE))
            rect = QRectF(corner.x(), corner.y(), width, height)
            across: list[Tick] = []
            if row == len(rows) - 1:
                across = ticks_across(x, width, metrics)
                across = _inside(x, across, width, lambda t: metrics.horizontalAdvance(t) / 2)
            up = [Tick(v, elided(t, numbers + 1, metrics)) for v, t in ups[rows[row]] if not column]
            bare = (Axis(a.low, a.high, "", a.log, a.shift, a.labels) for a in (x, y))
            frame = Frame(rect, next(bare), next(bare), across, up)
            plot.draw_inside(painter, frame, theme)
            draw_axes(painter, frame, theme, grid=False)
            painter.setPen(QColor(theme.text))
            if row == len(rows) - 1:
                foot = QPointF(rect.center().x(), area.bottom())
                draw_label(painter, foot, elided(x.title, width + GAP, metrics), (0.5, 1))
            if not column:
                side = QPointF(area.left(), rect.center().y())
                draw_label(painter, side, elided(y.title, height + GAP, metrics), (0.5, 0), -90)

    def spot_at(self, position: QPointF) -> Spot | None:
        return next(filter(None, (plot.spot_at(position) for plot in self.maps)), None)

    def draw_probe(self, painter: QPainter, theme: Theme, settings: Sequence[float]) -> None:
        for plot in self.maps:
            plot.draw_probe(painter, theme, settings)


def _inside(
    axis: Axis, ticks: list[Tick], length: float, reach: Callable[[str], float]
) -> list[Tick]:
    """The ticks whose labels stay clear of the next map's."""
    return [
        tick
        for tick in ticks
        if abs(axis.share(tick.value) - 0.5) * length + reach(tick.text)
        <= (length + _SPACE) / 2 + 1
    ]
