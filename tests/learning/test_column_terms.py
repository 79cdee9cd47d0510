import numpy as np
import pytest
from numpy.testing import assert_allclose

from fuzzylab import FuzzyLabError
from fuzzylab.learning.starts.column_terms import PLACEMENTS, terms_from_column
from fuzzylab.model import SHAPES
from fuzzylab.model.edits.geometry import left_to_right
from fuzzylab.model.shapes import GRID_SHAPES

SKEWED = np.random.default_rng(0).lognormal(0, 1, 200)


def centres(placement, values=SKEWED):
    return [term.parameters[1] for term in terms_from_column(values, 3, "gaussmf", placement)]


def test_centres():
    assert_allclose(centres("range"), np.linspace(SKEWED.min(), SKEWED.max(), 3))
    assert_allclose(centres("quantiles"), [SKEWED.min(), np.median(SKEWED), SKEWED.max()])
    even = np.arange(11.0)
    assert_allclose(centres("deviation", [*even, np.nan]), 5 + even.std() * np.array([-1, 0, 1]))


@pytest.mark.parametrize("placement", PLACEMENTS)
@pytest.mark.parametrize("shape", GRID_SHAPES)
def test_terms_are_in_order_and_cover_the_range(shape, placement):
    least = 1e-12 if shape in ("gaussmf", "gbellmf") else 0.01
    for values in (SKEWED, -SKEWED, np.array([0.0] * 50 + [1, 9])):
        for count in (1, 2, 5):
            terms = terms_from_column(values, count, shape, placement)
            x = np.linspace(values.min(), values.max(), 500)
            assert (
                np.max([SHAPES[shape].grade(x, t.parameters) for t in terms], axis=0).min() > least
            )
            assert left_to_right(terms) == list(range(count))


def test_a_constant_column_is_refused():
    with pytest.raises(FuzzyLabError, match="two different"):
        terms_from_column([2, 2, np.nan], 3)
