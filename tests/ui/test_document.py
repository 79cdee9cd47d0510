from dataclasses import replace

import numpy as np
import pytest
from systems import tipper

import fuzzylab as fl
from fuzzylab.inference.uncertainty import is_supported
from fuzzylab.model.places import Selection
from fuzzylab.ui.document import ModelDocument


def named(name):
    return replace(tipper(), name=name)


def test_a_drag_is_one_step_and_a_cancelled_one_is_none():
    document = ModelDocument(tipper())
    for finish in (document.cancel, lambda: document.commit("Drag")):
        document.preview(named("a"))
        document.preview(named("b"))
        assert document.committed == tipper()
        finish()
    document.apply("Nothing", named("b"))
    assert (document.value, document.undo_stack.count()) == (named("b"), 1)


def test_a_refresh_cannot_edit():
    document, refusals = ModelDocument(tipper()), []

    def meddle():
        with pytest.raises(RuntimeError) as refusal:
            document.apply("Meddle", named("meddled"))
        refusals.append(refusal)

    document.changed.connect(meddle)
    document.apply("Rename", named("a"))
    assert refusals and document.value == named("a")


def test_selection_and_probe_stay_valid_when_an_input_goes():
    document = ModelDocument(tipper())
    document.select(Selection(variable=1, term=0, rules=(2,)))
    document.move_probe((1.0, 2.0))
    document.apply("Remove", replace(tipper(), inputs=tipper().inputs[1:], rules=()))
    assert (document.selection, document.probe) == (Selection(), (2.0,))


def test_the_probe_follows_inputs_that_change_places():
    document = ModelDocument(tipper())
    document.move_probe((1.0, 2.0))
    document.apply("Move", replace(tipper(), inputs=tipper().inputs[::-1], rules=()))
    assert document.probe == (2.0, 1.0)


def test_a_trained_model_is_first_probed_where_it_has_data():
    rng = np.random.default_rng(0)
    depth = np.repeat([0.0, 10.0], 30) + rng.uniform(size=60)
    columns = {"depth": depth, "flow": depth + rng.uniform(size=60), "soil": ["a", "b"] * 30}
    model = fl.train(columns | {"y": depth**2}, "y", method="linear").model
    probe = ModelDocument(model).probe_variables
    assert is_supported(model, np.array([probe]))[0] and not 1 < probe[0] < 10
    assert sorted(probe[2:]) == [0, 1]
