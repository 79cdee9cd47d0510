"""Every way into a model finds columns alike, and minds their units."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from systems import tipper

import fuzzylab as fl
from fuzzylab.analysis.observations import observations_of
from fuzzylab.data import table_from_text
from fuzzylab.data.dataset import Dataset
from fuzzylab.data.table import Table
from fuzzylab.learning.preparation.matching import match_columns, matching_notes

DEPTH = np.arange(20.0, 1000, 40)
IN_OTHER_UNITS = Table({"Depth (cm)": DEPTH / 10, "removal": DEPTH * 1000}, {"removal": "ppm"})


@pytest.fixture(scope="module", params=["under the header", "in the header"])
def line(request):
    """A removal in % that is a tenth of the depth in mm."""
    table = Table({"depth": DEPTH, "removal": DEPTH / 10}, {"depth": "mm", "removal": "%"})
    if request.param == "in the header":
        table = Table({table.title(name): table[name] for name in table})
    return fl.train(table, "removal", method="linear").model


def test_predictions_convert_and_say_so(line):
    for text in (
        "depth (cm)\n50\n70\n",
        "depth,flow\nm,L/s\n0.5,1\n0.7,2\n",
        "depth,flow\n50 cm,1\n70 cm,2\n",
    ):
        table = table_from_text(text)
        found = fl.predict_with_status(line, table)
        assert_allclose(found.values[:, 0], [50, 70], rtol=0.01)
        assert "m to mm" in found.notes[0]
        assert_allclose(fl.evaluate(line, table), fl.evaluate(line, [[500], [700]]))
    with pytest.raises(fl.FuzzyLabError, match=r"in kg, but .* in mm"):
        fl.predict(line, {"depth (kg)": [1]})


def test_measured_points_are_in_the_models_units(line):
    found = observations_of(line, IN_OTHER_UNITS)
    assert_allclose(np.sort(found.settings[:, 0]), DEPTH)
    assert_allclose(found.measured, found.settings / 10)


def test_a_search_finds_names_without_units_and_refuses_other_units(line):
    found = fl.search_target(line, "Removal", low=30, inputs={"depth": (100, 400)})
    assert 300 <= found.best["depth"][0] <= 400
    with pytest.raises(fl.FuzzyLabError, match="in mm, not in cm"):
        fl.search_target(line, "removal", low=30, inputs={"depth (cm)": (10, 40)})


def test_a_source_of_a_formula_is_converted_first():
    table = Table({"depth": DEPTH, "y": DEPTH**2}, {"depth": "mm"})
    dataset = Dataset.of(table).with_formula("square", "depth^2")
    model = fl.train(dataset, "y", ["square"], method="linear").model
    assert_allclose(fl.predict(model, {"depth (cm)": [50]}), [[250_000]], rtol=0.01)


def test_text_in_an_input_has_a_status_of_its_own():
    for cells in (["<0.5", "3", "4", ""], ["<0.5", "<0.5", "<0.1", ""]):
        found = fl.predict_with_status(tipper(), {"service": cells, "food": [1] * 4})
        assert found.status_texts[[0, 3]].tolist() == ["input is not a number", "missing input"]


def test_a_trained_system_is_tuned_on_converted_rows():
    table = Table({"depth": DEPTH, "removal": DEPTH / 10}, {"depth": "mm", "removal": "%"})
    system = fl.train(table, "removal", method="anfis", epochs=1).model
    tuned = fl.train(IN_OTHER_UNITS, "removal", method="anfis", start=system, partition="system")
    assert_allclose(fl.predict(tuned.model, {"depth": [500]}), [[50]], rtol=0.01)
    assert matching_notes(system, Dataset.of(IN_OTHER_UNITS)) == [
        "'Depth (cm)' was converted from cm to mm.",
        "'removal' was converted from ppm to %.",
    ]


def meals(*names):
    rng = np.random.default_rng(0)
    return Dataset.of({name: rng.uniform(0, 10, 20) for name in names})


def names_matched(system, dataset):
    return match_columns(system, dataset)[1].names


def test_a_hand_made_system_finds_its_columns_in_any_order():
    dataset = meals("food (0-10)", "service (0-10)", "tip (%)")
    assert names_matched(tipper(), dataset) == ["service (0-10)", "food (0-10)", "tip (%)"]
    assert matching_notes(tipper(), dataset) == []


def test_a_match_by_position_is_announced_and_still_minds_units():
    dataset = meals("food", "waiter (s)", "tip")
    assert names_matched(tipper(), dataset) == ["waiter (s)", "food", "tip"]
    assert matching_notes(tipper(), dataset) == [
        "Matched by position, not by name: service is 'waiter (s)'."
    ]
    service, food = tipper().inputs
    timed = replace(tipper(), inputs=(replace(service, unit="min"), food))
    matched, encoding = match_columns(timed, dataset)
    assert encoding.names[0] == "waiter (min)"
    assert_allclose(matched.table["waiter (min)"], dataset.table["waiter (s)"] / 60)
    with pytest.raises(fl.FuzzyLabError, match="in kg, but 'service' is needed in min"):
        match_columns(timed, meals("food", "waiter (kg)", "tip"))


@pytest.mark.parametrize("targets", [["tip", "bill"], ["bill"]])
def test_a_chosen_target_is_never_dropped(targets):
    dataset = meals("bill", "service", "food", "tip").choosing(targets)
    with pytest.raises(fl.FuzzyLabError, match="no output for 'bill'"):
        fl.tune(tipper(), dataset)


def test_a_target_that_nobody_chose_gives_way_with_a_note():
    dataset = meals("tip", "service", "food")
    assert names_matched(tipper(), dataset) == ["service", "food", "tip"]
    assert "predicts 'tip', not 'food'" in matching_notes(tipper(), dataset)[0]


def test_test_and_checking_tables_are_converted():
    table = Table({"depth": DEPTH, "removal": DEPTH / 10}, {"depth": "mm", "removal": "%"})
    dataset = Dataset.of(table).with_test_table(IN_OTHER_UNITS)
    assert_allclose(dataset.table["depth"], np.tile(DEPTH, 2))
    assert "In the test table, 'Depth (cm)' was converted" in dataset.table.notes[0]
    fit = fl.train(table, method="anfis", epochs=2, check=IN_OTHER_UNITS)
    assert max(fit.history["check"]) < 1 and "from ppm to %" in " ".join(fit.notes)


def test_a_fit_and_a_simplification_tell_of_a_match_by_position():
    dataset = meals("food", "waiter", "tip")
    assert "service is 'waiter'" in " ".join(fl.tune(tipper(), dataset).verdict)
    assert "service is 'waiter'" in fl.simplify(tipper(), dataset).notes[0]
