"""Colours. A term has the same one everywhere, chosen by its position."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette

# Okabe and Ito's palette for colour-blind readers, then three of Paul Tol's.
_ON_LIGHT = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7",
    "#56b4e9", "#8c7b00", "#332288", "#882255", "#44aa99",
)  # fmt: skip
_ON_DARK = (
    "#3d9be0", "#e69f00", "#1fbf92", "#f0772a", "#dd8fba",
    "#8fd3fa", "#f0e442", "#9b8cf0", "#d1608f", "#6fd0c0",
)  # fmt: skip


@dataclass(frozen=True)
class Theme:
    """`paper` is behind plots and tables; `window` is behind everything else."""

    window: str
    paper: str
    text: str
    muted: str
    grid: str
    accent: str
    probe: str
    warning: str
    error: str
    series: tuple[str, ...]

    def colour(self, position: int, opacity: float = 1.0) -> QColor:
        """The colour of a term, or of a series in a chart."""
        colour = QColor(self.series[position % len(self.series)])
        colour.setAlphaF(opacity)
        return colour


LIGHT = Theme(
    window="#f3f4f6",
    paper="#ffffff",
    text="#1c2128",
    muted="#636c76",
    grid="#dde1e6",
    accent="#1667c7",
    probe="#c4262e",
    warning="#9a6700",
    error="#c4262e",
    series=_ON_LIGHT,
)
DARK = Theme(
    window="#262a31",
    paper="#1b1e23",
    text="#e4e7eb",
    muted="#9aa3ad",
    grid="#3a4049",
    accent="#4c9aff",
    probe="#ff7b72",
    warning="#e3b341",
    error="#ff7b72",
    series=_ON_DARK,
)


def theme_of(palette: QPalette) -> Theme:
    """The theme that a widget should draw in. Exports always use `LIGHT`."""
    return DARK if palette.color(QPalette.ColorRole.Window).lightness() < 128 else LIGHT
