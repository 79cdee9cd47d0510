"""How much a model leans on each input: the rise in error when that column is shuffled."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzylab.analysis.dimensions import inputs_of
from fuzzylab.data.metrics import score
from fuzzylab.data.table import Table
from fuzzylab.inference import evaluate
from fuzzylab.inference.prediction import columns_of, decode_targets, encode
from fuzzylab.model import Model
from fuzzylab.model.shapes import Array
from fuzzylab.progress import Job, Progress

SHUFFLES = 8
MOST_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Importance:
    """The mean `rise` in RMSE and its `spread` over shuffles, both (inputs, targets)."""

    inputs: tuple[str, ...]
    targets: tuple[str, ...]
    rise: Array
    spread: Array
    rows: int


def weighing_inputs(model: Model, table: Table, seed: int = 0) -> Job[Importance]:
    """A category is shuffled as one input. A long table is sampled."""
    random, encoding = np.random.default_rng(seed), columns_of(model)
    table = table.take(random.permutation(len(table))[:MOST_ROWS])
    targets = tuple(target.name for target in encoding.targets)
    x = encode(encoding, table)[0]

    def errors(rows: Array) -> list[float]:
        predicted = decode_targets(encoding, evaluate(model, rows)).T
        return [score(table[name], p).rmse for name, p in zip(targets, predicted, strict=True)]

    inputs = inputs_of(model)
    orders = [random.permutation(len(x)) for _ in range(SHUFFLES)]
    shuffled_errors = np.empty((SHUFFLES, len(inputs), len(targets)))
    for position, dimension in enumerate(inputs):
        shuffled = x.copy()
        for shuffle, order in enumerate(orders):
            yield Progress(position / len(inputs), "Weighing the inputs")
            shuffled[:, dimension.variables] = x[order, dimension.variables]
            shuffled_errors[shuffle, position] = errors(shuffled)
    rises = shuffled_errors - errors(x)
    names = tuple(column.name for column in encoding.inputs)
    return Importance(names, targets, rises.mean(axis=0), rises.std(axis=0, ddof=1), len(x))
