"""The teacher of one target: Gaussian processes on its plain, root and log scales, blended."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.arrays import Array, squared_distances
from fuzzylab.data.table import Rows
from fuzzylab.learning.auto import outliers
from fuzzylab.learning.auto.kernel import Kernel
from fuzzylab.learning.auto.process import Process, best_settings, groups_of
from fuzzylab.learning.auto.scales import Frame, Shifts, log_shift
from fuzzylab.progress import checkpoint

# Pulls the blend towards equal shares, as strongly as this many rows could pull against it.
BLEND_PRIOR_ROWS = 4.0
LEAST_SHARE = 0.05
# Without this share, small values of a target that spans decades would count for nothing.
RELATIVE_SHARE = 0.3
MOST_DECADES = 9
# An outlier misses its leave-one-out prediction by this many robust standard deviations.
OUTLIER_SCORE = 7.0
# It also lies outside its neighbours' values by this share of the target's standard deviation.
OUTLIER_GAP = 0.5


@dataclass(frozen=True, eq=False)
class Member:
    """A process on (target + shift) ** power, standardised; a power of 0 stands for the log."""

    frame: Frame
    power: float
    shift: float
    centre: float
    spread: float
    process: Process

    def values(self, standard: Array) -> Array:
        """Undo the scale. These are medians, which lie below the means of a skewed target."""
        scaled = standard * self.spread + self.centre
        if self.power == 1:
            return scaled
        if self.power == 0:
            return np.exp(np.minimum(scaled, self.centre + 12 * self.spread)) - self.shift
        return np.maximum(scaled, 0) ** (1 / self.power) - self.shift

    def left_out(self, y: Array, groups: Rows | None) -> Array:
        standard = (_powered(y + self.shift, self.power) - self.centre) / self.spread
        return self.values(standard - self.process.left_out_errors(groups))

    def unbiased(self, medians: Array, y: Array, left_out: Array) -> Array:
        """Correct the medians so that the left-out predictions have the mean of `y`."""
        if self.power == 0:
            ratio = (y + self.shift).sum() / (left_out + self.shift).sum()
            return (medians + self.shift) * np.clip(ratio, 1, 2) - self.shift
        return medians if self.power == 1 else medians + max((y - left_out).mean(), 0)


@dataclass(frozen=True)
class NoiseLaw:
    """Errors grow as (value + shift) ** (1 - power), for values from `least` up.

    `typical` is that size's root mean square, and `ratio` compares high values with low ones.
    """

    power: float
    shift: float
    least: float
    typical: float = 1.0
    ratio: float = 1.0

    def emphasis(self, values: Array) -> Array:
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
    noise_law: NoiseLaw

    def predicted(self, x: Array) -> Array:
        total = np.zeros(len(x))
        for member, share in zip(self.members, self.shares, strict=True):
            medians = member.values(member.process.predicted(member.frame.forward(x)))
            total += share * member.unbiased(medians, self.y, member.left_out(self.y, None))
        return total

    def left_out(self, groups: Rows | None) -> Array:
        """The prediction of each of `rows` without the row, or without its group."""
        return self.shares @ _left_out(self.members, self.y, groups)

    @property
    def curvatures(self) -> Array:
        """How far the target is from straight along each standardised input."""
        return self.shares @ [m.process.kernel.curvatures(m.process.settings) for m in self.members]


def teacher_of(
    x: Array, y: Array, shifts: Shifts, groups: Rows | None, batches: Rows | None = None
) -> Teacher:
    """`groups` are left out together to judge it, and `batches` may have errors in common."""
    rows = np.arange(len(x))
    members = _members(x, y, shifts, batches)
    if len(wild := _outliers(members, y)):
        rows = np.delete(rows, wild)
        members = _members(x[rows], y[rows], shifts, groups_of(rows, batches))
    predictions = _left_out(members, y[rows], groups_of(rows, groups))
    law = _noise_law(members, y[rows])
    levels = predictions[[member.power for member in members].index(law.power)]
    shares = _blend((predictions - y[rows]) * law.emphasis(levels))
    used = np.flatnonzero(shares)
    return Teacher(rows, y[rows], tuple(members[k] for k in used), shares[used], law)


def _members(x: Array, y: Array, shifts: Shifts, batches: Rows | None) -> tuple[Member, ...]:
    plain: Shifts = (None,) * len(shifts)
    shift = log_shift(y)
    views = [(plain, 1.0, 0.0)]
    if shift is not None:
        views += [(shifts, 0.5, 0.0), (shifts, 0.0, shift)]
    elif shifts != plain:
        views += [(shifts, 1.0, 0.0)]
    members: list[Member] = []
    for input_shifts, power, offset in views:
        frame, scaled = Frame.of(x, input_shifts), _powered(y + offset, power)
        centre, spread = float(scaled.mean()), float(scaled.std()) or 1.0
        places, standard = frame.forward(x), (scaled - centre) / spread
        kernel = Kernel.for_rows(places)
        start = members[-1].process.settings if members else kernel.prior_mean
        settings = best_settings(kernel, start, (places, standard, batches))
        process = Process.fitted(kernel, settings, (places, standard, batches))
        members.append(Member(frame, power, offset, centre, spread, process))
    return tuple(members)


def _noise_law(members: tuple[Member, ...], y: Array) -> NoiseLaw:
    """That of the member whose left-out errors are likeliest (Box and Cox 1964)."""
    shift = log_shift(y) or 0.0
    least = float(max(np.quantile(y, 0.05), y.max() / 10**MOST_DECADES))

    def size(member: Member) -> float:
        errors = member.process.left_out_errors(None) * member.spread / (member.power or 1)
        sizes = NoiseLaw(member.power, shift, float(y.min())).sizes(y)
        return float(np.sqrt(np.mean(errors**2)) * np.exp(np.log(sizes).mean()))

    law = NoiseLaw(min(members, key=size).power, shift, least)
    sizes = law.sizes(y)
    ratio = float(np.quantile(sizes, 0.95) / sizes.min())
    return replace(law, typical=float(np.sqrt(np.mean(sizes**2))), ratio=ratio)


def _powered(values: Array, power: float) -> Array:
    return values**power if power else np.log(values)


def _left_out(members: tuple[Member, ...], y: Array, groups: Rows | None) -> Array:
    return np.array([m.unbiased(m.left_out(y, groups), y, m.left_out(y, None)) for m in members])


def _blend(errors: Array) -> Array:
    """The shares, none negative, whose sum of the members' errors is least."""
    products = errors @ errors.T
    products /= products.diagonal().min() + 1e-300
    products += np.diag(BLEND_PRIOR_ROWS / errors.shape[1] + 1e-9 * products.diagonal())
    used = np.ones(len(errors), bool)
    while True:
        shares = np.zeros(len(errors))
        shares[used] = np.linalg.solve(products[np.ix_(used, used)], np.ones(used.sum()))
        shares /= shares.sum()
        weakest = np.where(used, shares, np.inf).argmin()
        if shares[weakest] >= LEAST_SHARE:
            return shares
        used[weakest] = False


