"""The teacher of one target: an ensemble of Gaussian processes on Box-Cox scales of it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto import outliers
from fuzzylab.learning.auto.gaussian_process import GaussianProcess, fit_hyperparameters, groups_of
from fuzzylab.learning.auto.kernel import Kernel
from fuzzylab.learning.preparation.log_scales import log_shift
from fuzzylab.learning.preparation.scaling import Scaling, Transforms
from fuzzylab.model import IDENTITY
from fuzzylab.progress import checkpoint

# A prior for equal shares in the ensemble, which weighs as much as this many rows.
STACKING_PRIOR_ROWS = 4.0
LEAST_SHARE = 0.05
# Without this share, small values of a target that spans decades would count for nothing.
RELATIVE_SHARE = 0.3
MOST_DECADES = 9
# An outlier has a leave-one-out residual of this many robust standard deviations.
OUTLIER_SCORE = 7.0
# It also lies outside its neighbours' values by this share of the target's standard deviation.
OUTLIER_GAP = 0.5


@dataclass(frozen=True, eq=False)
class Member:
    """A Gaussian process on (target + shift) ** power, standardised. Power 0 means the log."""

    scaling: Scaling
    power: float
    shift: float
    centre: float
    spread: float
    process: GaussianProcess

    def values(self, standard: Array) -> Array:
        """Undo the scale. These are medians, which lie below the means of a skewed target."""
        scaled = standard * self.spread + self.centre
        if self.power == 1:
            return scaled
        if self.power == 0:
            return np.exp(np.minimum(scaled, self.centre + 12 * self.spread)) - self.shift
        return np.maximum(scaled, 0) ** (1 / self.power) - self.shift

    def cv_predictions(self, y: Array, groups: Rows | None) -> Array:
        standard = (_power_transform(y + self.shift, self.power) - self.centre) / self.spread
        return self.values(standard - self.process.cv_residuals(groups))

    def correct_bias(self, medians: Array, y: Array, cv_predictions: Array) -> Array:
        """Correct the medians so that the cross-validated predictions have the mean of `y`."""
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
class Teacher:
    """Fitted to the `rows` that were not outliers, whose targets are `y`."""

    rows: Rows
    y: Array
    members: tuple[Member, ...]
    shares: Array
    noise_model: NoiseModel

    def predict(self, x: Array) -> Array:
        total = np.zeros(len(x))
        for member, share in zip(self.members, self.shares, strict=True):
            medians = member.values(member.process.predict(member.scaling.forward(x)))
            leave_one_out = member.cv_predictions(self.y, None)
            total += share * member.correct_bias(medians, self.y, leave_one_out)
        return total

    def cv_predictions(self, groups: Rows | None) -> Array:
        """The prediction of each of `rows` without the row, or without its group."""
        return self.shares @ _cv_predictions(self.members, self.y, groups)

    @property
    def nonlinearity(self) -> Array:
        """How far the target is from straight along each standardised input."""
        return self.shares @ [
            m.process.kernel.nonlinearity(m.process.hyperparameters) for m in self.members
        ]


def fit_teacher(
    x: Array, y: Array, transforms: Transforms, groups: Rows | None, batches: Rows | None = None
) -> Teacher:
    """Fit the ensemble. Cross-validation leaves out whole `groups`; `batches` share errors."""
    rows = np.arange(len(x))
    members = _fit_members(x, y, transforms, batches)
    if len(outlying := _find_outliers(members, y)):
        rows = np.delete(rows, outlying)
        members = _fit_members(x[rows], y[rows], transforms, groups_of(rows, batches))
    predictions = _cv_predictions(members, y[rows], groups_of(rows, groups))
    noise = _fit_noise_model(members, y[rows])
    levels = predictions[[member.power for member in members].index(noise.power)]
    shares = _stacking_weights((predictions - y[rows]) * noise.error_weights(levels))
    used = np.flatnonzero(shares)
    return Teacher(rows, y[rows], tuple(members[k] for k in used), shares[used], noise)


def _fit_members(
    x: Array, y: Array, transforms: Transforms, batches: Rows | None
) -> tuple[Member, ...]:
    plain: Transforms = (IDENTITY,) * len(transforms)
    shift = log_shift(y)
    views = [(plain, 1.0, 0.0)]
    if shift is not None:
        views += [(transforms, 0.5, 0.0), (transforms, 0.0, shift)]
    elif transforms != plain:
        views += [(transforms, 1.0, 0.0)]
    members: list[Member] = []
    for input_transforms, power, offset in views:
        scaling, scaled = Scaling.fit(x, input_transforms), _power_transform(y + offset, power)
        centre, spread = float(scaled.mean()), float(scaled.std()) or 1.0
        standard_x, standard = scaling.forward(x), (scaled - centre) / spread
        kernel = Kernel.for_rows(standard_x)
        start = members[-1].process.hyperparameters if members else kernel.prior_mean
        hyperparameters = fit_hyperparameters(kernel, start, (standard_x, standard, batches))
        process = GaussianProcess.fit(kernel, hyperparameters, (standard_x, standard, batches))
        members.append(Member(scaling, power, offset, centre, spread, process))
    return tuple(members)


def _fit_noise_model(members: tuple[Member, ...], y: Array) -> NoiseModel:
    """Take that of the member whose leave-one-out residuals are likeliest (Box and Cox 1964)."""
    shift = log_shift(y) or 0.0
    least = float(max(np.quantile(y, 0.05), y.max() / 10**MOST_DECADES))

    def size(member: Member) -> float:
        errors = member.process.cv_residuals(None) * member.spread / (member.power or 1)
        sizes = NoiseModel(member.power, shift, float(y.min())).sizes(y)
        return float(np.sqrt(np.mean(errors**2)) * np.exp(np.log(sizes).mean()))

    noise = NoiseModel(min(members, key=size).power, shift, least)
    sizes = noise.sizes(y)
    ratio = float(np.quantile(sizes, 0.95) / sizes.min())
    return replace(noise, typical=float(np.sqrt(np.mean(sizes**2))), ratio=ratio)


def _power_transform(values: Array, power: float) -> Array:
    return values**power if power else np.log(values)


def _cv_predictions(members: tuple[Member, ...], y: Array, groups: Rows | None) -> Array:
    return np.array(
        [m.correct_bias(m.cv_predictions(y, groups), y, m.cv_predictions(y, None)) for m in members]
    )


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


def _find_outliers(members: tuple[Member, ...], y: Array) -> Rows:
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
    return np.setdiff1d(np.arange(len(y)), rows)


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
