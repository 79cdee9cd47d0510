"""Auto on simulated tables with regimes, groups, drift, many columns and steps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fuzzylab as fl
from fuzzylab.data.dataset import Dataset
from fuzzylab.data.splits import Split
from fuzzylab.inference.prediction import predict_with_status
from fuzzylab.learning.auto import distillation
from fuzzylab.learning.auto.outliers import gross_outliers


def error(model, data):
    return np.sqrt(np.mean((fl.predict(model, data)[:, 0] - data["y"]) ** 2))


def coverage(model, data):
    found = predict_with_status(model, data)
    return np.mean((found.low[:, 0] <= data["y"]) & (data["y"] <= found.high[:, 0]))


def lamp(rows, rows_off, noise, seed=0):
    rng = np.random.default_rng(seed)
    off, flicker, heat = (
        np.arange(rows) < rows_off,
        rng.normal(0, 3, rows),
        rng.uniform(15, 35, rows),
    )
    y = np.where(off, 0.02 * heat, 0.03 * heat + 0.4 * np.sin(flicker / 1.5))
    data = {
        "lamp": np.where(off, 0, 500 + flicker),
        "heat": heat,
        "y": y + rng.normal(0, noise, rows),
    }
    order = rng.permutation(rows)
    return {name: values[order] for name, values in data.items()}


@pytest.mark.parametrize("rows_off", [5, 50])
def test_a_far_regime_is_fitted_and_does_not_blur_the_other_rows(rows_off):
    fit = fl.train(lamp(300, rows_off, 0.05), "y", test=0)
    assert not any("did not fit" in note for note in fit.notes)
    assert error(fit.model, lamp(300, 0, 0, seed=1)) < 0.05
    assert error(fit.model, lamp(50, 50, 0, seed=1)) < 0.08


def test_a_typing_error_beside_a_regime_is_counted_and_widens_no_hold():
    data = lamp(300, 5, 0.05)
    data["heat"][40] = 2500
    fit = fl.train(data, "y", test=0, max_rules=3)
    assert any("1 row" in note and ": 41." in note for note in fit.notes)
    assert "1 of 300 rows" in str(fit.verdict)
    assert fit.model.inputs[1].hold[1] < 40


def test_extreme_targets_are_a_regime_only_if_an_input_sets_them_apart():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(size=(200, 12)), rng.normal(size=(200, 1))
    for rows, is_regime in ((x[:, 0].argsort()[-4:], True), (np.arange(4), False)):
        raised = y + 40 * np.isin(np.arange(200), rows)[:, None]
        found = np.flatnonzero(gross_outliers(x, raised))
        assert found.tolist() == ([] if is_regime else rows.tolist())


def table_of(x, y):
    return {f"x{k}": column for k, column in enumerate(x.T)} | {"y": y}


def test_a_few_real_inputs_are_found_among_hundreds():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (240, 200))
    y = 3 * x[:, 7] - 2 * x[:, 90]
    model = fl.train(table_of(x[:40], y[:40] + rng.normal(0, 0.3, 40)), "y", test=0).model
    assert error(model, table_of(x[40:], y[40:])) < 0.2


def test_a_concentration_is_read_from_collinear_spectra():
    rng = np.random.default_rng(0)
    amounts = rng.uniform(size=(250, 5))
    peaks = np.exp(-(((np.linspace(0, 1, 150) - np.linspace(0.2, 0.8, 5)[:, None]) / 0.15) ** 2))
    x, y = amounts @ peaks + rng.normal(0, 0.01, (250, 150)), amounts[:, 2]
    model = fl.train(table_of(x[:50], y[:50]), "y", test=0).model
    assert error(model, table_of(x[50:], y[50:])) < 0.02


def test_three_rows_give_their_line():
    model = fl.train({"x": [1, 2, 3], "y": [2, 4, 6]}, "y").model
    assert_allclose(fl.predict(model, {"x": [2.5]}), [[5]], atol=0.02)


@pytest.fixture(params=["short", "long"])
def rows(request, monkeypatch):
    if request.param == "long":
        monkeypatch.setattr(distillation, "MOST_TEACHER_ROWS", 600)
    return {"short": 240, "long": 1200}[request.param]


def test_a_drifting_sensor_is_predicted_as_well_as_by_a_line(rows):
    errors, covered = [], []
    for seed in range(14):
        rng = np.random.default_rng(seed)
        signal, (season, drift) = rng.normal(size=rows), rng.normal(size=(2, rows)).cumsum(axis=1)
        y = signal + 0.4 * drift / drift.std() + rng.normal(0, 0.1, rows)
        data = {"signal": signal, "season": season, "y": y}
        dataset = Dataset.of(data).with_split(Split("time"))
        auto, line = (
            fl.train(dataset, method=m, **o)
            for m, o in (("auto", {"max_rules": 8}), ("linear", {}))
        )
        errors.append([fit.test.metrics[0].rmse for fit in (auto, line)])
        covered.append(coverage(auto.model, {k: v[auto.test.rows] for k, v in data.items()}))
    own, straight = np.mean(errors, axis=0)
    assert own < 1.1 * straight
    assert np.mean(covered) >= 0.9


def sites(count, rows, seed):
    rng = np.random.default_rng(seed)
    site, x = rng.integers(count, size=rows), rng.uniform(-1, 1, rows)
    height, offset = rng.uniform(-1, 1, count)[site], rng.normal(0, 0.4, count)[site]
    y = x * x + height + offset + rng.normal(0, 0.05, rows)
    return {"site": site, "height": height, "x": x, "y": y}


def test_new_groups_are_predicted_and_covered(rows):
    dataset = Dataset.of(sites(20, rows, 0)).with_split(Split("group", column="site"))
    model, unseen = (
        fl.train(dataset, "y", ["height", "x"], "auto", 0, max_rules=8).model,
        sites(500, 1000, 1),
    )
    # The offsets of new sites alone give 0.4.
    assert error(model, unseen) < 0.47
    assert coverage(model, unseen) >= 0.9


def test_a_long_table_gets_rules_for_a_narrow_band(monkeypatch):
    monkeypatch.setattr(distillation, "MOST_TEACHER_ROWS", 600)
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(4000, 3))
    y = x[:, 1] + (np.abs(x[:, 0] - 0.8) < 0.02)
    noisy = table_of(x[:2000], y[:2000] + rng.normal(0, 0.1, 2000))
    # Missing the band would give 0.2.
    assert (
        error(fl.train(noisy, "y", test=0, max_rules=8).model, table_of(x[2000:], y[2000:])) < 0.06
    )
