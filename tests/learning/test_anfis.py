from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from own_samples import samples_of
from systems import as_type2, pd_controller, random_system, sample_rows, sugeno_grid

import fuzzylab as fl
from fuzzylab.data import as_table
from fuzzylab.data.dataset import Dataset, Role
from fuzzylab.inference.prediction import predict_with_status
from fuzzylab.learning.anfis.optimisers import StepSize
from fuzzylab.model import Kind
from fuzzylab.model.edits.conversion import to_sugeno
from fuzzylab.model.edits.geometry import left_to_right, shift_term
from fuzzylab.model.shapes import GRID_SHAPES
from fuzzylab.progress import stoppable


def test_matlabs_first_epoch_is_a_ridge_fit_and_its_step_has_the_given_length():
    x = np.linspace(10, 50, 40)
    data, options = {"x": x, "y": np.sin(x / 6)}, {"method": "anfis", "matlab": True, "test": 0}
    grades = 1 / (1 + ((x - np.array([[10], [50]])) / 20) ** 4)
    design = np.vstack([share * term for share in grades / grades.sum(0) for term in (x, 1)]).T
    wanted = np.linalg.solve(design.T @ design + 1e-6 * np.eye(4), design.T @ data["y"])
    found = fl.train(data, "y", epochs=1, **options).model.outputs[0].consequents
    assert_allclose([value for c in found for value in (*c.slopes, c.offset)], wanted, rtol=1e-6)
    fit = fl.train(data, "y", epochs=2, step=0.03, **options)
    before, after = ([t.parameters for t in s.inputs[0].terms] for s in (fit.start, fit.model))
    assert np.linalg.norm(np.subtract(after, before)) == pytest.approx(0.03)


def test_the_step_grows_after_four_falls_and_shrinks_after_two_swings():
    errors, step, values = [9, 8, 7, 6, 5, 4, 5, 4, 5, 4], StepSize(1.0, 0.5, 3.0), []
    for epoch in range(len(errors)):
        step.adapt(errors[: epoch + 1])
        values.append(step.value)
    assert values == [1, 1, 1, 1, 3, 3, 3, 3, 3, 1.5]


@pytest.mark.parametrize("rows", [300, 6000], ids=["all rows", "sampled at first"])
def test_a_known_system_is_recovered(rows):
    truth = sugeno_grid(2, 2, "gaussmf")
    first = truth.inputs[0]
    first = replace(first, terms=(shift_term(first.terms[0], 0.2, 1), first.terms[1]))
    data = samples_of(replace(truth, inputs=(first, truth.inputs[1])), rows)
    fit = fl.train(data, "y", method="anfis", shape="gaussmf")
    assert fit.test.metrics[0].rmse < 1e-4
    assert fit.history["train"][-1] < fit.history["train"][0] / 10


@pytest.mark.parametrize("optimizer", ["lm", "hybrid"])
@pytest.mark.parametrize("shape", GRID_SHAPES)
def test_a_step_leaves_terms_in_order_and_the_range_covered(shape, optimizer):
    x = np.concatenate((np.linspace(0, 0.4, 12), np.linspace(0.6, 1, 12)))
    options = {"shape": shape, "optimizer": optimizer, "mfs": 4, "epochs": 15}
    options |= {} if optimizer == "lm" else {"step": 0.5}
    model = fl.train({"x": x, "y": 1.0 * (x > 0.5)}, "y", method="anfis", test=0, **options).model
    assert left_to_right(model.inputs[0].terms) == [0, 1, 2, 3]
    assert np.isfinite(fl.evaluate(model, np.linspace(0, 1, 2001))).all()


def test_far_more_parameters_than_rows_do_no_harm():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, (300, 4))
    data = dict(zip("abcd", x.T, strict=True)) | {"y": x @ [1, 2, 0, 0] + rng.normal(0, 0.1, 300)}
    fit = fl.train(data, "y", method="anfis", mfs=3, test=0.85)
    assert fit.parameters > 9 * len(fit.train.rows)
    assert fit.test.metrics[0].rmse < 0.13


