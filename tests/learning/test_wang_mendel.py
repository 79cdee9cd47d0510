from dataclasses import replace

from systems import pd_controller

import fuzzylab as fl


def table_of(system):
    return [[c.term for c in (*rule.conditions, *rule.conclusions)] for rule in system.rules]


def test_the_best_fitting_row_wins_a_conflict():
    data = {"x": [0, 0.2, 0.15, 0.5, 1], "y": [0, 9, 10, 5, 10]}
    options = {"mfs": 3, "output_mfs": 3, "shape": "trimf", "test": 0}
    model = fl.train(data, "y", method="wang-mendel", **options).model
    assert table_of(model) == [[0, 0], [1, 1], [2, 2]]
    assert abs(fl.evaluate(model, [1])[0] - 10) < 1e-9


def test_a_rule_base_is_read_back_onto_its_own_terms():
    system = pd_controller(3)
    rows = [[term - 1 for term in row] for row in table_of(system)]
    data = dict(zip(("error", "rate", "control"), zip(*rows, strict=True), strict=True))
    fit = fl.train(data, method="wang-mendel", partition=replace(system, rules=()), test=0)
    assert fit.model.rules == system.rules
    assert [v.terms for v in fit.model.inputs] == [v.terms for v in system.inputs]
