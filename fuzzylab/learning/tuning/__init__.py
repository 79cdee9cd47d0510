"""Fitting any fuzzy system to data without gradients."""

from fuzzylab.learning.tuning.epochs import train_by_search, tuning_size

__all__ = ["train_by_search", "tuning_size"]
