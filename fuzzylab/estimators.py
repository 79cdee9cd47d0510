"""scikit-learn regressors. They need the `sklearn` extra, and nothing else imports them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from fuzzylab.arrays import Array
from fuzzylab.data.dataset import Column, Dataset, Role
from fuzzylab.data.splits import FEWEST_TRAINING_ROWS
from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference.prediction import predict
from fuzzylab.learning import train
from fuzzylab.learning.learners import LEARNERS
from fuzzylab.learning.option_values import RulePositions, StartingSystem, TermPositions

__all__ = ["ANFISRegressor", "AutoRegressor", "FBNNRegressor"]

_Own = TypeVar("_Own", bound="_Regressor")


class _Regressor(RegressorMixin, BaseEstimator):
    """After `fit`, `model_` is an ordinary model and `fit_` the whole result.

    The parameters are the options that `fl.train` takes for the method. Every column is an input
    and predictions have no bounds, as scikit-learn's users expect. A row for which no rule fires
    is predicted as NaN.
    """

    _method: ClassVar[str]

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(
            self, X, y, multi_output=True, y_numeric=True, ensure_min_samples=FEWEST_TRAINING_ROWS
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


def _with_parameters(method: str, **defaults: Any) -> Callable[[type[_Own]], type[_Own]]:
    """Give a regressor a keyword parameter for each of a method's options, and `random_state`.

    An option whose default or effect depends on others is None until it is set.
    """

    def decorate(regressor: type[_Own]) -> type[_Own]:
        parameters = {
            name: None if option.needs or callable(option.default) else option.default
            for name, option in LEARNERS[method].options.declarations().items()
            if not isinstance(option.values, StartingSystem | TermPositions | RulePositions)
        }
        parameters |= {**defaults, "random_state": 0}
        regressor._method, regressor.__annotations__ = method, dict.fromkeys(parameters, "Any")
        for name, default in parameters.items():
            setattr(regressor, name, default)
        return dataclass(regressor, eq=False, repr=False, kw_only=True)

    return decorate


@_with_parameters("auto")
class AutoRegressor(_Regressor):
    """A regularised Sugeno system that chooses its own rule count and log scales."""


@_with_parameters("anfis", partition="fcm")
class ANFISRegressor(_Regressor):
    """ANFIS. It starts from fuzzy c-means, which suits any number of inputs, not from a grid."""


@_with_parameters("fbnn")
class FBNNRegressor(_Regressor):
    """A feed-forward network."""
