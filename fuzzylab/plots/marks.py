"""Polygons and paths through points in pixels, for the painted figures."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath, QPolygonF

Pixels = NDArray[np.float64]

# Up to here, making points one by one is quicker than importing pyqtgraph.
_SHORT = 2_000


def polygon(across: Pixels, down: Pixels) -> QPolygonF:
    return QPolygonF(list(map(QPointF, across.tolist(), down.tolist())))


def curve_path(across: Pixels, down: Pixels) -> QPainterPath:
    """The path through the points, broken wherever one is not finite."""
    if len(across) > _SHORT:
        from pyqtgraph import arrayToQPath

        return arrayToQPath(across, down, connect="finite")
    path = QPainterPath()
    for run in finite_runs(across + down):
        path.addPolygon(polygon(across[run], down[run]))
    return path


def finite_runs(values: Pixels) -> list[slice]:
    edges = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
