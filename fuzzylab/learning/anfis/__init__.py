"""Training a Sugeno system's terms and consequents (Jang 1993)."""

from fuzzylab.learning.anfis.epochs import train_anfis
from fuzzylab.learning.anfis.options import AnfisOptions
from fuzzylab.learning.anfis.starts import anfis_size

__all__ = ["AnfisOptions", "anfis_size", "train_anfis"]
