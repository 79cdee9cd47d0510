"""Systems and networks as immutable values."""

from fuzzylab.model.encoding import Encoding, InputColumn, TargetColumn
from fuzzylab.model.network import Activation, Layer, Network, Scaling
from fuzzylab.model.rules import Clause, Connective, Rule
from fuzzylab.model.shapes import SHAPES, Shape, Span
from fuzzylab.model.system import (
    Aggregation,
    AndMethod,
    Defuzzifier,
    Kind,
    OrMethod,
    System,
    TypeReducer,
)
from fuzzylab.model.variables import Consequent, Lower, Term, Variable

Model = System | Network

__all__ = [
    "SHAPES",
    "Activation",
    "Aggregation",
    "AndMethod",
    "Clause",
    "Connective",
    "Consequent",
    "Defuzzifier",
    "Encoding",
    "InputColumn",
    "Kind",
    "Layer",
    "Lower",
    "Model",
    "Network",
    "OrMethod",
    "Rule",
    "Scaling",
    "Shape",
    "Span",
    "System",
    "TargetColumn",
    "Term",
    "TypeReducer",
    "Variable",
]
