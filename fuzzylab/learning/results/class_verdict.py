"""The sentences of a verdict that only a classifier needs."""

from __future__ import annotations

from collections.abc import Iterator
from math import sqrt

import numpy as np

from fuzzylab.learning.results.fit import Fit, Scored
from fuzzylab.names import plain_name
from fuzzylab.phrases import counted, in_words, listed
from fuzzylab.tasks.classification import ClassMetrics, confusion_matrix

# A class with fewer training rows is rare. Classes whose sizes differ by this ratio are imbalanced.
_RARE_ROWS, _IMBALANCE = 10, 3
_FEW_TEST_ROWS, _MOST_NAMED = 30, 4
# Gaps in accuracy below these do no harm, however many rows make them certain.
_LEAST_GAP, _LEAST_OVERFIT, _LEAST_OVERCLAIM = 0.01, 0.1, 0.05


def class_sentences(fit: Fit, baseline: Scored | None) -> Iterator[str]:
    """On accuracy, overfitting, probabilities and the classes' sizes."""
    is_tested = len(fit.test.rows) > 0
    part = fit.test if is_tested else fit.train
    rows = counted(len(part.rows), "test row" if is_tested else "training row")
    if not part.metrics[0].rows:
        yield f"It gives no prediction of {fit.targets[0]} for any of the {rows}."
        return
    task, truth = fit.task, part.measured[:, 0]
    right = part.predicted[:, 0] == truth
    naive = truth == task.naive_prediction(fit.train.measured)[0]
    simple = None if baseline is None else baseline.predicted[:, 0] == truth
    rivals = {task.baseline_name: simple, task.naive_name: naive}
    against = (f"{_percent(v.mean())} for {name}" for name, v in rivals.items() if v is not None)
    yield f"On {rows} it labels {_percent(right.mean())} rightly, against {in_words(against)}."
    if is_tested:
        if _lead(right, naive) < 1:
            yield _no_better(part.metrics[0], truth, task.naive_name)
        elif simple is not None and (lead := _lead(right, simple)) < 1:
            outcome = "does better, so prefer that" if lead <= -1 else "does about as well"
            yield f"{task.baseline_name.capitalize()} {outcome}."
        yield _overfitting(fit.train.metrics[0], part.metrics[0])
        yield _calibration(part)
        if len(part.rows) < _FEW_TEST_ROWS:
            yield "So few test rows give only a rough score."
    else:
        yield "No rows were tested, so expect more mistakes on new data."
    yield from _class_sizes(fit, part)
    spellings: dict[str, str] = {}
    for label in fit.labels:
        if (first := spellings.setdefault(plain_name(label), label)) != label:
            yield f"'{first}' and '{label}' count as two. Spell them alike to join them."


def _lead(own: np.ndarray, other: np.ndarray) -> float:
    """By how many standard errors one accuracy beats another on the same rows (McNemar)."""
    gain = int(own.sum()) - int(other.sum())
    if abs(gain) < max(_LEAST_GAP * len(own), 2):
        return 0.0
    return gain / sqrt(np.count_nonzero(own != other))


def _no_better(scores: ClassMetrics, truth: np.ndarray, naive_name: str) -> str:
    """Where one class is nearly all, probabilities can be of use although labels are not."""
    shares = np.unique(truth, return_counts=True)[1] / len(truth)
    if scores.log_loss < -0.85 * float(shares @ np.log(shares)):
        return f"Its labels are little or no better than {naive_name}, but its probabilities are."
    return f"That is little or no better than {naive_name}, so do not rely on it."


def _overfitting(train: ClassMetrics, test: ClassMetrics) -> str:
    fitted = f"it labels {_percent(train.accuracy)} of the training rows rightly"
    noise = sqrt(test.accuracy * (1 - test.accuracy) / test.rows)
    if train.accuracy - test.accuracy > max(_LEAST_OVERFIT, 2 * noise):
        return f"It overfits, or the test rows differ from the others: {fitted}."
    return f"It shows no serious overfitting: {fitted}."


def _calibration(test: Scored) -> str:
    assert test.probabilities is not None
    claims = test.probabilities[np.isfinite(test.predicted[:, 0])].max(axis=1)
    claimed, real = float(claims.mean()), test.metrics[0].accuracy
    # Chance alone leaves a larger gap about once in a hundred times.
    allowed = max(_LEAST_OVERCLAIM, 2.58 * sqrt(claims @ (1 - claims)) / len(claims))
    is_close = abs(claimed - real) <= _LEAST_OVERCLAIM
    judgement = "which is close to" if is_close else "which is within chance of"
    if abs(claimed - real) > allowed:
        judgement = f"which is too {'sure' if claimed > real else 'modest'} beside"
    return (
        f"It gives its labels a probability of {_percent(claimed)} on average, {judgement} the "
        f"{_percent(real)} that were right."
    )


def _class_sizes(fit: Fit, part: Scored) -> Iterator[str]:
    labels = fit.labels
    sizes = np.bincount(fit.train.measured[:, 0].astype(np.intp), minlength=len(labels))
    if unseen := [f"'{labels[k]}'" for k in np.flatnonzero(sizes == 0)]:
        yield f"No training row is of {listed(unseen, _MOST_NAMED)}, so that cannot be predicted."
    is_rare = (sizes > 0) & (sizes < min(_RARE_ROWS, sizes.max() / 2))
    if rare := [
        f"'{labels[k]}' ({counted(int(sizes[k]), 'row')})" for k in np.flatnonzero(is_rare)
    ]:
        named = in_words(rare) if len(rare) <= _MOST_NAMED else listed(rare, _MOST_NAMED)
        yield f"There is too little training data to learn or to test {named} well."
    others = np.flatnonzero((sizes > 0) & ~is_rare)
    least, most = others[sizes[others].argmin()], sizes.argmax()
    if sizes[most] >= _IMBALANCE * sizes[least] or rare:
        sentence = (
            f"The classes are imbalanced: '{labels[most]}' has "
            f"{_percent(sizes[most] / sizes.sum())} of the training rows. With each class counted "
            f"equally, its accuracy is {_percent(part.metrics[0].balanced_accuracy)}"
        )
        counts = confusion_matrix(part.measured, part.predicted, len(labels))[least]
        if least != most and counts.sum():
            sentence += f", and it finds {counts[least]:,} of {counts.sum():,} '{labels[least]}'"
        yield sentence + "."


def _percent(share: float) -> str:
    """Near the ends a decimal matters, and only all is 100%."""
    if 0.99 < share < 1 or 0 < share < 0.01:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"
