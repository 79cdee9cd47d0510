"""Sets of terms that cover a range."""

from __future__ import annotations

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model.edits.geometry import tidy, tidy_term
from fuzzylab.model.edits.names import term_names
from fuzzylab.model.shapes import SHAPES
from fuzzylab.model.variables import Term, Variable


def even_terms(low: float, high: float, count: int, shape: str = "trimf") -> tuple[Term, ...]:
    """Centres include both ends of the range, and neighbours cross at half height."""
    if not low < high:
        raise FuzzyLabError("Evenly spaced terms need a range of some width.")
    half_width = (high - low) / (2 * max(count - 1, 1))
    starts = [SHAPES[shape].grid_start(c, half_width, count) for c in _centres(low, high, count)]
    return tuple(
        tidy_term(Term(name, shape, start), high - low)
        for name, start in zip(term_names(count, low == -high), starts, strict=True)
    )


def even_variable(name: str, low: float, high: float, count: int = 3) -> Variable:
    return Variable(name, low, high, even_terms(low, high, count))


def _centres(low: float, high: float, count: int) -> list[float]:
    if count == 1:
        return [(low + high) / 2]
    return [tidy(low + (high - low) * k / (count - 1), high - low) for k in range(count)]
