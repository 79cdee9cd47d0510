"""Models from data: starting systems, ANFIS, networks and tuning."""

from fuzzylab.learning.fit import Fit, Scored
from fuzzylab.learning.methods import planned_size, train, training, tune
from fuzzylab.learning.recipe import Recipe
from fuzzylab.learning.samples import Size
from fuzzylab.learning.simplification import Simplification, simplify, simplifying

__all__ = [
    "Fit",
    "Recipe",
    "Scored",
    "Simplification",
    "Size",
    "planned_size",
    "simplify",
    "simplifying",
    "train",
    "training",
    "tune",
]
