"""Every analytic derivative of training, against central differences."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from systems import random_system, sample_rows

from fuzzylab.inference import evaluate, strengths
from fuzzylab.learning.anfis import AnfisOptions
from fuzzylab.learning.anfis.premises import Premises
from fuzzylab.learning.anfis.problem import Problem
from fuzzylab.learning.anfis.starts import start_of
from fuzzylab.learning.fbnn.weights import Architecture
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.model import (
    Activation,
    Defuzzifier,
    Encoding,
    Kind,
    NumberFeature,
    Target,
)
from fuzzylab.model.shapes import GRID_SHAPES


def differences(function, at, step=1e-6):
    moves = np.eye(len(at)) * step
    return np.array([(function(at + move) - function(at - move)) / (2 * step) for move in moves])


def samples_of(x, y):
    inputs = tuple(NumberFeature(f"x{i}") for i in range(x.shape[1]))
    targets = tuple(Target(f"y{o}") for o in range(y.shape[1]))
    return Samples(Encoding(inputs, targets), x, y, x[:0], y[:0])


def wavy(rows):
    x = np.random.default_rng(0).uniform((0, 100), (1, 400), (rows, 2))
    return samples_of(x, np.column_stack((np.sin(5 * x[:, 0]) * x[:, 1], np.cos(x[:, 1] / 80))))


@pytest.mark.parametrize("seed", range(40))
def test_strengths_of_any_rule_base(seed):
    """All shapes and operators, with NOT, hedges, weights and inputs left out."""
    rng = np.random.default_rng(seed)
    system = random_system(rng, Kind.SUGENO)
    x = sample_rows(system, 12, seed + 100)
    options = AnfisOptions(partition=system)
    start = start_of(samples_of(x, np.zeros((12, len(system.outputs)))), options)
    premises, sensitivity = Premises(start, raw=True), rng.normal(size=(len(system.rules), 12))
    # A little way from the start, where a list of points has its grades on their bounds.
    grades = [
        min(max(value, 0.1), 0.9) - value if term.shape == "discretemf" and n % 2 else 0.0
        for term in (system.inputs[i].terms[k] for i, k in start.free_terms)
        for n, value in enumerate(term.parameters)
    ]
    moved = premises.decode(at := np.array(grades))

    def value(vector):
        return (strengths(premises.decode(vector), x).T * sensitivity).sum(axis=0)

    found = premises.jacobian(moved, x.T, strengths(moved, x).T, sensitivity)
    assert_allclose(found, differences(value, at).reshape(found.shape), atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize("method", [Defuzzifier.WTAVER, Defuzzifier.WTSUM])
@pytest.mark.parametrize("shape", GRID_SHAPES)
def test_squared_error_by_terms_and_consequents(shape, method):
    samples, rng = wavy(30), np.random.default_rng(1)
    start = start_of(samples, AnfisOptions(shape=shape))
    start = replace(start, system=replace(start.system, defuzzifier=method))
    problem = Problem(start, samples, raw=False)
    ends = np.cumsum([problem.premises.size, problem.outputs[0].size])
    at = rng.normal(0, 0.03, ends[-1] + problem.outputs[1].size)

    def error(vector):
        moves, *vectors = np.split(vector, ends)
        system = problem.system(problem.premises.decode(moves), vectors)
        return np.sum(((evaluate(system, samples.x) - samples.y) / samples.y.std(axis=0)) ** 2)

    moves, *vectors = np.split(at, ends)
    by_terms, by_consequents = problem.descent(problem.premises.decode(moves), vectors)
    found = -2 * np.concatenate([by_terms, *by_consequents])
    assert_allclose(found, differences(error, at), atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("rows", [20, 120], ids=["dual", "primal"])
def test_projected_cost(rows):
    samples = wavy(rows)
    problem = Problem(start_of(samples, AnfisOptions()), samples, raw=False)
    priors = [output.first_prior for output in problem.outputs]
    at = np.random.default_rng(2).normal(0, 0.05, problem.premises.size)

    def cost(vector):
        return sum(s.cost for s in problem.solutions(problem.premises.decode(vector), priors))

    terms = problem.premises.decode(at)
    equations = problem.projected_equations(terms, problem.solutions(terms, priors))
    assert_allclose(-2 * equations.descent, differences(cost, at, 1e-5), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("last", Activation)
@pytest.mark.parametrize("hidden", Activation)
def test_network_jacobian(hidden, last):
    rng = np.random.default_rng(0)
    architecture = Architecture((3, 4, 2, 2), (hidden, hidden, last))
    weights, x = rng.normal(size=architecture.size), rng.normal(size=(3, 7))
    wanted = differences(lambda w: architecture.outputs(w, x).ravel(), weights)
    assert_allclose(architecture.jacobian(weights, x), wanted, atol=1e-7)
