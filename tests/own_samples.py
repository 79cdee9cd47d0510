"""A table that a system made itself, so that training has a known answer."""

import numpy as np
from systems import sample_rows

from fuzzylab.inference import evaluate


def samples_of(system, rows=100):
    x = sample_rows(system, rows)
    names = [variable.name for variable in system.inputs + system.outputs]
    return dict(zip(names, np.hstack((x, evaluate(system, x))).T, strict=True))
