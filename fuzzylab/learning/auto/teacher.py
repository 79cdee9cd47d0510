"""The teacher of one target: an ensemble of Gaussian processes, straight lines and a forest."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto import outliers
from fuzzylab.learning.auto.folds import Folds
from fuzzylab.learning.auto.forest import fit_forest
from fuzzylab.learning.auto.gaps import GaplessScaling
from fuzzylab.learning.auto.gaussian_process import GaussianProcess, fit_hyperparameters
from fuzzylab.learning.auto.kernel import Kernel
from fuzzylab.learning.auto.lines import fit_line, ridge_path, selection_path
from fuzzylab.learning.preparation.log_scales import log_shift
from fuzzylab.learning.preparation.scaling import Transforms
from fuzzylab.model import IDENTITY
from fuzzylab.progress import checkpoint

# A prior for equal shares in the ensemble, which weighs as much as this many rows.
STACKING_PRIOR_ROWS = 40.0
LEAST_SHARE = 0.05
# A gain over a line of this many standard errors is believed in full.
SURE_SCORE = 2.0
# Without this share, small values of a target that spans decades would count for nothing.
RELATIVE_SHARE = 0.3
MOST_DECADES = 9
# An outlier has a leave-one-out residual of this many robust standard deviations.
OUTLIER_SCORE = 7.0
# It also lies outside its neighbours' values by this share of the target's standard deviation.
OUTLIER_GAP = 0.5


@dataclass(frozen=True, eq=False)
class ScaledProcess:
    """A Gaussian process on (target + shift) ** power, standardised. Power 0 means the log.

    The rows determined `tuned` of its hyperparameters.
    """

    scaling: GaplessScaling
    power: float
    shift: float
    centre: float
    spread: float
    process: GaussianProcess
    tuned: float

    def values(self, standard: Array) -> Array:
        """Undo the scale. These are medians, which lie below the means of a skewed target."""
        scaled = standard * self.spread + self.centre
        if self.power == 1:
            return scaled
        if self.power == 0:
            return np.exp(np.minimum(scaled, self.centre + 12 * self.spread)) - self.shift
        return np.maximum(scaled, 0) ** (1 / self.power) - self.shift

    def predict(self, y: Array, x: Array) -> Array:
        """Predict the mean at `x`. `y` are the targets that the process was fitted to."""
        return self._correct_bias(self.values(self.process.predict(self.scaling.forward(x))), y)

    def cv_predictions(self, y: Array, folds: Folds) -> Array:
        standard = self._standard(y)[folds.judged] - self.process.cv_residuals(folds)
        return self._correct_bias(self.values(standard), y)

    def _standard(self, y: Array) -> Array:
        return (_power_transform(y + self.shift, self.power) - self.centre) / self.spread

    def _correct_bias(self, medians: Array, y: Array) -> Array:
        """Correct the medians so that the leave-one-out predictions have the mean of `y`."""
        cv_predictions = self.values(self._standard(y) - self.process.leave_one_out_residuals)
        if self.power == 0:
            ratio = (y + self.shift).sum() / (cv_predictions + self.shift).sum()
            return (medians + self.shift) * np.clip(ratio, 1, 2) - self.shift
        return medians if self.power == 1 else medians + max((y - cv_predictions).mean(), 0)


@dataclass(frozen=True)
class NoiseModel:
    """Errors grow as (value + shift) ** (1 - power), for values from `least` up.

    `typical` is that size's root mean square, and `ratio` compares high values with low ones.
    """

    power: float
    shift: float
    least: float
    typical: float = 1.0
    ratio: float = 1.0

    def error_weights(self, values: Array) -> Array:
        """How much an error counts at each value: partly as it is, partly against the noise."""
        relative = self.typical / self.sizes(values)
        return np.sqrt(1 - RELATIVE_SHARE + RELATIVE_SHARE * relative**2)

    def sizes(self, values: Array) -> Array:
        return (np.maximum(values, self.least) + self.shift) ** (1 - self.power)


@dataclass(frozen=True, eq=False)
class Member:
    """One model of the ensemble, with the `errors` to expect of it at the judged rows."""

    predict: Callable[[Array], Array]
    errors: Array


@dataclass(frozen=True, eq=False)
class Teacher:
    """Fitted to the `rows` that were not outliers, whose targets are `y`.

    `nonlinearity` is how far the target is from straight along each standardised input.
    `offsets` are what each group adds to the target, beyond what its inputs explain.
    """

    rows: Rows
    y: Array
    folds: Folds
    members: tuple[Member, ...]
    shares: Array
    noise_model: NoiseModel
    nonlinearity: Array
    offsets: Array

    def predict(self, x: Array) -> Array:
        total = np.zeros(len(x))
        for member, share in zip(self.members, self.shares, strict=True):
            if share:
                total += share * member.predict(x)
        return total

    @property
    def errors(self) -> Array:
        """The cross-validation errors of the judged rows."""
        return self.shares @ [member.errors for member in self.members]

    @property
    def cv_predictions(self) -> Array:
        return self.y[self.folds.judged] - self.errors


def fit_teacher(
    x: Array, y: Array, transforms: Transforms, folds: Folds, rng: np.random.Generator
) -> Teacher:
    """Fit the members without the outliers, and share the ensemble out by cross-validation."""
    rows = np.arange(len(x))
    processes = _fit_processes(x, y, transforms, folds.batches)
    if len(outlying := _find_outliers(processes, x, y)):
        rows = np.delete(rows, outlying)
        x, y, folds = x[rows], y[rows], folds.take(rows)
        processes = _fit_processes(x, y, transforms, folds.batches)
    measured, members = y[folds.judged], []
    for own in processes:
        # The hyperparameters have seen the rows that are left out.
        optimism = 1 + own.tuned / len(y)
        errors = (measured - own.cv_predictions(y, folds)) * optimism
        members.append(Member(partial(own.predict, y), errors))
    for path in (ridge_path, selection_path):
        line, predictions = fit_line(path, x, y, folds)
        members.append(Member(line.predict, measured - predictions))
    if not folds.in_time_order:
        forest, predictions = fit_forest(processes[-1].scaling, x, y, folds, rng)
        members.append(Member(forest.predict, measured - predictions))
    noise = _fit_noise_model(processes, y)
    likeliest = next(own for own in processes if own.power == noise.power)
    weights = noise.error_weights(likeliest.cv_predictions(y, folds))
    weighted = np.array([member.errors for member in members]) * weights
    shares = _stacking_weights(weighted)
    if folds.batches is not None:
        ridge = np.eye(len(members))[len(processes)]
        trust = _trust(shares @ weighted, ridge @ weighted, folds)
        shares = trust * shares + (1 - trust) * ridge
    nonlinearity = np.average(
        [own.process.kernel.nonlinearity(own.process.hyperparameters) for own in processes],
        axis=0,
        weights=shares[: len(processes)] + 1e-3,
    )
    plain = processes[0].process
    shared = plain.kernel.shared(plain.hyperparameters) * processes[0].spread
    offsets = shared * np.bincount(folds.groups, plain.weights) * (folds.batches is not None)
    return Teacher(rows, y, folds, tuple(members), shares, noise, nonlinearity, offsets)


def _fit_processes(
    x: Array, y: Array, transforms: Transforms, batches: Rows | None
) -> tuple[ScaledProcess, ...]:
    plain: Transforms = (IDENTITY,) * len(transforms)
    shift = log_shift(y)
    views = [(plain, 1.0, 0.0)]
    if shift is not None:
        views += [(transforms, 0.5, 0.0), (transforms, 0.0, shift)]
    elif transforms != plain:
        views += [(transforms, 1.0, 0.0)]
    members: list[ScaledProcess] = []
    for input_transforms, power, offset in views:
        scaling = GaplessScaling.fit(x, input_transforms)
        scaled = _power_transform(y + offset, power)
        centre, spread = float(scaled.mean()), float(scaled.std()) or 1.0
        standard_x, standard = scaling.forward(x), (scaled - centre) / spread
        kernel = Kernel.for_rows(standard_x)
        start = members[-1].process.hyperparameters if members else kernel.prior_mean
        hyperparameters, tuned = fit_hyperparameters(kernel, start, (standard_x, standard, batches))
        process = GaussianProcess.fit(kernel, hyperparameters, (standard_x, standard, batches))
        members.append(ScaledProcess(scaling, power, offset, centre, spread, process, tuned))
    return tuple(members)


def _fit_noise_model(members: tuple[ScaledProcess, ...], y: Array) -> NoiseModel:
    """Take that of the member whose leave-one-out residuals are likeliest (Box and Cox 1964)."""
    shift = log_shift(y) or 0.0
    least = float(max(np.quantile(y, 0.05), y.max() / 10**MOST_DECADES))

    def size(member: ScaledProcess) -> float:
        errors = member.process.leave_one_out_residuals * member.spread / (member.power or 1)
        sizes = NoiseModel(member.power, shift, float(y.min())).sizes(y)
        return float(np.sqrt(np.mean(errors**2)) * np.exp(np.log(sizes).mean()))

    noise = NoiseModel(min(members, key=size).power, shift, least)
    sizes = noise.sizes(y)
    ratio = float(np.quantile(sizes, 0.95) / sizes.min())
    return replace(noise, typical=float(np.sqrt(np.mean(sizes**2))), ratio=ratio)


def _power_transform(values: Array, power: float) -> Array:
    return values**power if power else np.log(values)


def _stacking_weights(errors: Array) -> Array:
    """The shares, none negative, whose sum of the members' errors is least."""
    products = errors @ errors.T
    products /= products.diagonal().min() + 1e-300
    products += np.diag(STACKING_PRIOR_ROWS / errors.shape[1] + 1e-9 * products.diagonal())
    used = np.ones(len(errors), bool)
    while True:
        shares = np.zeros(len(errors))
        shares[used] = np.linalg.solve(products[np.ix_(used, used)], np.ones(used.sum()))
        shares /= shares.sum()
        weakest = np.where(used, shares, np.inf).argmin()
        if shares[weakest] >= LEAST_SHARE:
            return shares
        used[weakest] = False


