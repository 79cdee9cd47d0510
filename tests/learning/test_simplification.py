from dataclasses import replace

import numpy as np
import pytest
from systems import pd_controller, random_system, rule, sample_rows, sugeno_grid, tipper

import fuzzylab as fl
from fuzzylab.model import Term
from fuzzylab.model.edits.rules import add_rules, change_rules
from fuzzylab.model.edits.terms import add_terms
from fuzzylab.model.places import Side


def test_a_twin_term_is_merged_and_its_rule_dropped():
    system = add_terms(tipper(), Side.INPUT, 0, [Term("fine", "gaussmf", (1.5, 5.02))])
    result = fl.simplify(add_rules(system, [rule([4, 0], [2])]))
    assert result.merges == ("service: 'fine' merged into 'good'",)
    assert sorted(result.system.rules, key=tipper().rules.index) == list(tipper().rules)
    assert result.system.inputs[0].terms[1].parameters == pytest.approx((1.5, 5.01))
    assert 0 < result.change <= 0.01


def test_a_lean_system_is_left_alone():
    for system in (tipper(), pd_controller(), sugeno_grid()):
        assert fl.simplify(system).system == system


def test_a_disabled_rule_is_kept():
    system = change_rules(tipper(), [1], lambda each: replace(each, enabled=False))
    assert fl.simplify(system).system == system


def test_with_data_rules_away_from_it_go_with_their_consequents():
    system, x = sugeno_grid(1, 5, "trimf"), np.linspace(0, 0.5, 30)
    result = fl.simplify(system, {"x1": x, "y": fl.evaluate(system, x)[:, 0] + 0.25})
    assert result.dropped_rules == (3, 4)
    assert len(result.system.outputs[0].consequents) == 3
    assert result.errors["y"] == pytest.approx((0.25, 0.25))


@pytest.mark.parametrize("seed", range(1, 16))
def test_outputs_on_the_data_stay_within_the_tolerance(seed):
    system = random_system(np.random.default_rng(seed), type2=seed % 4 == 0)
    x = sample_rows(system, 60)
    data = {v.name: column for v, column in zip(system.inputs, x.T, strict=True)}
    result = fl.simplify(system, data | {v.name: x[:, 0] for v in system.outputs}, 0.05, 0.5)
    before, after = (fl.evaluate(each, x) for each in (system, result.system))
    change = np.abs(after - before) / [v.high - v.low for v in system.outputs]
    assert change[np.isfinite(before)].max() == pytest.approx(result.change, abs=1e-9)
    assert result.change <= 0.05
