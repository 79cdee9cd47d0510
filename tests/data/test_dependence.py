"""The default split follows the data. Every table here is simulated."""

import itertools

import numpy as np
import pytest

import fuzzylab as fl
from fuzzylab.data.dataset import Dataset, Role
from fuzzylab.data.splits import Split
from fuzzylab.data.storage import dataset_files, dataset_from

SEEDS = range(5)


def days(count, spelling="%Y-%m-%d", step="D"):
    first = np.datetime64("2023-01-01T00:00:00")
    moments = first + np.arange(count) * np.timedelta64(1, step)
    return [moment.strftime(spelling) for moment in moments.tolist()]


def walks(rng, rows=150):
    return {name: rng.normal(size=rows).cumsum() for name in "aby"}


def scatter(rng, rows=100):
    a, b = rng.random((2, rows))
    return {"a": a, "b": b, "y": np.sin(4 * a) + b + rng.normal(0, 0.05, rows)}


def factorial(rng, levels=(4, 4, 3), repeats=1):
    x = np.repeat(list(itertools.product(*map(range, levels))), repeats, axis=0) * 10.0
    y = x.sum(axis=1) + x[:, 0] * x[:, 1] / 20 + rng.normal(size=len(x))
    return {**{f"x{k}": column for k, column in enumerate(x.T)}, "y": y}


def take(data, rows):
    return {name: np.asarray(values)[rows] for name, values in data.items()}


def sorted_by(name, data):
    return take(data, np.argsort(data[name]))


def with_follower(data, rng):
    return {"c": (data["a"] - 0.4) ** 2 + rng.normal(0, 0.02, len(data["a"])), **data}


def with_measured_levels(data, rng):
    return {name: values + rng.normal(0, 0.2, len(values)) for name, values in data.items()}


def serpentine(rng):
    data = factorial(rng, (20, 20))
    return take(data, np.lexsort((data["x1"] * (-1) ** (data["x0"] / 10), data["x0"])))


def shifts(rng):
    shift = np.arange(300) % 3
    return {"shift": shift, "y": 5 * shift + rng.normal(size=300).cumsum()}


def noisy_logger(rng):
    slow = np.sin(np.arange(2000) / 90)
    return {"a": slow + rng.normal(0, 0.1, 2000), "y": slow**2 + rng.normal(0, 0.1, 2000)}


SERIES = {
    "walks": walks,
    "a noisy logger": noisy_logger,
    "coarse readings": lambda rng: {k: (v / 3).round() for k, v in walks(rng, 3000).items()},
    "a counter": lambda rng: {"n": np.arange(300), **walks(rng, 300)},
    "drift under recurring settings": shifts,
    "dates": lambda rng: {"date": days(100), **scatter(rng)},
    "unclear dates": lambda rng: {"date": days(12, "%d/%m/%Y"), **scatter(rng, 12)},
    "times past midnight": lambda rng: {"at": days(100, "%H:%M", "h"), **scatter(rng)},
    "seconds": lambda rng: {"time_s": np.arange(100) / 2, **scatter(rng)},
    "years": lambda rng: {"Year": np.arange(1990, 2020), **scatter(rng, 30)},
    "a date and a time": lambda rng: {
        "day": days(100, "%d.%m.%Y", "h"),
        "at": days(100, "%H:%M", "h"),
        **scatter(rng),
    },
    "many dates": lambda rng: {"at": days(3000, "%d.%m.%Y %H:%M", "h"), **scatter(rng, 3000)},
}
NO_SERIES = {
    "scatter": scatter,
    "sorted by an input": lambda rng: sorted_by("a", with_follower(scatter(rng), rng)),
    "sorted by the target": lambda rng: sorted_by("y", scatter(rng)),
    "a factorial": factorial,
    "a fine grid": lambda rng: factorial(rng, (30, 30)),
    "a serpentine scan": serpentine,
    "measured levels": lambda rng: with_measured_levels(factorial(rng, (4, 4, 8)), rng),
    "a dated factorial": lambda rng: {"date": days(48), **factorial(rng)},
    "dated doses": lambda rng: {"date": days(20), "dose": np.arange(20) * 5, "y": np.arange(20)},
    "dated repeats": lambda rng: {"date": days(90), **take(scatter(rng), np.arange(90) % 30)},
    "nearly one date": lambda rng: {"date": days(6) + days(6)[-1:] * 94, **scatter(rng)},
    "a curve": lambda rng: {"time": np.arange(50), "y": np.sin(np.arange(50) / 9)},
}


