import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from fuzzylab.data.dataset import Dataset, Role
from fuzzylab.data.splits import SplitKind
from fuzzylab.ui.data.split_editor import SplitEditor

DOSE = np.arange(12).repeat(3)
DATASET = Dataset.of({"dose": DOSE, "y": DOSE + np.random.default_rng(0).normal(size=36)})


@pytest.fixture
def editor(qtbot):
    editor = SplitEditor()
    qtbot.addWidget(editor)
    editor.show_dataset(DATASET)
    editor.show()
    return editor


def test_the_default_says_why_and_can_be_made_random(qtbot, editor):
    assert editor.hint.text().startswith("Replicates stay together, because 24 rows repeat")
    with qtbot.waitSignal(editor.edited) as edit:
        qtbot.keyClick(editor.kind, Qt.Key.Key_Down)
    assert edit.args[0].split.kind is SplitKind.RANDOM and edit.args[0].dependence.keys is None


def test_the_column_of_groups_can_be_an_input_too(qtbot, editor):
    assert not editor.is_input.isVisible()
    editor.show_dataset(DATASET.with_role("dose", "group"))
    for role in (Role.INPUT, Role.GROUP):
        with qtbot.waitSignal(editor.edited) as edit:
            box = QPoint(8, editor.is_input.height() // 2)
            qtbot.mouseClick(editor.is_input, Qt.MouseButton.LeftButton, pos=box)
        assert (edit.args[0].column("dose").role, edit.args[0].group_column) == (role, "dose")
