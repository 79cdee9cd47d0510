"""Fewer terms and rules for nearly the same outputs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.dataset import Dataset
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference import strengths, term_grades
from fuzzylab.inference.rule_arrays import rule_arrays
from fuzzylab.keywords import checks_keywords
from fuzzylab.learning.numerics.history import outputs_of, without_fallbacks
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.learning.preparation.matching import match_columns
from fuzzylab.learning.preparation.prepared import Prepared
from fuzzylab.learning.results.fit import Scored
from fuzzylab.model import SHAPES, Clause, Model, System, Term, Variable, encoding_of
from fuzzylab.model.edits.geometry import span_of
from fuzzylab.model.edits.rules import remove_rules, with_clause, with_rules
from fuzzylab.model.edits.terms import remove_terms, replace_terms
from fuzzylab.model.places import Side
from fuzzylab.model.rules import clauses_in_use
from fuzzylab.progress import Job, Progress, checkpoint, finish

TOLERANCE = 0.01
SIMILARITY = 0.8
_RANDOM_POINTS = 3000
_ROUNDING = 1e-12
_TERM_POINTS = 201
# A rule with more of the total strength than this, anywhere, is not tried for dropping.
_MOST_SHARE = 0.6


@dataclass(frozen=True)
class Simplification:
    """`dropped_rules` are positions in the original. `merges` are sentences.

    `change` is the largest change of an output, as a share of its range. With data, `errors` maps
    each target to its RMSE before and after.
    """

    original: System
    system: System
    merges: tuple[str, ...]
    dropped_rules: tuple[int, ...]
    change: float
    errors: dict[str, tuple[float, float]]

    @property
    def change_text(self) -> str:
        if self.change < _ROUNDING:
            return "The outputs do not change."
        return f"No output changes by more than {100 * self.change:.2g}% of its range."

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
    """Merge terms that overlap by `similarity`, and drop rules, while no output moves by more
    than `tolerance` of its range and no gap opens: on the rows of `data`, or else anywhere.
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
    yield Progress(0.1, "Merging terms", so_far=run.result)
    run.merge_terms(similarity)
    for tried_share in run.drop_rules():
        yield Progress(0.1 + 0.9 * tried_share, "Dropping rules", so_far=run.result)
    return run.result()


