from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from systems import as_type2, random_network, scattered_sugeno, tipper

import fuzzylab as fl
from fuzzylab.analysis.class_wording import odds_change
from fuzzylab.analysis.readability import is_readable
from fuzzylab.analysis.waterfall import Step, waterfall_of
from fuzzylab.analysis.wording import capitalise, quantity
from fuzzylab.library.explaining import describe, waterfall_figure
from fuzzylab.model import ClassTarget, Clause, Encoding, Log10, NumberFeature, Rule, Target
from fuzzylab.plots.export import figure_image

ROWS = {"age": [1.0, 3.0, 8.5, 8.5, 20.0, 90.0], "water": [150.0] * 5 + [200.0]}


def concrete(start=36.0, young=-26.0, old=9.0, unit="MPa"):
    ages = {
        "very low": ("linzmf", [3, 14]),
        "medium": ("trapmf", [3, 14, 28, 56]),
        "high": ("linsmf", [28, 56]),
    }
    waters = {"low": ("linzmf", [160, 190]), "high": ("linsmf", [160, 190])}
    return fl.System(
        "concrete",
        (fl.Variable.of("age", 1, 365, ages, "days"), fl.Variable.of("water", 120, 250, waters)),
        (fl.Variable.of("strength", 0, 80, {"a": start, "b": young, "c": old}, unit),),
        (
            Rule((Clause(0, last=2), None), (0,)),
            Rule((Clause(1, last=2), 0), (2,)),
            Rule((0, None), (1,)),
        ),
        and_method="prod",
        defuzzifier="wtsum",
    )


def on_log_scale(shift=0.0):
    system = concrete(*np.log10([36, 0.4, 1.5]))
    features = NumberFeature("age"), NumberFeature("water")
    return replace(system, encoding=Encoding(features, (Target("strength", Log10(shift)),)))


