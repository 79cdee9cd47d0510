"""What holds for every method."""

import pickle
from itertools import count

import msgspec
import numpy as np
import pytest
from numpy.testing import assert_allclose
from systems import tipper

import fuzzylab as fl
from fuzzylab.data.dataset import Dataset, Role, Scale
from fuzzylab.learning import Recipe, planned_size, training
from fuzzylab.learning.preparation.prepared import Prepared
from fuzzylab.progress import Stopped, finish_or_stop

WAYS = {
    "grid": {"method": "anfis", "mfs": 3, "epochs": 8},
    "hybrid": {"method": "anfis", "optimizer": "hybrid", "shape": "trimf", "epochs": 5},
    "backprop": {"method": "anfis", "optimizer": "backprop", "epochs": 80, "step": 0.05},
    "subtractive": {"method": "anfis", "partition": "subtractive", "epochs": 3},
    "fcm": {"method": "anfis", "partition": "fcm", "epochs": 5},
    "rows": {"method": "anfis", "partition": "rows", "consequent": "constant", "epochs": 5},
    "network": {"method": "fbnn", "hidden": 4, "epochs": 20, "restarts": 2},
    "bayesian": {"method": "fbnn", "hidden": (3, 2), "optimizer": "bayesian", "epochs": 15},
    "momentum": {"method": "fbnn", "optimizer": "momentum", "epochs": 200, "restarts": 1},
    "sigmoid": {"method": "fbnn", "activation": "sigmoid", "output_activation": "sigmoid"},
    "wang-mendel": {"method": "wang-mendel", "mfs": 4},
    "linear": {"method": "linear"},
}
every_way = pytest.mark.parametrize("options", WAYS.values(), ids=WAYS)


def simulated(rows=90, seed=0):
    rng = np.random.default_rng(seed)
    kind = rng.integers(3, size=rows)
    depth, flow = rng.uniform(100, 400, rows), rng.uniform(0, 1, rows)
    return {
        "soil": np.array(["sand", "clay", "loam"])[kind],
        "depth": depth,
        "flow": flow,
        "out": depth / 100 + flow**2 + kind + rng.normal(0, 0.05, rows),
        "loss": 1000 * (flow - kind / 4) + rng.normal(0, 10, rows),
    }


@every_way
def test_categories_and_two_targets_make_one_good_model_that_saves(options, tmp_path):
    data = simulated()
    fit = fl.train(data, ["out", "loss"], **options)
    assert [metrics.rows for metrics in fit.test.metrics] == [18, 18]
    assert min(metrics.r2 for metrics in fit.test.metrics) > 0.7
    path = tmp_path / ("m.json" if options["method"] == "fbnn" else "m.fis")
    fl.save(fit.model, path)
    assert_allclose(fl.predict(fl.load(path), data)[fit.test.rows], fit.test.predicted)
    assert np.isnan(fl.predict(fit.model, {"soil": ["peat"], "depth": [200], "flow": [1]})).all()


@every_way
def test_only_the_seed_and_the_training_rows_matter(options):
    data, inputs = simulated(), ["soil", "depth", "flow"]
    fit = fl.train(data, "out", inputs, **options)
    spoilt = data | {name: data[name].copy() for name in ("out", "depth")}
    spoilt["out"][fit.test.rows] += 100
    spoilt["depth"][fit.test.rows] *= 3
    assert fl.train(spoilt, "out", inputs, **options).model == fit.model
    renamed = {"sand": "a", "clay": "z", "loam": "m"}
    other = data | {
        "soil": [renamed[label] for label in data["soil"]],
        "depth": data["depth"] * 1e-6 + 3,
        "out": data["out"] * 1e5,
    }
    again = fl.train(other, "out", inputs, **options)
    assert_allclose(again.test.predicted / 1e5, fit.test.predicted, atol=5e-3)


