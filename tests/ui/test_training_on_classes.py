import numpy as np
import pytest
from driving import activate, button, choose, click, settle, show
from modelling import choose_method
from PySide6.QtWidgets import QWidget

from fuzzylab.data.dataset import Dataset
from fuzzylab.ui.data.class_charts import class_relation
from fuzzylab.ui.training.dialog import open_training

A, B = np.random.default_rng(0).normal(size=(2, 60))
DATA = {"a": A, "b": B, "side": np.where(B > 0, "up", "down"), "fails": (A + B > 0) * 1.0}


@pytest.fixture
def dialog(workspace, qtbot):
    workspace.add_dataset(Dataset.of(DATA))
    parent = show(qtbot, QWidget())
    dialog = open_training(workspace, parent)
    activate(dialog)
    settle()
    yield dialog


def test_one_click_turns_codes_into_classes_and_undo_turns_them_back(dialog, workspace):
    assert "Do they stand for classes?" in dialog.question.text()
    click(button(dialog, "Treat them as classes"))
    settle()
    assert dialog.document.value.class_target.name == "fails"
    assert dialog.question.text() == "2 labels to tell apart: 0, 1"
    dialog.document.undo_stack.undo()
    settle()
    assert dialog.document.value.class_target is None
    choose(dialog.target, "a")
    settle()
    assert not dialog.question.isVisible() and not dialog.retype_button.isVisible()


def test_a_text_target_trains_a_classifier(dialog, workspace):
    choose(dialog.target, "side")
    settle()
    choose_method(dialog, "Wang-Mendel")
    settle()
    assert "holds classes" in dialog.error.text()
    choose_method(dialog, "Logistic")
    click(button(dialog, "Train"))
    settle()
    model = workspace.current_model.value
    assert (model.name, model.encoding.labels) == ("side Logistic", ("down", "up"))


def test_the_chart_of_a_category_counts_each_class():
    chart = class_relation(Dataset.of(DATA).with_type("fails", "category"), "side", "fails")
    failing = [np.sum((DATA["side"] == side) & (A + B > 0)) for side in ("down", "up")]
    assert list(chart.bars[1].values) == failing
