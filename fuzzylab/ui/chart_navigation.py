"""Zooming and panning the charts of a figure with the mouse and the keyboard."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu, QScrollArea, QWidget

from fuzzylab.arrays import Array
from fuzzylab.plots.figure import Figure, charts_in
from fuzzylab.plots.labels import draw_label
from fuzzylab.plots.scales import Axis
from fuzzylab.plots.theme import Theme

if TYPE_CHECKING:
    from fuzzylab.plots.charts.base import BaseChart

SHOW_ALL = "Show all"
_ZOOM_STEP = 1.25
_PAN_STEP = 0.1
_SMALLEST_BOX = 6
# As shares of the whole view: the deepest zoom, and how far beyond it a pan may go.
_NARROWEST, _BEYOND = 1e-7, 0.5
_BOTH = (True, True)
ZOOM_KEYS = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


@dataclass
class _Drag:
    """`axes` and `rect` are the chart's at the start, since its layout shifts with its ticks."""

    axes: tuple[Axis, Axis]
    rect: QRectF
    free: tuple[bool, bool]
    start: QPointF
    end: QPointF
    is_box: bool
    has_begun: bool = False


class ChartNavigator(QObject):
    """Sets the `zoom` of a widget's charts. Each event handler says whether it took the event.

    A pyqtgraph `ViewBox` moves and limits the range, in shares of the chart's whole view.
    """

    zoomed = Signal()

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._charts: Sequence[BaseChart] = ()
        self._current = 0
        self._drag: _Drag | None = None

    @property
    def is_zoomed(self) -> bool:
        return any(any(chart.zoom) for chart in self._charts)

    def follow(self, figure: Figure | None) -> None:
        """Take a new figure. Where only its numbers are new, the zoom and a drag go on."""
        before, self._charts = self._charts, charts_in(figure)
        if [chart.subject for chart in before] != [chart.subject for chart in self._charts]:
            self._current, self._drag = 0, None
            return
        for old, new in zip(before, self._charts, strict=True):
            new.zoom, new.area, new.frame = old.zoom, old.area, old.frame

    def show_all(self) -> None:
        self._drag = None
        for chart in self._charts:
            self._set_zoom(chart, None, None)

    def add_actions(self, menu: QMenu, position: QPointF) -> None:
        if self._charts:
            self._aim_at(position)
            menu.addAction("Zoom in\t+", lambda: self._zoom(2))
            menu.addAction("Zoom out\t−", lambda: self._zoom(-2)).setEnabled(self.is_zoomed)
            menu.addAction(f"{SHOW_ALL}\tHome", self.show_all).setEnabled(self.is_zoomed)
            menu.addSeparator()

    def wheel(self, event: QWheelEvent) -> bool:
        """In a page that scrolls, the wheel zooms only with Ctrl."""
        with_ctrl = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        steps = event.angleDelta().y() / 120
        if self._drag or not steps or (self._can_scroll() and not with_ctrl):
            return False
        if (rect := self._aim_at(event.position())) is None:
            return False
        free = _free_axes(rect, event.position())
        self._zoom(steps, _shares(rect, event.position()), free)
        return True

    def press(self, event: QMouseEvent, left_pans: bool = True) -> bool:
        """The middle button always pans, and Shift with the left one draws a box to zoom to."""
        at, is_left = event.position(), event.button() == Qt.MouseButton.LeftButton
        if (rect := self._aim_at(at)) is None:
            return False
        chart = self._charts[self._current]
        is_box = is_left and bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if is_left and self.button_of(chart).contains(at):
            self._set_zoom(chart, None, None)
        elif is_box or (is_left and left_pans) or event.button() == Qt.MouseButton.MiddleButton:
            self._drag = _Drag(chart.shown_axes, rect, _free_axes(rect, at), at, at, is_box)
        else:
            return False
        return True

    def move(self, event: QMouseEvent) -> bool:
        if not event.buttons():
            self._drag = None
        if (drag := self._drag) is None:
            self._aim_at(event.position())
            return False
        drag.end = event.position()
        distance = (drag.end - drag.start).manhattanLength()
        drag.has_begun |= distance >= QApplication.startDragDistance() / 2
        if drag.has_begun and not drag.is_box:
            shift = _shares(drag.rect, drag.start) - _shares(drag.rect, drag.end)
            self._pan(drag.axes, shift * drag.free)
        return True

    def release(self) -> None:
        box, drag, self._drag = self._box(), self._drag, None
        if drag is None or box is None:
            return
        if min(box.width(), box.height()) >= _SMALLEST_BOX:
            ranges = self._load(drag.axes)
            corners = [_shares(drag.rect, at) for at in (box.bottomLeft(), box.topRight())]
            x, y = (ranges[:, 0] + np.array(corners) * np.diff(ranges).ravel()).T.tolist()
            self._view_box.setRange(xRange=x, yRange=y, padding=0)
            self._store(drag.free)
        self._view.update()

    def double_click(self, event: QMouseEvent) -> bool:
        if event.button() != Qt.MouseButton.LeftButton or not self._aim_at(event.position()):
            return False
        self._set_zoom(self._charts[self._current], None, None)
        return True

    def key(self, event: QKeyEvent) -> bool:
        """Keys act on the chart that the mouse was last over."""
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape and self._drag:
            self._load(self._drag.axes)
            self._store(_BOTH)
            self._drag = None
        elif key == Qt.Key.Key_Home and self.is_zoomed:
            self.show_all()
        elif key in ZOOM_KEYS and self._charts:
            self._zoom(ZOOM_KEYS[key])
        elif key in ARROWS and self.is_zoomed:
            self._pan(self._charts[self._current].shown_axes, _PAN_STEP * np.array(ARROWS[key]))
        else:
            return False
        return True

    def button_of(self, chart: BaseChart) -> QRectF:
        """Where a zoomed chart offers the way back. Null for a chart that is whole."""
        if chart.frame is None or not any(chart.zoom):
            return QRectF()
        metrics = self._view.fontMetrics()
        button = QRectF(0, 0, metrics.horizontalAdvance(SHOW_ALL) + 16, metrics.height() + 6)
        button.moveTopRight(chart.frame.rect.topRight() + QPointF(-4, 4))
        return button

    def is_on_button(self, position: QPointF) -> bool:
        return any(self.button_of(chart).contains(position) for chart in self._charts)

    def draw(self, painter: QPainter, theme: Theme) -> None:
        """The buttons and the box being dragged, which belong to the screen only."""
        painter.setPen(QColor(theme.accent))
        painter.setBrush(QColor(theme.window))
        for button in filter(None, map(self.button_of, self._charts)):
            painter.drawRoundedRect(button, 4, 4)
            draw_label(painter, button.center(), SHOW_ALL)
        if box := self._box():
            shade = QColor(theme.paper)
            shade.setAlphaF(0.4)
            painter.setPen(QColor(theme.text))
            painter.setBrush(shade)
            painter.drawRect(box)

    @property
    def _view(self) -> QWidget:
        view = self.parent()
        assert isinstance(view, QWidget)
        return view

    @cached_property
    def _view_box(self) -> Any:
        from pyqtgraph import ViewBox

        box = ViewBox(enableMenu=False)
        box.setParent(self)
        return box

    def _aim_at(self, position: QPointF) -> QRectF | None:
        """Make the chart at a position the current one, and give the inside of its axes."""
        for index, chart in enumerate(self._charts):
            if chart.frame is not None and chart.area.contains(position):
                self._current = index
                return chart.frame.rect
        return None

    def _box(self) -> QRectF | None:
        """Begun on an axis, it takes all of the other."""
        if (drag := self._drag) is None or not drag.is_box:
            return None
        box, rect = QRectF(drag.start, drag.end).normalized(), drag.rect
        across, down = (box if is_free else rect for is_free in drag.free)
        return QRectF(across.left(), down.top(), across.width(), down.height()) & rect

    def _can_scroll(self) -> bool:
        page = self._view.parentWidget()
        while page is not None and not isinstance(page, QScrollArea):
            page = page.parentWidget()
        return page is not None and page.verticalScrollBar().maximum() > 0

    def _zoom(
        self, steps: float, about: ArrayLike = (0.5, 0.5), free: tuple[bool, bool] = _BOTH
    ) -> None:
        """`about` stays in place, and is in shares of what is shown."""
        if not self._charts:
            return
        chart = self._charts[self._current]
        ranges = self._load(chart.shown_axes)
        widths = np.diff(ranges).ravel()
        least = np.array([_narrowest(axis) for axis in chart.axes])
        factors = np.maximum(_ZOOM_STEP**-steps, least / widths)
        centre = ranges[:, 0] + np.clip(about, 0, 1) * widths
        self._view_box.scaleBy(factors.tolist(), centre.tolist())
        self._store(free, whole_when_wide=steps < 0)

    def _pan(self, axes: tuple[Axis, Axis], shift: Array) -> None:
        """`shift` is in shares of what is shown."""
        self._view_box.translateBy((shift * np.diff(self._load(axes)).ravel()).tolist())
        self._store(_BOTH)

    def _load(self, shown: tuple[Axis, Axis]) -> Array:
        """Set the view box to the current chart, and give its range: x, then y."""
        limits: dict[str, float] = {}
        ranges = []
        for name, whole, axis in zip("xy", self._charts[self._current].axes, shown, strict=True):
            beyond = 0.0 if whole.labels else _BEYOND
            limits |= {f"{name}Min": -beyond, f"{name}Max": 1 + beyond}
            limits |= {f"min{name.upper()}Range": _narrowest(whole), f"max{name.upper()}Range": 1}
            ranges.append(np.nan_to_num(whole.share(np.array([axis.low, axis.high]))).tolist())
        self._view_box.setLimits(**limits)
        self._view_box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        return np.array(self._view_box.viewRange())

    def _store(self, free: tuple[bool, bool], whole_when_wide: bool = False) -> None:
        """Give the view box's range to the current chart's `free` axes."""
        chart = self._charts[self._current]
        axes = list(chart.zoom)
        for index in np.flatnonzero(free):
            whole, (start, end) = chart.axes[index], self._view_box.viewRange()[index]
            ends = whole.value(np.array([start, end]))
            if end - start > 1 - 1e-9 and (whole_when_wide or abs(start) < 1e-9):
                axes[index] = None
            elif np.isfinite(whole.evened(ends)).all() and ends[0] < ends[1]:
                axes[index] = replace(whole, low=float(ends[0]), high=float(ends[1]))
        self._set_zoom(chart, *axes)

    def _set_zoom(self, chart: BaseChart, x: Axis | None, y: Axis | None) -> None:
        chart.zoom = chart.zoom._replace(x=x, y=y)
        self.zoomed.emit()


def _shares(rect: QRectF, position: QPointF) -> Array:
    """From the lower left corner."""
    across, up = position.x() - rect.left(), rect.bottom() - position.y()
    return np.array([across / rect.width(), up / rect.height()])


def _free_axes(rect: QRectF, position: QPointF) -> tuple[bool, bool]:
    """Over the ticks of one axis, only that one moves."""
    is_on_y, is_on_x = position.x() < rect.left(), position.y() > rect.bottom()
    return is_on_x or not is_on_y, is_on_y or not is_on_x


def _narrowest(whole: Axis) -> float:
    """The least share of an axis that still has ticks to tell apart."""
    low, high = whole.evened([whole.low, whole.high]).tolist()
    least = 1.0 if whole.labels else 2.0 if whole.whole and not whole.log else 0.0
    least = max(least, 1e-11 * max(abs(low), abs(high)))
    return min(max(least / (high - low), _NARROWEST), 1.0) if high > low else 1.0
