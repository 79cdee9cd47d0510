import numpy as np
import pytest
from driving import (
    answering,
    button,
    choose,
    click,
    dismiss_errors,
    double_click,
    press,
    settle,
    show,
    trigger,
    type_into,
)
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import fuzzylab as fl
from fuzzylab.data import as_table
from fuzzylab.data.dataset import Dataset, Role
from fuzzylab.data.splits import Split, SplitKind
from fuzzylab.ui.data import table_view
from fuzzylab.ui.data.column_table import HIGH, LOW, NAME, ROLE, SUMMARY
from fuzzylab.ui.data.panel import DataPanel
from fuzzylab.ui.data.table_view import TableView

DATA = {
    "grass": ["Cow", "<b>"] * 5,
    "depth": [150, 150, 250, 250, 250] * 2,
    "inflow": np.arange(100.0, 1100, 100),
    "outflow": [1, 2, 3, 4, 5, 6, 7, 8, "<9", 10],
}


@pytest.fixture
def empty(qtbot, workspace):
    return show(qtbot, DataPanel(workspace))


@pytest.fixture
def panel(empty, workspace):
    workspace.add_dataset(Dataset.of(DATA, "runs"))
    settle()
    return empty


def cell(view, row, column):
    return view.visualRect(view.model().index(row, column)).center()


def open_tab(panel, position):
    click(panel.tabs.tabBar(), panel.tabs.tabBar().tabRect(position).center())
    settle()


def pick(panel, row, field, text):
    click(panel.columns, cell(panel.columns, row, field))
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == text)
    click(menu, menu.actionGeometry(action).center())
    settle()


def retype(view, row, column, text):
    double_click(view, cell(view, row, column))
    type_into(view.indexWidget(view.model().index(row, column)), text)
    settle()


def importing(dialog):
    settle()
    click(dialog.import_button)


def test_the_preview_shows_what_was_understood_and_takes_corrections(empty, workspace, tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text("Trial\nx;y\n1,5;-999\n2;<3\n4;5\n")

    def correct(dialog):
        settle()
        assert (dialog.choices["delimiter"].currentText(), dialog.header.value) == ("Semicolon", 2)
        assert "'<3' in row 2" in dialog.notes.label.text()
        type_into(dialog.header, "40")
        settle()
        assert "row 40" in dialog.error.text() and not dialog.import_button.isEnabled()
        type_into(dialog.header, "2")
        type_into(dialog.missing, "-999")
        importing(dialog)

    with answering(path, correct):
        click(button(empty, "Import data"))
    assert workspace.current_data.value.table == as_table({"x": [1.5, 2, 4], "y": [None, None, 5]})


def test_pasting_and_cancelling(empty, workspace):
    QApplication.clipboard().setText("")
    click(button(empty, "Paste"))
    assert "no table on the clipboard" in dismiss_errors()[0]
    QApplication.clipboard().setText("x\ty\n1\t2\n3\t4\n")
    with answering("Cancel"):
        click(button(empty, "Paste"))
    assert not workspace.datasets
    with answering(importing):
        click(button(empty, "Paste"))
    assert workspace.current_data.value.table["y"].tolist() == [2, 4]


def test_roles_bounds_and_names_are_undoable(panel):
    first = panel.data.value
    assert "7 to train, 2 to test, 1 dropped" in panel.counts.text()
    assert "missing 'outflow': 9" in panel.notes.label.text()
    pick(panel, 1, ROLE, "Ignored")
    retype(panel.columns, 3, LOW, "")
    retype(panel.columns, 3, HIGH, "12,5")
    retype(panel.columns, 3, NAME, "out")
    target = panel.data.value.column("out")
    assert (target.low, target.high, panel.data.value.column("depth").role) == (
        None,
        12.5,
        Role.IGNORED,
    )
    pick(panel, 0, ROLE, "Target")
    assert panel.data.value.targets == (panel.data.value.class_target,)
    assert panel.data.undo_stack.count() == 5
    panel.data.undo_stack.setIndex(0)
    assert panel.data.value == first


def test_a_computed_column_and_its_grouped_bars(panel):
    def fill(dialog):
        type_into(dialog.name, "removal", enter=False)
        type_into(dialog.formula, "log10(inflow / out)")
        assert "no column 'out'" in dialog.error.text()
        type_into(dialog.formula, "log10(inflow / outflow)", enter=False)
        assert "First values: 2, 2" in dialog.values.text()
        click(button(dialog, "Add"))

    with answering(fill):
        click(button(panel, "Computed column"))
    settle()
    assert "= log10(inflow / outflow)" in panel.columns.model().index(4, SUMMARY).data()
    open_tab(panel, 2)
    charts = panel.charts
    for choice, label in zip(
        (charts.kind, charts.value, charts.across, charts.colour),
        ("Bars of means", "removal", "depth", "grass"),
        strict=True,
    ):
        choose(choice, label)
    settle()
    assert panel.figure().labels == ("150", "250")
    assert_allclose([bars.values for bars in panel.figure().bars], 2)


def test_a_dropped_row_is_found_and_corrected(panel):
    open_tab(panel, 1)
    choose(panel.row_set, "Dropped rows")
    settle()
    assert (panel.rows.model().rowCount(), panel.rows.model().index(0, 3).data()) == (1, "<9")
    retype(panel.rows, 0, 3, "4.5")
    assert panel.data.value.table["outflow"][8] == 4.5
    assert panel.rows.model().rowCount() == 0 and panel.notes.isHidden()


def test_splits(panel, tmp_path):
    open_tab(panel, 3)
    type_into(panel.split.share, "50")
    choose(panel.split.kind, "By group")
    assert panel.data.value.split == Split(SplitKind.GROUP, 0.5, column="grass")
    path = tmp_path / "later.csv"
    path.write_text("grass,depth,inflow,outflow\nCow,150,300,2\n")
    with answering(path, importing):
        choose(panel.split.kind, "From a separate file")
    settle()
    assert "9 to train, 1 to test" in panel.counts.text()


def test_sorting_copying_and_saving(qtbot, tmp_path):
    view = show(qtbot, TableView())
    view.show_table(as_table({"g": ["=a", "b", "c"], "y": [3, 1, 1 / 3]}))
    header = view.horizontalHeader()
    QTest.mouseClick(
        header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(header.sectionPosition(1) + 20, 8)
    )
    click(view, cell(view, 0, 1))
    press(view, "Ctrl+C")
    assert QApplication.clipboard().text() == f"{1 / 3}\n"
    press(view, "Ctrl+A")
    press(view, "Ctrl+C")
    assert QApplication.clipboard().text() == f"g\ty\nc\t{1 / 3}\nb\t1\n'=a\t3\n"
    with answering(tmp_path / "out.xlsx"):
        trigger(view, "Save table")
    assert fl.read_table(tmp_path / "out.xlsx")["g"].tolist() == ["c", "b", "=a"]


def test_a_long_table_is_asked_only_about_the_cells_in_sight(qtbot, monkeypatch):
    calls, flags = [], table_view._Cells.flags
    monkeypatch.setattr(table_view._Cells, "flags", lambda *a: calls.append(1) or flags(*a))
    view = show(qtbot, TableView())
    view.show_table(as_table({"x": np.arange(100_000), "y": np.arange(100_000)}))
    press(view, "Ctrl+A")
    view.grab()
    assert 0 < len(calls) < 5000
