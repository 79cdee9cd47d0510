from dataclasses import replace

import numpy as np
import pytest
from own_samples import samples_of
from systems import as_type2, pd_controller, random_system, sugeno_grid, tipper

import fuzzylab as fl
from fuzzylab.learning.tuning import TuningOptions
from fuzzylab.model import Clause, Lower, Term, TrainingRecord
from fuzzylab.model.edits.geometry import left_to_right, shift_term
from fuzzylab.model.edits.rules import change_rules
from fuzzylab.model.edits.terms import replace_terms
from fuzzylab.model.places import Side


def without_encoding(fit):
    return replace(fit.model, encoding=None, record=TrainingRecord())


@pytest.mark.parametrize("optimizer", ["pattern", "evolution", "swarm"])
def test_a_moved_term_is_found_and_locked_ones_stay(optimizer):
    truth = tipper()
    start = replace_terms(truth, Side.INPUT, 0, {1: Term("good", "gaussmf", (1.0, 6.0))})
    locks = [(0, 0), (0, 2), (1, 0), (1, 1)]
    options = {"optimizer": optimizer, "epochs": 35, "locked_terms": locks}
    options |= {} if optimizer == "pattern" else {"population": 8}
    fit = fl.tune(start, samples_of(truth), free="inputs", **options)
    found = fit.model.inputs[0].terms[1]
    assert found.parameters == pytest.approx((1.5, 5.0), abs=0.03)
    assert without_encoding(fit) == replace_terms(start, Side.INPUT, 0, {1: found})
    assert fit.history["train"] == sorted(fit.history["train"], reverse=True)


def test_wrong_conclusions_are_put_right_unless_locked():
    truth = pd_controller(3)
    start = change_rules(truth, [0, 4], lambda rule: replace(rule, conclusions=(Clause(2),)))
    assert fl.tune(start, samples_of(truth), free="consequents").model.rules == truth.rules
    held = fl.tune(start, samples_of(truth), free="consequents", locked_rules=[4]).model
    assert (held.rules[0], held.rules[4]) == (truth.rules[0], start.rules[4])


def test_a_weight_is_recovered():
    truth = change_rules(tipper(), [1], lambda rule: replace(rule, weight=0.4))
    model = fl.tune(tipper(), samples_of(truth), free="weights").model
    assert [rule.weight for rule in model.rules] == pytest.approx([1, 0.4, 1], abs=0.02)


def test_sugeno_coefficients_are_tuned():
    start = sugeno_grid(1, 2)
    x = np.linspace(0, 1, 50)
    fit = fl.tune(start, {"a": x, "b": 3 * x - 1}, free="consequents")
    assert fit.test.metrics[0].rmse < fit.history["train"][0] / 20


def test_footprints_are_tuned():
    start = as_type2(sugeno_grid(1, 2))
    thin = replace(start.inputs[0].terms[0], lower=Lower(0.6, 0.3, 0.3))
    data = samples_of(replace_terms(start, Side.INPUT, 0, {0: thin}))
    fit = fl.tune(start, data, free="footprints", locked_terms=[(0, 1)])
    assert fit.model.inputs[0].terms[0].lower.scale == pytest.approx(0.6, abs=0.03)


@pytest.mark.parametrize("seed", range(1, 9))
def test_any_system_keeps_its_order_and_its_coverage_of_every_row(seed):
    rng = np.random.default_rng(seed)
    system = random_system(rng, type2=seed % 3 == 0)
    data = samples_of(system, 40) | {v.name: rng.uniform(v.low, v.high, 40) for v in system.outputs}
    kinds = [*TuningOptions(start=system).free, "weights"]
    fit = fl.tune(system, data, free=kinds, optimizer="swarm", population=5, epochs=8)
    before, after = (np.isfinite(fl.predict(each, data)) for each in (system, fit.model))
    assert (after >= before).all()
    for old, new in zip(*(each.inputs + each.outputs for each in (system, fit.model)), strict=True):
        assert left_to_right(old.terms) == left_to_right(new.terms)


def test_an_outlier_cannot_be_escaped_by_leaving_it_without_a_rule():
    system = pd_controller(3)
    system = replace(system, outputs=(replace(system.outputs[0], fallback=50.0),))
    data = {"error": [-1, 0, 1, 1], "rate": [-1, 0, 1, 0], "control": [-1, 0, 50, 1]}
    fit = fl.tune(system, data, free="weights", test=0)
    assert fit.train.predicted.max() < 2


def test_checking_rows_can_keep_the_start():
    truth = tipper()
    moved = replace_terms(truth, Side.OUTPUT, 0, {1: shift_term(truth.outputs[0].terms[1], 3, 30)})
    fit = fl.tune(truth, samples_of(moved), check=samples_of(truth), free="outputs", epochs=2)
    assert fit.history["train"][-1] < fit.history["train"][0]
    assert without_encoding(fit) == truth


def test_refusals():
    with pytest.raises(fl.FuzzyLabError, match="Nothing is free"):
        fl.tune(tipper(), samples_of(tipper()), free=[])
    with pytest.raises(fl.FuzzyLabError, match="No rule of 'controller' fires"):
        fl.tune(pd_controller(3), {"error": [7, 8, 9], "rate": [7, 9, 8], "u": [1, 2, 3]}, test=0)
