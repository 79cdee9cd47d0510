"""`fuzzylab train`: learn a model from a data file, print its scores and save it."""

from __future__ import annotations

import argparse

from fuzzylab.cli.learning_options import declare_dataset_options, declare_run_options, run_recipe
from fuzzylab.learning.recipe import CONSEQUENTS, METHODS, OPTIMIZERS, PARTITIONS, Recipe
from fuzzylab.learning.starts.column_terms import PLACEMENTS
from fuzzylab.model import Activation
from fuzzylab.model.shapes import GRID_SHAPES


def declare(parser: argparse.ArgumentParser) -> None:
    usual = Recipe()
    parser.add_argument("data", metavar="DATA", help="a table with one row per measurement")
    parser.add_argument(
        "--method", type=str.lower, choices=METHODS, default="auto", help="default: auto"
    )
    declare_run_options(parser, OPTIMIZERS["anfis"] | OPTIMIZERS["fbnn"])
    declare_dataset_options(parser)

    def numbers(group: argparse._ArgumentGroup, **purposes: str) -> None:
        for name, purpose in purposes.items():
            default = getattr(usual, name)
            flag, text = f"--{name.replace('_', '-')}", f"{purpose} (default {default})"
            group.add_argument(flag, type=type(default), metavar="N", help=text)

    numbers(parser.add_argument_group("auto"), max_rules="the most rules to use")

    terms = parser.add_argument_group("anfis and wang-mendel")
    terms.add_argument("--mfs", type=int, nargs="+", metavar="N", help="terms, or one per input")
    terms.add_argument("--shape", choices=GRID_SHAPES)
    terms.add_argument("--placement", choices=PLACEMENTS, help="where the terms start")
    terms.add_argument("--start", metavar="SYSTEM", help="start from the system in this file")
    numbers(terms, output_mfs="terms per target, for wang-mendel")

    anfis = parser.add_argument_group("anfis")
    anfis.add_argument("--partition", choices=[name for name in PARTITIONS if name != "system"])
    anfis.add_argument("--consequent", choices=CONSEQUENTS)
    anfis.add_argument(
        "--matlab", action="store_true", default=None, help="train as MATLAB's anfis does"
    )
    numbers(
        anfis,
        radius="of subtractive clusters",
        clusters="for fcm",
        step="the first step of hybrid and backprop",
        step_decrease="its factor when the error swings",
        step_increase="its factor after four gains",
    )

    network = parser.add_argument_group("fbnn")
    network.add_argument("--hidden", type=int, nargs="+", metavar="N", help="neurons per layer")
    for flag in ("--activation", "--output-activation"):
        network.add_argument(flag, choices=[kind.value for kind in Activation])
    numbers(
        network,
        restarts="random starts",
        learning_rate="for momentum",
        momentum="the share of the last step that is kept",
    )


def run(arguments: argparse.Namespace) -> int:
    return run_recipe(arguments, arguments.method, arguments.start)
