"""Standardised coordinates, on linear and log scales."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fuzzylab.learning.auto.units import restore_units
from fuzzylab.learning.preparation.log_scales import deskewing_transform
from fuzzylab.learning.preparation.scaling import Scaling
from fuzzylab.model import IDENTITY, Log10


@pytest.fixture(params=range(5))
def values(request):
    return np.random.default_rng(request.param).lognormal(0, 2, (200, 3))


def scaling_for(values):
    return Scaling.fit(values, (IDENTITY, Log10(), Log10(0.5)))


def test_columns_are_logged_and_then_standardised(values):
    scaling = scaling_for(values)
    wanted = np.column_stack([values[:, 0], np.log(values[:, 1:] + [0, 0.5])])
    wanted = (wanted - wanted.mean(axis=0)) / wanted.std(axis=0)
    assert_allclose(scaling.forward(values), wanted, atol=1e-12)
    assert_allclose(scaling.inverse(wanted), values, atol=1e-11)


def test_derivative_of_the_inverse(values):
    scaling = scaling_for(values)
    standard = scaling.forward(values)
    wanted = (scaling.inverse(standard + 1e-5) - scaling.inverse(standard - 1e-5)) / 2e-5
    assert_allclose(scaling.inverse_derivative(values), wanted, rtol=1e-6)


def test_other_units_give_the_same_coordinates(values):
    scaling, units = scaling_for(values), np.array([25.4, 1e-6, 3600])
    found = restore_units(scaling, units).forward(values * units)
    assert_allclose(found, scaling.forward(values), atol=1e-12)


def test_wild_values_stay_finite(values):
    scaling = scaling_for(values)
    assert np.isfinite(scaling.forward(np.full((1, 3), -7.0))).all()
    assert np.isfinite(scaling.inverse(np.full((1, 3), 1e6)) ** 2).all()


def test_only_skewed_positive_inputs_get_a_log_and_it_holds_zero(values):
    column = values[:, 0]
    assert deskewing_transform(column).floor < 0
    assert not deskewing_transform(column).is_identity
    assert deskewing_transform(column - 1).is_identity
    assert deskewing_transform(np.linspace(1, 1000, 50)).is_identity
