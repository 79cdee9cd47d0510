"""The errors that Auto's rules will make on new rows, from which its intervals are measured."""

from __future__ import annotations

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.auto.rule_base import RuleBase
from fuzzylab.learning.auto.student import Student


def expected_errors(student: Student, rules: RuleBase) -> tuple[Array, Array]:
    """Give predictions of unseen rows and their errors, (rows, targets), in standard units."""
    data, targets = student.data, student.targets
    levels = rules.predict(student.validation.x).T
    misses = student.validation.y.T - levels
    # Each teacher has outliers of its own, so some judge a few rows more than others.
    count = min(len(teacher.errors) for teacher in data.teachers)
    predicted, measured = (
        targets.forward(data.clip_for_logs(np.column_stack([c[:count] for c in columns]), targets))
        for columns in (
            [teacher.cv_predictions for teacher in data.teachers],
            [teacher.y[teacher.folds.judged] for teacher in data.teachers],
        )
    )
    errors = measured - predicted
    for k, teacher in enumerate(data.teachers):
        folds = teacher.folds
        own = np.resize(errors[:, k], len(folds.judged))
        if data.is_synthetic:
            # To a teacher's error on a row, add the rules' departure from it at a similar value.
            departures = misses[:, k] * np.minimum(2 * data.proximity[: len(misses)], 1)
            order = levels[:, k].argsort()
            similar = order[levels[order[:-1], k].searchsorted(predicted[:, k])]
            errors[:, k] = folds.widen(own)[:count] + departures[similar]
        elif data.has_few_groups:
            # The held-out rows are of too few groups to show what the rows of a group share.
            shared = folds.widen(folds.group_means(own))
            misses[:, k] += np.resize(shared, len(misses))
    return (predicted, errors) if data.is_synthetic else (levels, misses)