@every_way
def test_awkward_little_tables_give_finite_predictions(options):
    for data in (
        {"x": [0, 1, 2], "y": [1, 3, 2]},
        {"x": [0, 0, 1, 1, 1], "twin": [0, 0, 2, 2, 2], "y": [5, 5, 5, 5, 5]},
        {"kind": list("ababab"), "y": [1, 2, 1, 2, 1, 2]},
    ):
        fit = fl.train(data, "y", test=0, **options)
        assert np.abs(fit.train.predicted - fit.train.measured).max() < 2


@pytest.mark.parametrize("way", ["grid", "hybrid", "network"])
def test_checking_rows_pick_the_epoch_and_history_is_in_the_targets_units(way):
    dataset = Dataset.of(simulated()).choosing("out").with_column("out", scale=Scale.LOG)
    check = simulated(40, seed=1)
    fit = fl.train(dataset, check=check, **WAYS[way])
    error = np.sqrt(np.mean((fl.predict(fit.model, check)[:, 0] - check["out"]) ** 2))
    epoch = np.abs(np.array(fit.history["check"]) - error).argmin()
    assert fit.history["check"][epoch] == pytest.approx(error)
    assert error < 1.1 * min(fit.history["check"])
    assert fit.history["train"][epoch] == pytest.approx(fit.train.metrics[0].rmse)


@pytest.mark.parametrize("way", ["grid", "network"])
def test_stopping_keeps_the_best_so_far(way):
    job = training(Dataset.of(simulated()), Recipe.of(**WAYS[way]))
    progress = next(p for p in job if len(p.curves.get("train", ())) == 2)
    next(job)
    fit = progress.so_far()
    assert len(fit.history["train"]) == 2
    assert "stopped" in fit.notes[-1]
    assert np.isfinite(fit.test.predicted).all()


def test_linear_is_least_squares():
    data = simulated()
    design = np.column_stack((np.ones(90), data["depth"], data["flow"]))
    wanted = np.linalg.lstsq(design, data["out"])[0]
    fit = fl.train(data, "out", ["depth", "flow"], "linear", test=0)
    line = fit.model.outputs[0].consequents[0]
    assert_allclose([line.offset, *line.slopes], wanted, rtol=1e-7)


def test_a_target_that_is_never_negative_has_a_removable_bound():
    dataset, far = Dataset.of({"x": [1, 2, 3, 4], "y": [1, 2, 3, 4]}), {"x": [-5]}
    assert fl.predict(fl.train(dataset, method="linear").model, far) == 0
    free = fl.train(dataset.with_column("y", low=None), method="linear")
    assert fl.predict(free.model, far) == pytest.approx(-5)


def test_what_is_left_out_is_reported():
    data = simulated() | {"same": np.ones(90)}
    data["flow"][4] = np.nan
    fit = fl.train(data, "out", method="linear")
    assert (fit.dropped_rows, fit.dropped_columns) == ((4,), {"same": "constant"})
    assert fit.notes == ("1 row dropped for a missing 'flow': 5.",)


def test_rows_held_back_for_early_stopping_are_whole_groups():
    dataset = Dataset.of({"x": np.arange(60.0), "site": np.arange(60) // 3, "y": np.arange(60.0)})
    dataset = dataset.with_role("site", Role.GROUP)
    prepared = Prepared(dataset, dataset.partition().train)
    held = prepared.samples(prepared.encoding()).hold_out(0.25, np.random.default_rng(0))
    assert len(held.x_check) == 12
    assert not set(held.x[:, 0] // 3) & set(held.x_check[:, 0] // 3)


@pytest.mark.parametrize("way", ["grid", "fcm", "rows", "network", "linear"])
def test_the_planned_size_is_the_trained_size(way):
    dataset = Dataset.of(simulated())
    size, fit = planned_size(dataset, Recipe.of(**WAYS[way])), fl.train(dataset, **WAYS[way])
    assert (size.rows, size.parameters) == (72, fit.parameters)
    assert size.rules == (len(fit.model.rules) if way != "network" else None)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "forest"}, "must be one of"),
        ({"method": "linear", "epochs": 3}, "not an option of Linear"),
        ({"method": "anfis", "mfs": [2, 2, 2, 2, 2]}, "5 counts"),
        ({"method": "anfis", "mfs": 0}, "whole number"),
        ({"method": "anfis", "mfs": 100}, "3,000,000 rules"),
        ({"method": "anfis", "partition": "subtractive", "radius": float("nan")}, "above 0"),
        ({"method": "anfis", "matlab": True, "optimizer": "lm"}, "hybrid"),
        ({"method": "anfis", "partition": tipper()}, "columns service, food"),
        ({"method": "fbnn", "hidden": [5000, 5000]}, "too many to train"),
        ({"method": "fbnn", "optimizer": "hybrid"}, "lm, bayesian"),
        ({"test": 1.5}, "test share"),
        ({"seed": -1}, "seed"),
        ({"check": {"flow": [1]}}, "soil"),
    ],
)
def test_bad_options_are_refused_by_name(options, words):
    with pytest.raises(fl.FuzzyLabError, match=words):
        fl.train(simulated(), "out", **options)


