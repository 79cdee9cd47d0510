"""`fuzzylab simplify`: merge near-identical terms and drop rules that add nothing."""

from __future__ import annotations

import argparse
from pathlib import Path

from fuzzylab import formats
from fuzzylab.cli.data_options import declare_data_options, read_data
from fuzzylab.cli.export import save_and_warn
from fuzzylab.cli.progress_bar import with_early_result
from fuzzylab.data.dataset import Dataset
from fuzzylab.learning.tuning.simplification import SIMILARITY, TOLERANCE, simplifying

_MOST_LISTED = 10


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("system", metavar="SYSTEM")
    parser.add_argument("data", nargs="?", metavar="DATA", help="judge on these rows only")
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to save")
    parser.add_argument(
        "--tolerance",
        type=float,
        default=TOLERANCE,
        help="the share of its range by which an output may change (default %(default)s)",
    )
    parser.add_argument(
        "--similarity",
        type=float,
        default=SIMILARITY,
        help="the share of their area that terms must have in common (default %(default)s)",
    )
    declare_data_options(parser)


def run(arguments: argparse.Namespace) -> int:
    system = formats.load(arguments.system)
    # Before the work, so that a slip of the name does not cost the run.
    formats.format_for(system, arguments.output)
    dataset = Dataset.of(read_data(arguments.data, arguments)) if arguments.data else None
    job = simplifying(system, dataset, arguments.tolerance, arguments.similarity)
    result, path, status = with_early_result(job, Path(arguments.output))
    save_and_warn(result.system, path)
    for title, before, after in result.comparison():
        print(f"{title}: {before} -> {after}")
    for sentence in result.merges[:_MOST_LISTED]:
        print(sentence)
    if unlisted := len(result.merges[_MOST_LISTED:]):
        print(f"and {unlisted:,} more merges")
    print(*result.notes, result.change_text, sep="\n")
    return status
