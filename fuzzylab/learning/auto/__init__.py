"""Auto, the default learner: a few Sugeno rules that are distilled from an ensemble."""

from fuzzylab.learning.auto.distillation import has_teachers
from fuzzylab.learning.auto.training import train_auto

__all__ = ["has_teachers", "train_auto"]
