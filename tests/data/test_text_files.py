"""Text files as people save them give the table that a clean one gives."""

import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fuzzylab as fl
from fuzzylab import limits
from fuzzylab.data import as_table, table_from_text
from fuzzylab.data.dataset import Dataset
from fuzzylab.data.readers import delimited
from fuzzylab.data.table import UnparsedCell

CLEAN = "grass,depth,out\nCafé lawn,150,1234.5\nPearl,250,-0.25\nPearl,350,7\n"
EXPECTED = as_table(
    {"grass": ["Café lawn", "Pearl", "Pearl"], "depth": [150, 250, 350], "out": [1234.5, -0.25, 7]}
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SPELLINGS = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "points between thousands": EUROPEAN.replace("1234", "1.234"),
    "commas between thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces and quotes": CLEAN.replace(",", " ").replace("Café lawn", '"Café lawn"'),
    "aligned with spaces": CLEAN.replace(",", "    "),
    "padded cells": CLEAN.replace(",", " , "),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Filter trial 3, March\n\n" + CLEAN,
    "settings above": "Operator,,\nSamples,3,\n,,\n" + CLEAN,
    "comments": "# from the logger, v2\n" + CLEAN.replace("Pearl,350", "# paused\nPearl,350"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "repeated header": CLEAN.replace("Pearl,350", "grass,depth,out\nPearl,350"),
    "mean and footnote": CLEAN + "Mean,250,413.75\n\nSource: notebook 4\n",
    "typographic signs": CLEAN.replace("-", "−").replace("150", "１５０"),
    "letter case of a label": CLEAN.replace("Pearl,350", "pearl,350"),
    "whole lines in quotes": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "names in single quotes": CLEAN.replace("grass,depth,out", "'grass','depth','out'"),
    "aligned with tabs": CLEAN.replace(",", "\t").replace("Pearl", "Pearl\t"),
    "powers of ten": CLEAN.replace("150", "1.5×10²").replace("-0.25", "-2.5 x 10-1"),
    "means with deviations": CLEAN.replace("5\n", "5 ± 0.1a\n"),
    "the mean of a group": CLEAN.replace("Pearl,350", "Mean,200,617.1\nSD,71,873\nPearl,350"),
    "field widths": CLEAN.replace("\n", "\n9s,3n,6n\n", 1),
    "Markdown": "|"
    + CLEAN.replace(",", "|")
    .replace("\n", "|\n|-|-|-|\n|", 1)
    .replace("5\nP", "5|\n|P")
    .replace("7", "7|"),
}


def read(tmp_path, text, encoding="utf-8", **options):
    path = tmp_path / "runs.csv"
    path.write_bytes(text.encode(encoding))
    return fl.read_table(path, **options)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_give_the_clean_table(tmp_path, spelling):
    assert read(tmp_path, SPELLINGS[spelling]) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert read(tmp_path, CLEAN, encoding) == EXPECTED


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("3 8", {"column 1": [3], "column 2": [8]}),
        ("Cow\t250", {"column 1": ["Cow"], "column 2": [250]}),
        ("x\n1,5\n2,5\n", {"x": [1.5, 2.5]}),
        ("x\n1\nNA\n3\n", {"x": [1, np.nan, 3]}),
        ("# x y\n1 2\n3 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("depth (mm) out\n1 2\n3 4\n", {"depth (mm)": [1, 3], "out": [2, 4]}),
        ('"x"\t"y"\n"1"\t5\t3\n"2"\t4\t6\n', {"column 1": [1, 2], "x": [5, 4], "y": [3, 6]}),
        (",In,Out\nid,N,N\n1,2,3\n", {"id": [1], "In N": [2], "Out N": [3]}),
        (
            "Fit of 2 sets\n\n1 1 free term used\nData: x y\n1 2\n3 4\n5 6",
            {"x": [1, 3, 5], "y": [2, 4, 6]},
        ),
        ("g,y\nCaf\u00e9,1\nCafe\u0301,2\n", {"g": ["Café", "Café"], "y": [1, 2]}),
        ("x,x\n1,2\n", {"x": [1], "x (2)": [2]}),
        ("x,y\n?,ND\n1,n/a\n2,3\n", {"x": [np.nan, 1, 2], "y": [np.nan, np.nan, 3]}),
        ("metal,v\nNa,1\nNA,2\nNone,3\n", {"metal": ["Na", "NA", "None"], "v": [1, 2, 3]}),
        ('x,n\n1,"open\n2,b\n', {"x": [1, 2], "n": ["open", "b"]}),
        ("x,y\n1,1\n1,1\n2,2\n4,4\n8,8\n", {"x": [1, 1, 2, 4, 8], "y": [1, 1, 2, 4, 8]}),
        ("on,y\n13/02/2024,1\n01/03/2024,2\n", {"on": ["2024-02-13", "2024-03-01"], "y": [1, 2]}),
        ("on,y\n01/02/2024,1\n01/03/2024,2\n", {"on": ["01/02/2024", "01/03/2024"], "y": [1, 2]}),
    ],
)
def test_small_layouts(text, columns):
    assert table_from_text(text) == as_table(columns)


