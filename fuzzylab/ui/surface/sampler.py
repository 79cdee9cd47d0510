"""Evaluating surfaces without stalling the window: roughly while things move, then finely."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import comb

from PySide6.QtCore import QObject, QTimer, Signal

from fuzzylab.analysis import surfaces
from fuzzylab.analysis.surfaces import Section, Surface
from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import Model
from fuzzylab.plots.surfaces.figure import Style
from fuzzylab.plots.surfaces.relief import ROUGH_CELLS
from fuzzylab.progress import Job, Progress, finish
from fuzzylab.ui.worker import Worker

MOST_PAIRED_INPUTS = 8
LEVELS = 5

# Points along an axis, as (rough, fine).
_POINTS = {
    Style.RELIEF: (ROUGH_CELLS + 1, 2 * ROUGH_CELLS + 1),
    Style.MAP: (41, 161),
    Style.CURVES: (101, 401),
    Style.PAIRS: (11, 41),
}
_SETTLE_MS = 160
# Rows times rules that the window's own thread can evaluate within a frame.
_AFFORDABLE = 4_000_000
# Turning a rule into arrays costs about as much as evaluating it for this many rows.
_SETUP_ROWS = 1_500


@dataclass(frozen=True, eq=False)
class Request:
    """The first model is the current one, and the others are compared with it."""

    models: tuple[Model, ...]
    section: Section
    style: Style
    difference: bool = False

    def asks_the_same_as(self, other: Request | None) -> bool:
        return other is not None and self._key == other._key

    @property
    def _key(self) -> object:
        # Moving the probe along an axis changes nothing in the surface.
        shown = () if self.style is Style.PAIRS else (self.section.x, self.section.y)
        held = tuple(0.0 if at in shown else value for at, value in enumerate(self.section.held))
        section = replace(self.section, held=held)
        return tuple(map(id, self.models)), section, self.style, self.difference

    def is_affordable(self, fine: bool) -> bool:
        points = _POINTS[self.style][fine]
        rows = points * (LEVELS if self.style is Style.CURVES else points)
        if self.style is Style.PAIRS:
            rows *= comb(min(len(self.section.held), MOST_PAIRED_INPUTS), 2)
        return (rows + _SETUP_ROWS) * sum(
            model.work_per_row for model in self.models
        ) <= _AFFORDABLE


@dataclass(frozen=True, eq=False)
class Sample:
    request: Request
    surfaces: list[Surface]
    fine: bool


def sampling(request: Request, fine: bool) -> Job[Sample]:
    (model, *others), section = request.models, request.section
    points, sections = _POINTS[request.style][fine], [section]
    if request.style is Style.PAIRS:
        sections = surfaces.pair_sections(model, section.output, section.held, MOST_PAIRED_INPUTS)
    found: list[Surface] = []
    for each in sections:
        yield Progress(len(found) / len(sections))
        levels = LEVELS if request.style is Style.CURVES else None
        found.append(surfaces.surface(model, each, points, levels))
    for other in others:
        yield Progress(len(found) / len(request.models))
        found.append(surfaces.surface_like(found[0], other))
    if request.difference:
        found = [surfaces.difference(other, found[0]) for other in found[1:]]
    return Sample(request, found, fine)


class Sampler(QObject):
    """Answers the newest request, at once where that is cheap and otherwise from a thread."""

    sampled = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wanted: Request | None = None
        self._refining = False
        self._worker = Worker(self)
        self._worker.finished.connect(self._receive)
        self._worker.failed.connect(self.failed)
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._refine)
        self._is_fine = True

    def ask(self, request: Request, dragging: bool) -> None:
        if request.asks_the_same_as(self._wanted):
            return
        moving = dragging or self._settle.isActive()
        self._wanted, self._is_fine = request, False
        self._settle.start()
        fine = not moving and request.is_affordable(fine=True)
        if fine or request.is_affordable(fine=False):
            self._worker.cancel()
            try:
                self._receive(finish(sampling(request, fine)))
            except FuzzyLabError as error:
                self._is_fine = True
                self.failed.emit(str(error))
        elif self._refining or not self._worker.is_running:
            # A rough sample under way is left to finish, or a long drag would never show one.
            self._start(fine=False)

    def forget(self) -> None:
        self._wanted = None
        self._settle.stop()
        self._worker.cancel()

    def _start(self, fine: bool) -> None:
        if self._wanted is not None:
            self._refining = fine
            self._worker.start(sampling(self._wanted, fine))

    def _receive(self, sample: Sample) -> None:
        self._is_fine = sample.fine
        self.sampled.emit(sample)
        if sample.request is not self._wanted:
            self._start(fine=False)
        elif not self._settle.isActive():
            self._refine()

    def _refine(self) -> None:
        if not self._is_fine and not self._worker.is_running:
            self._start(fine=True)
