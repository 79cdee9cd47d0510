"""A report as a PDF, with its figures as vectors.

QTextDocument could lay it out, but would hold figures only as pixels and cannot keep a heading
or a caption with what it belongs to.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
    QTextLayout,
    QTextOption,
)

from fuzzylab.plots.export import PIXELS_PER_INCH, paint_figure, print_font
from fuzzylab.plots.labels import draw_label, elide, keeping_state, metrics_of
from fuzzylab.plots.theme import LIGHT
from fuzzylab.progress import Job, Progress
from fuzzylab.report.blocks import WIDTH, Block, Grid, Heading, Lines, Paragraph, Picture, Report

_TOP, _FOOT = 62.0, 70.0
_PADDING = 5.0
_SPACE = 10.0
_LEADING = 1.3
_BODY, _SMALL, _CELL = 10.0, 8.5, 8.0
_HEADINGS = {1: 14.0, 2: 11.5}
# A figure may lose some of its height, rather than leave a gap at the foot of a page.
_SQUEEZE = 0.8
_STRIPE = "#f3f4f6"


def pdf_pages(report: Report) -> Job[bytes]:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(report.title)
    writer.setCreator("FuzzyLab")
    writer.setResolution(PIXELS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        pages = _Pages(writer, painter, report.title)
        pages.write(pages.text(report.title, 19, bold=True))
        pages.write(pages.text(report.subtitle, _BODY), LIGHT.muted)
        for index, block in enumerate(report.blocks):
            yield Progress(index / len(report.blocks), f"Laying out page {pages.number}")
            pages.add(block, report.blocks[index + 1 : index + 3])
    return bytes(buffer.data().data())


class _Text:
    """Wrapped lines, which can be drawn one at a time."""

    def __init__(
        self, layout: QTextLayout, width: float, right: bool = False, hanging: float = 0.0
    ) -> None:
        option = QTextOption(Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        layout.setTextOption(option)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            indent = hanging if line.lineNumber() else 0.0
            line.setLineWidth(width - indent)
            line.setPosition(QPointF(indent, 0))
        layout.endLayout()
        self.layout = layout
        self.step = layout.font().pointSizeF() * PIXELS_PER_INCH / 72 * _LEADING
        self.height = self.step * layout.lineCount()


class _Pages:
    def __init__(self, writer: QPdfWriter, painter: QPainter, title: str) -> None:
        self._writer, self._painter, self._title = writer, painter, title
        self._left, self._bottom = (writer.width() - WIDTH) / 2, writer.height() - _FOOT
        self.number = 0
        self._start_page()

    def add(self, block: Block, following: Sequence[Block]) -> None:
        match block:
            case Heading(text, level):
                self._y += _SPACE * (3 - level) if self._y > _TOP else 0
                self._make_room(40 + self._least_height(following))
                self.write(self.text(text, _HEADINGS[level], bold=True))
                self._y -= _SPACE / 2
            case Paragraph(text):
                self.write(self.text(text, _BODY))
            case Lines(lines):
                for line in lines:
                    self.write(self.text(line, _SMALL, hanging=22), space=3)
                self._y += _SPACE
            case Picture():
                self._add_picture(block)
            case Grid():
                for part in self._parts_that_fit(block):
                    self._add_grid(part)

    def text(
        self,
        text: str,
        points: float,
        bold: bool = False,
        width: float = WIDTH,
        right: bool = False,
        hanging: float = 0.0,
    ) -> _Text:
        return _Text(QTextLayout(text, _font(points, bold), self._writer), width, right, hanging)

    def write(self, text: _Text, colour: str = LIGHT.text, space: float = _SPACE) -> None:
        self._make_room(min(text.height, 3 * text.step))
        for index in range(text.layout.lineCount()):
            self._make_room(text.step)
            self._painter.setPen(QColor(colour))
            text.layout.lineAt(index).draw(self._painter, QPointF(self._left, self._y))
            self._y += text.step
        self._y += space

    def _start_page(self) -> None:
        self.number, self._y, painter = self.number + 1, _TOP, self._painter
        painter.setFont(_font(_CELL))
        painter.setPen(QColor(LIGHT.muted))
        foot = self._bottom + _FOOT / 2
        title = elide(self._title, WIDTH - 60, metrics_of(painter))
        draw_label(painter, QPointF(self._left, foot), title, (0, 0.5))
        draw_label(painter, QPointF(self._left + WIDTH, foot), str(self.number), (1, 0.5))

    def _make_room(self, height: float) -> bool:
        """Whether that took a new page."""
        if full := self._y + height > self._bottom and self._y > _TOP:
            self._writer.newPage()
            self._start_page()
        return full

    def _least_height(self, blocks: Sequence[Block]) -> float:
        """What must share a page with the heading before these blocks."""
        first = next((block for block in blocks if not isinstance(block, Heading)), None)
        if isinstance(first, Picture):
            return _SQUEEZE * first.height + self.text(first.caption, _SMALL).height + 30
        return 130.0 if isinstance(first, Grid) else 60.0

    def _add_picture(self, picture: Picture) -> None:
        caption = self.text(picture.caption, _SMALL)
        self._make_room(_SQUEEZE * picture.height + caption.height)
        height = min(picture.height, self._bottom - self._y - caption.height - 1)
        area = QRectF(self._left, self._y, WIDTH, height)
        with keeping_state(self._painter):
            self._painter.setFont(print_font())
            paint_figure(self._painter, copy(picture.figure), area, LIGHT)
        self._y += height
        self.write(caption, LIGHT.muted, 1.6 * _SPACE)

    def _column_widths(self, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
        """For each column, the least that breaks no word and the most that it could use."""
        size = QFontMetricsF(_font(_CELL, bold=True), self._writer).horizontalAdvance
        least, most = [], []
        for index, name in enumerate(grid.header):
            cells = {row[index] for row in grid.rows}
            words = [word for text in (name, *cells) for word in text.split()]
            most.append(max(map(size, [name, *cells])))
            unwrapped = min(max(map(size, cells), default=0), WIDTH / 5)
            least.append(min(max([unwrapped, *map(size, words)]), WIDTH / 3))
        return np.array(least) + 2 * _PADDING + 1, np.array(most) + 2 * _PADDING + 1

    def _parts_that_fit(self, grid: Grid) -> Iterator[Grid]:
        """A table too wide for the page goes on below, with its first column again."""
        least = self._column_widths(grid)[0]
        groups = [[0]]
        for column in range(1, len(least)):
            if least[groups[-1]].sum() + least[column] > WIDTH and len(groups[-1]) > 1:
                groups.append([0])
            groups[-1].append(column)
        for number, columns in enumerate(groups):
            caption = f"{grid.caption.partition('.')[0]}, continued." if number else grid.caption
            header, *rows = ([row[k] for k in columns] for row in (grid.header, *grid.rows))
            yield Grid(caption, header, rows, [grid.numeric[k] for k in columns], grid.bold)

    def _add_grid(self, grid: Grid) -> None:
        least, most = self._column_widths(grid)
        wanted = np.maximum(most - least, 0)
        widths = least + wanted * min(max(WIDTH - least.sum(), 0) / max(wanted.sum(), 1), 1)
        widths *= min(WIDTH / widths.sum(), 1.35)

        def cells(row: Sequence[str], bold: bool) -> list[_Text]:
            return [
                self.text(text, _CELL, bold, width - 2 * _PADDING, right)
                for text, width, right in zip(row, widths.tolist(), grid.numeric, strict=True)
            ]

        header, caption = cells(grid.header, True), self.text(grid.caption, _SMALL)
        self._make_room(caption.height + _height(header) + 20 * min(len(grid.rows), 4) + 10)
        self.write(caption, LIGHT.muted, 4)
        self._add_header(header, widths)
        for index, row in enumerate(grid.rows):
            texts = cells(row, index in grid.bold)
            if self._make_room(_height(texts)):
                self._add_header(header, widths)
            self._add_row(texts, widths, striped=index % 2 == 1)
        self._add_rule(widths.sum(), 1.0)
        self._y += 1.6 * _SPACE

    def _add_header(self, header: Sequence[_Text], widths: np.ndarray) -> None:
        self._add_rule(widths.sum(), 1.0)
        self._add_row(header, widths)
        self._add_rule(widths.sum(), 0.6)

    def _add_row(self, texts: Sequence[_Text], widths: np.ndarray, striped: bool = False) -> None:
        painter, height = self._painter, _height(texts)
        if striped:
            painter.fillRect(QRectF(self._left, self._y, widths.sum(), height), QColor(_STRIPE))
        painter.setPen(QColor(LIGHT.text))
        for text, left in zip(texts, self._left + widths.cumsum() - widths, strict=True):
            for index in range(text.layout.lineCount()):
                corner = QPointF(left + _PADDING, self._y + 3 + index * text.step)
                text.layout.lineAt(index).draw(painter, corner)
        self._y += height

    def _add_rule(self, width: float, thickness: float) -> None:
        self._painter.setPen(QPen(QColor(LIGHT.text), thickness))
        self._painter.drawLine(QLineF(self._left, self._y, self._left + width, self._y))


def _height(row: Sequence[_Text]) -> float:
    return max(text.height for text in row) + 5


def _font(points: float, bold: bool = False) -> QFont:
    font = print_font()
    font.setPointSizeF(points)
    font.setBold(bold)
    return font
