"""Auto for classes as a trainer: progress, the finished system and its notes."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto.assembly import build_system, with_transforms
from fuzzylab.learning.auto.rule_base import RuleBase
from fuzzylab.learning.auto.units import remove_units, restore_units
from fuzzylab.learning.auto_classifier.distillation import build_distillation_set, input_outliers
from fuzzylab.learning.auto_classifier.logits import log_losses
from fuzzylab.learning.auto_classifier.student import Student
from fuzzylab.learning.preparation.samples import Samples, Scaler, Trained, Training
from fuzzylab.learning.preparation.scaling import Scaling
from fuzzylab.learning.results.holds import with_holds
from fuzzylab.learning.results.intervals import support_of_rows
from fuzzylab.model import IDENTITY
from fuzzylab.phrases import counted, listed
from fuzzylab.progress import Progress, checkpoint

# Growth ends after this many sizes in a row that were no better.
PATIENCE = 2
# The learning curves and the outputs' ranges are measured on at most this many rows.
CURVE_ROWS = 5000


def train_auto_classifier(samples: Samples, max_rules: int, seed: int) -> Training:
    """Train a Sugeno system of at most `max_rules` rules, whose outputs are calibrated logits.

    `samples.y` is one-hot. The learning curves are the mean cross-entropy after each stage.
    """
    rng = np.random.default_rng(seed)
    yield Progress(0.02, "Studying the data")
    x, units = remove_units(samples.x)
    checkpoint()
    outliers = input_outliers(x, samples.y)
    checkpoint()
    kept = _without_rows(replace(samples, x=x), outliers)
    data = build_distillation_set(kept, rng)
    student = Student(data, rng)
    run = _Run(samples, outliers, restore_units(data.scaling, units), max_rules)
    best, failures = student.linear, 0
    if not student.is_linear_enough:
        yield run.report(best, "Adding rules")
        # One place is kept for the rule that fires where no other does.
        for rules in student.trials(max_rules - (max_rules > 2)):
            best = min(best, rules, key=student.penalised_loss)
            failures = 0 if best is rules else failures + 1
            yield run.report(best, "Adding rules")
            if failures == PATIENCE:
                break
    if best is not student.linear:
        best = student.refine(best)
        yield run.report(best, "Refining")
        best = student.prune(best)
        yield run.report(best, "Calibrating")
    best = student.finish(best)
    return run.result(best, run.record_losses(best))


def _without_rows(samples: Samples, rows: Rows) -> Samples:
    return samples.take(np.delete(np.arange(len(samples.x)), rows)) if len(rows) else samples


class _Run:
    """Sees the student's rules in the user's units."""

    def __init__(self, samples: Samples, outliers: Rows, inputs: Scaling, most_rules: int) -> None:
        self._samples, self._outliers = samples, outliers
        self._inputs, self._most_rules = inputs, most_rules
        self._logits = Scaling((IDENTITY,) * samples.y.shape[1], Scaler.raw(samples.y))
        self._curves: dict[str, list[float]] = {}
        self._fraction = 0.3

    def report(self, rules: RuleBase, stage: str) -> Progress[Trained]:
        """Move the bar on, and offer `rules` as the result so far."""
        self._fraction += (1 - self._fraction) / 6
        curves = self.record_losses(rules)
        message = f"{stage}: {counted(len(rules), 'rule')}"
        return Progress(self._fraction, message, curves, partial(self.result, rules, curves))

    def record_losses(self, rules: RuleBase) -> dict[str, list[float]]:
        """Make new learning curves, with the losses of `rules` at their ends."""
        samples, curves = self._samples, {}
        parts = {"train": (samples.x, samples.y), "check": (samples.x_check, samples.y_check)}
        for name, (x, y) in parts.items():
            if len(x):
                rows = _spaced_rows(x)
                loss = float(log_losses(self._predict(rules, x[rows]), y[rows]).mean())
                curves[name] = [*self._curves.get(name, ()), loss]
        self._curves = curves
        return curves

    def result(self, rules: RuleBase, curves: dict[str, list[float]]) -> Trained:
        kept = _without_rows(self._samples, self._outliers)
        # The outputs' ranges and holds follow those of the logits.
        logits = self._predict(rules, kept.x[_spaced_rows(kept.x)])
        ends = np.array([np.floor(logits.min(axis=0)), np.floor(logits.max(axis=0)) + 1])
        kept = with_transforms(replace(kept, y=ends), self._inputs, self._logits)
        checkpoint()
        system = build_system(rules, kept, self._inputs, self._logits, self._most_rules)
        system = with_holds(system, kept)
        checkpoint()
        model = replace(system, record=replace(system.record, support=support_of_rows(kept.x)))
        # Adding the same to every logit changes nothing, so one class has no parameters.
        coefficients = rules.trend[1:].size + rules.deviations[1:, 1:].size
        parameters = 2 * int(np.count_nonzero(rules.sharpness)) + coefficients
        notes, outliers = self._notes(), len(self._outliers)
        return Trained(model, parameters, parameters, curves, notes=notes, outliers=outliers)

    def _predict(self, rules: RuleBase, x: Array) -> Array:
        checkpoint()
        return rules.predict(self._inputs.forward(x).T).T

    def _notes(self) -> tuple[str, ...]:
        samples, notes = self._samples, []
        if len(self._outliers):
            places = self._outliers if samples.rows is None else samples.rows[self._outliers]
            notes.append(
                f"Auto did not fit {counted(len(places), 'row')} with an input far from all the "
                f"others: {listed((places + 1).tolist())}. Check for typing errors."
            )
        if logs := [samples.inputs[index].name for index in self._inputs.logs]:
            notes.append(f"Auto chose a log scale for {listed(logs)}.")
        return tuple(notes)


def _spaced_rows(x: Array) -> slice:
    return slice(None, None, -(-len(x) // CURVE_ROWS))
