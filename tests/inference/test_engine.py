from dataclasses import replace

import numpy as np
import pytest
import reference
import systems
from numpy.testing import assert_allclose
from systems import rule, sample_rows

import fuzzylab as fl
from fuzzylab.inference import Status, evaluate_with_status, explain, strengths
from fuzzylab.inference.type_reduction import SharedValues, mean_interval
from fuzzylab.model import Consequent, Defuzzifier, Kind, System, Term, Variable
from fuzzylab.model.system import sugeno_system

ALWAYS = Variable("x", 0.0, 10.0, (Term("any", "trapmf", (0.0, 0.0, 10.0, 10.0)),))


def concluding(low, high, weighted_terms, **methods):
    """Each output term fires everywhere, at its weight."""
    terms = tuple(Term(f"t{k}", shape, p) for k, (_, shape, p) in enumerate(weighted_terms))
    rules = tuple(rule([1], [k], weight) for k, (weight, _, _) in enumerate(weighted_terms, 1))
    return System("s", (ALWAYS,), (Variable("y", low, high, terms),), rules, **methods)


def value(system, **options):
    return fl.evaluate(system, [1.0], **options)[0]


@pytest.mark.parametrize("seed", range(120))
def test_random_systems_match_the_definitions(seed):
    system = systems.random_system(np.random.default_rng(seed), type2=seed % 4 == 0)
    x = sample_rows(system, 20, seed)
    steady = system.defuzzifier not in ("mom", "som", "lom") or system.aggregation == "max"
    if steady:
        assert_allclose(fl.evaluate(system, x)[:6], reference.evaluate(system, x[:6]), atol=1e-8)
    expected = [[reference.strength(system, r, row)[1] for r in system.rules] for row in x[:6]]
    assert_allclose(strengths(system, x)[:6], expected, atol=1e-12)


@pytest.mark.parametrize(
    "system",
    [
        systems.tipper(),
        systems.pd_controller(),
        systems.pd_controller(5, "gaussmf"),
        systems.sugeno_grid(),
        systems.sugeno_grid(4, 4),
        systems.scattered_sugeno(),
        systems.clustered_sugeno(),
        systems.as_type2(systems.pd_controller(5)),
        systems.as_type2(systems.sugeno_grid(2, 3)),
        systems.as_type2(systems.scattered_sugeno(60)),
    ],
    ids=lambda system: f"{system.name}{len(system.rules)}",
)
def test_many_rows_one_row_and_the_definitions_agree(system):
    x = sample_rows(system, 20_000)
    values, picked = fl.evaluate(system, x), [0, 7_001, 19_999]
    assert_allclose(values[picked], reference.evaluate(system, x[picked]), atol=1e-9)
    assert_allclose(values[picked], [fl.evaluate(system, x[row]) for row in picked], atol=1e-9)


def test_the_centroid_that_matlab_prints():
    system = concluding(0, 25, [(0.04, "trimf", (0, 13, 25)), (0.96, "trimf", (13, 25, 25))])
    assert value(system) == pytest.approx(19.952539, abs=1e-6)
    assert value(replace(system, resolution=None)) == pytest.approx(19.85776, abs=1e-5)


@pytest.mark.parametrize("seed", range(40))
def test_exact_defuzzification_is_the_limit_of_fine_sampling(seed):
    system = systems.random_system(np.random.default_rng(seed), Kind.MAMDANI)
    method = (Defuzzifier.CENTROID, Defuzzifier.BISECTOR)[seed % 2]
    system, output = replace(system, defuzzifier=method, resolution=None), system.outputs[0]
    y = np.linspace(output.low, output.high, 40_001)
    for row in sample_rows(system, 2):
        expected = reference.output_value(system, 0, row, (y[1:] + y[:-1]) / 2)
        assert_allclose(fl.evaluate(system, row)[0], expected, atol=2e-4 * (y[-1] - y[0]))


