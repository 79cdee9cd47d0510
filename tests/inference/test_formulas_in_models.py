"""A model works from the measured columns, whatever formulas lie between them and its variables."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fuzzylab as fl
from fuzzylab.analysis.dimensions import inputs_of
from fuzzylab.analysis.importance import permutation_importance
from fuzzylab.analysis.observations import observations_of
from fuzzylab.analysis.settings import rows_at
from fuzzylab.cli import main
from fuzzylab.inference.columns import encode, read_settings
from fuzzylab.progress import finish

A, B, C = np.random.default_rng(0).uniform(1, 4, (3, 60))
RAW = {"a": A, "c": C, "b": B, "y": 3 * A / B + C}
CASE = {"a": [4], "b": [2], "c": [1]}


def trained(method="linear"):
    data = fl.Dataset.of(RAW).with_formula("ratio", "a / b")
    return fl.train(data, "y", ["ratio", "c"], method=method).model


def test_its_own_formula_decides_whatever_the_data_calls_by_that_name():
    other = fl.Dataset.of(CASE).with_formula("ratio", "b / a")
    for data in (CASE, other, {"ratio": [2], "c": [1]}):
        assert_allclose(fl.predict(trained(), data), [[7]], atol=1e-3)
    with pytest.raises(fl.FuzzyLabError, match="no column for 'b'"):
        fl.predict(trained(), {"a": [1], "c": [1]})


def test_an_undefined_formula_gives_no_number():
    prediction = fl.predict_with_status(trained(), CASE | {"b": [0]})
    assert np.isnan(prediction.values[0, 0]) and prediction.status[0]


@pytest.mark.parametrize(("method", "suffix"), [("linear", ".fis"), ("fbnn", ".json")])
def test_the_formula_is_saved_and_the_command_uses_it(method, suffix, tmp_path):
    model, path = trained(method), tmp_path / f"model{suffix}"
    fl.save(model, path)
    assert fl.load(path) == model
    (tmp_path / "cases.csv").write_text("4,1,2\n")  # In the order of the training data.
    assert not main(["eval", str(path), str(tmp_path / "cases.csv"), "-o", f"{tmp_path}/out.csv"])
    assert fl.read_table(tmp_path / "out.csv")["y"] == pytest.approx(7, abs=0.1)


def test_surfaces_search_and_importance_are_over_the_measured_columns():
    model, table = trained(), fl.Dataset.of(RAW).table
    found = fl.surface(model, "a", "b", held={"c": 1}, points=5)
    assert_allclose(found.values, 3 * found.xs / found.ys[:, None] + 1, atol=1e-3)
    best = fl.search_target(model, "y", 6, 7).best
    assert_allclose(best["y"], 3 * best["a"] / best["b"] + best["c"], atol=1e-3)
    assert_allclose(best["ratio"], best["a"] / best["b"])
    importance = finish(permutation_importance(model, table))
    assert importance.inputs == ("a", "c", "b") and (importance.rise > 0.5).all()
    assert observations_of(model, table).settings.shape == (60, 3)
    assert fl.explain(model, [4, 1, 2]).outputs["y"] == pytest.approx(7, abs=1e-3)


def test_settings_and_tables_give_the_same_variables():
    grass, size = np.array(["Cow", "Pearl", "Rye"] * 20), np.tile([150.0, 250], 30)
    data = fl.Dataset.of(RAW | {"grass": grass, "size": size}).with_type("size", "category")
    for name, text in {
        "cow": 'if(grass = "cow", a, 0)',
        "per size": "cow / size + b",
        "large": "round(c)",
    }.items():
        data = data.with_formula(name, text)
    data = data.with_type("large", "category").with_column("per size", scale="log")
    model = fl.train(data, "y", ["size", "per size", "large"], method="linear").model
    assert [each.name for each in inputs_of(model)] == ["a", "c", "b", "grass", "size"]
    x = rows_at(model, list(read_settings(model.encoding, data.table).T))
    assert_allclose(x, encode(model.encoding, data)[0])
    assert_allclose(10 ** x[:, 2], (grass == "Cow") * A / size + B)


def test_a_computed_target_is_checked_and_retrained_on_raw_rows():
    raw = {"inflow": A * 10, "depth": C, "outflow": A * 10 ** (1 - C / 2)}
    data = fl.Dataset.of(raw).with_formula("removal", "log10(inflow / outflow)")
    fit = fl.train(data, "removal", ["depth"], method="anfis", epochs=2, check=raw)
    assert fit.history["check"][-1] < 0.01
    again = fl.train(raw, method="anfis", start=fit.model, epochs=1, test=0)
    assert again.targets == ("removal",) and again.metrics["train"]["removal"].rmse < 0.01


def test_edits_keep_the_formulas_in_step():
    data = fl.Dataset.of(RAW).with_formula("ratio", "a / b")
    model = fl.train(data, "y", ["a", "c", "ratio"], method="linear").model
    renamed = fl.rename_variable(model, "a", "top part")
    assert_allclose(fl.predict(renamed, {"top part": [4], "b": [2], "c": [1]}), [[7]], atol=1e-3)
    with pytest.raises(fl.FuzzyLabError, match="already in use"):
        fl.rename_variable(model, "a", "b")
    assert_allclose(fl.predict(fl.remove_variable(model, "a"), CASE), [[7]], atol=1e-3)
    assert [each.name for each in inputs_of(fl.remove_variable(model, "ratio"))] == ["a", "c"]


def test_a_sum_as_long_as_the_limit_allows_is_computed():
    assert fl.Dataset.of({"a": [1.0]}).with_formula("s", "+".join("a" * 4999)).table["s"] == 4999
