"""The options with which every command reads its data file."""

from __future__ import annotations

import argparse
import sys

from fuzzylab.cli.progress_bar import with_progress_bar
from fuzzylab.data.readers import reading_file
from fuzzylab.data.readers.options import Reading, ReadOptions
from fuzzylab.data.table import Table
from fuzzylab.phrases import listed


def declare_data_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data (worked out unless given)")
    group.add_argument("--sheet", help="a workbook's sheet, or .mat variables such as P,T")
    group.add_argument("--range", metavar="CELLS", help="the cells to read, such as B3:E20")
    group.add_argument("--header", type=int, metavar="ROW", help="the row of names; 0 for none")
    group.add_argument("--delimiter", metavar="MARK", help="the separator of cells")
    group.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="'.' or ','")
    group.add_argument("--encoding", help="the encoding of a text file, such as cp1250")
    group.add_argument("--missing", action="append", metavar="CODE", help="as in --missing=-999")


def read_data(path: str, arguments: argparse.Namespace) -> Table:
    """The table in a file. What the reader left out or could not understand is told on stderr."""
    return _read(path, arguments, every_row=False).table


def read_with_test(path: str, arguments: argparse.Namespace) -> Reading:
    """The table in a file, with any rows that the file stores for testing."""
    return _read(path, arguments, every_row=False)


def read_rows(path: str, arguments: argparse.Namespace) -> Reading:
    """Every row of a file, for scoring, with its cells as typed."""
    return _read(path, arguments, every_row=True)


def _read(path: str, arguments: argparse.Namespace, every_row: bool) -> Reading:
    options = ReadOptions(
        sheet=arguments.sheet,
        encoding=arguments.encoding,
        delimiter=arguments.delimiter,
        decimal=arguments.decimal,
        header=arguments.header,
        missing=tuple(arguments.missing or ()),
        range=arguments.range,
        every_row=every_row,
    )
    reading = with_progress_bar(reading_file(path, options))
    notes = list(reading.table.notes)
    if len(reading.sheets) > 1 and reading.understood.sheet and not options.sheet:
        notes.append(f"Read '{reading.understood.sheet}', of {listed(reading.sheets)}.")
    # Rows for scoring come back as typed, so only their inputs can be missing.
    for note in notes if every_row else (*notes, *reading.table.unparsed_notes()):
        print(f"note: {note}", file=sys.stderr)
    return reading
