from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from systems import tipper

import fuzzylab as fl
from fuzzylab.cli import main
from fuzzylab.data import table_from_text

MODEL = replace(tipper(), rules=tipper().rules[:1])
ROWS = [[2, 1], [2, np.nan]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fl.save(MODEL, "tipper.fis")
    (tmp_path / "meals.csv").write_text("Table;FOOD;Service \na;1;2,0\nb;<1;2\n")


def test_columns_by_name_with_a_status_and_notes(capsys):
    assert main(["eval", "tipper.fis", "meals.csv"]) == 0
    printed = capsys.readouterr()
    results = table_from_text(printed.out)
    assert results.names == ("Table", "FOOD", "Service", "tip", "status")
    assert_allclose(results["tip"], fl.evaluate(MODEL, ROWS)[:, 0])
    assert results["status"].tolist() == ["ok", "missing input"]
    assert "'<1' in row 2" in printed.err and "2 rows: 1 ok, 1 missing input" in printed.err


def test_matlab_gives_the_middle_where_no_rule_fires_and_still_says_so(tmp_path):
    fl.save(replace(MODEL, rules=()), "tipper.fis")
    (tmp_path / "meals.dat").write_text("2 1\n")
    for flags, value in (([], np.nan), (["--matlab"], MODEL.outputs[0].middle)):
        assert main(["eval", "tipper.fis", "meals.dat", "-o", "out.xlsx", *flags]) == 0
        results = fl.read_table("out.xlsx")
        assert_allclose(results["tip"], [value])
        assert results["status"].tolist() == ["no rule fired"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent.csv"], "absent.csv: cannot be read"),
        (["meals.csv", "-o", "meals.csv"], "this is the data file"),
        (["meals.csv", "--header", "2"], "no column for 'service', 'food'"),
    ],
)
def test_bad_input_is_one_message(capsys, words, message):
    assert main(["eval", "tipper.fis", *words]) == 1
    assert message in capsys.readouterr().err
