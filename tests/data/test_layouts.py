"""Sheets with more in them than one plain table, and other programs' notations."""

import random

import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal

import fuzzylab as fl
from fuzzylab.data import as_table, table_from_text
from fuzzylab.data.readers import delimited, reading_file, reading_pasted
from fuzzylab.data.readers.options import ReadOptions
from fuzzylab.data.readers.ranges import CellRange
from fuzzylab.progress import finish

FIRST = "dose,ph,removal\n1,7,10\n2,7.1,20\n3,7.3,30\n4,6.9,40\n"
MATRIX = [[150, 20, 1200], [250, 25, -1900]]


def read(text, **options):
    return finish(reading_pasted(text, ReadOptions(**options)))


def rows_of(table):
    return np.column_stack([table[name] for name in table.names]).tolist()


@pytest.mark.parametrize("rows", [3, 3000])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "utf-8") for name in ("ΔP", "CO₂", "φ", "выход", "√±≤≥→")),
        *((name, "cp1251") for name in ("выход", "Расход (м3/ч)")),
        *((name, "cp1252") for name in ("Température", "Größe", "µg/L")),
    ],
)
def test_a_late_name_is_decoded_and_a_guess_is_named(tmp_path, name, encoding, rows):
    lines = [f"{'reading_' * 20},{name}", *(f"{k},{k % 7}.5" for k in range(rows))]
    (tmp_path / "runs.csv").write_text("\n".join(lines), encoding)
    table = fl.read_table(tmp_path / "runs.csv")
    assert table.names[1] == name
    assert [encoding[2:] in note for note in table.notes] == [True] * (encoding != "utf-8")


@pytest.mark.parametrize("gap", ["", "\n", ",,\n,,\n", "\nSecond trial\n"])
@pytest.mark.parametrize(
    "second",
    [
        "time,temp,flow\n100,25,900\n200,26,950\n",
        "ph,dose,removal\n7,5,50\n7,6,60\n",
        "time,temp\n100,25\n200,26\n",
        "a,b,c,d,e\n" + "1,2,3,4,5\n" * 30,
    ],
)
def test_a_second_table_is_offered(gap, second):
    reading = read(FIRST + gap + second)
    assert reading.table == table_from_text(FIRST)
    (cells,) = reading.other_tables
    assert cells in reading.table.notes[0]
    assert read(FIRST + gap + second, range=cells).table == table_from_text(second)


def test_a_second_table_far_down_a_long_file(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 700)
    for rows in range(300, 390):
        reading = read("x,y\n" + "1.5,2.5\n" * rows + "\na,b\n1,2\n3,4\n")
        assert (len(reading.table), len(reading.other_tables)) == (rows, 1)


@pytest.mark.parametrize(
    "between",
    [
        "\n",
        "\ndose,ph,removal\n",
        "\nRun 2\nDose,pH,Removal\n",
        "off,off,off\n",
        "\nRun 2, March\n",
    ],
)
def test_a_pause_in_one_table_starts_no_other(between):
    reading = read(FIRST + between + "5,7,50\n6,7,60\n")
    assert not reading.other_tables and np.nansum(reading.table["removal"]) == 210


def test_the_same_names_in_other_units_are_another_table():
    reading = read("x,y\nmm,mm\n1,2\n3,4\n5,6\n\nx,y\ncm,cm\n1,2\n3,4\n")
    assert (len(reading.table), reading.other_tables) == (3, ("A7:B10",))


def test_a_sample_with_words_for_values_starts_no_table():
    assert len(read("g,x,y\na,1,2\nb,2,3\nc,3,4\nd,lost,spilled\ne,5,6\nf,6,7\n").table) == 6


