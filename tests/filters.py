"""A model in a user's columns whose predictions are known by formula."""

from dataclasses import replace

from fuzzylab.inference.uncertainty import fingerprint
from fuzzylab.model import Activation, Layer, Network, Scaling, Variable
from fuzzylab.model.encoding import (
    Calibration,
    Encoding,
    InputColumn,
    Margin,
    Support,
    TargetColumn,
)

REMOVAL = {"removal": "log10(inflow / outflow)"}


def filter_model():
    """log10(outflow) = log10(inflow) - depth / 200 - 0.5 for Cow, give or take 0.1.

    Depth may be set from 100 to 500, but the data stops at 400.
    """
    columns = (
        InputColumn("grass", ("Cow", "Pearl")),
        InputColumn("depth"),
        InputColumn("inflow", log_shift=0),
    )
    names = [name for column in columns for name in column.variable_names]
    inputs = tuple(map(Variable, names, (0, 0, 100, 2), (1, 1, 500, 4)))
    layer = Layer(((-0.5, 0, -1 / 200, 1),), (0,), Activation.LINEAR)
    outputs, plain = (Variable("log10(outflow)", -1, 4),), (Scaling(0, 1),)
    network = Network("filter", inputs, outputs, (layer,), 4 * plain, plain)
    support = Support((0, 0, 100, 2), (1, 1, 400, 4), ((0.5,) * 4,), (2,))
    calibration = Calibration(fingerprint(network), (Margin((0, 1), (0.1, 0.1), 0),))
    encoding = Encoding(columns, (TargetColumn("outflow", 0, high=2000),), support, calibration)
    return replace(network, encoding=encoding)
