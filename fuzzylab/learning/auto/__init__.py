"""Auto, the default learner: a few Sugeno rules that imitate a blend of Gaussian processes."""

from fuzzylab.learning.auto.training import train_auto

__all__ = ["train_auto"]
