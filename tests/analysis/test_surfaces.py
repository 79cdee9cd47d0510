from dataclasses import replace

import numpy as np
import pytest
from encoded_systems import GRASSES, filter_rows, filter_system, outflow
from numpy.testing import assert_allclose, assert_array_equal
from systems import pd_controller, random_system, sugeno_grid, tipper

from fuzzylab.analysis import surfaces
from fuzzylab.analysis.dimensions import Dimension
from fuzzylab.analysis.observations import observations_of
from fuzzylab.analysis.settings import rows_at, settings_near
from fuzzylab.analysis.surfaces import Section, surface, surface_like
from fuzzylab.data import as_table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference import evaluate
from fuzzylab.model import Consequent, Log10


@pytest.mark.parametrize("seed", range(12))
def test_every_sample_is_the_models_own_output(seed):
    rng = np.random.default_rng(seed)
    system = random_system(rng)
    held = tuple(rng.uniform(v.low, v.high) for v in system.inputs)
    x, y = [*rng.permutation(len(held)).tolist(), None][:2]
    found = surface(system, Section(len(system.outputs) - 1, x, y, held), 5, 3)
    assert (found.xs[0], found.xs[-1]) == pytest.approx((found.x.low, found.x.high))
    for (row, column), value in np.ndenumerate(found.values):
        moved = {x: found.xs[column], y: found.ys[row]}
        point = [moved.get(index, own) for index, own in enumerate(held)]
        assert_allclose(value, evaluate(system, point)[-1], rtol=1e-9, atol=1e-12)


def test_a_missing_rule_leaves_a_hole_only_at_its_own_point():
    system = pd_controller(3)
    system = replace(system, rules=system.rules[:4] + system.rules[5:])
    found = surface(system, Section(0, 0, 1, (0, 0)), 5)
    assert np.argwhere(np.isnan(found.values)).tolist() == [[2, 2]]


def test_a_trained_model_is_sampled_in_the_users_columns_and_units():
    found = surface(filter_system(), Section(0, 2, 0, (0, 250.0, 1e3)), 5)
    assert_allclose(found.xs, [1e2, 1e3, 1e4, 1e5, 1e6])
    assert (found.x.name, found.y.labels, found.output.name) == ("inflow", GRASSES, "outflow")
    assert_allclose(found.values, outflow(found.ys[:, None], 250.0, found.xs))
    assert [(dimension.title, value) for dimension, value in found.held] == [("depth (mm)", 250)]


def test_the_part_beyond_the_training_rows_is_unsupported():
    found = surface(filter_system(), Section(0, 1, None, (1, 0, 1e3)), 7)
    assert_array_equal(found.unsupported[0], found.xs > 300)
    assert not surface(tipper(), Section(0, 0, 1, (5, 5)), 5).unsupported.any()


def test_moving_the_probe_in_the_users_units_sets_the_models_variables():
    x = rows_at(filter_system(), (2, 250, 1000))
    assert x.tolist() == [[0, 0, 1, 250, 3]]
    assert settings_near(filter_system(), x[0], (0, 0, 0)).tolist() == [2, 250, 1000]


@pytest.mark.parametrize(
    ("dimension", "value", "expected"),
    [
        (Dimension("x", 0, 10), 3.14159, 3.14),
        (Dimension("x", 0, 10), 12, 10),
        (Dimension("x", 0.0012345, 0.002), 0.001, 0.0012345),
        (Dimension("x", 1, 1e6, transform=Log10(0)), 12345.6, 12300),
        (Dimension("x", 5, 5), 7, 5),
    ],
)
def test_a_value_from_the_mouse_is_short_and_in_range(dimension, value, expected):
    assert dimension.tidy(value) == expected


def test_another_model_is_matched_by_name_whatever_the_order():
    system = tipper()
    rules = tuple(replace(rule, conditions=rule.conditions[::-1]) for rule in system.rules)
    swapped = replace(system, name="swapped", inputs=system.inputs[::-1], rules=rules)
    reference = surface(system, Section(0, 0, 1, (5, 5)), 9)
    assert_allclose(surface_like(reference, swapped).values, reference.values)


def test_the_difference_is_the_other_minus_the_reference():
    system = sugeno_grid(2, 2)
    (output,) = system.outputs
    raised = tuple(replace(c, offset=c.offset + 3) for c in output.consequents)
    other = replace(system, name="raised", outputs=(replace(output, consequents=raised),))
    reference = surface(system, Section(0, 0, 1, (0, 0)), 4)
    gap = surfaces.difference(surface_like(reference, other), reference)
    assert_allclose(gap.values, 3)
    assert gap.name == "raised − grid"


def test_labels_are_matched_by_name_and_an_unknown_one_is_a_hole():
    system = filter_system()
    grass, *numbers = system.encoding.inputs
    columns = (replace(grass, labels=("pearl", "cow", "bermuda")), *numbers)
    other = replace(system, encoding=replace(system.encoding, inputs=columns))
    reference = surface(system, Section(0, 1, 0, (0, 0, 1e3)), 3)
    values = surface_like(reference, other).values
    assert_allclose(values[:2], reference.values[[1, 0]])
    assert np.isnan(values[2]).all()


def test_a_model_with_an_input_that_has_no_match_is_refused_by_name():
    reference = surface(tipper(), Section(0, 0, 1, (5, 5)), 3)
    with pytest.raises(FuzzyLabError, match="'x1' of 'grid'"):
        surface_like(reference, sugeno_grid(3, 2))


def test_too_many_pairs_are_cut_to_the_inputs_with_the_greatest_effect():
    system = sugeno_grid(4, 2)
    planes = (Consequent("plane", 0.0, (1.0, -9.0, 0.0, 5.0)),) * len(system.rules)
    system = replace(system, outputs=(replace(system.outputs[0], consequents=planes),))
    sections = surfaces.pair_sections(system, 0, (0.5,) * 4, most=3)
    assert [(section.x, section.y) for section in sections] == [(0, 1), (0, 3), (1, 3)]


def test_rows_are_near_a_section_when_their_held_inputs_are():
    rows = {
        "grass": ["cow", "cow", "pearl", "cow", "clover"],
        "depth": [200, 290, 200, np.nan, 200],
        "inflow": [1e2, 1e3, 1e4, 1e5, 1e6],
        "outflow": [1, 2, 3, 4, 5],
    }
    system = filter_system()
    curve = surface(system, Section(0, 2, None, (0, 210, 0)), 3)
    overlay = observations_of(system, as_table(rows)).on(curve, most=10)
    assert dict(zip(overlay.measured, overlay.near, strict=True)) == {1: True, 2: False, 3: False}
    assert_allclose(overlay.x, 10 ** (overlay.measured + 1))
    fewer = observations_of(system, as_table(rows)).on(curve, most=1)
    assert (fewer.measured.tolist(), fewer.thinned) == ([1], True)


def test_a_table_of_other_things_is_not_laid_over_a_model():
    assert observations_of(tipper(), as_table(filter_rows())) is None
    assert observations_of(tipper(), as_table({"service": [1], "tip": [2]})) is None


def test_rounding_noise_reads_as_zero():
    system = pd_controller()
    assert surfaces.value_at(system, 0, (0, 0)) == 0
    reference = surface(system, Section(0, 0, 1, (0, 0)), 5)
    noisy = replace(reference, values=reference.values + 3e-16)
    assert not surfaces.difference(noisy, reference).values.any()
