"""The model's surfaces, drawn through a place where it has data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from fuzzylab.analysis.dimensions import Dimension, inputs_of
from fuzzylab.analysis.observations import Observations, observations_of
from fuzzylab.analysis.surfaces import Section, pair_sections, surface
from fuzzylab.data.table import Table
from fuzzylab.model import Model
from fuzzylab.plots.surfaces.figure import Style, SurfaceFigure
from fuzzylab.report.blocks import Block, Picture

MOST_CURVES = 9
MOST_PAIRED = 7


def responses(model: Model, training: Table, output: int, ranked: Sequence[int]) -> Iterator[Block]:
    """`ranked` are the positions of the inputs, the most important first."""
    rows, inputs = observations_of(model, training), inputs_of(model)
    if rows is None or not len(rows.settings):
        return
    held = typical_row(inputs, rows)
    curves = [surface(model, Section(output, x, None, held), 121) for x in ranked[:MOST_CURVES]]
    name = curves[0].output.name
    which = (
        f"the {MOST_CURVES} most important inputs" if len(inputs) > MOST_CURVES else "each input"
    )
    caption = f"Predicted {name} against {which}, with the training rows."
    caption += " The others are held at the most typical of those rows." * (len(inputs) > 1)
    height = 110 + 190 * ceil(len(curves) / 3)
    figure = SurfaceFigure(curves, Style.CURVES, rows)
    yield Picture(f"Response curves of {name}", figure, caption, height)
    if len(inputs) < 2:
        return

    # Numbers make better axes than categories.
    x, y = sorted(sorted(ranked, key=lambda index: bool(inputs[index].labels))[:2])
    over = f"Predicted {name} over {inputs[x].name} and {inputs[y].name}"
    relief, flat = (surface(model, Section(output, x, y, held), count) for count in (46, 161))
    figure = SurfaceFigure([relief], Style.RELIEF, rows)
    yield Picture(f"Surface of {name}", figure, f"{over}.", 450, dense=True)
    figure = SurfaceFigure([flat], Style.MAP, rows)
    yield Picture(f"Map of {name}", figure, f"{over}, seen from above.", 400, dense=True)
    if len(inputs) > 2:
        maps = [surface(model, s, 41) for s in pair_sections(model, output, held, MOST_PAIRED)]
        which = f"the {MOST_PAIRED} inputs with the greatest effect"
        which = which if len(inputs) > MOST_PAIRED else "inputs"
        height = 240 + 60 * min(len(inputs), MOST_PAIRED)
        caption = f"Predicted {name} over every pair of {which}."
        yield Picture(f"All pairs for {name}", SurfaceFigure(maps, Style.PAIRS), caption, height)


def typical_row(inputs: Sequence[Dimension], rows: Observations) -> tuple[float, ...]:
    """The row nearest to the medians and the commonest labels, which together may have no data."""
    distance = np.zeros(len(rows.settings))
    for dimension, values in zip(inputs, rows.settings.T, strict=True):
        if dimension.labels:
            distance += values != np.bincount(values.astype(int)).argmax()
        else:
            distance += (dimension.share(values) - np.median(dimension.share(values))) ** 2
    return tuple(rows.settings[distance.argmin()].tolist())
