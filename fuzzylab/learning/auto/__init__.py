"""Auto, the default learner: a few Sugeno rules that imitate a blend of Gaussian processes."""

from fuzzylab.learning.auto.lesson import has_teachers
from fuzzylab.learning.auto.training import train_auto

__all__ = ["has_teachers", "train_auto"]
