"""The outputs of a Sugeno system."""

from __future__ import annotations

import numpy as np

from fuzzylab.inference.firing import Firing
from fuzzylab.inference.type_reduction import mean_interval
from fuzzylab.model import Consequent, Defuzzifier, System
from fuzzylab.model.identity_cache import cached_by_identity
from fuzzylab.model.shapes import Array


@cached_by_identity
def _coefficients(consequents: tuple[Consequent, ...]) -> Array:
    """A row of offset and slopes per consequent; no slopes if all are constant."""
    width = max((len(consequent.slopes) for consequent in consequents), default=0)
    flat = (0.0,) * width
    rows = [(consequent.offset, *(consequent.slopes or flat)) for consequent in consequents]
    return np.array(rows).reshape(len(rows), width + 1)


class SugenoOutputs:
    """Maps x (inputs, n) to values (outputs, n), which are NaN where no rule fires."""

    def __init__(self, system: System, firing: Firing, matlab: bool) -> None:
        self._firing, self._is_type2 = firing, system.is_type2
        self._is_average = system.defuzzifier == Defuzzifier.WTAVER
        self.takes_part: list[Array] = []
        self.coefficients: list[Array] = []
        for output, column in zip(system.outputs, firing.arrays.conclusions, strict=True):
            known = _coefficients(output.consequents)[[clause.term for clause in column.clauses]]
            self.coefficients.append(np.vstack((known, np.zeros(known.shape[1])))[column.of_rule])
            self.takes_part.append(((column.of_rule >= 0) | matlab).astype(float))
        if self._is_type2:
            self.width = 4 * len(system.rules)
            return
        parts = [
            np.vstack((counted, coefficients.T))
            for counted, coefficients in zip(self.takes_part, self.coefficients, strict=True)
        ]
        ends = np.cumsum([len(part) for part in parts]).tolist()
        self._parts = [slice(end - len(part), end) for part, end in zip(parts, ends, strict=True)]
        self._sums, self.width = firing.weighted_sums(np.vstack(parts))

    def __call__(self, x: Array) -> Array:
        if self._is_type2:
            return self.intervals(x).mean(axis=1)
        sums = self._sums(x)
        values = np.empty((len(self._parts), x.shape[1]))
        for part, value in zip(self._parts, values, strict=True):
            strength, total, slopes = sums[part.start], sums[part.start + 1], sums[part][2:]
            if len(slopes):
                total += np.einsum("in,in->n", slopes, x)
            if self._is_average:
                np.divide(total, strength, out=value)
            else:
                value[:] = np.where(strength > 0, total, np.nan)
        return values

    def rule_values(self, output: int, x: Array) -> Array:
        """Each rule's consequent: (rules, n), or (rules, 1) if all are constant."""
        coefficients = self.coefficients[output]
        offsets, slopes = coefficients[:, :1], coefficients[:, 1:]
        return offsets + slopes @ x if slopes.size else offsets

    def intervals(self, x: Array) -> Array:
        """Type-2 only: (outputs, 2, n)."""
        strengths = self._firing.strengths(x)
        intervals = []
        for output, takes_part in enumerate(self.takes_part):
            values = self.rule_values(output, x)
            order = values.argsort(axis=0)
            lower, upper = (
                bound[order[:, 0]] if order.shape[1] == 1 else np.take_along_axis(bound, order, 0)
                for bound in np.hsplit(strengths * takes_part[:, None], 2)
            )
            values = np.take_along_axis(values, order, 0)
            intervals.append(mean_interval(values, lower, upper))
        return np.stack(intervals)
