"""Training a feed-forward network."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf, log

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.learning.fbnn.options import NetworkOptions
from fuzzylab.learning.fbnn.weights import Architecture
from fuzzylab.learning.numerics.history import History
from fuzzylab.learning.numerics.least_squares import (
    Equations,
    Marquardt,
    add_diagonal,
    check_solvable,
    linearise,
    solve,
)
from fuzzylab.learning.numerics.work import row_blocks
from fuzzylab.learning.preparation.samples import Samples, Scaler, Size, Trained, Training
from fuzzylab.model import Activation, Network, Scaling
from fuzzylab.progress import Progress, checkpoint

VALIDATION_SHARE = 0.15
FEWEST_ROWS_TO_VALIDATE = 14
# Training ends after this many epochs without a gain on the checking rows.
PATIENCE = {"lm": 6, "bayesian": 30, "momentum": 200}
# An output neuron that saturates sees the data's range as this share of its own.
_SATURATING_SHARE = 0.8
# Mean squares are of targets on [-1, 1].
_LEAST_MEAN_SQUARE = 1e-12
# With early stopping, weights are expected to have this variance, which guards few rows.
_WEIGHT_VARIANCE = 4.0
# An epoch that gains less than this share of the cost is idle.
_LEAST_GAIN, _IDLE_EPOCHS = 1e-4, 3
# Generalised cross-validation overfits few rows unless each parameter counts for more than one.
_CAUTION = 1.4
# A network is trained once it makes this share of a straight line's gain over the mean.
_TRAINED_SHARE = 0.9
_LINE_ROWS = 2000
_EPOCHS_PER_FINISHING_EPOCH = 2
# Worse than the merit of any trained network.
_UNTRAINED = 1e3


def network_size(samples: Samples, options: NetworkOptions) -> Size:
    size = Architecture.of(samples, options).size
    what = f"This network would have {size:,} weights"
    residuals = samples.y.size if options.optimizer != "momentum" else 16
    check_solvable(size, residuals, what, "Use fewer neurons, or the Auto method.")
    return Size(None, size, len(samples.x))


@dataclass(frozen=True, eq=False)
class _Point:
    """`residuals` are scaled, (outputs, rows). `cost` includes the penalty on the weights."""

    weights: Array
    residuals: Array
    cost: float

    @property
    def squares(self) -> float:
        return float(np.vdot(self.residuals, self.residuals))

    @property
    def mean_square(self) -> float:
        return self.squares / self.residuals.size


class _Problem:
    """A network's shape and the rows that it fits, scaled."""

    def __init__(self, samples: Samples, fitting: Samples, options: NetworkOptions) -> None:
        self.samples, self.fitting = samples, fitting
        self.architecture = Architecture.of(samples, options)
        self._inward = Scaler.symmetric(samples.ends[0])
        self._outward = _target_scale(samples.ends[1], Activation(options.output_activation))
        self._x, self._x_check = (
            self._inward.forward(x).T.copy() for x in (fitting.x, fitting.x_check)
        )
        self._y, self._y_check = (self._outward.forward(y).T for y in (fitting.y, fitting.y_check))

    def point(self, weights: Array, decay: float) -> _Point:
        residuals = self._y - self._outputs(weights, self._x)
        return _Point(
            weights, residuals, float(np.vdot(residuals, residuals) + decay * weights @ weights)
        )

    @cached_property
    def trained_square(self) -> float:
        """The mean square below which a network counts as trained."""
        rows = slice(None, None, -(-self._x.shape[1] // _LINE_ROWS))
        x, y = (each[:, rows] - each[:, rows].mean(axis=1)[:, None] for each in (self._x, self._y))
        (inputs, count), variance = x.shape, float(np.mean(y**2))
        if 2 * inputs > count:
            return variance * _TRAINED_SHARE
        slopes = solve(add_diagonal(x @ x.T, 1e-9 * count), x @ y.T)
        # By generalised cross-validation, so that the line gains nothing by fitting the noise.
        line = float(np.mean((y - slopes.T @ x) ** 2)) / (1 - inputs / count) ** 2
        return variance - _TRAINED_SHARE * max(variance - line, 0.0)

    def equations(self, point: _Point) -> Equations:
        size = self.architecture.size
        return linearise(self.jacobians(point), size, size > point.residuals.size)

    def jacobians(self, point: _Point) -> Iterator[tuple[Array, Array]]:
        for rows in row_blocks(self._x.shape[1], self.architecture.size * len(self._y)):
            jacobian = self.architecture.jacobian(point.weights, self._x[:, rows])
            yield jacobian, point.residuals[:, rows].ravel()

    def errors(self, point: _Point) -> tuple[float, float | None, float]:
        """The training and checking RMSE in the targets' units, and a scaled mean square.

        The last is of the checking rows if there are any.
        """
        fitting = self.fitting
        train = fitting.error(self._outward.inverse((self._y - point.residuals).T), fitting.y)
        if not len(fitting.x_check):
            return train, None, point.mean_square
        outputs = self._outputs(point.weights, self._x_check)
        check = fitting.error(self._outward.inverse(outputs.T), fitting.y_check)
        return train, check, float(np.mean((self._y_check - outputs) ** 2))

    def network(self, weights: Array) -> Network:
        samples = self.samples
        inward, outward = (
            tuple(map(Scaling, scale.centre.tolist(), scale.spread.tolist()))
            for scale in (self._inward, self._outward)
        )
        layers = self.architecture.layers(weights)
        return Network(
            samples.name,
            samples.inputs,
            samples.outputs,
            layers,
            inward,
            outward,
            encoding=samples.encoding,
        )

    def _outputs(self, weights: Array, x: Array) -> Array:
        outputs = np.empty((len(self._y), x.shape[1]))
        for rows in row_blocks(x.shape[1], max(self.architecture.widths)):
            outputs[:, rows] = self.architecture.outputs(weights, x[:, rows])
            checkpoint()
        return outputs


class _Levenberg:
    """Levenberg-Marquardt with a light weight decay, which vanishes as the error does."""

    def __init__(self, problem: _Problem) -> None:
        self._problem = problem
        # Gentler than trainlm's tenfold changes, which waste every other trial in a long valley.
        self._marquardt = Marquardt(damping=1.0, decrease=0.2, increase=3.0)
        self._decay, self._idle = 0.0, 0
        self.effective_parameters = 0.0

    def next(self, point: _Point, mean_square: float) -> _Point | None:
        if self._idle >= _IDLE_EPOCHS or point.squares < _LEAST_MEAN_SQUARE * point.residuals.size:
            return None
        equations = self._problem.equations(point)
        self._decay = decay = self._next_decay(equations, point, mean_square)

        def attempt(damping: float) -> _Point:
            step = equations.step(damping, decay, point.weights)
            return self._problem.point(point.weights + step, decay)

        cost = point.squares + decay * float(point.weights @ point.weights)
        better = self._marquardt.search(cost, attempt)
        if better is not None:
            self._idle = self._idle + 1 if cost - better.cost < _LEAST_GAIN * cost else 0
        return better

    def _next_decay(self, equations: Equations, point: _Point, mean_square: float) -> float:
        return min(mean_square, 1.0) / _WEIGHT_VARIANCE


class _Bayesian(_Levenberg):
    """The decay is the one that the evidence favours (MacKay 1992)."""

    def _next_decay(self, equations: Equations, point: _Point, mean_square: float) -> float:
        # The starting weights' error says nothing of the noise, and would shrink them to nothing.
        if not self._decay:
            return 0.01
        self.effective_parameters = float(equations.effective_shares(self._decay).sum())
        noise = point.squares / max(point.residuals.size - self.effective_parameters, 0.1)
        wanted = (
            noise * (self.effective_parameters + 1) / (float(point.weights @ point.weights) + 1)
        )
        return min(max(wanted, _LEAST_MEAN_SQUARE * point.residuals.size), 2 * self._decay)


class _Momentum:
    """Batch gradient descent. A step that raises the error much is undone and halves the rate."""

    def __init__(self, problem: _Problem, options: NetworkOptions) -> None:
        self._problem, self._rate, self._momentum = problem, options.learning_rate, options.momentum
        self._velocity = np.zeros(problem.architecture.size)
        self.effective_parameters = 0.0

    def next(self, point: _Point, mean_square: float) -> _Point | None:
        descent = np.zeros(len(point.weights))
        for jacobian, residuals in self._problem.jacobians(point):
            descent += jacobian @ residuals * (2 / point.residuals.size)
            checkpoint()
        self._velocity = self._momentum * self._velocity + self._rate * descent
        moved = self._problem.point(point.weights + self._velocity, 0.0)
        if moved.cost <= 1.5 * point.cost:
            return moved
        self._velocity[:], self._rate = 0.0, self._rate / 2
        return point


@dataclass(frozen=True, eq=False)
class _Best:
    weights: Array
    effective_parameters: float


def train_network(samples: Samples, options: NetworkOptions, seed: int) -> Training:
    """The best weights of the best start. The history is that start's."""
    size, kind = network_size(samples, options).parameters or 0, options.optimizer
    rng, epochs = np.random.default_rng(seed), options.epochs
    fitting, notes = _with_checking_rows(samples, kind, rng)
    problem = _Problem(samples, fitting, options)

    def result_of(best: _Best, curves: Mapping[str, Sequence[float]]) -> Trained:
        return Trained(
            problem.network(best.weights), size, best.effective_parameters, curves, notes=notes
        )

    has_check = len(fitting.x_check) > 0
    # Bayesian training runs to its end, unless it held back rows to say when to stop.
    patience = inf if kind == "bayesian" and fitting is samples else PATIENCE[kind]
    least, result = inf, None
    for restart in range(options.restarts):
        optimiser = _optimiser_for(problem, options)
        point = problem.point(problem.architecture.nguyen_widrow(rng), 0.0)
        history, mean_square = History(_Best(point.weights, 0.0)), 1.0
        while len(history) < epochs and history.since_best < patience:
            moved = optimiser.next(point, mean_square)
            point = moved or point
            train, check, mean_square = problem.errors(point)
            effective_parameters = optimiser.effective_parameters or _effective_parameters(
                point, mean_square
            )
            best = _Best(point.weights, effective_parameters / len(samples.outputs))
            merit = mean_square
            if check is None and kind == "bayesian":
                merit = _log_gcv_error(point, effective_parameters)
            if has_check and (square := point.mean_square) > problem.trained_square:
                # A few checking rows can favour the random start, which has learnt nothing.
                merit = _UNTRAINED + square
            history.record(best, train, check, merit)
            curves = history.curves
            if result is None or history.least <= least:
                least, result = history.least, partial(result_of, history.best, curves)
            message = f"Start {restart + 1} of {options.restarts}, epoch {len(history):,}"
            fraction = (restart + max(len(history) / epochs, 1 - 0.98 ** len(history))) / (
                options.restarts
            )
            yield Progress(fraction, f"{message}: RMSE {train:.4g}", curves, result)
            if moved is None:
                break
    assert result is not None
    if fitting is samples:
        return result()
    kept, kept_curves = result.args
    # The latest rows say most about what comes next, so they are always learnt in the end.
    fewest = len(kept_curves["train"]) // _EPOCHS_PER_FINISHING_EPOCH * samples.in_time_order
    weights = _learn_held_rows(_Problem(samples, samples, options), kept.weights, fewest, options)
    return result_of(replace(kept, weights=weights), kept_curves)


def _optimiser_for(problem: _Problem, options: NetworkOptions) -> _Levenberg | _Momentum:
    if options.optimizer == "momentum":
        return _Momentum(problem, options)
    return _Bayesian(problem) if options.optimizer == "bayesian" else _Levenberg(problem)


def _learn_held_rows(
    whole: _Problem, weights: Array, fewest: int, options: NetworkOptions
) -> Array:
    """Go on with all the rows, for the `fewest` epochs and until they count as trained."""
    point, optimiser = whole.point(weights, 0.0), _optimiser_for(whole, options)
    for epoch in range(options.epochs):
        if epoch >= fewest and point.mean_square <= whole.trained_square:
            break
        if (moved := optimiser.next(point, point.mean_square)) is None:
            break
        point = moved
    return point.weights


def _effective_parameters(point: _Point, checking_square: float) -> float:
    """The effective parameters that would explain how much worse the checking rows fit."""
    rows = point.residuals.size
    ratio = (point.squares / rows / max(checking_square, _LEAST_MEAN_SQUARE)) ** 0.5
    return min(max(rows * (1 - ratio), min(len(point.weights), rows / 5)), 0.9 * rows)


def _log_gcv_error(point: _Point, effective_parameters: float) -> float:
    """The log of the generalised cross-validation error."""
    rows = point.residuals.size
    return log(point.squares / rows + _LEAST_MEAN_SQUARE) - 2 * log(
        max(1 - _CAUTION * effective_parameters / rows, 0.01)
    )


def _with_checking_rows(
    samples: Samples, optimizer: str, rng: np.random.Generator
) -> tuple[Samples, tuple[str, ...]]:
    if len(samples.x_check) or len(samples.x) < FEWEST_ROWS_TO_VALIDATE:
        return samples, ()
    # The evidence takes rows to be independent, and would let a network learn them by heart.
    if optimizer == "bayesian" and not (samples.is_grouped or samples.in_time_order):
        return samples, ()
    fitting = samples.hold_out(VALIDATION_SHARE, rng)
    if not len(fitting.x_check):
        return samples, ()
    return fitting, (
        f"{len(fitting.x_check):,} of the training rows were held back to decide when to stop.",
    )


def _target_scale(y: Array, activation: Activation) -> Scaler:
    scale = Scaler.symmetric(y)
    if activation is Activation.LINEAR:
        return scale
    spread = scale.spread / _SATURATING_SHARE
    if activation is Activation.TANH:
        return Scaler(scale.centre, spread)
    return Scaler(scale.centre - spread, 2 * spread)
