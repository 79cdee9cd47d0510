import re

import numpy as np
import pytest

import fuzzylab as fl
from fuzzylab.cli import main
from fuzzylab.data import as_table
from fuzzylab.learning.results.leaks import find_leak

RNG = np.random.default_rng(0)
A, B, C = RNG.uniform(1, 9, (3, 200))
NOISE = RNG.normal(size=200)


def verdict(y, method="auto", **options):
    return " ".join(fl.train({"a": A, "b": B, "c": C, "y": y}, method=method, **options).verdict)


def test_its_figures_are_those_of_the_test_rows():
    data = {"a": A, "b": B, "y": 3 * np.sin(A) + 0.3 * B + 0.2 * NOISE + 5}
    fit = fl.train(data)
    train, test, y = fit.train.rows, fit.test.rows, data["y"]
    x = np.column_stack([A, B, np.ones(200)])
    line = x[test] @ np.linalg.lstsq(x[train], y[train])[0]
    guesses = fl.predict(fit.model, data)[test, 0], line, y[train].mean()
    errors = [np.sqrt(np.mean((guess - y[test]) ** 2)) for guess in guesses]
    assert fit.verdict[0] == "The model predicts y from a and b, the strongest first."
    stated = re.findall(r"\d+\.\d+", fit.verdict[2])
    assert list(map(float, stated)) == pytest.approx(errors, rel=6e-3)
    found = fl.predict_with_status(fit.model, data)
    held = ((found.low[:, 0] <= y) & (y <= found.high[:, 0]))[test].sum()
    assert f"Its 95% intervals held for {held} of 40 test values." in fit.verdict
    assert "no serious overfitting" in fit.verdict[3]


def test_it_says_when_a_model_is_not_worth_having():
    assert "do not rely on it" in verdict(NOISE, "linear")
    assert "A straight line does about as well" in verdict(A + NOISE)
    assert "A straight line does better" in verdict(A + B + 0.05 * NOISE, "wang-mendel")
    assert "It overfits" in verdict(A + NOISE, "anfis", mfs=4, matlab=True)
    assert "No rows were tested" in verdict(A + NOISE, test=0)


def test_it_names_the_inputs_that_play_no_part():
    assert "from a. It makes no use of b or c." in verdict(2 * A, "linear")


@pytest.mark.parametrize(
    ("y", "leak"),
    [
        ((1000 * B).round(), ("b",)),
        (1.8 * C + 32, ("c",)),
        (np.log10(A).round(3), ("a",)),
        ((100 * (1 - C / A)).round(1), ("a", "c")),
        (A * B, ("a", "b")),
        (A + B - 2 * C, ("a", "b", "c")),
        (A + 0.3 * NOISE, ()),
        (A * B + 0.3 * NOISE, ()),
        (np.sin(A) + B, ()),
    ],
)
def test_a_target_that_can_be_worked_out_is_found(y, leak):
    assert find_leak(as_table({"a": A, "b": B, "c": C, "y": y}), ["a", "b", "c"], "y") == leak


def test_one_huge_row_or_a_calibration_curve_is_no_leak():
    table = as_table({"a": [1e5, *A], "b": [1, *B], "y": [1e5, *C], "twice": [2e5, *2 * A]})
    assert find_leak(table, ["a", "b"], "y") == find_leak(table, ["a"], "twice") == ()


def test_the_command_leads_with_the_verdict_and_totals_the_dropped_rows(tmp_path, capsys):
    a, b = A.copy(), B.copy()
    a[:3], b[2:7] = np.nan, np.nan
    fl.write_table({"a": a, "b": b, "grams": C, "mg": 1000 * C}, path := tmp_path / "data.csv")
    words = ["train", str(path), "--target", "mg", "--method", "linear", "-o", f"{tmp_path}/m.fis"]
    main(words)
    out, err = capsys.readouterr()
    assert out.startswith("'grams' gives 'mg' away") and "dropped for" not in err
    assert "7 of 200 rows were left out for missing values." in out
    main([*words, "--details"])
    assert "3 rows dropped for a missing 'a': 1, 2, 3." in capsys.readouterr().err
