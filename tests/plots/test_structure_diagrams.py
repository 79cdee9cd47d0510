import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from modelling import curved_data
from systems import clustered_sugeno, scattered_sugeno, sugeno_grid

import fuzzylab as fl
from fuzzylab.plots.anfis_diagram import AnfisFigure
from fuzzylab.plots.export import figure_svg
from fuzzylab.plots.network_diagram import NetworkFigure

pytestmark = pytest.mark.usefixtures("qapp")


def words(figure, size=(800, 500)):
    drawing = ElementTree.fromstring(figure_svg(figure, size))
    return [node.text.strip() for node in drawing.iter("{http://www.w3.org/2000/svg}text")]


def test_a_small_anfis_is_drawn_whole():
    system = sugeno_grid(2, 3)
    shown = words(AnfisFigure(system))
    assert [shown.count(symbol) for symbol in "ΠNfΣ"] == [9, 9, 9, 1]
    assert {f"Layer {layer}" for layer in range(1, 6)} <= set(shown)
    assert {term.name for term in system.inputs[0].terms} <= set(shown)


def test_hundreds_of_rules_are_sampled_and_counted():
    system = scattered_sugeno()
    shown = words(AnfisFigure(system))
    drawn = int(re.search(r"Rules: 575, of which (\d+) are drawn", shown[-1])[1])
    assert 8 < drawn == shown.count("Π") <= 16
    assert {variable.name for variable in system.inputs} <= set(shown)


@pytest.mark.parametrize("size", [(32, 32), (340, 300), (2000, 200)])
def test_unfinished_and_wide_systems_draw_at_any_size(size):
    wide = clustered_sugeno(rules=40, inputs=60)
    for system in (wide, replace(wide, rules=()), replace(wide, rules=(), inputs=(), outputs=())):
        assert figure_svg(AnfisFigure(system), size).startswith(b"<?xml")


def test_a_network_names_its_layers_and_variables():
    data = curved_data().table
    data = {"<b>a": data["a"], "soil": np.where(data["b"] > 0.5, "sand", "clay"), "y": data["y"]}
    options = {"hidden": (70, 2), "activation": "sigmoid", "epochs": 1, "restarts": 1}
    shown = words(NetworkFigure(fl.train(data, method="fbnn", **options).model))
    assert {"<b>a", "soil=sand", "soil=clay", "y", "70 sigmoid", "2 sigmoid", "1 linear"} <= set(
        shown
    )
