"""Remake the manual's pictures: `python -m docs.screenshots [NAME ...]`.

Each public function in this folder's modules makes docs/images/NAME.png. It is given a fresh main
window, sets the scene, and returns the widget to photograph, or None for the whole window.
"""

import inspect
import os
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from fuzzylab.plots.theme import LIGHT
from fuzzylab.ui.application import Application
from fuzzylab.ui.main_window import MainWindow
from fuzzylab.ui.shell.preferences import keep_settings_in
from fuzzylab.ui.style import apply_theme
from fuzzylab.ui.widgets.waiting import come_to_rest
from fuzzylab.ui.workspace import Workspace

HERE = Path(__file__).parent
IMAGES = HERE.parent / "images"


def scenes():
    for found in pkgutil.iter_modules([str(HERE)]):
        if not found.name.startswith("_"):
            module = import_module(f"{__package__}.{found.name}")
            for name, scene in inspect.getmembers(module, inspect.isfunction):
                if scene.__module__ == module.__name__ and not name.startswith("_"):
                    yield name, scene


def photograph(scene, path):
    apply_theme(LIGHT)
    window = MainWindow(Workspace())
    window.resize(1366, 740)
    window.show()
    subject = scene(window) or window
    come_to_rest(400)
    subject.grab().save(str(path), quality=0)
    window.shut_down()
    window.deleteLater()


def main(names):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.path.append(str(HERE.parents[1] / "tests"))
    application = Application()
    chosen = {name: scene for name, scene in scenes() if name in names or not names}
    if unknown := set(names) - set(chosen):
        sys.exit(f"no such picture: {', '.join(sorted(unknown))}")
    for name, scene in chosen.items():
        with tempfile.TemporaryDirectory() as settings:
            keep_settings_in(Path(settings))
            photograph(scene, IMAGES / f"{name}.png")
        print(IMAGES / f"{name}.png")
    application.quit()


if __name__ == "__main__":
    main(sys.argv[1:])