@pytest.mark.parametrize(
    ("terms", "som", "mom", "lom"),
    [
        ([(0.5, "trimf", (1, 3, 8))], 2, 3.75, 5.5),
        ([(1, "trimf", (1, 2, 3)), (1, "trimf", (4, 7, 10))], 2, 4.5, 7),
        ([(np.exp(-0.5), "gaussmf", (1.5, 4))], 2.5, 4, 5.5),
        ([(1, "gaussmf", (1.5, 4.03))], 4.03, 4.03, 4.03),
        ([(0.5, "trimf", (0, 1, 2)), (0.5, "trimf", (4, 7, 10))], 0.5, 5.5, 8.5),
    ],
)
def test_exact_maxima(terms, som, mom, lom):
    for method, expected in (("som", som), ("mom", mom), ("lom", lom)):
        system = concluding(0, 10, terms, defuzzifier=Defuzzifier(method), resolution=None)
        assert value(system) == pytest.approx(expected, abs=1e-8), method


def test_the_exact_maximum_is_the_higher_of_two_close_peaks():
    system = systems.random_system(np.random.default_rng(136), Kind.MAMDANI)
    system, output = (
        replace(system, defuzzifier=Defuzzifier.SOM, resolution=None),
        system.outputs[0],
    )
    y = np.linspace(output.low, output.high, 50_001)
    for row in sample_rows(system, 2):
        expected = reference.output_value(system, 0, row, y)
        assert fl.evaluate(system, row)[0] == pytest.approx(expected, abs=1e-3)


def test_exact_type2_is_the_limit_of_fine_sampling():
    system = systems.as_type2(systems.pd_controller(5))
    x = sample_rows(system, 3)
    fine = fl.evaluate(replace(system, resolution=100_001), x)
    assert_allclose(fl.evaluate(replace(system, resolution=None), x), fine, atol=5e-5)


def test_type_reduction_of_a_worked_example():
    values, lower, upper = np.array([[1, 5, 9], [0.2, 0.5, 0.1], [0.6, 0.9, 0.4]])[:, :, None]
    assert_allclose(mean_interval(values, lower, upper)[:, 0], [3.333333, 5.727273], atol=1e-6)


@pytest.mark.parametrize("count", [1, 2, 7, 101, 300])
def test_type_reduction_matches_a_search_over_every_switch_point(count):
    rng = np.random.default_rng(count)
    values = np.sort(rng.normal(size=count))
    upper = rng.random((count, 200)) ** 8 * (rng.random((count, 200)) < 0.7)
    upper[rng.integers(count)] += 1e-9
    lower = (
        upper * rng.random(upper.shape) * (rng.random(upper.shape) < 0.5) * (rng.random(200) < 0.8)
    )
    expected = [reference.interval(values, lower[:, k], upper[:, k]) for k in range(25)]
    assert_allclose(mean_interval(values[:, None], lower, upper).T[:25], expected, atol=1e-11)
    assert_allclose(SharedValues(values).mean_interval(lower, upper).T[:25], expected, atol=1e-11)


def test_where_no_rule_fires_there_is_no_number():
    gap = Variable("x", 0.0, 10.0, (Term("low", "trimf", (0.0, 0.0, 4.0)),))
    system = replace(concluding(0, 30, [(1, "trimf", (0, 5, 10))]), inputs=(gap,))
    rows = [[1], [5], [np.nan], [-1]]
    values, status = evaluate_with_status(system, rows)
    assert_allclose(values[:, 0], [5, np.nan, np.nan, np.nan], atol=0.01)
    assert [Status(int(s)).text for s in status] == [
        "ok",
        "no rule fired",
        "missing input",
        "no rule fired; input out of range",
    ]
    assert_allclose(fl.evaluate(system, rows, matlab=True)[1:, 0], [15, np.nan, 15])
    with_fallback = replace(system, outputs=(replace(system.outputs[0], fallback=-1.0),))
    assert_allclose(fl.evaluate(with_fallback, rows)[1:, 0], [-1, np.nan, -1])


