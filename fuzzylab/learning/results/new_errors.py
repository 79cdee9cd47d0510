"""The errors to expect on new rows, from which a model's intervals are measured.

Among many independent rows, the training errors and the model's flexibility foretell them. In a
small table, in groups or in time they do not, so the learner is run again without some of the rows,
parted as the split parts them, and scored on those.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.data.series import serial_correlation
from fuzzylab.data.splits import FEWEST_TRAINING_ROWS, folds_of
from fuzzylab.data.table import Rows
from fuzzylab.errors import FuzzyLabError
from fuzzylab.inference import evaluate
from fuzzylab.learning.preparation.samples import Samples, Trained, Training
from fuzzylab.learning.results.holds import with_holds

# Enough rows to settle a 95% interval, and to train a model that errs as the final one does.
_CALIBRATED_ROWS, _REFITTED_ROWS = 10_000, 3_000
_FEW_ROWS, _FEW_GROUPS = 60, 200
_FOLDS, _TIME_SHARE = 4, 0.4
SERIES_WIDENING, _MOST_WIDENING = 1.25, 1.6
# A series is followed exactly if its errors are this share of its spread, and do not persist.
_EXACT_SHARE, _FEWEST_INDEPENDENT_ROWS = 0.03, 25


@dataclass(frozen=True, eq=False)
class NewErrors:
    """`errors` are to be expected where the model gives `fitted`. Both are (rows, outputs).

    If they move together, they tell as much as `independent_rows` would.
    """

    fitted: Array
    errors: Array
    independent_rows: float = np.inf


def estimate_errors(trained: Trained, samples: Samples) -> NewErrors:
    """About the leave-one-out errors, from the mean leverage: effective parameters / rows."""
    rows = _spread(samples)
    fitted = evaluate(trained.model, samples.x[rows])
    freedom = max(1 - trained.effective_parameters / len(samples.x), 1 / len(fitted))
    widening = SERIES_WIDENING if samples.in_time_order else 1.0
    return NewErrors(fitted, (samples.y[rows] - fitted) * widening / freedom)


def needs_folds(samples: Samples, trained: Trained, estimated: NewErrors) -> bool:
    """Whether the `estimated` errors cannot be trusted."""
    rows, parameters = len(samples.x), trained.effective_parameters
    if samples.in_time_order:
        is_exact = (estimated.errors.std(axis=0) < _EXACT_SHARE * samples.y.std(axis=0)).all()
        counts = (_count_independent(e, samples, _spread(samples)) for e in estimated.errors.T)
        return not (is_exact and rows > 4 * _FEW_ROWS and min(counts) > _FEWEST_INDEPENDENT_ROWS)
    if samples.groups is not None and samples.is_grouped:
        return bool(samples.groups.max() < max(_FEW_GROUPS, 10 * parameters))
    return rows < _FEW_ROWS


def _validation_folds(samples: Samples) -> list[tuple[Rows, Rows]]:
    """(fitting, held-out) positions in the samples."""
    rows, random = len(samples.x), np.random.default_rng(0)
    ranks = random.permutation(rows) if samples.groups is None else samples.groups
    if samples.in_time_order:
        # Rows drift as far looking back as looking ahead, so both ends measure it.
        order, cut = np.sort(ranks), int(_TIME_SHARE * rows)
        ends = (ranks > order[-cut - 1], ranks < order[cut])
        folds = [(np.flatnonzero(~end), np.flatnonzero(end)) for end in ends if end.any()]
    else:
        folds = folds_of(ranks, _FOLDS, in_time_order=False)

    def thin(part: Rows, most: int) -> Rows:
        return part if len(part) <= most else np.sort(random.choice(part, most, replace=False))

    return [
        (thin(fitting, _REFITTED_ROWS), thin(held, _CALIBRATED_ROWS // len(folds)))
        for fitting, held in folds
        if len(fitting) >= FEWEST_TRAINING_ROWS - 1
    ]


def measure_errors(
    samples: Samples,
    train: Callable[[Samples], Training],
) -> Generator[float, None, NewErrors | None]:
    """Train on each fold, yielding the share that is done. None if no fold can be trained."""
    folds, predictions, places = _validation_folds(samples), [], []
    for done, (fitting, held) in enumerate(folds):
        part = samples.take(fitting)
        try:
            trainer = train(part)
            while True:
                yield (done + next(trainer).fraction) / len(folds)
        except StopIteration as end:
            # Intervals widen by themselves far from the data, so wild guesses there must not count.
            model = with_holds(end.value.model, part)
        except FuzzyLabError:  # The rest of the rows may lack what this method needs.
            continue
        predictions.append(evaluate(model, samples.x[held]))
        places.append(held)
    if not places:
        return None
    rows, fitted = np.concatenate(places), np.vstack(predictions)
    errors = samples.y[rows] - fitted
    count = min(_count_independent(column, samples, rows) for column in errors.T)
    # About the ratio of Student's quantile to the normal one. A series may also drift further.
    widening = 1 + (3.0 if samples.in_time_order else 1.2) / max(count, 1.0)
    return NewErrors(fitted, errors * min(widening, _MOST_WIDENING), count)


def larger_errors(estimated: NewErrors, measured: NewErrors | None) -> NewErrors:
    """A few folds can be lucky, as when a starting system has already learnt their rows."""
    if measured is None or not np.isfinite(measured.errors).all(axis=1).any():
        return estimated
    least, found = (
        np.sqrt(np.mean(np.nan_to_num(each.errors) ** 2, axis=0)) for each in (estimated, measured)
    )
    scale = np.divide(least, found, out=np.ones(len(found)), where=found > 0)
    return replace(measured, errors=measured.errors * scale.clip(1, 2))


def _spread(samples: Samples) -> Rows:
    return np.arange(0, len(samples.x), -(-len(samples.x) // _CALIBRATED_ROWS))


def _count_independent(errors: Array, samples: Samples, rows: Rows) -> float:
    """How many independent rows these errors are worth; infinite if nothing ties them."""
    errors = np.nan_to_num(errors)
    is_tied = samples.is_grouped or samples.in_time_order
    if samples.groups is None or not is_tied or not (power := float(errors @ errors)):
        return np.inf
    groups = samples.groups[rows]
    shared = float(np.sum(np.bincount(groups, errors) ** 2)) / power
    if samples.in_time_order:
        likeness = min(serial_correlation(errors[np.argsort(groups, kind="stable")]), 0.999)
        shared = max(shared, (1 + likeness) / (1 - likeness))
    return len(errors) / max(shared, 1.0)
