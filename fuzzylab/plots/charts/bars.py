"""Bar charts, grouped or not, and histograms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from fuzzylab.plots.axes import Frame
from fuzzylab.plots.charts.base import BaseChart, Guide
from fuzzylab.plots.labels import draw_label, keeping_state, metrics_of
from fuzzylab.plots.legend import LegendEntry, Mark
from fuzzylab.plots.scales import Axis, number_text
from fuzzylab.plots.theme import Theme

if TYPE_CHECKING:
    from fuzzylab.plots.charts.canvas import Canvas

_GROUP_WIDTH = 0.74
_MOST_BINS = 60


@dataclass(frozen=True, eq=False)
class Bars:
    """A value per label, NaN for none. `errors` are half-lengths of whiskers."""

    name: str
    values: ArrayLike
    errors: ArrayLike | None = None
    colour: int | None = None

    @property
    def ends(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        values = np.asarray(self.values, dtype=float)
        errors = np.nan_to_num(np.asarray(0 if self.errors is None else self.errors, dtype=float))
        return values - errors, values + errors


class _Bar(NamedTuple):
    """`place` is along the axis of labels, and `low` and `high` are the ends of the whisker."""

    series: int
    label: int
    place: float
    value: float
    low: float
    high: float


@dataclass(eq=False)
class BarChart(BaseChart):
    """Several `bars` make a grouped chart. `horizontal` suits long labels; the first is on top.

    Where some labels are `emphasised`, by position, the rest are paler. Values are printed on
    the bars when there is room. Guides are given by `y`, whichever way the bars point.
    """

    labels: Sequence[str]
    bars: Sequence[Bars]
    label_title: str = ""
    value_title: str = ""
    title: str = ""
    caption: str = ""
    horizontal: bool = False
    log: bool = False
    emphasised: Collection[int] = ()
    guides: Sequence[Guide] = ()

    @cached_property
    def value_axis(self) -> Axis:
        values: list[ArrayLike] = [end for bars in self.bars for end in bars.ends]
        values += [guide.y for guide in self.guides if guide.y is not None]
        if self.log:
            return Axis.covering(*values, title=self.value_title, log=True, margin=0.14)
        axis = Axis.covering(*values, 0.0, title=self.value_title, margin=0.12)
        negative = any(np.any(np.asarray(array) < 0) for array in values)
        return axis if negative else replace(axis, low=0.0)

    @cached_property
    def axes(self) -> tuple[Axis, Axis]:
        if self.horizontal:
            return self.value_axis, Axis.of_labels(tuple(self.labels[::-1]), self.label_title)
        return Axis.of_labels(tuple(self.labels), self.label_title), self.value_axis

    @property
    def is_empty(self) -> bool:
        return not len(self.labels) or not self.bars

    def legend_entries(self, theme: Theme) -> list[LegendEntry]:
        return [
            LegendEntry(b.name, theme.colour(i if b.colour is None else b.colour), Mark.BLOCK)
            for i, b in enumerate(self.bars)
        ]

    def draw_data(self, canvas: Canvas, theme: Theme) -> None:
        frame, fills = canvas.frame, defaultdict(list)
        for bar in self._all_bars:
            is_pale = bool(self.emphasised) and bar.label not in self.emphasised
            fills[bar.series, is_pale].append(self._rect_of(frame, bar))
        entries = self.legend_entries(theme)
        for (series, is_pale), rects in fills.items():
            colour = QColor(entries[series].colour)
            colour.setAlphaF(0.45 if is_pale else 1.0)
            canvas.draw_bars(rects, colour)
        if whiskers := [(b.place, b.low, b.high) for b in self._all_bars if b.high > b.low]:
            places, low, high = np.transpose(whiskers)
            low = np.maximum(low, self._floor(frame))
            canvas.draw_whiskers(places, low, high, QColor(theme.text), self.horizontal)
        if self._values_fit(canvas.painter, frame):
            self._print_values(canvas.painter, frame, theme)

    def read_out(self, position: QPointF) -> str:
        frame = self.frame
        for bar in self._all_bars if frame and frame.rect.contains(position) else ():
            if frame and self._rect_of(frame, bar).adjusted(-2, -2, 2, 2).contains(position):
                name = ", ".join(filter(None, (self.labels[bar.label], self.bars[bar.series].name)))
                error = f" ± {number_text(bar.high - bar.value, 2)}" if bar.high > bar.low else ""
                return f"{name}\n{number_text(bar.value)}{error}"
        return ""

    @cached_property
    def _all_bars(self) -> list[_Bar]:
        """Those with a value that the axis can show."""
        found = []
        for series, bars in enumerate(self.bars):
            offset = _GROUP_WIDTH * ((series + 0.5) / len(self.bars) - 0.5)
            numbers = np.column_stack([np.asarray(bars.values, dtype=float), *bars.ends])
            for label in np.flatnonzero(np.isfinite(self.value_axis.evened(bars.values))).tolist():
                place = len(self.labels) - 1 - label - offset if self.horizontal else label + offset
                found.append(_Bar(series, label, place, *numbers[label].tolist()))
        return found

    def _fit_frame(self, painter: QPainter, area: QRectF) -> Frame:
        room = metrics_of(painter).horizontalAdvance("0.000") if self.horizontal else 0
        return super()._fit_frame(painter, area.adjusted(0, 0, -room, 0))

    def _guide_ends(self, guide: Guide, x: Axis, y: Axis) -> list[list[float]]:
        return super()._guide_ends(Guide(x=guide.y) if self.horizontal else guide, x, y)

    def _floor(self, frame: Frame) -> float:
        """A log axis has no zero, so bars and whiskers stop at its end."""
        return (frame.x if self.horizontal else frame.y).low if self.log else -np.inf

    def _point(self, frame: Frame, place: float, value: float) -> QPointF:
        value = max(value, self._floor(frame))
        return frame.point(value, place) if self.horizontal else frame.point(place, value)

    def _rect_of(self, frame: Frame, bar: _Bar) -> QRectF:
        half = 0.47 * _GROUP_WIDTH / len(self.bars)
        foot = self._point(frame, bar.place - half, 0.0)
        return QRectF(foot, self._point(frame, bar.place + half, bar.value)).normalized()

    def _values_fit(self, painter: QPainter, frame: Frame) -> bool:
        metrics, labels = metrics_of(painter), frame.y if self.horizontal else frame.x
        share = (_GROUP_WIDTH if len(self.bars) > 1 else 1) / labels.label_count / len(self.bars)
        if self.horizontal:
            return frame.rect.height() * share >= metrics.height() * 0.9
        texts = (number_text(bar.value, 3) for bar in self._all_bars)
        return all(metrics.horizontalAdvance(t) + 2 <= frame.rect.width() * share for t in texts)

    def _print_values(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        """At the tips that are in view. The text may reach beyond the axes."""
        inside = frame.rect.adjusted(-0.01, -0.01, 0.01, 0.01)
        with keeping_state(painter):
            painter.setClipping(False)
            painter.setPen(QColor(theme.text))
            for bar in self._all_bars:
                # On the left, a value would run into the labels.
                end = bar.low if bar.value < 0 and not self.horizontal else max(bar.high, 0.0)
                tip, text = self._point(frame, bar.place, end), number_text(bar.value, 3)
                if end < self._floor(frame) or not inside.contains(tip):
                    continue
                if self.horizontal:
                    draw_label(painter, tip + QPointF(4, 0), text, (0.0, 0.5))
                else:
                    draw_label(painter, tip, text, (0.5, float(bar.value >= 0)))


@dataclass(eq=False)
class Histogram(BaseChart):
    """Named samples, stacked in shared bins. `log` makes the bins even on a log scale."""

    samples: Sequence[tuple[str, ArrayLike]]
    x_title: str = ""
    title: str = ""
    caption: str = ""
    y_title: str = "Rows"
    log: bool = False
    guides: Sequence[Guide] = ()

    @cached_property
    def bins(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The edges, and the counts (samples, bins). Their number follows the Rice rule."""
        span = Axis.covering(*(values for _, values in self.samples), log=self.log, margin=1e-9)
        even = [span.evened(values).ravel() for _, values in self.samples]
        even = [values[np.isfinite(values)] for values in even]
        count = int(np.clip(np.ceil(2 * np.cbrt(sum(map(len, even)))), 1, _MOST_BINS))
        edges = np.linspace(span.evened(span.low), span.evened(span.high), count + 1)
        counts = np.array([np.histogram(values, edges)[0] for values in even], dtype=np.int64)
        return span.unevened(edges), counts.reshape(len(even), count)

    @cached_property
    def axes(self) -> tuple[Axis, Axis]:
        edges, counts = self.bins
        marked = [guide.x for guide in self.guides if guide.x is not None]
        x = Axis.covering(edges, marked, title=self.x_title, log=self.log)
        return x, Axis(0, max(counts.sum(axis=0).max(), 1) * 1.06, self.y_title, whole=True)

    def legend_entries(self, theme: Theme) -> list[LegendEntry]:
        return [
            LegendEntry(name, theme.colour(position), Mark.BLOCK)
            for position, (name, _) in enumerate(self.samples)
        ]

    def draw_data(self, canvas: Canvas, theme: Theme) -> None:
        for sample in range(len(self.samples)):
            rects = self._rects_of(canvas.frame, sample).values()
            canvas.draw_bars([r.adjusted(0.5, 0, -0.5, 0) for r in rects], theme.colour(sample))

    def read_out(self, position: QPointF) -> str:
        if self.frame is None or not self.frame.rect.contains(position):
            return ""
        edges, counts = self.bins
        for sample, (name, _) in enumerate(self.samples):
            for index, rect in self._rects_of(self.frame, sample).items():
                if rect.contains(position):
                    span = f"{number_text(edges[index], 3)} to {number_text(edges[index + 1], 3)}"
                    return f"{span}\n{name or self.y_title}: {counts[sample, index]:,}"
        return ""

    def _rects_of(self, frame: Frame, sample: int) -> dict[int, QRectF]:
        """A sample's bars, by their bins. They stand on those of the samples before."""
        edges, counts = self.bins
        below = counts[:sample].sum(axis=0)
        across = frame.pixel_x(edges)
        feet, tops = frame.pixel_y(below), frame.pixel_y(below + counts[sample])
        return {
            k: QRectF(QPointF(across[k], tops[k]), QPointF(across[k + 1], feet[k]))
            for k in np.flatnonzero(counts[sample]).tolist()
        }
