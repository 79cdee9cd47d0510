"""Workbooks and MATLAB files."""

import datetime
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal
from scipy.io import savemat

import fuzzylab as fl
from fuzzylab import limits
from fuzzylab.data import as_table
from fuzzylab.data.table import UnparsedCell

X, Y = np.arange(12.0).reshape(6, 2), np.array([[5.0, 3, 8, 1, 9, 2]]).T


@pytest.fixture
def workbook(tmp_path):
    path = tmp_path / "runs.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet("Notes").write_column(0, 0, ["About this trial", "Version", 2])
        sheet = book.add_worksheet("Runs")
        sheet.write(1, 1, "Filter trial")
        sheet.write_row(3, 1, ["grass", "day", "depth", "out"])
        sheet.write_row(4, 3, ["mm", "mg/L"])
        sheet.merge_range(5, 1, 6, 1, "Cow")
        sheet.write_column(7, 1, ["Pearl", "Pearl", "Average"])
        sheet.write_column(5, 2, [datetime.date(2024, 2, day) for day in range(1, 5)])
        sheet.write_column(5, 3, [150, 250.125, "350,5", 450, 300])
        sheet.write_column(5, 4, [1.5, "ND", "<0.5", 4, 2.75])
        book.add_worksheet("Other").write_column(0, 0, ["z", 1, 2])
    return path


def test_the_table_is_found_behind_a_notes_sheet(workbook):
    table = fl.read_table(workbook)
    assert table["grass"].tolist() == ["Cow", "Cow", "Pearl", "Pearl"]
    assert table["day"][0] == "2024-02-01"
    assert table["depth"].tolist() == [150, 250.125, 350.5, 450]
    assert_array_equal(table["out"], [1.5, np.nan, np.nan, 4])
    assert table.unparsed == (UnparsedCell("out", 2, "<0.5"),)
    assert table.units == {"depth": "mm", "out": "mg/L"}
    assert fl.read_table(workbook, header=4) == table


def test_a_sheet_is_chosen_by_name(workbook):
    assert fl.read_table(workbook, "other") == as_table({"z": [1, 2]})
    with pytest.raises(fl.FuzzyLabError, match="no sheet 'Data'; there are: Notes, Runs, Other"):
        fl.read_table(workbook, "Data")


def test_the_content_counts_and_not_the_extension(workbook):
    assert len(fl.read_table(workbook.rename(workbook.with_suffix(".csv")))) == 4
    workbook.write_text("x\ty\n1\t2\n")
    assert fl.read_table(workbook) == as_table({"x": [1], "y": [2]})