def test_a_term_outside_the_range_is_told_apart_from_no_rule():
    system = concluding(0, 10, [(1, "trimf", (20, 25, 30))])
    assert evaluate_with_status(system, [1])[1][0] == Status.EMPTY_OUTPUT


def test_terms_between_the_samples_count_except_for_matlab():
    narrow = concluding(0, 100, [(1, "trimf", (50.2, 50.3, 50.4))])
    assert (value(narrow), value(narrow, matlab=True)) == (pytest.approx(50.3), 50)
    points = [(0.25, "trimf", (1.01, 1.01, 1.01)), (0.75, "trimf", (2.01, 2.01, 2.01))]
    assert value(concluding(0, 3, points)) == pytest.approx(1.76)
    assert value(concluding(0, 3, [*points, (0.1, "trimf", (0, 0.5, 1))])) == pytest.approx(0.5)


def test_som_and_lom_go_by_magnitude_only_for_matlab():
    for method, usual, in_matlab in ((Defuzzifier.SOM, -8, 0), (Defuzzifier.LOM, 2, -8)):
        system = concluding(-10, 10, [(1, "trapmf", (-9, -8.01, 2.01, 3))], defuzzifier=method)
        assert_allclose([value(system), value(system, matlab=True)], [usual, in_matlab], atol=1e-12)


def test_a_sugeno_rule_that_leaves_an_output_out_counts_only_for_matlab():
    output = Variable("y", 0.0, 10.0, consequents=(Consequent("eight", 8.0),))
    system = sugeno_system("s", (ALWAYS,), (output,), (rule([1], [1]), rule([1], [0])))
    assert (value(system), value(system, matlab=True)) == (8, 4)


def test_an_unfinished_system_evaluates_to_nothing():
    values, status = evaluate_with_status(replace(systems.tipper(), rules=()), [1, 2])
    assert np.isnan(values).all() and status[0] == Status.NO_RULE_FIRED


@pytest.mark.parametrize("x", [[1, 2, 3], [[1], [2]], ["a", "b"], [[1, 2], [3]]])
def test_the_wrong_inputs_are_refused(x):
    with pytest.raises(fl.FuzzyLabError, match="inputs"):
        fl.evaluate(systems.tipper(), x)


def test_evaluation_leaves_its_inputs_alone():
    system = systems.sugeno_grid(1, 3)
    x = sample_rows(system, 50)
    x.flags.writeable = False
    assert_allclose(fl.evaluate(system, x), reference.evaluate(system, x))
    assert fl.evaluate(system, x[:0]).shape == (0, 1)


@pytest.mark.parametrize("seed", range(30))
def test_an_explanation_shows_what_the_engine_computed(seed):
    system = systems.random_system(np.random.default_rng(seed), type2=seed % 3 == 0)
    row = sample_rows(system, 1, seed)[0]
    explanation = explain(system, row)
    expected = [reference.strength(system, r, row) for r in system.rules]
    assert_allclose(explanation.strengths.T, expected, atol=1e-12)
    assert_allclose([output.value for output in explanation.outputs], fl.evaluate(system, row))
    for index, output in enumerate(explanation.outputs):
        assert output.shares.sum() == pytest.approx(0 if np.isnan(output.value) else 1)
        if output.interval:
            assert_allclose(np.mean(output.interval), output.value)
        if output.sets:
            wanted = reference.aggregated(system, index, row, output.sets.y)
            assert_allclose(output.sets.aggregate, wanted, atol=1e-7)


def test_shares_are_the_parts_of_the_area_that_rules_supply():
    system = concluding(0, 10, [(1, "rectmf", (0, 3)), (0.5, "rectmf", (6, 8))])
    system = replace(system, rules=(*system.rules, rule([1], [1], 0.2)))
    assert_allclose(explain(system, [1]).outputs[0].shares, [0.75, 0.25, 0], atol=1e-6)
