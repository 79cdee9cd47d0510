"""Fewer terms and rules for nearly the same outputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.dataset import Dataset
from fuzzylab.errors import FuzzyLabError
from fuzzylab.keywords import checks_keywords
from fuzzylab.learning.preparation.matching import match_columns_to_score, matching_notes
from fuzzylab.learning.preparation.prepared import Prepared
from fuzzylab.learning.results.fit import Scored
from fuzzylab.learning.tuning import reductions
from fuzzylab.learning.tuning.deviation import Deviation
from fuzzylab.learning.tuning.reductions import R, Reduction
from fuzzylab.model import Model, System
from fuzzylab.model.edits.terms import remove_terms
from fuzzylab.model.places import Side
from fuzzylab.model.rules import clauses_in_use
from fuzzylab.progress import Job, Progress, finish

Apply = Callable[[System, Sequence[R]], System]

TOLERANCE = 0.01
SIMILARITY = 0.8
_ROUNDING = 1e-12
# Each trial evaluates the whole system, so a limit on their number keeps the time linear.
_SINGLE_TRIALS = 60
_MERGING_PASSES = 3
# From this trial of a batch on, the less promising half of it is also given up.
_PATIENT_TRIALS = 16


@dataclass(frozen=True)
class Simplification:
    """`dropped_rules` are positions in the original. `merges` are sentences.

    `change` is the largest change of an output, as a share of its range, at the `points_tried`.
    With data those are its rows, and `errors` maps each target to its RMSE before and after.
    `notes` tell of columns that were matched by position or converted.
    """

    original: System
    system: System
    merges: tuple[str, ...]
    dropped_rules: tuple[int, ...]
    change: float
    errors: dict[str, tuple[float, float]]
    points_tried: int
    notes: tuple[str, ...] = ()

    @property
    def change_text(self) -> str:
        """What was tried, and the largest change that it showed."""
        if self.system == self.original:
            return "The outputs do not change."
        percent = Context(2, ROUND_CEILING).create_decimal(f"{100 * self.change:.9g}")
        amount = f"by more than {float(percent):g}% of its range"
        found = "no output changes" + f" {amount}" * (self.change >= _ROUNDING)
        if self.errors:
            return f"On the {self.points_tried:,} rows of the data, {found}. No others were tried."
        return (
            f"At the {self.points_tried:,} points tried in a search of the inputs' ranges for the "
            f"worst case, {found}. A point that was not tried may differ."
        )

    def comparison(self) -> list[tuple[str, str, str]]:
        """(what, before, after)"""
        both = self.original, self.system
        terms = [sum(len(v.terms) for v in each.inputs + each.outputs) for each in both]
        return [
            ("Rules", f"{len(both[0].rules):,}", f"{len(both[1].rules):,}"),
            ("Terms", f"{terms[0]:,}", f"{terms[1]:,}"),
            *((f"RMSE of {n}", f"{a:.4g}", f"{b:.4g}") for n, (a, b) in self.errors.items()),
        ]


@checks_keywords
def simplify(
    system: System, data: Any = None, tolerance: float = TOLERANCE, similarity: float = SIMILARITY
) -> Simplification:
    """Make a system smaller: leave out idle inputs, merge terms and drop rules.

    Terms merge if they overlap by `similarity`. No output may move by more than `tolerance` of its
    range, and no gap may open: on the rows of `data`, or else wherever a search of the inputs'
    ranges looks. Returns a `Simplification`. Raises `FuzzyLabError` for a model without rules.
    """
    dataset = None if data is None else Dataset.of(data)
    return finish(simplifying(system, dataset, tolerance, similarity))


def simplifying(
    system: Model,
    dataset: Dataset | None = None,
    tolerance: float = TOLERANCE,
    similarity: float = SIMILARITY,
) -> Job[Simplification]:
    if not (isinstance(system, System) and system.rules and system.inputs and system.outputs):
        raise FuzzyLabError("Only a fuzzy system with rules can be simplified.")
    if not (0 <= tolerance <= 1 and 0 < similarity <= 1):
        raise FuzzyLabError("The tolerance and the similarity must be shares between 0 and 1.")
    yield Progress(0.0, "Starting")
    run = _Run(system, dataset, tolerance)
    for index in range(len(system.inputs)):
        fraction = 0.1 * index / len(system.inputs)
        yield Progress(fraction, "Looking for idle inputs", so_far=run.result)
        run.leave_out_input(index)
    for count in range(_MERGING_PASSES):
        yield Progress(0.1 + 0.5 * count / _MERGING_PASSES, "Merging terms", so_far=run.result)
        if not run.merge_terms(similarity, is_thorough=not count):
            break
    yield Progress(0.6, "Dropping rules", so_far=run.result)
    run.drop_rules()
    return run.result()


class _Run:
    """Every step is scored against the original, so small changes cannot add up to a large one."""

    def __init__(self, system: System, dataset: Dataset | None, tolerance: float) -> None:
        self._original = self._system = system
        self._limit, self._change, self._points_tried = tolerance + _ROUNDING, 0.0, 0
        # Each system that was reduced, and how. It is up to date whenever the work may be stopped.
        self._steps: dict[int, tuple[System, Sequence[Reduction]]] = {}
        self._dataset, x = dataset, None
        self._notes = () if dataset is None else tuple(matching_notes(system, dataset, False))
        if dataset is not None:
            self._dataset, self._encoding = match_columns_to_score(system, dataset)
            dropped = self._dataset.partition().dropped
            self._rows = np.setdiff1d(np.arange(len(dataset.table)), dropped)
            x = Prepared(self._dataset, self._rows).samples(self._encoding).x
        self._deviation = Deviation(system, x, self._limit)

    def result(self) -> Simplification:
        original, system = self._original, _without_orphans(self._system, self._original)
        errors = {}
        if self._dataset is not None:
            before, after = (
                Scored.of(replace(each, encoding=self._encoding), self._dataset, self._rows)
                for each in (original, system)
            )
            for o, target in enumerate(self._encoding.targets):
                errors[target.name] = before.metrics[o].rmse, after.metrics[o].rmse
        kept, merges = list(range(len(original.rules))), []
        for start, made in self._steps.values():
            merges += reductions.describe(start, made)
            gone = {row for each in made for row in each.removed_rules}
            kept = [position for row, position in enumerate(kept) if row not in gone]
        dropped = tuple(sorted(set(range(len(original.rules))) - set(kept)))
        change, tried = self._change, self._points_tried
        return Simplification(
            original, system, tuple(merges), dropped, change, errors, tried, self._notes
        )

    def leave_out_input(self, index: int) -> None:
        """From every rule if it plays no part, and otherwise from those that agree without it."""
        start, merges = self._system, reductions.rule_merges(self._system, index)
        if merges and len(self._judge(reductions.merge_rules, start, merges, is_searching=True)):
            self._accept_most(reductions.merge_rules, [m for m in merges if m.is_unanimous])

    def merge_terms(self, similarity: float, is_thorough: bool) -> bool:
        """Returns whether any were merged."""
        merges = reductions.term_merges(self._system, similarity)
        return self._accept_most(reductions.merge_terms, merges, is_thorough)

    def drop_rules(self) -> None:
        weak = reductions.weak_rules(self._system, self._deviation.points)
        self._accept_most(reductions.drop_rules, weak)

    def _accept_most(self, apply: Apply[R], candidates: list[R], is_thorough: bool = True) -> bool:
        """Make as many of the reductions as can be made. Returns whether there were any.

        They are tried all at once, less whichever are to blame for too large a change. If
        `is_thorough`, the most promising of the rest are then tried one by one.
        """
        start = self._system

        def shrink(batch: list[R], accepted: list[R], is_searching: bool) -> list[R]:
            """The part of the batch that can join those accepted."""
            trials = 0
            while batch and len(
                faults := self._judge(apply, start, accepted + batch, is_searching)
            ):
                innocent = reductions.without_culprits(start, batch, faults)
                trials += 1
                is_stuck = trials >= _PATIENT_TRIALS or len(innocent) == len(batch)
                batch = innocent[: len(innocent) // 2] if is_stuck else innocent
            return batch

        accepted = shrink(candidates, [], is_searching=True)
        if is_thorough and len(candidates) > 1:
            further: list[R] = []
            taken = set(accepted)
            for each in [each for each in candidates if each not in taken][:_SINGLE_TRIALS]:
                further += shrink([each], accepted + further, is_searching=False)
            shrink(further, accepted, is_searching=True)
        return self._system is not start

    def _judge(self, apply: Apply[R], start: System, made: list[R], is_searching: bool) -> Array:
        """The points where the change is too large. A system that passes a search is kept."""
        system = apply(start, made)
        finding = self._deviation.measure(system, is_searching)
        if is_searching and not len(finding.faults):
            self._system, self._change, self._points_tried = system, finding.largest, finding.tried
            self._steps[id(start)] = start, made
        return finding.faults


def _without_orphans(system: System, original: System) -> System:
    """Without the Sugeno consequents that only dropped rules used."""
    now, before = (clauses_in_use(each.rules)[1] for each in (system, original))
    for o, output in enumerate(system.outputs):
        if output.consequents and (orphans := before[o] - now[o]):
            system = remove_terms(system, Side.OUTPUT, o, [clause.term for clause in orphans])
    return system