@pytest.mark.parametrize("kind", SERIES)
def test_a_series_is_tested_on_its_end(kind):
    for seed in SEEDS:
        dataset = Dataset.of(SERIES[kind](np.random.default_rng(seed)))
        parts = dataset.partition()
        assert parts.train.max() < parts.test.min()
        assert len(parts.test) == pytest.approx(0.2 * len(dataset.table), rel=0.25)
        assert all(fitting.max() < held.min() for fitting, held in dataset.folds())
        assert "because" in dataset.describe_split()


@pytest.mark.parametrize("kind", list(SERIES)[5:])
def test_the_newest_rows_are_tested_when_they_come_first(kind):
    data = take(SERIES[kind](np.random.default_rng(0)), slice(None, None, -1))
    parts = Dataset.of(data).partition()
    assert parts.test.max() < parts.train.min()


def test_shuffled_dates_are_put_in_order_and_a_missing_one_costs_no_row():
    rng = np.random.default_rng(0)
    order = rng.permutation(100)
    data = take({"date": days(100), **scatter(rng)}, order)
    assert sorted(order[Dataset.of(data).partition().test]) == list(range(80, 100))
    data["date"][5] = ""
    dataset = Dataset.of(data)
    assert dataset.dependence.in_time_order and not len(dataset.partition().dropped)


@pytest.mark.parametrize("kind", NO_SERIES)
def test_sorted_and_designed_tables_are_not_taken_for_series(kind):
    for seed in SEEDS:
        assert not Dataset.of(NO_SERIES[kind](np.random.default_rng(seed))).dependence.in_time_order


def test_replicates_of_the_chosen_inputs_stay_on_one_side_of_every_split():
    rng = np.random.default_rng(0)
    sample = rng.permutation(90) % 30
    data = {"other": rng.random(90), **take(scatter(rng), sample)}
    assert Dataset.of(data).dependence.keys is None
    dataset = Dataset.of(data).choosing("y", ["a", "b"])
    parts = dataset.partition()
    assert len(parts.test) == 18
    for first, second in [(parts.train, parts.test), *dataset.folds()]:
        assert not set(sample[first]) & set(sample[second])
    assert "60 rows repeat" in dataset.describe_split()


def test_a_control_that_fills_half_the_table_is_never_the_test():
    data = take(scatter(np.random.default_rng(0)), np.arange(80).clip(max=40))
    for seed in range(30):
        assert len(Dataset.of(data).with_split(Split(seed=seed)).partition().test) == 16


def test_few_settings_are_all_learnt_and_the_split_says_what_it_tests():
    dataset = Dataset.of(factorial(np.random.default_rng(0), (2, 2), 10))
    assert dataset.dependence.keys is None
    assert "only 4 settings" in dataset.describe_split()


def test_a_random_split_stays_random_and_each_kind_is_saved():
    data = Dataset.of(walks(np.random.default_rng(0)))
    for split, is_timed in ((Split("random"), False), (Split(), True)):
        saved = dataset_from(*dataset_files(data.with_split(split)), "project")
        parts = saved.partition()
        assert (parts.train.max() < parts.test.min()) == is_timed


def test_a_column_can_mark_groups_and_be_an_input():
    data = factorial(np.random.default_rng(0), (10, 3))
    both = Dataset.of(data).with_role("x0", "group").with_role("x0", "input")
    both = both.with_split(Split("group", column="x0", seed=3))
    parts = both.partition()
    assert [column.name for column in both.inputs] == ["x0", "x1"]
    assert not set(data["x0"][parts.train]) & set(data["x0"][parts.test])
    assert both.choosing("y", ["x1"]).column("x0").role is Role.GROUP
    assert both.with_role("x0", "ignored").group_column is None


@pytest.mark.parametrize("method", ["auto", "linear"])
def test_no_row_is_set_aside_from_three(method):
    fit = fl.train({"a": [1, 2, 3], "b": [0.2] * 3, "y": [2, 4, 6]}, "y", method=method)
    assert fl.predict(fit.model, {"a": [2.5]})[0, 0] == pytest.approx(5, abs=0.01)
    assert "No row was set aside for testing, because 3 are too few." in fit.verdict


@pytest.mark.parametrize("wanders", [False, True])
def test_a_table_sorted_by_a_label_is_a_series_only_if_it_wanders_within_labels(wanders):
    rng = np.random.default_rng(0)
    site, (steps, noise) = np.repeat([0, 1, 2], 60), rng.normal(size=(2, 180))
    y = np.array([8, 4, 0])[site] + (noise.cumsum() if wanders else noise)
    data = {"site": np.array(["east", "north", "south"])[site], "x": steps.cumsum(), "y": y}
    assert Dataset.of(data).dependence.in_time_order == wanders
