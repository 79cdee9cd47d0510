import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from systems import tipper

import fuzzylab as fl
from fuzzylab.data import as_table

FRAMES = [dict, pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]


@pytest.mark.parametrize("frame", FRAMES)
def test_evaluate_finds_columns_by_name(frame):
    meals = frame({"note": ["a", "b"], "Food": [8.0, 1.0], "service (marks)": [3, 9]})
    assert_array_equal(fl.evaluate(tipper(), meals), fl.evaluate(tipper(), [[3, 8], [9, 1]]))
    with pytest.raises(fl.FuzzyLabError, match="no column for 'service'"):
        fl.evaluate(tipper(), frame({"food": [1], "waiter": [2]}))


@pytest.mark.parametrize(
    "row",
    [
        {"food": 8, "service": 3},
        pd.Series({"food": 8.0, "service": 3.0}),
        pd.Series([3, 8]),
        pl.Series([3, 8]),
        np.array([(8, 3)], [("food", float), ("service", float)])[0],
    ],
)
def test_one_row_gives_one_answer(row):
    assert_array_equal(fl.evaluate(tipper(), row), fl.evaluate(tipper(), [3, 8]), strict=True)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_made_from_an_array_goes_by_position(frame):
    rows = np.array([[3.0, 8], [9, 1], [5, 5]])
    assert_array_equal(fl.evaluate(tipper(), frame(rows)), fl.evaluate(tipper(), rows))


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"n": [1, None], "s": ["a", None], "b": [True, None]}),
        pd.DataFrame({"n": [1, None], "s": ["a", None], "b": [True, None]}).convert_dtypes(),
        pd.DataFrame({"n": [1, None], "s": pd.Categorical(["a", None]), "b": [True, None]}),
        pl.DataFrame({"n": [1, None], "s": ["a", None], "b": [True, None]}),
        pl.DataFrame({"n": [1, None], "s": pl.Series(["a", None], dtype=pl.Categorical)}),
        pa.table({"n": [1, None], "s": ["a", None], "b": [True, None]}),
        pa.table({"n": [1, None], "s": pa.array(["a", None]).dictionary_encode()}),
    ],
)
def test_nulls_are_missing(frame):
    table = as_table(frame)
    assert (table["n"][0], table["s"][0]) == (1, "a")
    assert all(table.missing(name).tolist() == [False, True] for name in table.names)


@pytest.mark.parametrize("frame", FRAMES)
def test_any_frame_trains_and_predicts(frame):
    x = np.arange(12.0)
    data = frame({"x": x, "soil": ["clay", "sand"] * 6, "y": 2 * x + [0, 5] * 6})
    model = fl.train(data, "y", method="linear").model
    assert_allclose(fl.predict(model, frame({"soil": ["sand"], "x": [3]})), [[11]], atol=1e-3)
    with pytest.raises(fl.FuzzyLabError, match="use predict"):
        fl.evaluate(model, data)
