"""The `fuzzylab` command. A subcommand is a module with `declare(parser)` and `run(arguments)`."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from fuzzylab.errors import FuzzyLabError
from fuzzylab.version import VERSION

COMMANDS = {
    "eval": "evaluate a model on every row of a data file",
    "train": "train a model on a data file",
    "tune": "fit an existing fuzzy system to a data file",
    "simplify": "merge near-identical terms and drop idle rules",
    "compare": "rank many models of a data file, and write a report",
    "check": "list a model's problems",
    "export": "convert a model to another format",
    "self-test": "check that this installation is whole",
}


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    # Read as numpy loads. Our own threads and processes make better use of the cores than BLAS's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console's encoding may lack a letter of a name, or the ² of R².
        sys.stdout.reconfigure(errors="replace")
    try:
        if words and words[0] in COMMANDS:
            return _run_command(words[0], words[1:])
        return _open_window(words)
    except FuzzyLabError as error:
        print(f"fuzzylab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141


def _run_command(name: str, words: list[str]) -> int:
    command = import_module(f"fuzzylab.cli.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(prog=f"fuzzylab {name}", description=COMMANDS[name])
    command.declare(parser)
    return command.run(parser.parse_args(words))


def _open_window(words: list[str]) -> int:
    listing = "\n".join(f"  {name:10} {purpose}" for name, purpose in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="fuzzylab",
        usage="fuzzylab [FILE ...]\n       fuzzylab COMMAND ...",
        description="Without a command, opens the window.",
        epilog=f"commands (each has its own --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help="a system, project or data file")
    parser.add_argument("--version", action="version", version=f"FuzzyLab {VERSION}")
    files = parser.parse_args(words).files

    from fuzzylab.ui.application import run

    return run(files)
