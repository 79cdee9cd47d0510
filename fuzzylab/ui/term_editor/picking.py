"""What lies under the mouse in a plot of terms."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QFontMetricsF

from fuzzylab.model import SHAPES
from fuzzylab.model.edits.handles import HandleKey, handles_of
from fuzzylab.plots.axes import Frame
from fuzzylab.plots.terms import TermsFigure

REACH = 5.0
_HANDLE_REACH = 9.0


def handle_points(figure: TermsFigure, frame: Frame) -> dict[HandleKey, QPointF]:
    """The selected term's handles. One that is out of view waits at the edge."""
    if figure.selected is None or not figure.variable.terms:
        return {}
    return {
        handle.key: frame.point(min(max(handle.x, frame.x.low), frame.x.high), handle.grade)
        for handle in handles_of(figure.variable.terms[figure.selected])
    }


def handle_at(figure: TermsFigure, frame: Frame, point: QPointF) -> HandleKey | None:
    points = handle_points(figure, frame)
    near = {key: QLineF(at, point).length() for key, at in points.items()}
    key = min(near, key=near.__getitem__, default=None)
    return key if key is not None and near[key] <= _HANDLE_REACH else None


def name_at(
    figure: TermsFigure, frame: Frame, point: QPointF, metrics: QFontMetricsF
) -> int | None:
    boxes = figure.name_boxes(frame, metrics)
    return next((index for index, (box, _) in boxes.items() if box.contains(point)), None)


def term_at(figure: TermsFigure, frame: Frame, point: QPointF) -> tuple[int | None, int | None]:
    """The term whose line is at the point, and the term whose body is. The selected one wins."""
    variable = figure.variable
    if not variable.choices or not frame.rect.adjusted(0, 0, 0, 2).contains(point):
        return None, None
    if variable.consequents:
        distances = np.abs(frame.pixel_x(figure.levels) - point.x())
        return _nearest(distances, REACH, figure.selected), None
    x = frame.data_x(point.x() + np.array([-REACH, 0, REACH]))
    grades = np.array([SHAPES[term.shape].grade(x, term.parameters) for term in variable.terms])
    heights = frame.pixel_y(grades)
    on_line = (heights.min(axis=1) - REACH <= point.y()) & (
        point.y() <= heights.max(axis=1) + REACH
    )
    distances = np.where(on_line & (grades.max(axis=1) > 0.01), 0, np.inf)
    depth = point.y() - heights[:, 1]
    below = np.where((depth >= 0) & (grades[:, 1] > 0.01), -depth, np.inf)
    line = _nearest(distances + np.abs(depth), frame.rect.height(), figure.selected)
    return line, _nearest(below, 0, figure.selected)


def _nearest(distances: np.ndarray, reach: float, preferred: int | None) -> int | None:
    if preferred is not None and distances[preferred] <= reach:
        return preferred
    return int(distances.argmin()) if distances.min() <= reach else None
