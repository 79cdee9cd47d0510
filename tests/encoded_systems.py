"""A system in the form that training gives, whose outputs follow a formula."""

from dataclasses import replace

import numpy as np

from fuzzylab.model import (
    CategoryFeature,
    Clause,
    Consequent,
    Encoding,
    Log10,
    NumberFeature,
    Rule,
    Target,
    Term,
    TrainingRecord,
    Variable,
)
from fuzzylab.model.system import sugeno_system
from fuzzylab.model.training_record import Support

GRASSES = ("cow", "pearl", "japanese")
PASSING = (0.1, 1.0, 10.0)


def outflow(grass, depth, inflow):
    return np.array(PASSING)[np.asarray(grass, int)] * inflow * 10.0 ** (-depth / 200)


def filter_system(name="filter"):
    """Gives `outflow`. Its data reaches a depth of 300, and its range one of 400."""
    columns = (
        CategoryFeature("grass", GRASSES),
        NumberFeature("depth"),
        NumberFeature("inflow", Log10(0.0)),
    )
    names = [name for column in columns for name in column.variable_names]
    ranges = [(0.0, 1.0)] * 3 + [(100.0, 400.0), (2.0, 6.0)]
    inputs = tuple(
        Variable(name, *ends, (Term("any", "gaussmf", (1e3, 0.0)),), unit="mm" * (name == "depth"))
        for name, ends in zip(names, ranges, strict=True)
    )
    plane = Consequent("plane", 0.0, (-1.0, 0.0, 1.0, -1 / 200, 1.0))
    support = Support((0, 0, 0, 100, 2), (1, 1, 1, 300, 6), ((0.5,) * 5,), (9.0,))
    system = sugeno_system(
        name,
        inputs,
        (Variable("log10(outflow)", -1.0, 7.0, consequents=(plane,)),),
        (Rule((Clause(0),) * 5, (Clause(0),)),),
        Encoding(columns, (Target("outflow", Log10(0.0)),)),
    )
    return replace(system, record=TrainingRecord(support))


def filter_rows(count=60):
    rng = np.random.default_rng(0)
    grass, depth = rng.integers(3, size=count), rng.uniform(100, 300, count)
    inflow = 10 ** rng.uniform(2, 6, count)
    return {
        "grass": [GRASSES[index] for index in grass],
        "depth": depth,
        "inflow": inflow,
        "outflow": outflow(grass, depth, inflow) * rng.lognormal(0, 0.3, count),
    }
