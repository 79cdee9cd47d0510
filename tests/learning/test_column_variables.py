import numpy as np
import pytest

from fuzzylab.data.dataset import Dataset
from fuzzylab.learning.starts.column_variables import system_from_columns, training_samples
from fuzzylab.model.edits.geometry import span_of


def test_variables_come_from_the_training_rows_alone():
    rng = np.random.default_rng(0)
    data = {"flow": rng.normal(900, 100, 50), "sand": ["fine", "coarse"] * 25, "y": rng.random(50)}
    rows = Dataset.of(data).partition()
    data["flow"][rows.test] += 1e6
    flow = data["flow"][rows.train]

    system = system_from_columns("filter", training_samples(Dataset.of(data)), counts={"y": 5})

    assert sorted(v.name for v in system.inputs) == ["flow", "sand=coarse", "sand=fine"]
    assert (system.inputs[0].low, system.inputs[0].high) == (flow.min(), flow.max())
    assert span_of(system.inputs[0].terms[1]).centre == pytest.approx(flow.mean())
    assert len(system.outputs[0].consequents) == 5
