"""Auto as a trainer: progress, the finished system, its intervals and its notes."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.auto.assembly import build_system, with_transforms
from fuzzylab.learning.auto.distillation import build_distillation_set
from fuzzylab.learning.auto.errors import expected_errors
from fuzzylab.learning.auto.outliers import outlier_notes
from fuzzylab.learning.auto.rule_base import RuleBase
from fuzzylab.learning.auto.student import Growth, Refinement, Student
from fuzzylab.learning.auto.units import remove_units, restore_units
from fuzzylab.learning.preparation.samples import Samples, Trained, Training
from fuzzylab.learning.results.holds import with_holds
from fuzzylab.learning.results.intervals import with_uncertainty
from fuzzylab.phrases import counted, listed
from fuzzylab.progress import Progress, checkpoint


def train_auto(samples: Samples, max_rules: int, seed: int) -> Training:
    """Train a Sugeno system of at most `max_rules` rules, reporting after each round or stage."""
    rng = np.random.default_rng(seed)
    yield Progress(0.02, "Studying the data")
    (x, x_units), (y, y_units) = remove_units(samples.x), remove_units(samples.y)
    checkpoint()
    data = build_distillation_set(replace(samples, x=x, y=y), rng)
    yield Progress(0.25, "Choosing the scales")
    student = Student.on_best_scales(data, rng)
    run = _Run(samples, student, x_units, y_units, max_rules)
    # One place is kept for the rule that fires where no other does.
    growth = Growth(student, max_rules - (max_rules > 2))
    yield run.report(growth.best, "Adding rules", 0.7)
    while growth.is_promising:
        growth.add_rules()
        yield run.report(growth.best, "Adding rules", 0.7)
    rules = growth.best
    refinement = Refinement(student, rules)
    for stage in refinement.stages:
        rules = stage(rules)
        yield run.report(rules, "Refining", 1.0, refinement.judged)
    rules = refinement.finish(rules)
    rules = student.correct_bias(rules)
    return run.result(rules, run.record_errors(rules), refinement.judged)


class _Run:
    """Sees the student's rules in the user's units."""

    def __init__(
        self, samples: Samples, student: Student, x_units: Array, y_units: Array, most_rules: int
    ) -> None:
        self._samples, self._student, self._most_rules = samples, student, most_rules
        self._inputs = restore_units(student.inputs, x_units)
        self._targets = restore_units(student.targets, y_units)
        x, y = (np.delete(part, student.data.outliers, axis=0) for part in (samples.x, samples.y))
        self._kept = with_transforms(replace(samples, x=x, y=y), self._inputs, self._targets)
        self._curves: dict[str, list[float]] = {}
        self._fraction = 0.3

    def report(
        self, rules: RuleBase, stage: str, end: float, judged: RuleBase | None = None
    ) -> Progress[Trained]:
        """Move the bar a quarter of the way to `end`, and offer `rules` as the result so far."""
        rules = self._student.correct_bias(rules)
        self._fraction += (end - self._fraction) / 4
        curves = self.record_errors(rules)
        message = f"{stage}: {counted(len(rules), 'rule')}"
        return Progress(
            self._fraction, message, curves, partial(self.result, rules, curves, judged or rules)
        )

    def record_errors(self, rules: RuleBase) -> dict[str, list[float]]:
        """Make new learning curves, with the errors of `rules` at their ends."""
        samples = self._samples
        parts = {"train": (samples.x, samples.y), "check": (samples.x_check, samples.y_check)}
        self._curves = {
            name: [*self._curves.get(name, ()), self._error(rules, x, y)]
            for name, (x, y) in parts.items()
            if len(x)
        }
        return self._curves

    def result(self, rules: RuleBase, curves: dict[str, list[float]], judged: RuleBase) -> Trained:
        """Make the model. `judged` are its rules before they saw any real held-out rows."""
        system = build_system(rules, self._kept, self._inputs, self._targets, self._most_rules)
        # An outlier must not widen the holds.
        system = with_holds(system, self._kept)
        judged = rules if self._student.data.is_synthetic else self._student.correct_bias(judged)
        fitted, errors = self._held_out_errors(judged)
        folds = self._student.data.teachers[0].folds
        groups = np.inf if folds.batches is None else folds.count
        model = with_uncertainty(system, self._kept.x, fitted, errors, groups)
        parameters = _parameters(rules)
        outliers = len(self._student.data.outliers)
        return Trained(
            model,
            parameters,
            parameters,
            curves,
            notes=self._notes(),
            outliers=outliers,
            held_out=(fitted, errors),
            outlying=self._student.data.outliers,
        )

    def _error(self, rules: RuleBase, x: Array, y: Array) -> float:
        standard = rules.predict(self._inputs.forward(x).T).T
        return self._samples.error(self._targets.inverse(standard), y)

    def _held_out_errors(self, rules: RuleBase) -> tuple[Array, Array]:
        """Predictions of rows that took no part in them, and their errors, as output variables."""
        student, scale = self._student, self._targets.scaler
        predicted, errors = expected_errors(student, rules)
        return scale.inverse(predicted), errors * scale.spread

    def _notes(self) -> tuple[str, ...]:
        samples = self._samples
        notes = [*outlier_notes(samples, self._student.data.outliers, "Auto")]
        transforms = (*self._inputs.transforms, *self._targets.transforms)
        variables = zip(samples.inputs + samples.outputs, transforms, strict=True)
        if names := [variable.name for variable, own in variables if not own.is_identity]:
            notes.append(f"Auto chose a log scale for {listed(names)}.")
        return tuple(notes)


def _parameters(rules: RuleBase) -> int:
    """Two for each distinct term, and the coefficients that are free to differ between rules."""
    conditions = zip(*np.nonzero(rules.sharpness), strict=True)
    terms = {(axis, rules.centres[rule, axis]) for rule, axis in conditions}
    return 2 * len(terms) + rules.trend.size + rules.deviations[:, 1:].size
