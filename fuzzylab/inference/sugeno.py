"""The outputs of a Sugeno system."""

from __future__ import annotations

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.inference.firing import Firing
from fuzzylab.inference.type_reduction import SharedValues, mean_interval
from fuzzylab.model import Consequent, Defuzzifier, System
from fuzzylab.model.identity_cache import cached_by_identity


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
            self.width = 2 * len(system.rules)
            self._constants = {
                output: (rows[:, 0].argsort(), SharedValues(np.sort(rows[:, 0])))
                for output, rows in enumerate(self.coefficients)
                if rows.shape[1] == 1
            }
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
        return np.stack([self._interval(k, strengths, x) for k in range(len(self.takes_part))])

    def _interval(self, output: int, strengths: Array, x: Array) -> Array:
        if not self.takes_part[output].all():
            strengths = strengths * self.takes_part[output][:, None]
        if output in self._constants:
            order, shared = self._constants[output]
            return shared.mean_interval(*np.hsplit(strengths.take(order, axis=0), 2))
        values = self.rule_values(output, x)
        order = values.argsort(axis=0)
        parts = (values, *np.hsplit(strengths, 2))
        return mean_interval(*(np.take_along_axis(part, order, axis=0) for part in parts))
