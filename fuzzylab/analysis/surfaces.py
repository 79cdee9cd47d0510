"""An output over one or two inputs with the others held, in the user's columns and units."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzylab.analysis.dimensions import Dimension, inputs_of, outputs_of
from fuzzylab.analysis.settings import rows_at
from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference import evaluate
from fuzzylab.inference.uncertainty import distance_from_data, intervals, support_of
from fuzzylab.model import IDENTITY, Model, encoding_of
from fuzzylab.model.features import probability_title

_EFFECT_POINTS = 15


@dataclass(frozen=True, slots=True)
class Probability(Dimension):
    """Of the class with this `label`."""

    label: str = ""


@dataclass(frozen=True, slots=True)
class Section:
    """Which of `responses_of(model)`, over which of `inputs_of(model)`. `held` has every input."""

    output: int
    x: int
    y: int | None
    held: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Surface:
    """An output over the samples `xs` and `ys` of two inputs.

    `values` is (len(ys), len(xs)), with NaN where no rule fires. A curve has one row.

    `distance` is above zero away from the training data, and `band` is the 95% interval of a
    curve; a model that was not trained has neither.
    """

    name: str
    section: Section
    inputs: tuple[Dimension, ...]
    output: Dimension
    xs: Array
    ys: Array
    values: Array
    distance: Array | None = None
    band: tuple[Array, Array] | None = None

    @property
    def x(self) -> Dimension:
        return self.inputs[self.section.x]

    @property
    def y(self) -> Dimension | None:
        return None if self.section.y is None else self.inputs[self.section.y]

    @property
    def held(self) -> list[tuple[Dimension, float]]:
        shown = (self.section.x, self.section.y)
        pairs = enumerate(zip(self.inputs, self.section.held, strict=True))
        return [pair for index, pair in pairs if index not in shown]

    @cached_property
    def unsupported(self) -> NDArray[np.bool_]:
        return np.zeros(self.values.shape, bool) if self.distance is None else self.distance > 0

    @property
    def settings(self) -> list[ArrayLike]:
        """Each input's values, broadcasting to the shape of `values`."""
        return _settings(self.section, self.xs, self.ys)


def responses_of(model: Model) -> tuple[Dimension, ...]:
    """What a surface can show: each output, or for a classifier each class's probability."""
    labels = encoding_of(model).labels
    if not labels:
        return outputs_of(model)
    return tuple(Probability(probability_title(label), 0, 1, label=label) for label in labels)


def surface(model: Model, section: Section, points: int, y_points: int | None = None) -> Surface:
    inputs = inputs_of(model)
    xs = inputs[section.x].samples(points)
    ys = np.zeros(1) if section.y is None else inputs[section.y].samples(y_points or points)
    output = responses_of(model)[section.output]
    grid = Surface(model.name, section, inputs, output, xs, ys, np.empty((len(ys), len(xs))))
    return _evaluate_grid(grid, model, section.output, rows_at(model, grid.settings))


def surface_like(reference: Surface, other: Model) -> Surface:
    """Another model on the same grid, with the same inputs held at the same values."""
    inputs, settings = inputs_of(other), reference.settings
    matched = []
    for dimension, index in zip(inputs, counterparts(reference.inputs, other), strict=True):
        values = np.broadcast_to(settings[index], reference.values.shape)
        if dimension.labels:
            known = {label: place for place, label in enumerate(dimension.labels)}
            places = [known.get(label, np.nan) for label in reference.inputs[index].labels]
            values = np.array(places, dtype=float)[values.astype(int)]
        matched.append(values)
    output = _counterpart_output(reference, other)
    return _evaluate_grid(
        replace(reference, name=other.name), other, output, rows_at(other, matched)
    )


