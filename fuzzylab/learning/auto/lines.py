"""The linear members of a teacher: ridge regression, and forward selection of a few inputs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.folds import Folds
from fuzzylab.learning.preparation.scaling import Scaling
from fuzzylab.progress import checkpoint

# For each row, from the strongest, which leaves only the mean.
RIDGES = np.logspace(4, -7, 23)
MOST_SELECTED = 20

# From centred inputs and targets to slopes (inputs, candidates), the simplest candidate first.
Path = Callable[[Array, Array], Array]


@dataclass(frozen=True, eq=False)
class Line:
    scaling: Scaling
    slopes: Array
    offset: float

    def predict(self, x: Array) -> Array:
        return self.scaling.forward(x) @ self.slopes + self.offset


def fit_line(path: Path, x: Array, y: Array, folds: Folds) -> tuple[Line, Array]:
    """Fit the candidate of `path` that cross-validates best, and give its predictions there."""
    scaling = Scaling.fit(x)
    standard = scaling.forward(x)

    def candidates(rows: Rows | slice) -> tuple[Array, Array]:
        checkpoint()
        centre, mean = standard[rows].mean(axis=0), y[rows].mean()
        slopes = path(standard[rows] - centre, y[rows] - mean)
        return slopes, mean - centre @ slopes

    slopes, offsets = candidates(slice(None))
    predictions = np.empty((len(y), len(offsets)))
    for fitted, held in folds:
        own_slopes, own_offsets = candidates(fitted)
        predictions[held] = standard[held] @ own_slopes + own_offsets
    predictions = predictions[folds.judged]
    errors = np.mean((predictions - y[folds.judged, None]) ** 2, axis=0)
    # Of candidates that differ by less than two rows' worth, the simplest is taken.
    best = int(np.argmax(errors <= errors.min() * (1 + 2 / len(predictions))))
    return Line(scaling, slopes[:, best], float(offsets[best])), predictions[:, best]


def ridge_path(x: Array, y: Array) -> Array:
    """The slopes for each of `RIDGES`, from the smaller of the two Gram matrices."""
    is_wide = x.shape[1] > len(x)
    spectrum, basis = np.linalg.eigh(x @ x.T if is_wide else x.T @ x)
    projected = basis.T @ (y if is_wide else x.T @ y)
    solved = basis @ (projected[:, None] / (spectrum.clip(min=0)[:, None] + RIDGES * len(x)))
    return x.T @ solved if is_wide else solved


def selection_path(x: Array, y: Array) -> Array:
    """The least-squares slopes as inputs join one by one, each the one that helps most."""
    slopes = np.zeros((x.shape[1], min(MOST_SELECTED, x.shape[1]) + 1))
    unexplained, chosen = x.copy(), list[int]()
    for count in range(1, slopes.shape[1]):
        sizes = (unexplained**2).sum(axis=0)
        gains = np.where(sizes > 1e-9 * len(x), (y @ unexplained) ** 2 / (sizes + 1e-300), 0)
        if not gains.any() or 2 * count > len(x):
            slopes[:, count:] = slopes[:, count - 1, None]
            break
        chosen.append(int(gains.argmax()))
        slopes[chosen, count] = np.linalg.lstsq(x[:, chosen], y)[0]
        direction = unexplained[:, chosen[-1]] / np.sqrt(sizes[chosen[-1]])
        unexplained -= np.outer(direction, direction @ unexplained)
    return slopes
