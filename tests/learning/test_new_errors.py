"""Intervals and inner validation on simulated tables whose rows are few or depend on each other."""

import numpy as np
import pytest

import fuzzylab as fl
from fuzzylab.data.dataset import Dataset
from fuzzylab.inference.prediction import predict_with_status
from fuzzylab.learning import Recipe, training

RECIPES = [
    {"method": "linear"},
    {"method": "wang-mendel"},
    {"method": "anfis", "epochs": 10},
    {"method": "fbnn", "hidden": 5},
    {"method": "fbnn", "hidden": 5, "optimizer": "bayesian", "restarts": 1},
    {"method": "fbnn", "hidden": 5, "optimizer": "momentum", "restarts": 1, "epochs": 150},
]


def batches(rng, count, size, varies):
    """Each batch has an error of its own, far larger than that of its rows."""
    batch = np.arange(count).repeat(size)
    a, b, own = rng.random(count)[batch], rng.random(count)[batch], rng.normal(0, 0.25, count)
    a = rng.random(len(batch)) if varies else a
    y = 5 + np.sin(3 * a) + b + own[batch] + rng.normal(0, 0.02, len(batch))
    return {"site": batch, "a": a, "b": b, "y": y}


def few(rng):
    return Dataset.of(batches(rng, 20, 1, False)).choosing("y", ["a", "b"]), batches(
        rng, 200, 1, False
    )


def replicated(rng):
    return Dataset.of(batches(rng, 20, 4, False)).choosing("y", ["a", "b"]), batches(
        rng, 200, 1, False
    )


def grouped(rng):
    return Dataset.of(batches(rng, 15, 8, True)).with_role("site", "group"), batches(
        rng, 200, 1, True
    )


def drifting(rng):
    data = {name: 100 + rng.normal(size=200).cumsum() for name in "aby"}
    return ({name: v[part] for name, v in data.items()} for part in (slice(160), slice(160, None)))


def coverage_and_width(train, design):
    """The width is relative to that of intervals which know the true error."""
    covered, widths = [], []
    for seed in range(6):
        known, new = design(np.random.default_rng(seed))
        found = predict_with_status(train(known).model, new)
        covered.append((found.low[:, 0] <= new["y"]) & (new["y"] <= found.high[:, 0]))
        error = np.sqrt(np.mean((found.values[:, 0] - new["y"]) ** 2))
        widths.append(np.mean(found.high - found.low) / (2 * 1.96 * error))
    return np.mean(covered), np.median(widths)


@pytest.mark.parametrize("recipe", RECIPES, ids=str)
@pytest.mark.parametrize("design", [few, replicated, grouped, drifting])
def test_intervals_cover_new_rows_without_being_useless(design, recipe):
    covered, width = coverage_and_width(lambda data: fl.train(data, "y", test=0, **recipe), design)
    assert covered >= 0.9 and width < 3.5


def test_a_tuned_system_covers_new_samples():
    start = fl.train(few(np.random.default_rng(9))[0], method="wang-mendel", mfs=2).model
    covered, width = coverage_and_width(lambda d: fl.tune(start, d, test=0, epochs=3), replicated)
    assert covered >= 0.9 and width < 3.5


def test_only_a_series_with_noise_or_drift_is_validated_on_its_latest_rows():
    rng = np.random.default_rng(0)
    a = np.sin(np.arange(600) / 7) + np.sin(np.arange(600) / 17)
    for drift, is_held_back in ((0, False), (0.05, True)):
        y = a**2 + rng.normal(0, 0.005, 600) + drift * rng.normal(size=600).cumsum()
        fit = fl.train({"a": a, "y": y}, method="anfis", epochs=2)
        assert fit.train.rows.max() < fit.test.rows.min()
        assert any("the latest, chose the epoch" in note for note in fit.notes) == is_held_back


def test_many_independent_rows_are_trained_on_once():
    def messages(rows):
        dataset = Dataset.of(batches(np.random.default_rng(0), rows, 1, False))
        return {report.message for report in training(dataset, Recipe.of("linear"))}

    assert messages(30) - messages(300) == {"Measuring the intervals"}


@pytest.mark.parametrize("optimizer", ["lm", "bayesian"])
def test_no_network_is_kept_with_less_than_a_line_has_learnt(optimizer):
    for seed in range(8):
        dataset = grouped(np.random.default_rng(seed))[0]
        line = fl.train(dataset, method="linear").metrics["train"]["y"].r2
        network = fl.train(dataset, method="fbnn", hidden=8, optimizer=optimizer)
        assert network.metrics["train"]["y"].r2 > 0.9 * line - 0.06
