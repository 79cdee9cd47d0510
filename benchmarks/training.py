"""Each trainer on a small and a long simulated table, and the longest wait for Stop."""

import time
from collections.abc import Iterator

import numpy as np

from fuzzylab.data.dataset import Dataset
from fuzzylab.learning import Recipe, training
from fuzzylab.progress import finish_or_stop

RECIPES = (
    Recipe.of("anfis", mfs=3, shape="gaussmf", epochs=10),
    Recipe.of("anfis", optimizer="hybrid", epochs=10),
    Recipe.of("anfis", partition="subtractive", epochs=10),
    Recipe.of("anfis", partition="fcm", epochs=10),
    Recipe.of("fbnn", epochs=30, restarts=1),
    Recipe.of("wang-mendel"),
)


def measure() -> Iterator[tuple[str, float]]:
    for rows in (1000, 100_000):
        dataset = simulated(rows)
        for recipe in RECIPES:
            seconds, wait = time_training(dataset, recipe)
            work = f"{recipe.title}, {rows:,} rows"
            yield f"{work}, s", seconds
            yield f"{work}, longest step, ms", 1e3 * wait


def time_training(dataset: Dataset, recipe: Recipe) -> tuple[float, float]:
    """The seconds in all, and the most between two chances to stop."""
    moments = [time.perf_counter()]
    finish_or_stop(training(dataset, recipe), lambda: moments.append(time.perf_counter()))
    moments.append(time.perf_counter())
    return moments[-1] - moments[0], float(np.diff(moments).max())


def simulated(rows: int) -> Dataset:
    rng = np.random.default_rng(0)
    a, b, c, d = rng.uniform(-1, 1, (4, rows))
    y = np.sin(3 * a) * b + c * d**2 + rng.normal(0, 0.05, rows)
    return Dataset.of({"a": a, "b": b, "c": c, "d": d, "y": y})
