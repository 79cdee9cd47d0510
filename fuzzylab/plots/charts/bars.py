"""Bar charts, grouped or not, and histograms."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from fuzzylab.plots.axes import Frame, draw_axes, frame_in
from fuzzylab.plots.charts.xy import Guide, draw_guides
from fuzzylab.plots.labels import draw_heading, draw_label, draw_notice, metrics_of, saved
from fuzzylab.plots.legend import LegendEntry, Mark, draw_legend
from fuzzylab.plots.scales import Axis, number_text
from fuzzylab.plots.theme import Theme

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


@dataclass(eq=False)
class BarChart:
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
    _drawn: list[tuple[QRectF, str]] = field(default_factory=list, init=False, repr=False)

    @cached_property
    def value_axis(self) -> Axis:
        values: list[ArrayLike] = [end for bars in self.bars for end in bars.ends]
        values += [guide.y for guide in self.guides if guide.y is not None]
        if self.log:
            return Axis.covering(*values, title=self.value_title, log=True, margin=0.14)
        axis = Axis.covering(*values, 0.0, title=self.value_title, margin=0.12)
        negative = any(np.any(np.asarray(array) < 0) for array in values)
        return axis if negative else replace(axis, low=0.0)

    def draw(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        area = draw_heading(painter, area, theme, self.title, self.caption)
        if not len(self.labels) or not self.bars:
            draw_notice(painter, area, theme, "Nothing to show yet")
            return
        colours = [
            theme.colour(i if b.colour is None else b.colour) for i, b in enumerate(self.bars)
        ]
        entries = [
            *(LegendEntry(b.name, c, Mark.BLOCK) for b, c in zip(self.bars, colours, strict=True)),
            *(LegendEntry(guide.name, QColor(theme.muted), Mark.DASHED) for guide in self.guides),
        ]
        area = draw_legend(painter, area, theme, entries)
        labels = tuple(self.labels[::-1] if self.horizontal else self.labels)
        axes = [Axis.of_labels(labels, self.label_title), self.value_axis]
        x, y = axes[::-1] if self.horizontal else axes
        if self.horizontal:
            area = area.adjusted(0, 0, -metrics_of(painter).horizontalAdvance("0.000"), 0)
        frame = frame_in(area, x, y, metrics_of(painter))
        draw_axes(painter, frame, theme)
        self._drawn = []
        with saved(painter):
            printed = self._values_fit(painter, frame)
            for position, colour in enumerate(colours):
                self._draw_bars(painter, frame, theme, position, colour, printed)
        turned = [Guide(x=guide.y) for guide in self.guides]
        draw_guides(painter, frame, theme, turned if self.horizontal else self.guides)

    def read_out(self, position: QPointF) -> str:
        return next((text for rect, text in self._drawn if rect.contains(position)), "")

    def _values_fit(self, painter: QPainter, frame: Frame) -> bool:
        metrics = metrics_of(painter)
        share = (_GROUP_WIDTH if len(self.bars) > 1 else 1) / len(self.labels) / len(self.bars)
        if self.horizontal:
            return frame.rect.height() * share >= metrics.height() * 0.9
        texts = (number_text(v, 3) for bars in self.bars for v in np.ravel(bars.values))
        return all(metrics.horizontalAdvance(t) + 2 <= frame.rect.width() * share for t in texts)

    def _point(self, frame: Frame, place: float, value: float) -> QPointF:
        value = max(value, self.value_axis.low)
        if self.horizontal:
            return frame.point(value, len(self.labels) - 1 - place)
        return frame.point(place, value)

    def _draw_bars(
        self, painter: QPainter, frame: Frame, theme: Theme, position: int, colour: QColor,
        printed: bool,
    ) -> None:  # fmt: skip
        bars, width = self.bars[position], _GROUP_WIDTH / len(self.bars)
        pale = QColor(colour)
        pale.setAlphaF(0.45)
        painter.setPen(QPen(QColor(theme.text), 1))
        values = np.asarray(bars.values, dtype=float)
        for index, (value, low, high) in enumerate(zip(values, *bars.ends, strict=True)):
            if not np.isfinite(self.value_axis.evened(value)):
                continue
            place = index - _GROUP_WIDTH / 2 + (position + 0.5) * width
            foot = self._point(frame, place - width * 0.47, 0.0)
            rect = QRectF(foot, self._point(frame, place + width * 0.47, value)).normalized()
            faded = bool(self.emphasised) and index not in self.emphasised
            painter.fillRect(rect, pale if faded else colour)
            text = number_text(value) + (f" ± {number_text(high - value, 2)}" * int(high > low))
            name = ", ".join(filter(None, (self.labels[index], bars.name)))
            self._drawn.append((rect.adjusted(-2, -2, 2, 2), f"{name}\n{text}"))
            if high > low:
                ends = [self._point(frame, place, end) for end in (low, high)]
                cap = QPointF(0, 2.5) if self.horizontal else QPointF(2.5, 0)
                painter.drawLines([QLineF(*ends), *(QLineF(e - cap, e + cap) for e in ends)])
            if printed:
                # On the left, a value would run into the labels.
                end = low if value < 0 and not self.horizontal else max(high, 0.0)
                self._print_value(painter, self._point(frame, place, end), value)

    def _print_value(self, painter: QPainter, tip: QPointF, value: float) -> None:
        if self.horizontal:
            anchor, align = tip + QPointF(4, 0), (0.0, 0.5)
        else:
            anchor, align = tip, (0.5, float(value >= 0))
        draw_label(painter, anchor, number_text(value, 3), align)


@dataclass(eq=False)
class Histogram:
    """Named samples, stacked in shared bins. `log` makes the bins even on a log scale."""

    samples: Sequence[tuple[str, ArrayLike]]
    x_title: str = ""
    title: str = ""
    caption: str = ""
    y_title: str = "Rows"
    log: bool = False
    guides: Sequence[Guide] = ()
    _drawn: list[tuple[QRectF, str]] = field(default_factory=list, init=False, repr=False)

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

    def draw(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        edges, counts = self.bins
        area = draw_heading(painter, area, theme, self.title, self.caption)
        names = [name for name, _ in self.samples]
        entries = [
            *(LegendEntry(name, theme.colour(i), Mark.BLOCK) for i, name in enumerate(names)),
            *(LegendEntry(guide.name, QColor(theme.muted), Mark.DASHED) for guide in self.guides),
        ]
        area = draw_legend(painter, area, theme, entries)
        marked = [guide.x for guide in self.guides if guide.x is not None]
        x = Axis.covering(edges, marked, title=self.x_title, log=self.log)
        y = Axis(0, max(counts.sum(axis=0).max(), 1) * 1.06, self.y_title, whole=True)
        frame = frame_in(area, x, y, metrics_of(painter))
        draw_axes(painter, frame, theme)
        tops, self._drawn = counts.cumsum(axis=0), []
        for sample, index in np.argwhere(counts).tolist():
            count, top = counts[sample, index], tops[sample, index]
            rect = QRectF(
                frame.point(edges[index], top), frame.point(edges[index + 1], top - count)
            )
            painter.fillRect(rect.adjusted(0.5, 0, -0.5, 0), theme.colour(sample))
            span = f"{number_text(edges[index], 3)} to {number_text(edges[index + 1], 3)}"
            self._drawn.append((rect, f"{span}\n{names[sample] or self.y_title}: {count:,}"))
        draw_guides(painter, frame, theme, self.guides)

    def read_out(self, position: QPointF) -> str:
        return next((text for rect, text in self._drawn if rect.contains(position)), "")
