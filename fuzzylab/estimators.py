"""scikit-learn estimators. They need the `sklearn` extra, and nothing else imports them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fuzzylab.arrays import Array
from fuzzylab.data.dataset import Column, ColumnType, Dataset, Role
from fuzzylab.data.splits import FEWEST_TRAINING_ROWS
from fuzzylab.data.table import Table
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference.prediction import predict, probabilities
from fuzzylab.learning import train
from fuzzylab.learning.learners import LEARNERS
from fuzzylab.learning.option_values import RulePositions, StartingSystem, TermPositions

__all__ = [
    "ANFISClassifier",
    "ANFISRegressor",
    "AutoClassifier",
    "AutoRegressor",
    "FBNNClassifier",
    "FBNNRegressor",
]

_Own = TypeVar("_Own", bound="_Estimator")


class _Estimator(BaseEstimator):
    """After `fit`, `model_` is an ordinary model and `fit_` the whole result.

    The parameters are the options that `fl.train` takes for the method. Every column is an input.
    """

    _method: ClassVar[str]

    def _train(self, x: Array, targets: dict[str, Any], kind: ColumnType) -> Self:
        columns = self._inputs(x)
        described = [Column(name) for name in columns]
        for name, values in targets.items():
            while name in columns:
                name += "'"
            columns[name] = values
            described.append(Column(name, Role.TARGET, kind))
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

    def _table(self, X: Any) -> Table:
        return Table(self._inputs(validate_data(self, X, reset=False)))

    def _inputs(self, x: Array) -> dict[str, Any]:
        names = getattr(self, "feature_names_in_", [f"x{k}" for k in range(x.shape[1])])
        return dict(zip(map(str, names), np.asarray(x, float).T, strict=True))


class _Regressor(RegressorMixin, _Estimator):
    """Predictions have no bounds, as scikit-learn's users expect, and are NaN if no rule fires."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(
            self, X, y, multi_output=True, y_numeric=True, ensure_min_samples=FEWEST_TRAINING_ROWS
        )
        self._is_flat = y.ndim == 1
        columns = enumerate(np.asarray(y, float).reshape(len(y), -1).T)
        targets = {"y" if self._is_flat else f"y{k}": values for k, values in columns}
        return self._train(X, targets, ColumnType.NUMBER)

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        values = predict(self.model_, self._table(X))
        return values[:, 0] if self._is_flat else values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class _Classifier(ClassifierMixin, _Estimator):
    """Where no rule fires, the probabilities are the classes' shares of the training rows."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, ensure_min_samples=FEWEST_TRAINING_ROWS)
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("A classifier needs at least two classes, and y has one class.")
        self._shares = np.bincount(positions) / len(y)
        # Labels are text, and a table would take a blank one for a missing value.
        self._labels = [str(each).strip() or repr(each) for each in self.classes_.tolist()]
        return self._train(X, {"y": np.array(self._labels, object)[positions]}, ColumnType.CATEGORY)

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        by_label = probabilities(self.model_, self._table(X))
        chances = np.column_stack([by_label[label] for label in self._labels])
        return np.where(np.isnan(chances), self._shares, chances)

    def predict(self, X: Any) -> Any:
        positions = self.predict_proba(X).argmax(axis=1)
        return self.classes_[positions]


def _with_parameters(method: str, **defaults: Any) -> Callable[[type[_Own]], type[_Own]]:
    """Give an estimator a keyword parameter for each of a method's options, and `random_state`.

    An option whose default or effect depends on others is None until it is set.
    """

    def decorate(estimator: type[_Own]) -> type[_Own]:
        parameters = {
            name: None if option.needs or callable(option.default) else option.default
            for name, option in LEARNERS[method].options.declarations().items()
            if not isinstance(option.values, StartingSystem | TermPositions | RulePositions)
        }
        parameters |= {**defaults, "random_state": 0}
        estimator._method, estimator.__annotations__ = method, dict.fromkeys(parameters, "Any")
        for name, default in parameters.items():
            setattr(estimator, name, default)
        return dataclass(estimator, eq=False, repr=False, kw_only=True)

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


@_with_parameters("auto")
class AutoClassifier(_Classifier):
    """A Sugeno system that chooses its own rule count, with calibrated probabilities."""


@_with_parameters("anfis", partition="fcm")
class ANFISClassifier(_Classifier):
    """ANFIS from fuzzy c-means, with calibrated probabilities."""


@_with_parameters("fbnn")
class FBNNClassifier(_Classifier):
    """A feed-forward network, with calibrated probabilities."""
