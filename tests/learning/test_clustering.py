import numpy as np
import pytest
from numpy.testing import assert_allclose

from fuzzylab.learning.starts.clustering import fuzzy_c_means, subtractive

CENTRES = np.array([[0.1, 0.2], [0.5, 0.9], [0.9, 0.1]])


def blobs(rows):
    return CENTRES[np.arange(rows) % 3] + np.random.default_rng(0).normal(0, 0.02, (rows, 2))


def test_subtractive_gives_the_worked_example():
    points = np.array([[0], [0.1], [0.2], [0.9], [1]])
    assert_allclose(subtractive(points, 0.5, np.random.default_rng(0)), [[0.1], [1]])


@pytest.mark.parametrize(
    "find",
    [
        lambda points, rng: fuzzy_c_means(points, 3, rng)[0],
        lambda points, rng: subtractive(points, 0.5, rng),
    ],
)
def test_three_blobs_are_found_in_a_long_table(find):
    centres = find(blobs(100_000), np.random.default_rng(0))
    assert_allclose(centres[centres[:, 0].argsort()], CENTRES, atol=0.005)


def test_c_means_centres_are_a_fixed_point_of_bezdeks_update():
    points = np.random.default_rng(0).normal(size=(200, 2))
    centres, _ = fuzzy_c_means(points, 3, np.random.default_rng(0), tolerance=1e-12)
    distances = np.linalg.norm(points - centres[:, None], axis=2)
    weights = ((distances[:, None] / distances) ** 2).sum(axis=1) ** -2
    assert_allclose(weights @ points / weights.sum(axis=1, keepdims=True), centres, atol=1e-3)


def test_there_are_no_more_clusters_than_distinct_points():
    points = np.repeat(CENTRES[:2], 5, axis=0)
    assert len(fuzzy_c_means(points, 4, np.random.default_rng(0))[0]) == 2
