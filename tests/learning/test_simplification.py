from dataclasses import replace

import numpy as np
import pytest
from systems import pd_controller, random_system, rule, sample_rows, sugeno_grid, tipper

import fuzzylab as fl
from fuzzylab.learning.tuning.deviation import Deviation
from fuzzylab.model import Consequent, Term, Variable
from fuzzylab.model.edits.rules import add_rules, change_rules
from fuzzylab.model.edits.terms import add_terms
from fuzzylab.model.places import Side
from fuzzylab.model.system import sugeno_system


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


def clusters(count):
    """A Sugeno system whose rules have Gaussians of their own."""
    rng = np.random.default_rng(count)

    def terms():
        shapes = zip(rng.uniform(0.15, 0.4, count), rng.uniform(0, 1, count), strict=True)
        return tuple(Term(f"c{k}", "gaussmf", each) for k, each in enumerate(shapes))

    said = tuple(Consequent(f"c{k}", rng.uniform()) for k in range(count))
    inputs = tuple(Variable(f"x{i}", 0, 1, terms()) for i in range(4))
    rules = tuple(rule([k] * 4, [k]) for k in range(1, count + 1))
    return sugeno_system("s", inputs, (Variable("y", 0, 1, consequents=said),), rules)


def test_no_new_point_changes_more_than_the_search_found():
    system, x = clusters(60), np.random.default_rng(7).uniform(-0.02, 1.02, (100_000, 4)).clip(0, 1)
    result = fl.simplify(system)
    assert result.merges and result.change <= 0.01
    assert np.abs(fl.evaluate(result.system, x) - fl.evaluate(system, x)).max() <= result.change
    assert f"{result.points_tried:,} points tried" in result.change_text
    assert "not tried may differ" in result.change_text


def test_the_stated_change_is_rounded_up():
    result = replace(fl.simplify(clusters(30)), change=0.00881)
    assert "0.89%" in result.change_text


def test_the_number_of_trials_does_not_grow_with_the_system(monkeypatch):
    trials, measure = [], Deviation.measure
    monkeypatch.setattr(Deviation, "measure", lambda *a: trials.append(1) or measure(*a))
    fl.simplify(clusters(75))
    few = len(trials)
    fl.simplify(clusters(300))
    assert len(trials) - few < 1.5 * few


@pytest.mark.parametrize("noise", [0, 0.002])
def test_an_input_that_plays_no_part_leaves_the_rules(noise):
    system, rng = sugeno_grid(2, 5, "trimf"), np.random.default_rng(0)
    said = [
        Consequent(f"c{k}", each.conditions[0].term ** 2 / 16 + rng.uniform(0, noise))
        for k, each in enumerate(system.rules)
    ]
    system = replace(system, outputs=(Variable("y", 0, 1, consequents=tuple(said)),))
    result, x = fl.simplify(system), sample_rows(system, 200)
    assert [each.conditions[1] for each in result.system.rules] == [None] * 5
    assert result.merges == ("'x2' plays no part: without it, 25 rules become 5",)
    assert len(result.dropped_rules) == 20
    assert fl.evaluate(result.system, x) == pytest.approx(fl.evaluate(system, x), abs=noise + 1e-12)
