"""What a system's outputs reach, judged from a sample of its inputs."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fuzzylab.analysis.coverage import column_variables
from fuzzylab.analysis.problems.problem import Problem, Severity
from fuzzylab.arrays import Array
from fuzzylab.inference import evaluate_with_status
from fuzzylab.inference.rule_arrays import rule_arrays
from fuzzylab.model import System
from fuzzylab.model.places import Selection, Side
from fuzzylab.model.spans import clause_peak

_ROWS = 400
_NARROW_SHARE = 0.55


class Sample:
    """Random inputs, random corners, and the points where rules fire most strongly."""

    def __init__(self, system: System) -> None:
        rng = np.random.default_rng(0)
        low, high = np.array([(variable.low, variable.high) for variable in system.inputs]).T
        inside = rng.uniform(low, high, (_ROWS, len(low)))
        corners = np.where(rng.random(inside.shape) < 0.5, low, high)
        peaks = rule_peaks(system)[rng.permutation(len(system.rules))[:_ROWS]].clip(low, high)
        x = np.vstack((inside, corners, np.where(np.isnan(peaks), inside[: len(peaks)], peaks)))
        for variables in column_variables(system):
            if len(variables) > 1:
                x[:, variables] = np.eye(len(variables))[rng.integers(len(variables), size=len(x))]
        self.x = np.unique(x, axis=0)
        self.values, self.status = evaluate_with_status(system, self.x)


def rule_peaks(system: System) -> Array:
    """(rules, inputs): the centre of each condition's term; NaN if negated or left out."""
    columns = []
    for variable, column in zip(system.inputs, rule_arrays(system.rules).conditions, strict=True):
        known = [clause_peak(variable, clause) for clause in column.clauses]
        columns.append(np.array([*known, np.nan])[column.of_rule])
    return np.column_stack(columns)


def narrow_outputs(system: System, sample: Sample) -> Iterator[Problem]:
    for index, (output, values) in enumerate(zip(system.outputs, sample.values.T, strict=True)):
        reached = values[np.isfinite(values)]
        if len(reached) and np.ptp(reached) < _NARROW_SHARE * (output.high - output.low):
            digits = 2 - int(np.floor(np.log10(output.high - output.low)))
            low, high = (round(float(end), digits) + 0.0 for end in (reached.min(), reached.max()))
            message = (
                f"'{output.name}' reaches only about {low:g} to {high:g} of its range, "
                f"{output.low:g} to {output.high:g}."
            )
            yield Problem(message, Severity.NOTE, Selection(Side.OUTPUT, index))
