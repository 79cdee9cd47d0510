"""No training row can be read from a saved model. The people here are simulated."""

import re
from dataclasses import replace

import numpy as np
import pytest

import fuzzylab as fl
from fuzzylab.data.dataset import Dataset
from fuzzylab.inference.uncertainty import is_supported
from fuzzylab.learning.preparation.anonymity import round_outwards
from fuzzylab.learning.results.seen_rows import _hash_rows

RECIPES = [
    {"method": "auto"},
    {"method": "linear"},
    {"method": "anfis", "epochs": 1},
    {"method": "anfis", "epochs": 1, "partition": "subtractive", "radius": 0.2},
    {"method": "anfis", "epochs": 1, "partition": "fcm", "clusters": 25},
    {"method": "fbnn", "hidden": 2},
    {"method": "wang-mendel"},
]


def people(inputs, rows=30, seed=0):
    x = np.random.default_rng(seed).uniform(20, 80, (rows, inputs))
    return x, {**{f"x{k}": column for k, column in enumerate(x.T)}, "y": np.sqrt(x).sum(axis=1)}


@pytest.mark.parametrize("recipe", RECIPES, ids=str)
@pytest.mark.parametrize("inputs", [1, 3])
def test_the_file_holds_the_inputs_of_no_row(recipe, inputs, tmp_path):
    x, data = people(inputs)
    model = fl.train(data, "y", test=0, **recipe).model
    fl.save(model, path := tmp_path / ("m.fis" if hasattr(model, "rules") else "m.json"))
    numbers = np.array(re.findall(r"\d+\.\d+", path.read_text(encoding="utf-8")), float)
    is_written = (np.abs(x[..., None] - numbers) < 1e-6).any(axis=2)
    assert not is_written.all(axis=1).any()
    assert is_supported(model, x).all()


@pytest.mark.parametrize("repeats", [1, 4])
def test_no_ball_is_centred_on_a_row_even_if_it_is_repeated(repeats):
    x, data = people(3)
    data = {name: np.repeat(column, repeats) for name, column in data.items()}
    support = fl.train(data, "y", test=0, method="linear").model.record.support
    shares = (x - support.lows) / np.subtract(support.highs, support.lows)
    assert len(support.centres) <= len(x) / 3
    assert np.abs(np.array(support.centres)[:, None] - shares).max(axis=2).min() > 0.01


def test_round_ends_stay_and_positive_ones_stay_positive():
    assert round_outwards(150, 450) == (140, 460)
    assert round_outwards(0, 1) == (0, 1)
    assert round_outwards(0.034, 87.3) == (0.02, 90)
    assert round_outwards(-3.21, -1.07) == (-3.3, -1)


def test_many_wrong_guesses_match_the_hashes():
    model = fl.train(people(2)[1], "y", test=0, method="linear").model
    guesses = Dataset.of(people(2, 5000, seed=1)[1])
    cut, kept = np.divmod(model.record.row_hashes, 2**40)
    assert np.isin(_hash_rows(model, guesses, np.arange(5000)) >> cut[0], kept).mean() > 1 / 40


def test_the_whole_hashes_of_early_files_are_still_known_and_are_not_passed_on():
    dataset = Dataset.of(people(2, 100)[1])
    fit = fl.train(dataset, method="anfis", epochs=1)
    whole = tuple(np.sort(_hash_rows(fit.model, dataset, fit.train.rows))[:32].tolist())
    early = replace(fit.model, record=replace(fit.model.record, row_hashes=whole))
    again = fl.train(dataset, method="anfis", partition=early, epochs=1, seed=1)
    assert not len(again.test.rows)
    assert not set(whole) & set(again.model.record.row_hashes)
