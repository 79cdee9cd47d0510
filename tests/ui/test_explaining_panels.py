from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from driving import button, click, double_click, drag, press, settle, trigger, wait_until
from modelling import click_tab
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from systems import random_network, tipper

import fuzzylab as fl
from fuzzylab.data.dataset import Dataset
from fuzzylab.learning.preparation.samples import Alternative
from fuzzylab.ui.shell import snapshots
from fuzzylab.ui.workspace import View, Workspace


@cache
def study():
    rng = np.random.default_rng(0)
    depth, flow = rng.uniform(0, 10, (2, 700))
    outlet = rng.choice(["Upper", "Lower"], 700)
    y = 8 * (depth > 4) + np.sin(flow) + 3 * (outlet == "Upper") + rng.normal(0, 0.3, 700) - 5
    dataset = Dataset.of({"depth": depth, "flow": flow, "outlet": outlet, "y": y})
    return dataset, fl.train(dataset, "y", method="rules", max_rules=5)


def opened(window, view, fit=None):
    dataset, fit = study()[0], fit or study()[1]
    window.workspace.add_model(fit.model)
    window.workspace.add_result(fit, window.workspace.add_dataset(dataset))
    return go_to(window, view)


def go_to(window, view):
    window.workspace.go_to(view)
    settle()
    return window.panel(view)


def double_click_row(view, position):
    double_click(view, view.visualRect(view.model().index(position, 0)).center())


def wait_for_step(panel):
    wait_until(lambda: not panel.sizes.worker.is_running)
    settle()


def test_the_words_count_training_rows_and_copy_in_both_forms(window):
    panel = opened(window, View.WORDS)
    assert (
        "outlet is " in panel.page.toPlainText() and "out of 560 rows" in panel.page.toPlainText()
    )
    trigger(panel, "Copy")
    copied = QApplication.clipboard().mimeData()
    assert copied.text() == str(panel.description) and "<table" in copied.html()


def test_the_words_follow_edits_and_open_data(window, workspace):
    document = workspace.add_model(tipper())
    panel = go_to(window, View.WORDS)
    assert "based on" not in panel.page.toPlainText()
    workspace.add_dataset(Dataset.of({v.name: np.arange(10.0) for v in tipper().inputs}))
    document.apply("Delete", replace(tipper(), rules=tipper().rules[:2]))
    settle()
    assert panel.page.toPlainText().count("based on") == 2


def test_a_summary_can_be_stopped_and_started_again(window, workspace):
    workspace.add_model(random_network())
    workspace.go_to(View.WORDS)
    panel = window.panel(View.WORDS)
    wait_until(lambda: panel.summariser.worker.is_running)
    QTest.mouseClick(button(panel, "Stop"), Qt.MouseButton.LeftButton)
    settle()
    assert panel.description is None and not panel.summariser.worker.is_running
    click(button(panel, "Summarise"))
    wait_until(lambda: panel.description is not None)
    assert panel.page.toPlainText().startswith("This is a summary")
    assert go_to(window, View.PREDICT).figure().waterfall.caption.endswith("of the network.")


def test_the_slider_changes_the_result_and_its_model_in_one_undo_step(window, workspace):
    panel, first = opened(window, View.RESULTS), study()[1]
    workspace.mark_saved_as_project(None)
    document, slider = workspace.current_model, panel.sizes.slider
    before, points = slider.value(), panel.sizes.chart.points()
    start, end = ((points[k].x(), slider.height() / 2) for k in (before, 1))
    drag(slider, start, end)
    wait_for_step(panel)
    fit = workspace.current_result
    assert document.value == fit.model and fit.model.rule_count == 2
    assert panel.scores.table["RMSE"][1] > 1.5 * first.metrics["test"]["y"].rmse
    assert panel.verdict.text() == " ".join(fit.verdict) != " ".join(first.verdict)
    assert panel.sizes.price.text().startswith("1 plain rule: the cross-validated error is")
    assert document.undo_stack.count() == 1 and workspace.has_unsaved_runs
    press(window, "Ctrl+Z")
    settle()
    assert workspace.current_result is first and document.value == first.model
    assert slider.value() == before and not workspace.has_unsaved_runs


