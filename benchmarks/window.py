"""How soon the window is on the screen, and the longest that any action holds it still."""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from systems import scattered_sugeno

import fuzzylab as fl
from fuzzylab.model.places import Selection
from fuzzylab.ui.application import Application
from fuzzylab.ui.main_window import MainWindow
from fuzzylab.ui.shell.preferences import keep_settings_in
from fuzzylab.ui.widgets.waiting import come_to_rest
from fuzzylab.ui.workspace import View, Workspace

EMPTY_WINDOW = """
import os, pyqtgraph
application = pyqtgraph.mkQApp()
window = pyqtgraph.PlotWidget()
window.show()
application.processEvents()
os._exit(0)
"""
OUR_WINDOW = """
import os, pathlib, sys
import fuzzylab.cli
from fuzzylab.ui.application import Application, MainWindow, Workspace
from fuzzylab.ui.shell.preferences import keep_settings_in
keep_settings_in(sys.argv[1])
application = Application()
window = MainWindow(Workspace())
window.show()
window.open(*map(pathlib.Path, sys.argv[2:]))
application.processEvents()
os._exit(0)
"""


def start_seconds(script, *arguments):
    def once():
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", script, *arguments], check=True, capture_output=True)
        return time.perf_counter() - began

    return min(once() for _ in range(5))


def longest_stall(action):
    """The longest gap in a heartbeat, from the action until all that it set off has ended."""
    beats = [time.perf_counter()]
    heart = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    action()
    come_to_rest(200)
    heart.stop()
    return max(later - earlier for earlier, later in pairwise(beats))


def actions(window, path):
    workspace, commands = window.workspace, window.menus.by_id
    yield "open the file", lambda: window.open(path)
    document = workspace.current_model

    def edit_a_term():
        system = document.value
        first = replace(system.inputs[0], terms=system.inputs[0].terms[::-1])
        document.apply("Edit", replace(system, inputs=(first, *system.inputs[1:])))

    def delete_a_rule():
        document.apply("Delete", replace(document.value, rules=document.value.rules[1:]))

    def move_the_probe():
        document.move_probe(tuple(value + 0.01 for value in document.probe))

    for view in (*list(View)[:5], View.PREDICT):
        yield (
            f"{view.title}: show",
            lambda view=view: workspace.go_to(view, Selection(variable=0, term=0)),
        )
        yield f"{view.title}: edit a term", edit_a_term
        yield f"{view.title}: delete a rule", delete_a_rule
        yield f"{view.title}: undo", commands["edit.undo"].trigger
        yield f"{view.title}: move the probe", move_the_probe
    yield "keep a recovery copy", window.recovery.timer.timeout.emit
    for key in ("file.save", "layout.beside_surface", "model.duplicate", "model.to_type2"):
        yield commands[key].iconText(), commands[key].trigger


def measure():
    with tempfile.TemporaryDirectory() as folder:
        usual, large = Path(folder, "usual.fis"), Path(folder, "large.fis")
        fl.save(scattered_sugeno(575), usual)
        fl.save(scattered_sugeno(15_000), large)
        empty = start_seconds(EMPTY_WINDOW)
        yield "start of an empty pyqtgraph window (s)", empty
        for label, files in (("the welcome page", []), ("575 rules", [usual])):
            ours = start_seconds(OUR_WINDOW, folder, *files)
            yield f"start on {label} (times the empty window; target 2.5)", ours / empty

        keep_settings_in(Path(folder))
        application = Application()
        window = MainWindow(Workspace())
        window.resize(1366, 768)
        window.show()
        come_to_rest()
        stalls = {label: longest_stall(action) for label, action in actions(window, large)}
        window.shut_down()
        application.quit()
    for label in sorted(stalls, key=stalls.get, reverse=True)[:6]:
        yield f"15,000 rules, longest stall (ms; target 200): {label}", 1000 * stalls[label]
