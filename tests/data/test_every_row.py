"""Reading for scoring keeps every row, and every cell as it was typed."""

import random

import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal

import fuzzylab as fl
from fuzzylab.data.readers import delimited, reading_file, reading_pasted, transcript
from fuzzylab.data.readers.options import ReadOptions
from fuzzylab.progress import finish

EVERY_ROW = ReadOptions(every_row=True)


def read(text):
    return finish(reading_pasted(text, EVERY_ROW))


def rows_of(table):
    return [list(row) for row in zip(*(table.labels(name) for name in table.names), strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        "id;code;x;conc\n007;12345678901234567891;3;<0.5\n008;12345678901234567892;9;ND\n"
        "010;12345678901234567893;5;1.20",
        "case;a;b\nmin;0;0\nmean;5;5\nmax;10;10",
        "g;a;b\nCow;1,5;45%\n;;\ncow.;2,50;3%\n;3;4%\nTotal;7;52%",
        "on;x\n13/02/2024;+1\n01/03/2024;1e3",
        "Date;x\n45365;1\n45366;2",
        "heat\n2\n8\n\n5",
    ],
)
def test_every_cell_comes_back(text):
    reading = read(text + "\n\n\n")
    names, *rows = (line.split(";") for line in text.split("\n"))
    assert reading.typed.names == reading.table.names == tuple(names)
    assert rows_of(reading.typed) == rows and len(reading.table) == len(rows)


def test_a_shifted_row_has_no_values_but_keeps_its_text():
    reading = read("x,y\n1,2\n3,4,5\n6,7\n8,9\n")
    assert_array_equal(reading.table["y"], [2, np.nan, 7, 9])
    assert rows_of(reading.typed)[1] == ["3", "4,5"]


@pytest.mark.parametrize("verbatim", [0, 10**6])
def test_a_long_file_keeps_text_only_where_it_is_needed(monkeypatch, verbatim):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 500)
    monkeypatch.setattr(transcript, "MOST_VERBATIM_CELLS", verbatim)
    rng = random.Random(0)
    rows = [[str(k), repr(rng.random() + 1), str(k), rng.choice(["a", "NA"])] for k in range(2000)]
    rows[700][0], rows[900][2], rows[1100][2] = "0700", "98765432109876543210", "NaN"
    for row in rng.sample(range(1200, 1990), 60):
        rows[row] = [""] * 4
    lines = [",".join(row) if any(row) else "" for row in rows]
    typed = read("\n".join(["id,x,code,g", *lines])).typed
    assert rows_of(typed) == rows
    assert [typed.is_numeric(name) for name in typed.names] == [False, True, False, False]


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    path = tmp_path / "runs.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes")
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["id", "moisture", "x", "literal", "text"])
        for column, code in enumerate(["000", "0.0%", "0.00", '0"%"'], 1):
            values = [7, 12] if column == 1 else [0.45, 0.07]
            sheet.write_column(2, column, values, book.add_format({"num_format": code}))
        sheet.write_column(2, 5, ["01", 2])
    reading = finish(reading_file(path, EVERY_ROW))
    assert rows_of(reading.typed)[0] == ["007", "45%", "0.45", "0.45", "01"]
    assert reading.typed.is_numeric("x")
    table = fl.read_table(path)
    assert (table["moisture"].tolist(), table.units) == ([45, 7], {"moisture": "%"})


def test_percentages_in_text_have_the_unit():
    table = read("moisture,fat (%),y\n45%,1%,1\n7.5 %,2%,2\n").table
    assert (table["moisture"].tolist(), table.units) == ([45, 7.5], {"moisture": "%"})
