"""The list of shortcuts, and what this program is."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QMessageBox,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from fuzzylab.version import VERSION


def show_shortcuts(parent: QWidget, groups: Mapping[str, Iterable[QAction]]) -> None:
    tree = QTreeWidget(columnCount=2)
    tree.setHeaderHidden(True)
    bold = tree.font()
    bold.setBold(True)
    for title, actions in groups.items():
        rows = {
            (
                action.iconText(),
                action.shortcut().toString(QKeySequence.SequenceFormat.NativeText),
            ): 0
            for action in actions
            if not action.shortcut().isEmpty()
        }
        if rows:
            group = QTreeWidgetItem(tree, [title])
            group.setFont(0, bold)
            group.addChildren([QTreeWidgetItem(row) for row in rows])
    tree.expandAll()
    tree.setColumnWidth(0, 320)
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keyboard Shortcuts")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(tree)
    layout.addWidget(buttons)
    dialog.resize(520, 600)
    dialog.show()


def show_about(parent: QWidget) -> None:
    QMessageBox.about(
        parent,
        "About FuzzyLab",
        f"<h3>FuzzyLab {VERSION}</h3>"
        "<p>Design, inspect and train fuzzy systems.</p>"
        f"<p>Free software under the MIT licence. It uses Qt {qVersion()} and PySide under the "
        "LGPL, version 3, and the Material Design Icons. An installed copy lists every licence "
        "in THIRD-PARTY-NOTICES.txt, beside the program.</p>",
    )
