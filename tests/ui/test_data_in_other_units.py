from dataclasses import replace

from driving import press, settle, show
from numpy.testing import assert_allclose
from PySide6.QtWidgets import QWidget
from systems import tipper

from fuzzylab.data import table_from_text
from fuzzylab.data.dataset import Dataset
from fuzzylab.model import IDENTITY, NumberFeature
from fuzzylab.ui.rule_viewer.row_stepper import RowStepper
from fuzzylab.ui.term_editor.data_columns import DataColumns


def stepped(qtbot, workspace, model, text):
    workspace.add_model(model)
    workspace.add_dataset(Dataset.of(table_from_text(text)))
    stepper = show(qtbot, RowStepper(workspace, QWidget()))
    stepper.refresh()
    press(stepper.row, "Up")
    settle()
    return workspace.current_model.probe, stepper.note.text()


def test_the_row_stepper_converts(qtbot, workspace):
    service, food = tipper().inputs
    model = replace(tipper(), inputs=(replace(service, unit="min"), food))
    probe, note = stepped(qtbot, workspace, model, "food,service (h),tip (%)\n8,0.05,12\n1,0.1,9\n")
    assert_allclose(probe, [3, 8])
    assert "from h to min" in note and "tip = 12" in note


def test_the_row_stepper_announces_a_match_by_position(qtbot, workspace):
    probe, note = stepped(qtbot, workspace, tipper(), "3,8,12\n7,1,9\n")
    assert probe == (3, 8) and "food is 'column 2'" in note


def test_a_histogram_is_of_converted_values_or_of_none():
    data = DataColumns(Dataset.of({"Depth (cm)": [5.0] * 9, "y": range(9)}))
    assert set(data.values(data.matching(NumberFeature("depth"), "mm"), IDENTITY)) == {50}
    assert data.matching(NumberFeature("depth")) == "Depth (cm)"
    assert data.matching(NumberFeature("depth"), "kg") is None
