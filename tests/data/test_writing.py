"""Tables written for other programs, and data sets stored for our own."""

import csv
import io
import zipfile

import numpy as np
import pytest

import fuzzylab as fl
from fuzzylab.data import Table, as_table, table_from_text
from fuzzylab.data.dataset import ColumnType, Dataset
from fuzzylab.data.storage import dataset_files, dataset_from
from fuzzylab.data.writers import csv_text, html_text, latex_text, write_table

AWKWARD = as_table({"=A1": ["=1+1", "<b>", 'a,"b"', "50% & $_"], "y": [1, 0.1, np.nan, -2e-9]})


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_saved_table_reads_back(tmp_path, suffix):
    table = as_table({"µ; g": ["é, e", 'a "b"', "", "c"], "y": [1e-300, 0.1, 1e22, np.nan]})
    write_table(table, tmp_path / f"out{suffix}")
    assert fl.read_table(tmp_path / f"out{suffix}") == table


def test_text_stays_text(tmp_path):
    rows = list(csv.reader(io.StringIO(csv_text(AWKWARD))))
    assert rows[:4] == [["'=A1", "y"], ["'=1+1", "1"], ["<b>", "0.1"], ['a,"b"', ""]]
    assert "&lt;b&gt;" in html_text(AWKWARD) and "<b>" not in html_text(AWKWARD)
    assert r"50\% \& \$\_ & -2e-09 \\" in latex_text(AWKWARD)
    write_table(AWKWARD, tmp_path / "out.xlsx")
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")


def test_a_failed_save_is_named_and_leaves_nothing(tmp_path):
    for path in (tmp_path / "out.doc", tmp_path / "absent" / "out.csv"):
        with pytest.raises(fl.FuzzyLabError, match=path.name):
            write_table(AWKWARD, path)
    assert not list(tmp_path.iterdir())


def stored(dataset):
    return dataset_from(*dataset_files(dataset), "study.fisproj")


def test_a_stored_data_set_comes_back_exactly():
    rng = np.random.default_rng(0)
    texts = np.array(["=1+1", "NA", " 7 ", "two\r\nlines", '"', ""], dtype=object)
    numbers = rng.normal(size=6) * 10.0 ** rng.integers(-300, 300, 6)
    assert (
        stored(Dataset.of(Table({"a,\nb": texts, "x": numbers}))).table["x"].tolist()
        == numbers.tolist()
    )
    for columns in ({"a,\nb": texts, "x": numbers}, {"t": texts}, {"x": np.array([np.nan, 1])}):
        assert stored(Dataset.of(Table(columns))) == Dataset.of(Table(columns))
    dataset = Dataset.of(table_from_text("Title\nd,x,y\nmm,s,kg\n1,2,<3\n2,3,4\n1,5,6\n"), "runs")
    dataset = dataset.with_type("d", ColumnType.CATEGORY).with_formula("z", "y / x")
    dataset = dataset.with_test_table({"d": [1], "x": [1], "y": [1]}, "more")
    back = stored(dataset)
    assert back == dataset
    assert (back.table.unparsed, back.table.notes) == (dataset.table.unparsed, dataset.table.notes)


def test_a_damaged_store_is_named():
    rows, about = dataset_files(Dataset.of({"x": [1, 2], "y": [3, 4]}))
    for damaged in (
        (rows[:-4], about),
        (rows.replace(b"3", b"a"), about),
        (rows, about[:-9]),
        (b"\xff", about),
    ):
        with pytest.raises(fl.FuzzyLabError, match=r"study.fisproj: .* damaged"):
            dataset_from(*damaged, "study.fisproj")
