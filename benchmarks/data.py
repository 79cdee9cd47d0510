"""Importing large files, evaluating one from file to file, and target search."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from systems import pd_controller

import fuzzylab as fl
from benchmarks.timing import best_seconds
from fuzzylab.cli import main
from fuzzylab.data import Table
from fuzzylab.data.writers import csv_text, write_table


def sample(rows, names):
    """Seven columns of numbers with up to six digits, and one of labels."""
    random = np.random.default_rng(0)
    names = [*names, *(f"x{k}" for k in range(7 - len(names)))]
    columns = {name: random.uniform(-1, 1, rows).round(6) for name in names}
    return Table({**columns, "grass": random.choice(["Cow", "Pearl", "Japanese"], rows)})


def measure(rows=1_000_000) -> Iterator[tuple[str, float]]:
    seconds, system = partial(best_seconds, least_repeats=1), pd_controller()
    table = sample(rows, [variable.name for variable in system.inputs])
    gaps = np.where(np.arange(rows) % 50, table["x0"], np.nan)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        texts = {
            "clean": csv_text(table),
            "decimal commas": csv_text(table).replace(",", ";").replace(".", ","),
            "missing values": csv_text(table.with_columns({"x0": gaps})),
        }
        for kind, text in texts.items():
            (folder / f"{kind}.csv").write_text(text)
            read = partial(fl.read_table, folder / f"{kind}.csv")
            yield f"Read a CSV of {rows:,} × 8, {kind} (s)", seconds(read)
        write_table(table.take(slice(rows // 10)), folder / "book.xlsx")
        read = partial(fl.read_table, folder / "book.xlsx")
        yield f"Read a workbook of {rows // 10:,} × 8 (s)", seconds(read)
        fl.save(system, folder / "pd.fis")
        model, data, output = (str(folder / each) for each in ("pd.fis", "clean.csv", "out.csv"))
        with contextlib.redirect_stderr(io.StringIO()):
            taken = seconds(partial(main, ["eval", model, data, "-o", output]))
        yield f"fuzzylab eval, {rows:,} rows from file to file (s)", taken
    middle = system.outputs[0].middle
    yield "Target search, 49 rules (s)", seconds(partial(fl.search_target, system, None, middle))
