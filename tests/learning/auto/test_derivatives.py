"""Every analytic derivative of Auto, against central differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fuzzylab.learning.auto.adam import Batches
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.folds import Folds
from fuzzylab.learning.auto.gaussian_process import GaussianProcess, evidence
from fuzzylab.learning.auto.kernel import Kernel
from fuzzylab.learning.auto.rule_base import RuleBase


def differences(function, point, step=1e-5):
    steps = step * np.eye(len(point))
    return np.array([(function(point + s) - function(point - s)) / (2 * step) for s in steps])


def random_problem(outputs):
    normal = np.random.default_rng(outputs).normal
    premise = normal(size=(3, 2)), normal(size=(3, 2))
    planes = normal(size=(outputs, 5)), normal(size=(outputs, 3, 3))
    examples = Examples(normal(size=(4, 30)), *normal(size=(2, outputs, 30)))
    return RuleBase(np.array([3, 1]), *premise, *planes), examples


@pytest.mark.parametrize("outputs", [1, 2])
def test_jacobian_of_the_rules(outputs):
    rules, examples = random_problem(outputs)
    wanted = differences(lambda v: -examples.residuals(rules.with_vector(v)), rules.vector)
    found = np.zeros_like(wanted)
    for output, (indices, jacobian) in enumerate(rules.jacobians(examples.x, examples.weights)):
        found[indices, output] = jacobian
    assert_allclose(found, wanted, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("outputs", [1, 2])
def test_gradient_of_a_batch(outputs):
    rules, examples = random_problem(outputs)

    def loss(vector):
        return np.sum(examples[5:25].residuals(rules.with_vector(vector)) ** 2) / 2

    found = np.zeros(len(rules.vector))
    error = Batches(examples, rules).gradient(rules, slice(5, 25), rules.with_vector(found))
    assert error == pytest.approx(2 * loss(rules.vector), rel=1e-5)
    assert_allclose(found, differences(loss, rules.vector), rtol=1e-4, atol=1e-4)


def random_process(rows):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(rows, 3)), rng.normal(size=rows)
    x[1] = x[0]
    kernel = Kernel.for_rows(x)
    return kernel, kernel.prior_mean + rng.normal(size=len(kernel.prior_mean)), x, y


def test_gradient_of_the_evidence():
    kernel, hyperparameters, x, y = random_process(40)
    blocks = [(x[:25], y[:25], None), (x[25:], y[25:], np.arange(15) % 4)]
    wanted = differences(lambda s: evidence(kernel, s, blocks).cost, hyperparameters)
    assert_allclose(-evidence(kernel, hyperparameters, blocks).equations.descent, wanted, atol=1e-5)


@pytest.mark.parametrize("rows", [30, 450])
def test_left_out_errors_equal_those_of_refitting(rows):
    kernel, hyperparameters, x, y = random_process(rows)
    process, groups = (
        GaussianProcess.fit(kernel, hyperparameters, (x, y, None)),
        np.arange(rows) % 3,
    )
    for left, found in (
        (groups == 1, process.cv_residuals(Folds(groups))),
        (np.arange(rows) == 7, process.leave_one_out_residuals),
    ):
        refitted = GaussianProcess.fit(kernel, hyperparameters, (x[~left], y[~left], None))
        assert_allclose(found[left], y[left] - refitted.predict(x[left]), atol=1e-7)
    assert_allclose(process.without_row(7).weights, refitted.weights, atol=1e-6)
