import numpy as np
import pytest
from filters import REMOVAL, filter_model
from numpy.testing import assert_allclose
from systems import tipper

import fuzzylab as fl
from fuzzylab.data import as_table, table_from_text
from fuzzylab.inference import prediction
from fuzzylab.inference.prediction import predict_with_status, predicting
from fuzzylab.progress import finish

CASES = as_table(
    {
        "Inflow": [1000, 10_000, 1000, 1000, 0, 1000, 1000],
        "DEPTH (mm)": [300, 100, 300, np.nan, 300, 480, 300],
        "grass ": ["cow", "Pearl", "Moss", "Cow", "Cow", "Pearl", ""],
    }
)


def test_columns_are_found_by_name_and_each_row_has_its_status():
    results = predict_with_status(filter_model(), CASES).beside(CASES)
    nothing = [np.nan] * 3
    assert_allclose(results["outflow"], [10, 2000, *nothing, 10**0.6, np.nan])
    assert_allclose(fl.predict(filter_model(), CASES)[:, 0], results["outflow"])
    assert results["status"].tolist() == [
        *("ok", "ok", "unseen category", "missing input", "input out of range"),
        *("extrapolation", "missing input"),
    ]


def test_intervals_carry_over_to_a_computed_column():
    case = as_table({"grass": ["Cow"], "depth": [300], "inflow": [1000], "outflow": [55]})
    found = predict_with_status(filter_model(), case).with_computed(
        case, REMOVAL | {"load": "2*depth"}
    )
    assert found.targets == ("outflow", "removal")
    assert_allclose(
        [found.low[0], found.values[0], found.high[0]], [[10**0.9, 1.9], [10, 2], [10**1.1, 2.1]]
    )
    assert found.beside(case)["outflow predicted"] == pytest.approx(10)


def test_blocks_join_up(monkeypatch):
    monkeypatch.setattr(prediction, "_BLOCK_ROWS", 3)
    whole = predict_with_status(filter_model(), CASES).beside(CASES)
    joined = finish(predicting(filter_model(), CASES)).beside(CASES)
    assert_allclose(joined["outflow 95% low"], whole["outflow 95% low"])
    assert joined["status"].tolist() == whole["status"].tolist()


def test_only_a_table_with_no_header_is_taken_by_position():
    found = predict_with_status(tipper(), table_from_text("3 8\n"))
    assert_allclose(found.values, fl.evaluate(tipper(), [[3, 8]]))
    assert "by position" in found.notes[0] and "food is 'column 2'" in found.notes[0]
    with pytest.raises(fl.FuzzyLabError, match="no header and 3 columns"):
        fl.predict(tipper(), table_from_text("1 3 8\n"))
    with pytest.raises(fl.FuzzyLabError, match="no column for 'food'"):
        fl.predict(tipper(), {"service": [3], "meal": [8]})
