"""`fuzzylab tune`: fit an existing fuzzy system to a data file."""

from __future__ import annotations

import argparse

from fuzzylab.cli.learning_options import declare_dataset_options, declare_run_options, run_recipe
from fuzzylab.learning.recipe import OPTIMIZERS, TUNABLE


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("system", metavar="SYSTEM", help="the fuzzy system to start from")
    parser.add_argument("data", metavar="DATA", help="columns named as its variables, or in order")
    parser.add_argument(
        "--free", nargs="+", choices=TUNABLE, help="what may change (default: all but weights)"
    )
    parser.add_argument("--population", type=int, metavar="N", help="for evolution and swarm")
    declare_run_options(parser, OPTIMIZERS["tune"])
    declare_dataset_options(parser, needs_target=False)


def run(arguments: argparse.Namespace) -> int:
    return run_recipe(arguments, "tune", arguments.system)