class _Run:
    """Every step is scored against the original, so small changes cannot add up to a large one."""

    def __init__(self, system: System, dataset: Dataset | None, tolerance: float) -> None:
        self._original = self._system = system
        self._tolerance, self._change = tolerance, 0.0
        self._merges: list[str] = []
        self._kept = list(range(len(system.rules)))
        self._dataset = dataset
        if dataset is None:
            self._x = _points_everywhere(system)
        else:
            self._dataset, self._encoding = match_columns(system, dataset)
            dropped = self._dataset.partition().dropped
            self._rows = np.setdiff1d(np.arange(len(dataset.table)), dropped)
            self._x = Prepared(self._dataset, self._rows).samples(self._encoding).x
        self._wanted = outputs_of(without_fallbacks(self._original), self._x)
        self._ranges = np.array([v.high - v.low or 1.0 for v in self._original.outputs])
        if np.isnan(self._wanted).all():
            raise FuzzyLabError(f"No rule of '{self._original.name}' fires on these inputs.")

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
        dropped = tuple(sorted(set(range(len(original.rules))) - set(self._kept)))
        return Simplification(original, system, (*self._merges,), dropped, self._change, errors)

    def merge_terms(self, similarity: float) -> None:
        for side in Side:
            for index, variable in enumerate(getattr(self._system, side)):
                positions = list(range(len(variable.terms)))
                for pair in _similar_pairs(variable, similarity):
                    if set(pair) <= set(positions):
                        first, second = map(positions.index, pair)
                        if self._try_merge(side, index, first, second):
                            del positions[second]

    def drop_rules(self) -> Iterator[float]:
        """The weakest first: in one batch if they can all go, and otherwise by halves.

        Yields the share of the weak rules that have been tried.
        """
        shares = self._peak_shares()
        enabled = [rule.enabled for rule in self._system.rules]
        weak = [k for k in shares.argsort().tolist() if shares[k] <= _MOST_SHARE and enabled[k]]
        batches, tried_share = [weak] if weak else [], 0.0
        while batches:
            batch = set(tried := batches.pop())
            rows = [row for row, k in enumerate(self._kept) if k in batch]
            can_go = len(rows) < len(self._kept)
            if can_go and self._accepts(remove_rules(self._system, rows)):
                self._kept = [k for k in self._kept if k not in batch]
            elif len(tried) > 1:
                batches += tried[len(tried) // 2 :], tried[: len(tried) // 2]
                continue
            tried_share += len(tried) / len(weak)
            yield tried_share

    def _try_merge(self, side: Side, index: int, first: int, second: int) -> bool:
        system, variable = self._system, getattr(self._system, side)[index]
        kept, gone = variable.terms[first], variable.terms[second]
        rules = []
        for rule in system.rules:
            clause = (rule.conditions if side is Side.INPUT else rule.conclusions)[index]
            moved = clause._replace(term=first) if clause and clause.term == second else None
            rules.append(with_clause(rule, side, index, moved) if moved else rule)
        merged = replace_terms(with_rules(system, rules), side, index, {first: _mean(kept, gone)})
        if accepted := self._accepts(remove_terms(merged, side, index, [second])):
            self._merges.append(f"{variable.name}: '{gone.name}' merged into '{kept.name}'")
        return accepted

    def _accepts(self, system: System) -> bool:
        outputs = outputs_of(without_fallbacks(system), self._x)
        change = float(
            (np.abs(outputs - self._wanted) / self._ranges)[~np.isnan(self._wanted)].max()
        )
        # A gap makes the change NaN, which is not within any tolerance.
        if is_close := change <= self._tolerance + _ROUNDING:
            self._system, self._change = system, change
        return is_close

    def _peak_shares(self) -> Array:
        peaks = np.zeros(len(self._system.rules))
        for rows in row_blocks(len(self._x), len(peaks)):
            fired = strengths(self._system, self._x[rows])
            shares = fired / np.maximum(fired.sum(axis=1, keepdims=True), 1e-300)
            peaks = np.maximum(peaks, shares.max(axis=0))
            checkpoint()
        return peaks


def _similar_pairs(variable: Variable, least: float) -> list[tuple[int, int]]:
    """Most alike first, by the area that two terms share over the area that they cover."""
    centres = [span_of(term).centre for term in variable.terms]
    points = np.concatenate((np.linspace(variable.low, variable.high, _TERM_POINTS), centres[:200]))
    grades = np.array([np.concatenate(term_grades(term, points)) for term in variable.terms])
    pairs = []
    for first, own in enumerate(grades[:-1]):
        shared = np.minimum(own, grades[first + 1 :]).sum(axis=1)
        alike = shared / np.maximum(np.maximum(own, grades[first + 1 :]).sum(axis=1), 1e-300)
        pairs += [(-alike[k], first, first + 1 + int(k)) for k in np.flatnonzero(alike >= least)]
        checkpoint()
    return [(first, second) for _, first, second in sorted(pairs)]


def _mean(kept: Term, gone: Term) -> Term:
    if (kept.shape, len(kept.parameters)) != (gone.shape, len(gone.parameters)):
        return kept
    mean = tuple((a + b) / 2 for a, b in zip(kept.parameters, gone.parameters, strict=True))
    return kept if SHAPES[kept.shape].fault(mean) else replace(kept, parameters=mean)


def _without_orphans(system: System, original: System) -> System:
    """Without the Sugeno consequents that only dropped rules used."""
    now, before = (clauses_in_use(each.rules)[1] for each in (system, original))
    for o, output in enumerate(system.outputs):
        if output.consequents and (orphans := before[o] - now[o]):
            system = remove_terms(system, Side.OUTPUT, o, [clause.term for clause in orphans])
    return system


def _points_everywhere(system: System) -> Array:
    """Random inputs, ends of the ranges among them, and the peak of each rule."""
    rng, count = np.random.default_rng(0), _RANDOM_POINTS + len(system.rules)
    low, high = np.array([(variable.low, variable.high) for variable in system.inputs]).T
    x = low + (high - low) * rng.uniform(-0.05, 1.05, (count, len(low))).clip(0, 1)
    for i, column in enumerate(rule_arrays(system.rules).conditions):
        peaks = np.array([*(_peak(system.inputs[i], clause) for clause in column.clauses), np.nan])
        wanted = peaks[column.of_rule]
        x[_RANDOM_POINTS:, i] = np.where(np.isnan(wanted), x[_RANDOM_POINTS:, i], wanted)
    for span in _categories(system):
        x[:, span] = np.eye(span.stop - span.start)[x[:, span].argmax(axis=1)]
    return x


def _peak(variable: Variable, clause: Clause) -> float:
    centre = min(max(span_of(variable.terms[clause.term]).centre, variable.low), variable.high)
    return np.nan if clause.negated else centre


def _categories(system: System) -> Iterator[slice]:
    start = 0
    for column in encoding_of(system).inputs:
        if column.labels:
            yield slice(start, start + len(column.labels))
        start += len(column.variable_names)
