"""scikit-learn regressors. They need the `sklearn` extra, and nothing else imports them."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from fuzzylab.arrays import Array
from fuzzylab.data.dataset import Column, Dataset, Role
from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference.prediction import predict
from fuzzylab.learning import train
from fuzzylab.learning.preparation.prepared import FEWEST_ROWS

__all__ = ["ANFISRegressor", "AutoRegressor", "FBNNRegressor"]


class _Regressor(RegressorMixin, BaseEstimator):
    """After `fit`, `model_` is an ordinary model and `fit_` the whole result.

    Every column is an input and predictions have no bounds, as scikit-learn's users expect. A row
    for which no rule fires is predicted as NaN.
    """

    _method: ClassVar[str]

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(
            self, X, y, multi_output=True, y_numeric=True, ensure_min_samples=FEWEST_ROWS
        )
        self._is_flat = y.ndim == 1
        columns = self._inputs(X)
        described = [Column(name) for name in columns]
        for k, values in enumerate(np.asarray(y, float).reshape(len(y), -1).T):
            name = "y" if self._is_flat else f"y{k}"
            while name in columns:
                name += "'"
            columns[name] = values
            described.append(Column(name, Role.TARGET))
        options = self.get_params()
        state = options.pop("random_state")
        seed = state if isinstance(state, int) else check_random_state(state).randint(2**31)
        dataset = Dataset("data", Table(columns), tuple(described))
        try:
            self.fit_ = train(dataset, method=self._method, test=0, seed=seed, **options)
        except FuzzyLabError as error:
            raise ValueError(str(error)) from error
        self.model_ = self.fit_.model
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        values = predict(self.model_, Table(self._inputs(validate_data(self, X, reset=False))))
        return values[:, 0] if self._is_flat else values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _inputs(self, x: Array) -> dict[str, Any]:
        names = getattr(self, "feature_names_in_", [f"x{k}" for k in range(x.shape[1])])
        return dict(zip(map(str, names), np.asarray(x, float).T, strict=True))


class AutoRegressor(_Regressor):
    """A regularised Sugeno system that chooses its own rule count and log scales."""

    _method = "auto"

    def __init__(self, max_rules: int = 30, random_state: Any = 0) -> None:
        self.max_rules = max_rules
        self.random_state = random_state


class ANFISRegressor(_Regressor):
    """ANFIS. It starts from fuzzy c-means, which suits any number of inputs, not from a grid."""

    _method = "anfis"

    def __init__(
        self,
        partition: Any = "fcm",
        clusters: int = 4,
        radius: float = 0.5,
        mfs: int | tuple[int, ...] | None = None,
        shape: str | None = None,
        consequent: str = "linear",
        optimizer: str | None = None,
        epochs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.partition = partition
        self.clusters = clusters
        self.radius = radius
        self.mfs = mfs
        self.shape = shape
        self.consequent = consequent
        self.optimizer = optimizer
        self.epochs = epochs
        self.random_state = random_state


class FBNNRegressor(_Regressor):
    """A feed-forward network."""

    _method = "fbnn"

    def __init__(
        self,
        hidden: int | tuple[int, ...] = 10,
        activation: str = "tanh",
        output_activation: str = "linear",
        optimizer: str | None = None,
        epochs: int | None = None,
        restarts: int = 3,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.output_activation = output_activation
        self.optimizer = optimizer
        self.epochs = epochs
        self.restarts = restarts
        self.random_state = random_state
