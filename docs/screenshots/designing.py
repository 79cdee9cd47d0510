from fuzzylab.locations import EXAMPLES
from fuzzylab.model.edits.conversion import to_type2
from fuzzylab.model.places import Selection, Side
from fuzzylab.ui.workspace import View


def term_editor(window):
    window.open(EXAMPLES / "greenhouse.fis")
    document = window.workspace.current_model
    document.select(Selection(Side.INPUT, 0, 1))
    document.move_probe((24.0, 60.0, 500.0))
    window.panel(View.TERMS)


def footprint(window):
    term_editor(window)
    document = window.workspace.current_model
    document.apply("Convert to type-2", to_type2(document.value))
    return window.panel(View.TERMS).plot
