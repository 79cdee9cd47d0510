from dataclasses import replace

import numpy as np
import pytest
from driving import choose, click, press, settle, show, type_into
from systems import constants_beyond_their_range, random_system, sugeno_grid, tipper

from fuzzylab.model import (
    Activation,
    Defuzzifier,
    Encoding,
    Layer,
    Lower,
    Network,
    NumberFeature,
    Scaling,
    Target,
    Variable,
)
from fuzzylab.model.places import Selection, Side
from fuzzylab.ui.properties.panel import PropertiesPanel

TIP, USUAL = Selection(Side.OUTPUT, 0), Selection(Side.OUTPUT, 0, 1)


@pytest.fixture
def showing(qtbot, workspace):
    def start(model, place):
        workspace.add_model(model).select(place)
        return show(qtbot, PropertiesPanel(workspace), 260, 900)

    return start


def test_methods_name_and_description_are_edited(showing):
    panel = showing(tipper(), Selection())
    type_into(panel.model.name, "gratuity")
    choose(panel.model.methods["defuzzifier"], "Bisector")
    type_into(panel.model.resolution, "501")
    type_into(panel.model.description, "Two\nlines", enter=False)
    press(panel.model.description, "Tab")
    changes = {"name": "gratuity", "resolution": 501, "description": "Two\nlines"}
    assert panel.system == replace(tipper(), defuzzifier=Defuzzifier.BISECTOR, **changes)
    click(panel.model.exact)
    assert panel.system.resolution is None


def test_a_description_being_typed_survives_a_change_of_model(showing, workspace):
    panel = showing(tipper(), Selection())
    type_into(panel.model.description, "Draft", enter=False)
    workspace.add_model(sugeno_grid())
    settle()
    assert [document.value.description for document in workspace.models] == ["Draft", ""]


def test_the_ends_of_a_range_can_be_typed_in_any_order(showing):
    panel = showing(tipper(), TIP)
    type_into(panel.variable.low, "150")
    assert panel.variable.low.error.isVisible() and panel.system == tipper()
    type_into(panel.variable.high, "450")
    settle()
    assert panel.system.outputs[0].terms[1].parameters == (250, 300, 350)
    assert not panel.variable.low.error.isVisible()
    click(panel.variable.rescale)
    type_into(panel.variable.low, "0")
    assert (panel.system.outputs[0].low, panel.system.outputs[0].terms[1].parameters[0]) == (0, 250)


def test_unit_and_fallback_are_set_and_cleared(showing):
    panel = showing(tipper(), TIP)
    type_into(panel.variable.unit, "%")
    type_into(panel.variable.fallback, "12,5")
    assert (panel.system.outputs[0].title, panel.system.outputs[0].fallback) == ("tip (%)", 12.5)
    type_into(panel.variable.fallback, "")
    assert panel.system.outputs[0].fallback is None


def test_a_term_is_edited_and_errors_stay_beside_their_field(showing):
    panel = showing(tipper(), USUAL)
    type_into(panel.term.name, "small")
    assert "in use" in panel.term.name.error.text()
    type_into(panel.term.parameters[1], "40")
    assert "left to right" in panel.term.parameters[1].error.text()
    type_into(panel.term.parameters[2], "50")
    choose(panel.term.shape, "Rectangle")
    assert panel.system.outputs[0].terms[1].parameters == (25, 45)
    panel.document.select(replace(USUAL, term=2))
    settle()
    assert (panel.term.name.editor.text(), panel.term.name.error.text()) == ("generous", "")


def test_type2_is_switched_on_and_its_lower_function_typed(showing):
    panel = showing(tipper(), USUAL)
    choose(panel.model.type2, "Interval type-2")
    type_into(panel.term.lower_fields["scale"], "0.7")
    assert panel.system.outputs[0].terms[1].lower == Lower(0.7)
    choose(panel.model.type2, "Type-1")
    assert panel.system == tipper()


def test_a_consequent_is_edited(showing):
    panel = showing(sugeno_grid(2, 2), USUAL)
    type_into(panel.term.slopes, "1")
    assert "slope per input" in panel.term.slopes.error.text()
    type_into(panel.term.slopes, "1 2")
    assert panel.system.outputs[0].consequents[1].slopes == (1, 2)
    choose(panel.term.linear, "Constant")
    assert panel.system.outputs[0].consequents[1].slopes == ()


def test_a_trained_networks_lower_bound_is_shown_and_removed(showing):
    encoding = Encoding((NumberFeature("x"),), (Target("y", low=0.0),))
    layers, scalings = (Layer(((1.0,),), (0.0,), Activation.LINEAR),), (Scaling(0, 1),)
    variables = (Variable("x", 0, 1),), (Variable("y", 0, 1),)
    panel = showing(
        Network("net", *variables, layers, scalings, scalings, encoding=encoding), Selection()
    )
    bound = panel.variable.bounds["low"]
    assert bound.isVisible() and bound.editor.text() == "0"
    type_into(bound, "")
    assert panel.document.value.encoding.targets == (Target("y"),)


def test_showing_and_tabbing_through_any_term_edits_nothing(showing, workspace):
    panel = showing(tipper(), Selection())
    for seed in range(4):
        document = workspace.add_model(random_system(np.random.default_rng(seed), type2=seed % 2))
        for side in Side:
            document.select(Selection(side, 0, 0))
            settle()
            for _ in range(8):
                press(panel, "Tab")
        assert document.undo_stack.count() == 0


def test_widening_a_range_to_take_in_its_constants_leaves_them_alone(showing):
    system = constants_beyond_their_range()
    panel = showing(system, TIP)
    type_into(panel.variable.high, "200")
    assert panel.system.outputs[0] == replace(system.outputs[0], high=200)