@pytest.mark.parametrize("corner", [(0, 0), (3, 2), (300, 60)])
@pytest.mark.parametrize("gap", [0, 1])
def test_a_calculation_beside_the_header_is_set_aside(tmp_path, corner, gap):
    top, left = corner
    with xlsxwriter.Workbook(tmp_path / "taps.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(top, left, ["tap", "depth", "ecoli"])
        for k in range(10):
            sheet.write_row(top + 1 + k, left, [f"T{k}", k / 5, 900 - k])
        for k in range(3):
            sheet.write_row(top + k, left + 3 + gap, [k + 0.5, 1.25, 3.1, 7.7])
    reading = finish(reading_file(tmp_path / "taps.xlsx", ReadOptions()))
    assert (reading.table.names, len(reading.table)) == (("tap", "depth", "ecoli"), 10)
    aside = fl.read_table(tmp_path / "taps.xlsx", range=reading.other_tables[0])
    assert aside["column 1"].tolist() == [0.5, 1.5, 2.5]


def test_named_columns_beyond_a_gap_belong_to_the_table():
    assert read("a,b,,y\n1,2,,3\n4,5,,\n7,8,,9\n").table.names == ("a", "b", "y")


def test_a_range_and_a_header_count_the_files_rows():
    text = "Trial\n" + FIRST
    assert read(text, range="b2:c4").table == as_table({"ph": [7, 7.1], "removal": [10, 20]})
    assert read(text, range="B3:C4", header=3).table == as_table({"7": [7.1], "10": [20]})
    assert read(text, range="C:C").understood.header == 2
    for cells, cause in {"C4:A1": "top left", "A1-B2": "not a range", "X9:Z12": "empty"}.items():
        with pytest.raises(fl.FuzzyLabError, match=cause):
            read(text, range=cells)


def test_a_range_reads_back_from_its_name():
    rng = random.Random(0)
    for _ in range(200):
        top, left = rng.randrange(999), rng.randrange(999)
        cells = CellRange(top, left, rng.choice([None, top + 5]), rng.choice([None, left + 30]))
        assert CellRange.parse(str(cells)) == cells


@pytest.mark.parametrize(
    "text",
    [
        "[150 20 1200; 250 25 -1900]",
        "% trial 3\ndata = [ ...\n150, 20, 1200 % first\n250, 25, ...\n -1900\n];\n",
        "clc; clear;\nn = 3;\ndata=[150 20 1200\n250 25 -1900];\nx=data(:,1:2);\nplot(x)\n",
        "[150 250; 20 25; 1200 -1900]'",
        "[[150, 20, 1200],\n [250, 25, -1900]]",
        ">> A\n\nA =\n\n   1.0e+03 *\n\n  0.1500  0.0200  1.2000\n  0.2500  0.0250 -1.9000\n",
        "ans =\n\n  1.0e+03 *\n\n  Columns 1 through 2\n\n 0.15 0.02\n 0.25 0.025\n\n"
        "  Column 3\n\n 1.2\n -1.9\n",
    ],
)
def test_matlabs_notation(text):
    table = table_from_text(text)
    assert (rows_of(table), table.has_header) == (MATRIX, False)


def test_several_matrices_in_a_script_are_variables():
    table = table_from_text("T = [5 6 7];\nP = [1 2 3; 4 5 9];\n")
    assert table == as_table({"P 1": [1, 2, 3], "P 2": [4, 5, 9], "T": [5, 6, 7]})


@pytest.mark.parametrize(
    "data", ["0,'a, b',2\n% note\n1.5,NA,1\n?,NA,2\n", "{1 'a, b',2 2}\n{0 1.5}\n{0 ?, 2 2}\n"]
)
def test_arff(data):
    table = table_from_text(
        "% made up\n@RELATION jar\n@ATTRIBUTE 'water temp' REAL\n@attribute g {NA,'a, b'}\n"
        "@attribute grade{1,2}\n\n@DATA\n" + data
    )
    assert_array_equal(table["water temp"], [0, 1.5, np.nan])
    assert table["g"].tolist() == ["a, b", "NA", "NA"]
    assert table["grade"].tolist() == ["2", "1", "2"]


def test_keel_has_its_output_last():
    table = table_from_text(
        "@relation r\n@attribute y real [0.0, 9.0]\n@attribute x integer[1,5]\n@inputs x\n"
        "@outputs y\n@data\n1.5, 2\n<null>, 3\n"
    )
    assert table == as_table({"x": [2, 3], "y": [1.5, None]})


def test_na_and_nd_are_labels_only_among_labels():
    text = "region,on,x,none\nEU,2024-01-02,NA,NA\nNA,NA,1,NA\nND,2024-01-04,2,NA\n"
    table = table_from_text(text)
    assert table["region"].tolist() == ["EU", "NA", "ND"]
    assert [int(table.missing(name).sum()) for name in table.names] == [0, 1, 1, 3]
    assert read(text, missing=("NA",)).table["region"].tolist() == ["EU", "", "ND"]
    assert read("region,x\nNA,1\n", every_row=True).table["region"].tolist() == ["NA"]


def test_labels_written_once_are_filled_down():
    text = (
        "grass,temp,depth,y,notes\nCow,20,1,5,cloudy\n,,2,6,\n,30,1,,\n,,2,8,\n"
        "Pearl,20,1,9,rain\n,,2,3,\n,30,1,2,\n,,2,1,\n"
    )
    table = table_from_text(text)
    assert table["grass"].tolist() == ["Cow"] * 4 + ["Pearl"] * 4
    assert table["temp"].tolist() == [20, 20, 30, 30] * 2
    assert (table.missing("y").sum(), table.missing("notes").sum()) == (1, 6)
    assert "'grass', 'temp'" in table.notes[0]
    assert read(text, every_row=True).table.missing("grass").sum() == 6


@pytest.mark.parametrize("column", ["a,,a,b,,,b,", "1.5,,2.5,,3.1,,0.4,"])
def test_values_that_are_just_missing_are_not_filled(column):
    cells = column.split(",")
    table = table_from_text("g,x\n" + "".join(f"{g},{k}\n" for k, g in enumerate(cells)))
    assert table.missing("g").sum() == cells.count("")


@pytest.mark.parametrize("mark", ";\t")
def test_points_between_thousands(mark):
    assert read(f"a{mark}y\n1.200{mark}1\n12.000{mark}2\n900{mark}3").table["a"][1] == 12_000
    assert read(f"a{mark}y\n1.200{mark}1\n0.900{mark}3").table["a"][0] == 1.2
    with pytest.raises(fl.FuzzyLabError, match=r"'1.234' could be 1.234 or 1234"):
        read(f"a{mark}y\n1.234{mark}1\n900{mark}3")


def test_a_high_code_is_pointed_out_only_far_from_the_values():
    assert "999 looks like a code" in table_from_text("x,y\n1,999\n2,5\n3,7\n").notes[0]
    assert not table_from_text("x,y\n1,999\n2,850\n3,7\n").notes


def test_any_mixture_of_notations_gives_a_table_or_a_message():
    rng, outcomes = random.Random(0), set()
    texts = [
        FIRST + "\ntime,temp\nh,K\n1,2\n3,4\n",
        "x,y,,0.5,2\n1,2,,3,4\n" + "5,6,,,\n" * 4,
        "g;x\nCow;1.200\n;900\nNA;5%\n;007\n",
        "P = [1 2 3; 4 5 6]';\nT =\n1.0e+03 *\nColumns 1 through 2\n1 2\nColumn 3\n3\n",
        "@relation r\n@attribute x real\n@attribute g {a,b}\n@data\n1,a\n{0 2}\n3,'b'\n",
    ]
    pieces = [*",;\n\n []{}'=%#", "1", "x", "NA", "1e999", "...", "", ",,"]
    options = [{}, {}, {"every_row": True}, {"range": "B2:D9"}, {"header": 2}]
    for _ in range(1000):
        text = list(rng.choice(texts))
        for _ in range(rng.randrange(1, 8)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randrange(3)] = rng.choice(pieces)
        try:
            reading = read("".join(text), **rng.choice(options))
        except fl.FuzzyLabError:
            outcomes.add("refused")
        else:
            table, typed = reading.table, reading.typed or reading.table
            assert len(typed) == len(table) > 0 and typed.names == table.names
            outcomes.add("read")
    assert outcomes == {"read", "refused"}
