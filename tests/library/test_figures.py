import numpy as np
import pytest
from systems import tipper

import fuzzylab as fl

pytestmark = pytest.mark.usefixtures("qapp")
DEPTH, FLOW = np.random.default_rng(0).uniform(1, 5, (2, 40))
DATA = {"depth": DEPTH, "flow": FLOW, "removal": DEPTH / (DEPTH + FLOW)}


def drawn(figure, folder):
    fl.save_figure(figure, folder / "figure.svg")
    return (folder / "figure.svg").read_text("utf-8")


def test_figures_of_a_system_show_what_was_named(tmp_path):
    system = tipper()
    assert system.inputs[1].terms[0].name in drawn(fl.terms_figure(system, "food"), tmp_path)
    assert "service" in drawn(fl.model_figure(system), tmp_path)
    tip = f"{fl.evaluate(system, [3, 8])[0]:.4g}"
    assert tip in drawn(fl.rules_figure(system, {"food": 8, "service": 3}), tmp_path)
    for y, style in (("food", "relief"), ("food", "Map"), (None, "map")):
        figure = fl.surface_figure(fl.surface(system, "service", y, points=9), style)
        assert "service" in drawn(figure, tmp_path)


def test_figures_of_results_go_by_kind(tmp_path):
    fit = fl.train(DATA, method="linear")
    assert "Predicted against measured" in drawn(fl.result_figure(fit), tmp_path)
    assert "Residuals" in drawn(fl.result_figure(fit, "residuals"), tmp_path)
    assert "Input importance" in drawn(fl.result_figure(fit, "importance", data=DATA), tmp_path)
    with pytest.raises(fl.FuzzyLabError, match=r"no figure 'history'\. It has: fit, samples"):
        fl.result_figure(fit, "history")


def test_a_report_takes_the_data_as_it_was_given(tmp_path):
    path = fl.save_report(fl.train(DATA, method="linear"), DATA, tmp_path / "report.html")
    assert "Predicting removal" in path.read_text("utf-8")
