"""Auto for classes: a few Sugeno rules whose outputs are logits, distilled from a black box."""

from fuzzylab.learning.auto_classifier.training import train_auto_classifier

__all__ = ["train_auto_classifier"]
