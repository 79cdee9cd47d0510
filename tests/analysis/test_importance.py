import numpy as np
import pytest

import fuzzylab as fl
from fuzzylab.analysis.importance import permutation_importance
from fuzzylab.data import as_table
from fuzzylab.progress import finish


def test_the_rise_in_error_follows_from_the_coefficients():
    """Shuffling x in an exact y = k x leaves errors of k (x - x'), whose RMS is k √2 σ."""
    random = np.random.default_rng(0)
    a, b, idle = random.normal(size=(3, 3000))
    site = random.choice(["north", "south", "west"], 3000)
    y = 3 * a - b + 2 * (site == "west")
    table = as_table({"a": a, "site": site, "b": b, "idle": idle, "y": y})
    importance = finish(permutation_importance(fl.train(table, "y", method="linear").model, table))
    deviations = np.array([3, 2 * np.sqrt(2) / 3, 1, 0])
    assert importance.inputs == ("a", "site", "b", "idle") and importance.rows == 2000
    assert importance.rise[:, 0] == pytest.approx(np.sqrt(2) * deviations, rel=0.05, abs=1e-3)
