"""Models from data: starting systems, ANFIS, networks and tuning."""

from fuzzylab.learning.methods import planned_size, train, training, tune
from fuzzylab.learning.preparation.samples import Size
from fuzzylab.learning.recipe import Recipe
from fuzzylab.learning.results.fit import Fit, Scored
from fuzzylab.learning.tuning.simplification import Simplification, simplify, simplifying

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
