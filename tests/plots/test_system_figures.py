from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QFontMetricsF
from systems import clustered_sugeno, pd_controller, random_system, sugeno_grid

from fuzzylab.model import System, Term, Variable
from fuzzylab.model.edits.variables import add_variable
from fuzzylab.model.places import Side
from fuzzylab.plots.export import figure_svg
from fuzzylab.plots.system_diagram import SystemFigure
from fuzzylab.plots.term_outlines import consequent_levels, outline_of
from fuzzylab.plots.terms import TermsFigure

pytestmark = pytest.mark.usefixtures("qapp")


def metrics():
    font = QFont()
    font.setPixelSize(12)
    return QFontMetricsF(font)


def test_21_inputs_and_7_outputs_fit_without_overlap():
    system = System("wide")
    for side in [Side.INPUT] * 21 + [Side.OUTPUT] * 7:
        system = add_variable(system, side)
    area = QRectF(0, 0, 840, 540)
    cards = SystemFigure(system).layout(area, metrics()).cards.values()
    assert len(cards) == 29
    assert all(area.contains(card) and card.width() > 90 and card.height() > 45 for card in cards)
    assert not any(first.intersects(second) for first, second in combinations(cards, 2))


@pytest.mark.parametrize("variable", [pd_controller(25).inputs[0], clustered_sugeno(40).inputs[0]])
def test_term_names_never_overlap_and_the_selected_one_shows(variable):
    figure = TermsFigure(variable, selected=20)
    names = figure.name_boxes(figure.frame(QRectF(0, 0, 420, 300), metrics()), metrics())
    assert 20 in names
    assert not any(a.intersects(b) for (a, _), (b, _) in combinations(names.values(), 2))


def test_a_vertical_flank_is_drawn_vertical():
    outline = outline_of(Term("t", "trimf", (0.0, 0.0, 1.0)), -1.0, 1.0)
    points = {(round(point.x(), 9), round(point.y(), 9)) for point in outline.upper.toList()}
    assert points == {(0.5, 0), (0.5, 1), (1, 0)}


def test_linear_consequents_stand_at_their_values():
    consequents = sugeno_grid(2, 2).outputs[0].consequents
    expected = [c.offset + 2 * c.slopes[0] - c.slopes[1] for c in consequents]
    assert consequent_levels(consequents, (2.0, -1.0)) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_any_system_exports_with_its_names(seed):
    system = random_system(np.random.default_rng(seed), type2=seed % 2)
    assert b">x1<" in bytes(figure_svg(SystemFigure(system)))
    for variable in (*system.inputs, *system.outputs, Variable("flat", 2.0, 2.0)):
        figure = TermsFigure(variable, probe=variable.middle)
        assert f">{variable.name}<".encode() in bytes(figure_svg(figure))
