import numpy as np
from driving import settle

from fuzzylab.data.dataset import Dataset
from fuzzylab.locations import EXAMPLES
from fuzzylab.ui.tuning.dialog import open_tuning


def tuning(window):
    window.open(EXAMPLES / "tipper.fis")
    service, food = np.random.default_rng(0).uniform(0, 10, (2, 200))
    tips = {"service": service, "food": food, "tip": 8 + service + food / 2}
    window.workspace.add_dataset(Dataset.of(tips, "simulated tips"))
    dialog = open_tuning(window.workspace, window)
    dialog.show_details(True)
    settle()
    dialog.start_button.click()
    settle()
    dialog.show()
    return dialog
