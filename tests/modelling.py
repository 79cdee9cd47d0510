"""Steps in the training and comparison dialogs, and small data to take them with."""

import numpy as np
from driving import PLAIN, activate, answering, button, choose, click, press, settle

from fuzzylab.data.dataset import Dataset
from fuzzylab.ui.workspace import View


def curved_data(seed=0):
    a, b, noise = np.random.default_rng(seed).random((3, 50))
    return Dataset.of({"a": a, "b": b, "y": 1 + np.sin(3 * a) * b + 0.05 * noise}, "curved")


def click_tab(tabs, title):
    titles = [tabs.tabText(index) for index in range(tabs.count())]
    assert title in titles
    click(tabs, tabs.tabRect(titles.index(title)).center())
    settle()


def open_details(dialog, title):
    if not dialog.details.isVisible():
        click(dialog.details_button)
    click_tab(dialog.details.tabBar(), title)


def choose_method(dialog, title):
    open_details(dialog, "Method")
    choose(dialog.form.fields["method"], title)


def tick(view, index):
    view.scrollTo(index)
    cell = view.visualRect(index)
    click(view, (cell.left() + 9, cell.center().y()))


def click_family(dialog, method):
    """Select every candidate of one method in a comparison."""
    open_details(dialog, "Method")
    tree = dialog.sweep.tree
    click(tree, tree.visualItemRect(dialog.sweep.families[method]).center())
    return dialog.sweep.form.fields


def untick_family(dialog, method):
    open_details(dialog, "Method")
    tick(dialog.sweep.tree, dialog.sweep.tree.indexFromItem(dialog.sweep.families[method]))


def click_row(view, row, modifiers=PLAIN):
    click(view, cell_centre(view, row), modifiers)
    settle()


def cell_centre(view, row, column=1):
    index = view.model().index(row, column)
    view.scrollTo(index)
    return view.visualRect(index).center()


def click_heading(view, name):
    header, column = view.horizontalHeader(), view.table.names.index(name)
    view.scrollTo(view.model().index(0, column))
    click(header, (header.sectionViewportPosition(column) + 12, header.height() / 2))
    settle()


def go_to(window, view):
    press(window, f"Ctrl+{list(View).index(view) + 1}")
    settle()
    return window.area.slots[view].panel


def import_data(window, path):
    with answering(path, accept_preview):
        click(button(window, "Import Data"))
    settle()


def accept_preview(preview):
    settle()
    click(button(preview, "Import"))


def open_dialog(window, text, kind):
    click(button(window, text))
    dialog = window.findChild(kind)
    activate(dialog)
    settle()
    return dialog


def run(dialog):
    click(dialog.start_button)
    settle()
    assert not dialog.error.text()
    return dialog.workspace.current_result