def test_the_chosen_size_is_saved_in_the_project(window, workspace, tmp_path):
    panel = opened(window, View.RESULTS)
    click(panel.sizes.chart, panel.sizes.chart.points()[2])
    wait_for_step(panel)
    fl.save_project(snapshots.project_of(workspace), tmp_path / "study.fisproj")
    other = Workspace()
    snapshots.add_project(other, fl.load_project(tmp_path / "study.fisproj"))
    assert other.current_result.model.rule_count == other.current_model.value.rule_count == 3
    assert len(other.current_result.alternatives) == len(study()[1].alternatives)


def test_the_slider_leaves_an_edited_model_alone(window, workspace):
    panel, document = opened(window, View.RESULTS), workspace.current_model
    document.apply("Edit", edited := replace(document.value, rules=document.value.rules[:2]))
    click(panel.sizes.chart, panel.sizes.chart.points()[2])
    wait_for_step(panel)
    assert document.value is edited and workspace.current_result.model.rule_count == 3


def test_plain_rules_and_a_smooth_model_are_offered_side_by_side(window, workspace):
    dataset, fit = study()
    smooth = fl.train(dataset, "y", method="anfis", epochs=1).model
    last = Alternative(smooth, 50, fit.alternatives[-1].error / 1.25)
    panel = opened(window, View.RESULTS, replace(fit, alternatives=(*fit.alternatives, last)))
    assert "more than with the smooth model" in panel.sizes.price.text()
    click(button(panel, "Smooth model"))
    wait_for_step(panel)
    assert workspace.current_model.value.rules == smooth.rules
    assert panel.sizes.price.text().endswith("It is not meant to be read.")
    click(panel.sizes.plain)
    wait_for_step(panel)
    assert workspace.current_model.value.defuzzifier == "wtsum"


def test_a_fit_with_one_size_has_no_slider(window):
    assert opened(window, View.RESULTS, fl.train(study()[0], method="linear")).sizes.isHidden()


def test_a_double_click_on_a_result_explains_that_row(window):
    pages = opened(window, View.RESULTS).pages
    click_tab(pages.tabs, "Rows")
    double_click_row(pages.table, 4)
    settle()
    found = window.panel(View.PREDICT).figure().waterfall
    assert window.area.active_view is View.PREDICT
    assert found.end == pytest.approx(pages.table.table["y predicted"][4])


def test_a_double_click_on_a_scored_row_explains_it(window, workspace):
    panel = opened(window, View.PREDICT)
    workspace.add_dataset(
        Dataset.of({"depth": [np.nan, 7.0], "flow": [1.0, 2.0], "outlet": ["Upper", "Lower"]})
    )
    click_tab(panel.tabs.tabBar(), "Table")
    wait_until(lambda: len(panel.table.view.table) == 2)
    double_click_row(panel.table.view, 0)
    assert "no usable value for depth" in window.statusBar().currentMessage()
    double_click_row(panel.table.view, 1)
    settle()
    assert panel.tabs.currentWidget() is panel.case
    assert panel.figure().waterfall.end == pytest.approx(panel.table.view.table["y"][1])


def test_a_classifier_shows_its_label_with_probabilities(window, workspace):
    dataset = study()[0].choosing("outlet")
    workspace.add_model(fl.train(dataset, method="linear").model)
    panel = go_to(window, View.PREDICT)
    card = panel.case.cards[0]
    assert card.value.text() in ("Upper", "Lower")
    assert f"% for {card.value.text()}, " in card.interval.text()
    assert panel.figure().waterfall.name == f"Odds of {card.value.text()}"
