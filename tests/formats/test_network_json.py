import numpy as np
import pytest
from mutations import mutated
from numpy.testing import assert_allclose
from systems import random_network, sample_rows, tipper

import fuzzylab as fl
from fuzzylab.formats import network_json

NETWORK = random_network()


def test_a_saved_network_computes_its_formula(tmp_path):
    fl.save(NETWORK, tmp_path / "n.json")
    network, x = fl.load(tmp_path / "n.json"), sample_rows(NETWORK, 5)
    (w1, b1), (w2, b2), (w3, b3) = ((np.array(k.weights).T, k.biases) for k in NETWORK.layers)
    hidden = np.tanh(1 / (1 + np.exp(-((x - 5) / 5 @ w1 + b1))) @ w2 + b2)
    assert network == NETWORK
    assert_allclose(fl.evaluate(network, x), (hidden @ w3 + b3) * 0.5 + 1)


def test_the_wrong_format_is_refused_with_the_right_ones(tmp_path):
    with pytest.raises(fl.FuzzyLabError, match=r"\.json"):
        fl.save(NETWORK, tmp_path / "n.fis")
    with pytest.raises(fl.FuzzyLabError, match=r"\.fis"):
        fl.save(tipper(), tmp_path / "n.json")


def test_a_newer_file_says_so():
    with pytest.raises(fl.FuzzyLabError, match="newer"):
        network_json.parse('{"format": "fuzzylab-network", "version": 99}', "n.json")


def test_damaged_files_give_a_network_or_our_error():
    rng, text, refused = np.random.default_rng(0), network_json.text_of(NETWORK), 0
    for _ in range(300):
        try:
            network = network_json.parse(mutated(text, rng), "n.json")
        except fl.FuzzyLabError:
            refused += 1
        else:
            assert fl.evaluate(network, [1, 2, 3]).shape == (2,)
    assert refused > 100
