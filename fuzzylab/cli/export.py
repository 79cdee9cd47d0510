"""fuzzylab export"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzylab import formats
from fuzzylab.errors import FuzzyLabError


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help=", ".join(formats.OPENS))
    parser.add_argument("-o", "--output", type=Path, required=True, help=", ".join(formats.SAVES))
    parser.add_argument("--dialect", choices=("fuzzylite", "jfuzzylogic"), help="of an .fcl file")


def run(arguments: Namespace) -> int:
    suffix = arguments.output.suffix.lower()
    if arguments.dialect and suffix != ".fcl":
        raise FuzzyLabError("--dialect applies only to an .fcl file.")
    model = formats.load(arguments.model)
    options = {"dialect": arguments.dialect} if arguments.dialect else {}
    formats.save(model, arguments.output, **options)
    for loss in formats.losses(model, suffix, **options):
        print(f"{arguments.output.name} leaves out {loss}.", file=sys.stderr)
    return 0
