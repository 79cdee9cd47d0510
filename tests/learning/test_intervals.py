"""Prediction intervals and the support of the data, on simulated rows."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fuzzylab as fl
from fuzzylab.inference import uncertainty
from fuzzylab.inference.prediction import predict_with_status
from fuzzylab.learning.results.intervals import margin_of

METHODS = ("auto", "linear", "anfis", "fbnn", "wang-mendel")


def corner(rows, seed):
    """Inputs that fill an L and leave the corner where both are high empty."""
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(0, 1, (2, 3 * rows))
    a, b = (values[np.minimum(a, b) < 0.4][:rows] for values in (a, b))
    return {"a": a, "b": b, "y": np.sin(3 * a) - b + rng.normal(0, 0.1, rows)}


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    return fl.train(corner(250, 0), "y", test=0, method=request.param).model


@pytest.mark.parametrize("method", METHODS)
def test_intervals_cover_about_95_percent_of_new_rows(method):
    unseen, covered = corner(2000, 9), []
    for seed in range(4):
        model = fl.train(corner(200, seed), "y", test=0, method=method).model
        found = predict_with_status(model, unseen)
        covered.append((found.low[:, 0] <= unseen["y"]) & (unseen["y"] <= found.high[:, 0]))
    assert 0.9 < np.mean(covered) < 0.98


def test_holes_and_far_rows_are_extrapolations(model):
    unseen = corner(1000, 1)
    assert (
        uncertainty.is_supported(model, np.column_stack([unseen["a"], unseen["b"]])).mean() > 0.97
    )
    probes = np.array([[0.2, 0.2], [0.8, 0.8], [1.1, 0.2], [1e300, 0]])
    assert uncertainty.is_supported(model, probes).tolist() == [True, False, False, False]
    low, high = uncertainty.intervals(model, probes, np.zeros((4, 1)))
    assert (high - low)[1] > 1.5 * (high - low)[0]


def test_intervals_survive_saving(model, tmp_path):
    path = tmp_path / ("model.fis" if hasattr(model, "rules") else "model.json")
    fl.save(model, path)
    before, after = (predict_with_status(m, corner(20, 2)) for m in (model, fl.load(path)))
    assert after.low is not None
    assert_array_equal([before.low, before.high], [after.low, after.high])
    assert_array_equal(before.status, after.status)


def test_an_edit_withdraws_the_intervals_and_a_new_name_does_not(model):
    if hasattr(model, "rules"):
        edited = replace(model, rules=(replace(model.rules[0], weight=0.5), *model.rules[1:]))
    else:
        edited = replace(model, layers=(*model.layers[:-1], replace(model.layers[-1], biases=(9,))))
    assert predict_with_status(edited, corner(5, 2)).low is None
    assert uncertainty.intervals_withdrawn(edited)
    assert uncertainty.has_intervals(replace(model, name="other"))


def test_values_between_the_levels_of_a_designed_experiment_are_supported():
    depth, flow = (grid.ravel() for grid in np.meshgrid([150.0, 250, 350, 450], [1.0, 2, 3]))
    data = {"depth": depth, "flow": flow, "y": depth * flow}
    model = fl.train(data, "y", test=0, method="linear").model
    assert uncertainty.is_supported(model, np.array([[200, 1.5], [500, 2]])).tolist() == [
        True,
        False,
    ]


def test_margins_follow_noise_that_grows_with_the_output():
    rng = np.random.default_rng(0)
    fitted = rng.uniform(5, 15, 20_000)
    margin = margin_of(fitted, rng.normal(0, 0.1 * fitted))
    assert margin.widths == pytest.approx(0.196 * np.array(margin.levels), rel=0.15)
