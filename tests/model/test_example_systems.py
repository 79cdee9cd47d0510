import numpy as np
import pytest
from systems import sample_rows

import fuzzylab as fl
from fuzzylab.locations import EXAMPLES


@pytest.mark.parametrize("name", ["tipper", "pd_controller", "greenhouse"])
def test_an_example_has_no_problems_and_always_answers(name):
    system = fl.load(EXAMPLES / f"{name}.fis")
    assert [str(problem) for problem in fl.problems(system)] == []
    assert np.isfinite(fl.evaluate(system, sample_rows(system, 500))).all()


def test_the_controller_is_odd_in_its_inputs():
    system = fl.load(EXAMPLES / "pd_controller.fis")
    x = sample_rows(system, 50)
    assert len(system.rules) == 49
    np.testing.assert_allclose(fl.evaluate(system, -x), -fl.evaluate(system, x), atol=1e-9)
