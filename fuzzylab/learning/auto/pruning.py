"""Make rules easier to read: drop idle conditions, and let similar terms become one."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.rule_base import RuleBase, with_ones
from fuzzylab.learning.work import Work


def without_idle_conditions(
    rules: RuleBase, examples: Examples, allowance: float
) -> Work[RuleBase]:
    """Drop conditions, the faintest first, while the error has risen by less than `allowance`."""
    u = examples.x[rules.active]
    sharpness, own = rules.sharpness.copy(), rules.own_outputs(examples.x)
    wanted = examples.y - rules.trend @ with_ones(examples.x)
    logs = rules.log_strengths(examples.x)
    strengths = np.exp(np.maximum(logs - logs.max(axis=0), -600))
    total, blended = strengths.sum(axis=0), (own * strengths).sum(axis=1)

    def error_of(blended: np.ndarray, total: np.ndarray) -> float:
        return float(np.mean(((wanted - blended / total) * examples.weights) ** 2))

    error = error_of(blended, total)
    limit = error + allowance
    for place in np.abs(sharpness).argsort(axis=None):
        rule, axis = np.unravel_index(place, sharpness.shape)
        penalty = (sharpness[rule, axis] * (u[axis] - rules.centres[rule, axis])) ** 2 / 2
        extra = strengths[rule] * np.expm1(np.minimum(penalty, 100))
        trial = blended + own[:, rule] * extra, total + extra
        # No one condition may use up the whole allowance.
        if (raised := error_of(*trial)) <= min(limit, error + allowance / len(rules)):
            (blended, total), error = trial, raised
            strengths[rule] += extra
            sharpness[rule, axis] = 0
        yield
    return replace(rules, sharpness=sharpness)
