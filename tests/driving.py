"""Drive the window as a user does, with real mouse and key events."""

import time
import warnings
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMessageBox,
)

from fuzzylab.ui.widgets.waiting import WaitingBox
from fuzzylab.ui.worker import is_any_work_running

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
PATIENCE_SECONDS = 120


def wait_until(condition):
    """Unlike QTest.qWait, this lets worker threads run meanwhile."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        QApplication.processEvents()
        time.sleep(0.002)


def settle(widget=None):
    """Let refreshes, paints and background jobs finish, and also the delays inside `widget`."""

    def is_busy():
        timers = widget.findChildren(QTimer) if widget else ()
        return is_any_work_running() or any(t.isSingleShot() and t.isActive() for t in timers)

    for _ in range(3):
        wait_until(lambda: not is_busy())
        QApplication.processEvents()


def show(qtbot, widget, width=900, height=600):
    """Put a widget on the screen as the active window, to be closed after the test."""
    qtbot.addWidget(widget)
    widget.resize(width, height)
    widget.show()
    activate(widget)
    return widget


def activate(widget):
    window = widget.window()
    window.activateWindow()
    QApplication.processEvents()
    if not window.isActiveWindow():
        # With no window manager, a dialog that closes can leave no window active.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            QApplication.setActiveWindow(window)
    QApplication.processEvents()


def _point(point):
    return QPoint(*map(round, point)) if isinstance(point, tuple) else QPointF(point).toPoint()


def _surface(widget):
    return widget.viewport() if hasattr(widget, "viewport") else widget


def click(widget, point=None, modifiers=PLAIN):
    """A point is a QPoint, a QPointF or (x, y). In a scrolling view it is in the viewport."""
    widget = _surface(widget)
    where = widget.rect().center() if point is None else _point(point)
    if point is None and widget.inherits("QCheckBox") | widget.inherits("QRadioButton"):
        where.setX(7)
    QTest.mouseClick(widget, LEFT, modifiers, where)
    QApplication.processEvents()


def double_click(widget, point):
    click(widget, point)
    QTest.mouseDClick(_surface(widget), LEFT, PLAIN, _point(point))
    QTest.mouseRelease(_surface(widget), LEFT, PLAIN, _point(point))
    QApplication.processEvents()


def move(widget, point, buttons=Qt.MouseButton.NoButton, modifiers=PLAIN):
    widget, where = _surface(widget), QPointF(_point(point))
    none = Qt.MouseButton.NoButton
    event = QMouseEvent(
        QEvent.Type.MouseMove, where, widget.mapToGlobal(where), none, buttons, modifiers
    )
    QApplication.sendEvent(widget, event)
    QApplication.processEvents()


def drag(widget, start, end, steps=4, modifiers=PLAIN, release=True):
    start, end = _point(start), _point(end)
    QTest.mousePress(_surface(widget), LEFT, modifiers, start)
    for step in range(1, steps + 1):
        move(widget, QPointF(start) + QPointF(end - start) * (step / steps), LEFT, modifiers)
    if release:
        QTest.mouseRelease(_surface(widget), LEFT, modifiers, end)
    QApplication.processEvents()


def press(widget, keys):
    """Press keys such as "Ctrl+Z" or "Left" with the focus in `widget`; shortcuts work."""
    activate(widget)
    if not widget.isAncestorOf(QApplication.focusWidget()):
        widget.setFocus()
    combination = QKeySequence(keys)[0]
    target = QApplication.focusWidget() or widget
    QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
    QApplication.processEvents()


def type_into(field, text, enter=True):
    """Replace the text of a field, line edit or text editor."""
    editor = field.focusProxy() or field
    editor.setFocus()
    editor.selectAll()
    QTest.keyClick(editor, Qt.Key.Key_Delete)
    for character in text:
        if character == "\n":
            QTest.keyClick(editor, Qt.Key.Key_Return)
        elif character.isascii():
            QTest.keyClicks(editor, character)
        else:
            QTest.sendKeyEvent(QTest.KeyAction.Click, editor, Qt.Key.Key_unknown, character, PLAIN)
    if enter:
        QTest.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()


def choose(combo, label):
    """Pick an entry of a drop-down from its open list."""
    row = combo.findText(label)
    assert row >= 0, f"{label!r} is not among {[combo.itemText(k) for k in range(combo.count())]}"
    combo.showPopup()
    combo.view().setCurrentIndex(combo.model().index(row, 0))
    QTest.keyClick(combo.view(), Qt.Key.Key_Return)
    QApplication.processEvents()


def _caption(control):
    return control.text().replace("&", "").rstrip("…")


def button(parent, text):
    """The visible button with this text, toolbar buttons included."""
    visible = [each for each in parent.findChildren(QAbstractButton) if each.isVisible()]
    found = [each for each in visible if _caption(each) == text.rstrip("…")]
    assert found, f"no button {text!r} among {[_caption(each) for each in visible]}"
    return found[0]


def run_command(window, command_id):
    """Choose one of the main window's commands, whatever its wording."""
    action = window.menus.by_id[command_id]
    assert action.isEnabled(), f"{command_id} is disabled"
    action.trigger()
    QApplication.processEvents()


def trigger(parent, text):
    """Choose the menu or toolbar entry with this text, as a user reads it."""
    found = [each for each in parent.findChildren(QAction) if _caption(each) == text.rstrip("…")]
    enabled = [each for each in found if each.isEnabled()]
    assert enabled, f"{text!r} is disabled" if found else f"there is no action {text!r}"
    enabled[0].trigger()
    QApplication.processEvents()


@contextmanager
def answering(*answers):
    """Answer the modal dialogs that the block opens, in order.

    An answer is a Path for a file dialog, the text of a button, or a function of the dialog.
    Yields a list that collects the text of each message box.
    """
    waiting, texts, faults, answered = list(answers), [], [], []

    def answer_next():
        dialog = QApplication.activeModalWidget()
        if dialog is None or not waiting or dialog in answered or isinstance(dialog, WaitingBox):
            return
        answered.append(dialog)
        # A timer does not fire again while its slot runs, and an answer may open another dialog.
        QTimer.singleShot(0, partial(give, dialog, waiting.pop(0)))

    def give(dialog, answer):
        if isinstance(dialog, QMessageBox):
            texts.append(dialog.text())
        try:
            _answer(dialog, answer)
        except Exception as fault:
            faults.append(fault)
            dialog.reject()

    timer = QTimer(interval=1, timeout=answer_next)
    timer.start()
    try:
        yield texts
        wait_until(lambda: faults or not waiting)
        QApplication.processEvents()
    finally:
        timer.stop()
    if faults:
        raise faults[0]


def _answer(dialog, answer):
    if callable(answer):
        answer(dialog)
    elif isinstance(answer, str):
        QTest.mouseClick(button(dialog, answer), LEFT)
    else:
        assert isinstance(dialog, QFileDialog), f"expected a file dialog, not {dialog}"
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answer))
        dialog.accept()


def dismiss_errors():
    """Close the message boxes that are showing, and give their texts."""
    boxes = [
        box
        for box in QApplication.topLevelWidgets()
        if isinstance(box, QMessageBox) and box.isVisible()
    ]
    texts = [box.text() for box in boxes]
    for box in boxes:
        box.close()
    return texts
