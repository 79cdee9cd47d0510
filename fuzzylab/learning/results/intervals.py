"""Measure what `inference.uncertainty` needs: a model's margins of error and its data's support."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.inference.uncertainty import COVERAGE, fingerprint, in_spans
from fuzzylab.model import Model
from fuzzylab.model.training_record import Calibration, Margin, Support

M = TypeVar("M", bound=Model)

MOST_BALLS = 48
# The balls are saved with the model, so wide tables get fewer of them.
MOST_COORDINATES = 600
SAMPLED_ROWS = 4000
LEAST_SLACK = 0.08
# The margin at one end of the output's range is at least this share of the mean margin.
LEAST_WIDTH_SHARE = 0.4


def with_uncertainty(
    model: M, x: Array, fitted: Array, errors: Array, independent_rows: float = np.inf
) -> M:
    """Add support and margins to the record of a finished model.

    `x` holds the training rows. `errors` (any rows, outputs) are the errors to expect on rows that
    the model has not seen, where it gives `fitted`. All are in the model's own variables.
    Errors that move together are worth only `independent_rows`.
    """
    if model.encoding is None:
        return model
    known = np.isfinite(fitted + errors).all(axis=1)
    calibration = None
    if known.any():
        margins = tuple(
            margin_of(own, missed, independent_rows)
            for own, missed in zip(fitted[known].T, errors[known].T, strict=True)
        )
        calibration = Calibration(fingerprint(model), margins)
    record = replace(model.record, support=support_of_rows(x), calibration=calibration)
    return replace(model, record=record)


def margin_of(fitted: Array, errors: Array, independent_rows: float = np.inf) -> Margin:
    """The conformal quantile of errors, relative to a straight-line trend in their size."""
    sizes, rows = np.abs(errors), len(errors)
    levels = np.quantile(fitted, [0.02, 0.98])
    shares = np.ones(2)
    capped = np.minimum(sizes, np.quantile(sizes, COVERAGE))
    if levels[1] > levels[0] and capped.any():
        position = (fitted.clip(*levels) - levels[0]) / (levels[1] - levels[0])
        position -= position.mean()
        # On few rows the trend is mostly chance, so it is shrunk.
        count = min(rows, independent_rows)
        slope = position @ capped / (position @ position) * count / (count + 30)
        ends = np.array([position.min(), position.max()])
        shares = np.maximum(1 + slope * ends / capped.mean(), LEAST_WIDTH_SHARE)
    scores = np.sort(sizes / np.interp(fitted, levels, shares))
    rank = int(np.ceil(COVERAGE * (rows + 1)))
    # With under 19 rows even the largest error covers less than 95%.
    width = scores[min(rank, rows) - 1] * max(1, 19 / rows) ** 0.5
    low, high = width * shares
    growth = float(2 * fitted.std() + width)
    return Margin((float(levels[0]), float(levels[1])), (float(low), float(high)), growth)


def support_of_rows(x: Array) -> Support:
    """Cover the rows with balls, with slack for the gaps that lie between neighbouring rows."""
    lows, highs = x.min(axis=0), x.max(axis=0)
    unit = in_spans(x, lows, highs)
    sample = unit[:: -(-len(unit) // SAMPLED_ROWS)]
    count = int(np.clip(MOST_COORDINATES // x.shape[1], 4, MOST_BALLS))
    centres = _spread_centres(sample, count).round(3)
    radii = np.zeros(len(centres))
    for block in np.array_split(unit, -(-len(unit) // SAMPLED_ROWS)):
        squares = squared_distances(block, centres)
        np.maximum.at(radii, squares.argmin(axis=1), np.sqrt(squares.min(axis=1)))
    radii = np.hypot(radii, _slack(sample)) + LEAST_SLACK / 2
    return Support(
        tuple(lows.tolist()),
        tuple(highs.tolist()),
        tuple(map(tuple, centres.tolist())),
        tuple(radii.round(3).tolist()),
    )


def _spread_centres(unit: Array, count: int) -> Array:
    """The means of the cells of a farthest-point traversal."""
    cell = np.zeros(len(unit), int)
    nearest = ((unit - unit[0]) ** 2).sum(axis=1)
    for index in range(1, count):
        squares = ((unit - unit[nearest.argmax()]) ** 2).sum(axis=1)
        cell[squares < nearest] = index
        nearest = np.minimum(nearest, squares)
    return np.array([unit[cell == index].mean(axis=0) for index in np.unique(cell)])


def _slack(unit: Array) -> float:
    """A new row may lie as far from the others as most rows do, or between an input's levels."""
    squares = squared_distances(unit[:: -(-len(unit) // 200)], unit)
    neighbours = np.sqrt(np.partition(squares, min(1, len(unit) - 1), axis=1)[:, :2].max(axis=1))
    steps = np.diff(np.sort(unit, axis=0), axis=0)
    # Only evenly stepped inputs count: one wide gap in a measured input is a hole in the data.
    gaps = [np.median(step[step > 0]) for step in steps.T if np.count_nonzero(step) > 1]
    return float(max(np.quantile(neighbours, 0.9), np.linalg.norm(gaps) / 2, LEAST_SLACK))