def _trust(errors: Array, line_errors: Array, folds: Folds) -> float:
    """How surely, from 0 to 1, the ensemble beats a line, counting each group as one witness."""
    firsts = np.unique(folds.groups[folds.judged], return_index=True)[1]
    line, own = (folds.group_means(e**2)[firsts] for e in (line_errors, errors))
    gains = (line - own) / (line + own + line.mean() + 1e-300)
    score = gains.mean() * np.sqrt(len(gains) - 1) / (gains.std() + 1e-9)
    return float(np.clip(score / SURE_SCORE, 0, 1))


def _find_outliers(members: tuple[ScaledProcess, ...], x: Array, y: Array) -> Rows:
    """Remove the rows that no member can predict, one by one as each spoils its neighbours.

    The edge of a step surprises a process too, but it has neighbours at its own level.
    """
    rows = np.arange(len(y))
    while len(rows) > max(outliers.LEAST_ROWS, (1 - outliers.MOST_SHARE) * len(y)):
        scores = np.min([_outlier_scores(member.process) for member in members], axis=0)
        suspects = np.argsort(-scores)[: np.count_nonzero(scores > OUTLIER_SCORE)]
        outlying = suspects[_differs_from_neighbours(members[-1].process, y[rows], suspects)]
        if not len(outlying):
            break
        members = tuple(replace(m, process=m.process.without_row(outlying[0])) for m in members)
        rows = np.delete(rows, outlying[0])
        checkpoint()
    removed = ~np.isin(np.arange(len(y)), rows)
    return np.flatnonzero(removed & ~outliers.in_regime(x, removed))


def _outlier_scores(process: GaussianProcess) -> Array:
    scores = np.abs(process.weights) / np.sqrt(process.inverse.diagonal())
    # Three quarters of a normal sample lie within 1.15 standard deviations.
    return scores / (np.quantile(scores, 0.75) / 1.15 + 1e-9)


def _differs_from_neighbours(process: GaussianProcess, y: Array, rows: Rows) -> outliers.Mask:
    scaled = process.kernel.scaled_inputs(process.hyperparameters, process.x)
    squares = squared_distances(scaled[rows], scaled)
    squares[np.arange(len(rows)), rows] = np.inf
    near = y[squares.argsort(axis=1)[:, : min(outliers.NEIGHBOURS, len(y) // 6)]]
    near.sort(axis=1)
    gaps = [np.maximum(near[:, k] - y[rows], y[rows] - near[:, -1 - k]) for k in (0, 1)]
    least = OUTLIER_GAP * y.std()
    # Two outliers side by side must not vouch for each other.
    return (gaps[0] > least) | (gaps[1] > 3 * least) & (near.shape[1] > 5)
