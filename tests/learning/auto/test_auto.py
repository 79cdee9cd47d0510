"""Auto on simulated data whose truth is known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fuzzylab as fl
from fuzzylab.data.dataset import Dataset, Role, Scale
from fuzzylab.inference.prediction import predict_with_status
from fuzzylab.learning import Recipe, training
from fuzzylab.learning.auto import distillation
from fuzzylab.learning.plain_rules import training as plain_rules
from fuzzylab.progress import Stopped, stoppable


@pytest.fixture(scope="module", autouse=True)
def smooth_model():
    """These tests are of Auto's own model, even where plain rules would do as well."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plain_rules, "plainest", lambda samples, plain, smooth, error: smooth)
        yield


def hill(rows, noise, seed=0):
    rng = np.random.default_rng(seed)
    a, b, idle = rng.uniform(-1, 1, (3, rows))
    return {"a": a, "b": b, "idle": idle, "y": np.sin(3 * a) + b + rng.normal(0, noise, rows)}


def decades(rows, seed=0):
    rng = np.random.default_rng(seed)
    depth, inflow = rng.uniform(100, 500, rows), 10 ** rng.uniform(2, 5, rows)
    outflow = inflow / 10 ** (depth / 200) * rng.lognormal(0, 0.2, rows)
    return {"depth": depth, "inflow": inflow, "y": outflow}


def trained(data, **options):
    return fl.train(data, "y", test=0, **options)


def error(model, data):
    return np.sqrt(np.mean((fl.predict(model, data)[:, 0] - data["y"]) ** 2))


TRUTH = hill(500, 0, seed=1)


@pytest.fixture(scope="module")
def fit():
    return trained(hill(120, 0.1))


def test_a_few_rules_see_through_the_noise(fit):
    assert error(fit.model, TRUTH) < 0.06
    assert 2 <= len(fit.model.rules) <= 6
    assert fit.history["train"][-1] == pytest.approx(fit.train.metrics[0].rmse, rel=1e-6)


def test_rules_are_readable(fit):
    assert all(rule.conditions[2] is None for rule in fit.model.rules)
    for variable in fit.model.inputs:
        names = [term.name for term in variable.terms]
        assert len(set(names)) == len(names)
        for term in variable.terms:
            word, _, peak = term.name.rpartition(" ")
            if word == "near":
                span = variable.high - variable.low
                assert float(peak) == pytest.approx(term.parameters[1], abs=0.05 * span)
            else:
                assert term.name.endswith(("low", "medium", "high", "any"))
    output = fit.model.outputs[0]
    assert all(c.name.startswith(("formula", "trend")) for c in output.consequents)
    assert {problem.severity for problem in fl.problems(fit.model)} <= {"note"}


def test_a_straight_line_is_one_exact_rule():
    x = np.arange(1.0, 21)
    model = trained({"x": x, "y": 2 * x + 1}).model
    assert len(model.rules) == 1
    assert_allclose(fl.predict(model, {"x": [2.5, 22]}), [[6], [45]], rtol=1e-3)


def test_units_change_nothing_and_the_seed_decides(fit):
    data = hill(120, 0.1)
    assert trained(data).model == fit.model
    other = trained(data | {"a": data["a"] * 25.4, "y": data["y"] / 3}).model
    scaled = fl.predict(other, TRUTH | {"a": TRUTH["a"] * 25.4})
    assert_allclose(3 * scaled, fl.predict(fit.model, TRUTH), atol=1e-9)


@pytest.mark.parametrize(("column", "wrong"), [("y", 4.0), ("y", -1e6), ("a", 5000.0)])
def test_a_mistyped_value_is_named_and_does_no_harm(column, wrong):
    data = hill(120, 0.1)
    data[column][16] = wrong
    result = trained(data)
    assert error(result.model, TRUTH) < 0.07
    assert any("1 row" in note and ": 17." in note for note in result.notes)


def test_a_step_is_no_outlier_and_some_rule_fires_far_from_it():
    x = np.linspace(0, 1, 60)
    result = trained({"x": x, "y": 1.0 * (x > 0.8)}, max_rules=6)
    assert not any("did not fit" in note for note in result.notes)
    assert len(result.model.rules) <= 6
    assert_allclose(fl.predict(result.model, {"x": [0.7, 0.9]}), [[0], [1]], atol=0.05)
    assert np.isfinite(fl.evaluate(result.model, np.linspace(-3, 4, 200)[:, None])).all()


