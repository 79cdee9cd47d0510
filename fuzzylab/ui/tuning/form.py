"""What tuning may change, and how it searches."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QVBoxLayout, QWidget

from fuzzylab import limits
from fuzzylab.learning.recipe import OPTIMIZER_TITLES, OPTIMIZERS, TUNABLE, Recipe, tunable_in
from fuzzylab.model import System
from fuzzylab.ui.widgets.fields import Choice, NumberField

_USUAL = Recipe()
_TIPS = {
    "inputs": "Move and reshape the terms of the inputs, keeping their order",
    "outputs": "Move and reshape the terms of the outputs, keeping their order",
    "consequents": "The term that each Mamdani rule concludes, or the Sugeno coefficients",
    "weights": "Each rule's weight, between 0 and 1",
    "footprints": "The lower scale and lags of type-2 terms",
}


class TuningForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.free = {kind: QCheckBox(title.capitalize()) for kind, title in TUNABLE.items()}
        self.optimizer = Choice((OPTIMIZER_TITLES[n].capitalize(), n) for n in OPTIMIZERS["tune"])
        self.optimizer.setToolTip("Pattern search refines; the others also look further afield")
        self.epochs = NumberField(low=1, high=limits.EPOCHS, whole=True, optional=True)
        self.epochs.setToolTip("Tuning may end sooner, once it stops gaining")
        self.population = NumberField(_USUAL.population, low=4, high=10_000, whole=True)
        self.population.setToolTip("How many candidate systems each epoch tries")
        self.seed = NumberField(_USUAL.seed, low=0, high=2**53, whole=True)
        self.seed.setToolTip("The same seed gives the same system")
        self.check = Choice()
        self.check.setToolTip("Other loaded data, whose error picks the best epoch")

        boxes = QVBoxLayout()
        for kind, box in self.free.items():
            box.setChecked(kind in _USUAL.free)
            box.setToolTip(_TIPS[kind])
            box.clicked.connect(self.edited)
            boxes.addWidget(box)
        self._rows = QFormLayout(self)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._rows.addRow("Free to change", boxes)
        for label, field in (
            ("Optimiser", self.optimizer),
            ("Most epochs", self.epochs),
            ("Population", self.population),
            ("Tuning seed", self.seed),
            ("Checking data", self.check),
        ):
            field.setAccessibleName(label)
            field.edited.connect(self.edited)
            self._rows.addRow(label, field)

    def show_system(self, system: System) -> None:
        for kind, box in self.free.items():
            box.setVisible(kind in tunable_in(system))
        self._rows.setRowVisible(self.population, self.optimizer.value != "pattern")
        self.epochs.editor.setPlaceholderText(str(OPTIMIZERS["tune"][self.optimizer.value]))

    def recipe(self, system: System, **locks: object) -> Recipe:
        return Recipe.of(
            "tune",
            int(self.seed.value or 0),
            start=system,
            free=[kind for kind, box in self.free.items() if box.isChecked()],
            optimizer=self.optimizer.value,
            epochs=self.epochs.value and int(self.epochs.value),
            population=int(self.population.value or 0),
            **locks,
        )
