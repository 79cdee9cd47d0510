"""Turns the declared commands into menus and a toolbar, and keeps their state true."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu

from fuzzylab.errors import FuzzyLabError
from fuzzylab.ui.actions import LABELLED, TOOLBAR, Command, Menu
from fuzzylab.ui.shell.saving import finish_typing
from fuzzylab.ui.widgets.messages import show_error
from fuzzylab.ui.widgets.tools import PanelToolBar, tool_action


class Menus:
    """`actions` are keyed by their text, without its & and its ellipsis."""

    def __init__(self, window: QMainWindow, menus: Sequence[Menu]) -> None:
        self._window = window
        self.actions: dict[str, QAction] = {}
        self.by_title: dict[str, list[QAction]] = {}
        self._commands: dict[QAction, Command] = {}
        for declared in menus:
            menu = window.menuBar().addMenu(declared.text)
            menu.aboutToShow.connect(self.update)
            self._fill(menu, declared)
            self.by_title[declared.text.replace("&", "")] = menu.actions()
        self._add_toolbar()

    def update(self) -> None:
        for action, command in self._commands.items():
            action.setEnabled(bool(command.when()))
            action.setChecked(command.checked is not None and command.checked())

    def _fill(self, menu: QMenu, declared: Menu) -> None:
        if callable(declared.entries):
            menu.aboutToShow.connect(partial(self._refill, menu, declared.entries))
            return
        for entry in declared.entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Menu):
                self._fill(menu.addMenu(entry.text), entry)
            else:
                menu.addAction(self._action(entry))

    def _refill(self, menu: QMenu, commands: Callable[[], Sequence[Command]]) -> None:
        """Switches in such a menu exclude one another."""
        menu.clear()
        group = menu.findChild(QActionGroup) or QActionGroup(menu)
        for command in commands():
            action = menu.addAction(command.text, partial(self._run, command))
            group.addAction(action)
            action.setStatusTip(command.tip)
            action.setEnabled(bool(command.when()))
            action.setCheckable(command.checked is not None)
            action.setChecked(command.checked is not None and command.checked())

    def _action(self, command: Command) -> QAction:
        name = command.text.replace("&", "").rstrip("…")
        run, checkable = partial(self._run, command), command.checked is not None
        action = tool_action(
            self._window, command.text, command.icon, command.shortcut, command.tip, run, checkable
        )
        action.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        action.setIconText(name)
        action.setData(command.icon)
        self.actions[name], self._commands[action] = action, command
        return action

    def _run(self, command: Command) -> None:
        finish_typing()
        try:
            command.run()
        except FuzzyLabError as error:
            show_error(self._window, str(error))
        self.update()

    def _add_toolbar(self) -> None:
        toolbar = PanelToolBar()
        toolbar.setObjectName("main")
        toolbar.setMovable(False)
        toolbar.toggleViewAction().setVisible(False)
        for name in TOOLBAR:
            if name is None:
                toolbar.addSeparator()
            elif name in LABELLED:
                toolbar.add_labelled(self.actions[name])
            else:
                toolbar.addAction(self.actions[name])
        self._window.addToolBar(toolbar)
