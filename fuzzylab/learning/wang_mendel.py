"""Mamdani rules from data (Wang and Mendel 1992)."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzylab import limits
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.option_values import Count, when
from fuzzylab.learning.options import option
from fuzzylab.learning.preparation.samples import Samples, Size, Trained, Training
from fuzzylab.learning.starts import options as starts
from fuzzylab.learning.starts.partitions import SharedTerms, grades_of, term_counts
from fuzzylab.model import AndMethod, Clause, Rule, System, Variable
from fuzzylab.model.edits.partitions import even_terms
from fuzzylab.progress import Progress, checkpoint

_ON_A_GRID = when("partition", "grid")


@dataclass(frozen=True, kw_only=True)
class WangMendelOptions(starts.PartitionOptions):
    partition: str = starts.partition_option({"grid": "a grid"})
    mfs: int | tuple[int, ...] = starts.mfs_option(5, _ON_A_GRID)
    shape: str = starts.shape_option("gaussmf", _ON_A_GRID)
    placement: str = starts.placement_option("range", _ON_A_GRID)
    output_mfs: int = option(
        "Terms per output",
        "How many terms a target gets",
        Count(2, limits.TRAINED_RULES),
        7,
        _ON_A_GRID,
    )

    def title_details(self) -> list[str]:
        return [self.start_title()]

    def describe(self) -> str:
        over = f"the terms of '{self.start.name}'" if self.start else self.describe_terms()
        return f"a Mamdani system with Wang-Mendel rules over {over}"


def wang_mendel_size(samples: Samples, options: WangMendelOptions) -> Size:
    if options.start is None:
        term_counts(samples, options)
    return Size(None, None, len(samples.x))


def train_wang_mendel(samples: Samples, options: WangMendelOptions, seed: int) -> Training:
    """Each row proposes the rule that it fits best; in a cell, the best-fitting proposal wins.

    A starting system keeps its terms and methods, and has its rules replaced.
    """
    yield Progress(0.0, "Reading rules from the rows")
    shared = SharedTerms.of(samples, options)
    cells, cell_of_row, degrees = shared.cells_of_rows()
    if len(cells) > limits.TRAINED_RULES:
        raise FuzzyLabError(
            f"The rows fall into {len(cells):,} different rules, too many to train. "
            "Use fewer terms or inputs, or the Auto method."
        )
    start = options.start or _empty_system(samples, shared.inputs, options.output_mfs)
    if not all(output.terms for output in start.outputs):
        raise FuzzyLabError("Wang-Mendel needs a Mamdani system with terms on every output.")
    winners = []
    for output, values in zip(start.outputs, samples.y.T, strict=True):
        grades = grades_of(output, values).round(9)
        order = np.lexsort((-(degrees * grades.max(axis=0)).round(9), cell_of_row))
        best_rows = order[np.searchsorted(cell_of_row[order], np.arange(len(cells)))]
        winners.append(grades.argmax(axis=0)[best_rows].tolist())
        checkpoint()
    rules = tuple(
        Rule(conditions, tuple(map(Clause, terms)))
        for conditions, *terms in zip(shared.conditions(cells), *winners, strict=True)
    )
    system = replace(start, rules=rules, encoding=samples.encoding)
    # Empirical: it makes 95% intervals cover about that share of test rows on real data.
    effective_parameters = 0.8 * len(samples.x) * (len(rules) / len(samples.x)) ** 1.7
    return Trained(system, len(rules) * len(winners), effective_parameters)


def _empty_system(samples: Samples, inputs: tuple[Variable, ...], count: int) -> System:
    outputs = tuple(_with_terms(output, count) for output in samples.outputs)
    return System(samples.name, inputs, outputs, and_method=AndMethod.PROD)


def _with_terms(output: Variable, count: int) -> Variable:
    """The range holds the whole of the end terms, so that a centroid can reach the data's ends."""
    low, high = output.low, output.high
    if low == high:
        high += abs(low) or 1
    reach = (high - low) / (count - 1)
    return replace(output, low=low - reach, high=high + reach, terms=even_terms(low, high, count))
