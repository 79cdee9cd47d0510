"""The teacher's members and their folds, against refitting and direct formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fuzzylab.learning.auto.folds import Folds
from fuzzylab.learning.auto.forest import fit_forest
from fuzzylab.learning.auto.gaps import GaplessScaling
from fuzzylab.learning.auto.gaussian_process import GaussianProcess
from fuzzylab.learning.auto.kernel import Kernel
from fuzzylab.learning.auto.lines import RIDGES, ridge_path, selection_path


@pytest.mark.parametrize("in_time_order", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_folds_keep_groups_whole_and_never_see_the_future(seed, in_time_order):
    rng = np.random.default_rng(seed)
    groups = np.append(rng.integers(2 + 3 * seed, size=1 + 5 * seed), [0, 1])
    folds = Folds.of(len(groups), groups, in_time_order)
    for fitted, held in folds:
        assert len(fitted)
        assert not set(groups[fitted]) & set(groups[held])
        assert not in_time_order or groups[fitted].max() < groups[held].min()
    assert sorted(np.concatenate([held for _, held in folds])) == folds.judged.tolist()


def test_errors_ahead_in_time_equal_those_of_refitting():
    rng = np.random.default_rng(0)
    x, y, folds = (
        rng.normal(size=(40, 2)),
        rng.normal(size=40),
        Folds.of(40, rng.permutation(40), True),
    )
    kernel, wanted = Kernel.for_rows(x), np.empty(40)
    for fitted, held in folds:
        past = GaussianProcess.fit(kernel, kernel.prior_mean, (x[fitted], y[fitted], None))
        wanted[held] = y[held] - past.predict(x[held])
    whole = GaussianProcess.fit(kernel, kernel.prior_mean, (x, y, None))
    assert_allclose(whole.cv_residuals(folds), wanted[folds.judged], atol=1e-7)


@pytest.mark.parametrize("inputs", [4, 50])
def test_ridge_solves_its_normal_equations(inputs):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(20, inputs)), rng.normal(size=20)
    wanted = np.linalg.solve(x.T @ x + 20 * RIDGES[10] * np.eye(inputs), x.T @ y)
    assert_allclose(ridge_path(x, y)[:, 10], wanted, atol=1e-10)


def test_selection_takes_the_strongest_input_first():
    x = np.random.default_rng(0).normal(size=(30, 60))
    slopes = selection_path(x, 5 * x[:, 3] + x[:, 40])
    assert np.flatnonzero(slopes[:, 1]).tolist() == [3]
    assert_allclose(slopes[[3, 40], 2], [5, 1])


def test_a_forest_finds_a_step_and_judges_itself_without_a_rows_twins():
    rng = np.random.default_rng(0)
    groups = np.arange(400) // 4
    x = rng.uniform(size=(100, 2))[groups]
    y = 4.0 * (x[:, 0] > 0.5) + rng.normal(0, 0.3, 100)[groups]
    forest, unseen = fit_forest(GaplessScaling.fit(x), x, y, Folds(groups), rng)
    assert_allclose(forest.predict(np.array([[0.3, 0.5], [0.7, 0.5]])), [0, 4], atol=0.4)
    assert np.std(forest.predict(x) - y) < 0.2 < 0.3 < np.std(unseen - y)


def test_narrowing_gaps_can_be_undone_and_spreads_the_ordinary_rows():
    x = np.concatenate([np.linspace(499, 501, 50), [0, 0.1, 9000]])[:, None]
    scaling, probes = GaplessScaling.fit(x), np.linspace(-100, 10_000, 999)[:, None]
    assert_allclose(scaling.inverse(scaling.forward(probes)), probes, atol=1e-5)
    assert np.ptp(scaling.forward(x[:50])) > 1.5
