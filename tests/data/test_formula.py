import math
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fuzzylab import FuzzyLabError
from fuzzylab.data import as_table
from fuzzylab.data.formula import evaluate_column, formula_over
from fuzzylab.model.formulas import evaluate_number

TABLE = as_table({"in": [100, 10, np.nan], "depth [mm]": [1, 0, 2], "grass": ["Cow", "Pearl", ""]})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("pi/4", math.pi / 4),
        ("=1 + 2*3 - 4/8", 6.5),
        ("-2^2", -4),
        ("2**3^2", 512),
        ("2^-1", 0.5),
        ("8/4/2 - 1 - 1", -1),
        ("LN(e) + log10(1e3)", 4),
        ("max(1, 5; 3) + round(2.5)", 8),
        ("if(1 >= 2, 3, 4)", 4),
        ("+".join(["1"] * 3000), 3000),
    ],
    ids=lambda each: str(each)[:20],
)
def test_arithmetic(text, value):
    assert evaluate_number(text) == pytest.approx(value)


def test_columns_with_missing_and_undefined_rows():
    assert_allclose(evaluate_column("log10(IN / [depth [mm]]])", TABLE), [2, np.nan, np.nan])
    assert_allclose(evaluate_column('grass = "cow"', TABLE), [1, 0, np.nan])
    assert_allclose(evaluate_column("if(in > 50, 1, 2) * in^0", TABLE), [1, 2, np.nan])
    assert formula_over(TABLE, "IN + pi + [depth [mm]]]").columns == ("in", "depth [mm]")


def test_renaming_changes_only_the_column():
    table = as_table({"max": [1], "b": [2]})
    assert (
        formula_over(table, "max(MAX, [max]) + b").with_column_renamed("max", "a b").text
        == "max([a b], [a b]) + b"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("flow + 1", "no column 'flow'"),
        ("__import__(1)", "no function"),
        ("in.real", "out of place"),
        ("(in", "is missing at the end"),
        ("sqrt(1, 2)", "one value"),
        ("grass + 1", "Text can only"),
        ("(" * 500 + "1", "levels deep"),
        ("1" * 20_000, "characters"),
    ],
    ids=lambda each: each[:20],
)
def test_faults_are_named(text, message):
    with pytest.raises(FuzzyLabError, match=message):
        evaluate_column(text, TABLE)


def test_any_text_gives_values_or_a_message():
    rng, evaluated = random.Random(0), 0
    pieces = [*'()+-*/^,=<["]. 01', "in", "grass", "if(", "max(", "1e400", '"Cow"', "pi", "٣"]
    for _ in range(5000):
        try:
            value = evaluate_column("".join(rng.choices(pieces, k=rng.randrange(7))), TABLE)
        except FuzzyLabError:
            continue
        evaluated += 1
        assert np.shape(value) in ((), (3,)) and not np.isinf(value).any()
    assert evaluated > 100
