"""Ordinary charts, each a `Figure`."""

from fuzzylab.plots.charts.bars import BarChart, Bars, Histogram
from fuzzylab.plots.charts.base import Guide, Zoom
from fuzzylab.plots.charts.grid import FigureGrid
from fuzzylab.plots.charts.xy import Chart, Series
from fuzzylab.plots.legend import Mark

__all__ = [
    "BarChart",
    "Bars",
    "Chart",
    "FigureGrid",
    "Guide",
    "Histogram",
    "Mark",
    "Series",
    "Zoom",
]
