"""Fitting any fuzzy system to data without gradients."""

from fuzzylab.learning.tuning.epochs import train_by_search, tuning_size
from fuzzylab.learning.tuning.options import TuningOptions

__all__ = ["TuningOptions", "train_by_search", "tuning_size"]