def counterparts(inputs: Sequence[Dimension], other: Model) -> list[int]:
    """For each input of `other`, the one of `inputs` with its name, or else with its position."""
    names = [dimension.name.casefold() for dimension in inputs]
    theirs = inputs_of(other)
    their_names = [dimension.name.casefold() for dimension in theirs]
    if not theirs or not other.outputs:
        raise FuzzyLabError(f"'{other.name}' needs an input and an output.")
    found = []
    for position, (dimension, name) in enumerate(zip(theirs, their_names, strict=True)):
        index = names.index(name) if name in names else None
        free = len(theirs) == len(inputs) and names[position] not in their_names
        if names[position : position + 1] == [name] or (index is None and free):
            index = position
        if index is None or bool(inputs[index].labels) != bool(dimension.labels):
            raise FuzzyLabError(f"The input '{dimension.name}' of '{other.name}' has no match.")
        found.append(index)
    return found


def difference(other: Surface, reference: Surface) -> Surface:
    """`other` minus `reference`, unsupported wherever either is."""
    distances = [s.distance for s in (other, reference) if s.distance is not None]
    output = reference.output
    return replace(
        reference,
        name=f"{other.name} − {reference.name}",
        output=replace(output, name=f"Difference in {output.name}", transform=IDENTITY),
        values=replace(output, transform=IDENTITY).denoise(other.values - reference.values),
        distance=np.max(distances, axis=0) if distances else None,
        band=None,
    )


def value_at(model: Model, output: int, settings: Sequence[float]) -> float:
    values = evaluate(model, rows_at(model, settings))
    values = _responses(model, values)[:, output]
    return float(responses_of(model)[output].denoise(values)[0])


def inputs_by_effect(model: Model, output: int, held: tuple[float, ...]) -> list[int]:
    """Inputs by how far each alone moves the output from the held point, furthest first."""

    def effect(index: int) -> float:
        curve = surface(model, Section(output, index, None, held), _EFFECT_POINTS)
        values = curve.output.transform.forward(curve.values)
        values = values[np.isfinite(values)]
        return float(np.ptp(values)) if values.size else 0.0

    return sorted(range(len(held)), key=effect, reverse=True)


def pair_sections(model: Model, output: int, held: tuple[float, ...], most: int) -> list[Section]:
    """Every pair of inputs, or of the `most` inputs with the greatest effect."""
    every = len(held) <= most
    shown = range(len(held)) if every else sorted(inputs_by_effect(model, output, held)[:most])
    return [Section(output, x, y, held) for x, y in combinations(shown, 2)]


def _settings(section: Section, xs: Array, ys: Array) -> list[ArrayLike]:
    settings: list[ArrayLike] = list(section.held)
    settings[section.x] = xs[None, :]
    if section.y is not None:
        settings[section.y] = ys[:, None]
    return settings


def _responses(model: Model, outputs: Array) -> Array:
    encoding = encoding_of(model)
    chances = encoding.probabilities(outputs)
    return encoding.decode(outputs) if chances is None else chances


def _evaluate_grid(grid: Surface, model: Model, output: int, rows: Array) -> Surface:
    def decode(outputs: Array) -> Array:
        values = _responses(model, outputs)[:, output]
        values = grid.output.denoise(values)
        return np.where(np.isfinite(values), values, np.nan).reshape(grid.values.shape)

    outputs = evaluate(model, rows)
    ends = intervals(model, rows, outputs) if grid.y is None else None
    trained = support_of(model) is not None
    return replace(
        grid,
        values=decode(outputs),
        distance=distance_from_data(model, rows).reshape(grid.values.shape) if trained else None,
        band=None if ends is None else (decode(ends[0]), decode(ends[1])),
    )


def _counterpart_output(reference: Surface, other: Model) -> int:
    names = [output.name.casefold() for output in responses_of(other)]
    if reference.output.name.casefold() in names:
        return names.index(reference.output.name.casefold())
    # One class cannot stand in for another.
    if reference.section.output >= len(names) or encoding_of(other).labels:
        raise FuzzyLabError(f"'{other.name}' has no output to match '{reference.output.name}'.")
    return reference.section.output