def test_units_come_from_their_row_or_from_the_cells():
    table = table_from_text("g,x,y\n,(mm),kg/m3\nCow,1,2\nPearl,3,4\n")
    assert (len(table), table.units) == (2, {"x": "mm", "y": "kg/m3"})
    table = table_from_text("x,d\n1,150 mm\n2,250 mm\n")
    assert (table["d"].tolist(), table.units) == ([150, 250], {"d": "mm"})


@pytest.mark.parametrize("odd", ["<0.5", "about 3", "#DIV/0!", "inf"])
@pytest.mark.parametrize("row", [0, 2])
@pytest.mark.parametrize("first", ["7", "Cow"])
def test_an_odd_cell_is_pointed_out_and_the_column_stays_numeric(odd, row, first):
    lines = [f"{first},{odd if k == row else k}" for k in range(5)]
    table = table_from_text("\n".join(["g,y", *lines]))
    assert_array_equal(table["y"], np.where(np.arange(5) == row, np.nan, np.arange(5)))
    assert table.unparsed == (UnparsedCell("y", row, odd),)
    assert f"'{odd}' in row {row + 1}" in table.unparsed_notes()[0]


@pytest.mark.parametrize("text", ["x,y\n1,2\n3,4,5\n6,7\n8,9\n", "x y\n1 2\n4\n6 7\n8 9\n"])
def test_a_row_whose_cells_may_have_shifted_is_not_guessed(text):
    table = table_from_text(text)
    assert_array_equal(table["y"], [2, np.nan, 7, 9])
    assert "shifted: 2" in table.notes[0]


def test_a_number_that_reads_both_ways_needs_the_decimal_mark(tmp_path):
    text = "x\ty\n1,234\t2\n5,678\t3\n"
    with pytest.raises(fl.FuzzyLabError, match=r"runs.csv: '1,234' could be 1.234 or 1234"):
        read(tmp_path, text)
    assert read(tmp_path, text, decimal=",")["x"].tolist() == [1.234, 5.678]
    assert read(tmp_path, text, decimal=".")["x"].tolist() == [1234, 5678]


def test_options_override_what_was_worked_out(tmp_path):
    assert read(tmp_path, "1,2\n3,4\n", header=1) == as_table({"1": [3], "2": [4]})
    sideways = read(tmp_path, "x,1,2\ny,3,4\n", transposed=True)
    assert sideways == as_table({"x": [1, 2], "y": [3, 4]})
    coded = "x,y\n1,-999\n2,5\n"
    assert "-999 looks like a code" in read(tmp_path, coded).notes[0]
    assert_array_equal(read(tmp_path, coded, missing=-999)["y"], [np.nan, 5])


@pytest.mark.parametrize(
    ("delimiter", "decimal"), [(",", "."), (";", ","), (" ", "."), ("\t", ",")]
)
def test_a_long_file_reads_exactly_and_only_its_dirty_blocks_take_the_slow_path(
    monkeypatch, delimiter, decimal
):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 2000)
    clean, parse = [], delimited._clean_columns
    monkeypatch.setattr(
        delimited, "_clean_columns", lambda *a: clean.append(parse(*a)) or clean[-1]
    )
    x = np.random.default_rng(0).normal(size=2000)
    labels = ["a.b", "c"] * 1000
    cells = [repr(value).replace(".", decimal) for value in x.tolist()]
    cells[1500], x[1500] = "<1", np.nan
    text = "\n".join(map(delimiter.join, [("x", "g"), *zip(cells, labels, strict=True)]))
    table = table_from_text(text)
    assert table == as_table({"x": x, "g": labels})
    assert table.unparsed == (UnparsedCell("x", 1500, "<1"),)
    assert len(clean) > 10 and sum(columns is None for columns in clean) == 1


