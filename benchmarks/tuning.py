"""What tuning gains. Run as `python benchmarks/tuning.py [FOLDER]`.

Without a folder it recovers a known system from its own samples. With one, it also tunes a
Wang-Mendel system on each CSV file there, whose last column is the target.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import fuzzylab as fl
from fuzzylab.learning.tuning.options import OPTIMIZERS
from fuzzylab.locations import EXAMPLES
from fuzzylab.model import System
from fuzzylab.model.edits.geometry import shift_term

SPLITS = 3


def measure() -> Iterator[tuple[str, float]]:
    known = fl.load(EXAMPLES / "tipper.fis")
    rng = np.random.default_rng(0)
    data = {
        variable.name: rng.uniform(variable.low, variable.high, 500) for variable in known.inputs
    }
    data[known.outputs[0].name] = fl.predict(known, data)[:, 0]
    start = disturbed(known, rng)
    residuals = fl.predict(start, data) - fl.predict(known, data)
    yield "disturbed tipper, RMSE", float(np.sqrt(np.nanmean(residuals**2)))
    for optimizer in OPTIMIZERS:
        began = time.perf_counter()
        fit = fl.tune(start, data, optimizer=optimizer)
        yield f"tipper tuned by {optimizer}, s", time.perf_counter() - began
        yield f"tipper tuned by {optimizer}, test RMSE", fit.test.metrics[0].rmse


def disturbed(system: System, rng: np.random.Generator) -> System:
    """Every term is moved by up to 8% of its variable's range."""

    def moved(variable):
        extent = variable.high - variable.low
        terms = (shift_term(t, rng.uniform(-0.08, 0.08) * extent, extent) for t in variable.terms)
        return replace(variable, terms=tuple(terms))

    return replace(
        system, inputs=tuple(map(moved, system.inputs)), outputs=tuple(map(moved, system.outputs))
    )


def wang_mendel(path: Path) -> Iterator[tuple[str, float]]:
    """Mean test RMSE over seeded 80/20 splits, with three terms per input."""
    table, errors = fl.read_table(path), []
    for seed in range(SPLITS):
        first = fl.train(table, table.names[-1], method="wang-mendel", mfs=3, seed=seed)
        tuned = fl.tune(first.model, table, seed=seed)
        errors.append([fit.test.metrics[0].rmse for fit in (first, tuned)])
    before, after = np.mean(errors, axis=0).tolist()
    yield f"{path.stem}, Wang-Mendel test RMSE", before
    yield f"{path.stem}, tuned test RMSE", after


if __name__ == "__main__":
    files = sorted(Path(sys.argv[1]).glob("*.csv")) if len(sys.argv) > 1 else []
    for figures in (measure(), *map(wang_mendel, files)):
        for label, value in figures:
            print(f"{label:50} {value:.4g}", flush=True)
