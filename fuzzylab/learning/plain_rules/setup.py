"""From samples and options to the scaled problem that the search solves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.input_options import DIRECTIONS, Partition
from fuzzylab.learning.plain_rules.fitting import Problem
from fuzzylab.learning.plain_rules.losses import FactorLoss, Loss
from fuzzylab.learning.plain_rules.options import PlainRuleOptions
from fuzzylab.learning.plain_rules.rule_set import Indices, RuleSet
from fuzzylab.learning.preparation.log_scales import deskewing_transform
from fuzzylab.learning.preparation.samples import Samples, Scaler
from fuzzylab.model import Log10, NumberFeature
from fuzzylab.names import position_of
from fuzzylab.phrases import listed

# Ramps lie within this many times the span of the middle nine tenths of the rows, beyond it.
_FENCE = 1.0
_LEAST_SKEWNESS, _LEAST_RATIO, _WIDE_RATIO = 0.75, 10, 100


@dataclass(frozen=True, eq=False)
class Setup:
    """`outputs` leads from the search's scores to the output variables of `samples`."""

    samples: Samples
    options: PlainRuleOptions
    loss: Loss
    outputs: Scaler
    notes: tuple[str, ...] = ()

    @staticmethod
    def additive(samples: Samples, options: PlainRuleOptions) -> Setup:
        """Effects add up in the output variables' own units."""
        scaler = Scaler.standard(samples.y)
        return Setup(
            samples, options, Loss(scaler.forward(samples.y).T, np.ones(len(samples.y))), scaler
        )

    def with_factors(self) -> Iterator[tuple[Setup, bool]]:
        """For a positive, skewed target, setups in which effects multiply.

        One judges errors in the target's units. If the target spans decades, another judges them
        in proportion, and is marked True.
        """
        samples, (target, *others) = self.samples, self.samples.encoding.targets
        y = samples.y[:, 0]
        if (
            others
            or target.name not in samples.open_scales
            or not 0 < _LEAST_RATIO * y.min() < y.max()
        ):
            return
        if np.mean(self.loss.y**3) < _LEAST_SKEWNESS:
            return
        encoding = replace(samples.encoding, targets=(replace(target, transform=Log10()),))
        logged = replace(samples, encoding=encoding, y=np.log10(samples.y))
        outputs = Scaler(np.log10([y.std()]), 1 / np.log([10.0]))
        yield (
            Setup(
                logged,
                self.options,
                FactorLoss(y[None] / y.std(), self.loss.weights),
                outputs,
                self.notes,
            ),
            False,
        )
        if _spans_decades(y):
            yield replace(Setup.additive(logged, self.options), notes=self.notes), True

    def with_log_inputs(self) -> Setup:
        """On a linear scale, most rows of a positive, skewed input would share one term."""
        samples, features, x = (
            self.samples,
            list(self.samples.encoding.inputs),
            self.samples.x.copy(),
        )
        logged = []
        for k, (feature, own) in enumerate(zip(features, samples.column_variables, strict=True)):
            values = x[:, own.start]
            is_open = feature.name in samples.open_scales and own.start not in self.partitions
            if is_open and 0 < _LEAST_RATIO * values.min() < values.max():
                features[k] = NumberFeature(feature.name, transform := deskewing_transform(values))
                logged += [] if transform.is_identity else [feature.name]
                values[:] = transform.forward(values)
        encoding = replace(samples.encoding, inputs=tuple(features))
        notes = (f"Terms rise and fall on a log scale for {listed(logged)}.",) * bool(logged)
        return replace(self, samples=replace(samples, encoding=encoding, x=x), notes=notes)

    def targets_of(self, scores: Array) -> Array:
        """From scores (outputs, rows) to the targets (rows, targets) in the user's units."""
        return self.samples.encoding.decode(self.outputs.inverse(scores.T))

    def variables_of(self, targets: Array) -> Array:
        """From the user's units to the output variables. Too low a value counts as the least."""
        pairs = zip(
            self.samples.encoding.targets, targets.T, self.samples.y.min(axis=0), strict=True
        )
        return np.column_stack(
            [
                np.where(own <= target.transform.floor, least, target.encode(own))
                for target, own, least in pairs
            ]
        )

    def scores_of(self, targets: Array) -> Array:
        return self.outputs.forward(self.variables_of(targets)).T

    @cached_property
    def measured(self) -> Array:
        pairs = zip(self.samples.encoding.targets, self.samples.y.T, strict=True)
        return np.column_stack([target.transform.inverse(own) for target, own in pairs])

    @cached_property
    def inputs(self) -> Scaler:
        """Onto [0, 1], but for stray values, which would leave the ramps no room among the rest."""
        least, low, high, most = np.quantile(self.samples.x, [0, 0.05, 0.95, 1], axis=0)
        reach = np.where(high > low, _FENCE * (high - low), np.inf)
        start, end = np.maximum(least, low - reach), np.minimum(most, high + reach)
        return Scaler(start, np.where(end > start, end - start, 1.0))

    @cached_property
    def partitions(self) -> dict[int, Partition]:
        """The terms that the user gave, by input variable."""
        return {self._variable_of(each.column, "terms"): each for each in self.options.terms}

    @cached_property
    def columns(self) -> Indices:
        """Each input variable's column."""
        counts = [len(own) for own in self.samples.column_variables]
        return np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def start(self) -> RuleSet:
        """No rules yet, and the ramps of the categories and of the user's own terms."""
        inputs, ends = list[int](), list[float]()
        for feature, own in zip(
            self.samples.encoding.inputs, self.samples.column_variables, strict=True
        ):
            if feature.labels:
                # Of two labels, one says it all.
                for variable in own[: 1 if len(own) == 2 else None]:
                    inputs.append(variable)
                    ends += [0.0, 1.0]
            elif (given := self.partitions.get(own.start)) is not None:
                inputs += [own.start] * (len(given.names) - 1)
                ends += self._scale(
                    own.start, feature.transform.forward(np.array(given.ends)), given.column
                )
        return RuleSet.empty(np.array(inputs, np.intp), np.array(ends))

    @cached_property
    def problem(self) -> Problem:
        directions = np.zeros(len(self.columns), np.intp)
        for name, direction in self.options.monotone:
            directions[self._variable_of(name, "monotone")] = DIRECTIONS[direction]
        is_free = np.array([not f.labels for f in self.samples.encoding.inputs])[self.columns]
        is_free[list(self.partitions)] = False
        x = np.ascontiguousarray(self.inputs.forward(self.samples.x).T)
        return Problem(x, self.loss, directions, is_free)

    def _scale(self, variable: int, values: Array, column: str) -> list[float]:
        if np.isnan(values).any():
            raise FuzzyLabError(f"'{column}' is on a log scale, so its terms must lie above zero.")
        return ((values - self.inputs.centre[variable]) / self.inputs.spread[variable]).tolist()

    def _variable_of(self, name: str, option: str) -> int:
        features = self.samples.encoding.inputs
        owner = f"For '{option}', the model"
        column = position_of(name, [feature.name for feature in features], owner, "input")
        if features[column].labels:
            raise FuzzyLabError(f"'{name}' is a category, so '{option}' does not apply to it.")
        return self.samples.column_variables[column].start


def _spans_decades(values: Array) -> bool:
    return bool(_WIDE_RATIO * np.quantile(values, 0.05) <= np.quantile(values, 0.95))
