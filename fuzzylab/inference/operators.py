"""AND, OR, implication and aggregation, by their names in a .fis file.

Each is called like a numpy ufunc, and `out` may be one of the operands.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fuzzylab.arrays import Array

Operator = Callable[..., Array]


def _probor(a: Array, b: Array, out: Array | None = None) -> Array:
    return np.subtract(a + b, a * b, out=out)


def _einstein_product(a: Array, b: Array, out: Array | None = None) -> Array:
    return np.divide(a * b, 2 - _probor(a, b), out=out)


def _einstein_sum(a: Array, b: Array, out: Array | None = None) -> Array:
    return np.divide(a + b, 1 + a * b, out=out)


OPERATORS: dict[str, Operator] = {
    "min": np.minimum,
    "prod": np.multiply,
    "einstein_product": _einstein_product,
    "max": np.maximum,
    "sum": np.add,
    "probor": _probor,
    "einstein_sum": _einstein_sum,
}