def test_locked_terms_and_rules_stay_and_the_rest_learn():
    system = to_sugeno(pd_controller(3))
    data = samples_of(system)
    data["control"] = data["control"] + 0.3 * data["error"] ** 2
    fit = fl.train(
        data, method="anfis", partition=system, locked_terms=[(0, 1), (1, 0)], locked_rules=[4]
    )
    old, new = system.inputs, fit.model.inputs
    assert (new[0].terms[1], new[1].terms[0]) == (old[0].terms[1], old[1].terms[0])
    assert new[0].terms[0] != old[0].terms[0]
    kept = [s.outputs[0].consequents[s.rules[4].conclusions[0].term] for s in (system, fit.model)]
    assert kept[0].offset == kept[1].offset
    assert fit.test.metrics[0].rmse < 0.05


@pytest.mark.parametrize("seed", range(12))
def test_any_sugeno_system_trains_without_losing_coverage(seed):
    system = random_system(np.random.default_rng(seed), Kind.SUGENO)
    x = sample_rows(system, 60)
    data = {v.name: column for v, column in zip(system.inputs, x.T, strict=True)}
    data |= {v.name: np.sin(x.sum(axis=1) / 4) for v in system.outputs}
    fired = np.isfinite(before := fl.evaluate(system, x))
    if not fired.any():
        with pytest.raises(fl.FuzzyLabError, match="No rule"):
            fl.train(data, method="anfis", partition=system)
        return
    fit = fl.train(data, method="anfis", partition=system, test=0, epochs=4)
    after = fl.evaluate(fit.model, x)
    errors = [np.sum((each - fit.train.measured)[fired] ** 2) for each in (before, after)]
    assert errors[1] < errors[0]


def test_a_system_with_terms_but_no_rules_gets_a_rule_for_each_occupied_cell():
    empty = replace(sugeno_grid(2, 3), rules=())
    data = {"x1": [0, 0.1, 0.5, 1], "x2": [1, 0.9, 0.5, 0.1], "y": [1, 1, 2, 3]}
    model = fl.train(data, method="anfis", partition=empty, test=0).model
    assert [[c.term for c in rule.conditions] for rule in model.rules] == [[0, 2], [1, 1], [2, 0]]
    assert model.outputs[0].consequents[:9] == empty.outputs[0].consequents


def test_a_type_2_system_is_sent_to_tuning():
    system = as_type2(sugeno_grid(2, 2))
    with pytest.raises(fl.FuzzyLabError, match="use Tune"):
        fl.train(samples_of(system), method="anfis", partition=system)


def test_a_long_table_can_be_stopped_within_an_epoch():
    dataset, chances = Dataset.of(samples_of(sugeno_grid(3, 3), 40_000)), []
    with stoppable(lambda: chances.append(1)):
        fl.train(dataset, method="anfis", mfs=3, epochs=1)
    assert len(chances) > 20


def test_whole_groups_choose_the_epoch_and_all_rows_fit_the_consequents():
    rng = np.random.default_rng(0)
    run = np.repeat(np.arange(20), 4)
    setting, luck = rng.uniform(0, 1, 20)[run], rng.normal(0, 0.3, 20)[run]
    dataset = Dataset.of({"site": run, "x": setting, "y": 2 * setting + luck - 1})
    fit = fl.train(dataset.with_role("site", Role.GROUP), method="anfis", mfs=3, test=0)
    assert len(fit.history["check"]) == len(fit.history["train"])
    assert fit.notes == ("16 training rows, in whole groups, chose the epoch.",)
    assert np.mean(fit.train.predicted - fit.train.measured) == pytest.approx(0, abs=0.01)


def test_intervals_hold_for_new_groups():
    rng = np.random.default_rng(0)
    run = np.repeat(np.arange(400), 5)
    a, b, c = rng.uniform(0, 1, (3, 400))[:, run]
    y = np.sin(6 * a) * np.cos(5 * b) + c + rng.normal(0, 0.01, len(run))
    table = as_table({"site": run, "a": a, "b": b, "c": c, "y": y})
    dataset = Dataset.of(table.take(np.arange(200))).with_role("site", Role.GROUP)
    model = fl.train(dataset, method="anfis", partition="rows", mfs=5, test=0).model
    found, new = predict_with_status(model, table.take(np.arange(200, 2000))), y[200:, None]
    assert np.mean((found.low <= new) & (new <= found.high)) > 0.85
