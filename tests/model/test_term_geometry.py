import numpy as np
import pytest

from fuzzylab.inference import term_grades
from fuzzylab.model import SHAPES, Lower, Span, Term, Variable
from fuzzylab.model.edits.geometry import shift_term, span_of, with_shape
from fuzzylab.model.edits.handles import LowerHandle, handles_of, with_handle_at
from fuzzylab.model.edits.neighbours import terms_following
from fuzzylab.model.edits.partitions import even_terms
from fuzzylab.model.shapes import GRID_SHAPES

RANGE = Variable("x", 0.0, 10.0)


def term_of(shape, lower=None):
    return Term("t", shape, SHAPES[shape].spanning(Span(3.0, 4.0, 5.0)), lower)


def total(terms, x):
    return sum(term_grades(term, x)[1] for term in terms)


@pytest.mark.parametrize("old", SHAPES)
def test_a_new_shape_keeps_position_and_width(old):
    for new in SHAPES:
        span = span_of(with_shape(term_of(old), new, RANGE))
        if old in GRID_SHAPES and new in GRID_SHAPES:
            assert span[:3] == pytest.approx((3, 4, 5))
        assert span.half_width == pytest.approx(1)
        assert span.centre == pytest.approx(4)


def test_a_shoulder_stays_at_the_end_of_the_range():
    shoulder = Term("t", "trapmf", (0.0, 0.0, 2.0, 4.0))
    for shape in ("gaussmf", "trimf", "zmf", "sigmf"):
        grades = term_grades(with_shape(shoulder, shape, RANGE), [0, 3])[1]
        assert grades == pytest.approx([1, 0.5], abs=0.01)


def test_a_term_of_no_width_can_become_a_bell():
    assert span_of(with_shape(Term("t", "trimf", (2.0,) * 3), "gbellmf", RANGE)).centre == 2


@pytest.mark.parametrize("corners", [(-4.0, 2.0, 2.0), (2.0, 2.0, 14.0)])
def test_a_term_with_a_vertical_flank_takes_any_shape(corners):
    assert all(with_shape(Term("t", "trimf", corners), new, RANGE).shape == new for new in SHAPES)


def test_moving_leaves_no_binary_noise():
    assert shift_term(Term("t", "trimf", (-0.2, 0.1, 0.7)), 0.2, 1).parameters == (0, 0.3, 0.9)


@pytest.mark.parametrize("shape", SHAPES)
def test_any_drag_of_any_handle_gives_a_legal_term(shape):
    rng = np.random.default_rng(0)
    term = term_of(shape, Lower())
    for _ in range(40):
        handles = handles_of(term)
        key = handles[rng.integers(len(handles))].key
        term = with_handle_at(term, key, float(rng.integers(-2, 12)), rng.uniform(-0.5, 1.5))
        assert SHAPES[shape].fault(term.parameters) is None
        assert np.isfinite([handle[1:] for handle in handles_of(term)]).all()


@pytest.mark.parametrize("shape", ["trimf", "gaussmf", "pimf", "gbellmf"])
def test_lag_handles_lie_on_the_lower_function_and_follow_the_mouse(shape):
    term = with_handle_at(term_of(shape, Lower(0.8)), LowerHandle.LEFT_LAG, 3.1, 0)
    left = next(handle for handle in handles_of(term) if handle.key is LowerHandle.LEFT_LAG)
    assert left.x == pytest.approx(3.1, abs=0.01)
    assert term_grades(term, left.x)[0] == pytest.approx(left.grade, abs=0.01)
    assert term.lower.right_lag == 0.2


@pytest.mark.parametrize("shape", ["trimf", "trapmf", "pimf"])
def test_neighbours_keep_the_grades_summing_to_one(shape):
    rng = np.random.default_rng(1)
    variable = Variable("x", 0.0, 10.0, even_terms(0, 10, 6, shape))
    x = np.linspace(1, 9, 401)
    for _ in range(40):
        index, distance = int(rng.integers(1, 5)), rng.uniform(-0.7, 0.7)
        term = variable.terms[index]
        handle = handles_of(term)[rng.integers(len(term.parameters))]
        for moved in (
            shift_term(term, distance, 10),
            with_handle_at(term, handle.key, handle.x + distance, 0),
        ):
            terms = terms_following(variable, index, moved)
            assert terms[index] == moved
            np.testing.assert_allclose(total(terms, x), 1)


def test_bells_go_on_crossing_at_half_height():
    variable = Variable("x", 0.0, 10.0, even_terms(0, 10, 3, "gaussmf"))
    low, middle, high = terms_following(variable, 1, shift_term(variable.terms[1], 1, 10))
    crossings = [term_grades(t, x)[1][0] for t, x in ((low, 3.5), (middle, 3.5), (high, 8.5))]
    assert crossings == pytest.approx([0.5] * 3)
