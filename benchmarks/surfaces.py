"""Frames of the surface viewer, alone and beside a term that is being dragged."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import median

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QHBoxLayout, QWidget
from systems import scattered_sugeno

from fuzzylab.model import System
from fuzzylab.model.places import Selection
from fuzzylab.plots.charts import Chart, Mark, Series
from fuzzylab.plots.export import figure_image, start_drawing
from fuzzylab.plots.surfaces.figure import Style
from fuzzylab.ui.surface.panel import SurfacePanel
from fuzzylab.ui.term_editor.panel import TermPanel
from fuzzylab.ui.workspace import Workspace

FRAMES = 40


def measure() -> Iterator[tuple[str, float]]:
    start_drawing()
    window, panel = side_by_side(scattered_sugeno())
    for style in Style:
        panel.controls.choose(style)
        longest_pause_until_fine(panel)
        label = f"Term drag beside the surface ({style}), 575 rules (ms a frame)"
        yield label, median(frames(lambda step: drag_term(panel, step)))
    panel.controls.choose(Style.RELIEF)
    longest_pause_until_fine(panel)
    turning = frames(lambda _: QTest.keyClick(panel.view, Qt.Key.Key_Left))
    yield "Turning the surface (ms a frame)", median(turning)
    window.close()

    system = scattered_sugeno(15_000)
    window, panel = side_by_side(system)
    pauses = [longest_pause_until_fine(panel)]
    for style in Style:
        panel.controls.choose(style)
        pauses += [longest_pause_until_fine(panel), *frames(lambda step: drag_term(panel, step))]
        pauses.append(longest_pause_until_fine(panel))
    yield "Longest pause of the surface viewer, 15,000 rules (ms)", max(pauses)
    window.close()

    x, y = np.arange(1_000_000), np.random.default_rng(0).normal(size=1_000_000)
    for mark in (Mark.LINE, Mark.POINTS):
        drawings = frames(lambda _, m=mark: figure_image(Chart([Series("", x, y, m)]), scale=1), 5)
        yield f"Chart of a million values as {mark.name.lower()} (ms)", median(drawings)


def side_by_side(system: System) -> tuple[QWidget, SurfacePanel]:
    window = QWidget()
    workspace = Workspace(window)
    workspace.add_model(system).select(Selection(variable=0, term=1))
    panel = SurfacePanel(workspace)
    layout = QHBoxLayout(window)
    layout.addWidget(TermPanel(workspace), 1)
    layout.addWidget(panel, 1)
    window.resize(1100, 640)
    window.show()
    return window, panel


def drag_term(panel: SurfacePanel, step: int) -> None:
    system = panel.system
    first, *others = system.inputs
    terms = list(first.terms)
    terms[1] = replace(terms[1], parameters=(terms[1].parameters[0], 0.3 + step / 400))
    panel.document.preview(replace(system, inputs=(replace(first, terms=tuple(terms)), *others)))


def frames(act: Callable[[int], object], count: int = FRAMES) -> list[float]:
    """Each includes the refresh and the painting that follows it."""
    spans = []
    for step in range(count):
        start = time.perf_counter()
        act(step)
        QApplication.processEvents()
        QApplication.processEvents()
        spans.append(1000 * (time.perf_counter() - start))
    return spans


def longest_pause_until_fine(panel: SurfacePanel) -> float:
    pauses = frames(lambda _: None, 1)
    while not (
        panel.sample and panel.sample.fine and panel.sample.request.models[0] is panel.system
    ):
        pauses += frames(lambda _: time.sleep(0.002), 1)
    return max(pauses + frames(lambda _: None, 1))
