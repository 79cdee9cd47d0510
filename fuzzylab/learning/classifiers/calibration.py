"""ANFIS and networks as classifiers: fit each class's indicator, then calibrate the outputs.

The outputs for rows that were held out decide one factor, and an offset for each class, that turn
the outputs into logits. A long table can spare such rows. For a short one the learner is run again.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.splits import FEWEST_TRAINING_ROWS
from fuzzylab.data.table import Rows
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference import evaluate
from fuzzylab.learning.auto_classifier.logits import log_softmax, minimise, softmax
from fuzzylab.learning.preparation.samples import Samples, Trained, Training
from fuzzylab.model import Consequent, Model, Network, Scaling, System
from fuzzylab.phrases import counted
from fuzzylab.progress import Progress, stretch

_FOLDS = 4
# Folds are run until this many rows have been held out, and each learns from at most so many.
_ENOUGH_HELD_ROWS, _MOST_ROWS = 400, 5_000
# The log-odds of a probability near one half move four times as far as it does.
_USUAL_FACTOR = 4.0
_FACTOR_PRECISION, _OFFSET_PRECISION = 0.01, 1.0
_CORRECTIONS, _DOUBTED_ROWS = np.geomspace(0.6, 1.5, 12), 100
_FIRST_SHARE = 0.4
# From this many independent rows, a share of them serves for calibration alone.
_LONG_TABLE, _SPARED_SHARE = 8_000, 0.1


def class_folds(samples: Samples, rng: np.random.Generator) -> list[tuple[Rows, Rows]]:
    """Stratified (fitting, held-out) positions, no more than it takes to calibrate a model."""
    folds: list[tuple[Rows, Rows]] = []
    for fold in samples.folds(_FOLDS, rng)[::-1]:
        if sum(len(held) for _, held in folds) >= _ENOUGH_HELD_ROWS:
            break
        if len(fold[0]) >= FEWEST_TRAINING_ROWS - 1:
            fitting, held = (np.sort(rng.permutation(part)[:_MOST_ROWS]) for part in fold)
            folds.append((fitting, held))
    return folds


def train_calibrated(
    samples: Samples,
    train: Callable[[Samples], Training],
    trial: Callable[[Samples], Training],
    seed: int,
) -> Training:
    """Run `train` on all the rows, and the quicker `trial` on the folds that calibrate it."""
    rng = np.random.default_rng(seed)
    is_long = len(samples.x) >= _LONG_TABLE and not (samples.is_grouped or samples.in_time_order)
    parted = samples.hold_out(_SPARED_SHARE, rng) if is_long else samples
    fitted = replace(parted, x_check=samples.x_check, y_check=samples.y_check)
    job = train(replace(fitted, groups=None) if is_long else samples)
    first_share = 1.0 if is_long else _FIRST_SHARE
    try:
        while True:
            report = next(job)
            early = report.so_far and partial(_uncalibrated, report.so_far, samples)
            yield replace(report, fraction=first_share * report.fraction, so_far=early)
    except StopIteration as end:
        trained: Trained = end.value
    if is_long:
        return _calibrate(trained, evaluate(trained.model, parted.x_check), parted.y_check)
    early = partial(_uncalibrated, lambda: trained, samples)
    folds, outputs, rows = class_folds(samples, rng), [], []
    shares = np.linspace(_FIRST_SHARE, 1, len(folds) + 1).tolist()
    for (fitting, held), start, stop in zip(folds, shares, shares[1:], strict=False):
        job = stretch(trial(samples.take(fitting)), start, stop)
        try:
            while True:
                done = next(job).fraction
                yield Progress(done, "Calibrating the probabilities", trained.history, early)
        except StopIteration as end:
            outputs.append(evaluate(end.value.model, samples.x[held]))
            rows.append(held)
        except FuzzyLabError:  # The rest of the rows may lack what this method needs.
            continue
    if not rows:
        return early()
    return _calibrate(trained, np.vstack(outputs), samples.y[np.concatenate(rows)])


def _calibrate(trained: Trained, outputs: Array, y: Array) -> Trained:
    model = _as_logits(trained.model, *_fit_calibration(outputs, y))
    note = f"The probabilities were calibrated on {counted(len(y), 'held-out training row')}."
    return replace(trained, model=model, start=None, notes=(*trained.notes, note))


def _uncalibrated(so_far: Callable[[], Trained], samples: Samples) -> Trained:
    trained = so_far()
    model = _as_logits(trained.model, _USUAL_FACTOR, np.zeros(samples.y.shape[1]))
    cautions = (*trained.cautions, "Its probabilities have not been calibrated.")
    return replace(trained, model=model, start=None, cautions=cautions)


def _fit_calibration(outputs: Array, y: Array) -> tuple[float, Array]:
    """The factor and the offsets. Half a row counts as mislabelled, which rules out certainty."""
    known = np.isfinite(outputs).all(axis=1)
    # One wild output, far from the fitted rows, must not flatten every probability.
    outputs, doubt = outputs[known].clip(-0.5, 1.5), 0.5 / (known.sum() + 1)
    targets = (1 - doubt) * y[known] + doubt / y.shape[1]
    prior = np.r_[_USUAL_FACTOR, np.zeros(y.shape[1])]
    precision = np.r_[_FACTOR_PRECISION, np.full(y.shape[1], _OFFSET_PRECISION)]

    def cost(vector: Array) -> tuple[float, Array]:
        logs = log_softmax(vector[0] * outputs + vector[1:])
        errors, pull = np.exp(logs) - targets, precision * (vector - prior)
        gradient = np.r_[np.vdot(errors, outputs), errors.sum(axis=0)] + pull
        return float(pull @ (vector - prior) / 2 - np.vdot(targets, logs)), gradient

    best = minimise(cost, prior, 50)
    factor, offsets = max(float(best[0]), 1e-3), best[1:]
    correction = _confidence_correction(factor * outputs + offsets, targets)
    return correction * factor, correction * offsets


def _confidence_correction(logits: Array, targets: Array) -> float:
    """The factor at which the labels' mean probability is their accuracy, shrunk on few rows.

    Least squares gives probabilities and not their logs, so the best log loss claims too much.
    """
    if not len(logits):
        return 1.0
    accuracy = targets[np.arange(len(logits)), logits.argmax(axis=1)].mean()
    claims = [softmax(each * logits).max(axis=1).mean() for each in _CORRECTIONS]
    matching = float(np.interp(accuracy, claims, _CORRECTIONS))
    return float(matching ** (len(logits) / (len(logits) + _DOUBTED_ROWS)))


def _as_logits(model: Model, factor: float, offsets: Array) -> Model:
    """Multiply every output by `factor`, and add its offset."""
    outputs = tuple(
        replace(
            output,
            low=float(np.floor(offset)),
            high=float(np.ceil(offset + factor)),
            consequents=tuple(
                Consequent(c.name, factor * c.offset + offset, tuple(factor * s for s in c.slopes))
                for c in output.consequents
            ),
        )
        for output, offset in zip(model.outputs, offsets.tolist(), strict=True)
    )
    if isinstance(model, System):
        return replace(model, outputs=outputs)
    assert isinstance(model, Network)
    scalings = tuple(
        Scaling(factor * own.centre + offset, factor * own.spread)
        for own, offset in zip(model.output_scalings, offsets.tolist(), strict=True)
    )
    return replace(model, outputs=outputs, output_scalings=scalings)
