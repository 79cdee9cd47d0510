"""Models from data: starting systems, ANFIS, networks and tuning."""

from fuzzylab.learning.fit import Fit, Scored
from fuzzylab.learning.methods import planned_size, train, training
from fuzzylab.learning.recipe import Recipe
from fuzzylab.learning.samples import Size

__all__ = ["Fit", "Recipe", "Scored", "Size", "planned_size", "train", "training"]
