"""Make rules easier to read: prune conditions that do not help, and merge similar terms."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.rule_base import RuleBase, with_ones
from fuzzylab.progress import checkpoint


class _Editor:
    """Changes one condition at a time, if that keeps the error's total rise within `tolerance`."""

    def __init__(self, rules: RuleBase, examples: Examples, tolerance: float) -> None:
        self.rules = replace(rules, sharpness=np.abs(rules.sharpness), centres=rules.centres.copy())
        self._u, self._local = examples.x[rules.active], rules.local_outputs(examples.x)
        self._targets = examples.y - rules.trend @ with_ones(examples.x)
        self._weights = examples.weights
        logs = rules.log_strengths(examples.x)
        self._logs = logs - logs.max(axis=0)
        self._strengths = np.exp(self._logs.clip(min=-60))
        self._error = self._error_of(self._strengths)
        self._limit = self._error + tolerance
        # No one change may use up the whole tolerance.
        self._most_rise = 2 * tolerance / (len(rules) + 1)

    def try_condition(self, rule: int, axis: int, sharpness: float, centre: float) -> bool:
        u, rules = self._u[axis], self.rules
        before = (rules.sharpness[rule, axis] * (u - rules.centres[rule, axis])) ** 2
        logs = self._logs[rule] + (before - (sharpness * (u - centre)) ** 2) / 2
        kept = self._strengths[rule].copy()
        self._strengths[rule] = np.exp(logs.clip(-60, 60))
        error = self._error_of(self._strengths)
        if error > min(self._limit, self._error + self._most_rise):
            self._strengths[rule] = kept
            return False
        self._error, self._logs[rule] = error, logs
        rules.sharpness[rule, axis], rules.centres[rule, axis] = sharpness, centre
        return True

    def _error_of(self, strengths: Array) -> float:
        blended = np.einsum("orn,rn->on", self._local, strengths) / strengths.sum(axis=0)
        return float(np.mean(((self._targets - blended) * self._weights) ** 2))


def prune_conditions(rules: RuleBase, examples: Examples, tolerance: float) -> RuleBase:
    """Drop conditions, the widest first, while the mean squared error rises by `tolerance`."""
    editor = _Editor(rules, examples, tolerance)
    for place in np.abs(rules.sharpness).argsort(axis=None, kind="stable").tolist():
        rule, axis = divmod(place, len(rules.active))
        editor.try_condition(rule, axis, 0.0, 0.0)
        checkpoint()
    return editor.rules


def merge_similar_terms(rules: RuleBase, examples: Examples, tolerance: float) -> RuleBase:
    """Give each condition the most similar term of an earlier rule, within `tolerance`."""
    editor = _Editor(rules, examples, tolerance)
    sharpness, centres = editor.rules.sharpness, editor.rules.centres
    for axis, u in enumerate(examples.x[rules.active, :200]):
        logs = (sharpness[:, axis, None] * (u - centres[:, axis, None])) ** 2
        kept: list[int] = []
        for rule in np.flatnonzero(sharpness[:, axis]).tolist():
            twin = kept[np.abs(logs[kept] - logs[rule]).sum(axis=1).argmin()] if kept else None
            if twin is None or not editor.try_condition(
                rule, axis, sharpness[twin, axis], centres[twin, axis]
            ):
                kept.append(rule)
            checkpoint()
    return editor.rules