def test_a_column_is_typed_by_all_of_it_and_not_by_its_head():
    rows = [f"{k},{k if k < 450 else 'word'},{'' if k < 450 else k}" for k in range(1200)]
    table = table_from_text("\n".join(["x,late_text,late_numbers", *rows]))
    assert table["late_text"][[1, -1]].tolist() == ["1", "word"]
    assert table["late_numbers"][-1] == 1199


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no data"), ("x,y\n", "no rows"), ("\0\1\0\2\0\0\0", "text")]
)
def test_a_file_with_no_table_is_named(tmp_path, text, cause):
    with pytest.raises(fl.FuzzyLabError, match=rf"runs.csv: .*{cause}"):
        read(tmp_path, text)


def test_labels_that_look_like_detection_limits_stay_labels():
    table = table_from_text("drug,y\nControl,1\nMDL,2\nMDL,3\n")
    assert list(table["drug"]) == ["Control", "MDL", "MDL"]


@pytest.mark.parametrize("limit", ["TABLE_ROWS", "TABLE_COLUMNS", "TABLE_CELLS", "DATA_FILE_BYTES"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(fl.FuzzyLabError, match=r"at most 2 |limit"):
        read(tmp_path, CLEAN)


def test_any_text_gives_a_table_or_a_message():
    rng = random.Random(0)
    pieces = [
        *',;\t |"\n\n\n#-.',
        "1",
        "2.5",
        "1,234",
        "x",
        "NA",
        "<1",
        "mm",
        "1e999",
        "Total",
        "1/2/2024",
    ]
    outcomes = set()
    for _ in range(700):
        text = list(rng.choice([*SPELLINGS.values(), "", "", "", "1,2\n3,4\n"]))
        for _ in range(rng.randrange(1, 20)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randrange(3)] = rng.choice(pieces)
        try:
            table = table_from_text("".join(text))
        except fl.FuzzyLabError:
            outcomes.add("refused")
        else:
            assert len(table) and len(Dataset.of(table).columns) == len(table.names)
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


ROWS = "1.5,0.71,0.2\n2.5,0.64,0.4\n4.5,0.58,0.3\n3.5,0.41,0.8\n6.25,0.33,0.9\n"


@pytest.mark.parametrize(
    ("top", "titles"),
    [
        ("dose,254,365", ["dose", "254", "365"]),
        ("day,0.1,0.5", ["day", "0.1", "0.5"]),
        ("depth,Jan-24,Feb-24", ["depth", "Jan-24", "Feb-24"]),
        ("dose,OD,\n,1,2", ["dose", "OD 1", "OD 2"]),
        ("a,b,c\n(1),(2),(3)", ["a", "b", "c"]),
        ("% sand,pH,y", ["% sand", "pH", "y"]),
        ("T,v,y\ncelsius,km per hour,percent", ["T (celsius)", "v (km per hour)", "y (percent)"]),
        ("dose,COD,\n,inlet,outlet", ["dose", "inlet", "outlet"]),
    ],
)
def test_unusual_names_and_units(top, titles):
    table = table_from_text(f"{top}\n{ROWS}")
    assert (list(map(table.title, table.names)), len(table)) == (titles, 5)


def test_unlabelled_means_are_left_out_but_a_centre_point_and_an_average_grade_stay():
    means = "a,b\n1,1\n2,4\n2,2\n3,7\n4,3\n5,3\n2.8333333,3.3333333\n1.47,2.07\n"
    assert len(table_from_text(means)) == 6
    assert len(table_from_text("a,b\n1,1\n1,3\n3,1\n3,3\n2,2\n")) == 5
    assert len(table_from_text("q,a,b\nlow,1,1\nlow,2,5\naverage,4,2\nhigh,3,3\n")) == 4


def test_labels_with_underscores_are_not_numbers():
    assert table_from_text("plot,y\n1_1,5\n1_2,6\n")["plot"].tolist() == ["1_1", "1_2"]


@pytest.mark.parametrize("cell", ["<0.5 mg/L", "not detected"])
def test_mostly_undetected_values_are_pointed_out_and_not_made_labels(cell):
    table = table_from_text(f"x,y\n1,{cell}\n2,{cell}\n3,0.7\n")
    assert table.unparsed == (UnparsedCell("y", 0, cell), UnparsedCell("y", 1, cell))


def test_a_spreadsheets_serial_numbers_are_dates():
    table = table_from_text("Date,y\n45365,1\n,2\n45366.5,3\n")
    assert table["Date"].tolist() == ["2024-03-14", "", "2024-03-15 12:00:00"]
