from fuzzylab.locations import EXAMPLES
from fuzzylab.ui.workspace import View


def rule_viewer(window):
    window.open(EXAMPLES / "tipper.fis")
    panel = window.panel(View.RULE_VIEWER)
    panel.document.move_probe((3.5, 7.0))
    return panel


def rule_matrix(window):
    window.open(EXAMPLES / "pd_controller.fis")
    panel = window.panel(View.RULES)
    panel.tabs.setCurrentIndex(2)
    return panel