def _outliers(members: tuple[Member, ...], y: Array) -> Rows:
    """Rows that every member finds incredible, one at a time since each implicates its neighbours.

    The edge of a step surprises a process too, but it has neighbours at its own level.
    """
    rows = np.arange(len(y))
    while len(rows) > max(outliers.LEAST_ROWS, (1 - outliers.MOST_SHARE) * len(y)):
        surprise = np.min([_surprise(member.process) for member in members], axis=0)
        suspects = np.argsort(-surprise)[: np.count_nonzero(surprise > OUTLIER_SCORE)]
        wild = suspects[_stand_out(members[-1].process, y[rows], suspects)]
        if not len(wild):
            break
        members = tuple(replace(m, process=m.process.without(wild[0])) for m in members)
        rows = np.delete(rows, wild[0])
        checkpoint()
    return np.setdiff1d(np.arange(len(y)), rows)


def _surprise(process: Process) -> Array:
    scores = np.abs(process.weights) / np.sqrt(process.inverse.diagonal())
    # Three quarters of a normal sample lie within 1.15 standard deviations.
    return scores / (np.quantile(scores, 0.75) / 1.15 + 1e-9)


def _stand_out(process: Process, y: Array, rows: Rows) -> outliers.Mask:
    places = process.kernel.stretched(process.settings, process.x)
    squares = squared_distances(places[rows], places)
    squares[np.arange(len(rows)), rows] = np.inf
    near = y[squares.argsort(axis=1)[:, : min(outliers.NEIGHBOURS, len(y) // 6)]]
    near.sort(axis=1)
    gaps = [np.maximum(near[:, k] - y[rows], y[rows] - near[:, -1 - k]) for k in (0, 1)]
    least = OUTLIER_GAP * y.std()
    # Two outliers side by side must not vouch for each other.
    return (gaps[0] > least) | (gaps[1] > 3 * least) & (near.shape[1] > 5)
