"""A model in a user's columns whose predictions are known by formula."""

from dataclasses import replace

from fuzzylab.inference.uncertainty import fingerprint
from fuzzylab.model import (
    Activation,
    CategoryFeature,
    Layer,
    Log10,
    Network,
    NumberFeature,
    Scaling,
    Target,
    TrainingRecord,
    Variable,
)
from fuzzylab.model.encoding import Encoding
from fuzzylab.model.training_record import Calibration, Margin, Support

REMOVAL = {"removal": "log10(inflow / outflow)"}


def filter_model():
    """log10(outflow) = log10(inflow) - depth / 200 - 0.5 for Cow, give or take 0.1.

    Depth may be set from 100 to 500, but the data stops at 400.
    """
    columns = (
        CategoryFeature("grass", ("Cow", "Pearl")),
        NumberFeature("depth"),
        NumberFeature("inflow", Log10(0)),
    )
    names = [name for column in columns for name in column.variable_names]
    inputs = tuple(map(Variable, names, (0, 0, 100, 2), (1, 1, 500, 4)))
    layer = Layer(((-0.5, 0, -1 / 200, 1),), (0,), Activation.LINEAR)
    outputs, plain = (Variable("log10(outflow)", -1, 4),), (Scaling(0, 1),)
    network = Network("filter", inputs, outputs, (layer,), 4 * plain, plain)
    support = Support((0, 0, 100, 2), (1, 1, 400, 4), ((0.5,) * 4,), (2,))
    calibration = Calibration(fingerprint(network), (Margin((0, 1), (0.1, 0.1), 0),))
    encoding = Encoding(columns, (Target("outflow", Log10(0), high=2000),))
    return replace(network, encoding=encoding, record=TrainingRecord(support, calibration))
