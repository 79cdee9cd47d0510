"""Training a Sugeno system's terms and consequents (Jang 1993)."""

from fuzzylab.learning.anfis.epochs import train_anfis
from fuzzylab.learning.anfis.starts import anfis_size

__all__ = ["anfis_size", "train_anfis"]
