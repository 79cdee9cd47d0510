import numpy as np
import pytest

import fuzzylab as fl
from fuzzylab.analysis.readability import is_plain


def simulated(rows, seed):
    """Rows, and the true probabilities of "good", "rust" and "warp"."""
    rng = np.random.default_rng(seed)
    heat, damp, idle = rng.uniform(0, 100, (3, rows))
    odds = np.exp(
        [0 * heat, 8 * np.clip((damp - 50) / 30, 0, 1) - 4, 9 * np.clip((heat - 60) / 20, 0, 1) - 4]
    )
    chances = odds / odds.sum(axis=0)
    drawn = (rng.random(rows) > chances.cumsum(axis=0)[:2]).sum(axis=0)
    state = np.array(["good", "rust", "warp"])[drawn]
    return {"heat": heat, "damp": damp, "idle": idle, "state": state}, chances


@pytest.fixture(scope="module")
def fit():
    return fl.train(simulated(600, 0)[0], "state", method="rules")


def test_the_rules_give_the_true_probabilities_on_new_rows(fit):
    rows, chances = simulated(2000, 1)
    found = fl.probabilities(fit.model, rows)
    gaps = np.array([found[label] for label in ("good", "rust", "warp")]) - chances
    assert np.abs(gaps).mean() < 0.05


def test_the_rules_are_few_and_name_round_odds(fit):
    model = fit.model
    assert is_plain(model)
    assert len(model.rules) <= 7
    assert [term.name for term in model.variable("idle").terms] == ["any"]
    for effect in (c for output in model.outputs for c in output.consequents[1:]):
        words, _, factor = effect.name.rpartition(" ")
        assert words == ("odds times" if effect.offset > 0 else "odds divided by")
        assert float(factor) == pytest.approx(np.exp(abs(effect.offset)))
        assert len(factor.replace(".", "").rstrip("0")) <= 2


def test_with_no_rules_the_error_is_that_of_guessing_the_commonest_class(fit):
    shares = simulated(20_000, 2)[1].mean(axis=1)
    assert fit.alternatives[0].error == pytest.approx(1 - shares.max(), abs=0.07)


def test_of_two_classes_a_rule_names_only_the_one_that_it_favours():
    rows = simulated(300, 3)[0]
    rows["state"] = np.where(rows["state"] == "good", "pass", "fail")
    model = fl.train(rows, "state", method="rules").model
    assert len(model.rules) > 1
    assert all(sum(c is not None for c in rule.conclusions) == 1 for rule in model.rules[1:])
    assert all(c.offset > 0 for output in model.outputs for c in output.consequents[1:])


def test_a_direction_is_refused_for_classes():
    with pytest.raises(fl.FuzzyLabError, match="neither rise nor fall"):
        fl.train(simulated(60, 0)[0], "state", method="rules", monotone={"heat": "rising"})


def test_a_case_is_explained_by_the_probabilities_of_its_labels(fit):
    case = {"heat": 95, "damp": 10, "idle": 50}
    explanation = fl.explain(fit.model, case)
    chances = fl.probabilities(fit.model, {name: [value] for name, value in case.items()})
    assert explanation.outputs == pytest.approx({label: p[0] for label, p in chances.items()})
    assert explanation.text.startswith("state is warp, with a probability of")


def test_a_report_has_the_rules_and_the_figures_of_a_classifier(fit, qapp, tmp_path):
    fl.save_report(fit, simulated(600, 0)[0], tmp_path / "state.html")
    text = (tmp_path / "state.html").read_text(encoding="utf-8")
    assert all(
        words in text
        for words in ("times as likely", "true and predicted", "calibrated probabilities")
    )
    assert not [problem for problem in fl.problems(fit.model) if "unused" in problem.message]


def test_inputs_are_found_for_the_probability_of_a_label(fit):
    found = fl.search_target(fit.model, "warp", 0.9)
    assert found.reached
    assert found.feasible["heat"][0] > 60
    with pytest.raises(fl.FuzzyLabError, match="probability of warp"):
        fl.search_target(fit.model, "state", 0, 1)
