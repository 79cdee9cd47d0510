from fuzzylab.locations import EXAMPLES
from fuzzylab.ui.workspace import View


def surfaces(window):
    window.open(EXAMPLES / "tipper.fis")
    return window.panel(View.SURFACE)
