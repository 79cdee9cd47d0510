"""How long Auto and the default comparison take, on simulated data."""

import time
import tracemalloc
from collections.abc import Iterator

import numpy as np

import fuzzylab as fl
from benchmarks.training import time_training
from fuzzylab.data.dataset import Dataset
from fuzzylab.learning import Recipe
from fuzzylab.locations import EXAMPLES


def friedman(rows):
    """Friedman's (1991) first function of five inputs, with three more that do not matter."""
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(8, rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    columns = {f"x{k}": column for k, column in enumerate(x)}
    return Dataset.of(columns | {"y": y + rng.normal(size=rows)})


def measure() -> Iterator[tuple[str, float]]:
    fl.train(friedman(20))
    for rows in (100, 1000, 2500, 100_000):
        dataset = friedman(rows)
        seconds, wait = time_training(dataset, Recipe())
        yield f"Auto on {rows:,} rows of 8 inputs, s", seconds
        yield "  longest wait for Stop, ms", 1000 * wait
    tracemalloc.start()
    fl.train(dataset)
    yield "  most memory allocated, MB", tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()

    start = time.perf_counter()
    board = fl.compare(fl.read_table(EXAMPLES / "biofilter_simulated.csv"), "outflow")
    label = f"biofilter example, {len(board.ranked)} models with 5 folds, s"
    yield label, time.perf_counter() - start