def test_recipes_survive_json_and_pickle_and_describe_themselves():
    recipes = [Recipe.of(**options) for options in WAYS.values()]
    recipes += [Recipe(), Recipe.of(max_rules=5), Recipe.of("fbnn", activation="sigmoid")]
    recipes.append(Recipe.of("tune", start=tipper(), locked_terms=[[2, 0]], free="weights"))
    for recipe in recipes:
        saved = msgspec.json.decode(msgspec.json.encode(recipe.keywords | {"start": None}))
        saved |= {"start": recipe.start}
        assert Recipe.restored(recipe.method, recipe.seed, saved) == recipe
        assert Recipe.of(recipe.method, recipe.seed, **recipe.keywords) == recipe
        assert pickle.loads(pickle.dumps(recipe)) == recipe
    assert len({r.title for r in recipes}) == len({r.describe() for r in recipes}) == len(recipes)


def test_a_target_that_spans_decades_is_logged_unless_told_otherwise():
    x = np.linspace(0, 4, 40)
    dataset = Dataset.of({"x": x, "count": 10**x})
    fit = fl.train(dataset, method="anfis")
    assert fit.test.metrics[0].mape < 1
    assert "log scale" in fit.notes[0]
    plain = fl.train(dataset.with_column("count", scale=Scale.LINEAR), method="anfis")
    for other in (plain, fl.train(dataset, method="anfis", matlab=True)):
        assert other.model.encoding.targets[0].transform.is_identity


def test_a_wide_target_stays_linear_where_a_log_would_predict_it_worse():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 150)
    # The noise is the same at every level, so logs would magnify that of the small values.
    data = {"x": x, "y": np.abs(100 * x**5 + rng.normal(0, 0.3, 150))}
    assert np.quantile(data["y"], 0.95) > 100 * np.quantile(data["y"], 0.05)
    fit = fl.train(data, method="anfis", mfs=3)
    assert fit.model.encoding.targets[0].transform.is_identity
    assert fit.test.metrics[0].rmse < 0.5


def test_a_test_row_far_outside_the_training_data_is_named():
    data = simulated()
    assert "far outside" not in " ".join(fl.train(data, "out", method="linear").verdict)
    row = fl.train(data, "out", method="linear").test.rows[0]
    data["depth"][row] *= 100
    note = fl.train(data, "out", method="linear").verdict[-1]
    assert "far outside" in note and note.endswith(f": {row + 1}.")


@pytest.mark.parametrize("way", ["grid", "hybrid", "network", "momentum"])
def test_a_checkpoint_within_an_epoch_keeps_the_last_whole_one(way):
    reports, chances = [], count()
    job = training(Dataset.of(simulated()), Recipe.of(**WAYS[way]))
    with pytest.raises(Stopped) as stop:
        finish_or_stop(job, lambda: len(reports) > 2 and next(chances), reports.append)
    assert len(stop.value.so_far().history["train"]) == 2
