"""`fuzzylab eval`: one output row per data row, with a status."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from fuzzylab.cli.data_options import declare_data_options, read_data
from fuzzylab.cli.progress_bar import with_progress_bar
from fuzzylab.data.writers import delimited_blocks, writing
from fuzzylab.errors import FileError
from fuzzylab.formats import load
from fuzzylab.inference.prediction import predicting


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a fuzzy system or a network")
    parser.add_argument(
        "data", metavar="DATA", help="columns named as the inputs, or with no header"
    )
    parser.add_argument(
        "-o", "--output", metavar="OUT", help=".csv, .tsv, .xlsx or .tex (default: print)"
    )
    parser.add_argument(
        "--matlab", action="store_true", help="give the numbers of MATLAB's evalfis"
    )
    declare_data_options(parser)


def run(arguments: argparse.Namespace) -> int:
    model = load(arguments.model)
    table = read_data(arguments.data, arguments)
    output = arguments.output
    if output and Path(output).exists() and Path(output).samefile(arguments.data):
        raise FileError(output, "this is the data file; write the results to another")
    prediction = with_progress_bar(predicting(model, table, arguments.matlab))
    results = prediction.beside(table)
    if output:
        with_progress_bar(writing(results, output))
    else:
        # UTF-8 whatever the locale, which could not spell every label.
        for block in delimited_blocks(results, ","):
            sys.stdout.buffer.write(block.encode())
        sys.stdout.flush()
    if output or prediction.status.any():
        print(prediction.summary(), file=sys.stderr)
    return 0
