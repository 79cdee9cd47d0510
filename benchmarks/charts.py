"""Frames of zooming, panning and pointing on long charts, and the size of their exports."""

from statistics import median

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from benchmarks.surfaces import frames
from fuzzylab.plots.charts import Chart, Mark, Series
from fuzzylab.plots.export import figure_pdf, figure_svg, start_drawing
from fuzzylab.plots.results import training_curves
from fuzzylab.ui.figures import FigureView

SIZE = (1100, 640)
LEFT = Qt.MouseButton.LeftButton


def measure():
    start_drawing()
    view = FigureView()
    view.resize(*SIZE)
    view.show()
    x, y = np.random.default_rng(0).normal(size=(2, 1_000_000))
    long_series = {
        "Line of a million values": Series("", np.arange(len(y)), y),
        "Scatter of 100,000 points": Series("", x[:100_000], y[:100_000], Mark.POINTS),
    }
    for name, series in long_series.items():
        yield from handle(view, name, Chart([series], title=name))

    errors = (1 / np.arange(1, 2001) + np.abs(y[:2000]) / 50).tolist()
    growing = frames(lambda step: view.set_figure(training_curves({"train": errors[: 50 * step]})))
    yield "Error curve growing to 2,000 epochs: slowest frame (ms)", max(growing)
    view.close()


def handle(view, name, chart):
    yield f"{name}: SVG (kB)", len(figure_svg(chart, SIZE)) / 1000
    yield "  PDF (kB)", len(figure_pdf(chart, SIZE)) / 1000
    frames(lambda _: view.set_figure(chart), 1)

    def sweep(step):
        QTest.mouseMove(view, QPoint(400 + 5 * step, 300))

    yield "  pointing (ms a frame)", median(frames(sweep))
    QTest.mousePress(view, LEFT, pos=QPoint(390, 300))
    yield "  panning (ms a frame)", median(frames(sweep))
    QTest.mouseRelease(view, LEFT)
    QTest.keyClick(view, Qt.Key.Key_Home)
    zooming = frames(lambda _: QTest.keyClick(view, Qt.Key.Key_Plus))
    yield "  zooming in 7,500 times: slowest frame (ms)", max(zooming)
