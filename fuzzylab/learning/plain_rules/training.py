"""Plain rules as a trainer, and as what Auto prefers where they are about as accurate."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.inference.uncertainty import fingerprint
from fuzzylab.learning.auto import train_auto
from fuzzylab.learning.auto.options import AutoOptions
from fuzzylab.learning.auto.outliers import gross_outliers, outlier_notes
from fuzzylab.learning.plain_rules.distillation import SMALL_TABLE, Teacher, distil
from fuzzylab.learning.plain_rules.options import PlainRuleOptions
from fuzzylab.learning.plain_rules.search import THOROUGH, Effort
from fuzzylab.learning.plain_rules.setup import Setup
from fuzzylab.learning.plain_rules.sizes import (
    REGROWTHS,
    chosen_among,
    grow_path,
    improve_path,
    parameter_count,
    plainest,
    round_path,
    with_smooth,
)
from fuzzylab.learning.plain_rules.validation import (
    LEAST_GAIN,
    LEAST_TAUGHT_GAIN,
    SEARCHED_ROWS,
    HeldOut,
    against_teacher,
    best_setup,
    best_size,
    cross_validate,
    relative_rmse,
    smooth_errors,
    split_folds,
)
from fuzzylab.learning.preparation.samples import Alternative, Samples, Size, Trained, Training
from fuzzylab.learning.results.intervals import margin_of, with_uncertainty
from fuzzylab.model import System, encoding_of
from fuzzylab.model.training_record import Calibration
from fuzzylab.progress import Progress, stretch

_TEACHER_RULES = 30
# Plain rules whose error is within this ratio of Auto's are about as accurate.
_AS_ACCURATE = 1.025


def plain_rules_size(samples: Samples, options: PlainRuleOptions) -> Size:
    _ = Setup.additive(samples, options).problem
    return Size(None, None, len(samples.x))


def train_plain_rules(samples: Samples, options: PlainRuleOptions, seed: int) -> Training:
    """A small table gets Auto as a teacher. A longer one is guide enough by itself."""
    _ = plain_rules_size(samples, options)
    if len(samples.x) > SMALL_TABLE:
        return (yield from _learn(samples, options, seed, None, REGROWTHS))
    job = train_auto(samples, _TEACHER_RULES, seed)
    teacher = yield from stretch(job, 0.0, 0.55, "Studying the data")
    return (yield from stretch(_learn(samples, options, seed, teacher, REGROWTHS), 0.55, 1.0))


def train_auto_or_plain(samples: Samples, options: AutoOptions, seed: int) -> Training:
    """Auto's own model, unless plain rules do about as well. The others stay as alternatives."""
    smooth = yield from stretch(train_auto(samples, options.max_rules, seed), 0.0, 0.75)
    if options.max_rules < 2 or smooth.held_out is None:
        return smooth
    yield Progress(0.75, "Trying plain rules", smooth.history, lambda: smooth)
    job = _learn(samples, PlainRuleOptions.within(options.max_rules), seed, smooth, 0)
    plain = yield from stretch(job, 0.76, 1.0, "Trying plain rules")
    teacher = _as_teacher(smooth)
    error = relative_rmse(encoding_of(smooth.model).decode(teacher.held_out), teacher.measured)
    return plainest(samples, with_smooth(plain, smooth, error), smooth, _AS_ACCURATE * error)


def _learn(
    samples: Samples, options: PlainRuleOptions, seed: int, smooth: Trained | None, regrowths: int
) -> Training:
    rng = np.random.default_rng(seed)
    yield Progress(0.0, "Choosing the scales")
    if (outlying := None if smooth is None else smooth.outlying) is None:
        outlying = np.flatnonzero(gross_outliers(samples.x, samples.y))
    notes = outlier_notes(samples, outlying, "The rules")
    samples = samples.take(np.delete(np.arange(len(samples.x)), outlying))
    folds = split_folds(samples, rng)
    setup = best_setup(Setup.additive(samples, options).with_log_inputs(), folds, rng)
    setup = replace(setup, notes=(*notes, *setup.notes))
    rows = rng.permutation(len(samples.x))[:SEARCHED_ROWS]
    problem = real = setup.problem.take(rows)
    teacher = None if smooth is None or smooth.held_out is None else _as_teacher(smooth)
    if teacher is not None:
        problem = distil(setup, real, teacher, rng)
    # On a longer table plain rules seldom match Auto, which must not wait long to learn that.
    is_trial = smooth is not None and len(samples.x) > SMALL_TABLE
    path = yield from grow_path(setup, problem, rng, Effort(1, 1, 2) if is_trial else THOROUGH)
    if teacher is None:
        validation = cross_validate(setup, folds, rng)
        try:
            while True:
                yield Progress(0.4 + 0.3 * next(validation), "Cross-validating")
        except StopIteration as end:
            held: HeldOut = end.value
        measured = setup.measured[rows]
        fitted = [relative_rmse(setup.targets_of(each.scores), measured) for each in path]
        size = best_size(smooth_errors(held.errors(), np.array(fitted), samples), LEAST_GAIN)
    else:
        size = best_size(
            against_teacher(setup, real, path, teacher, rng).errors(), LEAST_TAUGHT_GAIN
        )
    yield from improve_path(problem, path, size, regrowths, rng)
    if teacher is not None:
        held = against_teacher(setup, real, path, teacher, rng)
    yield Progress(0.95, "Rounding the numbers")
    systems = round_path(setup, problem, path, size)
    alternatives = _alternatives(setup, systems, held)
    return chosen_among([replace(each, outliers=len(outlying)) for each in alternatives], size)


def _as_teacher(trained: Trained) -> Teacher:
    assert trained.held_out is not None
    fitted, errors = trained.held_out
    targets = encoding_of(trained.model).targets
    measured = [
        target.transform.inverse(own)
        for target, own in zip(targets, (fitted + errors).T, strict=True)
    ]
    return Teacher(trained.model, fitted, np.column_stack(measured))


def _alternatives(setup: Setup, systems: list[System], held: HeldOut) -> list[Alternative]:
    """Each system with the intervals of its own size. They share the description of the data."""
    measured, alternatives, record = setup.variables_of(held.measured), [], None
    for system, predicted, error in zip(
        systems, held.predicted, held.errors().tolist(), strict=False
    ):
        fitted = setup.variables_of(predicted)
        if record is None:
            record = with_uncertainty(system, setup.samples.x, fitted, measured - fitted).record
        margins = tuple(map(margin_of, fitted.T, (measured - fitted).T))
        own = replace(record, calibration=Calibration(fingerprint(system), margins))
        alternatives.append(
            Alternative(replace(system, record=own), parameter_count(system), error, setup.notes)
        )
    return alternatives
