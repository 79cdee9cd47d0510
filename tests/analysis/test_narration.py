from dataclasses import replace

import pytest
from systems import as_type2, partition, pd_controller, rule

from fuzzylab.analysis.narration import sentences
from fuzzylab.inference import explain
from fuzzylab.model import Consequent, Defuzzifier, Variable
from fuzzylab.model.system import sugeno_system

LEVELS = Variable("y", 0, 20, consequents=(Consequent("low", 4), Consequent("high", 12)), unit="mm")
RAMP = sugeno_system(
    "ramp", (partition("x", 2, low=0, high=1),), (LEVELS,), (rule([1], [1]), rule([2], [2]))
)


@pytest.mark.parametrize(
    ("system", "probe", "text"),
    [
        (
            RAMP,
            [0.25],
            "y is 6 mm. It takes 75% of its weight from rule 1 (low) and 25% from rule 2",
        ),
        (RAMP, [0.001], ">99% of its weight from rule 1 (low) and <1% from rule 2"),
        (RAMP, [5], "y has no value: no rule fires here, as none has a term that covers this x."),
        (RAMP, [5], "Outside its range: x."),
        (as_type2(RAMP), [0], "y is 4 mm. It comes from rule 1 (low) alone."),
        (replace(RAMP, outputs=(replace(LEVELS, fallback=7),)), [5], "its fallback value, 7:"),
        (replace(RAMP, rules=(rule([1], [0]),)), [0], "no rule that fires says anything about y"),
        (
            replace(pd_controller(3), defuzzifier=Defuzzifier.MOM),
            [0.7, 0],
            "Only the peak of the aggregated set counts, which comes from rule 8 (t3).",
        ),
    ],
)
def test_sentences(system, probe, text):
    assert text in " ".join(sentences(system, explain(system, probe), probe))