def write_open_document(path, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Runs">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def test_open_document(tmp_path):
    cells = ['"string"><text:p>x</text:p>', '"float" office:value="1.5">']
    opening, closing = "<table:table-row><table:table-cell", "</table:table-cell></table:table-row>"
    rows = "".join(f"{opening} office:value-type={cell}{closing}" for cell in cells)
    write_open_document(tmp_path / "runs.ods", rows)
    assert fl.read_table(tmp_path / "runs.ods") == as_table({"x": [1.5]})


def test_a_cell_merged_down_an_open_document_fills_its_rows(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="{}" {}/>'.format
    rows = (
        cell(20, 'table:number-rows-spanned="2"') + cell(1, ""),
        "<table:covered-table-cell/>" + cell(2, ""),
        cell(30, "") + cell(3, ""),
    )
    gap = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    write_open_document(tmp_path / "runs.ods", gap + body)
    assert fl.read_table(tmp_path / "runs.ods")["column 1"].tolist() == [20, 20, 30]


def test_an_open_document_that_repeats_a_cell_without_end_is_refused(tmp_path):
    write_open_document(
        tmp_path / "runs.ods",
        '<table:table-row table:number-rows-repeated="1000000">'
        '<table:table-cell table:number-columns-repeated="16000" office:value-type="float" '
        'office:value="1"/></table:table-row>',
    )
    with pytest.raises(fl.FuzzyLabError, match="too large"):
        fl.read_table(tmp_path / "runs.ods")


def test_a_stray_cell_in_the_far_corner_is_refused_before_memory_is_taken(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(1_000_000, 16_000, 1)
    with pytest.raises(fl.FuzzyLabError, match="spans 1,000,001 rows and 16,001 columns"):
        fl.read_table(tmp_path / "far.xlsx")


def test_files_that_unpack_past_the_limit_are_refused(workbook, tmp_path, monkeypatch):
    savemat(tmp_path / "zeros.mat", {"x": np.zeros((1000, 10))}, do_compression=True)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    for path in (workbook, tmp_path / "zeros.mat"):
        with pytest.raises(fl.FuzzyLabError, match="unpacks to more"):
            fl.read_table(path)


def test_a_damaged_workbook_gives_a_message(workbook):
    whole, rng = workbook.read_bytes(), random.Random(0)
    for _ in range(20):
        workbook.write_bytes(whole[: rng.randrange(4, len(whole) - 30)])
        with pytest.raises(fl.FuzzyLabError, match=r"runs.xlsx: it is damaged"):
            fl.read_table(workbook)


@pytest.mark.parametrize(
    "variables",
    [
        {"data": np.hstack([X, Y])},
        {"data": np.hstack([X, Y]).T},
        {"Targets": Y, "Inputs": X},
        {"t": Y.T, "p": X.T, "rate": 0.1},
        {"x": X, "y": Y.T},
        {"Inputs": X, "Targets": Y, "both": np.hstack([X, Y])},
        {"trnData": np.hstack([X, Y]), "chkData": np.hstack([X, Y]) + 1},
        {"study": {"x": X, "y": Y}},
    ],
)
def test_matlab_variables_are_joined_with_the_target_last(tmp_path, variables):
    savemat(tmp_path / "runs.mat", variables, do_compression=True)
    table = fl.read_table(tmp_path / "runs.mat")
    assert_array_equal(np.column_stack([table[name] for name in table.names]), np.hstack([X, Y]))


def test_a_matlab_variable_is_chosen_by_name(tmp_path):
    cells = np.array([["g", "y"], ["Cow", 1.0], ["Pearl", 2.0]], dtype=object)
    savemat(tmp_path / "runs.mat", {"x": X, "cells": cells})
    table = fl.read_table(tmp_path / "runs.mat", "cells")
    assert table == as_table({"g": ["Cow", "Pearl"], "y": [1, 2]})
    with pytest.raises(fl.FuzzyLabError, match="no variable 'z'; there are: x, cells"):
        fl.read_table(tmp_path / "runs.mat", "z")


def test_a_damaged_matlab_file_gives_a_table_or_a_message(tmp_path):
    path, rng, refused = tmp_path / "runs.mat", random.Random(0), 0
    savemat(path, {"x": X, "study": {"y": Y, "by": "me"}, "cells": np.array([["a", 1.0]], object)})
    whole = path.read_bytes()
    for _ in range(500):
        damaged = bytearray(whole)
        damaged[rng.randrange(120, len(whole))] = rng.choice([0, 8, 14, 255, rng.randrange(256)])
        path.write_bytes(damaged)
        try:
            assert len(fl.read_table(path))
        except fl.FuzzyLabError:
            refused += 1
    assert 0 < refused < 500


def test_percentages_in_older_and_open_workbooks(tmp_path):
    cell = '<table:table-cell office:value-type="percentage" office:value="{}"/>'.format
    name = (
        '<table:table-cell office:value-type="string"><text:p>moisture</text:p></table:table-cell>'
    )
    rows = "".join(
        f"<table:table-row>{c}</table:table-row>" for c in (name, cell(0.45), cell(0.07))
    )
    write_open_document(tmp_path / "runs.ods", rows)
    for path in (tmp_path / "runs.ods", Path(__file__).with_name("percent.xls")):
        table = fl.read_table(path)
        assert (table["moisture"].tolist(), table.units) == ([45, 7], {"moisture": "%"})
