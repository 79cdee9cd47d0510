"""Keep a term from being named after a value that lies outside the data."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.model import System, Transform, Variable
from fuzzylab.model.edits.names import NewNames

_WORD = "near"
_MOST_FIGURES = 12


def name_terms_within_data(system: System, samples: Samples) -> System:
    """Name a term that peaks beyond the data, or is rounded out of it, after the data's edge."""
    columns = samples.encoding.inputs
    transforms = [column.transform for column in columns for _ in column.variable_names]
    return replace(system, inputs=tuple(map(_rename_terms, system.inputs, samples.x.T, transforms)))


def _rename_terms(variable: Variable, values: Array, transform: Transform) -> Variable:
    low, high = transform.inverse(np.array([values.min(), values.max()]))
    names, terms = NewNames(term.name for term in variable.terms), []
    for term in variable.terms:
        word, *rest = term.name.split()
        name = term.name
        if word == _WORD and not low <= float(rest[0]) <= high:
            name = names.like(_name_within(transform.inverse(term.parameters[1]), low, high))
        terms.append(replace(term, name=name))
    return replace(variable, terms=tuple(terms))


def _name_within(peak: float, low: float, high: float) -> str:
    # A peak on the edge of the data has no rounding that is sure to lie inside.
    margin = min(high - low, abs(peak) or np.inf) / 200
    inner = np.clip(peak, low + margin, high - margin)
    values = (float(f"{inner:.{figures}g}") for figures in range(2, _MOST_FIGURES))
    return f"{_WORD} {next((value for value in values if low <= value <= high), inner):.12g}"
