import numpy as np
import pytest

pytest.importorskip("sklearn")

from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from fuzzylab.estimators import (
    ANFISClassifier,
    ANFISRegressor,
    AutoClassifier,
    AutoRegressor,
    FBNNClassifier,
    FBNNRegressor,
)

QUICK = [
    AutoRegressor(max_rules=2),
    ANFISRegressor(clusters=2, epochs=2),
    FBNNRegressor(hidden=3, epochs=10, restarts=1),
]
CLASSIFIERS = [
    AutoClassifier(max_rules=1),
    ANFISClassifier(clusters=2, epochs=1),
    FBNNClassifier(hidden=3, epochs=10, restarts=1),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", QUICK + CLASSIFIERS, ids=repr)
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("estimator", QUICK, ids=repr)
def test_cross_validation(estimator):
    x = np.random.default_rng(0).uniform(-1, 1, (90, 2))
    assert cross_val_score(estimator, x, np.tanh(2 * x[:, 0]) + x[:, 1], cv=3).min() > 0.95


@pytest.mark.parametrize("estimator", CLASSIFIERS, ids=repr)
def test_classes_keep_their_type_and_order(estimator):
    x = np.random.default_rng(0).uniform(-1, 1, (150, 2))
    y = np.array([10, 2, -1])[np.digitize(x[:, 0], [-0.4, 0.4])]
    assert cross_val_score(estimator, x, y, cv=3).mean() > 0.8
    assert estimator.fit(x, y).predict_proba([[-0.9, 0], [0.9, 0]]).argmax(1).tolist() == [2, 0]


def test_the_parameters_are_the_methods_options_and_idle_ones_are_refused():
    x = np.random.default_rng(0).uniform(-1, 1, (40, 2))
    assert AutoRegressor().get_params() == {"max_rules": 30, "random_state": 0}
    grid = ANFISRegressor(partition="grid", mfs=3, matlab=True, step=0.1, epochs=1)
    assert len(grid.fit(x, x[:, 0]).model_.rules) == 9
    with pytest.raises(ValueError, match="partition='fcm'"):
        grid.set_params(clusters=3).fit(x, x[:, 0])