@cache
def flowers(method):
    x = np.random.default_rng(0).uniform(0, 9, (2, 600))
    data = {"a": x[0], "b": x[1], "kind": np.array(["iris", "rose", "lily"])[x[0].astype(int) // 3]}
    options = {"hidden": 3, "restarts": 1, "epochs": 30} if method == "fbnn" else {}
    return data, fl.train(data, "kind", method=method, **options)


def test_plain_rules_read_as_effects_with_their_support():
    assert list(map(str, describe(concrete(), ROWS).sentences)) == [
        "Strength is 36 MPa to start with.",
        "If age is very low, it falls by 26 MPa. (based on 3 rows)",
        "If age is at least medium and water is low, it rises by 9 MPa. (based on 2 rows)",
    ]


def test_without_data_nothing_is_said_of_rows():
    assert "row" not in str(describe(concrete()))


def test_the_key_is_in_the_users_units():
    assert describe(concrete()).key["age"] == (
        "very low up to 3 days, fading out by 14",
        "medium from 14 to 28 days, fading in from 3 and out by 56",
        "high from 56 days up, fading in from 28",
    )


def test_a_log_scale_gives_factors_and_says_what_they_multiply():
    assert describe(on_log_scale()).sentences[1].text.endswith("it is multiplied by 0.4.")
    shifted = str(describe(on_log_scale(1.0)))
    assert "Strength is 35 MPa" in shifted and "apply to strength plus 1 MPa" in shifted


def test_a_change_of_a_percentage_is_in_points():
    assert "falls by 26 percentage points" in str(describe(concrete(unit="%")))


def test_disabled_rules_are_left_out_and_weights_scale_the_effect():
    first, second, third = concrete().rules
    rules = first, replace(second, enabled=False), replace(third, weight=0.5)
    said = describe(replace(concrete(), rules=rules), ROWS).sentences
    assert [(each.effect, each.support) for each in said] == [(36, None), (-13, 3)]


def test_rules_with_the_same_conditions_read_as_one():
    twice = replace(concrete(), rules=(*concrete().rules, concrete().rules[2]))
    assert [each.effect for each in describe(twice).sentences] == [36, -52, 9]


def test_a_written_system_keeps_its_order_and_its_words():
    said = describe(tipper()).sentences
    assert [each.rule for each in said] == list(range(len(tipper().rules)))
    assert all(each.text.startswith("If ") and "(about " in each.text for each in said)


def test_names_stay_text_in_rich_text():
    html = describe(concrete(unit="<b>&")).html
    assert "&lt;b&gt;&amp;" in html and "<b>&" not in html


@pytest.mark.parametrize(
    ("value", "text"), [(1234.5, "1,234"), (-0.012345, "−0.0123"), (999.96, "1,000"), (-0.0, "0")]
)
def test_numbers_are_short(value, text):
    assert quantity(value) == text


def test_only_ordinary_words_are_capitalised():
    assert [capitalise(f"{n} is")[:2] for n in ("flow", "pH", "k_sat")] == ["Fl", "pH", "k_"]


def test_a_network_is_summarised_and_says_how_faithfully():
    x = np.random.default_rng(0).uniform(0, 1, (2, 300))
    data = {"a": x[0], "b": x[1], "y": np.tanh(6 * x[0] - 3) + x[1]}
    fit = fl.train(data, "y", method="fbnn", hidden=3, restarts=1, epochs=40)
    words = describe(fit, data)
    assert words.is_summary and words.faithfulness["y"] > 0.95
    assert str(words).startswith("This is a summary") and "On 60 rows of the data" in words.preface
    assert all(0 <= each.support <= 240 for each in words.sentences[1:])
    found = waterfall_figure(fit.model, {"a": 0.9, "b": 0.1}).waterfall
    assert found.steps[-1].label == "What the summary misses"
    wanted = fl.predict(fit.model, {"a": [0.9], "b": [0.1]})[0, 0]
    assert found.transform.inverse(found.end) == pytest.approx(wanted)


def test_a_network_without_data_is_summarised_over_its_ranges():
    assert not is_readable(random_network())
    assert "random points in the inputs' ranges" in describe(random_network()).preface


def test_bad_arguments_are_refused():
    for arguments, words in (
        ((fl.System("empty"),), "needs inputs"),
        (("tipper",), "needs a model"),
        ((concrete(), {"age": [1.0]}), "water"),
    ):
        with pytest.raises(fl.FuzzyLabError, match=words):
            describe(*arguments)


def test_a_waterfall_goes_from_the_baseline_through_each_rule(qapp):
    figure = waterfall_figure(concrete(), {"age": 8.5, "water": 150})
    found = figure.waterfall
    assert [(s.rule, s.change, s.strength) for s in found.steps] == [(2, -13, 0.5), (1, 4.5, 0.5)]
    assert (found.start, found.level_text(found.end)) == (36, "27.5 MPa")
    assert not figure_image(figure, (500, 200)).isNull()


def test_negligible_rules_share_a_line():
    steps = tuple(Step("rule", change, k) for k, change in enumerate([5, -3, 0.01, 0.01]))
    found = replace(waterfall_of(concrete(), [1, 150]), steps=steps).condensed(20)
    assert [(step.label, step.change) for step in found.steps[2:]] == [("2 others", 0.02)]


def test_a_bound_is_a_step_of_its_own():
    features = NumberFeature("age"), NumberFeature("water")
    system = replace(concrete(), encoding=Encoding(features, (Target("strength", low=15.0),)))
    last = waterfall_of(system, [1, 150]).steps[-1]
    assert (last.label, last.change) == ("Held at its bound", 5)


@pytest.mark.parametrize(
    "system", [tipper(), as_type2(tipper()), fl.to_sugeno(tipper()), scattered_sugeno()]
)
def test_every_waterfall_ends_at_the_prediction(system):
    lows, highs = np.array([(v.low, v.high) for v in system.inputs]).T
    for x in np.random.default_rng(0).uniform(lows, highs, (20, len(lows))):
        found = waterfall_of(system, x)
        assert found.condensed(3).end == pytest.approx(fl.evaluate(system, x)[0])
        assert len(found.condensed(3).steps) <= 3
        if system.kind == "sugeno":
            assert all(step.rule is not None for step in found.steps)


def test_a_straight_line_has_a_step_for_each_input():
    x = np.random.default_rng(0).uniform(-1, 1, (2, 80))
    model = fl.train({"a": x[0], "b": x[1], "y": 3 * x[0] - x[1]}, "y", method="linear").model
    low, high = (waterfall_of(model, [a, 0.1]).steps for a in (0.5, 0.9))
    assert [step.label for step in high] == ["a is 0.9", "b is 0.1"]
    assert high[0].change - low[0].change == pytest.approx(1.2, rel=1e-3)


@pytest.mark.parametrize(
    ("factors", "text"),
    [
        ([1, 1, 20], "cultivar 3 becomes 20 times as likely against the others"),
        ([1, 1.5, 450], "cultivar 3 becomes 300 times as likely against the others"),
        ([5, 1, 5], "cultivar 2 becomes 5 times less likely against the others"),
        (
            [8, 2, 1],
            "cultivar 1 becomes 4 times as likely and cultivar 3 becomes 2 times less likely "
            "against cultivar 2",
        ),
    ],
)
def test_scores_read_as_odds(factors, text):
    target = ClassTarget("cultivar", labels=("1", "2", "3"))
    assert odds_change(target, np.log(factors))[0] == text


@pytest.mark.parametrize("method", ["rules", "linear", "fbnn"])
def test_a_classifiers_waterfall_ends_at_the_odds_of_its_answer(method):
    data, fit = flowers(method)
    chances = fl.probabilities(fit.model, {"a": [3.4], "b": [5.0]})
    found = waterfall_figure(fit, [3.4, 5], data=data).waterfall
    rival = max(chances["iris"][0], chances["lily"][0])
    assert found.name == "Odds of rose"
    assert 10**found.end == pytest.approx(chances["rose"][0] / rival)


def test_a_classifier_is_put_into_words():
    own, summary = (describe(fit, data) for data, fit in map(flowers, ("rules", "fbnn")))
    assert own.sentences[0].text.startswith("The chances are ") and not own.is_summary
    assert all("likely against" in each.text for each in own.sentences[1:] + summary.sentences[1:])
    assert summary.faithfulness["kind"] > 0.9


def test_the_report_states_the_rules(qapp, tmp_path):
    x = np.random.default_rng(0).uniform(0, 9, 600)
    data = {"depth": x, "flow": 10.0 * (x > 4) - 3}
    fit = fl.train(data, method="rules", max_rules=2)
    page = fl.save_report(fit, data, tmp_path / "report.html").read_text("utf-8")
    said = describe(fit, data).sentences
    assert len(said) > 1 and all(each.text in page for each in said)
