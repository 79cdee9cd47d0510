from dataclasses import replace

import numpy as np
import pytest
from systems import random_system, rule, sample_rows, sugeno_grid, tipper

from fuzzylab import FuzzyLabError, evaluate
from fuzzylab.model import (
    CategoryFeature,
    Defuzzifier,
    Encoding,
    Kind,
    Log10,
    NumberFeature,
    Target,
)
from fuzzylab.model.edits import variables as edits
from fuzzylab.model.edits.columns import with_bounds
from fuzzylab.model.edits.systems import new_mamdani, new_sugeno
from fuzzylab.model.places import Side

INPUT, OUTPUT = Side.INPUT, Side.OUTPUT


def encoded():
    columns = (CategoryFeature("grass", ("cow", "pearl")), NumberFeature("inflow", Log10(0.0)))
    system = sugeno_grid(3, 2)
    names = [name for column in columns for name in column.variable_names]
    inputs = tuple(replace(v, name=name) for v, name in zip(system.inputs, names, strict=True))
    return replace(system, inputs=inputs, encoding=Encoding(columns, (Target("y", low=0),)))


def input_names(system):
    return [variable.name for variable in system.inputs]


def test_new_systems_have_terms_and_no_rules():
    mamdani, sugeno = new_mamdani(), new_sugeno()
    assert (mamdani.kind, sugeno.kind, mamdani.rules) == (Kind.MAMDANI, Kind.SUGENO, ())
    assert mamdani.outputs[0].terms[1].parameters == (0, 0.5, 1)
    assert [consequent.offset for consequent in sugeno.outputs[0].consequents] == [0, 0.5, 1]


@pytest.mark.parametrize("seed", range(20))
def test_adding_and_reordering_variables_keeps_every_output(seed):
    system = random_system(np.random.default_rng(seed), type2=seed % 4 == 0)
    x = sample_rows(system, 20)
    grown = edits.add_variable(edits.add_variable(system, INPUT), OUTPUT)
    moved = edits.move_variable(grown, INPUT, len(system.inputs), 0)
    moved = edits.move_variable(moved, OUTPUT, len(system.outputs), 0)
    values = evaluate(moved, np.column_stack([np.full(20, 0.3), x]))
    np.testing.assert_allclose(values[:, 1:], evaluate(system, x), atol=1e-9)
    assert edits.remove_variable(edits.remove_variable(moved, INPUT, 0), OUTPUT, 0) == system


def test_removing_an_input_drops_only_the_rules_left_with_no_condition():
    smaller = edits.remove_variable(tipper(), INPUT, 0)
    assert [(r.conditions, r.conclusions) for r in smaller.rules] == [
        (r.conditions, r.conclusions) for r in (rule([1], [1]), rule([2], [3]))
    ]


def test_removing_an_input_removes_its_slope():
    system = sugeno_grid(3, 2)
    first, _, third = system.outputs[0].consequents[0].slopes
    smaller = edits.remove_variable(system, INPUT, 1)
    assert smaller.outputs[0].consequents[0].slopes == (first, third)


@pytest.mark.parametrize("seed", range(12))
def test_rescaling_an_output_rescales_its_values(seed):
    system = random_system(np.random.default_rng(seed))
    method = Defuzzifier.CENTROID if system.kind is Kind.MAMDANI else Defuzzifier.WTAVER
    system = replace(system, defuzzifier=method)
    old, x = system.outputs[0], sample_rows(system, 20)
    wider = edits.set_range(system, OUTPUT, 0, 100.0, 300.0, rescale=True)
    expected = 100 + 200 * (evaluate(system, x)[:, 0] - old.low) / (old.high - old.low)
    np.testing.assert_allclose(evaluate(wider, x)[:, 0], expected, rtol=1e-7)
    assert wider.rules is system.rules


def test_a_range_changes_with_or_without_its_terms():
    system = tipper()
    kept = edits.set_range(system, INPUT, 1, 0, 1, rescale=False).inputs[1]
    moved = edits.set_range(system, INPUT, 1, 0, 1, rescale=True).inputs[1]
    assert kept.terms == system.inputs[1].terms
    assert moved.terms[0].parameters == (0, 0, 0.1, 0.3)
    with pytest.raises(FuzzyLabError, match="minimum"):
        edits.set_range(system, INPUT, 1, 3, 3, rescale=True)


@pytest.mark.parametrize(("name", "cause"), [(" ", "empty"), ("tip", "in use")])
def test_a_bad_name_is_refused(name, cause):
    with pytest.raises(FuzzyLabError, match=cause):
        edits.rename_variable(tipper(), INPUT, 0, name)


def test_added_variables_get_new_names():
    system = tipper()
    grown = edits.add_variables(system, INPUT, [system.inputs[1]] * 2)
    assert input_names(grown) == ["service", "food", "food 2", "food 3"]


def test_renaming_a_trained_variable_renames_its_column():
    system = edits.rename_variable(
        edits.rename_variable(encoded(), INPUT, 1, "turf"), INPUT, 2, "q"
    )
    assert input_names(system) == ["turf=cow", "turf=pearl", "log10(q)"]
    assert [column.name for column in system.encoding.inputs] == ["turf", "q"]


@pytest.mark.parametrize(("index", "to"), [(0, 1), (1, 2), (2, 1), (2, 0)])
def test_a_category_moves_as_one(index, to):
    moved = edits.move_variable(encoded(), INPUT, index, to)
    assert input_names(moved) == ["log10(inflow)", "grass=cow", "grass=pearl"]
    assert moved.encoding.inputs == encoded().encoding.inputs[::-1]


def test_the_encoding_follows_added_and_removed_variables():
    system = edits.remove_variable(edits.add_variable(encoded(), INPUT), INPUT, 0)
    names = [name for column in system.encoding.inputs for name in column.variable_names]
    assert names == input_names(system) == ["grass=pearl", "log10(inflow)", "input4"]


def test_bounds_are_set_and_removed():
    assert with_bounds(encoded(), 0, None, 9.0).encoding.targets == (Target("y", high=9.0),)
