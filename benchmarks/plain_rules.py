"""How long plain rules and classifiers take, on simulated data."""

import tracemalloc
from collections.abc import Iterator

import numpy as np

import fuzzylab as fl
from benchmarks.auto import friedman
from benchmarks.training import time_training
from fuzzylab.data.dataset import Dataset
from fuzzylab.learning import Recipe


def graded(rows):
    """Friedman's function, cut into three classes."""
    columns = dict(friedman(rows).table)
    columns["y"] = np.array(["low", "fair", "high"])[np.digitize(columns["y"], [12, 17])]
    return Dataset.of(columns).choosing(["y"], None)


def measure() -> Iterator[tuple[str, float]]:
    fl.train(friedman(20))
    for title, method, table in (
        ("Plain rules", "rules", friedman),
        ("Plain rules for three classes", "rules", graded),
        ("Auto for three classes", "auto", graded),
    ):
        for rows in (500, 1000, 100_000):
            seconds, wait = time_training(table(rows), Recipe(method))
            yield f"{title} on {rows:,} rows of 8 inputs, s", seconds
            yield "  longest wait for Stop, ms", 1000 * wait
    dataset = friedman(100_000)
    tracemalloc.start()
    fl.train(dataset, method="rules")
    yield "Plain rules on 100,000 rows, most memory in MB", tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
