"""Text on figures. It is always plain, so a user's names are never read as markup."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from fuzzylab.plots.theme import Theme

_WRAPPED = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
_CAPTION_LINES = 3


@contextmanager
def keeping_state(painter: QPainter) -> Iterator[None]:
    painter.save()
    try:
        yield
    finally:
        painter.restore()


def metrics_of(painter: QPainter) -> QFontMetricsF:
    return QFontMetricsF(painter.font(), painter.device())


def elide(text: str, width: float, metrics: QFontMetricsF, middle: bool = False) -> str:
    """Cut the `middle` of names that stand together, since they often differ only at the end."""
    if metrics.horizontalAdvance(text) <= width:
        return text
    mode = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight
    return metrics.elidedText(text, mode, width)


def draw_label(
    painter: QPainter,
    anchor: QPointF,
    text: str,
    align: tuple[float, float] = (0.5, 0.5),
    angle: float = 0.0,
) -> None:
    """One line of text. `align` is the place in its box that lies on `anchor`: (0, 0) is the
    top left and (1, 1) the bottom right. It turns clockwise about the anchor by `angle`."""
    if not text:
        return
    metrics = metrics_of(painter)
    start = QPointF(
        -align[0] * metrics.horizontalAdvance(text), metrics.ascent() - align[1] * metrics.height()
    )
    if not angle:
        painter.drawText(anchor + start, text)
        return
    with keeping_state(painter):
        painter.translate(anchor)
        painter.rotate(angle)
        painter.drawText(start, text)


def draw_heading(
    painter: QPainter, area: QRectF, theme: Theme, title: str, caption: str = ""
) -> QRectF:
    """A bold title and a muted caption at the top of `area`. Returns the area that is left."""
    left = QRectF(area)
    with keeping_state(painter):
        plain = painter.font()
        if title:
            bold = QFont(plain)
            bold.setWeight(QFont.Weight.DemiBold)
            painter.setFont(bold)
            painter.setPen(QColor(theme.text))
            metrics = metrics_of(painter)
            top = QPointF(area.center().x(), area.top())
            draw_label(painter, top, elide(title, area.width(), metrics), (0.5, 0))
            left.setTop(left.top() + metrics.height() + 2)
        if caption:
            painter.setFont(plain)
            painter.setPen(QColor(theme.muted))
            metrics = metrics_of(painter)
            caption = elide(caption, (_CAPTION_LINES - 0.5) * area.width(), metrics)
            used = painter.boundingRect(left, _WRAPPED, caption)
            painter.drawText(left, _WRAPPED, caption)
            left.setTop(left.top() + used.height() + 2)
    return left


def draw_notice(painter: QPainter, area: QRectF, theme: Theme, text: str) -> None:
    """Say why there is nothing to draw."""
    with keeping_state(painter):
        painter.setPen(QColor(theme.muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)
