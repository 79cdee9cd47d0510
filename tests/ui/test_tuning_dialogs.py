from dataclasses import replace

import numpy as np
import pytest
from driving import activate, button, choose, click, press, settle, trigger, type_into, wait_until
from systems import rule, sample_rows, tipper

import fuzzylab as fl
from fuzzylab.data.dataset import Dataset
from fuzzylab.model.edits.rules import add_rules
from fuzzylab.ui.tuning.dialog import TuningDialog
from fuzzylab.ui.tuning.simplify import SimplifyDialog


def tips(names=("service", "food", "tip")):
    x = sample_rows(tipper(), 80)
    columns = np.hstack((x, fl.evaluate(tipper(), x) + 2)).T
    return Dataset.of(dict(zip(names, columns, strict=True)), "tips")


def opened(window, kind, command):
    settle()
    trigger(window, command)
    dialog = window.findChild(kind)
    activate(dialog)
    settle()
    return dialog


@pytest.fixture
def tuning(window, workspace):
    workspace.add_dataset(tips())
    workspace.add_model(tipper())
    dialog = opened(window, TuningDialog, "Tune to Data")
    click(button(dialog, "Details"))
    return dialog


def test_tuning_is_one_undo_step_and_leaves_alone_what_is_not_free(tuning, window, workspace):
    document = workspace.current_model
    click(tuning.form.fields["free"].boxes["inputs"])
    type_into(tuning.form.fields["epochs"], "3")
    tuning.details.setCurrentIndex(1)
    tuning.locks.setCurrentIndex(tuning.locks.model().index(3, 0))
    press(tuning.locks, "Space")
    click(tuning.start_button)
    settle()
    assert (document.value.inputs, document.value.rules) == (tipper().inputs, tipper().rules)
    assert workspace.current_result.test.metrics[0].rmse < 1
    assert len(tuning.curve.curves["train"]) == 4
    press(window, "Ctrl+Z")
    assert document.value == tipper()


def test_stop_keeps_the_gains_and_never_overwrites_an_edit(tuning, workspace):
    document = workspace.current_model
    choose(tuning.form.fields["optimizer"], "Differential evolution")
    type_into(tuning.form.fields["epochs"], "100000")
    click(tuning.start_button)
    wait_until(lambda: len(tuning.curve.curves.get("train", ())) > 3)
    document.apply("Rename", edited := replace(tipper(), name="mine"))
    click(tuning.job_bar.stop_button)
    settle()
    assert document.value == edited
    assert workspace.models[-1].value == workspace.current_result.model
    assert workspace.current_result.train.metrics[0].rmse < 2


def test_columns_that_do_not_match_are_explained(tuning, workspace):
    workspace.add_dataset(tips(("a", "b", "c")))
    settle()
    assert "service is 'a', food is 'b', tip is 'c'" in tuning.summary.text()
    workspace.add_dataset(Dataset.of({"a": [1, 2, 3, 4], "b": [2, 1, 5, 3]}))
    settle()
    assert "needs the input columns service, food" in tuning.error.text()


def test_simplify_previews_follows_edits_and_undoes(window, workspace):
    workspace.add_dataset(tips())
    document = workspace.add_model(tipper())
    dialog = opened(window, SimplifyDialog, "Simplify")
    assert "nothing to merge or drop" in dialog.summary.text()
    assert not dialog.apply_button.isEnabled()
    document.apply("Add", wordy := add_rules(tipper(), [rule([2, 0], [2], 0.5)]))
    choose(dialog.data, "The rows of tips")
    settle()
    assert dialog.changes.item(0).text().startswith("Drop rule 4: If (service is good)")
    assert [dialog.comparison.topLevelItem(2).text(k) for k in range(3)] == [
        "RMSE of tip",
        "2",
        "2",
    ]
    click(dialog.apply_button)
    assert document.value == tipper()
    press(window, "Ctrl+Z")
    assert document.value == wordy
