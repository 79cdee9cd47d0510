"""The teacher for classes, on simulated rows whose true probabilities are known."""

import numpy as np
import pytest

from fuzzylab.data.splits import folds_of
from fuzzylab.learning.auto_classifier.forest import fit_forest
from fuzzylab.learning.auto_classifier.logistic import fit_logistic_path
from fuzzylab.learning.auto_classifier.teacher import fit_teacher, sample_rows


def teach(x, labels, ranks=None, in_time_order=False):
    rng = np.random.default_rng(0)
    ranks = rng.permutation(len(x)) if ranks is None else ranks
    y = np.eye(labels.max() + 1)[labels]
    return fit_teacher(x, y, folds_of(ranks, 5, in_time_order), rng)


def test_a_forest_recalls_its_rows_and_finds_the_inputs_that_matter():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 4))
    y = np.eye(3)[np.digitize(x[:, 2], [-0.5, 0.5])]
    forest = fit_forest(x, y, 10, rng)
    np.testing.assert_allclose(forest.predict(x), y, atol=1e-6)
    assert forest.importance[2] > 0.6


@pytest.mark.parametrize("inputs", [4, 320])
def test_logistic_regression_reaches_the_optimum(inputs):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, inputs))
    y = np.eye(3)[(x[:, :3] + rng.gumbel(size=(200, 3))).argmax(axis=1)]
    model = fit_logistic_path(x, y, (30.0, 3.0))[-1]
    odds = np.exp(model.predict(x))
    residuals = y - odds / odds.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(residuals.T @ x, 3.0 * model.planes[:, :-1], atol=0.1)


def test_probabilities_are_near_the_true_ones():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(2600, 3))
    truth = 1 / (1 + np.exp(-3 * x[:, 0] * x[:, 1]))
    teacher = teach(x[:600], (rng.random(600) < truth[:600]).astype(int))
    assert np.abs(teacher.predict(x[600:])[:, 1] - truth[600:]).mean() < 0.08
    assert np.abs(teacher.held_out[:, 1] - truth[:600]).mean() < 0.09


def test_replicates_do_not_give_each_other_away():
    rng = np.random.default_rng(2)
    groups = np.arange(80).repeat(4)
    teacher = teach(rng.normal(size=(80, 5))[groups], rng.integers(2, size=80)[groups], groups)
    assert teacher.held_out.max(axis=1).mean() < 0.65


def test_the_start_of_a_series_is_never_held_out():
    x = np.random.default_rng(3).normal(size=(60, 2))
    teacher = teach(x, (x[:, 0] > 0).astype(int), np.arange(60), in_time_order=True)
    assert np.isnan(teacher.held_out[:30]).all()
    np.testing.assert_allclose(teacher.held_out[30:].sum(axis=1), 1)


def test_one_group_leaves_no_fold_but_still_teaches():
    x = np.random.default_rng(4).normal(size=(60, 2))
    teacher = teach(x, (x[:, 0] > 0).astype(int), np.zeros(60, int))
    assert teacher.predict(np.array([[-1.0, 0], [1, 0]])).argmax(axis=1).tolist() == [0, 1]


def test_a_sample_keeps_a_class_of_one_row():
    y = np.eye(3)[np.repeat([0, 1, 2], [900, 99, 1])]
    assert y[sample_rows(y, 100, np.random.default_rng(0))].sum(axis=0).tolist() == [90, 10, 1]
