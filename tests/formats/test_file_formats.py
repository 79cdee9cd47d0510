import subprocess
import sys

import pytest
from systems import random_network, tipper

import fuzzylab as fl
from fuzzylab import formats
from fuzzylab.formats.fcl.vocabulary import Dialect


@pytest.mark.parametrize("model", [tipper(), random_network()], ids=["system", "network"])
def test_every_format_writes_the_models_that_it_accepts_and_refuses_the_others(model, tmp_path):
    for suffix, record in formats.FORMATS.items():
        path = tmp_path / f"model{suffix}"
        if record.accepts(model):
            fl.save(model, path)
            assert all(path.with_suffix(each).exists() for each in (suffix, *record.companions))
            assert record.losses(model) == []
        else:
            with pytest.raises(fl.FuzzyLabError, match=f"a {model.noun} is saved as"):
                fl.save(model, path)
    assert fl.load(tmp_path / f"model{formats.own_format(model).suffix}") == model


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.fcl", {"dialekt": "fuzzylite"}, "'dialekt'.*Its options are: dialect"),
        ("a.fcl", {"dialect": "octave"}, "fuzzylite or jfuzzylogic, not 'octave'"),
        ("a.fis", {"dialect": "fuzzylite"}, r"'dialect'.*\.fis file. Its options are: names"),
        ("a.c", {"dialect": "fuzzylite"}, r"'dialect' is not an option of a \.c file"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_written(tmp_path, name, options, message):
    with pytest.raises(fl.FuzzyLabError, match=message):
        fl.save(tipper(), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_wrong_arguments_are_named():
    with pytest.raises(fl.FuzzyLabError, match=r"'encoding'.*takes path"):
        fl.load("a.fis", encoding="utf-8")
    with pytest.raises(fl.FuzzyLabError, match="'model' must be"):
        fl.save("a.fis", tipper())


def test_the_dialects_on_offer_are_those_of_the_writer():
    (option,) = formats.FORMATS[".fcl"].options
    assert list(option.choices) == list(Dialect)


def test_readers_and_writers_wait_until_they_are_used():
    script = "import sys, fuzzylab.formats; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    others = {record.module for record in formats.FORMATS.values() if record.is_readable}
    others = others - {"fuzzylab.formats.fis"} | {"fuzzylab.formats.code.models"}
    assert not others & set(loaded)