def test_decades_get_log_scales_unless_the_user_says_otherwise():
    model, unseen = trained(decades(80)).model, decades(500, seed=1)
    assert model.outputs[0].name == "log10(y)"
    assert np.median(np.abs(np.log(fl.predict(model, unseen)[:, 0] / unseen["y"]))) < 0.2
    assert np.isfinite(fl.predict(model, {"depth": [200], "inflow": [0]})).all()
    linear = Dataset.of(decades(80)).with_column("y", scale=Scale.LINEAR)
    assert trained(linear, max_rules=3).model.outputs[0].name == "y"


def test_a_long_table_is_fitted_directly_and_its_log_scale_gives_means(monkeypatch):
    monkeypatch.setattr(distillation, "MOST_TEACHER_ROWS", 1000)
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 6, 6000)
    model = trained({"x": x, "y": np.exp(x) * rng.lognormal(0, 0.6, len(x))}).model
    probe = np.array([1.0, 3, 5])
    # The median would be 16% lower.
    assert_allclose(fl.predict(model, {"x": probe})[:, 0], np.exp(probe + 0.18), rtol=0.07)


def test_categories_and_two_targets():
    rng = np.random.default_rng(0)
    x, kind = rng.uniform(0, 1, 90), rng.choice(["up", "down", "flat"], 90)
    slope = np.select([kind == "up", kind == "down"], [1, -1], 0)
    data = {"x": x, "kind": kind, "y": slope * x, "z": 100 * x**2}
    model = fl.train(data, ["y", "z"], test=0, max_rules=7).model
    found = fl.predict(model, {"x": [0.5] * 3, "kind": ["up", "down", "flat"]})
    assert_allclose(found / [1, 100], [[0.5, 0.25], [-0.5, 0.25], [0, 0.25]], atol=0.02)


@pytest.mark.parametrize("seed", range(24))
def test_awkward_little_tables_give_finite_predictions(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([3, 4, 7, 15, 40]))
    columns = [
        np.arange(rows) % 2,
        1e9 + np.arange(rows),
        rng.lognormal(0, 8, rows),
        np.eye(rows)[0] * 1e-200,
        rng.standard_cauchy(rows) ** 3,
        np.full(rows, 7.0),
    ]
    data = {f"x{k}": columns[k] for k in rng.permutation(5)[: rng.integers(1, 5)]}
    model = trained(data | {"y": columns[seed % 6]}, max_rules=4).model
    prediction = predict_with_status(model, data)
    assert np.isfinite([prediction.values, prediction.low, prediction.high]).all()


def test_stopping_keeps_a_working_model():
    reports = training(Dataset.of(hill(120, 0.1)), Recipe())
    stopped = next(p for p in reports if p.message == "Adding rules: 2 rules").so_far()
    assert len(stopped.model.rules) == 2
    assert error(stopped.model, TRUTH) < 0.3


@pytest.mark.parametrize("stage", ["Studying", "Choosing", "Adding", "Refining"])
def test_stop_takes_effect_within_a_stage(stage):
    reports = training(Dataset.of(decades(80)), Recipe())
    next(report for report in reports if report.message.startswith(stage))
    with stoppable(lambda: True), pytest.raises(Stopped):
        next(reports)


def test_the_bar_moves_on_with_every_report():
    fractions = [report.fraction for report in training(Dataset.of(hill(120, 0.1)), Recipe())]
    assert len(fractions) >= 8
    assert np.all(np.diff(fractions) > 0)
    assert fractions[-1] < 1


def test_an_offset_that_a_group_shares_is_not_blamed_on_an_input():
    rng = np.random.default_rng(0)
    site, x = rng.integers(25, size=200), rng.uniform(-1, 1, 200)
    height, offset = rng.uniform(-1, 1, 25)[site], rng.normal(0, 0.5, 25)[site]
    data = {
        "site": site,
        "height": height,
        "x": x,
        "y": x + height + offset + rng.normal(0, 0.05, 200),
    }
    model = trained(Dataset.of(data).with_role("site", Role.GROUP)).model
    a, b = rng.uniform(-1, 1, (2, 500))
    assert error(model, {"height": a, "x": b, "y": a + b}) < 0.25


def test_an_exact_target_beside_a_noisy_one_gets_intervals_of_its_own():
    def table(rows, seed):
        data = hill(rows, 0.3, seed)
        return data | {"exact": np.cos(3 * data["b"])}

    model, unseen = fl.train(table(150, 0), ["y", "exact"], test=0).model, table(1000, 1)
    found, measured = (
        predict_with_status(model, unseen),
        np.column_stack([unseen["y"], unseen["exact"]]),
    )
    assert np.all(np.mean((found.low <= measured) & (measured <= found.high), axis=0) > 0.85)
