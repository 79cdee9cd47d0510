"""A learnt model levels off outside its data."""

import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from systems import tipper

import fuzzylab as fl

X, Z = np.random.default_rng(0).uniform(0, 10, (2, 80))
DATA = {"x": X, "z": Z, "y": 5 + 3 * X + np.sin(Z)}
FAR = {"x": [5, 10.5, 100, 1e6, -1e6], "z": [5] * 5}


@pytest.mark.parametrize(
    ("method", "suffix"), [("auto", "fis"), ("anfis", "fis"), ("fbnn", "json")]
)
def test_a_mistyped_input_gives_the_value_just_beyond_the_data(method, suffix, tmp_path):
    model = fl.train(DATA, method=method, test=0).model
    found = fl.predict_with_status(model, FAR)
    inside, near, far, absurd, below = found.values[:, 0]
    assert [inside, near] == pytest.approx(5 + np.sin(5) + 3 * np.array([5, 10.5]), abs=0.7)
    assert near < far == absurd < 43 and 0 <= below < 5
    assert found.high[3] - found.low[3] > found.high[2] - found.low[2] and found.status[2:].all()

    fl.save(model, tmp_path / f"m.{suffix}")
    assert fl.load(tmp_path / f"m.{suffix}") == model
    fl.save(model, tmp_path / "m.py")
    rows = [{"x": x, "z": 5} for x in FAR["x"]]
    assert_allclose(runpy.run_path(str(tmp_path / "m.py"))["predict"](rows), found.values)


def test_inputs_that_never_occur_together_cannot_give_an_absurd_number():
    data = {"x": X, "twin": X + 1e-3 * Z, "y": 10 ** (Z / 3)}
    model = fl.train(data, method="anfis", test=0).model
    corners = fl.predict(model, {"x": [0, 10], "twin": [10, 0]})
    assert corners.max() <= 1.51 * data["y"].max()


def test_the_baseline_matlabs_numbers_and_hand_made_systems_carry_on():
    assert fl.predict(fl.train(DATA, method="linear").model, FAR)[2] > 300
    anfis = fl.train(DATA, method="anfis", matlab=True).model
    meals = {"service": X, "food": Z, "tip": 5 + X + Z}
    tuned = fl.tune(tipper(), meals, epochs=1).model
    assert not any(v.hold for model in (anfis, tuned) for v in model.inputs + model.outputs)
    line = fl.train({"x": X, "y": 2 * X}, method="anfis").model
    assert fl.evaluate(line, [20], matlab=True) > 30 > fl.evaluate(line, [20])


def test_training_again_on_wider_data_moves_the_holds():
    first = fl.train({"x": X, "y": 2 * X}, method="anfis").model
    again = fl.train({"x": 2 * X + 0.1, "y": 4 * X + 0.2}, method="anfis", start=first).model
    assert fl.evaluate(again, [19]) == pytest.approx(38, abs=0.1)


def test_the_explanation_says_so():
    why = fl.explain(fl.train(DATA).model, [100, 5])
    assert "levelled off in x" in str(why) and why.rules
