"""Recognise rows that a system has learnt from, so that training it again is not scored on them.

A model keeps the smallest few hashes of its training rows. They are a random sample of those rows
that is the same in any order and any file, and another split almost surely tests one of them.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fuzzylab.data.dataset import Dataset, Partition
from fuzzylab.data.table import Rows
from fuzzylab.inference.columns import encode, read_targets
from fuzzylab.learning.recipe import Recipe
from fuzzylab.model import Model, encoding_of

# A random fifth of the rows misses all of them once in a thousand splits.
_HASHES_PER_TRAINING = 32
_MOST_HASHES = 4 * _HASHES_PER_TRAINING
_HASH_BITS = 40
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def with_row_hashes(model: Model, recipe: Recipe, dataset: Dataset, rows: Rows) -> Model:
    # Sorting is many times quicker than np.unique, and Stop waits for this.
    ordered = np.sort(_hash_rows(model, dataset, rows))
    new = ordered[np.diff(ordered, prepend=-1) > 0][:_HASHES_PER_TRAINING].tolist()
    hashes = tuple(dict.fromkeys([*_inherited_hashes(recipe), *new]))[-_MOST_HASHES:]
    return replace(
        model, encoding=encoding_of(model), record=replace(model.record, row_hashes=hashes)
    )


def has_seen_test_rows(recipe: Recipe, dataset: Dataset, partition: Partition) -> bool:
    """A test row that merely repeats a training row does not count."""
    if recipe.start is None or not (hashes := _inherited_hashes(recipe)) or not len(partition.test):
        return False
    train, test = (_hash_rows(recipe.start, dataset, r) for r in (partition.train, partition.test))
    return bool((np.isin(hashes, test) & ~np.isin(hashes, train)).any())


def _inherited_hashes(recipe: Recipe) -> tuple[int, ...]:
    """What a system has learnt goes with its rules, which a learner may replace."""
    if recipe.start is None or not recipe.start.rules or recipe.learner.replaces_rules:
        return ()
    return recipe.start.record.row_hashes


def _hash_rows(model: Model, dataset: Dataset, rows: Rows) -> NDArray[np.int64]:
    encoding, table = encoding_of(model), dataset.table.take(rows)
    hashes = np.ones(len(rows), np.uint64)
    for column in (*encode(encoding, table)[0].T, *read_targets(encoding, table).T):
        # Without the last bits, in which one machine's logarithms differ from another's.
        hashes ^= (column + 0.0).view(np.uint64) >> np.uint64(24)
        hashes *= _ODD_MULTIPLIER
        hashes ^= hashes >> np.uint64(32)
    return (hashes >> np.uint64(64 - _HASH_BITS)).astype(np.int64)
