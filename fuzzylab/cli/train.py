"""`fuzzylab train`: learn a model from a data file, print its scores and save it."""

from __future__ import annotations

import argparse

from fuzzylab.cli.learning_options import declare_dataset_options, declare_run_options, run_recipe
from fuzzylab.cli.option_flags import declare_flags, read_recipe
from fuzzylab.learning.recipe import METHODS


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a table with one row per measurement")
    parser.add_argument(
        "--method", type=str.lower, choices=METHODS, default="auto", help="default: auto"
    )
    declare_run_options(parser)
    declare_dataset_options(parser)
    declare_flags(parser, list(METHODS))


def run(arguments: argparse.Namespace) -> int:
    return run_recipe(arguments, read_recipe(arguments, arguments.method, list(METHODS)))
