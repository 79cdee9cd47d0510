import json
from dataclasses import dataclass

import numpy as np
import pytest
from systems import as_type2, sugeno_grid, tipper

import fuzzylab as fl
from fuzzylab.learning import Recipe
from fuzzylab.learning.learners import LEARNERS
from fuzzylab.learning.option_values import Count, Counts, Number, OneOf, Switch
from fuzzylab.learning.options import Options, option
from fuzzylab.learning.recipe import METHODS

X = np.random.default_rng(0).uniform(0, 1, (2, 60))
DATA = {"a": X[0] ** 2, "b": X[1], "y": np.sin(4 * X[0]) * X[1]}


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"method": "anfis", "clusters": 7}, "partition='fcm'"),
        ({"method": "anfis", "clusters": 4}, "partition='fcm'"),
        ({"method": "anfis", "radius": 0.3}, "partition='subtractive'"),
        ({"method": "anfis", "partition": "fcm", "mfs": 3}, "partition='grid' or partition='rows'"),
        ({"method": "anfis", "step": 0.1}, "optimizer='hybrid' or optimizer='backprop'"),
        ({"method": "anfis", "locked_rules": [0]}, "a starting system"),
        ({"method": "anfis", "start": sugeno_grid(2, 2), "consequent": "constant"}, "rules that"),
        ({"method": "anfis", "start": sugeno_grid(2, 2), "partition": "fcm"}, "partition='system'"),
        ({"method": "fbnn", "momentum": 0.5}, "optimizer='momentum'"),
        ({"method": "wang-mendel", "partition": tipper(), "output_mfs": 3}, "partition='grid'"),
        ({"method": "tune", "start": tipper(), "population": 9}, "optimizer='evolution'"),
        ({"method": "tune", "start": tipper(), "free": "footprints"}, "a type-2 system"),
        ({"hidden": 4}, "method='fbnn'"),
    ],
)
def test_an_option_with_no_effect_is_refused_with_its_remedy(options, remedy):
    with pytest.raises(fl.FuzzyLabError, match=f"It needs {remedy}"):
        fl.train(DATA, **options)
    with pytest.raises(fl.FuzzyLabError, match=f"It needs {remedy}"):
        fl.compare(DATA, candidates=[options])


def test_a_wrong_keyword_names_the_right_ones():
    with pytest.raises(fl.FuzzyLabError, match=r"'test_size' is not.*'max_rules'.* test, check"):
        fl.train(DATA, test_size=0.3)
    with pytest.raises(fl.FuzzyLabError, match=r"'method' is not.*'free'"):
        fl.tune(tipper(), DATA, method="anfis")


@pytest.mark.parametrize(
    "options",
    [
        {"matlab": "no"},
        {"mfs": []},
        {"mfs": "3"},
        {"mfs": 2.5},
        {"epochs": True},
        {"shape": ["trimf"]},
        {"partition": "system"},
        {"start": "tipper.fis"},
        {"start": sugeno_grid(2, 2), "locked_terms": [0, 1]},
        {"start": sugeno_grid(2, 2), "locked_terms": [(0, 9)]},
        {"start": sugeno_grid(2, 2), "locked_rules": 1},
    ],
)
def test_a_malformed_value_is_refused(options):
    with pytest.raises(fl.FuzzyLabError):
        Recipe.of("anfis", **options)


def other_values(declared, value, options):
    match declared.values:
        case OneOf() as values:
            return [key for key in values.choices_for(options) if key not in (value, "system")]
        case Count(most=most):
            return [value + 1 if value < most else value - 1]
        case Counts():
            return [value + 1]
        case Number():
            return [value / 2]
        case Switch():
            return [not value]
    return []


@pytest.mark.parametrize(
    "start",
    [
        {"method": "anfis"},
        {"method": "anfis", "partition": "fcm"},
        {"method": "anfis", "partition": "subtractive"},
        {"method": "anfis", "partition": "rows", "mfs": 4},
        {"method": "anfis", "optimizer": "backprop", "step": 0.1, "epochs": 80},
        {"method": "fbnn", "hidden": 2, "optimizer": "momentum", "restarts": 1},
        {"method": "wang-mendel"},
    ],
    ids=str,
)
def test_every_option_that_is_accepted_changes_the_result(start):
    def outcome(recipe):
        fit = fl.train(DATA, method=recipe.method, **recipe.keywords)
        return fit.model, fit.history

    brief = {"epochs": 3} if LEARNERS[start["method"]].has_epochs else {}
    recipe = Recipe.of(**brief | start)
    usual = outcome(recipe)
    for name, value in recipe.keywords.items():
        # A second start may lose to the first.
        for other in other_values(recipe.options.declarations()[name], value, recipe.options)[:1]:
            assert name == "restarts" or outcome(recipe.with_options(**{name: other})) != usual, (
                name
            )


@pytest.mark.parametrize("method", METHODS)
def test_any_run_of_changes_gives_a_recipe_that_its_keywords_rebuild(method):
    rng, recipe = np.random.default_rng(0), Recipe(method)
    for _ in range(60):
        for name in rng.permutation(list(recipe.keywords))[:1]:
            declared, value = recipe.options.declarations()[name], recipe.keywords[name]
            if others := other_values(declared, value, recipe.options):
                recipe = recipe.with_options(**{name: (new := others[rng.integers(len(others))])})
                assert recipe.keywords[name] == new
        assert Recipe.of(method, **json.loads(json.dumps(recipe.keywords))) == recipe


def test_saved_options_with_no_effect_are_dropped():
    saved = {"clusters": 4, "hidden": 10, "mfs": None, "start": None, "locked_rules": []}
    assert Recipe.restored("anfis", 3, saved) == Recipe("anfis", 3)
    saved = {"start": tipper(), "partition": "system", "free": ["inputs", "footprints"]}
    assert Recipe.restored("tune", 0, saved) == Recipe.of("tune", start=tipper(), free="inputs")


def test_what_only_another_system_has_is_free_to_tune():
    recipe = Recipe.of("tune", start=sugeno_grid(2, 2), free="weights")
    changed = recipe.with_options(start=as_type2(sugeno_grid(2, 2)))
    assert changed.keywords["free"] == ("weights", "footprints")


def test_an_option_can_be_a_mapping():
    class Directions:
        def coerce(self, name, value, options):
            return tuple(sorted(dict(value).items()))

    @dataclass(frozen=True, kw_only=True)
    class Monotone(Options):
        monotone: tuple = option("Directions", "By column", Directions(), ())

    options = Monotone(monotone={"water": "falling", "age": "rising"})
    saved = json.loads(json.dumps(options.keywords))
    assert {options, Monotone.restore(saved), Monotone(**saved)} == {options}


def test_checking_data_that_picks_nothing_is_reported():
    assert "checking data" in fl.train(DATA, method="linear", check=DATA).notes[0]
