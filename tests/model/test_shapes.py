from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import FORMULAS

from fuzzylab import FuzzyLabError
from fuzzylab.model import SHAPES, Span, Term
from fuzzylab.model.formulas import compute

SPAN = Span(2.0, 3.5, 6.0)
X = np.random.default_rng(0).uniform(-4, 12, 300)


@pytest.fixture(params=SHAPES.values(), ids=SHAPES)
def shape(request):
    return request.param


def test_grade_follows_the_formula(shape):
    p = shape.spanning(SPAN)
    assert_allclose(shape.grade(X, p), FORMULAS[shape.name](X, *p), atol=1e-14)


@pytest.mark.parametrize("name", [name for name, shape in SHAPES.items() if shape.formula])
def test_the_stated_formula_gives_the_grades(name):
    p = SHAPES[name].spanning(SPAN)
    x = np.r_[X, p]
    values = dict(zip(SHAPES[name].letters, p, strict=True), x=x)
    stated = compute(SHAPES[name].expression, SimpleNamespace(numbers=values.get))
    assert_allclose(stated, FORMULAS[name](x, *p), atol=1e-14)


def test_terms_of_one_shape_are_graded_together(shape):
    terms = [shape.spanning(SPAN), shape.spanning(Span(-1.0, 0.0, 1.0))]
    together = shape.grade(X, np.array(terms).T[:, :, None])
    assert_allclose(together, [shape.grade(X, p) for p in terms], atol=1e-15)


def test_gradient_matches_finite_differences(shape):
    p = np.array(shape.spanning(SPAN))
    for analytic, step in zip(shape.gradient(X, *p), 1e-6 * np.eye(len(p)), strict=True):
        numeric = (shape.grade(X, p + step) - shape.grade(X, p - step)) / 2e-6
        assert_allclose(analytic, numeric, atol=1e-6)


def test_rescaling_moves_the_curve_with_the_axis(shape):
    p = shape.spanning(SPAN)
    assert_allclose(
        shape.grade(30 * X - 7, shape.rescale(p, 30, -7)), shape.grade(X, p), atol=1e-12
    )


def test_a_symmetric_span_is_kept(shape):
    span = shape.span(shape.spanning(Span(2.0, 4.0, 6.0)))
    assert_allclose(span[:3], (2, 4, 6))


def test_handles_lie_on_the_curve_and_follow_a_drag(shape):
    p = shape.spanning(SPAN)
    for handle, (x, grade) in enumerate(shape.handles(p)):
        assert shape.grade(x, p)[0] == pytest.approx(grade, abs=0.02)
        assert shape.handles(shape.drag_handle(p, handle, x + 0.05))[handle][0] == pytest.approx(
            x + 0.05
        )


def test_no_drag_or_repair_leaves_an_illegal_term(shape):
    rng = np.random.default_rng(1)
    p = shape.spanning(SPAN)
    for _ in range(100):
        p = shape.drag_handle(p, rng.integers(len(shape.handles(p))), float(rng.integers(-3, 4)))
        assert shape.fault(p) is None
        assert shape.fault(shape.repair(rng.integers(-2, 3, len(p)), 1e-3)) is None


@pytest.mark.parametrize(
    ("name", "p", "x", "grades"),
    [
        ("trimf", (0, 0, 5), [-1e-12, 0, 2.5], [0, 1, 0.5]),
        ("trapmf", (1, 2, 5, 5), [5, 5 + 1e-12], [1, 0]),
        ("trimf", (1, 1, 1), [1 - 1e-12, 1, 1 + 1e-12], [0, 1, 0]),
        ("smf", (6, 2), [3.99, 4], [0, 1]),
        ("zmf", (6, 2), [4, 4.01], [1, 0]),
        ("gaussmf", (-2, 0), [2], [np.exp(-0.5)]),
        ("rampmf", (4, 2), [1, 3, 5], [1, 0.5, 0]),
        ("discretemf", (0, 0.2, 1, 1, 1, 0), [-1, 1, 2], [0.2, 1, 0]),
    ],
)
def test_shoulders_and_steps(name, p, x, grades):
    assert_allclose(SHAPES[name].grade(x, p), grades)


def test_grid_starts():
    q = np.sqrt(2 * np.log(2))
    expected = {
        "trimf": (0, 5, 10),
        "trapmf": (1.5, 3.5, 6.5, 8.5),
        "gbellmf": (2.5, 2, 5),
        "gaussmf": (2.5 / q, 5),
        "gauss2mf": (1 / q, 3.5, 1 / q, 6.5),
        "dsigmf": (3, 2.5, 3, 7.5),
        "psigmf": (3, 2.5, -3, 7.5),
    }
    for name, p in expected.items():
        assert_allclose(SHAPES[name].grid_start(5, 2.5, 3), p, err_msg=name)


@pytest.mark.parametrize(
    ("name", "p"),
    [
        ("trimf", (2, 1, 3)),
        ("gaussmf", (0, 1)),
        ("trimf", (0, 1)),
        ("sigmf", (np.nan, 0)),
        ("x", ()),
    ],
)
def test_malformed_terms_are_refused_by_name(name, p):
    with pytest.raises(FuzzyLabError, match="'hot'"):
        Term("hot", name, p)
