from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fuzzylab.learning.numerics import least_squares
from fuzzylab.learning.numerics.least_squares import Marquardt, linearise, solve


@pytest.mark.parametrize("dual", [False, True])
def test_both_forms_solve_the_damped_ridge_problem(dual):
    rng = np.random.default_rng(0)
    jacobian, residuals = rng.normal(size=(7, 11)), rng.normal(size=11)
    precision, offset = rng.uniform(0.1, 2, 7), rng.normal(size=7)
    blocks = [(jacobian[:, :4], residuals[:4]), (jacobian[:, 4:], residuals[4:])]
    equations = linearise(blocks, 7, dual)
    stacked = np.vstack((jacobian.T, np.diag(precision**0.5), 0.3**0.5 * np.eye(7)))
    right = np.concatenate((residuals, -(precision**0.5) * offset, np.zeros(7)))
    step = np.linalg.lstsq(stacked, right)[0]
    assert_allclose(equations.step(0.3, precision, offset), step)
    assert equations.squares_after(step) == pytest.approx(
        np.sum((residuals - step @ jacobian) ** 2)
    )
    gauss_newton = jacobian @ jacobian.T
    shares = np.linalg.solve(gauss_newton + np.diag(precision), gauss_newton).diagonal()
    assert_allclose(equations.effective_shares(precision), shares)


def test_block_elimination_agrees_with_a_direct_solve(monkeypatch):
    monkeypatch.setattr(least_squares, "_DIRECT_SIZE", 10)
    factor = np.random.default_rng(0).normal(size=(250, 300))
    matrix, right = factor @ factor.T, factor[:, :3]
    assert_allclose(solve(matrix.copy(), right), np.linalg.solve(matrix, right), atol=1e-10)


def test_damping_rises_past_illegal_and_worse_points():
    def attempt(damping):
        return None if damping < 0.05 else SimpleNamespace(cost=1 / damping)

    marquardt = Marquardt(damping=1e-3)
    assert marquardt.search(2.0, attempt).cost == pytest.approx(1.0)
    assert marquardt.damping == pytest.approx(0.1)
    assert marquardt.search(0.0, attempt) is None
