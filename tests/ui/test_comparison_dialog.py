import pytest
from driving import (
    activate,
    button,
    choose,
    click,
    double_click,
    settle,
    show,
    trigger,
    type_into,
    wait_until,
)
from modelling import cell_centre, click_family, curved_data, open_details, run, untick_family
from PySide6.QtWidgets import QWidget

from fuzzylab.study import default_sweep
from fuzzylab.ui.training.compare_dialog import open_comparison


@pytest.fixture
def dialog(qtbot, workspace):
    workspace.add_dataset(curved_data())
    parent = show(qtbot, QWidget())
    dialog = open_comparison(workspace, parent)
    activate(dialog)
    settle()
    yield dialog


def keep_only_linear(dialog):
    for method in ("auto", "anfis", "fbnn"):
        untick_family(dialog, method)


def test_it_starts_with_the_default_sweep(dialog):
    assert dialog.sweep.recipes == list(default_sweep(curved_data()))
    assert "36 to compare" in dialog.plan["model"].text()


def test_an_option_changes_for_a_whole_method_and_what_varies_stays(dialog):
    fields = click_family(dialog, "anfis")
    assert fields["shape"].value is None
    choose(fields["optimizer"], "Hybrid learning")
    settle()
    grids = [recipe for recipe in dialog.sweep.recipes if recipe.method == "anfis"]
    assert {recipe.options.optimizer for recipe in grids} == {"hybrid"}
    assert len({(recipe.options.shape, recipe.options.consequent) for recipe in grids}) == 16

    click(button(dialog, "Duplicate"))
    type_into(fields["mfs"], "2")
    settle()
    assert "32 ANFIS" in dialog.plan["model"].text()
    click(button(dialog, "Reset"))
    settle()
    assert dialog.sweep.recipes == list(default_sweep(curved_data()))


def test_a_changed_sweep_survives_a_change_of_data(dialog):
    keep_only_linear(dialog)
    choose(dialog.target, "a")
    settle()
    assert [recipe.method for recipe in dialog.sweep.recipes] == ["linear"]


def test_nothing_ticked_is_said_so(dialog, workspace):
    keep_only_linear(dialog)
    untick_family(dialog, "linear")
    click(dialog.start_button)
    settle()
    assert "at least one candidate" in dialog.error.text() and not workspace.runs


def test_a_failed_candidate_is_listed_with_its_cause(dialog):
    keep_only_linear(dialog)
    trigger(dialog, "ANFIS")
    type_into(dialog.sweep.form.fields["mfs"], "900")
    open_details(dialog, "Split")
    type_into(dialog.folds, "3")
    settle()
    assert "1 cannot be trained" in dialog.warning.text()
    linear, grid = run(dialog).entries
    assert len(linear.fold_errors) == 3 and "810,000 rules" in grid.failure


def test_rows_open_while_it_runs_and_stop_keeps_them(dialog, workspace):
    keep_only_linear(dialog)
    trigger(dialog, "ANFIS")
    click(dialog.sweep.form.fields["matlab"])
    type_into(dialog.sweep.form.fields["epochs"], "90000")
    click(dialog.start_button)
    wait_until(lambda: dialog.board.entries)
    double_click(dialog.board, cell_centre(dialog.board, 0))
    assert workspace.current_model.value.name == "Linear"
    click(button(dialog, "Stop"))
    settle()
    board = workspace.current_result
    assert ([entry.title for entry in board.entries], board.planned) == (["Linear"], 2)
