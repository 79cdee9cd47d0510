"""Which other data set, if any, picks the best epoch."""

from __future__ import annotations

from fuzzylab.data.table import Table
from fuzzylab.ui.training.recipe_form import RecipeForm
from fuzzylab.ui.widgets.fields import Choice
from fuzzylab.ui.workspace import Workspace


class CheckingChoice(Choice):
    """It adds itself to the form as the last row."""

    def __init__(self, form: RecipeForm) -> None:
        super().__init__()
        self._form = form
        self.setToolTip("Other loaded data, whose error picks the best epoch")
        self.setAccessibleName("Checking data")
        form.rows.addRow("Checking data", self)

    @property
    def table(self) -> Table | None:
        return self.value.value.table if self.value else None

    def offer_datasets(self, workspace: Workspace) -> None:
        has_epochs = any(recipe.learner.has_epochs for recipe in self._form.recipes)
        others = [d for d in workspace.datasets if has_epochs and d is not workspace.current_data]
        self.set_options([("None", None), *((each.value.name, each) for each in others)])
        self._form.rows.setRowVisible(self, has_epochs)
